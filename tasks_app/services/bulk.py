"""Many rows at a time, in steps short enough that SQLite never keeps a worker waiting."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from django.db import connection, connections, models

BATCH = 1000
T = TypeVar("T")
_AS_IS = (models.CharField, models.TextField, models.IntegerField, models.FloatField, models.ForeignKey)


def batches(things: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    remaining = iter(things)
    while batch := list(islice(remaining, size)):
        yield batch


def id_batches(rows: models.QuerySet, size: int = BATCH) -> Iterator[list[int]]:
    """The rows' ids in order. No cursor stays open, so the caller may write in between."""
    last = 0
    while ids := list(rows.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True)[:size]):
        yield ids
        last = ids[-1]


def in_order(rows: models.QuerySet, *fields: str, size: int = 5 * BATCH) -> Iterator[list[tuple]]:
    """Batches of `(pk, *fields)`, in order of id and with flat memory."""
    last = 0
    while batch := list(rows.filter(pk__gt=last).order_by("pk").values_list("pk", *fields)[:size]):
        yield batch
        last = batch[-1][0]


def delete_in_batches(rows: models.QuerySet) -> None:
    for ids in id_batches(rows):
        rows.model._base_manager.filter(pk__in=ids).only("pk").delete()


def insert(model: type[models.Model], names: Sequence[str], rows: Sequence[Sequence[Any]], **same: Any) -> list[int]:
    """Like `bulk_create`, which spends most of its time making objects, and returns the new ids in order.

    `names` are the fields that differ between rows. The others come from `same`, or from their defaults.
    """
    fields = {field.attname: field for field in model._meta.concrete_fields if not field.primary_key}
    varying = [_adapter(fields[name]) for name in names]
    fixed = {n: _adapter(f)(same[n] if n in same else f.get_default()) for n, f in fields.items() if n not in names}
    # Most columns are empty in most rows, and a row's parameters are what takes the time.
    literal = {name: {None: "NULL", "": "''"}[value] for name, value in fixed.items() if value in (None, "")}
    shared = {name: value for name, value in fixed.items() if name not in literal}
    quote = connection.ops.quote_name
    columns = ", ".join(quote(str(fields[name].column)) for name in (*names, *shared, *literal))
    marks = f"({', '.join(['%s'] * (len(names) + len(shared)) + list(literal.values()))})"
    ids: list[int] = []
    with connection.cursor() as cursor:
        for batch in batches(rows, 30_000 // len(fields)):
            values: list[Any] = []
            for row in batch:
                values += [adapt(cell) for adapt, cell in zip(varying, row, strict=True)]
                values += shared.values()
            table, tuples = quote(model._meta.db_table), ", ".join([marks] * len(batch))
            cursor.execute(f"INSERT INTO {table} ({columns}) VALUES {tuples} RETURNING id", values)
            ids += sorted(pk for (pk,) in cursor.fetchall())
    return ids


def _adapter(field: models.Field) -> Callable[[Any], Any]:
    if isinstance(field, models.JSONField):
        return lambda value: None if value is None else json.dumps(value, allow_nan=False)
    if isinstance(field, _AS_IS):
        return lambda value: value
    return partial(field.get_db_prep_save, connection=connections["default"])
