"""Groups of workers. Any requester can give a group access to a project; its owner and admins say who is in it."""

from collections.abc import Collection, Iterable

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from tasks_app.errors import Conflict, Denied, Invalid
from tasks_app.models import Group, GroupAccess, GroupMember, Identity, Project, User, Worker
from tasks_app.services.ops import audit
from tasks_app.services.people import accounts
from tasks_app.services.work import admission

MADE = audit.declare("group made", gettext_lazy("Made the group “%(group)s”."))
DELETED = audit.declare("group deleted", gettext_lazy("Deleted the group “%(group)s”."))
MEMBER_ADDED = audit.declare("group member added", gettext_lazy("Added %(name)s to the group “%(group)s”."))
MEMBER_REMOVED = audit.declare("group member removed", gettext_lazy("Removed %(name)s from the group “%(group)s”."))
ACCESS_GIVEN = audit.declare("group access given", gettext_lazy("Gave the group “%(group)s” access."))
ACCESS_TAKEN = audit.declare("group access taken", gettext_lazy("Took away the access of the group “%(group)s”."))


def list_managed(user: User) -> QuerySet[Group]:
    groups = Group.objects.all()
    return groups if user.is_admin else groups.filter(owner=user) if user.is_requester else groups.none()


def create_group(actor: User, name: str, provider_name: str = "") -> Group:
    """With a `provider_name`, it starts with those for whom the provider named that group at their last sign-in."""
    if provider_name and not actor.is_admin:
        raise Denied(_("Only an admin can tie a group to the sign-in provider."), field="provider_name")
    try:
        with transaction.atomic():
            group = Group.objects.create(name=name, owner=actor, provider_name=provider_name)
            audit.record(MADE, actor, group=name)
            if provider_name:
                identities = Identity.objects.select_related("user").iterator()
                _add(group, None, {each.user for each in identities if provider_name in each.groups})
    except IntegrityError:
        raise Invalid(_("There is already a group called “%(name)s”.") % {"name": name}, field="name") from None
    return group


def delete_group(group: Group, actor: User) -> None:
    with admission.withdrawing(_list_dependent_workers(group)):
        audit.record(DELETED, actor, group=group.name)
        group.delete()


def _list_dependent_workers(group: Group) -> QuerySet[Worker]:
    return Worker.objects.filter(project__in=list(group.access.values_list("project", flat=True)), through_team=True)


def _check_is_kept_by_hand(group: Group) -> None:
    if group.provider_name:
        raise Conflict(_("The sign-in provider says who is in this group. Change it there."))


@transaction.atomic
def add_members(group: Group, actor: User, usernames: Iterable[str]) -> int:
    """Add all of them or, if a name is unknown, none. Returns how many are new."""
    _check_is_kept_by_hand(group)
    return _add(group, actor, accounts.find_people(usernames))


def _add(group: Group, actor: User | None, users: Collection[User]) -> int:
    present = set(group.members.filter(user__in=users).values_list("user", flat=True))
    new = [user for user in users if user.pk not in present]
    GroupMember.objects.bulk_create([GroupMember(group=group, user=user) for user in new], ignore_conflicts=True)
    accounts.record_for_each(MEMBER_ADDED, actor, new, group=group.name)
    return len(new)


def remove_member(group: Group, actor: User, user_id: int) -> None:
    _check_is_kept_by_hand(group)
    _remove(group, actor, group.members.get(user=user_id).user)


def _remove(group: Group, actor: User | None, user: User) -> None:
    with admission.withdrawing(_list_dependent_workers(group).filter(user=user)):
        if group.members.filter(user=user).delete()[0]:
            audit.record(MEMBER_REMOVED, actor, name=user.username, group=group.name)


def follow_provider(user: User, provider_names: Collection[str]) -> None:
    """Make the user a member of just those of the provider's groups that it names."""
    present = set(user.memberships.values_list("group", flat=True))
    for group in Group.objects.exclude(provider_name=""):
        if group.provider_name in provider_names and group.pk not in present:
            _add(group, None, [user])
        elif group.provider_name not in provider_names and group.pk in present:
            _remove(group, None, user)


@transaction.atomic
def give_access(project: Project, actor: User, group: Group) -> GroupAccess:
    access, is_new = project.group_access.get_or_create(group=group)
    if is_new:
        audit.record(ACCESS_GIVEN, actor, project, group=group.name)
    return access


def take_access(project: Project, actor: User, group_id: int) -> None:
    """Members who also came by an invite link, or are in another of the project's groups, stay."""
    access = project.group_access.select_related("group").get(group=group_id)
    with admission.withdrawing(project.workers.filter(through_team=True)):
        access.delete()
        audit.record(ACCESS_TAKEN, actor, project, group=access.group.name)
