"""JSON and JSON Lines as a stream of records, and those records as a table."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any

import ijson
from django.utils.translation import gettext as _

from tasks_app.exchange import limits
from tasks_app.exchange.errors import BadFile, Faults, excerpt
from tasks_app.exchange.source import ReadOptions, Source
from tasks_app.exchange.text import Text

Records = Iterator[tuple[int, Any]]
Events = Iterator[tuple[str, Any]]

_ESCAPES = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..|[\ud800-\udfff]", re.IGNORECASE)
_WRAPPERS = {"data", "items", "rows", "records", "results", "answers", "tasks", "annotations", "documents"}
_decode = json.JSONDecoder(parse_float=Decimal).decode


def json_format(text: Text) -> str | None:
    """“JSON”, “JSON Lines”, or None for other text. The contents count for more than the name."""
    head = text.head(4096).lstrip()
    suffix = text.name.lower().rpartition(".")[2]
    if re.match(r"\[\s*[{\]]", head) or (suffix == "json" and head.startswith("[")):
        return "JSON"
    if re.match(r'\{\s*["}]', head) or suffix in ("json", "jsonl", "ndjson"):
        spread = re.match(r"\{\s*\n", head)
        more_lines = len(list(islice(filter(str.strip, text.lines()), 2))) > 1 if "\n" in head else False
        return "JSON Lines" if not spread and (more_lines or suffix in ("jsonl", "ndjson")) else "JSON"
    return None


def records(text: Text, format: str) -> Records:
    return _lines(text) if format == "JSON Lines" else _document(text)


def read(text: Text, format: str, share: Callable[[], float]) -> Source:
    """Any record may bring a new key, so the file is read twice: first for its columns."""
    columns: dict[str, Any] = {}
    for number, record in records(text, format):
        columns.update(dict.fromkeys(_flat(record, text.name, number)))
        if len(columns) > limits.COLUMNS or number > limits.ROWS:
            break
    flat = ((number, _flat(record, text.name, number)) for number, record in records(text, format))
    rows = ((number, [as_text(record.get(key)) for key in columns]) for number, record in flat)
    header = [key.strip() or f"column {i}" for i, key in enumerate(columns, 1)]
    return Source(format, header, rows, share, ReadOptions(encoding=text.encoding))


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False, default=float)
    return "" if value is None or value != value else str(value)


def _flat(record: Any, name: str, number: int) -> dict[str, Any]:
    """The fields under `data` count as the record's own, as in the API. A bare string is a text."""
    if isinstance(record, str):
        return {"text": record}
    if not isinstance(record, dict):
        cause = _('Each record must be an object, such as {"id": "1", "text": "…"}; this one is %(value)s.')
        raise BadFile(name, cause % {"value": excerpt(as_text(record) or "null")}, number)
    if not isinstance(record.get("data"), dict):
        return record
    outer = {key: value for key, value in record.items() if key != "data"}
    return outer | {f"data.{key}" if key in outer else key: value for key, value in record["data"].items()}


def _lines(text: Text) -> Records:
    faults = Faults(text.name)
    for number, line in enumerate(text.lines(), 1):
        if not line.strip():
            continue
        try:
            record = _decode(line.lstrip("\ufeff"))
            if line.count("[") + line.count("{") > limits.NESTING and _depth(record) > limits.NESTING:
                raise RecursionError
        except RecursionError:
            faults.add(number, _too_deep())
        except (ValueError, ArithmeticError) as error:
            faults.add(number, _invalid(getattr(error, "msg", error)))
        else:
            yield number, record
    faults.raise_any()


def _depth(value: Any) -> int:
    if not isinstance(value, dict | list):
        return 0
    return 1 + max(map(_depth, value.values() if isinstance(value, dict) else value), default=0)


def _document(text: Text) -> Records:
    stream = _Utf8(text)
    events = iter(ijson.basic_parse(stream, multiple_values=True))
    number = 0
    try:
        for number, record in enumerate(_top_level(events), 1):
            stream.since_record = 0
            yield number, record
    except RecursionError:
        raise BadFile(text.name, _too_deep(), number + 1) from None
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        if isinstance(error, BadFile):
            raise
        raise BadFile(text.name, _invalid(str(error).partition("\n")[0]), number + 1) from None


def _top_level(events: Events) -> Iterator[Any]:
    """The members of a list, of a list wrapped as in {"items": […]}, or objects one after another."""
    for event, value in events:
        if event == "start_array":
            yield from _members(events, 1)
        elif event == "start_map":
            record, wrapped = {}, False
            for key in _keys(events):
                inner, value = next(events)
                if inner == "start_array" and key in _WRAPPERS and not wrapped and "id" not in record:
                    wrapped = True
                    yield from _members(events, 1)
                else:
                    record[key] = _value(inner, value, events, 2)
            if not wrapped:
                yield record
        else:
            yield value


def _keys(events: Events) -> Iterator[str]:
    for event, key in events:
        if event == "end_map":
            return
        yield key


def _members(events: Events, depth: int) -> Iterator[Any]:
    for event, value in events:
        if event == "end_array":
            return
        yield _value(event, value, events, depth)


def _value(event: str, value: Any, events: Events, depth: int) -> Any:
    # ijson's own builder has no limit on depth, and its memory grows with the square of it.
    if event not in ("start_map", "start_array"):
        return value
    if depth > limits.NESTING:
        raise RecursionError
    if event == "start_array":
        return list(_members(events, depth + 1))
    return {key: _value(*next(events), events, depth + 1) for key in _keys(events)}


class _Utf8:
    """Feeds ijson. It would turn a lone surrogate into “?”; as a NUL it is refused with its row."""

    def __init__(self, text: Text) -> None:
        text.rewind()
        self.text = text
        self.since_record = 0

    def read(self, size: int) -> bytes:
        chunk = self.text.read(size)
        while "\\" in chunk[-12:] and len(chunk) < limits.RECORD_CHARACTERS and (more := self.text.read(64)):
            chunk += more
        self.since_record += len(chunk)
        if self.since_record > limits.RECORD_CHARACTERS:
            cause = _("A record is longer than the limit of %(limit)s characters.")
            raise BadFile(self.text.name, cause % {"limit": f"{limits.RECORD_CHARACTERS:,}"})
        return _ESCAPES.sub(lambda match: match[1] or r"\u0000", chunk).encode()


def _too_deep() -> str:
    return _("The JSON is nested deeper than the limit of %(limit)s levels.") % {"limit": limits.NESTING}


def _invalid(detail: object) -> str:
    return _("This is not valid JSON (%(detail)s).") % {"detail": excerpt(detail, 100).rstrip(". ")}


def write_lines(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    lines = (encode(dict(zip(columns, row, strict=True))) + "\n" for row in rows)
    while batch := "".join(islice(lines, 2000)):
        yield batch.encode()
