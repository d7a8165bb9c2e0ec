"""Handing a worker their next task. `queue.py` describes the order."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from tasks_app.errors import Conflict
from tasks_app.kinds import kind_of
from tasks_app.models import Assignment, Band, Item, Job, Project, Task, User, Worker
from tasks_app.models.tasks import WORK_BANDS
from tasks_app.services.ops.statements import Select, execute, insert_one, skip_locked
from tasks_app.services.work import budget, onboarding, priorities, queue, routing
from tasks_app.services.work.allowance import check_consent, has_reached_limit
from tasks_app.services.work.budget import BudgetSpent, MustWait
from tasks_app.services.work.freshness import has_new_evidence
from tasks_app.services.work.joining import check_not_on_hold, join
from tasks_app.services.work.suggestions import suggest

MOST_TRIES = 50
RETRY_SECONDS = 5
MOST_COUNTED = 1000

_WORKER = Select(
    """SELECT {},
        (SELECT id FROM tasks_app_assignment WHERE worker_id = w.id AND state = 'leased'),
        EXISTS (
            SELECT 1 FROM tasks_app_assignment
            WHERE project_id = %(project)s AND state = 'leased' AND expires_at <= %(now)s
        )
    FROM tasks_app_worker w JOIN tasks_app_project p ON p.id = w.project_id
    WHERE w.user_id = %(user)s AND p.id = %(project)s AND p.deleted_at IS NULL""",
    w=Worker,
    p=Project,
)
# The scalar subquery keeps PostgreSQL walking the queue's index; NOT EXISTS would let it choose a hash join.
_HEAD_OF_BAND = """(
    SELECT t.id FROM tasks_app_task t
    WHERE t.project_id = %(project)s AND t.priority = %(priority_{band:d})s AND t.band = {band:d}
    AND t.taken < t.cap AND t.sequence >= %(cursor_{band:d})s
    AND COALESCE(
        (SELECT a.state FROM tasks_app_assignment a WHERE a.task_id = t.id AND a.worker_id = %(worker)s), 'expired'
    ) = 'expired'
    ORDER BY t.sequence LIMIT 1 {lock}
)"""
_TASK_WITH_ID = """SELECT {}, (SELECT id FROM tasks_app_assignment WHERE task_id = task.id AND worker_id = %(worker)s)
    FROM tasks_app_task task LEFT JOIN tasks_app_item item ON item.id = task.item_id WHERE task.id = """
_TASK = Select(_TASK_WITH_ID + "%(id)s", task=Task, item=Item)
_HOLD_WORKER = """UPDATE tasks_app_worker SET {}
    WHERE id = %(id)s AND status = 'active' AND NOT access_in_doubt RETURNING id"""
_NOTE_LEASE = "cursors = %(cursors)s, stage = %(stage)s, leases_taken = leases_taken + 1"
_TAKE_PLACE = f"""UPDATE tasks_app_task SET taken = taken + 1
    WHERE id = %(id)s AND taken < cap AND band <> {Band.DECIDED:d} RETURNING id"""


@dataclass(frozen=True)
class NoTask:
    retry_after: int | None = None
    """In seconds, when more may come."""


class PlaceTaken(Exception):
    """Someone else was quicker."""


class BlankTask(Exception):
    """The task whose id this carries has nothing to show: its columns were hidden after it was queued."""


class TestNotReady(Exception):
    """The entry test lacks tasks, and an import may be about to bring them."""


def next_assignment(user: User, project_id: int) -> Assignment | NoTask:
    """The worker's present lease, or a new one. Raises `Project.DoesNotExist` unless they may work there."""
    for _try in range(MOST_TRIES):
        found = _WORKER.first(user=user.pk, project=project_id, now=timezone.now())
        if not found:
            join(Project.objects.worked_by(user).get(pk=project_id), user)
            continue
        worker, worker.project, lease, anyone_overdue = found
        if anyone_overdue:
            queue.expire_leases(worker.project)
        elif lease:
            return Assignment.objects.select_related("project", "task__item").get(pk=lease)
        else:
            try:
                return _lease(worker)
            except (PlaceTaken, IntegrityError):
                continue
            except BudgetSpent:
                return _explain_no_task(worker)
            except TestNotReady:
                return _try_later(worker.project)
    return NoTask(1)


def check_may_work(worker: Worker) -> None:
    check_not_on_hold(worker)
    if not worker.project.is_open:
        raise Conflict(_("This project is not open for answers now."), code="not_open")


