"""Many rows at a time, in steps short enough that SQLite never keeps a worker waiting."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import islice
from operator import attrgetter, itemgetter
from typing import Any, TypeVar

from django.core.exceptions import FieldDoesNotExist
from django.db import connection, connections, models, transaction
from django.db.models.expressions import RawSQL

from tasks_app.services.ops.locking import write_transaction

BATCH = 1000
ANALYSE_AFTER_ROWS = 5000
_CONTENTS = {"token", "data", "prepared", "features", "answer", "context", "cursors", "rows", "probabilities"}
T = TypeVar("T")
Model = TypeVar("Model", bound=models.Model)
_AS_IS = (models.CharField, models.TextField, models.IntegerField, models.FloatField, models.ForeignKey)


def batches(things: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    remaining = iter(things)
    while batch := list(islice(remaining, size)):
        yield batch


def as_sql_list(values: Collection[Any]) -> RawSQL:
    """Wrap ids or texts for an `__in` lookup. Django takes longer to inspect a plain list than the query takes."""
    return RawSQL(", ".join(["%s"] * len(values)) or "NULL", list(values))


def _page_by_id(rows: models.QuerySet, size: int, get_id: Callable[[Any], int]) -> Iterator[list[Any]]:
    """Yield the rows in batches, in order of id. No cursor stays open, so the caller may write in between."""
    last_id = 0
    while batch := list(rows.filter(pk__gt=last_id).order_by("pk")[:size]):
        last_id = get_id(batch[-1])
        yield batch


def id_batches(rows: models.QuerySet, size: int = BATCH) -> Iterator[list[int]]:
    return _page_by_id(rows.values_list("pk", flat=True), size, int)


def row_batches(rows: models.QuerySet, *fields: str, size: int = 5 * BATCH) -> Iterator[list[tuple]]:
    """Yield batches of `(pk, *fields)`."""
    return _page_by_id(rows.values_list("pk", *fields), size, itemgetter(0))


def object_batches(rows: models.QuerySet[Model], size: int = BATCH) -> Iterator[list[Model]]:
    return _page_by_id(rows, size, attrgetter("pk"))


def delete_in_batches(rows: models.QuerySet) -> None:
    for ids in id_batches(rows):
        with write_transaction():
            rows.model._base_manager.filter(pk__in=ids).only("pk").delete()


def analyse(*tables: type[models.Model]) -> None:
    """Tell PostgreSQL's planner of many new rows, but not of the columns that take long to sort and decide no plan."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            for table in (each._meta for each in tables):
                columns = ", ".join(f'"{each.column}"' for each in table.concrete_fields if each.name not in _CONTENTS)
                cursor.execute(f"ANALYZE {table.db_table} ({columns})")


@contextmanager
def reading_by_index() -> Iterator[None]:
    """Keep PostgreSQL from reading whole tables, for queries about one person's rows in many projects.

    It takes each of a person's workers for as busy as the average one, and so expects a large part of the table.
    """
    if connection.vendor != "postgresql":
        yield
        return
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL enable_seqscan = off")
        yield


def insert(model: type[models.Model], names: Sequence[str], rows: Sequence[Sequence[Any]], **same: Any) -> list[int]:
    """Insert rows, and return their ids in order. `bulk_create` would spend most of its time making objects.

    `names` are the fields that differ between rows. The others come from `same`, or from their defaults.
    """
    fields, columns, shared = _list_columns(model, names, same)
    write = _insert_as_json if connection.vendor == "postgresql" else _insert_one_by_one
    ids: list[int] = []
    for batch in batches(rows, 5 * BATCH):
        ids += write(model._meta.db_table, columns, fields, batch, shared)
    return ids


def insert_selected(model: type[models.Model], names: Sequence[str], rows: models.QuerySet, **same: Any) -> None:
    """Like `insert`, from a `values_list` whose rows never leave the database."""
    _fields, columns, shared = _list_columns(model, names, same)
    source, parameters = rows.query.sql_with_params()
    with connection.cursor() as cursor:
        values = "source.*" + ", %s" * len(shared)
        sql = f"INSERT INTO {model._meta.db_table} ({columns}) SELECT {values} FROM ({source}) source"
        cursor.execute(sql, [*shared, *parameters])


def _list_columns(
    model: type[models.Model], names: Sequence[str], same: dict[str, Any]
) -> tuple[list[models.Field], str, list[Any]]:
    """The named fields, SQL for their columns and then all others, and the others' values."""
    fields = {field.attname: field for field in model._meta.concrete_fields if not field.primary_key}
    if unknown := {*names, *same} - fields.keys():
        raise FieldDoesNotExist(f"{model.__name__} has no field called {', '.join(sorted(unknown))}")
    fixed = {name: same[name] if name in same else f.get_default() for name, f in fields.items() if name not in names}
    shared = [fields[name].get_db_prep_save(value, connection) for name, value in fixed.items()]
    columns = ", ".join(connection.ops.quote_name(str(fields[name].column)) for name in (*names, *fixed))
    return [fields[name] for name in names], columns, shared


def _insert_as_json(table: str, columns: str, fields: list[models.Field], rows: list, shared: list) -> list[int]:
    """Send the rows as one JSON text, which is far quicker to write and to parse than as many parameters."""
    values = ", ".join([_json_cell_sql(field, place) for place, field in enumerate(fields)] + ["%s"] * len(shared))
    source = "jsonb_array_elements(%s) WITH ORDINALITY AS rows (value, place)"
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {table} ({columns}) SELECT {values} FROM {source} ORDER BY place RETURNING id",
            [*shared, json.dumps(rows, allow_nan=False, default=str, check_circular=False, separators=(",", ":"))],
        )
        return sorted(pk for (pk,) in cursor.fetchall())


def _json_cell_sql(field: models.Field, place: int) -> str:
    if isinstance(field, models.JSONField):
        return f"NULLIF(value -> {place}, 'null')"
    # A cast to a text of limited length would cut a long one short, where the column refuses it.
    return f"(value ->> {place})" + ("" if isinstance(field, models.CharField) else f"::{field.db_type(connection)}")


def _insert_one_by_one(table: str, columns: str, fields: list[models.Field], rows: list, shared: list) -> list[int]:
    """Insert on SQLite. It has one writer at a time, so the newest ids are these rows'."""
    adapters, marks = [_make_adapter(field) for field in fields], ", ".join(["%s"] * (len(fields) + len(shared)))
    values = [[adapt(cell) for adapt, cell in zip(adapters, row, strict=True)] + shared for row in rows]
    with transaction.atomic(savepoint=False), connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {table} ({columns}) VALUES ({marks})", values)
        cursor.execute(f"SELECT id FROM {table} ORDER BY id DESC LIMIT %s", [len(rows)])
        return sorted(pk for (pk,) in cursor.fetchall())


def _make_adapter(field: models.Field) -> Callable[[Any], Any]:
    if isinstance(field, models.JSONField):
        return lambda value: None if value is None else json.dumps(value, allow_nan=False)
    if isinstance(field, _AS_IS):
        return lambda value: value
    return partial(field.get_db_prep_save, connection=connections["default"])
