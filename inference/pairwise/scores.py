"""The Gaussian belief about the scores, given what each comparison says about the gap between its two items."""

import numpy as np
from scipy import sparse

from inference.pairwise.comparisons import Comparisons

LARGEST_EXACT_GROUP = 1000
CELLS_AT_ONCE = 4_000_000


class Scores:
    """`weights` are the comparisons' precisions, and `pulls` their precisions times the gaps that they suggest."""

    def __init__(self, comparisons: Comparisons, spread: float) -> None:
        self.left, self.right, self.groups = comparisons.left, comparisons.right, comparisons.groups
        self.count, self.spread = len(comparisons.items), spread
        self.weights, self.pulls = np.zeros(len(self.left)), np.zeros(len(self.left))
        self.means = np.zeros(self.count)
        self.sizes = np.bincount(self.groups)[self.groups]
        low, high = np.minimum(self.left, self.right), np.maximum(self.left, self.right)
        pairs, self._pair = np.unique(low * self.count + high, return_inverse=True)
        self._low, self._high = np.divmod(pairs, self.count)

    def _sum_weights(self) -> tuple[np.ndarray, np.ndarray]:
        """The precision matrix: by pair what lies off its diagonal, negated, and by item what lies on it."""
        by_pair = np.bincount(self._pair, self.weights)
        by_item = np.bincount(self._low, by_pair, self.count) + np.bincount(self._high, by_pair, self.count)
        return by_pair, by_item + self.spread**-2

    def update_means(self) -> None:
        by_pair, by_item = self._sum_weights()
        links = sparse.csr_array((by_pair, (self._low, self._high)), shape=(self.count, self.count))
        pulls = np.bincount(self.left, self.pulls, self.count) - np.bincount(self.right, self.pulls, self.count)
        precision = sparse.diags_array(by_item) - links - links.T
        self.means = sparse.linalg.cg(
            precision, pulls, self.means, rtol=1e-6, maxiter=200, M=sparse.diags_array(1 / by_item)
        )[0]

    def estimate_gap_variances(self) -> np.ndarray:
        """For each comparison: from its own pair's weight, and each item's ties to all the rest."""
        by_pair, by_item = self._sum_weights()
        through_others = 1 / (1 / (by_item[self._low] - by_pair) + 1 / (by_item[self._high] - by_pair))
        return (1 / (by_pair + through_others))[self._pair]

    def estimate_variances(self) -> np.ndarray:
        """Of each score, measured from its group's mean. Quick, and exact for a group of two."""
        others = 1 - 1 / self.sizes
        by_pair, by_item = self._sum_weights()
        shared = by_pair**2 / (by_item[self._low] * by_item[self._high])
        echo = np.bincount(self._low, shared, self.count) + np.bincount(self._high, shared, self.count)
        from_answers = (by_item - self.spread**-2) / others
        return others / (self.spread**-2 + from_answers * np.where(self.sizes > 2, 1 - np.minimum(echo, 0.5), 1))

    def compute_variances(self) -> np.ndarray:
        """Like `estimate_variances`, but exact for all but the largest groups."""
        variances, (by_pair, by_item) = self.estimate_variances(), self._sum_weights()
        for size in np.unique(self.sizes[self.sizes <= LARGEST_EXACT_GROUP]):
            members, step = np.flatnonzero(self.sizes == size), size * max(CELLS_AT_ONCE // size**2, 1)
            for chosen in np.split(members, range(step, len(members), step)):
                place = np.full(self.count, -1)
                place[chosen] = np.arange(len(chosen))
                inside = place[self._low] >= 0
                (block, low), high = np.divmod(place[self._low[inside]], size), place[self._high[inside]] % size
                blocks = np.zeros((len(chosen) // size, size, size))
                blocks[block, low, high] = blocks[block, high, low] = -by_pair[inside]
                blocks[:, range(size), range(size)] = by_item[chosen].reshape(-1, size)
                # No comparison says anything of a group's mean, so that keeps its prior variance.
                variances[chosen] = np.linalg.inv(blocks).diagonal(axis1=1, axis2=2).ravel() - self.spread**2 / size
        return variances
