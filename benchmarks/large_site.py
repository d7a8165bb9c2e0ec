"""Fills a PostgreSQL database to ten times the usual size, with simulated workers' answers.

One row of each table is made through the API, and SQL multiplies it. That needs a superuser.
"""

from benchmarks.client import Client
from benchmarks.stack import Stack, run_sql
from benchmarks.traffic import Line, crowdloom_cycle

PROJECTS, WORKERS, ITEMS, ANSWERS_EACH = 1000, 10_000, 600_000, 5
RANKED_ITEMS, COMPARISONS = 100_000, 500_000
CHOICE, RANKING, SMALL = 1, 2, 3
"""The projects' ids."""
OPTIONS = ["bird", "cat", "dog", "fish"]
FIRST = 1_000_000
"""The large project's items, tasks and workers are numbered from here, and the ranking's from twice this."""
_TIME = "now() - interval '40 days' + n * interval '1 second'"


def multiply(url: str, table: str, source: str, **values: object) -> None:
    """Copy the table's first row once for each row of `source`, with these SQL expressions in some columns."""
    table = f"tasks_app_{table}"
    listed = run_sql(url, f"SELECT column_name FROM information_schema.columns WHERE table_name = '{table}'")
    cells = {name: f'first."{name}"' for (name,) in listed if name != "id"} | values
    names, expressions = ", ".join(f'"{name}"' for name in cells), ", ".join(map(str, cells.values()))
    run_sql(
        url,
        f"""SET session_replication_role = replica; SET synchronous_commit = off;
        INSERT INTO {table} ({names}) SELECT {expressions}
        FROM (SELECT * FROM {table} ORDER BY id LIMIT 1) first, {source};
        SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}""",
    )


def _numbers(count: int) -> str:
    return f"generate_series(0, {count - 1}) n"


def _draw(expression: str, count: int) -> str:
    """SQL for a number under `count` that looks random, and is the same each time."""
    return f"(abs(hashtext(({expression})::text)::bigint) % {count})"


def add_answers(url: str, count: int, turn: int, **values: object) -> None:
    """One answer to each of the first tasks. `turn` picks the worker, whose accuracy lies between 0.4 and 0.95."""
    worker = f"(({_draw('n', WORKERS)} + {turn} * (1 + {_draw('-n', 997)})) % {WORKERS})"
    is_right = f"{_draw(f'n + 0.{turn}1', 1000)} < 400 + 550 * sqrt({worker} / {WORKERS}.0)"
    given = f"(n + CASE WHEN {is_right} THEN 0 ELSE 1 + {_draw(f'n + 0.{turn}2', 3)} END) % 4"
    answer = f"jsonb_build_object('label', (ARRAY{OPTIONS})[1 + {given}])"
    usual = {"project_id": CHOICE, "task_id": f"{FIRST} + n", "worker_id": f"{FIRST} + {worker}", "answer": answer}
    multiply(url, "assignment", _numbers(count), **usual | {"seconds": f"3 + {_draw('n', 20)}"} | values)


def fill(stack: Stack, admin: Client) -> None:
    url, terms = stack.database_url, {"reward": "0.02", "budget": 10_000_000}
    admin.new_project(settings={"question": "Which animal?", "options": OPTIONS}, answers_per_task=7, **terms)
    admin.new_project(kind="pairwise", **terms)
    small = admin.new_project(1, reward="0.02")
    crowdloom_cycle(small)(Line(stack.port, *stack.tokens("worker", "first-worker")))
    admin.call("POST", f"{small}answers/approve/", {"worker": 1})
    stack.kill("beat")
    multiply(url, "user", _numbers(WORKERS), id=f"{FIRST} + n", username="'worker-' || n", role="'worker'")
    _fill_choice(url)
    _fill_ranking(url)
    _fill_small_projects(url)
    multiply(url, "auditevent", _numbers(100_000), project_id=f"1 + n % {PROJECTS}")
    columns = f"columns = '[\"text\"]', state = 'open', last_sequence = {3 * FIRST}, revision = revision + 1"
    used = "(SELECT count(*) FROM tasks_app_assignment WHERE project_id = p.id AND p.budget IS NOT NULL)"
    run_sql(url, f"UPDATE tasks_app_project p SET {columns}, budget_used = {used}")
    run_sql(url, "VACUUM ANALYZE")
    admin.call("POST", f"projects/{CHOICE}/payouts/", {})


