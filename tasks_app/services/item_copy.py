"""Copying one project's items into another. Their pictures are shared, not copied."""

from collections.abc import Callable
from typing import Any

from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from tasks_app.models import Item, Job, Project, User
from tasks_app.services.bulk import id_batches
from tasks_app.services.importing import import_whole, save_items
from tasks_app.services.jobs import progress_of, start_job

Prepare = Callable[[Project, list[Item]], list[Item]]
"""Given the source project and a batch of its items: those to copy, changed as need be."""


def start_item_copy(source: Project, target: Project, user: User, prepare: Prepare | None) -> Job:
    path = prepare and f"{prepare.__module__}.{prepare.__qualname__}"
    return start_job(target, user, _("Copy the items"), copy_items, imports=True, source=source.pk, prepare=path)


def copy_items(job: Job) -> None:
    source, path = Project.objects.get(pk=job.arguments["source"]), job.arguments["prepare"]
    prepare: Any = import_string(path) if path else lambda _source, items: items

    def write() -> None:
        report, total = progress_of(job), source.items.count()
        for ids in id_batches(source.items.visible()):
            items = prepare(source, list(Item.objects.filter(pk__in=ids).order_by("pk")))
            for item in items:
                item.pk, item.project, item.imported_by = None, job.project, job
            save_items(job, items)
            report(job.result["items"] / total)

    import_whole(job, write)
