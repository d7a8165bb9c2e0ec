"""Background work. A job's row is the truth; a Celery message only wakes a worker to look at it.

A job shows all its work in one transaction, which sets `Job.visible`. Until then it may fail, and nobody has seen
anything of it. After that it is tried again until it has finished what remains, which must be safe to repeat.
"""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from time import monotonic, sleep
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import DatabaseError, IntegrityError, InterfaceError, OperationalError, connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from inference.family import InferenceError, Progress
from tasks_app.errors import Refusal
from tasks_app.exchange.errors import BadFile
from tasks_app.models import Job, Project, User
from tasks_app.models.webhooks import Event
from tasks_app.services.ops import broker, disk
from tasks_app.services.ops.files import list_uploads
from tasks_app.services.ops.locking import Superseded, update_job, writing_for
from tasks_app.services.ops.webhooks import outbox

MOST_ATTEMPTS = 3
MOST_ATTEMPTS_ONCE_VISIBLE = 20
UNATTENDED = timedelta(seconds=8)
logger = logging.getLogger(__name__)

Handler = Callable[[Job], None]
HANDLERS: dict[str, Handler] = {}


def job_handler(name: str) -> Callable[[Handler], Handler]:
    """Register a function that does a job. Rows store the name, so it must never change; the function may move."""

    def register(handler: Handler) -> Handler:
        HANDLERS[name] = handler
        return handler

    return register


def start_job(project: Project | None, user: User | None, title: str, handler: Handler, **arguments: Any) -> Job:
    (name,) = (name for name, registered in HANDLERS.items() if registered is handler)
    job = Job.objects.create(
        project=project,
        user=user,
        title=title[:300],
        handler=name,
        arguments=arguments,
        language=translation.get_language() or settings.LANGUAGE_CODE,
    )
    transaction.on_commit(partial(wake_worker, job.pk))
    return job


def wake_worker(job_id: int) -> None:
    broker.send_task("crowdloom.run_job", job_id)


def run_job(job_id: int) -> None:
    """Run the job if it is its turn. Safe to call at any time, any number of times."""
    job = _claim(job_id)
    if job is None:
        return
    with _heartbeat(job), translation.override(job.language), writing_for(job), suppress(Superseded):
        try:
            HANDLERS[job.handler](job)
        except (Refusal, BadFile, InferenceError) as error:
            _end_with_error(job, str(error))
        except Superseded:
            raise
        except Exception as error:
            if isinstance(error, OperationalError | InterfaceError) and not disk.is_disk_full(error):
                raise  # The database is away. The sweep will find the job again.
            logger.exception("Job %s failed", job.pk)
            _end_with_error(job, _describe_failure(error))
        else:
            update_job(job, state=Job.State.DONE, progress=1, finished_at=timezone.now(), notices=job.notices)
            _delete_uploads(job)
    if (following := _unfinished_jobs_of_project(job).first()) and following.pk != job.pk:
        wake_worker(following.pk)


def _describe_failure(error: Exception) -> str:
    if disk.is_disk_full(error):
        return str(disk.DiskFull())
    message = _("This failed unexpectedly (%(error)s). Try again; the server's log has the details.")
    return message % {"error": type(error).__name__}


def describe_error(job: Job) -> str:
    """What went wrong, or holds the job up. On a full disk, not even its failure can be written to its row."""
    if job.error or job.is_finished or disk.database_has_room():
        return job.error
    return _("The server's disk is full, which holds this up. Tell your admin.")


def _end_with_error(job: Job, error: str) -> None:
    this_attempt = Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempt=job.attempt)
    _fail(this_attempt.filter(visible=False), error)
    _retry_visible(this_attempt)


def _fail(running: QuerySet[Job], error: str) -> None:
    for job in running.all():
        with transaction.atomic():
            failed = running.filter(pk=job.pk).update(state=Job.State.FAILED, error=error, finished_at=timezone.now())
            if failed and job.project_id:
                facts = {"job": job.pk, "title": job.title, "error": error}
                outbox.announce(job.project_id, [outbox.Message(Event.JOB_FAILED, facts)])


