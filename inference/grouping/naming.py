"""What clusters are called: by known labels, by number, and by the workers."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, count

import numpy as np
import pandas as pd
import scipy

from inference.family import InferenceError
from inference.messages import gettext as _

NAMES_KEPT = 5


def known_clusters(gold: pd.DataFrame | None, items: pd.Index) -> pd.Series:
    """The gold cluster of each item, or NaN."""
    if gold is None:
        return pd.Series(np.nan, items, dtype=object)
    rows = gold[["item", "cluster"]].dropna().drop_duplicates()
    if len(twice := rows["item"][rows["item"].duplicated()]):
        raise InferenceError(
            _("The gold puts “%(item)s” in two clusters. Keep one of the rows.") % {"item": twice.iloc[0]}
        )
    return rows.set_index("item")["cluster"].reindex(items)


def match_gold_clusters(memberships: np.ndarray, gold: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Give each gold cluster the found one that fits it best, or a new one if it has none to itself.

    Returns the memberships with any new columns, and each item's known column or -1.
    """
    codes, names = pd.factorize(gold)
    found = memberships.shape[1]
    overlap = (codes == np.arange(len(names))[:, None]) @ memberships
    # Each gold cluster may take a new column instead, which beats an overlap of under a quarter of an item.
    new_columns = np.full((len(names), len(names)), 0.25)
    columns = scipy.optimize.linear_sum_assignment(np.hstack([overlap, new_columns]), maximize=True)[1]
    new = columns >= found
    columns[new] = found + np.arange(new.sum())
    return np.pad(memberships, ((0, 0), (0, new.sum()))), np.append(columns, -1)[codes]


anchor = match_gold_clusters
"""The name under which that function was released."""


def cluster_ids(labels: np.ndarray, gold: pd.Series) -> list[str]:
    """Each cluster's id: the label of its gold items, or else the next free number."""
    given = {label: str(name) for label, name in zip(labels, gold, strict=True) if pd.notna(name)}
    numbers = (str(number) for number in count(1) if str(number) not in given.values())
    return [given[label] if label in given else next(numbers) for label in range(labels.max() + 1)]


def workers_names(answers: pd.DataFrame, clusters: pd.Series) -> dict[str, list[tuple[str, int]]]:
    """For each cluster, the names that workers gave to its items' groups, and on how many items.

    A name that is used for this cluster alone ranks above one that it shares with others.
    """
    if "name" not in answers or "item" not in answers:
        return {}
    spelling = answers["name"].fillna("").astype(str).str.split().str.join(" ")
    uses = pd.DataFrame({"cluster": answers["item"].map(clusters), "key": spelling.str.casefold()})
    uses = uses.assign(spelling=spelling)[(spelling != "") & (uses["cluster"] != "")]
    usual = uses.value_counts(["key", "spelling"]).reset_index().drop_duplicates("key").set_index("key")
    counts = uses.value_counts(["cluster", "key"]).rename("uses").reset_index()
    counts["share"] = counts["uses"] / counts.groupby("key")["uses"].transform("sum")
    counts["rank"] = counts["uses"] * counts["share"]
    # Slips put every name on a few items of every cluster.
    counts = counts[counts["rank"] >= 0.05 * counts.groupby("cluster")["rank"].transform("max")]
    best = counts.sort_values(["rank", "key"], ascending=[False, True]).groupby("cluster").head(NAMES_KEPT)
    return {
        str(cluster): list(zip(rows["key"].map(usual["spelling"]), rows["uses"].tolist(), strict=True))
        for cluster, rows in best.groupby("cluster")
    }


def propose_names(used: Mapping[str, Sequence[tuple[str, int]]], taken: Iterable[str] = ()) -> dict[str, str]:
    """Choose a different name for each cluster from its `workers_names`, and none of those `taken`.

    A name goes to the cluster that it was used on most. A cluster whose names all went to others gets its first
    with a number. One that nobody named gets none; a bare number is no name.
    """
    words = {cluster: [(name, uses) for name, uses in names if _has_letter(name)] for cluster, names in used.items()}
    offers = [
        (rank, -uses, cluster, name) for cluster, names in words.items() for rank, (name, uses) in enumerate(names)
    ]
    taken = list(taken)
    folded = {name.casefold() for name in taken}
    proposed: dict[str, str] = {}
    for _rank, _uses, cluster, name in sorted(offers):
        if cluster not in proposed and name.casefold() not in folded:
            proposed[cluster] = name
            folded.add(name.casefold())
    for cluster, names in words.items():
        if names and cluster not in proposed:
            proposed[cluster] = make_unique(names[0][0], [*taken, *proposed.values()])
    return proposed


def make_unique(name: str, taken: Iterable[str]) -> str:
    """Return the name, with a number after it if it is taken in any case."""
    folded = {each.casefold() for each in taken}
    tries = chain([name], (f"{name} ({number})" for number in count(2)))
    return next(each for each in tries if each.casefold() not in folded)


def _has_letter(text: str) -> bool:
    return any(character.isalpha() for character in text)
