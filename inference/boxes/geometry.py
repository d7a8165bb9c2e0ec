"""Boxes as arrays of corners: one row of left, top, right, bottom for each."""

import numpy as np
import pandas as pd

COORDINATES = ["x", "y", "width", "height"]


def corners_of(table: pd.DataFrame) -> np.ndarray:
    corners = table[COORDINATES].to_numpy(dtype=float, copy=True)
    corners[:, 2:] += corners[:, :2]
    return corners


def sizes_of(corners: np.ndarray) -> np.ndarray:
    return corners[..., 2:] - corners[..., :2]


def table_of(corners: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(np.hstack([corners[:, :2], sizes_of(corners)]), columns=COORDINATES)


def iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Intersection over union, with NumPy's broadcasting over all but the last axis."""
    overlap = np.minimum(first[..., 2:], second[..., 2:]) - np.maximum(first[..., :2], second[..., :2])
    shared = _area(overlap.clip(min=0))
    return shared / (_area(sizes_of(first)) + _area(sizes_of(second)) - shared)


def _area(sizes: np.ndarray) -> np.ndarray:
    return sizes[..., 0] * sizes[..., 1]


def sum_by(group: np.ndarray, values: np.ndarray, groups: int) -> np.ndarray:
    """The sum of the rows of `values` in each group."""
    return np.column_stack([np.bincount(group, column, groups) for column in values.T])
