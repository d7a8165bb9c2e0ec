"""From items to tasks."""

from collections.abc import Sequence

from tasks_app.kinds import kind_of
from tasks_app.models import Job, Project, Task, TaskItem
from tasks_app.models.projects import random_token
from tasks_app.services.bulk import in_order, insert


def add_tasks(project: Project, item_ids: Sequence[int], job: Job | None = None) -> list[int]:
    """One task for each item. They wait for `queue.enqueue_new`."""
    rows = [(item,) for item in item_ids]
    return insert(Task, ["item_id"], rows, project_id=project.pk, cap=project.first_cap, imported_by_id=job and job.pk)


def add_sets(
    project: Project, sets: Sequence[Sequence[int]], keys: Sequence[str] = (), job: Job | None = None
) -> list[int]:
    rows = [(key,) for key in keys] or [(f"set-{random_token()[:12]}",) for _members in sets]
    ids = insert(Task, ["key"], rows, project_id=project.pk, cap=project.first_cap, imported_by_id=job and job.pk)
    entries = [(task, item) for task, members in zip(ids, sets, strict=True) for item in members]
    insert(TaskItem, ["task_id", "item_id"], entries)
    return ids


def plan_tasks(project: Project) -> None:
    """Give tasks to the items that lack them. The caller holds the project's lock."""
    kind, items = kind_of(project), project.items.visible()
    if not kind.shows_sets:
        for batch in in_order(items.filter(task=None), "prepared"):
            add_tasks(project, [pk for pk, prepared in batch if kind.is_ready(prepared)])
        if project.is_draft:
            for batch in in_order(project.tasks.visible().filter(assignments=None), "item__prepared"):
                Task.objects.filter(pk__in=[pk for pk, prepared in batch if not kind.is_ready(prepared)]).delete()
        return
    if project.is_draft:
        # Nobody has seen them, and one plan for all the items is better than a patchwork.
        project.tasks.visible().filter(assignments=None).delete()
    planned = set(TaskItem.objects.filter(task__project=project).values_list("item", flat=True))
    if new := sorted(set(items.values_list("pk", flat=True)) - planned):
        add_sets(project, kind.plan(new, sorted(planned)))
