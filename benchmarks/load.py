"""Serving under load, on loopback. It needs DATABASE_URL and REDIS_URL, and makes databases of its own there.

python -m benchmarks.load [PART ...] [--label-studio-python PYTHON]
"""

import argparse
import os
import re
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx
import pandas as pd

from benchmarks.client import Client, item_table
from benchmarks.label_studio import LabelStudio
from benchmarks.stack import Stack, run_sql, wait_for
from benchmarks.traffic import Line, crowdloom_cycle, in_turn, together
from benchmarks.waiting import watch
from inference import simulate_crowd

OVER_CAP = """SELECT count(*) FROM tasks_app_task t
WHERE cap < (SELECT count(*) FROM tasks_app_assignment WHERE task_id = t.id AND state IN ('leased', 'submitted'))"""
# One by one, these answers would take ten minutes. The worker's cursor stays behind them, which is the worst case.
VETERAN = """WITH answered AS (
    UPDATE tasks_app_task SET taken = taken + 1 WHERE id IN (
        SELECT id FROM tasks_app_task WHERE project_id = {project} AND taken = 0 ORDER BY sequence LIMIT 50000
    ) RETURNING id
)
INSERT INTO tasks_app_assignment
    (project_id, task_id, worker_id, state, purpose, answer, flag, context, reward, rejection_reason)
SELECT w.project_id, answered.id, w.id, 'submitted', 'work', '{{"label": "yes"}}', '', '{{}}', 0, ''
FROM answered, tasks_app_worker w WHERE w.project_id = {project} AND w.name = 'worker-1'"""
PAGES = ["", "items/", "items/?page=1000", "items/?q=99999", "review/", "review/audit/", "workers/", "runs/", "pay/"]


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{what}: {time.perf_counter() - start:.2f} s", flush=True)


@contextmanager
def site(workers: int, embedded: bool = False, **variables: str) -> Iterator[tuple[Stack, Client, list[Line]]]:
    urls = () if embedded else (os.environ["DATABASE_URL"], os.environ["REDIS_URL"])
    with tempfile.TemporaryDirectory() as scratch, Stack(Path(scratch), *urls, **variables) as stack:
        requester = Client(stack.start().url, *stack.tokens("requester", "owner"))
        tokens = stack.tokens("worker", *(f"worker-{number}" for number in range(workers)))
        yield stack, requester, [Line(stack.port, token) for token in tokens]
        print("Tracebacks in the logs:", sum(stack.log(name).count("Traceback") for name in stack.processes))


@contextmanager
def sign_in(stack: Stack, name: str) -> Iterator[httpx.Client]:
    with httpx.Client(base_url=stack.url, timeout=300) as browser:
        form = browser.get(httpx.URL(stack.command("passwordlink", name).strip()).path, follow_redirects=True)
        fields = dict.fromkeys(["new_password1", "new_password2"], "a long enough phrase")
        browser.post(form.url, data=fields | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
        yield browser


def peak_megabytes(stack: Stack, name: str) -> int:
    """Of the largest child process."""
    parent = stack.processes[name].pid
    children = Path(f"/proc/{parent}/task/{parent}/children").read_text().split()
    return max(int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) for pid in children) >> 10


def throughput(arguments: argparse.Namespace) -> None:
    table = item_table(100_000)
    with site(16) as (stack, requester, lines):
        requester.new_project(10)
        project = requester.new_project()
        with timed("Crowdloom imports 100,000 items"):
            requester.finish(f"{project}items/", files={"file": ("items.csv", table)})
        with timed("Crowdloom publishes them"):
            requester.call("POST", f"{project}publish/")
        print("Alone:", in_turn({"": (crowdloom_cycle(project), lines[0])})[""])
        timings = together(crowdloom_cycle(project), lines, 60)
        print(f"16 workers: {timings.rate:.1f} cycles/s;", timings)
        with timed("Crowdloom exports them as Label Studio JSON"):
            assert len(requester.call("GET", f"{project}export/label-studio.json")) == 100_000
    if not arguments.label_studio_python:
        return
    with tempfile.TemporaryDirectory() as scratch, Stack(Path(scratch), os.environ["DATABASE_URL"]) as stack:
        peer = LabelStudio(stack, arguments.label_studio_python, 16)
        with timed("Label Studio imports 100,000 items"):
            peer.add(table)
        run_sql(stack.database_url, "ANALYZE")
        lines = [Line(stack.port, token) for token in peer.tokens]
        print("Alone:", in_turn({"": (peer.cycle, lines[0])}, 30)[""])
        theirs = together(peer.cycle, lines, 60)
        print(f"16 workers: {theirs.rate:.1f} cycles/s, {timings.rate / theirs.rate:.1f} times fewer;", theirs)
        if not arguments.no_peer_export:
            with timed("Label Studio exports them"):
                assert peer.export() == 100_000


