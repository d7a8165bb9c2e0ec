"""A table of answers as integer arrays, the same whatever the order of its rows."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from inference.family import InferenceError
from inference.messages import gettext as _

MAX_TABLE_CELLS = 100_000_000
NO_GOLD = -1
SAMPLE_ROWS = 50_000
"""So many rows show whether a column repeats its objects."""


@dataclass(frozen=True, eq=False)
class Answers:
    """At most one answer per task and worker, ordered by task and then by worker.

    `tasks`, `workers` and `classes` hold the ids as they came, sorted. `task`, `worker` and `label` hold
    each answer's position in them.
    """

    tasks: pd.Index
    workers: pd.Index
    classes: pd.Index
    task: np.ndarray
    worker: np.ndarray
    label: np.ndarray
    gold: np.ndarray
    """Each task's known class, or `NO_GOLD`."""
    features: pd.DataFrame | None = None
    """As given, indexed by task: it may lack tasks and have others."""
    notices: list[str] = field(default_factory=list)
    unanswered: pd.Index = field(default_factory=lambda: pd.Index([]))
    """Further tasks, which are to be labelled from other evidence than answers."""

    @cached_property
    def all_tasks(self) -> pd.Index:
        return self.tasks.append(self.unanswered) if len(self.unanswered) else self.tasks

    @property
    def n_tasks(self) -> int:
        return len(self.tasks)

    @property
    def n_workers(self) -> int:
        return len(self.workers)

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @property
    def cells(self) -> int:
        """The size of the largest table with a column for each class."""
        return max(self.n_tasks, self.n_workers) * self.n_classes

    @cached_property
    def per_task(self) -> np.ndarray:
        return np.bincount(self.task, minlength=self.n_tasks)

    @cached_property
    def per_worker(self) -> np.ndarray:
        return np.bincount(self.worker, minlength=self.n_workers)

    @property
    def task_starts(self) -> np.ndarray:
        """The position of each task's first answer, and then the count of all answers."""
        return np.concatenate([[0], np.cumsum(self.per_task)]).astype(np.int32)

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """Tasks × (worker, given label), with a 1 for each answer."""
        return sparse.csr_array(
            (np.ones(len(self.task)), self.worker * np.int32(self.n_classes) + self.label, self.task_starts),
            shape=(self.n_tasks, self.n_workers * self.n_classes),
        )

    @cached_property
    def votes(self) -> np.ndarray:
        """Tasks × classes: how many workers chose each."""
        cells = self.task * np.int32(self.n_classes) + self.label
        counts = np.bincount(cells, minlength=self.n_tasks * self.n_classes)
        return counts.reshape(-1, self.n_classes).astype(float)

    @cached_property
    def task_cell(self) -> np.ndarray:
        """Each answer's place in a flattened tasks × classes table."""
        return self.task.astype(np.intp) * self.n_classes + self.label

    @cached_property
    def worker_cell(self) -> np.ndarray:
        """Each answer's place in a flattened workers × classes table."""
        return self.worker.astype(np.intp) * self.n_classes + self.label

    @cached_property
    def gold_tasks(self) -> np.ndarray:
        return np.flatnonzero(self.gold != NO_GOLD)

    def weighted_votes(self, weights: np.ndarray | None) -> np.ndarray:
        """Tasks × classes: the sum of the weights, one per answer, behind each."""
        return np.bincount(self.task_cell, weights, self.n_tasks * self.n_classes).reshape(-1, self.n_classes)

    def worker_totals(self, weights: np.ndarray | None) -> np.ndarray:
        """Workers × classes: the sum of the weights, one per answer, by the label given."""
        totals = np.bincount(self.worker_cell, weights, self.n_workers * self.n_classes)
        return totals.reshape(-1, self.n_classes)

    def at_answers(self, table: np.ndarray) -> np.ndarray:
        """For each answer, its own task's and label's entry in a tasks × classes table."""
        return table.take(self.task_cell)

    def shares(self) -> np.ndarray:
        """Tasks × classes: the shares of the vote, and certainty where there is gold."""
        return self.clamp(self.votes / self.per_task[:, None])

    def clamp(self, posterior: np.ndarray) -> np.ndarray:
        """Make the gold tasks' rows certain, in place."""
        posterior[self.gold_tasks] = 0
        posterior[self.gold_tasks, self.gold[self.gold_tasks]] = 1
        return posterior

    def worker_mean(self, values: np.ndarray) -> np.ndarray:
        """Each worker's mean of `values`, of which there is one per answer."""
        return np.bincount(self.worker, values, self.n_workers) / np.maximum(self.per_worker, 1)

    def confusion_counts(self, posterior: np.ndarray) -> np.ndarray:
        """Workers × given label × true class: the expected number of answers."""
        check_table_size(self.n_workers * self.n_classes * posterior.shape[1], self.n_classes)
        return (self.matrix.T @ posterior).reshape(self.n_workers, self.n_classes, -1)

    def sum_over_answers(self, table: np.ndarray) -> np.ndarray:
        """Tasks × classes: a workers × given label × true class table, summed over each task's answers."""
        return self.matrix @ table.reshape(self.n_workers * self.n_classes, -1)


