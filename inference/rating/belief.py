"""What a model believes about each task's true rating, in steps up the scale."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

TAIL_DEGREES = 8
"""Real errors have heavier tails than a normal curve."""


@dataclass
class Belief:
    score: np.ndarray
    """Each task's expected rating."""
    others: np.ndarray
    """For each answer, its task's expected rating without it."""
    n_iter: int
    converged: bool

    def chance_between(self, low: np.ndarray, high: np.ndarray, tasks: np.ndarray) -> np.ndarray:
        raise NotImplementedError


@dataclass
class PointBelief(Belief):
    probas: np.ndarray
    positions: np.ndarray
    """Where each column of `probas` lies."""

    def chance_between(self, low: np.ndarray, high: np.ndarray, tasks: np.ndarray) -> np.ndarray:
        """Each column's chance is spread evenly over the stretch of the scale that is nearest to it."""
        width = self.positions[1] - self.positions[0]
        chance = np.zeros(len(tasks))
        for column, centre in zip(self.probas.T, self.positions, strict=True):
            overlap = np.minimum(high, centre + width / 2) - np.maximum(low, centre - width / 2)
            chance += column[tasks] * overlap.clip(0) / width
        return chance


@dataclass
class CurveBelief(Belief):
    error: np.ndarray
    """The standard error of `score`."""

    def chance_between(self, low: np.ndarray, high: np.ndarray, tasks: np.ndarray) -> np.ndarray:
        score, error = self.score[tasks], self.error[tasks]
        return stdtr(TAIL_DEGREES, (high - score) / error) - stdtr(TAIL_DEGREES, (low - score) / error)
