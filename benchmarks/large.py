"""Pages and automatic runs at ten times the usual size. It needs DATABASE_URL and REDIS_URL.

python -m benchmarks.large [PART ...] [--keep DATABASE]
"""

import argparse
import os
import re
import secrets
import tempfile
from collections.abc import Iterator
from html import unescape
from pathlib import Path

import httpx

from benchmarks import large_site
from benchmarks.client import Client
from benchmarks.large_site import CHOICE, FIRST, RANKING
from benchmarks.load import sign_in, timed
from benchmarks.stack import Stack, run_sql, wait_for
from benchmarks.traffic import Line

UNLINKED = [
    "items/?q=99999", "items/?q=nowhere", "items/?order=doubt", "items/?page=999999", "items/?order=doubt&page=999999",
    "pay/ledger/?rewards&page=999999", "results/?page=999999", "runs/compare/",
]  # fmt: skip
NEW_ANSWERS = 100
RUNS = """SELECT r.id, r.answer_count, r.step, extract(epoch FROM j.finished_at - j.started_at)
FROM tasks_app_run r JOIN tasks_app_job j ON j.id = r.job_id
WHERE r.project_id = {} AND r.finished_at IS NOT NULL AND j.state = 'done' ORDER BY r.id DESC"""


def _name_page(address: str) -> str:
    """Addresses that differ only in ids are one page, but each of the two large projects has its own."""
    return re.sub(rf"(?<!/projects/)(?<!/work/)\d+|(?<=/)(?!({CHOICE}|{RANKING})/)\d+", "N", address)


def _walk(browser: httpx.Client, waiting: list[str]) -> Iterator[tuple[float, str]]:
    """The median of three visits, for every page that links lead to."""
    seen = set()
    while waiting:
        if (name := _name_page(address := waiting.pop(0))) in seen:
            continue
        seen.add(name)
        replies = [browser.get(address) for _visit in range(3)]
        if replies[0].is_server_error:
            raise RuntimeError(f"{address}: {replies[0].status_code}")
        if replies[0].is_success:
            yield sorted(reply.elapsed.total_seconds() for reply in replies)[1], address
        links = re.findall(r'<a [^>]*href="([/?][^"#]*)"', replies[0].text)
        found = (replies[0].url.join(unescape(link)).raw_path.decode() for link in links)
        waiting += [link for link in found if not link.startswith(("/api/", "/static/"))]


def pages(stack: Stack, admin: str) -> None:
    own = [f"/projects/{project}/{page}" for project in (CHOICE, RANKING) for page in ("", *UNLINKED)]
    starts = {admin: ["/", "/audit-log/?q=nowhere", *own], "worker-0": ["/work/", f"/work/{CHOICE}/", "/earnings/"]}
    times = []
    for name, addresses in starts.items():
        with sign_in(stack, name) as browser:
            times += _walk(browser, addresses)
    print(f"{len(times)} pages, of which {sum(seconds >= 1 for seconds, _page in times)} took a second. The slowest:")
    for seconds, address in sorted(times, reverse=True)[:20]:
        print(f"{address}: {seconds * 1000:.0f} ms")


def runs(stack: Stack, admin: str) -> None:
    """A full run, and the one that follows a few new answers."""
    before = run_sql(stack.database_url, RUNS.format(CHOICE))[0][0]
    run_sql(stack.database_url, f"UPDATE tasks_app_project SET revision = revision + 1 WHERE id = {CHOICE}")
    # Or it would first rest after the last run.
    run_sql(stack.database_url, "UPDATE tasks_app_job SET started_at = finished_at WHERE state = 'done'")
    wait_for(lambda: run_sql(stack.database_url, RUNS.format(CHOICE))[0][0] > before, 3600, 1)
    latest = _wait_for_run(stack, CHOICE)
    newcomers = stack.tokens("worker", *(f"{admin}-{number}" for number in range(NEW_ANSWERS // 10)))
    for line in [Line(stack.port, token) for token in newcomers] * 10:
        lease = line.call("POST", f"/api/v1/projects/{CHOICE}/next/")
        label = large_site.OPTIONS[int(lease["items"][0]["data"]["text"].split()[-1]) % 4]
        line.call("POST", f"/api/v1/assignments/{lease['id']}/submit/", {"answer": {"label": label}})
    _wait_for_run(stack, CHOICE, latest + NEW_ANSWERS)
    for pk, answers, step, seconds in run_sql(stack.database_url, RUNS.format(CHOICE)):
        if pk > before:
            print(f"A {'partial' if step else 'full'} run up to {answers:,} answers: {seconds:.2f} s")


def _wait_for_run(stack: Stack, project: int, answers: int = 1) -> int:
    """Return the number of answers in the labels, once there are at least so many."""

    def count() -> int:
        found = run_sql(stack.database_url, RUNS.format(project))
        return found[0][1] if found and found[0][1] >= answers else 0

    return wait_for(count, 3600, 1)


def main(chosen: list[str], keep: str) -> None:
    urls, admin = (os.environ["DATABASE_URL"], os.environ["REDIS_URL"]), f"admin-{secrets.token_hex(4)}"
    with tempfile.TemporaryDirectory() as scratch, Stack(Path(scratch), *urls, keep=keep) as stack:
        client = Client(stack.start().url, *stack.tokens("admin", admin))
        if not run_sql(stack.database_url, f"SELECT 1 FROM tasks_app_item WHERE id = {FIRST}"):
            with timed("Fill the database"):
                large_site.fill(stack, client)
            stack.start_beat()
            with timed("Infer the first labels"):
                for project in (CHOICE, RANKING):
                    _wait_for_run(stack, project)
            run_sql(stack.database_url, "VACUUM ANALYZE")
        for name in chosen:
            PARTS[name](stack, admin)
        print("Tracebacks in the logs:", sum(stack.log(name).count("Traceback") for name in stack.processes))


PARTS = {part.__name__: part for part in (pages, runs)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--keep", default="", help="a database to fill once, and to use again the next time")
    given = parser.parse_args()
    main(given.parts or list(PARTS), given.keep)
