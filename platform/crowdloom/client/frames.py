"""Data frames as the JSON Lines that the server reads, and back."""

import datetime
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from crowdloom.client.errors import Invalid

LARGEST_EXACT_FLOAT = 2**53


class Chunk(NamedTuple):
    start: int
    stop: int
    lines: bytes


def to_plain(value: Any) -> Any:
    """The value in JSON's types. What is missing becomes None."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float | np.floating):
        # Through its text, a 32-bit 0.1 stays 0.1.
        number = float(str(value))
        if not math.isfinite(number):
            return None if math.isnan(number) else str(number)
        # One missing value turns a whole column of ids into floats.
        return int(number) if number.is_integer() and abs(number) <= LARGEST_EXACT_FLOAT else number
    if isinstance(value, Mapping):
        return {str(key): to_plain(each) for key, each in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(to_plain, value), key=str)
    if isinstance(value, list | tuple | range | np.ndarray | pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        return [to_plain(each) for each in value]
    if pd.isna(value) is True:
        return None
    if isinstance(value, np.datetime64 | datetime.datetime):
        moment = pd.Timestamp(value)
        return (moment.date() if moment.tz is None and moment == moment.normalize() else moment).isoformat()
    if isinstance(value, bytes):
        raise Invalid("Bytes cannot be sent as a value. Decode them, or send files with add_files.")
    return value.item() if isinstance(value, np.integer | np.bool_) and value.dtype.kind != "m" else str(value)


def prepare(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with texts as column names, and with its index among the columns if that has a name."""
    if not isinstance(frame, pd.DataFrame):
        raise Invalid(f"Give a pandas DataFrame, not a {type(frame).__name__}.")
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    frame = frame.set_axis([str(name) for name in frame.columns], axis=1)
    if frame.columns.has_duplicates:
        raise Invalid(f"The frame has more than one column called “{frame.columns[frame.columns.duplicated()][0]}”.")
    if len(frame) and not len(frame.columns):
        raise Invalid("The frame has no columns.")
    return frame


def write_lines(frame: pd.DataFrame) -> Iterator[bytes]:
    """A line for each row of a prepared frame."""
    names = list(frame.columns)
    # Iterating a column of 32-bit floats would widen them.
    columns = [column.to_numpy() if column.dtype == np.float32 else column for _name, column in frame.items()]
    for row in zip(*columns, strict=True):
        yield json.dumps(dict(zip(names, map(_to_cell, row), strict=True))).encode() + b"\n"


def split(frame: pd.DataFrame, most_rows: int, most_bytes: int) -> Iterator[Chunk]:
    start, size, lines = 0, 0, list[bytes]()
    for number, line in enumerate(write_lines(frame), 1):
        lines.append(line)
        size += len(line)
        if len(lines) >= most_rows or size >= most_bytes or number == len(frame):
            yield Chunk(start, number, b"".join(lines))
            start, size, lines = number, 0, []


def read_lines(lines: Iterable[bytes]) -> pd.DataFrame:
    """Not `pandas.read_json`, which would turn the id 007 into a number."""
    return pd.DataFrame([json.loads(line) for line in lines])


def _to_cell(value: Any) -> Any:
    """An object goes as its text, or the server would spread a column called `data` over several."""
    plain = to_plain(value)
    return json.dumps(plain, ensure_ascii=False) if isinstance(plain, dict) else plain
