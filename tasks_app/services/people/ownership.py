"""A project's co-owners, and handing it over."""

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from tasks_app.errors import Denied, Invalid
from tasks_app.models import Project, User
from tasks_app.services.ops import audit
from tasks_app.services.ops.locking import project_lock
from tasks_app.services.people import accounts
from tasks_app.services.work import admission

CO_OWNER_ADDED = audit.declare("co-owner added", gettext_lazy("Made %(name)s a co-owner."))
CO_OWNER_REMOVED = audit.declare("co-owner removed", gettext_lazy("Removed the co-owner %(name)s."))
HANDED_OVER = audit.declare("project handed over", gettext_lazy("Handed the project over from %(before)s to %(name)s."))


def _find_requester(username: str) -> User:
    user = accounts.find_person(username)
    if not user.is_requester or not user.is_active:
        message = _("Only a requester who can sign in can own a project. An admin can make %(name)s one.")
        raise Invalid(message % {"name": user.username}, field="username")
    return user


def _check_owns(project: Project, actor: User) -> None:
    if not project.is_owned_by(actor):
        raise Denied(_("Only the project's owner or an admin can do that."))


def add_co_owner(project: Project, actor: User, username: str) -> User:
    user = _find_requester(username)
    with project_lock(project) as current:
        _check_owns(current, actor)
        if user.pk == current.owner_id:
            raise Invalid(_("%(name)s owns this project already.") % {"name": user.username}, field="username")
        if not current.co_owners.filter(pk=user.pk).exists():
            current.co_owners.add(user)
            audit.record(CO_OWNER_ADDED, actor, project, name=user.username)
    return user


def remove_co_owner(project: Project, actor: User, user: User) -> None:
    """The owner removes anyone, and a co-owner may leave."""
    with admission.withdrawing(project.workers.filter(user=user)), project_lock(project) as current:
        if user != actor:
            _check_owns(current, actor)
        current.co_owners.remove(user)
        audit.record(CO_OWNER_REMOVED, actor, project, name=user.username)


def hand_over(project: Project, actor: User, username: str) -> None:
    """The former owner stays as a co-owner, so a mistyped name locks nobody out. They can then leave."""
    user = _find_requester(username)
    with project_lock(project) as current:
        former = current.owner
        if user != former:
            _check_owns(current, actor)
            Project.objects.filter(pk=project.pk).update(owner=user)
            current.co_owners.remove(user)
            current.co_owners.add(former)
            audit.record(HANDED_OVER, actor, project, name=user.username, before=former.username)
    project.owner = user
