"""Where a cycle's time goes while many workers work: running, waiting for a core, or waiting for a row."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psycopg2

from benchmarks.stack import Stack
from benchmarks.traffic import Cycle, Line, together

LOCK_WAITS = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"


def read_web_seconds(stack: Stack) -> tuple[float, float]:
    """How long the web server's threads have run, and how long they have waited for a core."""
    parent = stack.processes["web"].pid
    children = Path(f"/proc/{parent}/task/{parent}/children").read_text().split()
    rows = [path.read_text().split() for pid in children for path in Path(f"/proc/{pid}/task").glob("*/schedstat")]
    return sum(int(row[0]) for row in rows) / 1e9, sum(int(row[1]) for row in rows) / 1e9


def watch(stack: Stack, cycle: Cycle, lines: Sequence[Line], seconds: float, every: float = 0) -> str:
    """Have the workers work, and say where a cycle's time goes."""
    before, samples = read_web_seconds(stack), []
    with ThreadPoolExecutor() as pool, closing(psycopg2.connect(stack.database_url)) as connection:
        connection.autocommit = True
        cursor, working = connection.cursor(), pool.submit(together, cycle, lines, seconds, every)
        while not working.done():
            cursor.execute(LOCK_WAITS)
            samples.append(cursor.fetchone()[0])
            time.sleep(0.05)
    timings = working.result()
    totals = [late - early for early, late in zip(before, read_web_seconds(stack), strict=True)]
    totals.append(sum(samples) / len(samples) * timings.elapsed)
    running, queued, locked = (1000 * total / len(timings.seconds) for total in totals)
    spent = f"the web server runs {running:.1f} ms, waits {queued:.1f} ms for a core and {locked:.1f} ms for locks"
    return f"{timings.rate:.1f} cycles/s; {timings}\n  For each, {spent}"
