"""Time and memory for a large simulated collection: python -m benchmarks.grouping_scale."""

import argparse
import resource
import time

from inference import Problem
from inference.grouping import FAMILY
from inference.grouping.plan import plan_tasks
from inference.grouping.simulate import simulate_grouping, two_attribute_crowd


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=10_000)
    parser.add_argument("--items-per-task", type=int, default=36)
    parser.add_argument("--levels", type=int, nargs=2, default=(4, 5), help="values of the two attributes")
    parser.add_argument("--method", default="auto")
    arguments = parser.parse_args()
    tasks = plan_tasks(range(arguments.items), arguments.items_per_task)
    answers, truth = simulate_grouping(arguments.items, arguments.levels, two_attribute_crowd(240, 60), tasks)
    started = time.process_time()
    result = FAMILY.infer(Problem(answers, arguments.method))
    seconds = time.process_time() - started
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{len(answers)} rows, {seconds:.0f} CPU s, {megabytes:.0f} MB", FAMILY.score(result, truth))


if __name__ == "__main__":
    main()
