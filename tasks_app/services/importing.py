"""What all imports share: their rows stay hidden until the whole file is in, then one flag shows them."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from django.db import DatabaseError, InterfaceError, connection

from tasks_app.kinds import kind_of
from tasks_app.models import Item, Job, Project
from tasks_app.services import planning, queue
from tasks_app.services.bulk import delete_in_batches
from tasks_app.services.jobs import Superseded, update_job, writing

ANALYSE_AFTER_ROWS = 5000


def import_whole(job: Job, write: Callable[[], None], finish: Callable[[], None] = lambda: None) -> None:
    """`write` adds rows marked with the job. `finish` changes rows that were there, and is safe to repeat."""
    project = job.project
    assert project
    if not job.visible:
        _discard_hidden(project, but=job if job.attempt == 1 else None)
        job.notices, job.result = [], {}
        try:
            write()
        except Superseded:
            raise
        except Exception:
            with suppress(DatabaseError, InterfaceError):
                _discard_hidden(project)
            raise
        update_job(job, visible=True, notices=job.notices, result=job.result)
    if _rows_added(job) > ANALYSE_AFTER_ROWS:
        _refresh_statistics()
    finish()
    with queue.project_lock(project) as current:
        if kind_of(current).shows_sets or job.result.get("filled"):
            planning.plan_tasks(current)
    queue.enqueue_new(current)
    queue.note_new_evidence(project)


def _discard_hidden(project: Project, but: Job | None = None) -> None:
    """Remove what earlier attempts, and imports that were given up, have left."""
    unclean = project.jobs.filter(visible=False, arguments__has_key="imports", attempt__gt=0)
    unclean = unclean.exclude(result__has_key="discarded").exclude(pk=but.pk if but else 0)
    if jobs := list(unclean.values_list("pk", flat=True)):
        for rows in (project.assignments, project.tasks, project.items, project.workers):
            delete_in_batches(rows.filter(imported_by__in=jobs))
        unclean.filter(state=Job.State.FAILED).update(result={"discarded": True})


def count(job: Job, **numbers: int) -> None:
    before = _rows_added(job)
    for name, number in numbers.items():
        job.result[name] = job.result.get(name, 0) + number
    if before <= ANALYSE_AFTER_ROWS < _rows_added(job):
        _refresh_statistics()


def _rows_added(job: Job) -> int:
    return job.result.get("items", 0) + job.result.get("answers", 0)


def _refresh_statistics() -> None:
    """Until autovacuum comes by, the planner takes the project for empty, and reads all of it for each batch."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE tasks_app_item, tasks_app_task, tasks_app_assignment, tasks_app_worker")


def add_columns(job: Job, columns: Iterable[str], shown: list[str] | None = None) -> None:
    assert job.project
    with queue.project_lock(job.project) as current:
        current.columns = list(dict.fromkeys([*current.columns, *columns]))
        if shown is not None:
            kept = [name for name in current.shown_columns if name not in columns]
            current.shown_columns = list(dict.fromkeys([*shown, *kept]))
        current.save(update_fields=["columns", "shown_columns"])


def save_items(job: Job, items: list[Item]) -> None:
    """For imports of whole `Item` objects; tables go a quicker way."""
    assert job.project
    kind = kind_of(job.project)
    with writing(job):
        Item.objects.bulk_create(items)
        if not kind.shows_sets:
            planning.add_tasks(job.project, [item.pk for item in items if kind.is_ready(item.prepared)], job)
    count(job, items=len(items))
