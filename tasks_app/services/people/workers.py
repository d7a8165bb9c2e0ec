"""A requester's decisions about one worker."""

from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from tasks_app.models import HeldQualification, Role, User, Worker
from tasks_app.models.projects import random_token
from tasks_app.services.ops import audit
from tasks_app.services.ops.bulk import batches
from tasks_app.services.ops.locking import project_lock
from tasks_app.services.people.participants import hide_sessions
from tasks_app.services.work import queue
from tasks_app.services.work.joining import digest_identity


def _describe_status_change(details: dict[str, Any]) -> str:
    sentences = {"active": _("Reinstated %(worker)s."), "excluded": _("Excluded %(worker)s.")}
    return sentences.get(details["status"], _("Paused %(worker)s.")) % details


STATUS_CHANGED = audit.declare("worker status changed", _describe_status_change)
ANONYMISED = audit.declare("worker anonymised", gettext_lazy("Anonymised the worker who is now called %(worker)s."))


def set_status(worker: Worker, actor: User, status: str, reason: str = "") -> None:
    """Pausing stops new tasks. Excluding also drops their answers from inference, and deletes nothing.

    The reason for an earlier pause is kept until they are reinstated.
    """
    project, is_active = worker.project, status == Worker.Status.ACTIVE
    with project_lock(project):
        worker.refresh_from_db(fields=["status", "status_reason", "first_reason"])
        if Worker.Status.EXCLUDED in (worker.status, status):
            queue.note_new_evidence(project)
        if is_active:
            worker.status_reason = worker.first_reason = ""
        elif reason and reason != worker.status_reason:
            worker.status_reason, worker.first_reason = reason, worker.first_reason or worker.status_reason
        worker.status, worker.trusted = status, is_active
        worker.save(update_fields=["status", "status_reason", "first_reason", "trusted"])
        if status == Worker.Status.EXCLUDED:
            queue.end_lease(worker)
        audit.record(STATUS_CHANGED, actor, project, worker=worker.pk, status=status)
    # Whatever the status was, so that sending the request again completes one that broke off here.
    for ids in batches(list(worker.assignments.values_list("task", flat=True))):
        queue.recount_places(project, ids)


def anonymise(worker: Worker, actor: User) -> None:
    """Remove the worker's name and account from the project. Their answers, and any pause or exclusion, stay."""
    project = worker.project
    with project_lock(project):
        worker.refresh_from_db()
        account = worker.user
        if not worker.identity_digest:
            identity = account.pk if account and worker.origin == Worker.Origin.ACCOUNT else worker.source_name
            worker.identity_digest = digest_identity(project, worker.origin, identity)
            worker.name = worker.source_name = _("anonymous-%(code)s") % {"code": random_token()[:8]}
            hide_sessions(worker)
        # They keep what they earned here, but it no longer says where.
        HeldQualification.objects.filter(user=account, earned_in=project).update(earned_in=None)
        worker.user = None
        worker.save(update_fields=["name", "source_name", "user", "identity_digest"])
        # A question or its reply may well say who they are.
        worker.questions.all().delete()
        queue.end_lease(worker)
        if account and account.role == Role.GUEST:
            account.delete()
        audit.record(ANONYMISED, actor, project, worker=worker.pk)
