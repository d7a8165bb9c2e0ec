"""Which boxes show the same joint: agglomerative clustering in which no worker may appear twice.

Clusters that are each other's best match merge, all images at once, until none overlap enough. Only
near neighbours are ever compared, so the time is in step with the number of boxes.
"""

import numpy as np
import pandas as pd
import scipy
from scipy import sparse

from inference.boxes.geometry import corners_of, iou, sum_by

MIN_OVERLAP = 0.25
"""The default intersection over union below which two boxes are never one joint."""
MAX_NEIGHBOURS = 16
CHUNK = 20_000


def match_boxes(image: np.ndarray, worker: np.ndarray, corners: np.ndarray, min_overlap: float) -> np.ndarray:
    """Number the clusters from 0, and give each box's. `image` must be sorted."""
    joint = np.empty(len(image), dtype=np.intp)
    found = 0
    for part in _split_into_chunks(image):
        joint[part] = found + _cluster(image[part], worker[part], corners[part], min_overlap)
        found = joint[part].max() + 1
    return joint


def _split_into_chunks(image: np.ndarray) -> list[slice]:
    """Runs of whole images, small enough to stay in the processor's cache."""
    starts = np.unique(np.searchsorted(image, image[::CHUNK]))
    return list(map(slice, starts, [*starts[1:], len(image)]))


def _cluster(image: np.ndarray, worker: np.ndarray, corners: np.ndarray, min_overlap: float) -> np.ndarray:
    joint = np.arange(len(image))
    # Look for neighbours again after merging: in a big crowd, a joint has more than MAX_NEIGHBOURS boxes.
    while True:
        before = joint.max()
        first_box = np.unique(joint, return_index=True)[1]
        pairs = neighbours(image[first_box], _mean_corners(joint, corners))
        while len(pairs):
            pairs, overlap = _mergeable_pairs(pairs, joint, worker, corners, min_overlap)
            renamed = _merge_best(pairs, overlap, joint.max() + 1)
            joint, pairs = renamed[joint], _distinct_pairs(renamed[pairs])
        if joint.max() == before:
            return joint


def _mean_corners(joint: np.ndarray, corners: np.ndarray) -> np.ndarray:
    return sum_by(joint, corners, joint.max() + 1) / np.bincount(joint)[:, None]


def neighbours(image: np.ndarray, corners: np.ndarray) -> np.ndarray:
    """Pairs of overlapping boxes on one image, among those whose corners are nearest."""
    found = [part.start + _near_pairs(image[part], corners[part]) for part in _split_into_chunks(image)]
    return np.vstack([np.empty((0, 2), dtype=np.intp), *found])


def _near_pairs(image: np.ndarray, corners: np.ndarray) -> np.ndarray:
    # A fifth coordinate puts the boxes of different images far apart.
    points = np.column_stack([corners, image * 4 * np.ptp(corners)])
    near = scipy.spatial.KDTree(points).query(points, k=list(range(1, min(MAX_NEIGHBOURS, len(points)) + 1)))[1]
    first, column = np.nonzero((image[near] == image[:, None]) & (iou(corners[near], corners[:, None]) > 0))
    return _distinct_pairs(np.column_stack([first, near[first, column]]))


def _distinct_pairs(pairs: np.ndarray) -> np.ndarray:
    """Each unordered pair of two different numbers once, sorted. A pair is packed into one integer for speed."""
    low, high = np.minimum(*pairs.T), np.maximum(*pairs.T)
    keys = np.sort((low.astype(np.int64) << 32 | high)[low != high])
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF])


def _mergeable_pairs(
    pairs: np.ndarray, joint: np.ndarray, worker: np.ndarray, corners: np.ndarray, min_overlap: float
) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of clusters that overlap enough and share no worker, with their overlap."""
    means = _mean_corners(joint, corners)
    overlap = iou(means[pairs[:, 0]], means[pairs[:, 1]])
    pairs, overlap = pairs[overlap >= min_overlap], overlap[overlap >= min_overlap]
    drew = sparse.csr_array((np.ones(len(joint), dtype=bool), (joint, worker)))
    apart = np.diff(drew[pairs[:, 0]].multiply(drew[pairs[:, 1]]).indptr) == 0
    return pairs[apart], overlap[apart]


def _merge_best(pairs: np.ndarray, overlap: np.ndarray, clusters: int) -> np.ndarray:
    """Each cluster's new number, after those that prefer each other have merged."""
    # Ties are broken in a fixed, scattered order, so that many identical boxes pair off in few rounds.
    score = overlap + 1e-9 * np.random.default_rng(0).random(len(overlap))
    rank = np.empty(len(score), dtype=np.intp)
    rank[np.argsort(score)] = np.arange(len(score))
    best = np.full(clusters, -1)
    np.maximum.at(best, pairs.ravel(), rank.repeat(2))
    low, high = pairs[(best[pairs] == rank[:, None]).all(axis=1)].T
    survives = np.ones(clusters, dtype=bool)
    survives[high] = False
    renamed = survives.cumsum() - 1
    renamed[high] = renamed[low]
    return renamed


def pair_up(first: np.ndarray, second: np.ndarray, min_overlap: float = 0.5) -> tuple[np.ndarray, np.ndarray]:
    """Rows of two sets of boxes on one image, paired one to one: as many as can be, then as closely."""
    overlap = iou(first[:, None], second[None])
    worth = np.where(overlap >= min_overlap, len(first) + overlap, 0)
    rows, columns = scipy.optimize.linear_sum_assignment(worth, maximize=True)
    paired = worth[rows, columns] > 0
    return rows[paired], columns[paired]


def paired_rows(found: pd.DataFrame, truth: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the rows of two tables of boxes that match one to one, image by image."""
    found_corners, true_corners = corners_of(found), corners_of(truth)
    true_rows_by_image = truth.groupby("image").indices
    pairs = [np.empty((2, 0), dtype=np.intp)]
    for image, found_rows in found.groupby("image").indices.items():
        if image in true_rows_by_image:
            true_rows = true_rows_by_image[image]
            first, second = pair_up(found_corners[found_rows], true_corners[true_rows])
            pairs.append(np.array([found_rows[first], true_rows[second]]))
    first, second = np.hstack(pairs)
    return first, second