def scale(_arguments: argparse.Namespace) -> None:
    with site(4) as (stack, requester, lines):
        small = requester.new_project(1000)
        print(f"The Celery worker's peak after 1,000 items: {peak_megabytes(stack, 'worker')} MB")
        with timed("Import and publish a million items"):
            large = requester.new_project(1_000_000)
        print(f"And after a million: {peak_megabytes(stack, 'worker')} MB")
        print(f"The web server's peak: {peak_megabytes(stack, 'web')} MB")
        with timed("Export them"), requester.stream("GET", f"{large}export/label-studio.json") as reply:
            assert sum(line.count("crowdloom_id") for line in reply.iter_lines()) == 1_000_000
        print(f"And after the export: {peak_megabytes(stack, 'web')} MB")
        crowdloom_cycle(large)(lines[1])
        run_sql(stack.database_url, VETERAN.format(project=large.split("/")[1]))
        usual = {"1,000": (crowdloom_cycle(small), lines[0]), "1,000,000": (crowdloom_cycle(large), lines[2])}
        cases = usual | {"1,000,000, after 50,000 answers": (crowdloom_cycle(large), lines[1])}
        for name, timings in in_turn(cases).items():
            print(f"{name}: {timings}", flush=True)
        gold = "id,text,gold\n" + "".join(f"g{n},Check {n},{'no' if n % 2 else 'yes'}\n" for n in range(100))
        requester.finish(f"{large}items/", files={"file": ("gold.csv", gold)}, seconds=600)
        requester.call("PATCH", large, {"adaptive": True, "gold_share": 0.1, "budget": 5_000_000})
        wait_for(
            lambda: all(job["state"] == "done" for job in requester.call("GET", f"{large}jobs/")["results"]), 900, 1
        )
        cases = {"1,000": usual["1,000"], "1,000,000, gold, adaptive, budget": (crowdloom_cycle(large), lines[3])}
        for name, timings in in_turn(cases).items():
            print(f"{name}: {timings}", flush=True)


def crowd(arguments: argparse.Namespace) -> None:
    with site(1000) as (stack, requester, lines):
        project = requester.new_project(100_000)
        print("Idle:", in_turn({"": (crowdloom_cycle(project), lines[0])})[""])
        print("1,000 workers:", watch(stack, crowdloom_cycle(project), lines, arguments.seconds, every=20))
        print("Tasks over their cap:", run_sql(stack.database_url, OVER_CAP)[0][0])
        print("Runs made, and kept:", *run_sql(stack.database_url, "SELECT max(id), count(*) FROM tasks_app_run")[0])


def embedded(_arguments: argparse.Namespace) -> None:
    with site(50, embedded=True) as (stack, requester, lines), ThreadPoolExecutor() as pool:
        working = pool.submit(together, crowdloom_cycle(requester.new_project(1000)), lines, 60, every=20)
        with timed("Import and publish 100,000 items meanwhile"):
            requester.new_project(100_000)
        print("50 workers:", working.result())
        print("Times that the database was locked:", stack.log("web").count("database is locked"))


def pages(_arguments: argparse.Namespace) -> None:
    answers = simulate_crowd(pd.Series(["yes", "no"] * 100_000), n_workers=1000).answers
    with site(1) as (stack, requester, _lines), sign_in(stack, "owner") as browser:
        project = requester.new_project(200_000, answers_per_task=7)
        with timed("Import a million answers"):
            requester.finish(f"{project}answers/", files={"file": ("a.csv", answers.to_csv(index=False))}, seconds=1800)
        with timed("Infer and store their labels"):
            wait_for(lambda: requester.call("GET", f"{project}runs/")["results"], 1800, 1)
        for name, rows in (("answers", 1_000_000), ("labels", 200_000)):
            with timed(f"Export the {name}"), requester.stream("GET", f"{project}export/{name}.csv") as reply:
                assert sum(1 for _line in reply.iter_lines()) == rows + 1
        worker, item = (requester.call("GET", f"{project}{name}/")["results"][0] for name in ("workers", "items"))
        own = [*PAGES, f"workers/{worker['id']}/", f"items/{item['number']}/", "export/", "settings/", "add/"]
        for path in ["", "work/", *(project + page for page in own)]:
            seconds = sorted(browser.get(f"/{path}").raise_for_status().elapsed.total_seconds() for _try in range(5))
            print(f"/{path}: {seconds[2] * 1000:.0f} ms", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (throughput, scale, crowd, embedded, pages)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--label-studio-python", type=Path, help="a Python with label-studio, gunicorn and psycopg2")
    parser.add_argument("--no-peer-export", action="store_true", help="leave out its export, which takes six minutes")
    parser.add_argument("--seconds", type=float, default=600, help="how long the crowd works")
    given = parser.parse_args()
    for part_name in given.parts or parts:
        print(f"\n{part_name}", flush=True)
        parts[part_name](given)
