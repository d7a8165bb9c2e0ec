"""The `auto` method as an estimator."""

from dataclasses import dataclass

import numpy as np

from inference.choice.base import Aggregator, iteration_parameters
from inference.choice.encoding import Answers
from inference.choice.numerics import softmax
from inference.family import Method
from inference.messages import gettext_noop


@dataclass(eq=False)
class Auto(Aggregator):
    """Confusion tables that lean on the whole crowd's, with the evidence of many answers discounted."""

    n_iter: int = 50
    tol: float = 1e-3

    method = Method(
        "auto",
        gettext_noop("Automatic"),
        gettext_noop("Choose it unless you have a reason not to: it adapts to your workers, gold and items."),
        iteration_parameters(50, 1e-3),
        uses_features=True,
    )

    def estimate(self, answers: Answers) -> np.ndarray:
        shares, diagonal = answers.shares(), np.eye(answers.n_classes)

        def scores(posterior: np.ndarray) -> np.ndarray:
            belief = 0.7 * posterior + 0.3 * shares
            counts = answers.confusion_counts(belief)
            crowd = counts.sum(axis=0) + 1
            counts += 2 * crowd / crowd.sum(axis=0) + diagonal
            table = np.log(counts / counts.sum(axis=1, keepdims=True))
            return answers.sum_over_answers(table) + np.log(belief.sum(axis=0) + 1)

        posterior = self.iterate(lambda p: answers.clamp(softmax(scores(p))), shares, self.n_iter, self.tol)
        return softmax(scores(posterior) / (1 + 0.2 * (answers.per_task[:, None] - 1)))