def _lease(worker: Worker) -> Assignment | NoTask:
    check_may_work(worker)
    check_consent(worker)
    if has_reached_limit(worker):
        return NoTask()
    task, purpose = _find_task(worker)
    if task is None:
        Worker.objects.filter(pk=worker.pk).update(cursors=worker.cursors)
        return _explain_no_task(worker)
    try:
        try:
            return _grant(worker, task, purpose, may_wait=False)
        except MustWait:
            return _grant(worker, task, purpose, may_wait=True)
    except BlankTask as blank:
        queue.hold_blank_tasks(worker.project, worker.project.tasks.filter(pk=blank.args[0]))
        raise PlaceTaken from None


def _grant(worker: Worker, head: Any, purpose: Assignment.Purpose, may_wait: bool) -> Assignment:
    """Lease the task or, while someone else is taking a place on it, the first one behind it that is free.

    Everyone finds the same task at the head of the queue, so waiting for its row would make them all take turns.
    The worker's cursor stays at the head.
    """
    task, terms = head, _draw_up_terms(worker, head, purpose)
    search = {"project": worker.project_id, "worker": worker.pk}
    search |= {f"priority_{head.band}": head.priority, f"cursor_{head.band}": head.sequence}
    with transaction.atomic():
        budget.pay_for_answer(worker.project, may_wait)
        _hold_worker(worker, _NOTE_LEASE)
        taken = execute(_TAKE_PLACE, id=head.pk) if may_wait else execute(_build_taking(head.band), **search)
        if not taken:
            raise PlaceTaken if may_wait else MustWait
        if taken[0] != head.pk:
            task = _read_task(_TASK, id=taken[0], worker=worker.pk)
            terms = _draw_up_terms(worker, task, purpose)
        assignment = Assignment(pk=task.seen_before, project=worker.project, task=task, worker=worker, **terms)
        if not task.seen_before:
            insert_one(assignment)
        elif not Assignment.objects.filter(pk=assignment.pk, state=Assignment.State.EXPIRED).update(**terms):
            raise PlaceTaken
    return assignment


def _draw_up_terms(worker: Worker, task: Task, purpose: Assignment.Purpose) -> dict[str, Any]:
    project, kind, now = worker.project, kind_of(worker.project), timezone.now()
    if not all(kind.can_show(item.data, item.media) for item in task.items):
        raise BlankTask(task.pk)
    return {
        "state": Assignment.State.LEASED,
        "purpose": purpose,
        "participation_id": worker.participation_id,
        "context": kind.layout.arrange(task, worker.pk) | suggest(kind, task, purpose),
        "instructions_version": project.instructions_version,
        "started_at": now,
        "expires_at": now + timedelta(seconds=project.time_limit_seconds),
        "reward": project.reward,
        "currency": project.currency,
    }


def take_place(worker: Worker, task_id: int) -> None:
    """Within a transaction. Each limit is the condition of an UPDATE, so the database enforces it."""
    budget.pay_for_answer(worker.project, may_wait=True)
    _hold_worker(worker, "status = status")
    if not execute(_TAKE_PLACE, id=task_id):
        raise PlaceTaken


def _hold_worker(worker: Worker, changes: str) -> None:
    if not execute(_HOLD_WORKER.format(changes), id=worker.pk, cursors=worker.cursors, stage=worker.stage):
        raise PlaceTaken


def _find_task(worker: Worker) -> tuple[Any, Assignment.Purpose]:
    """Move the worker through training and the test. The new stage is saved with their next lease."""
    if not worker.leases_taken:
        # They may have joined before the project had its training or its test.
        worker.stage = onboarding.get_first_stage(worker.project)
    if worker.stage == Worker.Stage.TRAINING:
        if task := _find_first_task(worker, (Band.TRAINING,)):
            return task, Assignment.Purpose.TRAINING
        worker.stage = Worker.Stage.TEST
    if worker.stage == Worker.Stage.TEST and (task := _continue_test(worker)):
        return task, Assignment.Purpose.TEST
    for priority in priorities.list_open(worker.project):
        if task := _find_first_task(worker, routing.order_bands(worker), priority, _is_due_a_check(worker)):
            return task, Assignment.Purpose.CHECK if task.band == Band.GOLD else Assignment.Purpose.WORK
    return None, Assignment.Purpose.WORK


