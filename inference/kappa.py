"""Cohen's and Fleiss' kappa: 1 when workers always agree, 0 when they agree as often as chance would have it."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from inference.choice.encoding import check_columns, id_codes, sorted_codes
from inference.family import InferenceError
from inference.messages import gettext as _

Weights = Literal["linear", "quadratic"] | None


def fleiss_kappa(answers: pd.DataFrame) -> float | None:
    """The kappa of `task, label` rows; None without two different labels to compare.

    Tasks may have different numbers of answers. Each that has two or more counts alike.
    """
    answers = select_comparable(answers)
    return compute_fleiss(pd.factorize(answers["task"])[0], pd.factorize(answers["label"])[0])


def cohen_kappa(answers: pd.DataFrame, workers: Sequence[Any] | None = None, weights: Weights = None) -> float | None:
    """The kappa of two workers on the tasks that both answered; None without two different labels to compare.

    `workers` names the two, if the `task, worker, label` rows have more. With `weights`, a miss counts by its
    distance, or the square of it. The labels must then be numbers, or an ordered categorical.
    """
    check_columns(answers, ("task", "worker", "label"))
    answers = select_comparable(answers, workers)
    if answers["worker"].nunique() > 2:
        raise InferenceError(_("Cohen's kappa compares two workers. Name two, or use Fleiss' kappa or alpha."))
    return compute_cohen(read_values(answers["label"], weights is not None), weights)


def select_comparable(answers: pd.DataFrame, workers: Sequence[Any] | None = None) -> pd.DataFrame:
    """Each worker's last answer to each task that has two or more, by task and then by worker. None is blank."""
    keys = ["task", "worker"] if "worker" in answers or workers is not None else ["task"]
    check_columns(answers, (*keys, "label"))
    answers = answers[sorted_codes(answers["label"])[0] >= 0]
    if workers is not None:
        if unknown := [str(worker) for worker in workers if not answers["worker"].eq(worker).any()]:
            raise InferenceError(_("These workers have no answers: %(workers)s.") % {"workers": ", ".join(unknown)})
        answers = answers[answers["worker"].isin(workers)]
    if "worker" in keys:
        answers = answers.drop_duplicates(keys, keep="last")
    answers = answers.iloc[np.lexsort([id_codes(answers, key)[0] for key in reversed(keys)])]
    return answers[answers.duplicated("task", keep=False)]


def read_values(labels: pd.Series, ordered: bool) -> np.ndarray:
    """The labels as numbers. If `ordered`, their differences are distances; otherwise they only name the labels."""
    if not ordered:
        return pd.factorize(labels)[0]
    if isinstance(labels.dtype, pd.CategoricalDtype) and labels.cat.ordered:
        return labels.cat.codes.to_numpy(float)
    values = pd.to_numeric(labels.astype(object), errors="coerce").to_numpy(float)
    if not np.isfinite(values).all():
        raise InferenceError(_("Distances between labels need numbers, or an ordered categorical column."))
    return values


def compute_fleiss(task: np.ndarray, label: np.ndarray) -> float | None:
    """From each answer's task and label as numbers from 0. Every task has two answers or more."""
    if not len(label) or np.ptp(label) == 0:
        return None
    sizes, classes = np.bincount(task), label.max() + 1
    cells, counts = np.unique(task * classes + label, return_counts=True)
    size, tasks = sizes[cells // classes], np.count_nonzero(sizes)
    observed = (counts * (counts - 1) / (size * (size - 1))).sum() / tasks
    expected = ((np.bincount(label, 1 / sizes[task]) / tasks) ** 2).sum()
    return float((observed - expected) / (1 - expected))


def compute_cohen(values: np.ndarray, weights: Weights) -> float | None:
    """`values` has the first worker's label and then the second's, for one task after another."""
    if weights not in (None, "linear", "quadratic"):
        raise InferenceError(_("The weights must be linear, quadratic or None."))
    if not len(values) or np.ptp(values) == 0:
        return None
    first, second = values[::2], values[1::2]
    if weights == "quadratic":
        return float(1 - ((first - second) ** 2).mean() / (first.var() + second.var() + (first - second).mean() ** 2))
    points, codes = np.unique(values, return_inverse=True)
    one, other = (np.bincount(codes[side::2], minlength=len(points)) / len(first) for side in (0, 1))
    if weights is None:
        return float(1 - (first != second).mean() / (1 - one @ other))
    # The gap between two neighbouring points counts whenever the workers are on different sides of it.
    one, other = one.cumsum()[:-1], other.cumsum()[:-1]
    return float(1 - np.abs(first - second).mean() / (np.diff(points) @ (one + other - 2 * one * other)))
