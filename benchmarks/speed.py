"""Inference speed beside Crowd-Kit, which must be installed: python -m benchmarks.speed"""

import io
import resource
import time
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from importlib.util import find_spec
from typing import Any

import pandas as pd

from inference import GLAD, MACE, Auto, DawidSkene, simulate_crowd


def answers_of(count: int) -> pd.DataFrame:
    return simulate_crowd(count // 5, n_classes=4, n_workers=2000).answers


def as_read(answers: pd.DataFrame) -> pd.DataFrame:
    """As a user has them. pandas keeps text in pyarrow's arrays if that is installed, and else as Python's strings."""
    return pd.read_csv(io.StringIO(answers.to_csv(index=False)), dtype=str)


def seconds(model: Any, answers: pd.DataFrame) -> float:
    started = time.process_time()
    model.fit_predict(answers)
    return time.process_time() - started


def at_size(model: Any, count: int) -> tuple[float, float]:
    """In a process of its own, so that the peak memory is this fit's, with its input."""
    return seconds(model, answers_of(count)), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def measure_sizes() -> None:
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


def race(only_dawid_skene: bool) -> None:
    from crowdkit import aggregation as kit

    races = (
        ("Dawid-Skene, 20 rounds", 10**6, False, DawidSkene(20, 0), kit.DawidSkene(20, -1e9)),
        ("The same with shuffled rows", 10**6, True, DawidSkene(20, 0), kit.DawidSkene(20, -1e9)),
        ("auto against default Dawid-Skene", 10**6, False, Auto(), kit.DawidSkene()),
        ("GLAD, defaults", 20_000, False, GLAD(), kit.GLAD()),
        ("MACE, defaults", 20_000, False, MACE(), kit.MACE()),
    )
    print(f"pandas {pd.__version__}, {'with' if find_spec('pyarrow') else 'without'} pyarrow")
    for title, count, is_shuffled, ours, theirs in races[:2] if only_dawid_skene else races:
        answers = as_read(answers_of(count).sample(frac=1, random_state=0) if is_shuffled else answers_of(count))
        mine, other = seconds(ours, answers), seconds(theirs, answers)
        print(f"{title}, {count:,} answers: {mine:.2f} s against {other:.1f} s, {other / mine:.0f}×", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--dawid-skene", action="store_true", help="only its races")
    only_dawid_skene = parser.parse_args().dawid_skene
    if not only_dawid_skene:
        measure_sizes()
    race(only_dawid_skene)


if __name__ == "__main__":
    main()
