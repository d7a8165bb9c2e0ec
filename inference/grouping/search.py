"""Finding the clusters and their number: spectral starts, then splits and merges that raise the evidence."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np
from scipy.special import xlogy

from inference.family import Progress
from inference.grouping.blockmodel import MANY_CLUSTERS, Fit, refine, soften
from inference.grouping.cliques import find_cliques
from inference.grouping.pairs import Pairs
from inference.grouping.spectral import centred_matrix, k_means, top_eigenvectors, unit_rows

STEPS = 20
MOVES_TRIED = 3
MIN_GAIN = 1.0
GAIN_PER_ITEM = 0.002
"""What one more cluster must bring. Among thousands of items, the split's further rounds alone bring a little."""
MOST_DIMENSIONS = 40
MOST_EFFORT = 16_000
"""A move costs the square of the number of clusters. This allows 40 moves among 20 clusters, and two among 100."""
CRUMB = 0.1
"""A cluster under this share of the mean size."""
HELD_BY_CLIQUES = 0.3
"""Cliques are worth refining if they hold this share of the pairs that were put together."""


def search_clusters(pairs: Pairs, count: int | None, most: int, rng: np.random.Generator, progress: Progress) -> Fit:
    """The best fit with `count` clusters or, without a count, with any number up to `most`."""
    search = _Search(pairs, count or most, rng)
    cliques = search.start_from_cliques(count or 1)
    if count:
        dimensions = sorted({min(count + extra, MOST_DIMENSIONS) for extra in (-1, 0, 2)})
        best = max((search.start(count, each) for each in dimensions), key=lambda fit: fit.score)
    else:
        best = search.try_growing_counts(progress, cliques)
    if cliques is not None and cliques.score > best.score:
        best = cliques
    elif not count and _has_clusters_to_spare(best):
        # Moves among the spare ones would use up the effort, only for those clusters to be folded at the end.
        best = refine(pairs, _merge_fringe_clusters(pairs, best).memberships, STEPS)
    effort = 0
    while effort < MOST_EFFORT:
        progress(0.5 + 0.5 * effort / MOST_EFFORT)
        effort += max(best.count, 20) ** 2
        moves = search.propose_exchanges(best) if count else search.propose_resizes(best)
        better = next((fit for fit in moves if _is_better(fit, best)), None)
        if better is None:
            break
        best = better
    return best if count else _merge_fringe_clusters(pairs, best)


def _is_better(fit: Fit, best: Fit) -> bool:
    needed = GAIN_PER_ITEM * len(fit.memberships) if fit.count > best.count else 0
    return fit.score > best.score + max(MIN_GAIN, needed)


def _merge_fringe_clusters(pairs: Pairs, fit: Fit) -> Fit:
    """Fold a cluster into another if workers join its items to that one's more than to each other.

    Plenty of labels can tell a category's poor examples from its good ones, but they are no new category.
    """
    while True:
        joined = _find_fringes(fit)
        if not joined.any():
            return fit
        kept, gone = np.unravel_index(joined.argmax(), joined.shape)
        folded = refine(pairs, merge_clusters(fit.memberships, int(kept), int(gone)), 0)
        fit = replace(folded, n_iter=fit.n_iter, converged=fit.converged)


def _find_fringes(fit: Fit) -> np.ndarray:
    """Clusters × clusters: how often workers join the two if one is the other's fringe, and else 0."""
    table = fit.crowd_table
    inside = np.diag(table)
    joined = np.triu(table, 1) * (table >= np.minimum.outer(inside, inside))
    return joined * (joined > fit.crowd_counts[0].sum() / fit.crowd_counts.sum())


def _has_clusters_to_spare(fit: Fit) -> bool:
    """Whether several of many clusters are mere crumbs, as when more were asked for than there are."""
    sizes = fit.memberships.sum(axis=0)
    return fit.count >= MANY_CLUSTERS and int((sizes < CRUMB * sizes.mean()).sum()) >= fit.count / 5


def merge_clusters(memberships: np.ndarray, kept: int, gone: int) -> np.ndarray:
    memberships = memberships.copy()
    memberships[:, kept] += memberships[:, gone]
    return np.delete(memberships, gone, axis=1)


