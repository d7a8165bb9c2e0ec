"""The model of the workers where there are too many classes for a table each. Its cost grows with the answers.

A worker has one accuracy. The wrong answers to a task follow the crowd's confusions, and attract each other as in a
Pólya urn. Only the labels that a task was given are weighed one by one; all other classes share one score.
"""

import numpy as np
from scipy.special import gammaln

from inference.arrays import shares
from inference.choice.auto.model import WorkerModel
from inference.choice.auto.reputation import Reputation
from inference.choice.encoding import Answers
from inference.choice.numerics import TINY

ACCURACY_ANSWERS = 6
SPREADS = np.array([1.0, 2, 4, 8, 16, 50, 300])
"""The urn's concentration: a second wrong answer repeats the first about once in this many times, plus one."""
SPREAD_PRIOR = -(np.log(SPREADS / 4) ** 2) / 2
SMOOTHINGS = np.array([2.0, 8, 30, 120, 500, 5000])
"""How many errors, spread as the labels are in general, are added to each class's confusions."""
MOST_RIVALS = 8
"""Confusions are kept between each label of a task and this many of its leading ones."""


class ShortlistModel(WorkerModel):
    """An entry is one label of one task. A pair is an entry taken as true, and another of its task as an error."""

    def __init__(self, answers: Answers, reputation: Reputation | None = None) -> None:
        super().__init__(answers, reputation)
        self.cells, self.entry, self.size = np.unique(answers.task_cell, return_inverse=True, return_counts=True)
        self.task, self.label = np.divmod(self.cells, answers.n_classes)
        self.popularity = shares(np.bincount(answers.label, minlength=answers.n_classes) + 1.0)
        listed = np.bincount(self.task)
        first = np.cumsum(listed) - listed
        by_votes = np.lexsort((-self.size, self.task))
        self.leader = by_votes[first]
        leading = by_votes[np.arange(len(by_votes)) - first[self.task] < MOST_RIVALS]
        true = np.repeat(leading, listed[self.task[leading]])
        starts = np.cumsum(listed[self.task[leading]]) - listed[self.task[leading]]
        given = first[self.task[true]] + np.arange(len(true)) - np.repeat(starts, listed[self.task[leading]])
        self.true, self.given = true[true != given], given[true != given]
        confusions = self.label[self.true] * answers.n_classes + self.label[self.given]
        self.confusion = np.unique(confusions, return_inverse=True)[1]
        self.spread = 4.0

    def learn(self, posterior: np.ndarray) -> None:
        answers = self.answers
        teaches = self.teaches[:, 0]
        self.belief = posterior.take(self.cells) * teaches[self.task]
        self.class_sizes = teaches @ posterior
        hit, tried = self.belief[self.entry], teaches[answers.task]
        usual = (hit.sum() + 1.5) / (tried.sum() + 2)
        hits = np.bincount(answers.worker, hit) + ACCURACY_ANSWERS * usual
        tries = np.bincount(answers.worker, tried) + ACCURACY_ANSWERS
        self.right = (hits[answers.worker] - hit) / (tries[answers.worker] - tried)
        if self.reputation is not None:
            self.right = self.reputation.mix(self.right, answers.worker, usual)
        self.expected = self._expect_errors()
        self.spread = SPREADS[np.argmax(SPREAD_PRIOR + [self.belief @ self._score_errors(each) for each in SPREADS])]

    def _expect_errors(self) -> np.ndarray:
        """For each pair, the chance of that error, going by the other tasks."""
        own, true = self.belief[self.true], self.label[self.true]
        alike = np.maximum(np.bincount(self.confusion, own)[self.confusion] - own, 0)
        others = np.maximum(np.bincount(true, own)[true] - np.bincount(self.true, own)[self.true], 0)
        usual = self.popularity[self.label[self.given]] / (1 - self.popularity[true])
        choices = ((alike + smoothing * usual) / (others + smoothing) for smoothing in SMOOTHINGS)
        return max(choices, key=lambda chances: own @ np.log(chances))

    def _score_errors(self, spread: float) -> np.ndarray:
        """For each entry taken as true, the log chance that the task's other answers fall as they do."""
        usual = _log_rising(spread * self.popularity[self.label], self.size)
        confused = _log_rising(spread * self.expected, self.size[self.given]) - usual[self.given]
        wrong = self.answers.per_task[self.task] - self.size
        labels = np.bincount(self.task, usual)[self.task] - usual + np.bincount(self.true, confused, len(usual))
        return labels - _log_rising(spread, wrong)

    def log_prevalence(self) -> np.ndarray:
        return np.log(shares(self.class_sizes + 2))

    def evidence(self) -> np.ndarray:
        answers, leader = self.answers, self.leader
        all_wrong = np.bincount(answers.task, np.log1p(-self.right))
        errors = self._score_errors(self.spread)
        listed = all_wrong[self.task] + np.bincount(self.entry, np.log(self.right / (1 - self.right))) + errors
        # A class that nobody named is taken to be confused with what the leading label is confused with.
        lead, votes = self.spread * self.popularity[self.label[leader]], self.size[leader]
        unlisted = (
            errors[leader] + _log_rising(lead, votes) - _log_rising(self.spread + answers.per_task - votes, votes)
        )
        evidence = np.repeat((all_wrong + unlisted)[:, None], answers.n_classes, axis=1)
        # With few tasks to a class, a task would be much of its own class's share.
        sizes = self.class_sizes[self.label] + 2
        evidence.put(self.cells, listed + np.log(np.maximum(1 - self.belief / sizes, TINY)))
        return evidence

    @property
    def dependence(self) -> float:
        """How far workers err together, from 0 to 1."""
        return float(np.interp(1 / (1 + self.spread), (0.02, 0.2), (0, 1)))


def _log_rising(start: np.ndarray | float, steps: np.ndarray) -> np.ndarray:
    """The log of start × (start + 1) × … with so many factors."""
    return gammaln(start + steps) - gammaln(start)
