"""The order in which tasks go out, and every change to it but a lease.

Within a priority and a band, tasks go out by `sequence`, and each worker has a cursor there. A task that reopens gets a
new sequence, ahead of every cursor, so no cursor ever has to look back. Sequences are given out under the
project's lock, so they become visible in order.

Only `requeue` and `enqueue_items` give a sequence, and never to a task of an unfinished import or one
with nothing to show.
"""

from collections.abc import Sequence
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from tasks_app.kinds import kind_of
from tasks_app.models import Assignment, Band, Item, Project, Task, TaskItem, Verdict, Worker
from tasks_app.models.tasks import NO_CAP, WORK_BANDS
from tasks_app.services.ops.bulk import BATCH, as_sql_list, batches, id_batches, insert_selected
from tasks_app.services.ops.locking import project_lock, write_transaction
from tasks_app.services.work import label_changes, planning, priorities

_SERVED_BANDS = (*WORK_BANDS, Band.GOLD, Band.TRAINING)


def open_tasks(project: Project) -> QuerySet[Task]:
    return project.tasks.filter(taken__lt=F("cap"), band__in=WORK_BANDS, sequence__isnull=False)


def unqueued_tasks(project: Project) -> QuerySet[Task]:
    """Tasks with room that are not in the queue. Once the project's jobs are done, these are the blank ones."""
    return project.tasks.visible().filter(taken__lt=F("cap"), band__in=_SERVED_BANDS, sequence=None)


def requeue(project: Project, ids: Sequence[int], **changes: Any) -> None:
    """Put the tasks at the back of their band, in order of id."""
    if not ids:
        return
    tasks = Task.objects.filter(pk__in=as_sql_list(ids))
    with project_lock(project) as current:
        entering = tasks.filter(sequence=None)
        hidden = entering.filter(imported_by__visible=False).values_list("pk", flat=True)
        held = {*hidden, *_blank_task_ids(current, entering)}
        offset = current.last_sequence + 1 - min(ids)
        if not held.issuperset(ids):
            Project.objects.filter(pk=project.pk).update(last_sequence=max(ids) + offset)
        tasks.update(sequence=F("pk") + offset, **changes)
        priorities.update(current, tasks)
        if held:
            Task.objects.filter(pk__in=as_sql_list(held)).update(sequence=None)


def _blank_task_ids(project: Project, tasks: QuerySet[Task]) -> set[int]:
    kind = kind_of(project)
    items = kind.layout.items_lookup
    rows = tasks.values_list("pk", f"{items}__data", f"{items}__media", f"{items}__removed_at")
    return {pk for pk, data, media, removed_at in rows if not removed_at and not kind.can_show(data, media)}


def list_held_tasks(project: Project) -> set[int]:
    """The ids of the tasks that are out of the queue and have nothing to show, full or not."""
    outside = id_batches(project.tasks.filter(band__in=WORK_BANDS, sequence=None))
    return {pk for ids in outside for pk in _blank_task_ids(project, Task.objects.filter(pk__in=as_sql_list(ids)))}


def hold_blank_tasks(project: Project, tasks: QuerySet[Task]) -> None:
    """Take those of the tasks out of the queue that have nothing to show. `enqueue_new` brings them back."""
    for ids in id_batches(tasks.filter(sequence__isnull=False)):
        with project_lock(project) as current:
            if blank := _blank_task_ids(current, Task.objects.filter(pk__in=as_sql_list(ids))):
                Task.objects.filter(pk__in=as_sql_list(blank)).update(sequence=None)


def apply_priorities(project: Project, tasks: QuerySet[Task]) -> None:
    """Move those of the queued tasks whose items' priority has changed."""
    if not priorities.find_column(project):
        tasks = tasks.exclude(priority=0)
    for ids in id_batches(tasks.filter(taken__lt=F("cap"), sequence__isnull=False)):
        with project_lock(project) as current:
            requeue(project, list(priorities.find_outdated(current, Task.objects.filter(pk__in=as_sql_list(ids)))))


