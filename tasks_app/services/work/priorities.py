"""An item's priority, which is a column of its data. Tasks of a higher priority go out first."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from tasks_app.errors import Invalid
from tasks_app.exchange.errors import excerpt
from tasks_app.exchange.tables.source import normalize_name
from tasks_app.kinds import kind_of
from tasks_app.models import Project, Task
from tasks_app.models.tasks import WORK_BANDS
from tasks_app.services.ops.bulk import as_sql_list

HIGHEST = 100
"""Each worker has cursors for each priority, so there must not be too many."""
_WORDS = {"": 0, "low": -1, "normal": 0, "medium": 0, "high": 1, "urgent": 2}


def find_column(project: Project, columns: Iterable[str] | None = None) -> str:
    """The column that holds the priorities, in whatever letter case. Blank if the items have none."""
    if not project.priority_column:
        return ""
    wanted, names = normalize_name(project.priority_column), project.columns if columns is None else columns
    return next((name for name in names if normalize_name(name) == wanted), "")


def parse(cell: Any) -> int | None:
    """None unless the cell is blank, a whole number within the bounds, or one of the usual words."""
    text = str(cell).strip().casefold().replace("−", "-").replace(",", ".")
    with suppress(ValueError):
        number = float(text)
        return int(number) if number.is_integer() and abs(number) <= HIGHEST else None
    return _WORDS.get(text)


def read(project: Project, data: Mapping[str, Any]) -> int:
    column = find_column(project, data)
    return parse(data.get(column, "")) or 0 if column else 0


def write(project: Project, priority: int) -> dict[str, str]:
    """The column that gives an item this priority."""
    if not project.priority_column:
        raise Invalid(_("This project has no priorities. Name a column for them in its settings."), field="priority")
    return {find_column(project) or project.priority_column: str(priority)}


def warn_of_unreadable(project: Project, rows: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    cells = (data.get(find_column(project, data), "") for data in rows if project.priority_column)
    if unreadable := next((cell for cell in cells if parse(cell) is None), None):
        message = _(
            "A priority such as “%(cell)s” counts as 0. Give a whole number from -%(most)d to %(most)d, or low, "
            "normal, high or urgent."
        )
        yield message % {"cell": excerpt(unreadable), "most": HIGHEST}


def find_outdated(project: Project, tasks: QuerySet[Task]) -> dict[int, int]:
    """By task id, the priority of each task that has another. A set has that of its most urgent item."""
    wanted, stored = defaultdict(list), {}
    lookup = kind_of(project).layout.items_lookup
    for pk, band, priority, data in tasks.values_list("pk", "band", "priority", f"{lookup}__data"):
        # Checks and training tasks are served on their own terms.
        wanted[pk].append(read(project, data or {}) if band in WORK_BANDS else 0)
        stored[pk] = priority
    return {pk: max(each) for pk, each in wanted.items() if max(each) != stored[pk]}


def update(project: Project, tasks: QuerySet[Task]) -> None:
    """Only for tasks that have just got a new place in the queue, which no cursor has passed."""
    by_priority = defaultdict(list)
    for pk, priority in find_outdated(project, tasks if find_column(project) else tasks.exclude(priority=0)).items():
        by_priority[priority].append(pk)
    for priority, ids in by_priority.items():
        Task.objects.filter(pk__in=as_sql_list(ids)).update(priority=priority)


def list_open(project: Project) -> Iterator[int]:
    """The priorities that have open tasks, the highest first. Each costs one step in an index."""
    if not find_column(project):
        yield 0
        return
    with_room = Task.on_record.filter(project=project, taken__lt=F("cap")).order_by("-priority")
    priority: int | None = HIGHEST + 1
    while (priority := with_room.filter(priority__lt=priority).values_list("priority", flat=True).first()) is not None:
        yield priority
