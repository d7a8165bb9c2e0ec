"""From the model's evidence to calibrated probabilities."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from inference.choice.auto.dependence import Dependence
from inference.choice.encoding import Answers
from inference.choice.numerics import row_max, safe_log, softmax

SHARED_ERROR = 0.25
"""Among dependent workers, n answers are worth n / (1 + this × (n − 1)) independent ones."""
MISLED = 0.06
"""The share of tasks on which dependent workers are misled as one, so that their answers tell nothing."""
LEAST_MISLED = 0.005
BASE_SHARED_ERROR = 0.05
SHARED_PER_EXCESS, MISLED_PER_EXCESS = 3.0, 0.5
"""What each unit of excess correlation between workers' errors adds."""
USUAL_SHORTFALL = 0.25
"""How far the skill of a typical crowd's best workers falls short of 1."""
SHORTFALL_ANSWERS = 300
"""With this many answers, a crowd's own shortfall counts as much as the usual one."""
GOLD_VARIANCES = np.array([0.2, 1.2])
"""How far gold may be expected to move the log of the sharpness, and the log odds of being misled."""


@dataclass(frozen=True)
class Doubt:
    """How far the model's probabilities are softened to allow for errors that workers share."""

    shared_error: float
    misled: float
    sharpness: float = 1.0

    @classmethod
    def from_dependence(cls, dependence: float) -> "Doubt":
        """The doubt for workers whose dependence on each other is this, from 0 to 1."""
        return cls(SHARED_ERROR * dependence, max(MISLED * dependence, LEAST_MISLED))

    among = from_dependence

    @classmethod
    def for_crowd(cls, dependence: Dependence, skills: np.ndarray) -> "Doubt":
        """`skills` has, for each answer, its worker's. Tasks that trip even the best workers mislead whole crowds."""
        shortfall = (1 - np.quantile(skills, 0.9)) / USUAL_SHORTFALL
        hardness = 1 + (min(shortfall, 2.5) - 1) * len(skills) / (len(skills) + SHORTFALL_ANSWERS)
        misled = (MISLED * dependence.level + MISLED_PER_EXCESS * dependence.excess) * hardness
        shared_error = BASE_SHARED_ERROR * dependence.level + SHARED_PER_EXCESS * dependence.excess
        return cls(shared_error, max(float(misled), LEAST_MISLED))

    def chances(self, scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Calibrated probabilities from tasks × classes log `scores` and each task's number of answers."""
        sure = softmax(scores * (self.sharpness / (1 + self.shared_error * (counts - 1)))[:, None])
        sure *= 1 - self.misled
        sure += self.misled / scores.shape[1]
        return sure

    def average(self, scores: Sequence[np.ndarray], weights: Iterable[float], counts: np.ndarray) -> np.ndarray:
        """The weighted mean of several models' `chances`."""
        total = np.zeros(scores[0].shape)
        for each, weight in zip(scores, weights, strict=True):
            total += weight * self.chances(each, counts)
        return total

    def fitted_to_gold(
        self, answers: Answers, scores: np.ndarray | Sequence[np.ndarray], weights: np.ndarray | None = None
    ) -> "Doubt":
        """The nearest doubt that explains how the crowd did on the gold, whose scores did not see it.

        With `weights`, `scores` holds a table for each of several models.
        """
        tasks = answers.gold_tasks
        if not len(tasks):
            return self
        from scipy.optimize import minimize

        tables = [np.asarray(scores)[tasks]] if weights is None else [each[tasks] for each in scores]
        mix, counts = np.ones(1) if weights is None else weights, answers.per_task[tasks]
        right = self.average(tables, mix, counts).argmax(axis=1) == answers.gold[tasks]
        misled = max(self.misled, 0.03)

        def moved(step: np.ndarray) -> Doubt:
            odds = misled / (1 - misled) * np.exp(step[1])
            return Doubt(self.shared_error, odds / (1 + odds), float(np.exp(step[0])))

        def loss(step: np.ndarray) -> float:
            top = row_max(moved(step).average(tables, mix, counts))
            return (step**2 / GOLD_VARIANCES).sum() / 2 - safe_log(np.where(right, top, 1 - top)).sum()

        return moved(minimize(loss, np.zeros(2), method="L-BFGS-B", bounds=[(-3, 2), (-5, 5)]).x)
