"""Alpha and the kappas: 1 when workers always agree, 0 when they agree as often as chance would have it."""

from collections.abc import Callable, Collection, Hashable, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from inference.agreement_interval import Coefficient, find_agreement_interval
from inference.choice.encoding import check_columns
from inference.family import InferenceError
from inference.kappa import (
    Weights,
    cohen_kappa,
    compute_cohen,
    compute_fleiss,
    fleiss_kappa,
    read_values,
    select_comparable,
)
from inference.messages import gettext as _

__all__ = [
    "MOST_PAIRS",
    "Distance",
    "cohen_kappa",
    "fleiss_kappa",
    "jaccard_distance",
    "krippendorff_alpha",
    "measure_agreement",
]

Distance = Callable[[Any, Any], float]
MOST_PAIRS = 5000
"""A distance function is called for at most this many pairs within tasks, and as many across them."""


def measure_agreement(
    answers: pd.DataFrame,
    level: Literal["nominal", "ordinal", "interval"] = "nominal",
    *,
    workers: Sequence[Any] | None = None,
    weights: Weights = None,
    confidence: float = 0.95,
) -> pd.DataFrame:
    """`value`, `low`, `high` and `tasks` for alpha, Fleiss' kappa and, if there are two workers, Cohen's kappa.

    `level` is alpha's, and `weights` are Cohen's. `workers` leaves out all others. Only a worker's last answer to a
    task counts. The intervals are for more tasks of this sort, answered by these workers. What is undefined is NaN.
    """
    if level not in ("nominal", "ordinal", "interval"):
        raise InferenceError(_("For an interval, the level must be nominal, ordinal or interval."))
    if not 0 < confidence < 1:
        raise InferenceError(_("The confidence must be between 0 and 1, such as 0.95."))
    answers = select_comparable(answers, workers)
    task, label = pd.factorize(answers["task"])[0], pd.factorize(answers["label"])[0]
    points = read_values(answers["label"], level != "nominal")
    coefficients: dict[str, Coefficient] = {
        "krippendorff_alpha": lambda kept: _compute_alpha(pd.factorize(task[kept])[0], points[kept], level),
        "fleiss_kappa": lambda kept: compute_fleiss(task[kept], label[kept]),
    }
    if "worker" in answers and answers["worker"].nunique() == 2:
        values = read_values(answers["label"], weights is not None)
        coefficients["cohen_kappa"] = lambda kept: compute_cohen(values[kept], weights)
    table = pd.DataFrame(np.nan, pd.Index(list(coefficients), name="coefficient"), ["value", "low", "high"])
    for name, coefficient in coefficients.items():
        if (value := coefficient(np.ones(len(task), bool))) is not None:
            table.loc[name] = value, *find_agreement_interval(coefficient, value, task, label, confidence)
    return table.assign(tasks=answers["task"].nunique())


def krippendorff_alpha(
    answers: pd.DataFrame, level: Literal["nominal", "ordinal", "interval"] | Distance = "nominal"
) -> float | None:
    """The alpha of `task, label` rows, one for each answer; None without two different labels to compare.

    `level` may be a symmetric function that gives the disagreement between two labels of any type.
    It is used as it is, not squared, and on a seeded sample where there are more than `MOST_PAIRS` pairs.
    """
    check_columns(answers, ("task", "label"))
    answers = answers.dropna(subset=["task", "label"])
    task = pd.factorize(answers["task"])[0]
    paired = np.bincount(task)[task] > 1
    task = pd.factorize(task[paired])[0]
    labels = answers["label"][paired]
    is_coded = level in ("nominal", "ordinal")
    return _compute_alpha(
        task, pd.factorize(labels, sort=level == "ordinal")[0] if is_coded else labels.to_numpy(), level
    )


def _compute_alpha(task: np.ndarray, labels: np.ndarray, level: str | Distance) -> float | None:
    """Tasks are numbered from 0 without gaps, and each has two answers or more."""
    if not len(task):
        return None
    if callable(level):
        observed, expected = _custom_disagreement(task, labels, level)
    elif level == "nominal":
        observed, expected = _nominal_disagreement(task, labels)
    elif level == "ordinal":
        # The ordinal distance between two labels is the interval distance between their mean ranks.
        _points, place, counts = np.unique(labels, return_inverse=True, return_counts=True)
        observed, expected = _interval_disagreement(task, (counts.cumsum() - counts / 2)[place])
    elif level == "interval":
        observed, expected = _interval_disagreement(task, labels.astype(float))
    else:
        raise InferenceError(_("The level must be nominal, ordinal, interval or a distance function."))
    return float(1 - observed / expected) if expected > 0 else None


def jaccard_distance(first: Collection[Hashable], second: Collection[Hashable]) -> float:
    """The share of two sets' members that only one of them has."""
    one, other = set(first), set(second)
    return len(one ^ other) / max(len(one | other), 1)


def _nominal_disagreement(task: np.ndarray, label: np.ndarray) -> tuple[float, float]:
    """The disagreement observed within tasks, and that expected by chance, for unordered labels."""
    total, sizes, classes = len(task), np.bincount(task), label.max() + 1
    cells, counts = np.unique(task * classes + label, return_counts=True)
    alike = np.bincount(cells // classes, counts**2)
    observed = ((sizes**2 - alike) / (sizes - 1)).sum() / total
    return observed, (total**2 - (np.bincount(label) ** 2).sum()) / (total * (total - 1))


def _interval_disagreement(task: np.ndarray, values: np.ndarray) -> tuple[float, float]:
    """The disagreement observed within tasks, and that expected by chance, for numbers."""
    sizes, values = np.bincount(task), values - values[0]
    squares = np.bincount(task, (values - (np.bincount(task, values) / sizes)[task]) ** 2)
    return (squares * sizes / (sizes - 1)).sum() / len(task), values.var(ddof=1)


def _custom_disagreement(task: np.ndarray, labels: np.ndarray, distance: Distance) -> tuple[float, float]:
    """The disagreement observed within tasks, and that expected by chance, by a distance function."""
    labels = labels[np.argsort(task, kind="stable")]
    return (
        _mean_distance(labels, np.bincount(task), distance),
        _mean_distance(labels, np.array([len(labels)]), distance),
    )


def _mean_distance(labels: np.ndarray, sizes: np.ndarray, distance: Distance) -> float:
    """The mean distance from a label to another of its group. Groups are runs of the given sizes."""
    size, start = np.repeat(sizes, sizes), np.repeat(sizes.cumsum() - sizes, sizes)
    if (size - 1).sum() <= 2 * MOST_PAIRS:
        later = start + size - 1 - np.arange(len(labels))
        first = np.repeat(np.arange(len(labels)), later)
        second = first + 1 + np.arange(len(first)) - np.repeat(later.cumsum() - later, later)
        weights = 1 / (size[first] - 1)
    else:
        rng = np.random.default_rng(0)
        first = rng.integers(len(labels), size=MOST_PAIRS)
        second = start[first] + (first - start[first] + rng.integers(1, size[first])) % size[first]
        weights = np.ones(MOST_PAIRS)
    distances = [distance(one, other) for one, other in zip(labels[first], labels[second], strict=True)]
    return float(np.average(distances, weights=weights))
