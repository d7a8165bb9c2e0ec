"""Changing and removing stored items, and what that does to their tasks and answers.

Nothing is deleted. A removed item stays on record with its answers. An edit that workers would notice first
copies the item to the record, and the copy takes the tasks along if their answers are set aside.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from tasks_app.errors import Invalid, Stale
from tasks_app.kinds import Kind, kind_of
from tasks_app.models import Assignment, Item, Job, Label, Project, Task, TaskItem, Verdict
from tasks_app.models.media import PICTURE_COLUMN
from tasks_app.models.projects import random_token
from tasks_app.services.ops.bulk import as_sql_list
from tasks_app.services.ops.locking import project_lock, update_job
from tasks_app.services.work import label_changes, onboarding, planning, queue

KEEP, SET_ASIDE = "keep", "set_aside"
"""What becomes of an edited item's answers, gold and verdict."""
_EDITED_FIELDS = ["data", "prepared", "media", "features", "gold", "explanation", "token"]


class Change(NamedTuple):
    """What is to be different about an item. All else stays."""

    columns: Mapping[str, str] = {}
    """An empty text clears a column."""
    prepared: Mapping[str, Any] = {}
    files: Mapping[str, Any] | None = None
    """The fields that `store_item_file` returns."""
    gold: Any = None
    explanation: str = ""


def merge_columns(data: Mapping[str, Any], columns: Mapping[str, str]) -> dict[str, Any]:
    return {name: value for name, value in {**data, **columns}.items() if value != ""}


def prepare_again(kind: Kind, items: Sequence[Item], columns: Sequence[Mapping[str, str]]) -> list[Any]:
    """For each item, its `Change.prepared` or an `Invalid`. Where the columns make no difference, hand edits stay."""
    before = kind.prepare([item.data for item in items])
    after = kind.prepare([merge_columns(item.data, each) for item, each in zip(items, columns, strict=True)])
    return [{} if item.prepared and new == old else new for item, old, new in zip(items, before, after, strict=True)]


def revise(item: Item, change: Change) -> Item:
    """Return a copy of the item with the change made, in memory."""
    after = copy(item)
    after.data, after.prepared = merge_columns(item.data, change.columns), item.prepared | dict(change.prepared)
    after.gold, after.explanation = change.gold or item.gold, change.explanation or item.explanation
    # A cell that names another file awaits that one. The picture stays, since many items have no cell for it.
    renamed = {name for name in item.data if name != PICTURE_COLUMN and after.data.get(name) != item.data[name]}
    media = {name: file for name, file in (item.media or {}).items() if name not in renamed}
    for name, file in change.files["media"].items() if change.files else ():
        if name not in media or media[name]["digest"] != file["digest"]:
            media[name] = file | ({"version": file["digest"][:8]} if name in media else {})
            after.features = change.files["features"] if change.files and name == PICTURE_COLUMN else after.features
    after.media = media or None
    return after


def _loses_a_file(before: Item, after: Item) -> bool:
    return not before.get_digests().items() <= after.get_digests().items()


def check_can_keep(kind: Kind, item: Item, change: Change) -> None:
    """Refuse to keep answers, gold or a verdict that would not fit the changed item."""
    if kind.can_keep_answers(item, revise(item, change)):
        return
    if item.gold or hasattr(item, "verdict") or count_answers([item.pk]):
        message = _("The answers, gold or verdict that this item has would not fit its new contents. Set them aside.")
        raise Invalid(message, field="answers")


