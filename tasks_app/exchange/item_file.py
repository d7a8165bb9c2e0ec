"""A table of items: which column is the id, which the gold, and what is left as the item's data."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any, NamedTuple

from inference.family import Column
from tasks_app.exchange.columns import match_columns
from tasks_app.exchange.source import ReadOptions, name_key
from tasks_app.exchange.tables import COMMON_NAMES, Table, read_table

ID = Column("id", aliases=("item_id", "task_id", "item", "task"))
EXPLANATION = Column("explanation")
_KNOWN_DATA = ("text", "image", "title", "abstract", "candidates")


class ItemRow(NamedTuple):
    number: int
    key: str
    data: dict[str, str]
    gold: Any
    """The cell's text, until a kind has read it."""
    explanation: str


def content_key(data: Mapping[str, Any]) -> str:
    """An id for an item without one, such that uploading it again adds nothing."""
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:12]


@dataclass
class ItemFile:
    table: Table
    mapping: dict[str, str]

    @property
    def data_columns(self) -> dict[str, str]:
        """The file's name → the stored one. “Text” and “TEXT ” are the `text` that projects show by default."""
        stored: dict[str, str] = {}
        for column in self.table.columns:
            if column not in self.mapping.values() or name_key(column) in ("text", "image"):
                usual = name_key(column) if name_key(column) in _KNOWN_DATA else column
                stored[column] = column if usual in (*self.table.columns, *stored.values()) else usual
        return stored

    def __iter__(self) -> Iterator[ItemRow]:
        position = {column: place for place, column in enumerate(self.table.columns)}
        places = [(name, position[column]) for column, name in self.data_columns.items()]
        roles = [position.get(self.mapping.get(role, "")) for role in ("id", "gold", "explanation")]
        for number, cells in self.table.unchecked_rows():
            data = {name: cells[place] for name, place in places if cells[place]}
            key, gold, explanation = ("" if place is None else cells[place].strip() for place in roles)
            if roles[0] is None:
                key = data.get("image", "").strip() or content_key(data)
            yield ItemRow(number, key, data, gold, explanation)


def read_items(file: IO[bytes], name: str, options: ReadOptions, gold_names: Sequence[str] = ()) -> ItemFile:
    table = read_table(file, name, options, (*COMMON_NAMES, *ID.aliases, *_KNOWN_DATA))
    columns = (ID, Column("gold", aliases=tuple(gold_names)), EXPLANATION)
    return ItemFile(table, match_columns(table, columns, options))
