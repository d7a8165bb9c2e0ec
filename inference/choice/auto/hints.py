"""What other evidence than its answers says about a task's class, and how far that can be trusted.

Each source gives clues about a task without seeing that task's answers. The clues' weights are those that best
explain the answers, so a source that predicts nothing gets none. The same weights label the unanswered tasks.
"""

from typing import Protocol

import numpy as np
import pandas as pd
from scipy.special import log_softmax, logsumexp

from inference.choice.auto.learners import BLOCK_ROWS, LANDMARKS, TRAINING_TASKS, Learners
from inference.choice.encoding import Answers
from inference.features import Encoded, encode_features

__all__ = ["BLOCK_ROWS", "LANDMARKS", "TRAINING_TASKS", "Hints", "Learners", "usable_features", "weigh_clues"]

FEWEST_TASKS = 30
NEEDED_GAIN = 3.0
"""In log likelihood: less than this is what a few weights can gain by chance."""
MOST_SAVED = 0.025
"""Where a crowd is misled more often than that, the learners have picked up its mistakes."""


class Source(Protocol):
    """Evidence about the answered tasks and then the unanswered ones, in the order of `Answers`."""

    covers: np.ndarray
    """For each of those tasks, whether the source knows anything about it."""

    def clues(self, posterior: np.ndarray) -> np.ndarray:
        """Clues × those tasks × classes, on a log scale. `posterior` is of the answered tasks."""


class FeatureSource:
    """The tasks' features, through classifiers that are trained on the inferred labels."""

    def __init__(self, answers: Answers, features: Encoded, rng: np.random.Generator) -> None:
        self.covers = features.covers
        self.learners = Learners(features.numbers.to_numpy(np.float32), rng, answers.n_tasks)

    def clues(self, posterior: np.ndarray) -> np.ndarray:
        return self.learners.predict(posterior) * self.covers[:, None]


def usable_features(answers: Answers) -> np.ndarray | None:
    """The features of `answers.all_tasks` as standardised numbers; None without any, or with too few answers."""
    features = _encode(answers)
    return None if features is None else features.numbers.to_numpy(np.float32)


def _encode(answers: Answers) -> Encoded | None:
    if answers.features is None or answers.n_tasks < FEWEST_TASKS:
        return None
    table = answers.features[~answers.features.index.duplicated()].reindex(answers.all_tasks)
    return encode_features(table.reset_index(drop=True))


def list_sources(answers: Answers, rng: np.random.Generator) -> list[Source]:
    features = _encode(answers)
    return [] if features is None else [FeatureSource(answers, features, rng)]


class Hints:
    """All the sources together. It is false if there are none."""

    def __init__(self, answers: Answers, rng: np.random.Generator) -> None:
        self.answers = answers
        self.sources = list_sources(answers, rng)
        self._unanswered_prior: np.ndarray | None = None

    def __bool__(self) -> bool:
        return bool(self.sources)

    def log_prior(self, posterior: np.ndarray, log_prevalence: np.ndarray, evidence: np.ndarray) -> np.ndarray | None:
        """Answered tasks × classes: each one's own log prior. None if the sources explain no more than chance would."""
        clues = np.concatenate([source.clues(posterior) for source in self.sources])
        prior = weigh_clues(clues, log_prevalence, evidence)
        if prior is None:
            return None
        self._unanswered_prior = prior[len(evidence) :]
        return prior[: len(evidence)]

    def label_unanswered(self) -> pd.DataFrame | None:
        """Tasks × classes: the chances of the unanswered tasks that a source covers. None if no source has helped."""
        answers = self.answers
        if self._unanswered_prior is None:
            return None
        covered = np.any([source.covers[answers.n_tasks :] for source in self.sources], axis=0)
        return pd.DataFrame(np.exp(self._unanswered_prior[covered]), answers.unanswered[covered], answers.classes)


def share_saved(log_prior: np.ndarray, misled: float) -> float:
    """The share of all tasks that mislead every worker, but that decisive hints put right."""
    decisive = np.interp(np.exp(log_prior.max(axis=1)).mean(), (0.8, 0.92), (0, 1))
    return float(decisive * min(misled / 2, MOST_SAVED))


def weigh_clues(clues: np.ndarray, log_prevalence: np.ndarray, evidence: np.ndarray) -> np.ndarray | None:
    """Tasks × classes: each task's own log prior. None if the clues explain no more than chance would.

    `evidence` is of the first tasks; any others have no answers.
    """
    from scipy.optimize import minimize

    count, answered = len(clues), np.ascontiguousarray(clues[:, : len(evidence)])

    def prior(weights: np.ndarray, clues: np.ndarray) -> np.ndarray:
        return log_softmax(log_prevalence + weights[count:] + np.tensordot(weights[:count], clues, 1), axis=1)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        before = prior(weights, answered)
        total = logsumexp(before + evidence, axis=1, keepdims=True)
        change = np.exp(before + evidence - total) - np.exp(before)
        gradient = np.r_[np.tensordot(answered, change, 2), change.sum(axis=0)]
        return weights @ weights / 2 - total.sum(), weights - gradient

    def fit(most: float) -> tuple[float, np.ndarray]:
        bounds = [(0, most)] * count + [(-5, 5)] * len(log_prevalence)
        found = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, method="L-BFGS-B")
        return found.fun, found.x

    without, _ = fit(0)
    with_clues, weights = fit(5)
    return prior(weights, clues) if without - with_clues > NEEDED_GAIN else None
