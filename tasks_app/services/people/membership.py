"""Who belongs to a project: invites, study links and reviewers, whom the API calls collaborators."""

from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from tasks_app.errors import Conflict, Gone, Invalid
from tasks_app.models import Invite, Project, User
from tasks_app.services.ops import audit
from tasks_app.services.people import accounts

INVITE_MADE = audit.declare("invite made", gettext_lazy("Made a link by which workers join."))
INVITE_REVOKED = audit.declare("invite revoked", gettext_lazy("Revoked a link by which workers join."))
COLLABORATOR_ADDED = audit.declare("collaborator added", gettext_lazy("Added %(name)s as a reviewer."))
COLLABORATOR_REMOVED = audit.declare("collaborator removed", gettext_lazy("Removed the reviewer %(name)s."))


def get_live_invite(token: str, for_study: bool) -> Invite:
    live = Invite.objects.select_related("project").filter(revoked_at=None, project__deleted_at=None)
    return (live.exclude(completion_code="") if for_study else live.filter(completion_code="")).get(token=token)


def get_usable_invite(token: str) -> Invite:
    """Get the invite of a join link, or say why it is of no use, before anyone makes an account for it."""
    invite = Invite.objects.select_related("project").get(token=token, completion_code="")
    if invite.project.deleted_at:
        raise Gone(_("The project that this link led to has been deleted."))
    if invite.project.state == Project.State.CLOSED:
        message = _("The project “%(title)s” is closed, and takes no more answers.")
        raise Conflict(message % {"title": invite.project.title}, code="not_open")
    if invite.revoked_at:
        raise Gone(_("This invite link has been withdrawn. Ask the requester for a new one."))
    return invite


def create_invite(project: Project, actor: User, **fields: Any) -> Invite:
    """With a `completion_code`, the link is for a Prolific study."""
    invite = Invite(project=project, **fields)
    if not invite.completion_code and (invite.screened_out_code or invite.no_consent_code or invite.consent_text):
        raise Invalid(_("A study link needs a completion code."), field="completion_code")
    if invite.no_consent_code and not invite.consent_text:
        raise Invalid(_("A code for no consent needs a consent form."), field="consent_text")
    codes = [
        code.upper() for code in (invite.completion_code, invite.screened_out_code, invite.no_consent_code) if code
    ]
    if len(set(codes)) < len(codes):
        raise Invalid(_("Give each outcome a code of its own."), field="completion_code")
    invite.save()
    audit.record(INVITE_MADE, actor, project, invite=invite.pk)
    return invite


def revoke_invite(invite: Invite, actor: User) -> None:
    """Those who have joined stay."""
    if Invite.objects.filter(pk=invite.pk, revoked_at=None).update(revoked_at=timezone.now()):
        audit.record(INVITE_REVOKED, actor, invite.project, invite=invite.pk)


def add_collaborator(project: Project, actor: User, username: str) -> User:
    user = accounts.find_person(username)
    project.collaborators.add(user)
    audit.record(COLLABORATOR_ADDED, actor, project, name=user.username)
    return user


def remove_collaborator(project: Project, actor: User, user: User) -> None:
    project.collaborators.remove(user)
    audit.record(COLLABORATOR_REMOVED, actor, project, name=user.username)
