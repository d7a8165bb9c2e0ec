"""What `auto` asks of a model of the workers."""

from abc import ABC, abstractmethod

import numpy as np

from inference.choice.auto.reputation import Reputation
from inference.choice.encoding import NO_GOLD, Answers


class WorkerModel(ABC):
    def __init__(self, answers: Answers, reputation: Reputation | None = None) -> None:
        self.answers = answers
        self.reputation = reputation
        # A lone answer agrees with itself, which says nothing about its worker.
        self.teaches = ((answers.per_task > 1) | (answers.gold != NO_GOLD))[:, None]

    @abstractmethod
    def learn(self, posterior: np.ndarray) -> None:
        """Refit the workers to a tasks × classes posterior."""

    @abstractmethod
    def evidence(self) -> np.ndarray:
        """Tasks × classes: the log chance of a task's answers, by a fit that leaves those answers out."""

    @abstractmethod
    def log_prevalence(self) -> np.ndarray:
        """The log of each class's share of the tasks."""
