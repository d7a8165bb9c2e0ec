"""The one step that turns any choice method's own probabilities into ones that can be trusted."""

import numpy as np

from inference.choice.base import Aggregator


def calibrate(model: Aggregator) -> np.ndarray:
    """Tasks × classes: the chance of each class, given a fitted method."""
    answers = model.answers_
    doubt = 0.3 / answers.per_task[:, None]
    return answers.clamp((1 - doubt) * model.posterior_ + doubt / max(answers.n_classes, 2))
