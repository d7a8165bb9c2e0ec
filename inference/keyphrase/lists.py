"""Workers' lists as arrays, with the variants of each phrase merged."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import scipy
from scipy.sparse import coo_array

from inference.family import InferenceError
from inference.keyphrase.keys import LONGEST_PHRASE, Key, folded_words, has_acronym, phrase_key, solid_key, tidy
from inference.messages import gettext as _

LOWEST_RATING, HIGHEST_RATING = -2, 2
SCORE_OFFSET = 3
"""Score = rating + 3, so that a phrase ticked as least important still outranks one that was not ticked."""


@dataclass
class Lists:
    """An *entry* is a phrase in one worker's list; a *phrase* belongs to one task.

    Phrases are numbered by task, then by key, and entries by list, so the order of the input rows leaves no
    trace.
    """

    tasks: pd.Index
    workers: pd.Index
    keys: list[Key]
    list_task: np.ndarray
    list_worker: np.ndarray
    entry_list: np.ndarray
    entry_phrase: np.ndarray
    entry_score: np.ndarray
    entry_rated: np.ndarray
    phrase_task: np.ndarray
    phrase_key: np.ndarray
    phrase_spelling: np.ndarray

    @cached_property
    def votes(self) -> np.ndarray:
        return np.bincount(self.entry_phrase)

    @cached_property
    def entry_worker(self) -> np.ndarray:
        return self.list_worker[self.entry_list]

    @cached_property
    def list_length(self) -> np.ndarray:
        return np.bincount(self.entry_list)

    @cached_property
    def nesting(self) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of one task's phrases, as (shorter, longer), where the longer contains the shorter."""
        code = {key: number for number, key in enumerate(self.keys)}
        pairs = [
            (code[part], number)
            for number, key in enumerate(self.keys)
            for part in sorted(part for part in _proper_parts(key) if part in code)
        ]
        parts = pd.DataFrame(pairs, columns=["part", "key"], dtype=np.int64)
        phrases = pd.DataFrame({"task": self.phrase_task, "key": self.phrase_key}).reset_index()
        nested = phrases.merge(parts).merge(phrases.rename(columns={"key": "part"}), on=["task", "part"])
        return nested["index_y"].to_numpy(), nested["index_x"].to_numpy()

    def sum_by_phrase(self, per_entry: np.ndarray) -> np.ndarray:
        return np.bincount(self.entry_phrase, per_entry)

    def sum_by_list(self, per_entry: np.ndarray) -> np.ndarray:
        return np.bincount(self.entry_list, per_entry)

    def sum_by_task(self, per_phrase: np.ndarray) -> np.ndarray:
        return np.bincount(self.phrase_task, per_phrase)

    def order_by(self, *per_phrase: np.ndarray) -> np.ndarray:
        """Phrases task by task, the greatest values first; later arrays break ties, and then the key does."""
        return np.lexsort([*(-values for values in reversed(per_phrase)), self.phrase_task])

    @cached_property
    def task_start(self) -> np.ndarray:
        """The number of each task's first phrase, and then the count of all phrases."""
        return np.searchsorted(self.phrase_task, np.arange(len(self.tasks) + 1))


