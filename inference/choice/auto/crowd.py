"""The model of the workers: confusion tables that are shrunk towards a blend of a few ways of answering.

The ways are being right, erring as the crowd does, being wrong, guessing, and giving a habitual answer.
A handful of answers places a worker among them; many answers give the worker a table of their own.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from inference.arrays import shares
from inference.choice.auto.model import WorkerModel
from inference.choice.auto.reputation import Reputation
from inference.choice.encoding import Answers
from inference.choice.numerics import TINY

USUAL_BLEND = np.array([0.37, 0.37, 0.03, 0.09, 0.14])
"""Right, as the crowd, wrong, guessing, habit."""
# The priors' weights, as numbers of imagined answers.
BLEND_ANSWERS = 6
HABIT_ANSWERS = 3
TABLE_ANSWERS = 10
ANCHOR = 0.2
"""The share of the vote in what workers are judged against. It stops EM from drifting away."""
RECOUNT_ROUNDS = (3, 7)
FULL_VOTE_SKILL = 0.3
"""In those rounds, workers with less skill lose most of their vote, or a lazy majority would hold the anchor."""
BLOCK_CELLS = 250_000
FEW_CLASSES, MOST_CLASSES = 10, 30
MOST_TABLE_CELLS = 4_000_000


def has_room_for_tables(answers: Answers) -> bool:
    """Whether a table for each worker can be afforded, and has a chance of being filled."""
    size = answers.n_classes
    return size <= FEW_CLASSES or (size <= MOST_CLASSES and answers.n_workers * size**2 <= MOST_TABLE_CELLS)


class CrowdModel(WorkerModel):
    """Each worker's confusion table, refitted by `learn` from a posterior over the tasks' classes."""

    def __init__(self, answers: Answers, reputation: Reputation | None = None) -> None:
        super().__init__(answers, reputation)
        self.votes = answers.shares()
        size = answers.n_classes
        self.right = np.eye(size)
        self.guess = np.full((size, size), 1 / size)
        self.wrong = (1 - self.right) / (size - 1)
        self.blend = np.tile(USUAL_BLEND, (answers.n_workers, 1))
        self.habit = shares(answers.worker_totals(None) + 1)
        self.crowd: np.ndarray | None = None
        self.rounds = 0

    def learn(self, posterior: np.ndarray) -> None:
        """Refit `counts`: workers × true class × given label, real and imagined answers together."""
        self.rounds += 1
        if self.rounds in RECOUNT_ROUNDS:
            say = np.clip(self.skills() / FULL_VOTE_SKILL, 0.1, 1)
            self.votes = self.answers.clamp(shares(self.answers.weighted_votes(say[self.answers.worker])))
        self.taught = ((1 - ANCHOR) * posterior + ANCHOR * self.votes) * self.teaches
        seen = self.answers.confusion_counts(self.taught).transpose(0, 2, 1)
        crowd = self.crowd if self.crowd is not None else shares(seen.sum(axis=0) + self._crowd_prior())
        ways = np.array([self.right, crowd, self.wrong, self.guess]).reshape(4, -1)
        for _ in range(2):
            habitual = self.blend[:, -1:] * self.habit
            table = (self.blend[:, :-1] @ ways).reshape(seen.shape) + habitual[:, None]
            surprise = (seen / table).reshape(len(seen), -1)
            by_habit = surprise.reshape(seen.shape).sum(axis=1) * habitual
            uses = np.column_stack([surprise @ ways.T * self.blend[:, :-1], by_habit.sum(axis=1)])
            crowd = shares((self.blend[:, 1] @ surprise).reshape(crowd.shape) * crowd + self._crowd_prior())
            ways[1] = crowd.ravel()
            vote = uses / (uses.sum(axis=1, keepdims=True) + BLEND_ANSWERS)
            self.blend = shares(uses + BLEND_ANSWERS * shares(vote.sum(axis=0) + 2 * USUAL_BLEND))
            self.habit = shares(by_habit + HABIT_ANSWERS * shares(by_habit.sum(axis=0) + 1))
        self.crowd = crowd
        self.counts = seen + TABLE_ANSWERS * table
        if self.reputation is not None:
            self.reputed = self._tilt_to_records(table, self.reputation)

    def _tilt_to_records(self, tables: np.ndarray, reputation: Reputation) -> np.ndarray:
        """Each worker's table, with the odds of a right answer moved to those that their record expects."""
        accuracy = tables.diagonal(axis1=1, axis2=2) @ np.exp(self.log_prevalence())
        expected = reputation.accuracies(np.average(accuracy, weights=self.answers.per_worker))
        odds = expected / (1 - expected) * (1 - accuracy) / accuracy
        return shares(tables * (1 + (odds[:, None, None] - 1) * self.right))

    def _crowd_prior(self) -> np.ndarray:
        return 2 * self.guess + self.right

    def tables(self) -> np.ndarray:
        own = shares(self.counts)
        return own if self.reputation is None else own + self.reputation.share[:, None, None] * (self.reputed - own)

    def skills(self) -> np.ndarray:
        """For each worker, 1 if always right, and 0 if their answers are the same whatever the truth."""
        tables, prevalence = self.tables(), np.exp(self.log_prevalence())
        lift = tables.diagonal(axis1=1, axis2=2) - prevalence @ tables
        return lift @ prevalence / (1 - prevalence @ prevalence)

    def log_prevalence(self) -> np.ndarray:
        return np.log(shares(self.taught.sum(axis=0) + 2))

    def evidence(self) -> np.ndarray:
        """Tasks × classes: the log chance of a task's answers, by tables that leave those answers out."""
        answers = self.answers
        cells = self.counts.transpose(0, 2, 1).reshape(-1, answers.n_classes)
        totals = self.counts.sum(axis=2)
        evidence = np.empty(self.taught.shape)
        for tasks, rows, adder in self._blocks():
            own = self.taught.take(answers.task[rows], axis=0)
            chance = cells.take(answers.matrix.indices[rows], axis=0)
            chance -= own
            chance /= totals.take(answers.worker[rows], axis=0) - own
            if self.reputation is not None:
                worker, label = answers.worker[rows], answers.label[rows]
                chance += self.reputation.share[worker, None] * (self.reputed[worker, :, label] - chance)
            evidence[tasks] = adder @ np.log(np.maximum(chance, TINY, out=chance), out=chance)
        return evidence

    def _blocks(self) -> Iterator[tuple[slice, slice, sparse.csr_array]]:
        """Runs of tasks, their answers, and the matrix that sums the answers by task."""
        answers = self.answers
        starts = self.answers.matrix.indptr
        step = max(1, BLOCK_CELLS * answers.n_tasks // (len(answers.task) * answers.n_classes))
        for first in range(0, answers.n_tasks, step):
            edges = starts[first : first + step + 1]
            count = edges[-1] - edges[0]
            adder = sparse.csr_array((np.ones(count), np.arange(count, dtype=edges.dtype), edges - edges[0]))
            yield slice(first, first + step), slice(edges[0], edges[-1]), adder
