"""Row operations on tall, narrow tables, where numpy's reductions along a row are slow."""

from functools import reduce

import numpy as np

TINY = 1e-10


def row_max(table: np.ndarray) -> np.ndarray:
    return reduce(np.maximum, table.T) if table.shape[1] <= 16 else table.max(axis=1)


def row_sum(table: np.ndarray) -> np.ndarray:
    return table @ np.ones(table.shape[1])


def softmax(scores: np.ndarray) -> np.ndarray:
    """Turn each row of log scores into probabilities, in place."""
    scores -= row_max(scores)[:, None]
    np.exp(scores, out=scores)
    scores /= row_sum(scores)[:, None]
    return scores


def normalise(weights: np.ndarray, fallback: np.ndarray) -> np.ndarray:
    """Scale each row to sum to 1; a row without weight comes from `fallback`."""
    weights = np.where(row_sum(weights)[:, None] > 0, weights, fallback)
    return weights / row_sum(weights)[:, None]


def safe_log(values: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(values, TINY))
