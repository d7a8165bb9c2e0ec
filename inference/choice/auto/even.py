"""The simpler rival of `CrowdModel`: each worker has one accuracy, and their errors fall evenly.

It needs no anchor to the plain vote, so it copes far better with a rare class. Real crowds seldom fit it.
"""

import numpy as np
from scipy.special import logsumexp

from inference.choice.auto.crowd import BLEND_ANSWERS, CrowdModel

FEWEST_ANSWERS = 500
TOLERATED_SHORTFALL = 1.5
"""In standard errors of the difference between the two models' log likelihoods."""


class EvenModel(CrowdModel):
    def learn(self, posterior: np.ndarray) -> None:
        answers = self.answers
        self.taught = posterior * self.teaches
        self.own, self.counted = answers.at_answers(self.taught), self.teaches[answers.task, 0]
        usual = (self.own.sum() + 1.5) / (self.counted.sum() + 2)
        self.hits = np.bincount(answers.worker, self.own) + BLEND_ANSWERS * usual
        self.tries = np.bincount(answers.worker, self.counted) + BLEND_ANSWERS

    def tables(self) -> np.ndarray:
        accuracy = (self.hits / self.tries)[:, None, None]
        return accuracy * self.right + (1 - accuracy) * self.wrong

    def evidence(self) -> np.ndarray:
        answers = self.answers
        right = (self.hits[answers.worker] - self.own) / (self.tries[answers.worker] - self.counted)
        slip = np.log((1 - right) / (answers.n_classes - 1))
        return answers.weighted_votes(np.log(right) - slip) + np.bincount(answers.task, slip)[:, None]


def explains_as_well(simple: EvenModel, full: CrowdModel) -> bool:
    """Whether the simple model predicts each task's answers, left out of its fit, as well as the full one."""
    ours, theirs = (logsumexp(model.evidence() + model.log_prevalence(), axis=1) for model in (simple, full))
    gain = ours - theirs
    return bool(gain.sum() > -TOLERATED_SHORTFALL * gain.std() * np.sqrt(len(gain)))
