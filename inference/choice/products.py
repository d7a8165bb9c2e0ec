"""The expectation step for very many tasks with few answers each.

Multiplying a task's few chances is twice as quick as adding their logs and taking the exponential.
"""

import numpy as np

from inference.choice.encoding import NO_GOLD, Answers
from inference.choice.numerics import TINY, row_sum, softmax_with_evidence

FEWEST_TASKS = 10_000
MOST_FACTORS = 16
"""So many chances of at least 1e-18 can be multiplied without underflow."""
BLOCK_CELLS = 32_768
"""A block of this size stays in the processor's cache."""


def _find_short_tasks(answers: Answers) -> np.ndarray:
    """The tasks that products suit. All are padded to the longest of them, so none may be far above the mean."""
    return (answers.per_task <= min(MOST_FACTORS, 2 * answers.per_task.mean())) & (answers.gold == NO_GOLD)


def suits_products(answers: Answers) -> bool:
    return _find_short_tasks(answers).sum() >= max(FEWEST_TASKS, answers.n_tasks / 2)


class Products:
    """The short tasks' answers, laid out for multiplying. The other tasks go by logs."""

    def __init__(self, answers: Answers) -> None:
        self.answers = answers
        is_short = _find_short_tasks(answers)
        counts, starts = np.where(is_short, answers.per_task, 0), answers.task_starts[:-1]
        cells, padding = answers.matrix.indices, answers.matrix.shape[1]
        # Row n has each task's nth answer, as a row of the table of chances. The padding is a row of ones after it.
        self.factors = np.full((counts.max(), answers.n_tasks), padding, np.intp)
        for place, row in enumerate(self.factors):
            np.copyto(row, cells.take(starts + place, mode="clip"), where=place < counts)
        self.others = np.flatnonzero(~is_short)
        self.others_matrix = answers.matrix[self.others]

    def expect(self, chances: np.ndarray, prevalence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The posterior and each task's log-likelihood, from workers × given label × true class `chances`."""
        table, prevalence = chances.reshape(-1, len(prevalence)), np.maximum(prevalence, TINY)
        posterior, totals = self._multiply(np.vstack([table, np.ones(len(prevalence))]), prevalence)
        evidence = np.log(totals, out=totals)
        scores = self.others_matrix @ np.log(table) + np.log(prevalence)
        gold = self.answers.gold[self.others]
        of_gold = scores[np.arange(len(gold)), gold]
        posterior[self.others], of_any = softmax_with_evidence(scores)
        evidence[self.others] = np.where(gold == NO_GOLD, of_any, of_gold)
        return self.answers.clamp(posterior), evidence

    def _multiply(self, table: np.ndarray, prevalence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        n_tasks, n_classes = self.answers.n_tasks, len(prevalence)
        posterior, totals = np.empty((n_tasks, n_classes)), np.empty(n_tasks)
        with_prevalence, size = table * prevalence, max(BLOCK_CELLS // n_classes, 1)
        for start in range(0, n_tasks, size):
            rows = slice(start, start + size)
            first, *later = self.factors[:, rows]
            # In its default mode, `take` checks every index and writes through a buffer.
            block = with_prevalence.take(first, axis=0, out=posterior[rows], mode="clip")
            for factor in later:
                block *= table.take(factor, axis=0, mode="clip")
            totals[rows] = row_sum(block)
            block /= totals[rows, None]
        return posterior, totals