def enqueue_new(project: Project) -> None:
    """Queue the tasks that are waiting for it, gold first."""
    set_known_tasks_aside(project)
    for ids in batches(sorted(unqueued_tasks(project).values_list("pk", flat=True)), 5 * BATCH):
        with project_lock(project) as current:
            # The cap may have been changed since an import made these.
            _apply_overlap_to(current, Task.objects.filter(pk__in=as_sql_list(ids)))
            requeue(project, ids)


def enqueue_items(project: Project, items: QuerySet[Item], first: int, last: int) -> None:
    """Make the items' own tasks right in the queue, which takes half as long as storing them and then queueing them.

    Their ids lie from `first` to `last`, and `project` is what they were found to be ready and showable under. If its
    settings have changed since, or an item's answer is known, that is left to `planning.plan_missing_tasks`.
    """
    with project_lock(project) as current:
        terms = ("settings", "shown_columns", "displays")
        if priorities.find_column(current) or any(getattr(current, name) != getattr(project, name) for name in terms):
            return
        offset, within = current.last_sequence + 1 - first, (first, last)
        planned = Task.on_record.filter(item__id__range=within).values("item")
        decided = Verdict.objects.filter(item__id__range=within).values("item")
        plain = items.filter(pk__range=within, gold__isnull=True).exclude(pk__in=planned).exclude(pk__in=decided)
        rows = plain.order_by("pk").values_list("pk", F("pk") + offset)
        insert_selected(Task, ["item_id", "sequence"], rows, project_id=project.pk, cap=current.first_cap)
        Project.objects.filter(pk=project.pk).update(last_sequence=last + offset)


def recount_places(project: Project, ids: Sequence[int]) -> None:
    """Set `taken` from the assignments, and return the tasks that have room to the queue."""
    holding = Assignment.objects.holding_places().filter(task=OuterRef("pk")).values("task")
    tasks = Task.objects.filter(pk__in=as_sql_list(ids))
    with project_lock(project):
        # Lock first: only a later statement is sure to see the leases that were being granted meanwhile.
        before = dict(tasks.order_by("pk").select_for_update(no_key=True).values_list("pk", "taken"))
        tasks.update(taken=Coalesce(Subquery(holding.annotate(count=Count("*")).values("count")), 0))
        with_room = tasks.filter(taken__lt=F("cap"), band__in=WORK_BANDS).values_list("pk", "taken")
        requeue(project, [pk for pk, taken in with_room if taken < before[pk]], band=Band.RETURNED)


def release_places(project: Project, assignments: QuerySet[Assignment], **changes: Any) -> int:
    """End leases or reject answers, which frees their places and their part of the budget."""
    with project_lock(project) as current:
        rows = list(assignments.select_for_update(of=["self"]).values_list("pk", "task", "expires_at"))
        Assignment.objects.filter(pk__in=[row[0] for row in rows]).update(**changes)
        paid = sum(row[2] is not None for row in rows)
        Project.objects.filter(pk=project.pk, budget__isnull=False).update(budget_used=F("budget_used") - paid)
        recount_places(project, [row[1] for row in rows])
        # A task whose cap was lowered meanwhile stays full, so its items may settle without another run.
        full = Task.objects.filter(pk__in=as_sql_list([row[1] for row in rows]), taken__gte=F("cap"))
        if keys := set(full.values_list(f"{kind_of(current).layout.items_lookup}__key", flat=True)) - {None}:
            label_changes.note(current, keys)
    return len(rows)


def end_lease(worker: Worker) -> None:
    if (leases := worker.assignments.filter(state=Assignment.State.LEASED)).exists():
        release_places(worker.project, leases, state=Assignment.State.EXPIRED)


def expire_leases(project: Project) -> None:
    overdue = project.assignments.filter(state=Assignment.State.LEASED, expires_at__lte=timezone.now())
    release_places(project, overdue, state=Assignment.State.EXPIRED)