def _retry_visible(running: QuerySet[Job]) -> None:
    """Queue again the jobs whose work already shows. One that can never finish must not block its project."""
    visible = running.filter(visible=True)
    error = _("The changes were stored, but the last steps kept failing. Do the same again to complete them.")
    hopeless = visible.filter(attempt__gte=MOST_ATTEMPTS_ONCE_VISIBLE)
    hopeless.update(state=Job.State.DONE, error=error, finished_at=timezone.now())
    visible.update(state=Job.State.QUEUED)


def _delete_uploads(job: Job) -> None:
    """Only once the job is done, since a further attempt would need them."""
    for upload in list_uploads(job):
        default_storage.delete(upload["path"])


def wait_for_job(job: Job) -> Job:
    """For commands: run the job, and those ahead of it, unless a worker gets to them first. Return it finished."""
    while first := _unfinished_jobs_of_project(job).filter(pk__lte=job.pk).first():
        run_job(first.pk)
        if _unfinished_jobs_of_project(job).filter(pk=first.pk).exists():
            sleep(0.2)
            requeue_lost_jobs()
    job.refresh_from_db()
    return job


def _unfinished_jobs_of_project(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(project=job.project_id, state__in=Job.UNFINISHED).order_by("pk")


def _claim(job_id: int) -> Job | None:
    """A project's jobs run one at a time, in the order in which they were asked for."""
    job = Job.objects.filter(pk=job_id, state=Job.State.QUEUED).first()
    if job is None or _unfinished_jobs_of_project(job).filter(pk__lt=job.pk).exists():
        return None
    now, waiting = timezone.now(), Job.objects.filter(pk=job_id, state=Job.State.QUEUED, attempt=job.attempt)
    with suppress(IntegrityError), transaction.atomic():
        if waiting.update(state=Job.State.RUNNING, attempt=F("attempt") + 1, touched_at=now, started_at=now):
            return Job.objects.select_related("project", "user").get(pk=job_id)
    return None


def track_progress(job: Job, start: float = 0, end: float = 1) -> Progress:
    due = 0.0

    def report(share: float) -> None:
        nonlocal due
        if monotonic() >= due:
            update_job(job, progress=max(job.progress, start + min(share, 1) * (end - start)))
            due = monotonic() + 0.5

    return report


@contextmanager
def _heartbeat(job: Job) -> Iterator[None]:
    stopped = threading.Event()

    def beat() -> None:
        while not stopped.wait(settings.JOB_SILENCE_SECONDS / 5):
            with suppress(Superseded, DatabaseError, InterfaceError):
                update_job(job)
            connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stopped.set()


def requeue_lost_jobs() -> None:
    """Find the jobs whose worker died or whose message was lost."""
    now = timezone.now()
    silence = timedelta(seconds=settings.JOB_SILENCE_SECONDS)
    silent = Job.objects.filter(state=Job.State.RUNNING, touched_at__lt=now - silence)
    error = _("The background worker stopped three times in the middle of this. It may be short of memory.")
    if silent.exists():
        _retry_visible(silent)
        unseen = silent.filter(visible=False)
        _fail(unseen.filter(attempt__gte=MOST_ATTEMPTS), error)
        unseen.update(state=Job.State.QUEUED)
    for job in Job.objects.filter(state=Job.State.QUEUED, touched_at__lt=now - silence / 6):
        Job.objects.filter(pk=job.pk, state=Job.State.QUEUED).update(touched_at=now)
        wake_worker(job.pk)


def is_unattended(job: Job) -> bool:
    """Whether the job has waited for a while although no worker is busy."""
    waited = job.state == Job.State.QUEUED and job.created_at < timezone.now() - UNATTENDED
    return waited and not Job.objects.filter(state=Job.State.RUNNING).exists() and disk.database_has_room()
