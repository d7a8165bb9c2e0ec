"""Accuracy, RMSE and calibration of the rating methods: python -m benchmarks.ratings DATA_DIR"""

import argparse
import time
from pathlib import Path

import pandas as pd

from inference.agreement import krippendorff_alpha
from inference.family import Problem
from inference.rating import FAMILY
from inference.rating.simulation import simulate_ratings

SETS = ("web", "valence5", "movie_reviews", "emotion")
GOLD_ITEMS = 30


def measure(answers: pd.DataFrame, truth: pd.DataFrame, features: pd.DataFrame | None) -> pd.DataFrame:
    rows = {m.name: FAMILY.score(FAMILY.infer(Problem(answers, m.name)), truth) for m in FAMILY.methods}
    if features is not None:
        rows["auto, features"] = FAMILY.score(FAMILY.infer(Problem(answers, features=features)), truth)
    draws = [truth.sample(GOLD_ITEMS, random_state=seed) for seed in range(5)]
    scores = [FAMILY.score(FAMILY.infer(Problem(answers, gold=gold)), truth.drop(gold.index)) for gold in draws]
    rows[f"auto, {GOLD_ITEMS} gold"] = pd.DataFrame(scores).mean().to_dict()
    return pd.DataFrame(rows).T


def real_crowd(folder: Path) -> pd.DataFrame:
    path = folder / "features.csv"
    features = pd.read_csv(path, index_col="task") if path.exists() else None
    return measure(pd.read_csv(folder / "labels.csv"), pd.read_csv(folder / "truth.csv"), features)


def simulated_crowd(points: int, on_points: bool, bad: float) -> pd.DataFrame:
    tables = []
    for seed in range(1, 4):
        answers, truth, _ = simulate_ratings(
            1000, points=points, on_points=on_points, spammers=bad * 2 / 3, flippers=bad / 3, seed=seed
        )
        tables.append(measure(answers, truth.reset_index(), None))
    return pd.concat(tables).groupby(level=0, sort=False).mean()


def print_times() -> None:
    for points in (5, 101):
        answers, _, _ = simulate_ratings(200_000, points=points, workers=2000)
        start = time.process_time()
        FAMILY.infer(Problem(answers))
        middle = time.process_time()
        krippendorff_alpha(answers, "ordinal")
        auto, alpha = middle - start, time.process_time() - middle
        print(f"1M answers, {points} points: auto {auto:.1f} s, alpha {alpha:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds crowd/")
    folder = parser.parse_args().data / "crowd"
    tables = {name: real_crowd(folder / name) for name in SETS}
    for points, on_points in ((5, True), (5, False), (11, False), (101, False)):
        for bad in (0, 0.3):
            name = f"{points} points, truth {'on' if on_points else 'between'} them, {bad:.0%} bad"
            tables[name] = simulated_crowd(points, on_points, bad)
    print(pd.concat(tables).round(4).to_string())
    print_times()


if __name__ == "__main__":
    main()
