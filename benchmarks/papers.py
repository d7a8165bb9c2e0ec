"""The protocols of the soft-vote, double-confidence and low-rank papers, with simulated workers.

python -m benchmarks.papers DATA_DIR [--repeats 3]
"""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from scipy.stats import studentized_range

from benchmarks.crowds import parser_with_data, tabular
from inference import simulate_crowd
from inference.choice.registry import ESTIMATORS
from inference.choice.scoring import area_under_curve

SOFT_VOTE_SETS = ("vote", "pcb", "kr-vs-kp", "sick", "spambase")
DOUBLE_CONFIDENCE_SETS = (
    "australian", "breast-cancer", "phishing", "svmguide2", "vehicle", "svmguide4", "satimage", "segment",
    "steel-plates-faults", "letter",
)  # fmt: skip
MOST_ITEMS = 1500


def trial(
    method: str, answers: pd.DataFrame, truth: pd.Series, features: Any = None, **settings: Any
) -> dict[str, Any]:
    started = time.process_time()
    model = ESTIMATORS[method](**settings).fit(answers, features=features)
    row = {
        "method": method,
        "seconds": time.process_time() - started,
        "accuracy": (model.labels_[truth.index] == truth).mean(),
    }
    if model.probas_.shape[1] == 2:
        chances = model.probas_.loc[truth.index].iloc[:, 0]
        row["auc"] = area_under_curve(chances.to_numpy(), (truth == chances.name).to_numpy())
    return row


def everyone_answers(truth: pd.Series, workers: int, accuracy: tuple[float, float], seed: int) -> pd.DataFrame:
    return simulate_crowd(
        truth, n_workers=workers, answers_per_task=workers, accuracy=accuracy, random_state=seed
    ).answers


def soft_vote(data: Path, seed: int) -> Iterator[dict[str, Any]]:
    for number, name in enumerate(SOFT_VOTE_SETS):
        features, truth = tabular(data, name, MOST_ITEMS)
        held_out = truth.sample(frac=0.3, random_state=seed)
        training = {"training_tasks": truth.index.difference(held_out.index), "random_state": seed}
        for workers in (3, 4, 6, 8, 10):
            answers = everyone_answers(truth, workers, (0.5, 0.9), 1000 * seed + 20 * number + workers)
            for method in ("majority", "dawid-skene", "glad", "gtic", "ensemble-mle", "soft-vote"):
                own = training if method in ("ensemble-mle", "soft-vote") else {}
                yield {"workers": workers} | trial(method, answers, held_out, features, **own)
        for members in (3, 7, 13):
            yield {"M": members} | trial("soft-vote", answers, held_out, features, n_classifiers=members, **training)


def double_confidence(data: Path, seed: int) -> Iterator[dict[str, Any]]:
    for number, name in enumerate(DOUBLE_CONFIDENCE_SETS):
        features, truth = tabular(data, name, MOST_ITEMS)
        for workers in range(1, 11):
            answers = everyone_answers(truth, workers, (0.3, 0.9), 1000 * seed + 20 * number + workers)
            for method in ("majority", "dawid-skene", "glad", "zencrowd", "double-confidence"):
                yield {"data": name, "labels per item": workers} | trial(method, answers, truth, features)


def low_rank(data: Path, seed: int) -> Iterator[dict[str, Any]]:
    settings = [
        ({"labels per item": n}, {"answers_per_task": n, "spammers": 0.15, "flippers": 0.15}) for n in (5, 15, 25, 35)
    ]
    for who, shares in (("spammers", (0.1, 0.3, 0.5, 0.7, 0.9)), ("flippers", (0.1, 0.3, 0.4, 0.5))):
        settings += [({who: share}, {"answers_per_task": 30, who: share}) for share in shares]
    for items in (100, 500, 1000):
        for place, crowd in settings:
            simulated = simulate_crowd(items, n_workers=100, accuracy=(0.8, 1), random_state=seed, **crowd)
            for method in ("majority", "dawid-skene", "lrmc"):
                yield place | trial(method, simulated.answers, simulated.truth)


def draw_ranks(axes: Any, table: pd.DataFrame) -> None:
    """Demšar's diagram, at 4 to 7 labels: methods closer than the critical difference cannot be told apart."""
    accuracy = table[table["labels per item"].between(4, 7)].pivot_table("accuracy", "data", "method")
    ranks, (sets, methods) = accuracy.rank(axis=1, ascending=False).mean().sort_values(), accuracy.shape
    critical = studentized_range.ppf(0.95, methods, np.inf) * np.sqrt(methods * (methods + 1) / (12 * sets))
    axes.errorbar(ranks, ranks.index, xerr=critical / 2, fmt="o")
    axes.set(xlabel=f"mean rank; bars that overlap are within the critical difference, {critical:.2f}")
    print(ranks.round(2).to_string())


def main() -> None:
    parser = parser_with_data(__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    arguments.plots.mkdir(parents=True, exist_ok=True)
    curves = {
        soft_vote: [
            ("workers", "accuracy"),
            ("workers", "auc"),
            ("M", "accuracy"),
            ("M", "auc"),
            ("workers", "seconds"),
        ],
        double_confidence: [("labels per item", "accuracy"), ("labels per item", "seconds")],
        low_rank: [
            ("labels per item", "accuracy"),
            ("spammers", "accuracy"),
            ("flippers", "accuracy"),
            ("labels per item", "seconds"),
        ],
    }
    for protocol, pairs in curves.items():
        table = pd.DataFrame(row for seed in range(arguments.repeats) for row in protocol(arguments.data, seed))
        panels = len(pairs) + (protocol is double_confidence)
        figure, axes = plt.subplots(1, panels, figsize=(5.5 * panels, 4), layout="constrained")
        for panel, (across, up) in zip(axes, pairs, strict=False):
            means = table.pivot_table(up, across, "method")
            means.plot(ax=panel, marker="o", ylabel=up)
            print(
                f"\n{protocol.__name__}: {up}\n{pd.concat([means, means.mean().to_frame('mean').T]).round(3)}",
                flush=True,
            )
        if protocol is double_confidence:
            draw_ranks(axes[-1], table)
        figure.savefig(arguments.plots / f"{protocol.__name__}.svg")


if __name__ == "__main__":
    main()
