"""Users, their roles and their API tokens."""

import hashlib
import secrets
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.encoding import force_bytes
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from tasks_app.errors import Conflict, Invalid
from tasks_app.exchange.errors import excerpt
from tasks_app.models import ApiToken, AuditEvent, Project, Role, User
from tasks_app.services.ops import audit
from tasks_app.services.ops.statements import Select
from tasks_app.services.work import admission

ACCOUNT_STOPPED = gettext_lazy("An admin has stopped this account. Ask them if you need it back.")
_TOKEN_HOLDER = Select(
    """SELECT {} FROM tasks_app_apitoken t JOIN tasks_app_user u ON u.id = t.user_id
    WHERE t.digest = %(digest)s AND u.is_active""",
    u=User,
    t=ApiToken,
)
MOST_NAMES = 5000
MOST_NAMES_QUOTED = 10


def _describe_role_given(details: dict[str, Any]) -> str:
    return _("Made the account %(name)s, with the role “%(role)s”.") % (details | {"role": Role(details["role"]).label})


def _describe_role_changed(details: dict[str, Any]) -> str:
    sentences = []
    if details["before"] != details["role"]:
        sentences.append(_("Changed the role of %(name)s from “%(before)s” to “%(role)s”."))
    if not details["active"]:
        sentences.append(_("Barred %(name)s from signing in."))
    elif not sentences or details["was_active"] is False:
        sentences.append(_("Allowed %(name)s to sign in again."))
    return " ".join(sentences) % (details | {name: Role(details[name]).label for name in ("before", "role")})


def _describe_token_made(details: dict[str, Any]) -> str:
    sentences = [_("Made the API token “%(name)s”.") % details]
    if details.get("for_project"):
        sentences.append(_("It is limited to this project."))
    if details.get("read_only"):
        sentences.append(_("It can only read."))
    if details.get("expires"):
        sentences.append(_("It expires on %(expires)s.") % details)
    return " ".join(sentences)


ROLE_GIVEN = audit.declare("role given", _describe_role_given)
ROLE_CHANGED = audit.declare("role changed", _describe_role_changed)
LINK_MADE = audit.declare("password link made", gettext_lazy("Made a link that sets the password of %(name)s."))
PASSWORD_SET = audit.declare("password set", gettext_lazy("Set a new password."))
TOKEN_MADE = audit.declare("token made", _describe_token_made)
TOKEN_REVOKED = audit.declare("token revoked", gettext_lazy("Revoked the API token “%(name)s”."))


def create_user(
    username: str, role: str, password: str | None = None, email: str = "", actor: User | None = None
) -> User:
    """Without a password the user has only tokens, until they follow a link from `password_link`."""
    user = User(username=username, role=role, email=email)
    user.set_password(password)
    try:
        user.full_clean()
    except ValidationError as error:
        raise Invalid(f"{username}: {' '.join(error.messages)}", field="username") from None
    user.save()
    # Someone who gives a password is signing themselves up.
    audit.record(ROLE_GIVEN, actor or (user if password else None), name=username, role=role)
    return user


@transaction.atomic
def check_admin_remains(user: User, role: str, is_active: bool) -> None:
    admins = User.objects.filter(role=Role.ADMIN, is_active=True).select_for_update(no_key=True)
    if list(admins) == [user] and not (role == Role.ADMIN and is_active):
        raise Conflict(_("This is the only admin. Make someone else an admin first."))


def change_user(actor: User | None, user: User, role: str, is_active: bool) -> None:
    # Someone who no longer manages a project needs a group and its qualifications to work on it, like anyone else.
    with admission.withdrawing(user.workers.all()):
        check_admin_remains(user, role, is_active)
        if (user.role, user.is_active) != (role, is_active):
            before = {"before": user.role, "was_active": user.is_active}
            audit.record(ROLE_CHANGED, actor, None, name=user.username, role=role, active=is_active, **before)
        user.role, user.is_active = role, is_active
        user.save(update_fields=["role", "is_active"])


def people() -> QuerySet[User]:
    return User.objects.exclude(role=Role.GUEST)


