"""What a related project has learnt of its workers, as this project's starting belief about them."""

import pandas as pd
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from inference.records import make_records
from tasks_app.errors import Invalid
from tasks_app.kinds import kind_of
from tasks_app.models import Project, User, Worker
from tasks_app.models.projects import ProjectQuerySet
from tasks_app.services.ops import audit
from tasks_app.services.ops.locking import project_lock
from tasks_app.services.work import queue

CHOSEN = audit.declare("records chosen", gettext_lazy("Had the workers' records taken from “%(title)s”."))
DROPPED = audit.declare("records dropped", gettext_lazy("Had the workers judged by this project alone."))
_IDENTITY = ("origin", "user", "source_name", "identity_digest")


def can_use_records(project: Project) -> bool:
    return any(method.uses_records for method in kind_of(project).family.methods)


def list_sources(project: Project, user: User) -> ProjectQuerySet:
    """Those that the user manages, and the project's owner too."""
    return _list_usable(project).filter(pk__in=Project.objects.managed_by(user).values("pk"))


def _list_usable(project: Project) -> ProjectQuerySet:
    """An owner who loses a project loses its records with it."""
    return Project.objects.managed_by(project.owner).exclude(pk=project.pk)


def find_source(project: Project) -> Project | None:
    return _list_usable(project).filter(pk=project.records_from_id).first() if project.records_from_id else None


def choose_source(project: Project, user: User, source_id: int | None) -> None:
    with project_lock(project) as current:
        if source_id == current.records_from_id:
            return
        source = list_sources(project, user).filter(pk=source_id).first() if source_id else None
        if source_id and not source:
            raise Invalid(_("Choose another project that you manage."), field="project")
        if source and not can_use_records(project):
            raise Invalid(_("This kind of task cannot use workers' earlier records."), field="project")
        Project.objects.filter(pk=project.pk).update(records_from=source)
        queue.note_new_evidence(current)
        audit.record(CHOSEN if source else DROPPED, user, project, **{"title": source.title} if source else {})


def load_records(project: Project) -> pd.DataFrame | None:
    """From the source's latest run. Those who do not work here are in it too: they show what a usual record is."""
    if not (source := find_source(project)) or not (run := source.runs.succeeded().first()):
        return None
    here = project.workers.visible().filter(identity_digest="").values_list("name", *_IDENTITY)
    names = {_identify(*identity): name for name, *identity in here}
    scores = run.worker_scores.exclude(worker__origin=Worker.Origin.MODEL).filter(quality__isnull=False)
    fields = ("worker", "answers", "quality", *(f"worker__{name}" for name in _IDENTITY))
    rows = [
        # Longer than any stored name, so an outsider is never taken for someone here.
        (names.get(_identify(*identity), f"{pk:0>256}"), answers, min(max(quality, 0), 1))
        for pk, answers, quality, *identity in scores.values_list(*fields)
    ]
    return make_records(pd.DataFrame(rows, columns=["worker", "answers", "quality"]))


def _identify(origin: str, user_id: int | None, source_name: str, identity_digest: str) -> tuple[str, int | str]:
    """An account is the same person under any name. Prolific and imported workers go by their id there.

    An anonymised worker who came back has an account again, which must not lead to their record.
    """
    return origin, user_id if origin == Worker.Origin.ACCOUNT and user_id and not identity_digest else source_name
