"""Whom the pause rules catch, and how soon: python -m benchmarks.screening DATA_DIR"""

import argparse
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from inference import screening
from inference.simulation import simulate_crowd

WORKERS = 50
ANSWERS_EACH = 120
GOLD_SHARE = 0.1
SEEDS = range(100, 110)
CROWDS = [
    (classes, accuracy, overlap)
    for classes in (2, 3, 5)
    for accuracy, overlap in (((0.8, 0.95), 3), ((0.7, 0.95), 3), ((0.55, 0.9), 5))
]
REAL_SETS = ("cf", "sp_amt", "zc_all", "face", "bird", "rte", "web", "music", "leaves6", "income94", "temp")


def answers_when_paused(answers: pd.DataFrame, gold: pd.Series, checks: Iterable[int]) -> pd.Series:
    """Replay the rows, asking the rules at each check. A paused worker's later answers are never seen."""
    paused = pd.Series(dtype=float)
    turn = answers.groupby("worker").cumcount()
    for end in checks:
        seen = answers[:end][~(turn >= answers["worker"].map(paused))[:end]]
        on_gold = seen[seen["task"].isin(gold.index)]
        scores = on_gold.assign(score=(on_gold["label"] == on_gold["task"].map(gold)).astype(float))
        caught = screening.guessing_labels(seen, gold).union(screening.failing_gold(scores))
        paused = paused.combine_first(seen["worker"].value_counts()[caught])
    return paused


def simulated(classes: int, accuracy: tuple[float, float], overlap: int) -> dict[str, float]:
    tables = []
    for seed in SEEDS:
        crowd = simulate_crowd(
            WORKERS * ANSWERS_EACH // overlap,
            n_classes=classes,
            n_workers=WORKERS,
            answers_per_task=overlap,
            accuracy=accuracy,
            spammers=0.2,
            flippers=0.1,
            random_state=seed,
        )
        gold = crowd.truth.sample(frac=GOLD_SHARE, random_state=seed)
        checks = range(2 * WORKERS, len(crowd.answers) + 1, 2 * WORKERS)
        tables.append(crowd.workers.assign(paused=answers_when_paused(crowd.answers, gold, checks)))
    workers = pd.concat(tables)
    bad, honest = (workers["paused"][workers["kind"] != "reliable"], workers["paused"][workers["kind"] == "reliable"])
    return {
        "bad within 30": (bad <= 30).mean(),
        "bad within 60": (bad <= 60).mean(),
        "honest ever": honest.notna().mean(),
    }


def real(folder: Path) -> dict[str, float]:
    """The tasks in random order, with no gold. The truth only describes the workers afterwards."""
    answers = pd.read_csv(folder / "labels.csv").drop_duplicates(["task", "worker"], keep="last")
    answers = answers.sample(frac=1, random_state=0)
    answers = answers.iloc[np.argsort(pd.factorize(answers["task"])[0], kind="stable")]
    paused = answers_when_paused(answers, pd.Series(dtype=float), np.geomspace(200, len(answers), 30).astype(int))
    known = answers.merge(pd.read_csv(folder / "truth.csv"), on="task", suffixes=("", "_true"))
    record = (known["label"] == known["label_true"]).groupby(known["worker"]).agg(["mean", "size"])
    accuracy = record["mean"][record["size"] >= screening.FEWEST_ANSWERS]
    caught = accuracy.index.isin(paused.index)
    return {
        "workers": len(accuracy),
        "paused": caught.sum(),
        "paused, above the median": (accuracy[caught] > accuracy.median()).sum(),
        "accuracy of the paused": accuracy[caught].mean(),
        "of the rest": accuracy[~caught].mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds crowd/")
    folder = parser.parse_args().data / "crowd"
    rows = {f"{c} options, honest {a}, {o} per task": simulated(c, a, o) for c, a, o in CROWDS}
    print(pd.DataFrame(rows).T.round(3).to_string())
    print(pd.DataFrame({name: real(folder / name) for name in REAL_SETS}).T.round(2).to_string())


if __name__ == "__main__":
    main()
