"""What an item's features suggest about its rating."""

import numpy as np
import pandas as pd

from inference.features import item_features

FEWEST_TASKS = 20


def feature_hints(features: pd.DataFrame | None, tasks: pd.Index, scores: np.ndarray) -> np.ndarray | None:
    """Each task's score as a ridge regression on the other tasks predicts it, standardised.

    None if the features predict no better than chance.
    """
    if features is None or len(tasks) < FEWEST_TASKS or np.ptp(scores) == 0:
        return None
    numbers = item_features(features[~features.index.duplicated()].reindex(tasks))
    if numbers is None:
        return None
    design, target = numbers.to_numpy(float), scores - scores.mean()
    strengths, directions = np.linalg.eigh(design.T @ design)
    design = design @ directions
    squares, products = design**2, design.T @ target

    def left_out(penalty: float) -> np.ndarray:
        leverage = squares @ (1 / (strengths + penalty))
        return (design @ (products / (strengths + penalty)) - leverage * target) / (1 - leverage)

    hints = min(map(left_out, np.logspace(0, 4, 9)), key=lambda guess: ((guess - target) ** 2).sum())
    if np.corrcoef(hints, target)[0, 1] < 2.5 / np.sqrt(len(tasks)):
        return None
    return (hints - hints.mean()) / hints.std()
