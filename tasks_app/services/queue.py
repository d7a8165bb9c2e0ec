"""The order in which tasks go out, and every change to it but a lease.

Within a band, tasks go out by `sequence`, and each worker has a cursor there. A task that reopens gets a
new sequence, ahead of every cursor, so no cursor ever has to look back. Sequences are given out under the
project's lock, so they become visible in order.

Locks are taken in one order: the project, then workers and assignments, then tasks.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from tasks_app.models import Assignment, Band, Project, Task
from tasks_app.models.tasks import NO_CAP, WORK_BANDS
from tasks_app.services.bulk import BATCH, among, id_batches


@contextmanager
def project_lock(project: Project) -> Iterator[Project]:
    """Yields the project as it is now. SQLite needs no row lock: its writers take turns."""
    with transaction.atomic():
        yield Project.objects.select_for_update(no_key=True).get(pk=project.pk)


def open_tasks(project: Project) -> QuerySet[Task]:
    return project.tasks.filter(taken__lt=F("cap"), band__in=WORK_BANDS, sequence__isnull=False)


def requeue(project: Project, ids: Sequence[int], **changes: Any) -> None:
    """Put the tasks at the back of their band, in order of id."""
    if not ids:
        return
    with project_lock(project) as current:
        offset = current.last_sequence + 1 - min(ids)
        Project.objects.filter(pk=project.pk).update(last_sequence=max(ids) + offset)
        Task.objects.filter(pk__in=among(ids)).update(sequence=F("pk") + offset, **changes)


def enqueue_new(project: Project) -> None:
    sort_gold(project)
    waiting = project.tasks.visible().filter(taken__lt=F("cap"), band=Band.FRESH, sequence=None)
    ids = sorted(waiting.values_list("pk", flat=True))
    for start in range(0, len(ids), 5 * BATCH):
        requeue(project, ids[start : start + 5 * BATCH])


def recount(project: Project, ids: Sequence[int]) -> None:
    """Set `taken` from the assignments, and return the tasks that have room to the queue."""
    holding = Assignment.objects.holding_places().filter(task=OuterRef("pk")).values("task")
    tasks = Task.objects.filter(pk__in=among(ids))
    with project_lock(project):
        # Lock first: only a later statement is sure to see the leases that were being granted meanwhile.
        before = dict(tasks.order_by("pk").select_for_update(no_key=True).values_list("pk", "taken"))
        tasks.update(taken=Coalesce(Subquery(holding.annotate(count=Count("*")).values("count")), 0))
        with_room = tasks.filter(taken__lt=F("cap"), band__in=WORK_BANDS).values_list("pk", "taken")
        requeue(project, [pk for pk, taken in with_room if taken < before[pk]], band=Band.RETURNED)


def release(project: Project, assignments: QuerySet[Assignment], **changes: Any) -> int:
    """End leases or reject answers, which frees their places and their part of the budget."""
    with project_lock(project):
        rows = list(assignments.select_for_update(of=["self"]).values_list("pk", "task", "expires_at"))
        Assignment.objects.filter(pk__in=[row[0] for row in rows]).update(**changes)
        paid = sum(row[2] is not None for row in rows)
        Project.objects.filter(pk=project.pk, budget__isnull=False).update(budget_used=F("budget_used") - paid)
        recount(project, [row[1] for row in rows])
    return len(rows)


def expire_leases(project: Project) -> None:
    overdue = project.assignments.filter(state=Assignment.State.LEASED, expires_at__lte=timezone.now())
    release(project, overdue, state=Assignment.State.EXPIRED)


def set_caps(project: Project, ids: Sequence[int], cap: int, band: Band) -> None:
    """The tasks that this reopens go to the back of `band`."""
    tasks = Task.objects.filter(pk__in=among(ids), band__in=WORK_BANDS)
    with project_lock(project):
        before = tasks.order_by("pk").select_for_update(no_key=True).values_list("pk", "taken", "cap")
        reopened = [pk for pk, taken, old in before if old <= taken < cap]
        tasks.update(cap=cap)
        requeue(project, reopened, band=band)


def apply_overlap(project: Project) -> None:
    """Bring every task's cap within the project's present bounds."""
    tasks, low, high = project.tasks.filter(band__in=WORK_BANDS), project.first_cap, project.answers_per_task
    for outside, cap in ((Q(cap__gt=high), high), (Q(cap__lt=low), low)):
        for ids in id_batches(tasks.filter(outside)):
            set_caps(project, ids, cap, Band.FRESH)


def sort_gold(project: Project) -> None:
    """Move gold items' tasks to the bands for checks and for training, or back, as the project now wants."""
    gold = project.items.visible().filter(gold__isnull=False, task__isnull=False)
    # Checks hide among other items. With no others, the gold is the work, as when a crowd is being measured.
    has_checks = project.gold_share and project.items.visible().filter(gold__isnull=True).exists()
    wanted = {
        Band.GOLD: gold.filter(explanation="") if has_checks or project.test_tasks else gold.none(),
        Band.TRAINING: gold.exclude(explanation="") if project.training else gold.none(),
    }
    for band, items in wanted.items():
        for ids in id_batches(Task.objects.filter(item__in=items).exclude(band=band)):
            requeue(project, ids, band=band, cap=NO_CAP)
    for band, items in wanted.items():
        for ids in id_batches(project.tasks.filter(band=band, taken__lt=F("cap")).exclude(item__in=items)):
            requeue(project, ids, band=Band.FRESH, cap=project.first_cap)


def note_new_evidence(project: Project) -> None:
    Project.objects.filter(pk=project.pk).update(revision=F("revision") + 1)