def change_items(project: Project, changes: Mapping[int, Change], answers: str) -> Counter[str]:
    """Make the changes, given by item id, and count their effects. `bring_tasks_up_to_date` must follow."""
    with project_lock(project) as current:
        kind, edited, kept, replaced, now = kind_of(current), [], [], {}, timezone.now()
        items = list(current.items.filter(pk__in=as_sql_list(changes)).order_by("pk"))
        had_gold = {item.pk: item.gold for item in items}
        for item in items:
            after = revise(item, changes[item.pk])
            if _is_noticeable(kind, item, after):
                earlier = _copy_to_record(item, now)
                if answers == KEEP and kind.can_keep_answers(item, after):
                    kept.append(item.pk)
                else:
                    _start_afresh(kind, item, after, changes[item.pk])
                    replaced[item.pk] = earlier
                    # Answers and open leases name the item by its token.
                    earlier.token, after.token = item.token, earlier.token
                earlier.save()
            if fields := [name for name in _EDITED_FIELDS if getattr(item, name) != getattr(after, name)]:
                after.save(update_fields=fields)
                edited.append(after)
        effects = Counter(updated=len(edited), kept=count_answers(kept))
        effects["set_aside"] = count_answers(list(replaced))
        _hand_tasks_over(current, replaced)
        if replaced:
            effects["outdated"] = _drop_known_about(kind, {each.key for each in replaced.values()}, changes)
        for after in edited:
            if had_gold[after.pk] and (after.pk in replaced or after.gold != had_gold[after.pk]):
                onboarding.mark_tests_again(replaced.get(after.pk, after), None)
        if edited:
            _plan_and_hold(kind, edited)
            queue.note_new_evidence(current)
            label_changes.note(current, [item.key for item in edited])
    return effects


def _is_noticeable(kind: Kind, before: Item, after: Item) -> bool:
    """Whether workers would see something else, or in other company. Filling in a blank item does not count."""
    if _loses_a_file(before, after):
        return True
    if not kind.can_show(before.data, before.media):
        return False
    return kind.shown_data(before.data) != kind.shown_data(after.data) or not kind.can_keep_answers(before, after)


def _copy_to_record(item: Item, now: datetime) -> Item:
    contents = {name: getattr(item, name) for name in ("project_id", "key", "data", "prepared", "media")}
    return Item(**contents, token=random_token(), removed_at=now)


def _start_afresh(kind: Kind, before: Item, after: Item, change: Change) -> None:
    """Drop what was known about the earlier contents."""
    after.gold, after.explanation = change.gold, change.explanation
    if before.get_digests().get(PICTURE_COLUMN) != after.get_digests().get(PICTURE_COLUMN):
        (prepared,) = kind.prepare([after.data])
        after.prepared = {} if isinstance(prepared, Invalid) else prepared


def _hand_tasks_over(project: Project, copies: Mapping[int, Item]) -> None:
    """Give the items' tasks to their copies on the record."""
    if not copies:
        return
    tasks = _list_task_ids(list(copies))
    for pk, earlier in copies.items():
        Task.on_record.filter(item=pk).update(item=earlier)
        TaskItem.objects.filter(item=pk).update(item=earlier)
    _withdraw(project, list(copies), tasks)


def _drop_known_about(kind: Kind, keys: set[str], changes: Mapping[int, Change]) -> int:
    """Drop other items' gold and verdicts that rest on the replaced contents. Gold that comes with the change stays."""
    gold, decided = kind.layout.find_known_about(keys)
    gold = [pk for pk in gold if pk not in changes or not changes[pk].gold]
    Item.objects.filter(pk__in=as_sql_list(gold)).update(gold=None, explanation="")
    Verdict.objects.filter(item__in=as_sql_list(decided)).delete()
    label_changes.note_items(kind.project, [*gold, *decided])
    return len(gold) + len(decided)


def _plan_and_hold(kind: Kind, items: Sequence[Item]) -> None:
    ids = [item.pk for item in items]
    planned = set(Task.objects.filter(item__in=as_sql_list(ids)).values_list("item", flat=True))
    unplanned = {item.pk: item.prepared for item in items if item.pk not in planned}
    planning.add_tasks(kind.project, kind.layout.plan_on_import(unplanned))
    tasks = Task.objects.filter(pk__in=as_sql_list(_list_task_ids(ids)))
    queue.hold_blank_tasks(kind.project, tasks)
    queue.apply_priorities(kind.project, tasks)


