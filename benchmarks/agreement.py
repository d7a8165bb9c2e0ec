"""How often the 95% intervals of alpha and the kappas hold the true value: python -m benchmarks.agreement

Simulated workers give a task's true class or, as far as they lack skill, a class drawn by its prevalence.
The true value is that of a million tasks.
"""

import argparse
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from inference.agreement import cohen_kappa, fleiss_kappa, krippendorff_alpha, measure_agreement

CLASSES = {"two": [0.5, 0.5], "two, one rare": [0.9, 0.1], "five, ordinal": [0.1, 0.2, 0.4, 0.2, 0.1]}
SKILLS = (0.5, 0.8, 0.97)
WORKERS = (2, 5)
TASKS = (30, 200)


def simulate(tasks: int, workers: int, shares: list[float], skill: float, rng: np.random.Generator) -> pd.DataFrame:
    """Of more than two workers, each leaves out 30% of the tasks."""
    task, worker = np.divmod(np.arange(tasks * workers), workers)
    truth, guess = rng.choice(len(shares), tasks, p=shares), rng.choice(len(shares), len(task), p=shares)
    label = np.where(rng.random(len(task)) < skill, truth[task], guess)
    answers = pd.DataFrame({"task": task, "worker": worker, "label": label})
    return answers[rng.random(len(task)) < 0.7] if workers > 2 else answers


def trials(repeats: int) -> Iterator[dict[str, Any]]:
    rng = np.random.default_rng(0)
    for (classes, shares), skill, workers in product(CLASSES.items(), SKILLS, WORKERS):
        level, weights = ("ordinal", "quadratic") if "ordinal" in classes else ("nominal", None)
        everything = simulate(1_000_000, workers, shares, skill, rng)
        true = {"krippendorff_alpha": krippendorff_alpha(everything, level), "fleiss_kappa": fleiss_kappa(everything)}
        true["cohen_kappa"] = cohen_kappa(everything, weights=weights) if workers == 2 else None
        for tasks, _repeat in product(TASKS, range(repeats)):
            table = measure_agreement(simulate(tasks, workers, shares, skill, rng), level, weights=weights)
            case = {"classes": classes, "skill": skill, "workers": workers, "tasks": tasks}
            for name, row in table.dropna().iterrows():
                yield case | {"name": name, "holds": row.low <= true[name] <= row.high, "width": row.high - row.low}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=300)
    table = pd.DataFrame(trials(parser.parse_args().repeats))
    cases = table.pivot_table(["holds", "width"], ["classes", "skill", "workers", "tasks"], "name")
    print(cases.round(3).to_string(), cases["holds"].agg(["min", "median", "max"]).round(3), sep="\n\n")


if __name__ == "__main__":
    main()