def check_table_size(cells: int, n_classes: int) -> None:
    """Refuse input that needs a table of over `MAX_TABLE_CELLS` numbers."""
    if cells > MAX_TABLE_CELLS:
        raise InferenceError(
            _(
                "With %(classes)d different labels these answers need a table of %(cells)d numbers, and the "
                "limit is %(limit)d. Check that the label column holds options rather than free text."
            )
            % {"classes": n_classes, "cells": cells, "limit": MAX_TABLE_CELLS}
        )


def encode(frame: pd.DataFrame, gold: pd.Series | None = None, features: pd.DataFrame | None = None) -> Answers:
    """Encode `task, worker, label` rows. `gold` holds labels, indexed by task."""
    check_columns(frame, ("task", "worker", "label"))
    label, classes = sorted_codes(frame["label"])
    notices = []
    if (label < 0).any():
        notices += _blank_notices(frame["task"], label < 0)
        frame, label = frame[label >= 0], label[label >= 0]
    if frame.empty:
        raise InferenceError(_("There are no answers to infer from yet."))
    task, tasks = id_codes(frame, "task")
    worker, workers = id_codes(frame, "worker")
    kept = _last_of_each_pair(task, worker, len(workers))
    if len(kept) < len(frame):
        notices.append(
            _("Repeated answers left out: %(count)d. Only a worker's last answer to a task counts.")
            % {"count": len(frame) - len(kept)}
        )
    task, worker, label = task[kept], worker[kept], label[kept]

    known = usable_gold(gold, tasks, notices)
    chosen = classes[np.bincount(label, minlength=len(classes)) > 0]
    all_classes = _all_classes(chosen, frame["label"], known, notices)
    label = all_classes.get_indexer(classes).astype(np.int32)[label]
    gold_class = np.full(len(tasks), NO_GOLD)
    gold_class[known.index] = all_classes.get_indexer(pd.Index(known))
    return Answers(tasks, workers, all_classes, task, worker, label, gold_class, features, notices)


def check_columns(frame: pd.DataFrame, names: tuple[str, ...]) -> None:
    if missing := [name for name in names if name not in frame.columns]:
        raise InferenceError(
            _("The table needs the columns %(needed)s, and lacks %(missing)s.")
            % {"needed": ", ".join(names), "missing": ", ".join(missing)}
        )


