"""The numbered versions of a project's instructions, and which of them a worker has read."""

from datetime import datetime
from typing import NamedTuple

from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from tasks_app.errors import Invalid
from tasks_app.models import Project, User, Worker
from tasks_app.services.ops import audit
from tasks_app.services.work.differences import Paragraph, compare_markdown

VERSION_MADE = audit.declare("instructions changed", gettext_lazy("Made version %(version)s of the instructions."))


class Version(NamedTuple):
    version: int
    text: str
    written_at: datetime
    written_by: str
    """Blank for the first version."""


def start_new_version(project: Project, earlier_text: str, user: User) -> None:
    """Keep the text that `project.instructions` has just replaced. Call it under the project's lock, and then save."""
    # A browser sends other line ends than a program does.
    is_same = earlier_text.strip().splitlines() == project.instructions.strip().splitlines()
    if is_same or (project.is_draft and not project.workers.exists()):
        return
    project.earlier_instructions.create(
        version=project.instructions_version, text=earlier_text, replaced_by=user.username
    )
    project.instructions_version += 1
    audit.record(VERSION_MADE, user, project, version=project.instructions_version)


def list_versions(project: Project) -> list[Version]:
    """Newest first."""
    versions, written = [], (project.created_at, "")
    for earlier in project.earlier_instructions.filter(version__lt=project.instructions_version).order_by("version"):
        versions.append(Version(earlier.version, earlier.text, *written))
        written = earlier.replaced_at, earlier.replaced_by
    return [Version(project.instructions_version, project.instructions, *written), *reversed(versions)]


def check_version(project: Project, version: int) -> None:
    if not 1 <= version <= project.instructions_version:
        message = _("The instructions have no version %(version)d. The newest is %(newest)d.")
        values = {"version": version, "newest": project.instructions_version}
        raise Invalid(message % values, field="instructions_version")


def get_version_read(worker: Worker | None) -> int | None:
    """None for a newcomer. Unless they have said, it is that of their first task; before there were versions, 1."""
    if worker is None or worker.instructions_read or not worker.leases_taken:
        return worker.instructions_read if worker else None
    return worker.assignments.order_by("pk").values_list("instructions_version", flat=True).first() or 1


def note_read(worker: Worker, version: int) -> None:
    """A tab that still shows an older version does not take the worker back to it."""
    check_version(worker.project, version)
    is_behind = Q(instructions_read=None) | Q(instructions_read__lt=version)
    Worker.objects.filter(is_behind, pk=worker.pk).update(instructions_read=version)


def list_changes_since(project: Project, version: int | None) -> list[Paragraph]:
    """How the present instructions differ from that version. Empty if they do not."""
    if version is None or version >= project.instructions_version:
        return []
    earlier = project.earlier_instructions.filter(version=version).first()
    return compare_markdown(earlier.text if earlier else "", project.instructions)
