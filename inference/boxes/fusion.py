"""One box from a cluster: a mean of each edge, weighted by the worker's precision and robust to slips.

An edge's error, as a share of the joint's size, is the worker's own offset plus Student-t noise of the
worker's own scale. The offset is what makes one person's boxes always roomy, or always a little low.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy

from inference.boxes.geometry import sizes_of, sum_by

DEGREES_OF_FREEDOM = 3.0
PRIOR_ERROR = 0.06
PRIOR_BOXES = 4.0
MIN_ERROR = 0.005
ROUNDS = 8
TOLERATED_ERROR = 0.17
"""The root mean square error of the edges at which a box's overlap with the truth falls to about a half."""


@dataclass
class Fusion:
    corners: np.ndarray
    placed: np.ndarray
    """Per cluster: the chance that the fused box overlaps the joint's true one by at least a half."""
    error: np.ndarray
    """Per worker: the typical error of an edge, as a share of the joint's size."""
    offset: np.ndarray
    """Per worker and edge, as a share of the joint's size."""


def fuse_corners(joint: np.ndarray, worker: np.ndarray, corners: np.ndarray, workers: int) -> Fusion:
    """Fuse each cluster's boxes into one, while learning each worker's offset and precision."""
    joints = joint.max(initial=-1) + 1
    size = np.tile(_median_by(joint, sizes_of(corners)), 2)
    fused = _median_by(joint, corners)
    variance = np.full(workers, PRIOR_ERROR**2)
    offset = np.zeros((workers, 4))
    uncertainty = PRIOR_ERROR**2 / np.bincount(joint)[:, None]
    # A box that nobody else drew says nothing about its worker's precision.
    shared = (np.bincount(joint)[joint] > 1).astype(float)
    boxes = np.bincount(worker, shared, workers)
    for _ in range(ROUNDS):
        residual = (corners - fused[joint]) / size[joint]
        squared = (residual - offset[worker]) ** 2 + uncertainty[joint]
        trust = (DEGREES_OF_FREEDOM + 1) / (DEGREES_OF_FREEDOM + squared / variance[worker, None])
        variance = _shrunk_variance(np.bincount(worker, (trust * squared).mean(axis=1) * shared, workers), boxes)
        offset = _estimate_offsets(worker, residual, trust * shared[:, None], workers)
        weight = trust / variance[worker, None]
        uncertainty = 1 / sum_by(joint, weight, joints)
        shift = sum_by(joint, weight * (residual - offset[worker]), joints) * uncertainty
        fused = fused + shift * size
    fused = _clip_to_drawn(fused, joint, corners)
    # Where workers disagree more than they usually do, the joint's outline is itself unclear.
    surprise = np.bincount(joint, (squared / variance[worker, None]).mean(axis=1))
    scale = (DEGREES_OF_FREEDOM + surprise) / (DEGREES_OF_FREEDOM + np.bincount(joint))
    placed = scipy.stats.f.cdf(TOLERATED_ERROR**2 / (uncertainty.mean(axis=1) * scale), 4, DEGREES_OF_FREEDOM)
    return Fusion(fused, placed, np.sqrt(variance + (offset**2).mean(axis=1)), offset)


def _median_by(joint: np.ndarray, values: np.ndarray) -> np.ndarray:
    return pd.DataFrame(values).groupby(joint).median().to_numpy()


def _shrunk_variance(squares: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    crowd = (squares.sum() + PRIOR_BOXES * PRIOR_ERROR**2) / (boxes.sum() + PRIOR_BOXES)
    return ((squares + PRIOR_BOXES * crowd) / (boxes + PRIOR_BOXES)).clip(min=MIN_ERROR**2)


def _estimate_offsets(worker: np.ndarray, residual: np.ndarray, trust: np.ndarray, workers: int) -> np.ndarray:
    return sum_by(worker, trust * residual, workers) / (sum_by(worker, trust, workers) + 2 * PRIOR_BOXES)


def _clip_to_drawn(fused: np.ndarray, joint: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """Keep each edge within the range that was drawn, so boxes stay on the image and agreed ones stay exact."""
    drawn = pd.DataFrame(corners).groupby(joint)
    fused = fused.clip(drawn.min().to_numpy(), drawn.max().to_numpy())
    collapsed = (sizes_of(fused) <= 0).any(axis=1, keepdims=True)
    return np.where(collapsed, drawn.mean().to_numpy(), fused)