def _continue_test(worker: Worker) -> Any:
    """The next test task, or None if the worker may go on to work.

    While the project has no gold they may work, but they have not passed: the test comes when the gold does.
    """
    project = worker.project
    if not project.test_tasks:
        worker.stage = Worker.Stage.WORK
        return None
    marks = onboarding.mark_test(worker)
    if not marks.is_complete(project):
        # Asked before the search, or an import could end between the two.
        may_get_gold = project.has_pending_jobs()
        if task := _find_first_task(worker, (Band.GOLD,)):
            return task
        if may_get_gold:
            raise TestNotReady
    if marks.scores or marks.reports:
        onboarding.finish_test(worker, marks)
        check_may_work(worker)
    return None


def _is_due_a_check(worker: Worker) -> bool:
    """By a lot that the worker cannot foresee. Checks come twice as often at first, to learn about them soon."""
    share = worker.project.gold_share * (2 if worker.leases_taken < 30 else 1)
    return share > 0 and salted_hmac("check", f"{worker.pk} {worker.leases_taken}").digest()[0] < 256 * min(share, 0.5)


@cache
def _build_search(bands: tuple[Band, ...], check_first: bool) -> Select:
    head = f"COALESCE({', '.join(_HEAD_OF_BAND.format(band=band, lock='') for band in bands)}, NULL)"
    if check_first:
        # A check is served only in place of real work, so a finished project pays for none.
        check = _HEAD_OF_BAND.format(band=Band.GOLD, lock="")
        head = f"(SELECT COALESCE({check}, work.id) FROM (SELECT {head} AS id) work WHERE work.id IS NOT NULL)"
    return Select(_TASK_WITH_ID + head, task=Task, item=Item)


@cache
def _build_taking(band: int) -> str:
    return _TAKE_PLACE.replace("%(id)s", _HEAD_OF_BAND.format(band=band, lock=skip_locked()))


def _read_task(select: Select, **values: Any) -> Any:
    """The task, with its item, and the worker's expired assignment to it as `seen_before`."""
    if not (found := select.first(**values)):
        return None
    task, task.item, task.seen_before = found
    return task


def _find_first_task(worker: Worker, bands: tuple[Band, ...], priority: int = 0, check_first: bool = False) -> Any:
    """The first task of the first band that has one for this worker. Moves `worker.cursors`, in memory."""
    values = {"project": worker.project_id, "worker": worker.pk}
    for band, its_priority in (dict.fromkeys(bands, priority) | {Band.GOLD: 0}).items():
        values[f"priority_{band}"] = its_priority
        values[f"cursor_{band}"] = worker.cursors.get(_name_cursor(band, its_priority), 0)
    task = _read_task(_build_search(bands, check_first), **values)
    for band in bands:
        if task and task.band in (band, Band.GOLD):
            break
        # Everything up to the sequence that was read before the search had been committed, and was searched.
        worker.cursors[_name_cursor(band, priority)] = worker.project.last_sequence + 1
    if task:
        worker.cursors[_name_cursor(task.band, task.priority)] = task.sequence
    return task


def _name_cursor(band: int, priority: int) -> str:
    return f"{band} {priority}" if priority else str(band)


def _explain_no_task(worker: Worker) -> NoTask:
    project = worker.project
    done = Assignment.objects.filter(task=OuterRef("task"), worker=worker).exclude(state=Assignment.State.EXPIRED)
    held = project.assignments.filter(~Exists(done), state=Assignment.State.LEASED, task__band__in=WORK_BANDS)
    # An adaptive project's runs reopen tasks.
    unfinished = project.jobs.filter(state__in=Job.UNFINISHED)
    awaits_run = kind_of(project).layout.is_steered and (has_new_evidence(project) or unfinished.exists())
    if project.stream or held.exists() or project.has_pending_jobs() or awaits_run:
        return _try_later(project)
    if Project.objects.filter(pk=project.pk, last_sequence__gt=project.last_sequence).exists():
        return NoTask(1)  # Tasks were queued after the search began.
    return NoTask()


def _try_later(project: Project) -> NoTask:
    return NoTask(min(RETRY_SECONDS, project.time_limit_seconds))


def count_tasks_left(project: Project, worker: Worker | None) -> int:
    """Up to `MOST_COUNTED`, and no more than the budget can pay for."""
    tasks = queue.open_tasks(project)
    if worker:
        done = Assignment.objects.filter(task=OuterRef("pk"), worker=worker)
        tasks = tasks.filter(~Exists(done.exclude(state__in=[Assignment.State.EXPIRED, Assignment.State.LEASED])))
    affordable = budget.count_left(project)
    return tasks[: MOST_COUNTED if affordable is None else min(affordable, MOST_COUNTED)].count()
