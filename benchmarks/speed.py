"""Inference speed beside Crowd-Kit, which must be installed: python -m benchmarks.speed"""

import resource
import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import pandas as pd

from inference import GLAD, MACE, Auto, DawidSkene, simulate_crowd


def answers_of(count: int) -> pd.DataFrame:
    return simulate_crowd(count // 5, n_classes=4, n_workers=2000).answers


def seconds(model: Any, answers: pd.DataFrame) -> float:
    started = time.process_time()
    model.fit_predict(answers)
    return time.process_time() - started


def at_size(model: Any, count: int) -> tuple[float, float]:
    """In a process of its own, so that the peak memory is this fit's, with its input."""
    return seconds(model, answers_of(count)), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def main() -> None:
    for model in (DawidSkene(20, 0), Auto()):
        figures = []
        for count in (10**6, 10**7):
            with ProcessPoolExecutor(1) as pool:
                figures.append(pool.submit(at_size, model, count).result())
        (small, _memory), (large, memory) = figures
        print(
            f"{model.method.name}: 1M {small:.2f} s, 10M {large:.1f} s ({large / small:.1f}×) in {memory:.2f} GB",
            flush=True,
        )

    from crowdkit import aggregation as kit

    races = (
        ("Dawid-Skene, 20 rounds", 10**6, DawidSkene(20, 0), kit.DawidSkene(20, -1e9)),
        ("auto against default Dawid-Skene", 10**6, Auto(), kit.DawidSkene()),
        ("GLAD, defaults", 20_000, GLAD(), kit.GLAD()),
        ("MACE, defaults", 20_000, MACE(), kit.MACE()),
    )
    for title, count, ours, theirs in races:
        answers = answers_of(count)
        mine, other = seconds(ours, answers), seconds(theirs, answers)
        print(f"{title}, {count:,} answers: {mine:.2f} s against {other:.1f} s, {other / mine:.0f}×", flush=True)


if __name__ == "__main__":
    main()
