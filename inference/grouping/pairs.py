"""Answers as "same" and "different" labels on pairs of items, laid out for fast sums."""

from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import sparse

from inference.arrays import incidence_matrix
from inference.family import InferenceError
from inference.grouping.answers import check_answers
from inference.messages import gettext as _

REACH = 24
"""In an answer of over 2 × REACH items, each is paired with only that many others, drawn at random."""
BLOCK = 16
WIDE = 24
"""From this many columns, a matrix for each block would take more time and memory than a loop over the workers."""
GROUP_EVIDENCE = 1.6
"""Joining a large group is one decision, not one per member: it counts as about this many labels."""


class Pairs:
    """The labels of a crowd.

    A *seat* is one item in one answer. Seats are stored in blocks that each belong to one worker, padded
    with empty seats, so that applying every worker's own matrix is a single batched product.
    """

    def __init__(self, answers: pd.DataFrame, rng: np.random.Generator) -> None:
        table = check_answers(answers)
        item, self.items = pd.factorize(table["item"], sort=True)
        worker, self.workers = pd.factorize(table["worker"], sort=True)
        answer = table.groupby(["worker", "hit"]).ngroup().to_numpy()
        group = table.groupby(["worker", "hit", "group"]).ngroup().to_numpy()
        order = np.lexsort((item, answer))  # so that the order of the rows makes no difference
        order = order[np.lexsort((rng.random(len(order)), answer[order]))]
        item, worker, answer, group = item[order], worker[order], answer[order], group[order]
        self.answer_counts = np.bincount(worker[np.unique(answer, return_index=True)[1]])

        first, second = _pair_up(answer)
        if not len(first):
            raise InferenceError(_("No answer holds two items, so nothing was compared. Check the “hit” column."))
        seat = self._assign_seats(item, worker)
        self.seat_a, self.seat_b = seat[first], seat[second]
        self.a, self.b, self.worker = item[first], item[second], worker[first]
        self.same = group[first] == group[second]

        self.label_counts = np.bincount(self.worker, minlength=len(self.workers))
        same_counts = np.bincount(self.worker, self.same, len(self.workers))
        self.same_shares = (same_counts + 2 * self.same.mean()) / (self.label_counts + 2)
        partners = np.minimum(np.bincount(answer)[answer[first]] - 1, 2 * REACH)
        self.weight = np.minimum(1, GROUP_EVIDENCE / (1 + partners * self.same_shares[self.worker]))

    def _assign_seats(self, item: np.ndarray, worker: np.ndarray) -> np.ndarray:
        counts = np.bincount(worker)
        blocks = (counts + BLOCK - 1) // BLOCK
        padding = blocks * BLOCK - counts
        seat = np.arange(len(item)) + (np.cumsum(padding) - padding)[worker]
        self.block_worker = np.repeat(np.arange(len(counts)), blocks)
        self._worker_seats = [slice(*ends) for ends in pairwise(np.r_[0, np.cumsum(blocks) * BLOCK])]
        self.seat_item = np.zeros(blocks.sum() * BLOCK, dtype=np.intp)
        self.seat_item[seat] = item
        self.seat_counts = np.bincount(item)
        self._item_seats = incidence_matrix(item, seat, (len(self.items), len(self.seat_item)))
        self._worker_blocks = incidence_matrix(
            self.block_worker, np.arange(blocks.sum()), (len(counts), len(self.block_worker))
        )
        return seat

    def partners(self, values: np.ndarray) -> sparse.coo_array:
        """Seats × items, holding each label's value for both of its seats."""
        return sparse.coo_array((np.tile(values, 2), self._ends), (len(self.seat_item), len(self.items)))

    @cached_property
    def _ends(self) -> tuple[np.ndarray, np.ndarray]:
        return np.r_[self.seat_a, self.seat_b].astype(np.int32), np.r_[self.b, self.a].astype(np.int32)

    @cached_property
    def together(self) -> sparse.csr_array:
        return _without_zeros(self.partners(self.weight * self.same))

    @cached_property
    def apart(self) -> sparse.csr_array:
        return _without_zeros(self.partners(self.weight * ~self.same))

    def between_items(self, values: np.ndarray) -> sparse.csr_array:
        """The symmetric items × items sums of a value per label."""
        half = sparse.csr_array((values, (self.a, self.b)), (len(self.items), len(self.items)))
        return half + half.T

    def worker_products(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """For each worker, the sum of the outer products of their seats' two rows."""
        if left.shape[1] >= WIDE:
            return np.array([left[seats].T @ right[seats] for seats in self._worker_seats])
        products = _split_into_blocks(left).transpose(0, 2, 1) @ _split_into_blocks(right)
        return (self._worker_blocks @ products.reshape(len(products), -1)).reshape(-1, *products.shape[1:])

    def through_workers(self, rows: np.ndarray, matrices: np.ndarray) -> np.ndarray:
        """Each seat's row times its worker's matrix."""
        if rows.shape[1] >= WIDE:
            return np.vstack([rows[seats] @ each for seats, each in zip(self._worker_seats, matrices, strict=True)])
        return (_split_into_blocks(rows) @ matrices.take(self.block_worker, axis=0)).reshape(len(rows), -1)

    def item_sums(self, rows: np.ndarray) -> np.ndarray:
        return self._item_seats @ rows

    @cached_property
    def degrees(self) -> np.ndarray:
        """How many labels each item has."""
        return np.bincount(np.r_[self.a, self.b], minlength=len(self.items))

    def count_islands(self) -> int:
        """Into how many sets, never compared with each other, the labelled items fall."""
        count = sparse.csgraph.connected_components(self.between_items(np.ones(len(self.a))), directed=False)[0]
        return int(count - (self.degrees == 0).sum())


def _pair_up(answer: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two rows of each pair: an answer's items form a ring, and each is paired with the next `REACH`."""
    sizes = np.bincount(answer)
    size, start = sizes[answer], (np.cumsum(sizes) - sizes)[answer]
    place = np.arange(len(answer)) - start
    firsts, seconds = [], []
    for step in range(1, REACH + 1):
        rows = np.flatnonzero((2 * step < size) | ((2 * step == size) & (place < step)))
        firsts.append(rows)
        seconds.append(start[rows] + (place[rows] + step) % size[rows])
    return np.concatenate(firsts), np.concatenate(seconds)


def _split_into_blocks(rows: np.ndarray) -> np.ndarray:
    return rows.reshape(-1, BLOCK, rows.shape[1])


def _without_zeros(matrix: sparse.coo_array) -> sparse.csr_array:
    compact = matrix.tocsr()
    compact.eliminate_zeros()
    return compact
