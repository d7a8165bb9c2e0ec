"""The one step that turns any choice method's result into chances that can be trusted.

Most methods' own probabilities are far too sure. The chance that a label is right does not depend on which
method chose it, so every method's labels are judged by the one calibrated model, that of `auto`.
"""

from dataclasses import replace

import numpy as np

from inference.choice.auto import Auto
from inference.choice.base import Aggregator


def calibrate(model: Aggregator) -> np.ndarray:
    """Tasks × classes: the chance of each class, given a fitted method."""
    answers = model.answers_
    if answers.n_classes == 1:
        # Nothing shows what else was on offer, so only the number of answers speaks for the label.
        return answers.clamp(((answers.per_task + 1) / (answers.per_task + 2))[:, None])
    if isinstance(model, Auto):
        return model.posterior_
    seen = answers if model.method.uses_features else replace(answers, features=None)
    return Auto(random_state=model.random_state).fit_answers(seen).posterior_
