"""Becoming one of a project's workers, for the first time or after being anonymised."""

from itertools import count
from typing import Any

from django.db import IntegrityError
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from tasks_app.errors import Denied
from tasks_app.models import Project, User, Worker
from tasks_app.services.ops import audit
from tasks_app.services.work import admission
from tasks_app.services.work.onboarding import get_first_stage

ADMITTED = audit.declare("worker admitted", gettext_lazy("Admitted %(worker)s, who came by a link."))


def add_worker(project: Project, name: str, **fields: Any) -> Worker:
    """Create a worker. If the name is taken, they are shown as “name (2)”: namesakes are different people."""
    for number in count(1):
        shown_name = name if number == 1 else f"{name} ({number})"
        worker, is_new = project.workers.get_or_create(name=shown_name, defaults={"source_name": name, **fields})
        if is_new:
            break
    return worker


def join(project: Project, user: User, name: str = "", **fields: Any) -> Worker:
    """Return the user's worker, made if need be. Takes no lock, because a whole crowd may join within seconds."""
    is_invited = bool(fields.get("invite"))
    if known := project.workers.filter(user=user).first():
        return _note_invite(known) if is_invited else known
    if not is_invited:
        # An invited person is let in and held back from the tasks, so that they can see what they lack.
        admission.check_qualified(project, user)
    if former := find_anonymised(project, Worker.Origin.ACCOUNT, user.pk):
        return _note_invite(readmit(former, user)) if is_invited else readmit(former, user)
    if not user.is_guest:
        fields |= {"access_in_doubt": True, "through_team": not is_invited and project.access != Project.Access.OPEN}
    try:
        worker = add_worker(project, name or user.username, user=user, stage=get_first_stage(project), **fields)
    except IntegrityError:  # Another request of theirs was quicker.
        return project.workers.get(user=user)
    if worker.invite_id:
        # Not in the user's name, which anonymising the worker could not take out of the log.
        audit.record(ADMITTED, None, project, worker=worker.pk, invite=worker.invite_id)
    return worker


def _note_invite(worker: Worker) -> Worker:
    """Someone who first came by a group no longer depends on it."""
    if worker.through_team:
        worker.through_team = False
        worker.save(update_fields=["through_team"])
    return worker


def digest_identity(project: Project, origin: str, identity: int | str) -> str:
    """A digest that only the secret key can make. `identity` is an account's id, or a name from elsewhere."""
    return salted_hmac("worker identity", f"{project.pk} {origin} {identity!r}", algorithm="sha256").hexdigest()


def find_anonymised(project: Project, origin: str, identity: int | str) -> Worker | None:
    anonymised = project.workers.filter(identity_digest__gt="")
    return anonymised.filter(identity_digest=digest_identity(project, origin, identity)).first()


def readmit(worker: Worker, user: User) -> Worker:
    """Let an anonymised worker carry on under their anonymous name, so that they get no task twice."""
    check_not_on_hold(worker)
    worker.user, worker.access_in_doubt = user, not user.is_guest
    worker.save(update_fields=["user", "access_in_doubt"])
    return worker


def check_not_on_hold(worker: Worker) -> None:
    if worker.status != Worker.Status.ACTIVE:
        reason = _(worker.status_reason) if worker.status_reason else ""
        message = _("Your work on this project is on hold. %(reason)s") % {"reason": reason}
        raise Denied(message.strip(), code="worker_paused")
    admission.check_access(worker)