class _Search:
    def __init__(self, pairs: Pairs, most: int, rng: np.random.Generator) -> None:
        self.pairs, self.most, self.rng = pairs, most, rng
        self.centred = centred_matrix(pairs)
        self.values, self.vectors = np.zeros(0), np.zeros((len(pairs.items), 0))

    def start(self, count: int, dimensions: int) -> Fit:
        """From the leading eigenvectors. Clusters that are combinations of attributes need fewer of them."""
        dimensions = min(max(1, dimensions), MOST_DIMENSIONS)
        if dimensions > self.vectors.shape[1]:
            wanted = min(max(8, 2 * dimensions), MOST_DIMENSIONS + 1)
            self.values, self.vectors = top_eigenvectors(self.centred, wanted, self.rng)
        choices = [dimensions]
        if count >= MANY_CLUSTERS:
            fewest = int(np.log2(count))
            choices.append(fewest + int(np.diff(self.values[fewest - 1 : dimensions + 1]).argmin()))
        starts = [
            soften(k_means(unit_rows(self.vectors[:, :each]), count, self.rng), count) for each in sorted(set(choices))
        ]
        if len(starts) > 1:
            starts = [max((refine(self.pairs, each, 3) for each in starts), key=lambda fit: fit.score).memberships]
        return refine(self.pairs, starts[0], STEPS)

    def start_from_cliques(self, fewest: int) -> Fit | None:
        """Eigenvectors lose small clusters in the noise. None unless there seem to be many."""
        labels = find_cliques(self.pairs, self.rng.spawn(1)[0])
        count = min(self.most, int(np.count_nonzero(np.bincount(labels) > 1)))
        held = (labels[self.pairs.a] == labels[self.pairs.b])[self.pairs.same].mean()
        if count < max(fewest, MANY_CLUSTERS) or held < HELD_BY_CLIQUES:
            return None
        memberships = np.where((labels < count)[:, None], soften(np.minimum(labels, count - 1), count), 1 / count)
        return refine(self.pairs, memberships, STEPS)

    def try_growing_counts(self, progress: Progress, rival: Fit | None) -> Fit:
        """Try ever more clusters, until two steps bring nothing, some are spare, or 30 are behind the `rival`."""
        best = self.start(1, 1)
        count = 1
        misses = 0
        while count < self.most and misses < 2:
            count = min(self.most, max(count + 1, round(count * 1.35)))
            fit = self.start(count, count - 1)
            if fit.score > best.score:
                best = fit
                misses = 0
            else:
                misses += 1
            progress(0.5 * np.log(count) / np.log(self.most))
            if _has_clusters_to_spare(fit) and _find_fringes(fit).any():
                break
            if count >= 30 and rival is not None and rival.score > best.score:
                break
        return best

    def propose_resizes(self, fit: Fit) -> Iterator[Fit]:
        """Fits with one cluster fewer and one more, in turn."""
        merges = self._propose_merges(fit)
        splits = self._propose_splits(fit) if fit.count < self.most else iter(())
        for _ in range(MOVES_TRIED):
            for moves in (merges, splits):
                if (move := next(moves, None)) is not None:
                    yield move

    def propose_exchanges(self, fit: Fit) -> Iterator[Fit]:
        """Split one cluster and merge two others, which keeps their number."""
        for split in islice(self._propose_splits(fit), MOVES_TRIED):
            yield next(self._propose_merges(split, spare=split.count - 1), fit)

    def _propose_merges(self, fit: Fit, spare: int | None = None) -> Iterator[Fit]:
        candidates = [pair for pair in list_cheapest_merges(fit) if spare not in pair]
        for kept, gone in candidates:
            yield refine(self.pairs, merge_clusters(fit.memberships, kept, gone), STEPS)

    def _propose_splits(self, fit: Fit) -> Iterator[Fit]:
        """Cut a cluster along the strongest pattern in the labels that the fit leaves unexplained."""
        pairs = self.pairs
        labels = fit.memberships.argmax(axis=1)
        residuals = pairs.between_items(pairs.same - fit.tables[pairs.worker, labels[pairs.a], labels[pairs.b]])
        cuts = []
        for cluster in np.flatnonzero(np.bincount(labels) > 1):
            members = np.flatnonzero(labels == cluster)
            inside = residuals[members][:, members]
            values, vectors = top_eigenvectors(inside, 1, self.rng)
            noise = np.sqrt((inside.data**2).sum() / len(members)) + 0.1
            cuts.append((values[0] / noise, cluster, members[vectors[:, 0] > 0]))
        for _, cluster, leaving in sorted(cuts, key=lambda cut: -cut[0]):
            memberships = np.pad(fit.memberships, ((0, 0), (0, 1)))
            memberships[leaving, -1] = memberships[leaving, cluster]
            memberships[leaving, cluster] = 0
            yield refine(pairs, memberships, STEPS)


def list_cheapest_merges(fit: Fit) -> list[tuple[int, int]]:
    """Pairs of clusters, those first that the crowd's counts tell apart least."""

    def likelihood(yes: np.ndarray, no: np.ndarray) -> np.ndarray:
        total = yes + no + 1e-12
        return (xlogy(yes, yes / total + 1e-12) + xlogy(no, no / total + 1e-12)).sum(axis=-1)

    yes, no = fit.crowd_counts
    alone = likelihood(yes, no)
    loss = alone[:, None] + alone - likelihood(yes[:, None] + yes, no[:, None] + no)
    rows, columns = np.triu_indices(fit.count, 1)
    return [(rows[position], columns[position]) for position in np.argsort(loss[rows, columns])]