def usable_rows(answers: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Check the answers and leave out the rows that name no phrase, with a notice unless they are blank."""
    if missing := [name for name in ("task", "worker", "phrase") if name not in answers]:
        raise InferenceError(_("The answers need a column named “%(name)s”.") % {"name": missing[0]})
    if answers[["task", "worker"]].isna().any(axis=None):
        raise InferenceError(_("Every answer needs a task and a worker."))
    rows = answers[["task", "worker"]].assign(
        phrase=answers["phrase"].fillna("").astype(str), rating=_checked_ratings(answers)
    )
    too_long = rows["phrase"].str.len() > LONGEST_PHRASE
    if too_long.any():
        raise InferenceError(
            _(
                "The phrase “%(phrase)s” of worker “%(worker)s” on task “%(task)s” is longer than "
                "%(limit)d characters. Shorten or remove it."
            )
            % {**_describe_first(rows, too_long), "limit": LONGEST_PHRASE}
        )
    wordless = rows["phrase"].isin([phrase for phrase in rows["phrase"].unique() if not phrase_key(phrase)])
    symbols = wordless & (rows["phrase"].str.strip() != "")
    notices = []
    if symbols.any():
        notices.append(
            _("Phrases with no letter or digit, such as “%(phrase)s”, were left out: %(count)d.")
            % {**_describe_first(rows, symbols), "count": symbols.sum()}
        )
    return rows[~wordless], notices


def encode(rows: pd.DataFrame) -> Lists:
    """Turn the rows that `usable_rows` kept, at least one, into arrays."""
    task, tasks = pd.factorize(rows["task"], sort=True)
    worker, workers = pd.factorize(rows["worker"], sort=True)
    typed, as_typed = pd.factorize(rows["phrase"])
    tidied, spellings = pd.factorize(as_typed.map(tidy), sort=True)
    spelling = tidied[typed]
    key_of, keys = _number_values([phrase_key(text) for text in spellings])
    solid_of, _solids = _number_values([solid_key(text) for text in spellings])

    read_as = _prefer_acronyms(task, spelling, spellings)
    group = _link_variants(_number_pairs(task, key_of[read_as]), _number_pairs(task, solid_of[read_as]))
    group_task = np.zeros(group.max() + 1, dtype=np.int64)
    group_task[group] = task
    group_spelling = _commonest_spelling(group, spelling, worker)
    group_key = key_of[_commonest_spelling(group, read_as, worker)]
    order = np.lexsort([group_key, group_task])
    phrase = np.argsort(order)[group]

    row_list = _number_pairs(task, worker)
    rating = rows["rating"].to_numpy()
    score = np.nan_to_num(rating) + SCORE_OFFSET
    # Of a worker's repeats the highest score counts, and a rating of 0 beats a blank one.
    merit = np.where(np.isnan(rating), score, score + 1e-9)
    entries = _best_of_each(_number_pairs(row_list, phrase), merit)
    first_rows = np.unique(row_list, return_index=True)[1]
    return Lists(
        tasks=tasks,
        workers=workers,
        keys=keys,
        list_task=task[first_rows],
        list_worker=worker[first_rows],
        entry_list=row_list[entries],
        entry_phrase=phrase[entries],
        entry_score=score[entries],
        entry_rated=~np.isnan(rating[entries]),
        phrase_task=group_task[order],
        phrase_key=group_key[order],
        phrase_spelling=spellings.to_numpy()[group_spelling[order]],
    )


def _checked_ratings(answers: pd.DataFrame) -> np.ndarray:
    if "rating" not in answers:
        return np.full(len(answers), np.nan)
    ratings = pd.to_numeric(answers["rating"], errors="coerce").astype(float)
    wrong = answers["rating"].notna() & (answers["rating"] != "") & ~ratings.between(LOWEST_RATING, HIGHEST_RATING)
    if wrong.any():
        raise InferenceError(
            _(
                "Worker “%(worker)s” gave “%(phrase)s” on task “%(task)s” the rating %(rating)s. "
                "Ratings run from -2 to 2."
            )
            % _describe_first(answers, wrong)
        )
    return ratings.to_numpy()


def _describe_first(rows: pd.DataFrame, chosen: pd.Series) -> dict[str, str]:
    """The first chosen row's cells as short texts, for a message."""
    cells = {
        name: f"{value:g}" if name == "rating" and isinstance(value, float) else str(value)
        for name, value in rows[chosen].iloc[0].items()
    }
    return {name: text if len(text) <= 60 else text[:60] + "…" for name, text in cells.items()}


def _number_values(values: list) -> tuple[np.ndarray, list]:
    distinct = sorted(set(values))
    code = {value: number for number, value in enumerate(distinct)}
    return np.array([code[value] for value in values]), distinct


def _number_pairs(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Number the distinct pairs of codes, in sorted order."""
    return np.unique(first.astype(np.int64) * (second.max() + 1) + second, return_inverse=True)[1]


def _prefer_acronyms(task: np.ndarray, spelling: np.ndarray, spellings: pd.Index) -> np.ndarray:
    """Each row's spelling, or the same words with an acronym's capitals if someone wrote them so on that task."""
    is_acronym = np.array([has_acronym(text) for text in spellings])[spelling]
    if not is_acronym.any():
        return spelling
    words_of, _words = _number_values([folded_words(text) for text in spellings])
    same_words = _number_pairs(task, words_of[spelling])
    acronym = np.full(same_words.max() + 1, -1)
    np.maximum.at(acronym, same_words[is_acronym], spelling[is_acronym])
    return np.where(acronym[same_words] >= 0, acronym[same_words], spelling)


def _link_variants(keys: np.ndarray, solids: np.ndarray) -> np.ndarray:
    """`variant_groups` for a table: number the groups of rows that share a code in either array."""
    offset = keys.max() + 1
    size = offset + solids.max() + 1
    edges = coo_array((np.ones(len(keys), dtype=bool), (keys, solids + offset)), shape=(size, size))
    return scipy.sparse.csgraph.connected_components(edges, directed=False)[1][keys]


def _best_of_each(group: np.ndarray, merit: np.ndarray) -> np.ndarray:
    """The position of each group's row of greatest merit, the earliest among equals."""
    order = np.lexsort([-merit, group])
    return order[np.flatnonzero(np.diff(group[order], prepend=-1))]


def _commonest_spelling(group: np.ndarray, spelling: np.ndarray, worker: np.ndarray) -> np.ndarray:
    """Each group's spelling that most workers used."""
    form = _number_pairs(group, spelling)
    users = np.bincount(form[np.unique(_number_pairs(form, worker), return_index=True)[1]])
    rows = np.unique(form, return_index=True)[1]
    return spelling[rows[_best_of_each(group[rows], users)]]


def _proper_parts(key: Key) -> set[Key]:
    return {key[start : start + size] for size in range(1, len(key)) for start in range(len(key) - size + 1)}
