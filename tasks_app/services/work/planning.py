"""From items to tasks."""

from collections.abc import Sequence

from django.db.models import QuerySet

from tasks_app.kinds import kind_of
from tasks_app.kinds.layouts import TaskPlan
from tasks_app.models import Assignment, Band, Job, Project, Task, TaskItem
from tasks_app.services.ops.bulk import as_sql_list, batches, id_batches, insert, row_batches
from tasks_app.services.ops.locking import project_lock
from tasks_app.services.work import onboarding


def add_tasks(
    project: Project, plans: Sequence[TaskPlan], job: Job | None = None, taken: Sequence[int] = ()
) -> list[int]:
    """Store the tasks, with as many places `taken` as imported answers fill. They wait for `queue.enqueue_new`."""
    rows = [
        (None if plan.key else plan.item_ids[0], plan.key, plan.region, count)
        for plan, count in zip(plans, taken or [0] * len(plans), strict=True)
    ]
    shared = {"project_id": project.pk, "cap": project.first_cap, "imported_by_id": job and job.pk}
    ids = insert(Task, ["item_id", "key", "region", "taken"], rows, **shared)
    entries = [(task, item) for task, plan in zip(ids, plans, strict=True) if plan.key for item in plan.item_ids]
    insert(TaskItem, ["task_id", "item_id"], entries)
    return ids


def withdraw_tasks(tasks: QuerySet[Task]) -> None:
    tasks.update(band=Band.WITHDRAWN, cap=0, sequence=None)


def plan_tasks(project: Project) -> None:
    """Give tasks to the items that lack them."""
    if kind_of(project).layout.one_task_per_item:
        _plan_single_items(project)
    else:
        _plan_sets(project)


def plan_missing_tasks(project: Project) -> None:
    """Where each item has a task of its own."""
    unplanned = project.items.visible().filter(task=None)
    for ids in id_batches(unplanned):
        with project_lock(project) as current:
            items = unplanned.filter(pk__in=as_sql_list(ids)).order_by("pk").values_list("pk", "prepared")
            add_tasks(current, kind_of(current).layout.plan_on_import(dict(items)))


def _plan_single_items(project: Project) -> None:
    plan_missing_tasks(project)
    if not project.is_draft:
        return
    unseen = project.tasks.visible().filter(project__state=Project.State.DRAFT, assignments=None)
    kind = kind_of(project)
    for batch in row_batches(unseen, "item__prepared"):
        if unready := [pk for pk, prepared in batch if not kind.is_ready(prepared)]:
            with project_lock(project):
                unseen.filter(pk__in=as_sql_list(unready)).delete()


def _plan_sets(project: Project) -> None:
    with project_lock(project) as current:
        tasks, layout = current.tasks.visible(), kind_of(current).layout
        if current.is_draft:
            # Nobody has seen them, and one plan for all the items is better than a patchwork.
            tasks.filter(assignments=None).delete()
        for ids in batches(layout.find_unfit_tasks()):
            unfit = Task.objects.filter(pk__in=as_sql_list(ids), taken=0)
            withdraw_tasks(unfit.exclude(assignments__state__in=Assignment.ANSWERED))
        planned = set(TaskItem.objects.filter(task__in=tasks, item__removed_at=None).values_list("item", flat=True))
        if new := sorted(set(current.items.visible().values_list("pk", flat=True)) - planned):
            add_tasks(current, layout.plan(new, sorted(planned)))


def plan_checks(project: Project) -> list[int]:
    """Give each item with gold the set that tests it as its own task, and no other. Returns the tasks that are new."""
    if (layout := kind_of(project).layout).one_task_per_item or not layout.has_checks:
        return []
    with project_lock(project) as current:
        plans = {plan.key: (item, plan) for item, plan in kind_of(current).layout.plan_checks().items()}
        tasks = dict(current.tasks.filter(key__in=as_sql_list(plans)).values_list("key", "pk"))
        missing = [key for key in plans if key not in tasks]
        made = add_tasks(current, [plans[key][1] for key in missing])
        wanted = {(task, plans[key][0]) for key, task in (tasks | dict(zip(missing, made, strict=True))).items()}
        stored = set(Task.on_record.filter(project=current, item__isnull=False).values_list("pk", "item"))
        ended = [task for task, _item in stored - wanted]
        Task.on_record.filter(pk__in=as_sql_list(ended)).update(item=None)
        for task, item in wanted - stored:
            Task.objects.filter(pk=task).update(item=item)
        if ended:
            tested = Assignment.objects.filter(task__in=as_sql_list(ended), purpose=Assignment.Purpose.TEST)
            onboarding.mark_failed_tests_again(current.workers.filter(pk__in=tested.values("worker")), None)
    return made
