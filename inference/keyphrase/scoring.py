"""Precision, recall and F1 of ranked phrases against gold ones."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import pandas as pd

from inference.keyphrase.keys import phrase_key, variant_groups


class Scores(NamedTuple):
    precision: float
    recall: float
    f1: float


def compare(found: Sequence[str], gold: Sequence[str]) -> Scores:
    """Score one list of phrases. Variants of a phrase count once, and match each other."""
    gold = [phrase for phrase in gold if phrase_key(phrase)]
    groups = variant_groups([*gold, *found])
    wanted, returned = set(groups[: len(gold)]), set(groups[len(gold) :])
    correct = len(wanted & returned)
    if not correct:
        return Scores(0.0, 0.0, 0.0)
    return Scores(correct / len(returned), correct / len(wanted), 2 * correct / (len(returned) + len(wanted)))


def mean_scores(ranked: Mapping[str, Sequence[str]], gold: Mapping[str, Sequence[str]], top: int) -> Scores:
    """The mean over the documents in `gold`, at least one, of the scores of their first `top` phrases."""
    scores = [compare(ranked.get(task, ())[:top], phrases) for task, phrases in gold.items()]
    return Scores(*(fmean(column) for column in zip(*scores, strict=True)))


def phrases_by_task(table: pd.DataFrame) -> dict[str, list[str]]:
    phrases: dict[str, list[str]] = {}
    for task, phrase in zip(table["task"], table["phrase"], strict=True):
        phrases.setdefault(task, []).append(phrase)
    return phrases
