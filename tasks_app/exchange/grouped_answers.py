"""A file's rows gathered into whole answers. They wait in a temporary database, so memory stays flat."""

import pickle
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

from tasks_app.exchange.answer_file import AnswerFile, AnswerRow, Details

MOST_LABELS = 1000
Answers = dict[str, list[AnswerRow]]
"""A task's rows, by worker."""


class GroupedAnswers:
    def __init__(self, file: AnswerFile, label_position: int | None, report: Callable[[float], None]) -> None:
        self.labels: Counter[Any] = Counter()
        self.rows = 0
        self._store = sqlite3.connect("")
        self._store.execute("CREATE TABLE rows (task TEXT, row BLOB)")
        self._store.executemany("INSERT INTO rows VALUES (?, ?)", self._noted(file, label_position, report))

    def _noted(
        self, file: AnswerFile, position: int | None, report: Callable[[float], None]
    ) -> Iterator[tuple[str, bytes]]:
        for self.rows, row in enumerate(file, 1):
            label = None if position is None else row.values[position]
            if label not in (None, "") and (label in self.labels or len(self.labels) < MOST_LABELS):
                self.labels[label] += 1
            if self.rows % 1000 == 0:
                report(file.table.source.share_read())
            yield row.task, pickle.dumps((*row[:-1], tuple(row.details)))

    def __iter__(self) -> Iterator[tuple[str, Answers]]:
        """Tasks come in the order of their first rows."""
        ordered = "SELECT task, row FROM rows ORDER BY min(rowid) OVER (PARTITION BY task), rowid"
        for task, stored in groupby(self._store.execute(ordered), lambda pair: pair[0]):
            answers: Answers = {}
            for number, _task, worker, values, details in (pickle.loads(row) for _task, row in stored):
                answers.setdefault(worker, []).append(AnswerRow(number, task, worker, values, Details(*details)))
            yield task, answers

    def close(self) -> None:
        self._store.close()
