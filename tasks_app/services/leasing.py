"""Handing a worker their next task. `queue.py` describes the order, and the locks."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Exists, F, OuterRef, Subquery
from django.db.models.expressions import RawSQL
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from tasks_app.errors import Conflict, Denied
from tasks_app.kinds import kind_of
from tasks_app.models import Assignment, Band, Job, Project, Task, User, Worker
from tasks_app.models.tasks import WORK_BANDS
from tasks_app.services import onboarding, queue, runs
from tasks_app.services.membership import join

MOST_TRIES = 50
RETRY_SECONDS = 5
MOST_COUNTED = 1000

# The scalar subquery keeps PostgreSQL walking the queue's index; NOT EXISTS would let it choose a hash join.
_HEAD_OF_BAND = """(
    SELECT t.id FROM tasks_app_task t
    WHERE t.project_id = %s AND t.band = %s AND t.taken < t.cap AND t.sequence >= %s AND COALESCE(
        (SELECT a.state FROM tasks_app_assignment a WHERE a.task_id = t.id AND a.worker_id = %s), 'expired'
    ) = 'expired'
    ORDER BY t.sequence LIMIT 1
)"""
_SEEN_BEFORE = "SELECT a.id FROM tasks_app_assignment a WHERE a.task_id = tasks_app_task.id AND a.worker_id = %s"


@dataclass(frozen=True)
class NoTask:
    retry_after: int | None = None
    """In seconds, when more may come."""


class PlaceTaken(Exception):
    """Someone else was quicker."""


class BudgetSpent(Exception):
    pass


def next_assignment(user: User, project_id: int) -> Assignment | NoTask:
    """The worker's present lease, or a new one. Raises `Project.DoesNotExist` unless they may work there."""
    for _try in range(MOST_TRIES):
        worker = _worker_with_leases(user, project_id)
        if worker is None:
            join(Project.objects.worked_by(user).get(pk=project_id), user)
        elif worker.anyone_overdue:
            queue.expire_leases(worker.project)
        elif worker.lease:
            return Assignment.objects.select_related("project", "task__item").get(pk=worker.lease)
        else:
            try:
                return _lease(worker)
            except (PlaceTaken, IntegrityError):
                continue
            except BudgetSpent:
                return _no_task(worker)
    return NoTask(1)


def _worker_with_leases(user: User, project_id: int) -> Any:
    leases = Assignment.objects.filter(state=Assignment.State.LEASED)
    workers = Worker.objects.select_related("project", "invite").annotate(
        lease=Subquery(leases.filter(worker=OuterRef("pk")).values("pk")),
        anyone_overdue=Exists(leases.filter(project=project_id, expires_at__lte=timezone.now())),
    )
    return next(iter(workers.filter(user=user, project=project_id, project__deleted_at=None)), None)


def check_may_work(worker: Worker) -> None:
    if worker.status != Worker.Status.ACTIVE:
        message = _("Your work on this project is on hold. %(reason)s") % {
            "reason": worker.status_reason and _(worker.status_reason)
        }
        raise Denied(message.strip(), code="worker_paused")
    if not worker.project.is_open:
        raise Conflict(_("This project is not open for answers now."), code="not_open")


def _lease(worker: Worker) -> Assignment | NoTask:
    check_may_work(worker)
    if reached_limit(worker):
        return NoTask()
    task, purpose = _find_task(worker)
    if task is None:
        Worker.objects.filter(pk=worker.pk).update(cursors=worker.cursors)
        return _no_task(worker)
    project, now = worker.project, timezone.now()
    terms = {
        "state": Assignment.State.LEASED,
        "purpose": purpose,
        "context": kind_of(project).arrange(task.items, worker.pk),
        "started_at": now,
        "expires_at": now + timedelta(seconds=project.time_limit_seconds),
        "reward": project.reward,
    }
    assignment = Assignment(pk=task.seen_before, project=project, task=task, worker=worker, **terms)
    with transaction.atomic():
        take_place(worker, task.pk, cursors=worker.cursors, leases_taken=F("leases_taken") + 1)
        if not task.seen_before:
            assignment.save(force_insert=True)
        elif not Assignment.objects.filter(pk=assignment.pk, state=Assignment.State.EXPIRED).update(**terms):
            raise PlaceTaken
    return assignment


