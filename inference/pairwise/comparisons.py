"""A table of comparisons as arrays."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from inference.family import InferenceError
from inference.messages import gettext as _

TIE = "tie"
MOST_KNOWN_RIVALS = 5
"""Where gold gives scores, an item is set against the next lower one and a few further down."""


@dataclass
class Comparisons:
    """Items are numbered group by group. The same id in two groups is two items."""

    items: pd.DataFrame
    """`group` and `item`."""
    groups: np.ndarray
    """Each item's group, as a number."""
    workers: pd.Index
    worker: np.ndarray
    outcome: np.ndarray
    """For each answer: 1 if the left item won, 0 if the right one did, a half for a tie."""
    left: np.ndarray
    right: np.ndarray
    """The answers' items, and after them those of the known comparisons, where the left one is the better."""

    def find_components(self) -> np.ndarray:
        """Number the sets of items that a chain of comparisons connects."""
        links = sparse.coo_array((np.ones(len(self.left)), (self.left, self.right)), shape=(len(self.items),) * 2)
        return sparse.csgraph.connected_components(links, directed=False)[1]


def encode(answers: pd.DataFrame, gold: pd.DataFrame | None = None) -> Comparisons:
    if missing := [name for name in ("worker", "left", "right", "label") if name not in answers]:
        raise InferenceError(_("The comparisons lack these columns: %(names)s.") % {"names": ", ".join(missing)})
    if answers[["worker", "left", "right"]].isna().any(axis=None):
        raise InferenceError(_("Every comparison needs a worker, a left item and a right item."))
    group = answers["group"].fillna("").to_numpy(object) if "group" in answers else np.full(len(answers), "", object)
    group_codes, group_names = pd.factorize(group)
    sides = np.concatenate([answers["left"].to_numpy(object), answers["right"].to_numpy(object)])
    item_codes, item_names = pd.factorize(sides)
    numbers, codes = np.unique(np.tile(group_codes, 2) * len(item_names) + item_codes, return_inverse=True)
    groups, named = np.divmod(numbers, len(item_names))
    items = pd.DataFrame({"group": group_names[groups], "item": item_names[named]})
    worker, workers = pd.factorize(answers["worker"])
    better, worse = list_known(items, gold, MOST_KNOWN_RIVALS)
    left, right = np.append(codes[: len(answers)], better), np.append(codes[len(answers) :], worse)
    return Comparisons(items, groups, workers, worker, _read_outcomes(answers), left, right)


def _read_outcomes(answers: pd.DataFrame) -> np.ndarray:
    left, right, label = (answers[name].to_numpy(object) for name in ("left", "right", "label"))
    if (same := left == right).any():
        raise InferenceError(_("The item “%(item)s” is compared with itself.") % {"item": left[same][0]})
    label = np.where(pd.isna(label), "", label)
    outcome = np.where(label == left, 1, np.where(label == right, 0, 0.5))
    for row in np.flatnonzero(outcome == 0.5):
        if str(label[row]).casefold() != TIE:
            raise InferenceError(describe_bad_winner(left[row], right[row], label[row]))
    return outcome


def describe_bad_winner(left: str, right: str, label: str) -> str:
    message = _("The winner must be “%(left)s”, “%(right)s” or “tie”, not “%(label)s”.")
    return message % {"left": left, "right": right, "label": label}


def list_known(items: pd.DataFrame, gold: pd.DataFrame | None, rivals: int) -> tuple[np.ndarray, np.ndarray]:
    """The better and the worse item of the comparisons that gold decides. A score gives up to `rivals` of them."""
    found = [pd.DataFrame({"better": [], "worse": []}, dtype=int)]
    if gold is not None:
        numbered = items.assign(number=np.arange(len(items)))
        known = numbered.merge(gold.drop(columns="group", errors="ignore"), on="item")
        for column, (own, other) in {"better_than": ("better", "worse"), "worse_than": ("worse", "better")}.items():
            if column in known:
                named = known[["group", "number"]].assign(item=known[column].astype(object)).dropna()
                both = named.merge(numbered.astype({"item": object}), on=["group", "item"])
                found.append(pd.DataFrame({own: both["number_x"], other: both["number_y"]}))
        if "score" in known:
            ranked = known.dropna(subset="score").sort_values("score", ascending=False)
            largest = np.bincount(pd.factorize(ranked["group"])[0], minlength=2).max(initial=2)
            for step in np.unique(np.linspace(1, largest - 1, rivals).astype(int)).tolist():
                lower = ranked.groupby("group")[["number", "score"]].shift(-step)
                pairs = pd.DataFrame({"better": ranked["number"], "worse": lower["number"]})
                found.append(pairs[ranked["score"] > lower["score"]])
    pairs = pd.concat(found).astype(int).drop_duplicates().query("better != worse")
    return pairs["better"].to_numpy(), pairs["worse"].to_numpy()