def _add_items(url: str, count: int, first: int, project: object) -> None:
    text = "jsonb_build_object('text', 'A few words about the item with the number ' || n)"
    own = {"id": f"{first} + n", "key": "n", "token": f"left(md5(({first} + n)::text), 24)", "data": text}
    multiply(url, "item", _numbers(count), project_id=project, **own)


def _add_tasks(url: str, count: int, first: int, project: object, **values: object) -> None:
    own = {"id": f"{first} + n", "item_id": f"{first} + n", "sequence": "n"}
    multiply(url, "task", _numbers(count), project_id=project, **own | values)


def _add_workers(url: str, count: int, first: int, project: object, user: str = "n") -> None:
    own = {"id": f"{first} + n", "user_id": f"{FIRST} + {user}", "cursors": "'{}'"}
    names = dict.fromkeys(["name", "source_name"], f"'worker-' || {user}")
    multiply(url, "worker", _numbers(count), project_id=project, **own, **names)


def _fill_choice(url: str) -> None:
    """Three fifths of the answers are approved, and so in the ledger. The others wait."""
    _add_items(url, ITEMS, FIRST, CHOICE)
    _add_tasks(url, ITEMS, FIRST, CHOICE, cap=7, taken=ANSWERS_EACH)
    _add_workers(url, WORKERS, FIRST, CHOICE)
    for turn in range(ANSWERS_EACH):
        time = f"{_TIME} + {turn} * interval '7 days'"
        times = dict.fromkeys(["started_at", "expires_at", "submitted_at"], time)
        add_answers(url, ITEMS, turn, **times, reviewed_at=time if turn < 3 else "NULL")
    approved = f"tasks_app_assignment a WHERE a.project_id = {CHOICE} AND a.reviewed_at IS NOT NULL"
    multiply(url, "ledgerentry", approved, project_id=CHOICE, worker_id="a.worker_id", answer_id="a.id")


def _fill_ranking(url: str) -> None:
    first, left = 2 * FIRST, f"(n % {RANKED_ITEMS})"
    right = f"((n + 1 + {_draw('n', RANKED_ITEMS - 1)}) % {RANKED_ITEMS})"
    _add_items(url, RANKED_ITEMS, first, RANKING)
    _add_tasks(url, COMPARISONS, first, RANKING, item_id="NULL", key="md5(n::text)", cap=1, taken="least(n, 1)")
    _add_workers(url, WORKERS, first, RANKING)
    for side in (left, right):
        entries = f"SELECT {first} + n, {first} + {side} FROM {_numbers(COMPARISONS)}"
        run_sql(
            url, f"SET session_replication_role = replica; INSERT INTO tasks_app_taskitem (task_id, item_id) {entries}"
        )
    one, other = (f"left(md5(({first} + {side})::text), 24)" for side in (left, right))
    winner = f"CASE WHEN {left} - {right} + {_draw('-n', 60_000)} > 30000 THEN {one} ELSE {other} END"
    own = {"task_id": f"{first} + n", "worker_id": f"{first} + {_draw('n + 0.5', WORKERS)}", "submitted_at": _TIME}
    answer = f"jsonb_build_object('left', {one}, 'right', {other}, 'winner', {winner})"
    source = f"{_numbers(COMPARISONS)} WHERE n > 0"
    multiply(url, "assignment", source, project_id=RANKING, answer=answer, reviewed_at="NULL", **own)


def _fill_small_projects(url: str) -> None:
    """They have 100 open tasks each, and one worker is in them all."""
    count, first = PROJECTS - SMALL, 3 * FIRST
    multiply(url, "project", _numbers(count), id=f"{SMALL + 1} + n", title="'Project ' || n")
    _add_items(url, 100 * count, first, f"{SMALL + 1} + n / 100")
    _add_tasks(url, 100 * count, first, f"{SMALL + 1} + n / 100", taken=0)
    _add_workers(url, count, first, f"{SMALL + 1} + n", user="0")
