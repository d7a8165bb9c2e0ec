"""A quick stand-in for a finished fit of single choices. It labels a few tasks with what the fit learnt of the workers.

Each answer adds to the classes' scores by its worker's confusion table and accuracy. How far to trust each of those
is fitted so that the stand-in gives the fit's own calibrated chances, and one that cannot do so is not used.
"""

import io
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from inference.family import Problem, Result

LABEL_COLUMNS = ["task", "label", "confidence", "tie", "answers"]
PRIOR_ANSWERS = 4.0
LEAST_CHANCE = 5e-5
"""Stored chances are rounded, and one that became 0 must still be able to rise."""
MOST_TABLE_CELLS = 2_000_000
"""Beyond this, each worker has an accuracy but no table of their own."""
MOST_FITTED_CELLS = 100_000
"""Tasks × classes."""
MOST_LOST_ACCURACY = 0.005
MOST_CONFIDENCE_GAP = 0.03
"""Both are means over the tasks, by the fit's own chances."""


class UnknownClass(Exception):
    """An answer names a class that the fit did not have."""


@dataclass(frozen=True)
class StandIn:
    classes: np.ndarray
    workers: np.ndarray
    crowd: np.ndarray
    """True class × given label: the expected number of answers."""
    tables: np.ndarray
    """The same for each worker, or empty."""
    records: np.ndarray
    """Each worker's expected number of right answers, and of all."""
    weights: np.ndarray

    @classmethod
    def imitate(cls, problem: Problem, result: Result) -> Self | None:
        """None unless the result is one label a task, chosen by `auto` from people's answers, and can be matched."""
        probas, answers = result.probas, problem.answers
        is_plain = list(result.labels.columns) == LABEL_COLUMNS and list(answers.columns) == ["task", "worker", "label"]
        if not is_plain or problem.method != "auto" or problem.predict or problem.predictions is not None:
            return None
        if probas is None or probas.shape[1] < 2 or not np.allclose(probas.sum(axis=1), 1, atol=1e-3):
            return None
        chances, task = probas.to_numpy(float), probas.index.get_indexer(answers["task"])
        (worker, workers), label = pd.factorize(answers["worker"]), probas.columns.get_indexer(answers["label"])
        crowd, tables, records = _count(task, worker, label, chances)
        blank = cls(np.array(probas.columns.tolist()), np.array(workers.tolist()), crowd, tables, records, np.zeros(0))
        # A task with gold says nothing of how answers are weighed.
        free = np.flatnonzero(~probas.index.isin([] if problem.gold is None else problem.gold["task"]))
        sample = np.random.default_rng(0).permutation(free)[: MOST_FITTED_CELLS // probas.shape[1]]
        if not len(sample):
            return None
        rows = np.flatnonzero((place := pd.Index(sample).get_indexer(task)) >= 0)
        target = chances[sample]
        # Without the task's own part in the counts, as for a task that the fit has not seen.
        signs = blank._read_signs(place[rows], worker[rows], label[rows], len(sample), own=target[place[rows]])
        weights = _fit_weights(signs, target)
        return replace(blank, weights=weights) if _is_close(_softmax(signs @ weights), target) else None

    def label(self, answers: pd.DataFrame, earlier: pd.DataFrame | None = None) -> Result:
        """`answers` has all the answers of some tasks. A worker whom the fit has not met counts as an average one.

        `earlier` has the chances that some of the tasks were given before, indexed by task, in the order of `classes`.
        Those are then only moved by the answers whose `is_new` is true.
        """
        task, tasks = pd.factorize(answers["task"])
        worker = pd.Index(self.workers).get_indexer(answers["worker"])
        label = pd.Index(self.classes).get_indexer(answers["label"])
        if (label < 0).any():
            raise UnknownClass
        scores = self._read_signs(task, worker, label, len(tasks)) @ self.weights
        if earlier is not None and len(earlier):
            place = earlier.index.get_indexer(answers["task"])
            old = (place >= 0) & ~answers["is_new"].to_numpy(bool)
            before = self._read_signs(place[old], worker[old], label[old], len(earlier)) @ self.weights
            scores[tasks.get_indexer(earlier.index)] += np.log(earlier.to_numpy(float).clip(LEAST_CHANCE)) - before
        chances = _softmax(scores)
        top = chances.max(axis=1)
        is_tie = np.isclose(chances, top[:, None]).sum(axis=1) > 1
        columns = (tasks, self.classes[chances.argmax(axis=1)], top, is_tie, np.bincount(task))
        labels = pd.DataFrame(dict(zip(LABEL_COLUMNS, columns, strict=True)))
        nobody = pd.DataFrame(columns=["worker", "answers", "quality"])
        return Result(labels, nobody, pd.DataFrame(chances, tasks, self.classes.tolist()))

    def _read_signs(
        self, task: np.ndarray, worker: np.ndarray, label: np.ndarray, n_tasks: int, own: np.ndarray | None = None
    ) -> np.ndarray:
        """Tasks × classes × signs. `worker` is -1 for a stranger, and `own` is taken out of each answer's counts."""
        size, is_known = len(self.classes), (worker >= 0)[:, None]
        is_given = label[:, None] == np.arange(size)
        own = np.zeros(is_given.shape) if own is None else own
        usual = ((self.crowd + 1 / size) / (self.crowd.sum(axis=1, keepdims=True) + 1))[:, label].T
        records = is_known * (self.records[worker] - np.column_stack([own[is_given], own.sum(axis=1)]))
        usual_accuracy = (self.crowd.trace() + 1) / (self.crowd.sum() + 2)
        accuracy = ((records[:, 0] + PRIOR_ANSWERS * usual_accuracy) / (records[:, 1] + PRIOR_ANSWERS))[:, None]
        by_accuracy = np.where(is_given, accuracy, (1 - accuracy) / (size - 1))
        by_answer = [is_given, np.log(usual), np.log(by_accuracy)]
        if len(self.tables):
            given = is_known * np.maximum(self.tables[worker, :, label] - own, 0)
            met = is_known * np.maximum(self.tables.sum(axis=2)[worker] - own, 0)
            by_answer.append(np.log((given + PRIOR_ANSWERS * by_accuracy) / (met + PRIOR_ANSWERS)))
        to_task = sparse.csr_array((np.ones(len(task)), (task, np.arange(len(task)))), (n_tasks, len(task)))
        prior = np.broadcast_to(np.log(self.crowd.sum(axis=1) + 1), (n_tasks, size))
        signs = np.stack([prior, *(to_task @ each.astype(float) for each in by_answer)], axis=2)
        signs -= signs.mean(axis=1, keepdims=True)
        # Workers err together, so each of many answers may count for less than each of a few.
        return np.concatenate([signs, signs / np.sqrt(to_task.sum(axis=1).clip(1))[:, None, None]], axis=2)

    def to_bytes(self) -> bytes:
        np.savez(buffer := io.BytesIO(), **{each.name: getattr(self, each.name) for each in fields(self)})
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        return cls(**np.load(io.BytesIO(stored), allow_pickle=False))


def _count(task: np.ndarray, worker: np.ndarray, label: np.ndarray, chances: np.ndarray) -> tuple[np.ndarray, ...]:
    """`crowd`, `tables` and `records`."""
    size, n_workers = chances.shape[1], worker.max() + 1

    def add_up(rows: np.ndarray, n_rows: int) -> np.ndarray:
        return sparse.csr_array((np.ones(len(task)), (rows, task)), (n_rows, len(chances))) @ chances

    tables = np.zeros((0, size, size))
    if n_workers * size**2 <= MOST_TABLE_CELLS:
        tables = add_up(worker * size + label, n_workers * size).reshape(n_workers, size, size).transpose(0, 2, 1)
    records = np.column_stack([np.bincount(worker, chances[task, label]), np.bincount(worker)])
    return add_up(label, size).T, tables.astype(np.float32), records


def _softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def _fit_weights(signs: np.ndarray, target: np.ndarray) -> np.ndarray:
    """A conditional logit. The small penalty settles the signs that say the same."""
    from scipy.optimize import minimize  # Slow to import.

    def measure_loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        chances = _softmax(signs @ weights)
        loss = -(target * np.log(chances + 1e-300)).sum() + weights @ weights / 2
        return loss / len(target), (np.tensordot(chances - target, signs, 2) + weights) / len(target)

    return minimize(measure_loss, np.zeros(signs.shape[2]), jac=True, method="BFGS").x


def _is_close(chances: np.ndarray, target: np.ndarray) -> bool:
    lost = target.max(axis=1) - target[np.arange(len(target)), chances.argmax(axis=1)]
    gap = np.abs(chances.max(axis=1) - target.max(axis=1))
    return bool(lost.mean() <= MOST_LOST_ACCURACY and gap.mean() <= MOST_CONFIDENCE_GAP)
