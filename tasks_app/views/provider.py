"""Signing in through an OpenID Connect provider. Authlib speaks the protocol and checks the ID token.

Every way there is a link, never a form: browsers hold a form's redirects to the `form-action` of our security policy.
A link that does more than sign in carries a ticket, which is signed for the one browser that was shown it.
"""

import logging
import secrets
from typing import Any
from urllib.parse import urlencode

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.django_client import OAuth
from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.tokens import default_token_generator
from django.core import signing
from django.http import Http404, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from joserfc.errors import JoseError
from requests import RequestException

from tasks_app.errors import Denied, Refusal, Unavailable
from tasks_app.models import User
from tasks_app.services.people import accounts, identities, membership
from tasks_app.services.people.access import Rule
from tasks_app.services.people.identities import Claims
from tasks_app.services.work import joining
from tasks_app.views.base import Request, page, throttle_anonymous

TIMEOUT_SECONDS = 10
MOST_PENDING = 10
PENDING = "provider sign-ins"
# Authlib raises the last three for a reply that is not JSON, or lacks an address or a key.
_FAILURES = (RequestException, AuthlibBaseError, JoseError, ValueError, RuntimeError, KeyError)


def _connect() -> Any:
    """Afresh for each step, so that a provider that is down is noticed here, and new keys at once."""
    if not settings.OIDC_ISSUER:
        raise Http404
    return OAuth().register(
        "provider",
        client_id=settings.OIDC_CLIENT_ID,
        client_secret=settings.OIDC_CLIENT_SECRET or None,
        server_metadata_url=f"{settings.OIDC_ISSUER}/.well-known/openid-configuration",
        client_kwargs={
            "scope": " ".join(dict.fromkeys(["openid", *settings.OIDC_SCOPES.split()])),
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
        },
    )


def _ticket_salt(request: Request) -> str:
    get_token(request)
    return f"provider {request.META['CSRF_COOKIE']}"


def describe_provider(request: Request, back: str = "", **purpose: Any) -> dict[str, Any]:
    """What a page needs to offer the provider. `purpose` is one of those that `_finish` knows."""
    query = {"next": back} if back else {}
    if purpose:
        query["ticket"] = signing.dumps(purpose | {"page": request.path}, salt=_ticket_salt(request))
    link = f"{reverse('provider_start')}?{urlencode(query)}".rstrip("?")
    provider = {"name": settings.OIDC_NAME, "link": link} if settings.OIDC_ISSUER else None
    return {"provider": provider, "passwords": settings.PASSWORDS}


def _explain_failure(error: Exception) -> Refusal:
    logging.getLogger(__name__).error("Signing in through %s failed: %r", settings.OIDC_ISSUER, error)
    if isinstance(error, RequestException):
        message = _("%(provider)s cannot be reached just now. Try again in a moment.")
    else:
        message = _("The reply from %(provider)s could not be used. Try again. An admin finds the cause in the log.")
    return Unavailable(message % {"provider": settings.OIDC_NAME})


def _go_back(request: Request, purpose: dict[str, Any], refusal: Refusal) -> HttpResponse:
    messages.error(request, str(refusal))
    login = reverse("login") + (f"?{urlencode({'next': purpose['next']})}" if purpose.get("next") else "")
    return redirect(purpose.get("page") or login)


@page(Rule.ANYONE)
@never_cache
def start(request: Request) -> HttpResponse:
    provider, purpose = _connect(), {"next": request.GET.get("next", "")}
    throttle_anonymous(request)
    if "ticket" in request.GET:
        try:
            purpose = signing.loads(request.GET["ticket"], salt=_ticket_salt(request))
        except signing.BadSignature:
            raise Denied(_("That page was opened before you signed in or out. Go back and reload it.")) from None
    state, callback = secrets.token_urlsafe(24), reverse("provider_return")
    address = settings.PUBLIC_URL + callback if settings.PUBLIC_URL else request.build_absolute_uri(callback)
    try:
        response = provider.authorize_redirect(request, address, state=state)
    except _FAILURES as error:
        return _go_back(request, purpose, _explain_failure(error))
    request.session[PENDING] = dict([*request.session.get(PENDING, {}).items(), (state, purpose)][-MOST_PENDING:])
    return response


@page(Rule.ANYONE)
@never_cache
def come_back(request: Request) -> HttpResponse:
    provider, pending = _connect(), request.session.get(PENDING, {})
    # Some providers leave the state out of a refusal, which signs nobody in.
    latest = next(reversed(pending), None) if request.GET.get("error") else None
    purpose = pending.pop(request.GET.get("state", latest), None)
    if purpose is None:  # After the Back button or a reload, or in another browser.
        if request.user.is_authenticated:
            messages.info(request, _("You are signed in already, as %(name)s.") % {"name": request.user.username})
            return redirect("home")
        return _go_back(request, {}, Denied(_("That sign-in has been used, or was begun elsewhere. Start again.")))
    request.session[PENDING] = pending
    try:
        return _finish(request, purpose, _fetch_claims(request, provider))
    except Refusal as refusal:
        return _go_back(request, purpose, refusal)


def _fetch_claims(request: Request, provider: Any) -> Claims:
    if request.GET.get("error") == "access_denied":
        raise Denied(_("Signing in was cancelled or refused at %(provider)s.") % {"provider": settings.OIDC_NAME})
    try:
        expected = {"iss": identities.list_issuer_names(), "aud": [settings.OIDC_CLIENT_ID]}
        options = {claim: {"essential": True, "values": values} for claim, values in expected.items()}
        token = provider.authorize_access_token(request, claims_options=options)
        claims = dict(token["userinfo"])
        # Some providers keep the ID token short, and tell the rest only when asked.
        is_whole = {settings.OIDC_ROLES_CLAIM, settings.OIDC_GROUPS_CLAIM, "preferred_username"} <= claims.keys()
        if not is_whole and provider.server_metadata.get("userinfo_endpoint"):
            more = dict(provider.userinfo(token=token))
            if more["sub"] != claims["sub"]:
                raise ValueError("The user info is about another subject than the ID token.")
            claims = more | claims
        return Claims.read(claims)
    except _FAILURES as error:
        raise _explain_failure(error) from error


def _finish(request: Request, purpose: dict[str, Any], claims: Claims) -> HttpResponse:
    following = purpose.get("next", "")
    if "own_account" in purpose:
        if request.user.pk != purpose["own_account"]:
            raise Denied(_("You were signed out, so nothing was done."))
        identities.link(request.user, claims)
        messages.success(request, _("You can now sign in with %(provider)s.") % {"provider": settings.OIDC_NAME})
        return redirect("account")
    if "invite" in purpose:
        invite = membership.get_usable_invite(purpose["invite"])
        user = identities.sign_in(claims, is_invited=True)
        joining.join(invite.project, user, invite=invite)
        following = reverse("briefing", args=[invite.project_id])
    elif "account_link" in purpose:
        user = identities.link(_find_linked_user(*purpose["account_link"]), claims)
    elif "first_admin" in purpose:
        user = identities.become_first_admin(claims)
    else:
        user = identities.sign_in(claims)
    auth.login(request, user, "django.contrib.auth.backends.ModelBackend")
    is_ours = following.startswith("/") and url_has_allowed_host_and_scheme(following, None)
    return redirect(following if is_ours else "home")


def _find_linked_user(pk: int, token: str) -> User:
    user = accounts.people().filter(pk=pk).first()
    if user is None or not default_token_generator.check_token(user, token):
        raise Denied(_("This link has been used, or is too old. Ask for a new one."))
    return user
