"""A requester's decisions about one worker."""

from django.utils.translation import gettext as _

from tasks_app.models import Assignment, Role, User, Worker
from tasks_app.models.projects import random_token
from tasks_app.services import audit, queue
from tasks_app.services.bulk import batches


def set_status(worker: Worker, actor: User, status: str, reason: str = "") -> None:
    """Pausing stops new tasks. Excluding also drops their answers from inference, and deletes nothing."""
    project, excluded = worker.project, Worker.Status.EXCLUDED
    counts_change = excluded in (worker.status, status)
    worker.status, worker.status_reason = status, "" if status == Worker.Status.ACTIVE else reason
    worker.trusted = status == Worker.Status.ACTIVE
    with queue.project_lock(project):
        worker.save(update_fields=["status", "status_reason", "trusted"])
        if status == excluded:
            leases = worker.assignments.filter(state=Assignment.State.LEASED)
            queue.release(project, leases, state=Assignment.State.EXPIRED)
        audit.record("worker status changed", actor, project, worker=worker.pk, status=status)
    if counts_change:
        for ids in batches(list(worker.assignments.values_list("task", flat=True))):
            queue.recount(project, ids)
        queue.note_new_evidence(project)


def anonymise(worker: Worker, actor: User) -> None:
    """The answers stay. Nothing in the project ties them to a person any more."""
    account = worker.user
    with queue.project_lock(worker.project):
        worker.name = worker.source_name = _("anonymous-%(code)s") % {"code": random_token()[:8]}
        worker.user, worker.study_session = None, ""
        worker.save(update_fields=["name", "source_name", "user", "study_session"])
        if account and account.role == Role.GUEST:
            account.delete()
        audit.record("worker anonymised", actor, worker.project, worker=worker.pk)
