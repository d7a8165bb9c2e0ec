"""Duplicating a project with its items. Their media files are shared, not copied."""

from collections.abc import Callable
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from tasks_app.models import Item, Job, Project, User
from tasks_app.services.imports.importing import Import
from tasks_app.services.ops.bulk import object_batches
from tasks_app.services.ops.jobs import job_handler, start_job, track_progress
from tasks_app.services.people import qualifications
from tasks_app.services.work.projects import EDITABLE_FIELDS, create_project

Converter = Callable[[Project, list[Item]], list[Item]]
"""Given the source project and a batch of its items: those to copy, changed as need be."""
CONVERTERS: dict[str, Converter] = {}


def item_converter(name: str) -> Callable[[Converter], Converter]:
    """Register a converter. Job rows store the name, so it must never change."""

    def register(converter: Converter) -> Converter:
        CONVERTERS[name] = converter
        return converter

    return register


@transaction.atomic
def duplicate_project(project: Project, user: User, converter: Converter | None = None, **changes: Any) -> Project:
    """Make a draft with the same settings and items, and none of the answers."""
    title = _("Copy of %(title)s") % {"title": project.title}
    fields = {name: getattr(project, name) for name in EDITABLE_FIELDS} | {"title": title[:200], "kind": project.kind}
    copy = create_project(user, **fields | changes, columns=project.columns)
    qualifications.copy_requirements(project, copy)
    if copy.kind == project.kind:
        copy.curation, copy.illustrations = project.curation, project.illustrations
        copy.former_options, copy.records_from = project.former_options, project
        copy.save(update_fields=["curation", "illustrations", "former_options", "records_from"])
    name = {registered: name for name, registered in CONVERTERS.items()}[converter] if converter else None
    start_job(copy, user, _("Copy the items"), copy_items, imports=True, source=project.pk, converter=name)
    return copy


@job_handler("copy_items")
def copy_items(job: Job) -> None:
    _ItemCopy(job).run()


class _ItemCopy(Import):
    def write_hidden(self) -> None:
        source, converter = Project.objects.get(pk=self.job.arguments["source"]), self.job.arguments["converter"]
        report, total = track_progress(self.job), source.items.count()
        for items in object_batches(source.items.visible()):
            if converter:
                items = CONVERTERS[converter](source, items)
            for item in items:
                item.pk = None
            self.add_items(items)
            report(self.job.result["items"] / total)
