"""Coordinates for clusters: those that the crowd often mixes lie close together."""

import numpy as np

STEPS = 200


def cluster_positions(crowd_table: np.ndarray, dimensions: int, rng: np.random.Generator) -> np.ndarray:
    """Clusters × dimensions, by stress majorisation, which keeps even equidistant clusters apart."""
    count, inside = len(crowd_table), np.diag(crowd_table)
    likeness = np.minimum(crowd_table / np.sqrt(np.outer(inside, inside)), 0.8)
    wanted = (1 - likeness) * (1 - np.eye(count))
    points = rng.normal(size=(count, dimensions))
    for _ in range(STEPS):
        offsets = points[:, None] - points
        stretch = wanted / np.maximum(np.linalg.norm(offsets, axis=2), 1e-9)
        points = (stretch[:, :, None] * offsets).mean(axis=1)
    return points
