"""Majority vote."""

from dataclasses import dataclass

import numpy as np

from inference.choice.base import Aggregator
from inference.choice.encoding import Answers
from inference.family import Method
from inference.messages import gettext_noop


@dataclass(eq=False)
class MajorityVote(Aggregator):
    """The label with the most votes. A worker's skill is how often they gave it."""

    method = Method(
        "majority",
        gettext_noop("Majority vote"),
        gettext_noop("Choose it when workers are about equally good and the result must be easy to explain."),
    )

    def estimate(self, answers: Answers) -> np.ndarray:
        return answers.shares()

    def worker_skills(self) -> np.ndarray:
        answers = self.answers_
        return answers.worker_mean(self.decision_[0][answers.task] == answers.label)