def take_place(worker: Worker, task_id: int, **worker_changes: Any) -> None:
    """Within a transaction. Each limit is the condition of an UPDATE, so the database enforces it."""
    if worker.project.budget is not None:
        affordable = Project.objects.filter(pk=worker.project_id).exclude(budget__lte=F("budget_used"))
        if not affordable.update(budget_used=F("budget_used") + 1):
            raise BudgetSpent
    active = Worker.objects.filter(pk=worker.pk, status=Worker.Status.ACTIVE)
    if not active.update(status=Worker.Status.ACTIVE, **worker_changes):
        raise PlaceTaken
    if not Task.objects.filter(pk=task_id, taken__lt=F("cap")).update(taken=F("taken") + 1):
        raise PlaceTaken


def reached_limit(worker: Worker) -> bool:
    limit = worker.invite.task_limit if worker.invite else None
    if limit is None or worker.leases_taken < limit:
        return False
    return worker.assignments.filter(state__in=Assignment.ANSWERED).count() >= limit


def _find_task(worker: Worker) -> tuple[Any, Assignment.Purpose]:
    if worker.stage == Worker.Stage.TRAINING:
        if task := _first_task(worker, [Band.TRAINING]):
            return task, Assignment.Purpose.TRAINING
        onboarding.end_training(worker)
    if worker.stage == Worker.Stage.TEST:
        if onboarding.test_goes_on(worker) and (task := _first_task(worker, [Band.GOLD])):
            return task, Assignment.Purpose.TEST
        onboarding.mark_test(worker)
        check_may_work(worker)
    task = _first_task(worker, WORK_BANDS, check_first=_is_due_a_check(worker))
    return task, Assignment.Purpose.CHECK if task and task.band == Band.GOLD else Assignment.Purpose.WORK


def _is_due_a_check(worker: Worker) -> bool:
    """By a lot that the worker cannot foresee. Checks come twice as often at first, to learn about them soon."""
    share = worker.project.gold_share * (2 if worker.leases_taken < 30 else 1)
    return share > 0 and salted_hmac("check", f"{worker.pk} {worker.leases_taken}").digest()[0] < 256 * min(share, 0.5)


def _first_task(worker: Worker, bands: Any, check_first: bool = False) -> Any:
    """The first task of the first band that has one for this worker. Moves `worker.cursors`, in memory."""

    def head(band: Band) -> list[int]:
        return [worker.project_id, int(band), worker.cursors.get(str(band), 0), worker.pk]

    sql, values = (f"COALESCE({', '.join([_HEAD_OF_BAND] * len(bands))}, NULL)", [v for b in bands for v in head(b)])
    if check_first:
        # A check is served only in place of real work, so a finished project pays for none.
        sql = f"SELECT COALESCE({_HEAD_OF_BAND}, work.id) FROM (SELECT {sql} AS id) work WHERE work.id IS NOT NULL"
        values = head(Band.GOLD) + values
    tasks = Task.objects.select_related("item").annotate(seen_before=RawSQL(_SEEN_BEFORE, [worker.pk]))
    task = next(iter(tasks.filter(pk=RawSQL(sql, values))), None)
    for band in bands:
        if task and task.band in (band, Band.GOLD):
            break
        # Everything up to the sequence that was read before the search had been committed, and was searched.
        worker.cursors[str(band)] = worker.project.last_sequence + 1
    if task:
        worker.cursors[str(task.band)] = task.sequence
    return task


def _no_task(worker: Worker) -> NoTask:
    project = worker.project
    done = Assignment.objects.filter(task=OuterRef("task"), worker=worker).exclude(state=Assignment.State.EXPIRED)
    held = project.assignments.filter(~Exists(done), state=Assignment.State.LEASED, task__band__in=WORK_BANDS)
    busy = project.jobs.filter(state__in=Job.UNFINISHED, run=None)
    if held.exists() or busy.exists() or (project.adaptive and runs.is_out_of_date(project)):
        return NoTask(min(RETRY_SECONDS, project.time_limit_seconds))
    return NoTask()


def tasks_left(project: Project, worker: Worker | None) -> int:
    """Up to `MOST_COUNTED`."""
    tasks = queue.open_tasks(project)
    if worker:
        done = Assignment.objects.filter(task=OuterRef("pk"), worker=worker)
        tasks = tasks.filter(~Exists(done.exclude(state__in=[Assignment.State.EXPIRED, Assignment.State.LEASED])))
    return tasks[:MOST_COUNTED].count()
