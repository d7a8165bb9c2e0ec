"""Accounts for those whom the OpenID Connect provider vouches for. Only issuer and subject ever find an account."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from tasks_app.errors import Conflict, Denied, Invalid
from tasks_app.models import Identity, Role, User
from tasks_app.services.ops import audit
from tasks_app.services.people import accounts, groups

LINKED = audit.declare("identity linked", gettext_lazy("Tied the account %(name)s to a sign-in at %(issuer)s."))
UNLINKED = audit.declare("identity unlinked", gettext_lazy("Untied the account %(name)s from %(issuer)s."))
EVERYONE = "*"
LONGEST_NAME = 140
MOST_TRIES = 3


@dataclass(frozen=True)
class Claims:
    """What the provider says of someone."""

    issuer: str
    subject: str
    name: str
    email: str
    roles: list[str]
    groups: list[str]

    @classmethod
    def read(cls, claims: Mapping[str, Any]) -> "Claims":
        email = str(claims.get("email") or "")
        names = (claims.get("preferred_username"), email.rpartition("@")[0], claims.get("name"))
        return cls(
            issuer=claims["iss"],
            subject=str(claims["sub"]),
            name=next((name for name in map(_make_username, names) if name), "user"),
            email=email if str(claims.get("email_verified")).lower() == "true" and _is_email(email) else "",
            roles=_read_list(claims, settings.OIDC_ROLES_CLAIM),
            groups=_read_list(claims, settings.OIDC_GROUPS_CLAIM),
        )

    @property
    def role(self) -> str | None:
        """The highest role that the settings give for these claims."""
        values = {EVERYONE, *self.roles}
        ranked = (Role.ADMIN, Role.REQUESTER, Role.WORKER)
        return next((role for role in ranked if values & set(settings.OIDC_ROLES[role])), None)


def _make_username(text: Any) -> str:
    normal = User.normalize_username(str(text or ""))
    return re.sub(r"[^\w.@+-]+", "-", normal).strip("-")[:LONGEST_NAME]


def _is_email(text: str) -> bool:
    try:
        validate_email(text)
    except ValidationError:
        return False
    return len(text) <= 254


def _read_list(claims: Mapping[str, Any], path: str) -> list[str]:
    """`path` is a claim's name, which may hold full stops, or leads into one: `realm_access.roles`."""
    value: Any = claims
    for key in [path] if path in claims else path.split("."):
        value = value.get(key) if isinstance(value, Mapping) else None
    values = value if isinstance(value, list | dict) else [value]
    return [str(each) for each in values if isinstance(each, str | int) and str(each).isprintable()]


def list_issuer_names() -> list[str]:
    """Some providers write their own name with a slash at the end."""
    return [settings.OIDC_ISSUER, f"{settings.OIDC_ISSUER}/"]


def list_current() -> QuerySet[Identity]:
    """Those at the provider that is set up now."""
    return Identity.objects.filter(issuer__in=list_issuer_names())


def _find_identity(claims: Claims) -> Identity | None:
    return Identity.objects.select_related("user").filter(issuer=claims.issuer, subject=claims.subject).first()


def sign_in(claims: Claims, is_invited: bool = False) -> User:
    """Return their account. A first sign-in makes one, if the claims give a role or they came by a link."""
    role = claims.role or (Role.WORKER if is_invited else None)
    return _follow_claims(_find_identity(claims) or _create_account(claims, role), claims)


def become_first_admin(claims: Claims) -> User:
    """For whoever has the link that the server printed. They stay an admin while they are the only one."""
    if not accounts.needs_first_admin():
        raise Conflict(_("There is an admin already. Sign in as usual."))
    user = sign_in(claims, is_invited=True)
    accounts.change_user(user, user, Role.ADMIN, True)
    return user


def _create_account(claims: Claims, role: str | None) -> Identity:
    if role is None:
        raise Denied(
            _(
                "You have no account here yet. Open a project's invite link, or ask an admin. "
                "If you have an account with a password, sign in with that and tie it on your account page."
            )
        )
    for _try in range(MOST_TRIES):
        # Another tab of theirs may be quicker, or a namesake may take the name.
        with suppress(IntegrityError, Invalid), transaction.atomic():
            user = accounts.create_user(_find_free_name(claims.name), role, email=claims.email)
            return _tie(user, claims)
        if identity := _find_identity(claims):
            return identity
    raise Conflict(_("Your account could not be made. Try again."))


def _find_free_name(name: str) -> str:
    names = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(each for each in names if not User.objects.filter(username__iexact=each).exists())


def _tie(user: User, claims: Claims) -> Identity:
    identity = user.identities.create(issuer=claims.issuer, subject=claims.subject)
    audit.record(LINKED, user, name=user.username, issuer=claims.issuer)
    return identity


def link(user: User, claims: Claims) -> User:
    """Tie an account to the identity, in place of any other at that provider. They have shown that both are theirs."""
    identity = _find_identity(claims)
    if identity is None and user.is_active:
        with suppress(IntegrityError), transaction.atomic():
            user.identities.filter(issuer=claims.issuer).delete()
            _tie(user, claims)
        identity = _find_identity(claims)
    if identity is None:
        raise Denied(str(accounts.ACCOUNT_STOPPED))
    if identity.user_id != user.pk:
        message = _("That sign-in belongs to the account %(name)s already. An admin can untie it.")
        raise Conflict(message % {"name": identity.user.username})
    return _follow_claims(identity, claims)


def can_unlink(user: User) -> bool:
    return settings.PASSWORDS and user.has_usable_password()


def unlink(user: User, actor: User) -> None:
    if user == actor and not can_unlink(user):
        raise Conflict(_("You would have no way left to sign in."))
    # No later sign-in would take them out of the provider's groups, and nobody can do that by hand.
    groups.follow_provider(user, [])
    with transaction.atomic():
        for identity in user.identities.all():
            audit.record(UNLINKED, actor, name=user.username, issuer=identity.issuer)
            identity.delete()


def _follow_claims(identity: Identity, claims: Claims) -> User:
    user = identity.user
    if not user.is_active:
        raise Denied(str(accounts.ACCOUNT_STOPPED))
    if (role := _work_out_role(user, claims)) != user.role:
        with suppress(Conflict):  # The only admin stays one.
            accounts.change_user(None, user, role, True)
    Identity.objects.filter(pk=identity.pk).update(groups=claims.groups)
    groups.follow_provider(user, claims.groups)
    return user


def _work_out_role(user: User, claims: Claims) -> str:
    """The claims give and take the roles that the settings list values for. Admins give the others by hand."""
    kept = Role.WORKER if settings.OIDC_ROLES[user.role] else user.role
    return max(claims.role or Role.WORKER, kept, key=Role.values.index)
