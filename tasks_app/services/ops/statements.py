"""SQL for the few statements that run for every answer. The ORM takes longer to write them than to run them.

PostgreSQL, too, takes longer to plan them than to run them, so each connection keeps them prepared.
Values are named, as in `%(now)s`.
"""

import hashlib
import json
import re
from collections import Counter
from contextlib import suppress
from datetime import datetime
from functools import cache, cached_property
from select import select
from time import monotonic
from typing import Any
from weakref import WeakKeyDictionary

from django.db import DEFAULT_DB_ALIAS, connection, connections, models
from django.db.backends.signals import connection_created
from django.db.models.base import ModelState
from django.dispatch import receiver

USES_PER_PLAN = 300
"""A plan that was made while a table was small must not stay once it is large."""
TRUSTED_SECONDS = 1
_LARGEST_ID = 2**63 - 1
_NAMED_VALUE = re.compile(r"%\((\w+)\)s")
_uses_by_connection: WeakKeyDictionary[Any, Counter[str]] = WeakKeyDictionary()
_last_requests: WeakKeyDictionary[Any, float] = WeakKeyDictionary()


@receiver(connection_created)
def _switch_off_compiling(connection: Any, **_details: Any) -> None:
    """PostgreSQL compiles any query that it expects to be costly, which adds half a second to some pages."""
    if connection.vendor == "postgresql":
        with connection.connection.cursor() as cursor:
            cursor.execute("SET jit = off")


def _adapt_value(value: Any) -> Any:
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    return json.dumps(value) if isinstance(value, dict) else value


def execute(sql: str, /, **values: Any) -> tuple | None:
    """The first row. An UPDATE tells whether its condition held by RETURNING something."""
    if any(isinstance(value, int) and abs(value) > _LARGEST_ID for value in values.values()):
        return None  # No row can have such an id.
    database: Any = connections[DEFAULT_DB_ALIAS]
    if database.vendor == "postgresql" and database.connection and not database.health_check_done:
        # Django would try the connection with a query of its own, once for each request.
        database.health_check_done = _is_plainly_alive(database.connection)
    with database.cursor() as cursor:
        # Django's own sign of a pooler that may give each transaction another session.
        if database.vendor == "postgresql" and not database.settings_dict.get("DISABLE_SERVER_SIDE_CURSORS"):
            sql = _prepare(database, sql)
        cursor.execute(sql, {name: _adapt_value(value) for name, value in values.items()})
        return next(iter(cursor.fetchall()), None)


def _is_plainly_alive(raw: Any) -> bool:
    """Whether it served a request just now, and has heard nothing since, as it would from a server that stops."""
    last, _last_requests[raw] = _last_requests.get(raw), monotonic()
    if last and monotonic() < last + TRUSTED_SECONDS and not raw.closed:
        with suppress(ValueError):  # Its number is too high for `select`.
            return not select([raw], [], [], 0)[0]
    return False


def _prepare(database: Any, sql: str) -> str:
    """Return the statement that runs the prepared one."""
    name, definition, call = _write_prepared(sql)
    uses = _uses_by_connection.setdefault(database.connection, Counter())
    if not uses[name] % USES_PER_PLAN:
        with database.wrap_database_errors, database.connection.cursor() as cursor:
            if uses[name]:
                cursor.execute(f"DEALLOCATE {name}")
                del uses[name]
            cursor.execute(definition)
    uses[name] += 1
    return call


@cache
def _write_prepared(sql: str) -> tuple[str, str, str]:
    """The name, the PREPARE and the EXECUTE, whose comment tells a reader of the server's log what it does."""
    name, values = f"crowdloom_{hashlib.sha256(sql.encode()).hexdigest()[:16]}", sorted({*_NAMED_VALUE.findall(sql)})
    numbered = _NAMED_VALUE.sub(lambda found: f"${values.index(found[1]) + 1}", sql).replace("%%", "%")
    arguments = f"({', '.join(f'%({value})s' for value in values)})" if values else ""
    gist = " ".join(re.findall(r"^\w+|\btasks_app_\w+", sql.strip())[:2])
    return name, f"PREPARE {name} AS {numbered}", f"EXECUTE {name}{arguments} /* {gist} */"


def skip_locked() -> str:
    """The end of a SELECT that locks its row, and passes over those that others hold. SQLite's writers take turns."""
    return "FOR NO KEY UPDATE SKIP LOCKED" if connection.features.has_select_for_update_skip_locked else ""


def insert_one(row: models.Model) -> None:
    """Store a new row, as `save` would."""
    fields, sql = _write_insert(type(row))
    database = connections[DEFAULT_DB_ALIAS]
    made = execute(sql, **{each.attname: _prepare_cell(each, getattr(row, each.attname), database) for each in fields})
    assert made
    row.pk, row._state.adding, row._state.db = made[0], False, DEFAULT_DB_ALIAS


def _prepare_cell(field: models.Field, value: Any, database: Any) -> Any:
    return None if value is None else field.get_db_prep_save(value, database)


@cache
def _write_insert(model: type[models.Model]) -> tuple[list[models.Field], str]:
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns = ", ".join(f'"{field.column}"' for field in fields)
    values = ", ".join(f"%({field.attname})s" for field in fields)
    return fields, f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({values}) RETURNING id"


class Select:
    """Reads whole models, by their aliases in the SQL, where `{}` stands for their columns. Others may follow."""

    def __init__(self, sql: str, **aliases: type[models.Model]) -> None:
        self._sql, self._aliases = sql, aliases

    @cached_property
    def sql(self) -> str:
        fields = [(alias, field) for alias, model in self._aliases.items() for field in model._meta.concrete_fields]
        return self._sql.format(", ".join(f'{alias}."{field.column}"' for alias, field in fields))

    @cached_property
    def converters(self) -> list[tuple[int, Any, Any]]:
        columns = [field.cached_col for model in self._aliases.values() for field in model._meta.concrete_fields]
        return [
            (place, convert, column)
            for place, column in enumerate(columns)
            for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
        ]

    @cached_property
    def _names(self) -> list[tuple[type[models.Model], list[str]]]:
        return [(model, [field.attname for field in model._meta.concrete_fields]) for model in self._aliases.values()]

    def first(self, **values: Any) -> list[Any] | None:
        """The models, with None for one that an outer join did not find, and then the other columns."""
        if not (row := list(execute(self.sql, **values) or ())):
            return None
        database = connections[DEFAULT_DB_ALIAS]
        for place, convert, column in self.converters:
            if row[place] is not None:
                row[place] = convert(row[place], column, database)
        found = []
        for model, names in self._names:
            own, row = row[: len(names)], row[len(names) :]
            found.append(None if own[0] is None else _build_model(model, names, own))
        return found + row


def _build_model(model: type[models.Model], names: list[str], values: list[Any]) -> models.Model:
    """As unpickling does. `from_db` sets the fields one by one, and sends signals that nothing here listens to."""
    built, state = model.__new__(model), ModelState()
    state.adding, state.db = False, DEFAULT_DB_ALIAS
    vars(built).update(zip(names, values, strict=True), _state=state)
    return built
