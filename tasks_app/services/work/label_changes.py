"""Telling a project's feed which labels may have changed. `results/feed.py` works out whether they did."""

from collections.abc import Collection, Iterable

from tasks_app.models import Feed, Item, LabelChange, Project
from tasks_app.services.ops.bulk import as_sql_list, insert
from tasks_app.services.ops.locking import project_lock


def note(project: Project, keys: Iterable[str] | None = None) -> None:
    """Call it in the transaction that makes the change. Without keys it is about every item."""
    # Under the lock, a feed that is being started has either seen the change or is seen here.
    with project_lock(project):
        if not Feed.objects.filter(project=project.pk).exists():
            return
        if keys is None:
            LabelChange.objects.create(project_id=project.pk, is_range=True)
        else:
            insert(LabelChange, ["key"], [(key,) for key in keys], project_id=project.pk)


def note_items(project: Project, ids: Collection[int]) -> None:
    note(project, Item.on_record.filter(pk__in=as_sql_list(ids)).values_list("key", flat=True))


def note_gold(project: Project) -> None:
    """For an import, which can change no labels but those that are gold."""
    note(project, project.items.visible().filter(gold__isnull=False).values_list("key", flat=True))
