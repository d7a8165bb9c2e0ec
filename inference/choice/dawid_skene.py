"""Dawid and Skene, "Maximum likelihood estimation of observer error-rates using the EM algorithm", 1979."""

from dataclasses import dataclass

import numpy as np

from inference.choice.base import Aggregator, iteration_parameters
from inference.choice.encoding import Answers
from inference.choice.numerics import TINY, safe_log, softmax
from inference.family import Method, Parameter
from inference.messages import gettext_noop


def class_scores(answers: Answers, posterior: np.ndarray, smoothing: float) -> np.ndarray:
    """One round of EM: refit the confusion tables and class shares, then score each task's classes."""
    counts = np.maximum(answers.confusion_counts(posterior) + smoothing, TINY)
    # Stored class by class, a tall table is far quicker to normalise.
    scores = np.asfortranarray(answers.sum_over_answers(np.log(counts / counts.sum(axis=1, keepdims=True))))
    scores += safe_log(np.ones(answers.n_tasks) @ posterior / answers.n_tasks)
    return scores


@dataclass(eq=False)
class DawidSkene(Aggregator):
    """Each worker has a confusion table, learned by EM from the vote shares."""

    n_iter: int = 100
    tol: float = 1e-5
    smoothing: float = 0.0

    method = Method(
        "dawid-skene",
        gettext_noop("Dawid-Skene"),
        gettext_noop("Choose it when each worker gave many answers and tends to mix up particular options."),
        (
            *iteration_parameters(),
            Parameter("smoothing", float, 0.0, gettext_noop("Added to each count of a worker's confusions."), 0, 1000),
        ),
    )

    def estimate(self, answers: Answers) -> np.ndarray:
        def step(posterior: np.ndarray) -> np.ndarray:
            return answers.clamp(softmax(class_scores(answers, posterior, self.smoothing)))

        return self.iterate(step, answers.shares(), self.n_iter, self.tol)