def sorted_codes(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each value's position among the sorted distinct values; -1 for a missing or blank one."""
    codes, values = _factorize(column)
    if isinstance(values, pd.CategoricalIndex):
        values = values.categories.take(values.codes)
    order = _sort_order(values)
    order = order[~_is_blank(values)[order]]
    # The spare place at the end takes the -1 that pandas gives to missing values.
    position = np.full(len(values) + 1, -1, np.int32)
    position[order] = np.arange(len(order))
    return position[codes], values.take(order).rename(column.name)


def id_codes(frame: pd.DataFrame, name: str) -> tuple[np.ndarray, pd.Index]:
    """`sorted_codes` for a column of ids, none of which may be blank."""
    codes, ids = sorted_codes(frame[name])
    if (codes < 0).any():
        raise InferenceError(
            _("Every answer needs a %(column)s, but it is blank in the row with index %(row)s.")
            % {"column": name, "row": frame.index[np.argmin(codes)]}
        )
    return codes, ids


def abbreviate_ids(ids: pd.Index) -> str:
    """The first few ids, for a message."""
    shown = [str(value) for value in ids[:3]]
    if len(ids) > 3:
        shown.append("…")
    return ", ".join(shown)


some_of = abbreviate_ids


def _holds_python_texts(values: pd.Series | pd.Index) -> bool:
    """Whether this is pandas' text type without pyarrow, whose own hashing, sorting and stripping are slow."""
    return isinstance(values.dtype, pd.StringDtype) and values.dtype.storage == "python"


def _factorize(column: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """`pd.factorize`. Where repeated texts are one object, as `read_csv` makes them, each is read only once."""
    if not _holds_python_texts(column):
        return pd.factorize(column)
    cells = np.asarray(column.array)
    # The bytes of an array of objects are their addresses, whose last bits are 0 and would hash badly.
    addresses = np.frombuffer(cells.tobytes(), np.intp) >> 3
    sample = addresses[:SAMPLE_ROWS]
    if len(pd.unique(sample)) > len(sample) / 2:
        codes, texts = pd.factorize(cells)
        return codes, pd.Index(texts, dtype=column.dtype)
    # The hint keeps the hash table small enough for the cache.
    object_codes, objects = pd.factorize(addresses, size_hint=1024)
    row_of_object = np.empty(len(objects), np.intp)
    row_of_object[object_codes] = np.arange(len(cells))
    codes, texts = pd.factorize(cells[row_of_object])
    return codes[object_codes], pd.Index(texts, dtype=column.dtype)


def _sort_order(values: pd.Index) -> np.ndarray:
    if _holds_python_texts(values):
        texts = np.asarray(values.array).tolist()
        return np.array(sorted(range(len(texts)), key=texts.__getitem__), np.intp)
    try:
        return values.argsort()
    except TypeError:  # Numbers mixed with text have no order of their own.
        return np.argsort([repr(value) for value in values])


def _is_blank(values: pd.Index) -> np.ndarray:
    if _holds_python_texts(values):
        texts = np.asarray(values.array)
        return (texts == "") | np.fromiter(map(str.isspace, texts), bool, len(texts))
    if values.dtype == object:
        return np.array([isinstance(value, str) and not value.strip() for value in values], bool)
    if pd.api.types.is_string_dtype(values):
        return np.asarray(values.str.strip() == "", bool)
    return np.zeros(len(values), bool)


def _blank_notices(task: pd.Series, blank: np.ndarray) -> list[str]:
    notices = [_("Answers skipped because their label is blank: %(count)d.") % {"count": blank.sum()}]
    unlabelled = sorted_codes(task[blank & ~task.isin(task[~blank].unique())])[1]
    if len(unlabelled):
        notices.append(
            _("Tasks that get no label because all their answers are blank: %(count)d (%(tasks)s).")
            % {"count": len(unlabelled), "tasks": abbreviate_ids(unlabelled)}
        )
    return notices


def _last_of_each_pair(task: np.ndarray, worker: np.ndarray, n_workers: int) -> np.ndarray:
    """The last row of each task and worker, ordered by task and then by worker."""
    pair = task.astype(np.int64) * n_workers + worker
    row_bits = len(pair).bit_length()
    if int(pair.max()).bit_length() + row_bits < 64:
        # Sorting numbers that end in their row is ten times as quick as a stable argsort of shuffled rows.
        packed = np.sort(pair << row_bits | np.arange(len(pair)))
        pair, order = packed >> row_bits, packed & (2**row_bits - 1)
    else:
        order = np.argsort(pair, kind="stable")
        pair = pair[order]
    return order[np.append(pair[1:] != pair[:-1], True)]


def gold_by_task(gold: pd.DataFrame | None) -> pd.Series | None:
    """The labels of a `task, label` table, indexed by task."""
    if gold is None:
        return None
    check_columns(gold, ("task", "label"))
    return gold.set_index("task")["label"]


def describe_unused_gold(tasks: pd.Index) -> str:
    """The notice for gold tasks that nobody answered."""
    message = _("Gold labels not used because their task has no answers: %(count)d (%(tasks)s).")
    return message % {"count": len(tasks), "tasks": abbreviate_ids(tasks)}


def usable_gold(gold: pd.Series | None, tasks: pd.Index, notices: list[str]) -> pd.Series:
    """The gold labels of the answered tasks, indexed by the task's position."""
    if gold is None:
        return pd.Series([], index=np.array([], int), dtype=object)
    gold = pd.Series(gold)
    gold = gold[sorted_codes(gold)[0] >= 0]
    gold = gold[~pd.MultiIndex.from_arrays([gold.index, gold]).duplicated()]
    if gold.index.has_duplicates:
        raise InferenceError(
            _("These tasks have more than one gold label: %(tasks)s. Keep one for each.")
            % {"tasks": abbreviate_ids(gold.index[gold.index.duplicated()].unique())}
        )
    position = tasks.get_indexer(gold.index)
    if (position < 0).any():
        notices.append(describe_unused_gold(gold.index[position < 0]))
    return gold.set_axis(position)[position >= 0]


def _all_classes(chosen: pd.Index, column: pd.Series, gold: pd.Series, notices: list[str]) -> pd.Index:
    """The labels that were chosen, the column's other categories, and those seen only in gold."""
    classes = column.cat.categories if isinstance(column.dtype, pd.CategoricalDtype) else chosen
    in_gold = sorted_codes(gold)[1]
    if len(unchosen := in_gold[classes.get_indexer(in_gold) < 0]):
        notices.append(
            _("No worker chose these gold labels, so check their spelling: %(labels)s.")
            % {"labels": abbreviate_ids(unchosen)}
        )
        classes = classes.append(unchosen)
    return sorted_codes(pd.Series(classes, name="label"))[1]
