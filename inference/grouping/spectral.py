"""Eigenvectors of the labels: the spectral baseline (Ng, Jordan and Weiss, 2002), and starts for the rest."""

import warnings

import numpy as np
import scipy
from scipy import sparse

from inference.grouping.pairs import Pairs

DENSE_UP_TO = 200


def top_eigenvectors(matrix: sparse.csr_array, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The largest eigenvalues, falling, and their vectors as columns."""
    size = matrix.shape[0]
    if size <= max(DENSE_UP_TO, 2 * count + 1):
        values, vectors = np.linalg.eigh(matrix.toarray())
    elif not matrix.count_nonzero():
        values, vectors = np.zeros(count), np.eye(size, count)
    else:
        try:
            values, vectors = sparse.linalg.eigsh(
                matrix, count, which="LA", v0=rng.normal(size=size), tol=1e-3, maxiter=300
            )
        except sparse.linalg.ArpackNoConvergence as partial:
            missing = count - len(partial.eigenvalues)
            values = np.pad(partial.eigenvalues, (0, missing))
            vectors = np.pad(partial.eigenvectors, ((0, 0), (0, missing)))
    order = np.argsort(-values)[:count]
    return values[order], vectors[:, order]


def centred_matrix(pairs: Pairs) -> sparse.csr_array:
    """How much more often two items were put together than their workers' habits explain."""
    return _normalise_by_degree(pairs.between_items(pairs.same - pairs.same_shares[pairs.worker]), pairs.degrees)


def k_means(points: np.ndarray, count: int, rng: np.random.Generator, tries: int = 3) -> np.ndarray:
    """Each point's cluster, from the best of several runs of k-means."""

    def attempt() -> tuple[float, np.ndarray]:
        centres, labels = scipy.cluster.vq.kmeans2(points, _choose_seeds(points, count, rng), minit="matrix")
        return float(((points - centres[labels]) ** 2).sum()), labels

    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a cluster may end up empty
        return min((attempt() for _ in range(tries)), key=lambda result: result[0])[1]


def unit_rows(points: np.ndarray) -> np.ndarray:
    return points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12)


def spectral_clusters(
    pairs: Pairs, count: int | None, most: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Labels and coordinates from each pair's share of "same". Without a `count`, the widest eigengap."""
    affinity = pairs.between_items(pairs.same.astype(float))
    affinity = affinity.multiply(pairs.between_items(np.ones(len(pairs.same))).power(-1)).tocsr()
    values, vectors = top_eigenvectors(_normalise_by_degree(affinity, affinity.sum(axis=1)), (count or most) + 1, rng)
    if count is None:
        gaps = -np.diff(values)[1:]
        count = int(gaps.argmax()) + 2 if len(gaps) else 1
    points = unit_rows(vectors[:, :count])
    return k_means(points, count, rng, tries=10), points


def _normalise_by_degree(matrix: sparse.csr_array, degrees: np.ndarray) -> sparse.csr_array:
    scale = sparse.diags_array(np.maximum(degrees, 1e-9) ** -0.5)
    return (scale @ matrix @ scale).tocsr()


def _choose_seeds(points: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Starting centres by k-means++, which here has to cope with fewer distinct points than centres."""
    chosen = []
    nearest = np.full(len(points), 1e9)
    for _ in range(count):
        chosen.append(points[rng.choice(len(points), p=nearest / nearest.sum())])
        nearest = np.minimum(nearest, ((points - chosen[-1]) ** 2).sum(axis=1) + 1e-12)
    return np.array(chosen)
