"""The transactions in which services write.

Each attempt at a job has a number, and may write only while the job's row still carries it. Every write that a
job can reach goes through `write_transaction`, which checks that first. A worker that was given up for dead can
therefore do no harm if it comes back.

Locks are taken in one order: the job, the project, its purses, then workers and assignments, then tasks.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from django.db import transaction
from django.utils import timezone

from tasks_app.models import Job, Project

_current_job: ContextVar[Job | None] = ContextVar("current_job", default=None)


class Superseded(Exception):
    """The job was given up, and another attempt may have taken it over."""


@contextmanager
def writing_for(job: Job) -> Iterator[None]:
    """Make every `write_transaction` in the block depend on this attempt still owning its job."""
    token = _current_job.set(job)
    try:
        yield
    finally:
        _current_job.reset(token)


def update_job(job: Job, **fields: Any) -> None:
    """Save the fields and a sign of life, or raise `Superseded`."""
    this_attempt = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempt=job.attempt)
    if not this_attempt.update(touched_at=timezone.now(), **fields):
        raise Superseded
    for name, value in fields.items():
        setattr(job, name, value)


@contextmanager
def write_transaction() -> Iterator[None]:
    """Open a transaction. Within a job it also locks the job's row, so the job cannot be given up halfway."""
    with transaction.atomic():
        if job := _current_job.get():
            update_job(job)
        yield


@contextmanager
def project_lock(project: Project) -> Iterator[Project]:
    """Open a transaction and yield the project as it is now. SQLite needs no row lock: its writers take turns."""
    with write_transaction():
        yield Project.objects.select_for_update(no_key=True).get(pk=project.pk)
