"""What the requests of one project wait for, on PostgreSQL. It needs DATABASE_URL and REDIS_URL.

python -m benchmarks.contention [--seconds 10] [--commit-ms 50]

Two cores cannot show a limit that only many would reach. So each lease's commit is made to take longer, with its
locks held, as it would with a distant replica. If leases take turns on any row, at most one ends in that time.
"""

import argparse

from benchmarks.load import OVER_CAP, site
from benchmarks.stack import run_sql
from benchmarks.traffic import crowdloom_cycle, together
from benchmarks.waiting import watch

SLOW_COMMIT = """CREATE FUNCTION pause() RETURNS trigger LANGUAGE plpgsql
AS 'BEGIN PERFORM pg_sleep({}); RETURN NULL; END';
CREATE CONSTRAINT TRIGGER slow_commit AFTER INSERT ON tasks_app_assignment
DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION pause()"""


def main(seconds: float, commit_ms: float) -> None:
    with site(16) as (stack, requester, lines):
        budgets = {"No budget": None, "A budget": 1_000_000}
        cycles = {name: crowdloom_cycle(requester.new_project(5000, budget=each)) for name, each in budgets.items()}
        for name, cycle in cycles.items():
            together(cycle, lines, 1)  # Everyone joins.
            print(f"{name}:", watch(stack, cycle, lines, seconds), flush=True)
        run_sql(stack.database_url, SLOW_COMMIT.format(commit_ms / 1000))
        print(f"With commits of {commit_ms:g} ms, one row would allow {1000 / commit_ms:g} cycles/s.")
        for name, cycle in cycles.items():
            print(f"{name}:", watch(stack, cycle, lines, seconds), flush=True)
        print("Tasks over their cap:", run_sql(stack.database_url, OVER_CAP)[0][0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="for each of the four trials")
    parser.add_argument("--commit-ms", type=float, default=50)
    main(**vars(parser.parse_args()))
