"""Matching a table's columns to those that a family of methods needs, and reading their cells."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django.utils.translation import gettext as _

from inference.family import Column
from tasks_app.exchange.cells import Numbers
from tasks_app.exchange.errors import BadFile, excerpt, listing
from tasks_app.exchange.source import NumberedRow, ReadOptions
from tasks_app.exchange.tables import Table

_COMMON_NAMES = {
    "task": ("task_id", "item", "item_id", "id", "question", "question_id", "example", "image", "任务"),
    "worker": ("worker_id", "annotator", "annotator_id", "rater", "coder", "judge", "user", "user_id",
               "labeler", "labeller", "performer", "participant", "model", "标注员"),
    "label": ("answer", "response", "rating", "choice", "vote", "annotation", "class", "category",
              "prediction", "value", "score", "标签"),
}  # fmt: skip


def names_of(column: Column) -> tuple[str, ...]:
    return tuple(dict.fromkeys([column.name, *column.aliases, *_COMMON_NAMES.get(column.name, ())]))


def all_names(columns: Iterable[Column]) -> list[str]:
    return [name for column in columns for name in names_of(column)]


def match_columns(table: Table, columns: Sequence[Column], options: ReadOptions) -> dict[str, str]:
    """Our name → the file's, for the columns that it has. A user's choice and exact names come first."""
    chosen = {c.name: options.columns[c.name] for c in columns if c.name in options.columns}
    mapping = {name: table.require(theirs) for name, theirs in chosen.items() if theirs}
    for exact in (True, False):
        for column in columns:
            if column.name in mapping or column.name in chosen:
                continue
            found = (table.find(name) for name in names_of(column)[: 1 if exact else None])
            if match := next((name for name in found if name and name not in mapping.values()), None):
                mapping[column.name] = match
    return mapping


def check_required(table: Table, columns: Sequence[Column], mapping: dict[str, str]) -> None:
    if missing := [column.name for column in columns if column.required and column.name not in mapping]:
        cause = _("There is no column for %(missing)s. The file has %(columns)s. Rename one, or choose it.")
        raise BadFile(table.name, cause % {"missing": listing(missing), "columns": listing(table.columns)})


def read_cell(column: Column, text: str, numbers: Numbers) -> Any:
    """Text without its outer spaces, or a number; a blank number is None. `ValueError` if it won't do."""
    if not (text := text.strip()):
        if not column.may_be_blank:
            raise ValueError(_("“%(column)s” is blank.") % {"column": column.name})
        return None if column.numeric else ""
    try:
        return numbers.read(text) if column.numeric else text
    except ValueError as error:
        raise ValueError(f"{excerpt(column.name)}: {error}") from None


def typed_rows(
    table: Table, rows: Iterable[NumberedRow], columns: Sequence[Column], mapping: dict[str, str], decimal: str | None
) -> Iterator[tuple[int, list[Any], list[str]]]:
    """Each row's number, its values for `columns` and its raw cells. Bad rows go to the table's faults."""
    places = [(c, table.columns.index(mapping[c.name]) if c.name in mapping else None) for c in columns]
    numbers = Numbers(decimal)
    for number, cells in rows:
        try:
            values = [read_cell(c, "" if place is None else cells[place], numbers) for c, place in places]
        except ValueError as error:
            table.faults.add(number, str(error))
        else:
            yield number, values, cells
