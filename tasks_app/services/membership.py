"""Who belongs to a project: invites, Prolific participants and collaborators."""

import hashlib
import re
import secrets
from itertools import count
from typing import Any

from django.db import IntegrityError
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from tasks_app.errors import Denied, Invalid
from tasks_app.models import Invite, Project, Role, User, Worker
from tasks_app.services import audit
from tasks_app.services.onboarding import first_stage
from tasks_app.services.queue import project_lock

_PROLIFIC_ID = re.compile(r"[A-Za-z0-9_-]{6,100}")


def add_worker(project: Project, name: str, **fields: Any) -> Worker:
    """An imported name and an account's may be the same, and still be two workers."""
    numbered = (f"{name} ({number})" if number > 1 else name for number in count(1))
    tries = (project.workers.get_or_create(name=each, defaults={"source_name": name, **fields}) for each in numbered)
    return next(worker for worker, is_new in tries if is_new)


def join(project: Project, user: User, name: str = "", **fields: Any) -> Worker:
    """Takes no lock, because a whole crowd may join within seconds."""
    if known := project.workers.filter(user=user).first():
        return known
    try:
        return add_worker(project, name or user.username, user=user, stage=first_stage(project), **fields)
    except IntegrityError:  # Another request of theirs was quicker.
        return project.workers.get(user=user)


def live_invite(token: str, for_study: bool) -> Invite:
    live = Invite.objects.select_related("project").filter(revoked_at=None, project__deleted_at=None)
    return (live.exclude(completion_code="") if for_study else live.filter(completion_code="")).get(token=token)


def create_invite(project: Project, completion_code: str = "", task_limit: int | None = None) -> Invite:
    return project.invites.create(completion_code=completion_code, task_limit=task_limit)


def revoke_invite(invite: Invite) -> None:
    """Those who have joined stay."""
    Invite.objects.filter(pk=invite.pk, revoked_at=None).update(revoked_at=timezone.now())


def admit_participant(invite: Invite, participant: str, session: str, signed_in: Any) -> User:
    """The guest account of a Prolific participant, made on their first visit.

    Participant ids are no secret, so coming back takes the same browser or the first visit's session id.
    """
    if not _PROLIFIC_ID.fullmatch(participant) or not _PROLIFIC_ID.fullmatch(session):
        raise Invalid(_("This link lacks your Prolific ids. Open the study from Prolific again."))
    project, digest = invite.project, hashlib.sha256(session.encode()).hexdigest()
    with project_lock(project):
        known = project.workers.filter(origin=Worker.Origin.PROLIFIC, source_name=participant).first()
        if known is None:
            guest = User(username=f"guest-{secrets.token_hex(8)}", role=Role.GUEST)
            guest.set_unusable_password()
            guest.save()
            join(project, guest, participant, origin=Worker.Origin.PROLIFIC, invite=invite, study_session=digest)
            return guest
    if known.user and (known.user == signed_in or constant_time_compare(known.study_session, digest)):
        return known.user
    raise Denied(_("This participant has started elsewhere. Use the browser or the link of your first visit."))


def add_collaborator(project: Project, actor: User, username: str) -> User:
    user = User.objects.exclude(role=Role.GUEST).filter(username__iexact=username).first()
    if user is None:
        raise Invalid(_("There is no user called “%(name)s”.") % {"name": username}, field="username")
    project.collaborators.add(user)
    audit.record("collaborator added", actor, project, name=user.username)
    return user


def remove_collaborator(project: Project, actor: User, user: User) -> None:
    project.collaborators.remove(user)
    audit.record("collaborator removed", actor, project, name=user.username)