def remove_items(project: Project, ids: Sequence[int]) -> Counter[str]:
    """Remove the items, and count the effects. `bring_tasks_up_to_date` must follow."""
    with project_lock(project) as current:
        ids = list(current.items.filter(pk__in=as_sql_list(ids)).values_list("pk", flat=True))
        effects = Counter(removed=len(ids), set_aside=count_answers(ids))
        if ids:
            with_gold = list(current.items.filter(pk__in=as_sql_list(ids), gold__isnull=False).only("project"))
            Item.objects.filter(pk__in=as_sql_list(ids)).update(removed_at=timezone.now(), gold=None, explanation="")
            _withdraw(current, ids, _list_task_ids(ids))
            for item in with_gold:
                onboarding.mark_tests_again(item, None)
            queue.note_new_evidence(current)
            label_changes.note_items(current, ids)
    return effects


def _withdraw(project: Project, item_ids: Sequence[int], task_ids: Sequence[int]) -> None:
    """Drop the items' labels and verdicts, and withdraw those of their tasks that have too little left to show."""
    for model in (Label, Verdict):
        model.objects.filter(item__in=as_sql_list(item_ids)).delete()
    layout = kind_of(project).layout
    left = Count(layout.items_lookup, filter=Q(**{f"{layout.items_lookup}__removed_at__isnull": True}))
    tasks = Task.objects.filter(pk__in=as_sql_list(task_ids))
    ids = list(tasks.annotate(left=left).filter(left__lt=layout.fewest_items).values_list("pk", flat=True))
    planning.withdraw_tasks(Task.objects.filter(pk__in=as_sql_list(ids)))


def bring_tasks_up_to_date(project: Project) -> None:
    project.refresh_from_db()
    if not kind_of(project).layout.one_task_per_item:
        planning.plan_tasks(project)
    queue.enqueue_new(project)
    queue.note_new_contents(project)


def find_withdrawn_items(project: Project) -> dict[int, str]:
    """The keys of the items on the record that have tasks, by id. It tells a run what was withdrawn while it ran."""
    gone = Item.on_record.filter(project=project, removed_at__isnull=False)
    return dict(gone.filter(Q(task__isnull=False) | Q(entries__isnull=False)).values_list("pk", "key"))


def _list_task_ids(item_ids: Sequence[int]) -> list[int]:
    own = Task.objects.filter(item__in=as_sql_list(item_ids)).values_list("pk", flat=True)
    return [*own, *TaskItem.objects.filter(item__in=as_sql_list(item_ids)).values_list("task", flat=True).distinct()]


def count_answers(item_ids: Sequence[int]) -> int:
    """Count the answers in force to the tasks that show the items."""
    return Assignment.objects.in_force().filter(task__in=as_sql_list(_list_task_ids(item_ids))).count()


def check_not_replaced(item: Item, token: str) -> None:
    """Refuse a decision about contents that have been removed or replaced since they were shown under the token."""
    if not Item.objects.filter(pk=item.pk, token=token).exists():
        raise Stale([_("The item has been removed or replaced.")])


def list_earlier_versions(item: Item) -> QuerySet[Item]:
    """The items on the record under this item's id, newest first."""
    on_record = Item.on_record.filter(project=item.project_id, key=item.key, removed_at__isnull=False)
    return on_record.exclude(pk=item.pk).order_by("-removed_at")


def report_effects(job: Job, effects: Counter[str]) -> None:
    """Add to the effects that the job's notices tell of. Call it in the transaction that has them."""
    before = Counter(job.result.get("effects", {}))
    others = [notice for notice in job.notices if notice not in set(describe_effects(before))]
    total = before + effects
    update_job(job, result=job.result | {"effects": dict(total)}, notices=[*describe_effects(total), *others])


def describe_effects(effects: Mapping[str, int]) -> Iterator[str]:
    messages = {
        "updated": _("Items updated: %(count)d."),
        "removed": _("Items removed: %(count)d."),
        "kept": _("Answers that were given to the earlier contents, and still count: %(count)d."),
        "set_aside": _("Answers set aside: %(count)d. They stay on record, and their pay does not change."),
        "outdated": _("Gold and verdicts of other items that named a replaced one, and were dropped: %(count)d."),
    }
    return (message % {"count": effects[name]} for name, message in messages.items() if effects.get(name))
