"""Deleting a project, undoing that, and purging it once it can no longer be undone."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import CASCADE, Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy

from tasks_app.models import (
    Assignment,
    AuditEvent,
    CoveredLabel,
    Item,
    Job,
    Label,
    LedgerEntry,
    Payout,
    Project,
    Task,
    User,
    Worker,
    WorkerScore,
)
from tasks_app.models.media import list_files
from tasks_app.models.projects import ProjectQuerySet
from tasks_app.services.ops import audit
from tasks_app.services.ops.bulk import delete_in_batches, row_batches
from tasks_app.services.ops.jobs import job_handler, start_job
from tasks_app.services.ops.locking import write_transaction

UNDO_PERIOD = timedelta(days=30)
DELETED = audit.declare("project deleted", gettext_lazy("Deleted the project “%(title)s”."))
RESTORED = audit.declare("project restored", gettext_lazy("Restored the project “%(title)s”."))
_KEPT_TIMES = ("created_at", "deleted_at", "copied_at")
_BEFORE_PURGE: list[Callable[[Project], None]] = []


def before_purge(function: Callable[[Project], None]) -> Callable[[Project], None]:
    """Register a function to be called while a project still has its rows. It must be safe to call twice."""
    _BEFORE_PURGE.append(function)
    return function


def delete(project: Project, user: User) -> None:
    project.deleted_at = timezone.now()
    project.save(update_fields=["deleted_at"])
    audit.record(DELETED, user, project, title=project.title)


def list_deleted() -> ProjectQuerySet:
    """Those that someone deleted. An archive that is still being opened has a `deleted_at` too."""
    by_someone = AuditEvent.objects.filter(project=OuterRef("pk"), action=DELETED)
    return Project.objects.filter(Exists(by_someone), deleted_at__isnull=False)


def list_restorable(user: User) -> QuerySet[Project]:
    """Those that the user can still restore."""
    deleted = list_deleted().filter(deleted_at__gt=timezone.now() - UNDO_PERIOD).order_by("-deleted_at")
    return deleted.ever_managed_by(user)


def restore(project: Project, user: User) -> None:
    project.deleted_at = None
    project.save(update_fields=["deleted_at"])
    audit.record(RESTORED, user, project, title=project.title)


def _expired_projects() -> QuerySet[Project]:
    """An archive that waits to be opened counts as deleted too, so a project with work to come is spared."""
    expired = Project.objects.filter(deleted_at__lte=timezone.now() - UNDO_PERIOD, purged_at=None)
    return expired.exclude(jobs__state__in=Job.UNFINISHED)


def start_due_purge() -> None:
    if _expired_projects().exists():
        start_job(None, None, "Purge deleted projects", purge)


@job_handler("purge_projects")
def purge(job: Job) -> None:
    for project in _expired_projects():
        for function in _BEFORE_PURGE:
            function(project)
        _delete_unshared_files(project)
        delete_in_batches(CoveredLabel.objects.filter(certificate__project=project))
        for model in (Label, WorkerScore):
            delete_in_batches(model.objects.filter(run__project=project))
        for rows in (Assignment.objects, Task.on_record, Item.on_record):
            delete_in_batches(rows.filter(project=project))
        with write_transaction():
            if list_deleted().filter(pk=project.pk).exists() and project.ledger.exists():
                _keep_only_the_books(project)
            else:
                project.delete()


def _keep_only_the_books(project: Project) -> None:
    """Keep the ledger, the payouts, the workers whom they name, and the project's title, owners and currency."""
    for relation in Project._meta.related_objects:
        model: Any = relation.related_model
        if relation.on_delete is CASCADE and model not in (LedgerEntry, Payout, Worker):
            model.objects.filter(**{relation.field.name: project}).delete()
    project.collaborators.clear()
    project.workers.filter(ledger=None).delete()
    kept = {name: getattr(project, name) for name in ("pk", "title", "kind", "currency", "owner_id", *_KEPT_TIMES)}
    Project(**kept, state=Project.State.CLOSED, purged_at=timezone.now()).save(force_update=True)


def _delete_unshared_files(project: Project) -> None:
    """Delete the project's media files, but for those that another project has too."""
    unshared = set(_list_media_files(Project.objects.filter(pk=project.pk)))
    if unshared:
        unshared.difference_update(_list_media_files(Project.objects.exclude(pk=project.pk)))
    for name in unshared:
        default_storage.delete(name)


def _list_media_files(projects: QuerySet[Project]) -> Iterator[str]:
    for illustrations in projects.values_list("illustrations", flat=True):
        for media in illustrations:
            yield from list_files(media)
    for batch in row_batches(Item.on_record.filter(project__in=projects, media__isnull=False), "media"):
        for _pk, by_column in batch:
            for media in by_column.values():
                yield from list_files(media)
