"""Dawid and Skene's model for ordered classes: confusion tables are shrunk towards a few ways of rating.

Each worker is a blend of being exact, missing narrowly, rating high, rating low, reversing the scale
and giving a habitual answer. A handful of answers places a worker among these; many refine their table.
"""

import numpy as np
import scipy

from inference.arrays import incidence_matrix, shares
from inference.choice.encoding import check_table_size
from inference.choice.numerics import safe_log, softmax
from inference.family import Progress
from inference.rating.belief import PointBelief
from inference.rating.encoding import Ratings

MOST_CLASSES = 11
"""A finer scale is cut into this many stretches."""

# The priors' weights, as numbers of imagined answers.
BLEND_ANSWERS = 4
HABIT_ANSWERS = 5
TABLE_ANSWERS = 50
SHARED_ERROR = 0.05


def _ways_of_rating(classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Ways × true point × given point, and how common each way is at first, followed by habit."""
    miss = np.arange(classes) - np.arange(classes)[:, None]

    def bell(shift: float, width: float) -> np.ndarray:
        return shares(np.exp(-(((miss - shift) / width) ** 2) / 2))

    ways = [(np.eye(classes), 3.0), (bell(0, 0.8), 3), (bell(1, 0.6), 1), (bell(-1, 0.6), 1)]
    if classes > 5:
        ways += [(bell(0, 1.6), 2), (bell(2, 1), 0.5), (bell(-2, 1), 0.5)]
    ways += [(bell(0, classes / 10)[::-1], 0.3)]
    tables, weights = zip(*ways, strict=True)
    habit_weight = 2
    return np.array(tables), shares(np.array([*weights, habit_weight]))


class OrdinalModel:
    def __init__(self, ratings: Ratings, hint: np.ndarray | None = None) -> None:
        self.ratings = ratings
        self.hint = hint
        self.hint_weight = 0.0
        classes = min(ratings.scale.size, MOST_CLASSES)
        workers = len(ratings.workers)
        check_table_size(workers * classes**2, classes)
        width = ratings.scale.size / classes
        self.positions = (np.arange(classes) + 0.5) * width - 0.5
        self.given = ((ratings.value + 0.5) // width).astype(int)
        self.gold = ((ratings.gold[ratings.is_gold] + 0.5) // width).astype(int)
        self.matrix = incidence_matrix(
            ratings.task, ratings.worker * classes + self.given, (len(ratings.tasks), workers * classes)
        )
        self.ways, self.usual_blend = _ways_of_rating(classes)
        self.blend = np.tile(self.usual_blend, (workers, 1))
        self.habit = shares(self.matrix.sum(axis=0).reshape(workers, classes) + 1)

    def fit(self, n_iter: int, tol: float, progress: Progress) -> PointBelief:
        classes = len(self.positions)
        probas = shares(self.matrix @ np.tile(np.eye(classes), (len(self.blend), 1)))
        change = np.inf
        done = 0
        while done < n_iter and change >= tol:
            taught = self._with_gold(probas)
            counts = self._expected_counts(taught)
            table = safe_log(shares(counts)).transpose(0, 2, 1).reshape(-1, classes)
            prior = self._log_prior(probas)
            previous, probas = probas, softmax(self.matrix @ table + prior)
            change = np.abs(probas - previous).max()
            done += 1
            progress(done / n_iter)
        self.tables = shares(counts)
        probas, others = self._held_out_probas(counts, taught, prior)
        return PointBelief(probas @ self.positions, others, done, bool(change < tol), probas, self.positions)

    def _with_gold(self, probas: np.ndarray) -> np.ndarray:
        taught = probas * self.ratings.is_checkable[:, None]
        taught[self.ratings.is_gold] = np.eye(len(self.positions))[self.gold]
        return taught

    def _expected_counts(self, probas: np.ndarray) -> np.ndarray:
        """Workers × true point × given point: the answers expected, and those imagined from the blend."""
        classes = len(self.positions)
        seen = (self.matrix.T @ probas).reshape(-1, classes, classes).transpose(0, 2, 1)
        ways = self.ways.reshape(len(self.ways), -1)
        for _ in range(2):
            habitual = self.blend[:, -1:] * self.habit
            table = (self.blend[:, :-1] @ ways).reshape(seen.shape) + habitual[:, None]
            surprise = seen / table
            by_habit = surprise.sum(axis=1) * habitual
            by_way = surprise.reshape(len(seen), -1) @ ways.T * self.blend[:, :-1]
            uses = np.column_stack([by_way, by_habit.sum(axis=1)])
            vote = uses / (uses.sum(axis=1, keepdims=True) + BLEND_ANSWERS)
            crowd = shares(vote.sum(axis=0) + 2 * self.usual_blend)
            self.blend = shares(uses + BLEND_ANSWERS * crowd)
            self.habit = shares(by_habit + HABIT_ANSWERS * shares(by_habit.sum(axis=0) + 1))
        return seen + TABLE_ANSWERS * table

    def _log_prior(self, probas: np.ndarray) -> np.ndarray:
        """The points' shares, tilted up or down for each task by its hint."""
        base = np.log(probas.sum(axis=0) + 2 + 0.02 * len(probas))
        if (hint := self.hint) is None:
            return base[None]
        steps = np.arange(len(base)) - probas.mean(axis=0) @ np.arange(len(base))

        def tilted() -> np.ndarray:
            return base + self.hint_weight * hint[:, None] * steps - np.log(excess)

        excess = np.ones(len(base))
        for _ in range(3):  # A tilt fattens both ends of the scale; take that back out.
            excess *= softmax(tilted()).mean(axis=0) / shares(np.exp(base))
        prior = softmax(tilted())
        gradient = hint @ ((probas - prior) @ steps)
        curvature = hint**2 @ (prior @ steps**2 - (prior @ steps) ** 2) + 1
        self.hint_weight = max(self.hint_weight + gradient / curvature, 0)
        return safe_log(prior)

    def _held_out_probas(
        self, counts: np.ndarray, taught: np.ndarray, prior: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each task's probabilities with its own answers taken out of the tables, and `Belief.others`."""
        ratings, task, worker = self.ratings, self.ratings.task, self.ratings.worker
        own = taught[task]
        evidence = safe_log((counts[worker, :, self.given] - own) / (counts.sum(axis=2)[worker] - own))
        total = np.column_stack([ratings.task_sum(column) for column in evidence.T]) + prior
        others = softmax(total[task] - evidence) @ self.positions
        # Workers tend to err on the same tasks, so each further answer tells a little less.
        total /= 1 + SHARED_ERROR * (ratings.per_task[:, None] - 1)
        probas = softmax(total * self._fit_sharpness(total[ratings.is_gold]))
        return probas, np.where(ratings.is_gold[task], ratings.gold[task], others)

    def _fit_sharpness(self, scores: np.ndarray) -> float:
        """The power of the probabilities that best predicts the gold, with a prior around 1."""
        if not len(scores):
            return 1.0

        def loss(log_power: float) -> float:
            right = softmax(scores * np.exp(log_power))[np.arange(len(scores)), self.gold]
            return 2 * log_power**2 - safe_log(right).sum()

        return float(np.exp(scipy.optimize.minimize_scalar(loss, bounds=(-3, 1), method="bounded").x))
