"""Whether a worker's ratings rise with everybody else's, ignore them, or fall as they rise."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln, softmax

from inference.rating.encoding import Ratings

ROLES = ("", "spammer", "flipper")
USUAL_SHARES = np.array([0.85, 0.12, 0.03])
SLOPES = np.array([1.0, 0.0, -1.0])
SLOPE_SPREAD = 0.25


@dataclass(frozen=True)
class Moments:
    """Each worker's sums for a straight line through (x, y), with one pair per answer."""

    n: np.ndarray
    x: np.ndarray
    y: np.ndarray
    xx: np.ndarray
    xy: np.ndarray
    yy: np.ndarray

    @classmethod
    def of(cls, ratings: Ratings, x: np.ndarray, y: np.ndarray, weight: np.ndarray) -> "Moments":
        return cls(*(ratings.worker_sum(weight * term) for term in (1, x, y, x * x, x * y, y * y)))

    def line(
        self, usual_slope: np.ndarray | float, slope_weight: np.ndarray | float, offset_weight: np.ndarray | float
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The ridge estimates of slope and offset, and the determinant of their equations."""
        xx, n = self.xx + slope_weight, self.n + offset_weight
        xy = self.xy + slope_weight * usual_slope
        determinant = xx * n - self.x**2
        return ((xy * n - self.x * self.y) / determinant, (xx * self.y - self.x * xy) / determinant, determinant)

    def squared_error(self, slope: np.ndarray, offset: np.ndarray) -> np.ndarray:
        explained = slope**2 * self.xx + 2 * slope * offset * self.x + offset**2 * self.n
        return np.maximum(self.yy - 2 * (slope * self.xy + offset * self.y) + explained, 0)


def role_chances(ratings: Ratings, others: np.ndarray) -> np.ndarray:
    """Workers × `ROLES`. `others` is each answer's task's expected rating without that answer."""
    centre, unit = ratings.value.mean(), ratings.value.std() or 1.0
    comparable = ratings.is_checkable[ratings.task].astype(float)
    sums = Moments.of(ratings, (others - centre) / unit, (ratings.value - centre) / unit, comparable)
    noise = max((sums.yy - 2 * sums.xy + sums.xx).sum() / max(comparable.sum(), 1), 0.01)
    own_noise = (sums.squared_error(*sums.line(1, 0.5, 0.5)[:2]) + 2 * noise) / (sums.n + 2)
    firmness = own_noise / SLOPE_SPREAD**2
    evidence = np.column_stack(
        [
            _log_evidence(sums, 1, slope_weight=firmness, offset_weight=2, variance=noise),
            _log_evidence(sums, 0, slope_weight=200, offset_weight=0.5, variance=1),
            _log_evidence(sums, -1, slope_weight=firmness, offset_weight=0.5, variance=noise),
        ]
    )
    return softmax(evidence + np.log(USUAL_SHARES), axis=1)


def _log_evidence(
    sums: Moments, usual_slope: float, slope_weight: np.ndarray | float, offset_weight: float, variance: float
) -> np.ndarray:
    """The marginal likelihood of a regression with a normal-inverse-gamma prior."""
    slope, offset, determinant = sums.line(usual_slope, slope_weight, offset_weight)
    error = sums.squared_error(slope, offset)
    error += slope_weight * (slope - usual_slope) ** 2 + offset_weight * offset**2
    shape = 1 + sums.n / 2
    return (
        np.log(slope_weight * offset_weight / determinant) / 2
        + np.log(variance)
        - shape * np.log(variance + error / 2)
        + gammaln(shape)
    )