def set_caps(project: Project, ids: Sequence[int], cap: int, band: Band) -> None:
    """Set the cap, within the project's present bounds. The tasks that this reopens go to the back of `band`."""
    tasks = Task.objects.filter(pk__in=as_sql_list(ids), band__in=WORK_BANDS)
    with project_lock(project) as current:
        cap = min(max(cap, current.lowest_cap), current.answers_per_task)
        before = tasks.order_by("pk").select_for_update(no_key=True).values_list("pk", "taken", "cap")
        reopened = [pk for pk, taken, old in before if old <= taken < cap]
        tasks.update(cap=cap)
        requeue(project, reopened, band=band)


def apply_overlap(project: Project) -> None:
    """Bring every task's cap within the project's present bounds."""
    _apply_overlap_to(project, project.tasks.all())


def _apply_overlap_to(project: Project, tasks: QuerySet[Task]) -> None:
    low, high = project.lowest_cap, project.answers_per_task
    for outside, cap in ((Q(cap__gt=high), high), (Q(cap__lt=low), low)):
        for ids in id_batches(tasks.filter(outside, band__in=WORK_BANDS)):
            set_caps(project, ids, cap, Band.FRESH)


def set_known_tasks_aside(project: Project) -> None:
    """Move the tasks whose answer is known, by gold or a verdict, to the bands for them, and the others back."""
    new_checks = planning.plan_checks(project)
    for band in (Band.GOLD, Band.TRAINING, Band.DECIDED, Band.FRESH):
        for ids in id_batches(_tasks_to_move(project, band)):
            # Gold or the settings may have changed since the ids were read.
            with project_lock(project) as current:
                moving = _tasks_to_move(current, band).filter(pk__in=as_sql_list(ids)).values_list("pk", flat=True)
                requeue(project, list(moving), band=band, cap=current.first_cap if band == Band.FRESH else NO_CAP)
    if new_checks:
        # Where the project serves no checks, they are work like any other.
        requeue(
            project, list(unqueued_tasks(project).filter(pk__in=as_sql_list(new_checks)).values_list("pk", flat=True))
        )


def _tasks_to_move(project: Project, band: Band) -> QuerySet[Task]:
    """The tasks that belong in the band, and are not there."""
    gold = project.items.visible().filter(gold__isnull=False)
    # Checks hide among other items. With no others, the gold is the work, as when a crowd is being measured.
    has_checks = project.gold_share and project.items.visible().filter(gold__isnull=True).exists()
    checks = gold.filter(explanation="") if has_checks or project.test_tasks else gold.none()
    training = gold.exclude(explanation="") if project.training else gold.none()
    if band == Band.DECIDED:
        decided = _find_decided_tasks(project).exclude(band=band)
        return decided.exclude(item__in=checks).exclude(item__in=training)
    if band == Band.FRESH:
        set_aside = project.tasks.filter(band__in=[Band.DECIDED, Band.GOLD, Band.TRAINING], taken__lt=F("cap"))
        set_aside = set_aside.exclude(pk__in=_find_decided_tasks(project))
        return set_aside.exclude(item__in=checks).exclude(item__in=training)
    return Task.objects.filter(item__in=checks if band == Band.GOLD else training).exclude(band=band)


def _find_decided_tasks(project: Project) -> QuerySet[Task]:
    """The tasks whose every item has a verdict. The search starts from the verdicts, which are few."""
    decided = kind_of(project).list_whole_verdicts().values("item")
    if kind_of(project).layout.one_task_per_item:
        return Task.objects.filter(item__in=decided)
    touched = Task.objects.filter(pk__in=TaskItem.objects.filter(item__in=decided).values("task"))
    undecided = TaskItem.objects.filter(task=OuterRef("pk"), item__verdict=None, item__removed_at=None)
    return touched.filter(~Exists(undecided))


def note_new_evidence(project: Project) -> None:
    """Make the labels count as behind. Call it in the transaction that changes the evidence."""
    with write_transaction():
        Project.objects.filter(pk=project.pk).update(revision=F("revision") + 1)


def note_new_contents(project: Project) -> None:
    """Have whatever is new in the items embedded, if the project learns from them."""
    with write_transaction():
        Project.objects.filter(pk=project.pk, embeds=True).update(embeddings_due=True)