def find_person(username: str) -> User:
    if user := people().filter(username__iexact=username).first():
        return user
    raise Invalid(_("There is no user called “%(name)s”.") % {"name": username}, field="username")


def find_people(usernames: Iterable[str]) -> list[User]:
    """The users with these names, in any letter case, or a refusal that quotes the unknown ones."""
    wanted = {name.lower(): name for name in usernames}
    if not 0 < len(wanted) <= MOST_NAMES:
        raise Invalid(_("Give 1 to %(most)d user names.") % {"most": MOST_NAMES}, field="usernames")
    # SQLite lowers only ASCII letters, so the names are also looked for as they were typed.
    named = people().alias(lowered=Lower("username")).filter(Q(lowered__in=wanted) | Q(username__in=wanted.values()))
    found = {user.username.lower(): user for user in named}
    if unknown := [excerpt(name) for lowered, name in wanted.items() if lowered not in found]:
        quoted = ", ".join(unknown[:MOST_NAMES_QUOTED]) + (" …" if len(unknown) > MOST_NAMES_QUOTED else "")
        message = _("Nothing was changed, because these are no user names: %(names)s")
        raise Invalid(message % {"names": quoted}, field="usernames")
    return list(found.values())


def record_for_each(action: str, actor: User | None, users: Iterable[User], **details: Any) -> None:
    """An audit event for each of the users, so that searching the log by a name finds it."""
    events = [AuditEvent(action=action, user=actor, details={"name": user.username, **details}) for user in users]
    AuditEvent.objects.bulk_create(events)


def password_link(user: User, actor: User | None) -> str:
    """A path at which the user sets a password, once."""
    audit.record(LINK_MADE, actor, name=user.username)
    name = urlsafe_base64_encode(force_bytes(user.pk))
    return reverse("password_reset_confirm", args=[name, default_token_generator.make_token(user)])


@transaction.atomic
def set_password(user: User, password: str, revokes_tokens: bool) -> None:
    """Other sessions end with the old password. Tokens would outlive it, so they can be revoked with it."""
    user.set_password(password)
    user.save(update_fields=["password"])
    audit.record(PASSWORD_SET, user)
    if revokes_tokens:
        for token in user.tokens.all():
            revoke_token(user, token.pk)


def needs_first_admin() -> bool:
    return not User.objects.filter(role=Role.ADMIN).exists()


def setup_token() -> str:
    return salted_hmac("setup", "first admin", algorithm="sha256").hexdigest()[:32]


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


@transaction.atomic
def create_token(
    user: User, name: str, project: int | None = None, read_only: bool = False, expires_at: datetime | None = None
) -> tuple[ApiToken, str]:
    """The secret is returned here and never again. The limits only take away from what the user may do."""
    only = list_token_projects(user).filter(pk=project).first() if project else None
    if project and not only:
        raise Invalid(_("You have no project with this id."), field="project")
    if expires_at and expires_at <= timezone.now():
        raise Invalid(_("That time has passed."), field="expires_at")
    secret, expires = secrets.token_hex(24), expires_at and expires_at.date().isoformat()
    audit.record(TOKEN_MADE, user, only, name=name, for_project=bool(only), read_only=read_only, expires=expires)
    limits = {"project": only, "read_only": read_only, "expires_at": expires_at}
    return user.tokens.create(name=name, digest=_digest(secret), **limits), secret


def list_token_projects(user: User) -> QuerySet[Project]:
    return Project.objects.reviewed_by(user) | Project.objects.worked_by(user)


@transaction.atomic
def revoke_token(user: User, token_id: int) -> None:
    token = user.tokens.get(pk=token_id)
    audit.record(TOKEN_REVOKED, user, name=token.name)
    token.delete()


def is_stopped_users_token(secret: str) -> bool:
    return ApiToken.objects.filter(digest=_digest(secret), user__is_active=False).exists()


def user_with_token(secret: str) -> User | None:
    """The user, with the token in `user.token`. It may have expired."""
    if not (found := _TOKEN_HOLDER.first(digest=_digest(secret))):
        return None
    user, user.token = found
    return user
