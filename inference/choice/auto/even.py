"""The simpler rival of `CrowdModel`: each worker has one accuracy, and their errors fall evenly.

It needs no anchor to the plain vote, so it copes far better with a rare class. Real crowds seldom fit it.
"""

import numpy as np

from inference.choice.auto.crowd import BLEND_ANSWERS, CrowdModel

FEWEST_ANSWERS = 500
TOLERATED_SHORTFALL = 1.5
"""In standard errors of the difference between the two models' log likelihoods."""


class EvenModel(CrowdModel):
    def learn(self, posterior: np.ndarray) -> None:
        self.taught = posterior * self.teaches
        seen = self.answers.confusion_counts(self.taught)
        hits, tries = seen.trace(axis1=1, axis2=2), seen.sum(axis=(1, 2))
        self.usual = (hits.sum() + 1.5) / (tries.sum() + 2)
        self.hits, self.tries = hits + BLEND_ANSWERS * self.usual, tries + BLEND_ANSWERS

    def tables(self) -> np.ndarray:
        accuracy = self._with_records(self.hits / self.tries, np.arange(len(self.hits)))[:, None, None]
        return accuracy * self.right + (1 - accuracy) * self.wrong

    def evidence(self) -> np.ndarray:
        answers = self.answers
        evidence = np.empty(self.taught.shape)
        for tasks, rows, adder in self._blocks():
            task, worker, label = answers.task[rows], answers.worker[rows], answers.label[rows]
            right = (self.hits[worker] - self.taught[task, label]) / (self.tries[worker] - self.teaches[task, 0])
            right = self._with_records(right, worker)
            slip = np.log((1 - right) / (answers.n_classes - 1))
            chances = self.right.take(label, axis=0) * (np.log(right) - slip)[:, None]
            evidence[tasks] = adder @ chances + (adder @ slip)[:, None]
        return evidence

    def _with_records(self, right: np.ndarray, worker: np.ndarray) -> np.ndarray:
        return right if self.reputation is None else self.reputation.mix(right, worker, self.usual)


def explains_as_well(simple: EvenModel, full: CrowdModel) -> bool:
    """Whether the simple model predicts each task's answers, left out of its fit, as well as the full one."""
    simple_fit, full_fit = (
        np.logaddexp.reduce(each.evidence() + each.log_prevalence(), axis=1) for each in (simple, full)
    )
    gain = simple_fit - full_fit
    return bool(gain.sum() > -TOLERATED_SHORTFALL * gain.std() * np.sqrt(len(gain)))
