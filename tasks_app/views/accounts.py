"""Getting in: the first admin, invites, and one's own account."""

from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth import views as auth_views
from django.contrib.auth.tokens import default_token_generator
from django.http import Http404, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _

from tasks_app.errors import Denied, Gone, Refusal
from tasks_app.forms.accounts import PasswordChangeForm, PasswordResetForm, SignInForm, SignUpForm, TokenForm
from tasks_app.forms.base import refusals_as_form_errors
from tasks_app.models import Role, User
from tasks_app.services.people import accounts, identities, membership
from tasks_app.services.people.access import Rule
from tasks_app.services.work import joining
from tasks_app.views.base import BOTH, POST, Request, get_posted_data, page, throttle_anonymous
from tasks_app.views.provider import describe_provider


def _sign_in(request: Request, user: User) -> None:
    auth.login(request, user, "django.contrib.auth.backends.ModelBackend")


def _check_passwords_are_on() -> None:
    if not settings.PASSWORDS:
        raise Denied(
            _("Passwords are switched off here. Sign in with %(provider)s.") % {"provider": settings.OIDC_NAME}
        )


@page(Rule.ANYONE, BOTH, once_within=None)
def login(request: Request) -> HttpResponseBase:
    if request.method == "POST":
        _check_passwords_are_on()
    context = {"needs_admin": accounts.needs_first_admin(), "can_mail": settings.CAN_SEND_MAIL}
    context |= describe_provider(request, request.GET.get("next", ""))
    return auth_views.LoginView.as_view(
        template_name="accounts/login.html", form_class=SignInForm, extra_context=context
    )(request)


@page(Rule.ANYONE, POST, once_within=None)
def logout(request: Request) -> HttpResponseBase:
    return auth_views.LogoutView.as_view()(request)


@page(Rule.ANYONE, BOTH)
def setup(request: Request, token: str) -> HttpResponse:
    if not accounts.needs_first_admin() or not constant_time_compare(token, accounts.setup_token()):
        raise Http404
    form = SignUpForm(*get_posted_data(request))
    if form.is_valid():
        _check_passwords_are_on()
        with refusals_as_form_errors(form):
            _sign_in(request, accounts.create_user(role=Role.ADMIN, **form.cleaned_data))
            return redirect("home")
    return render(request, "accounts/setup.html", {"form": form} | describe_provider(request, first_admin=True))


@page(Rule.ANYONE, BOTH)
def join(request: Request, token: str) -> HttpResponse:
    try:
        invite = membership.get_usable_invite(token)
    except Refusal as refusal:  # Also for a form that was sent: its own page is no longer there to go back to.
        return render(request, "refused.html", {"message": str(refusal)}, status=refusal.status)
    form = SignUpForm(*get_posted_data(request))
    has_account = request.user.is_authenticated and not request.user.is_guest
    if request.method == "POST" and (has_account or form.is_valid()):
        if not has_account:
            _check_passwords_are_on()
        with refusals_as_form_errors(form):
            if not has_account:
                throttle_anonymous(request)
                _sign_in(request, accounts.create_user(role=Role.WORKER, **form.cleaned_data))
            joining.join(invite.project, request.user, invite=invite)
            return redirect("briefing", invite.project_id)
    context = {"form": form, "project": invite.project, "has_account": has_account}
    return render(request, "accounts/join.html", context | describe_provider(request, invite=token))


@page(Rule.ANYONE, BOTH)
def forgot_password(request: Request) -> HttpResponseBase:
    _check_passwords_are_on()
    if not settings.CAN_SEND_MAIL:
        return render(request, "refused.html", {"message": _("Ask an admin for a link to set a new password.")})
    if request.method == "POST":
        throttle_anonymous(request)
        messages.success(request, _("If an account has that address, a link is on its way to it."))
    context = {"title": _("Reset your password")}
    view = auth_views.PasswordResetView.as_view(
        template_name="accounts/password.html",
        email_template_name="accounts/reset_mail.txt",
        success_url=reverse_lazy("login"),
        extra_context=context,
    )
    return view(request)


@page(Rule.ANYONE, BOTH)
def set_password(request: Request, **link: Any) -> HttpResponseBase:
    if not settings.PASSWORDS:
        return _offer_to_link(request, **link)
    view = auth_views.PasswordResetConfirmView.as_view(
        template_name="accounts/password.html",
        form_class=PasswordResetForm,
        success_url=reverse_lazy("home"),
        post_reset_login=True,
        post_reset_login_backend="django.contrib.auth.backends.ModelBackend",
    )
    return view(request, **link)


def _offer_to_link(request: Request, uidb64: str, token: str) -> HttpResponse:
    """Without passwords, an admin's link ties the account to whoever then signs in at the provider."""
    user = auth_views.PasswordResetConfirmView().get_user(uidb64)
    if user is None or not default_token_generator.check_token(user, token):
        raise Gone(_("This link has been used, or is too old. Ask for a new one."))
    context = describe_provider(request, account_link=[user.pk, token])
    return render(request, "accounts/claim.html", context | {"account": user})


@page(Rule.MEMBER, BOTH)
def account(request: Request) -> HttpResponse:
    if "unlink" in request.POST:
        identities.unlink(request.user, request.user)
        return redirect("account")
    secret, is_token = "", "name" in request.POST
    token_form = TokenForm(request.user, request.POST if is_token else None)
    password_form = PasswordChangeForm(
        request.user, request.POST if request.method == "POST" and not is_token else None
    )
    if token_form.is_valid():
        secret, token_form = token_form.save(), TokenForm(request.user)
    elif password_form.is_valid():
        _check_passwords_are_on()
        auth.update_session_auth_hash(request, password_form.save())
        messages.success(request, _("Your password has been changed."))
        return redirect("account")
    context: dict[str, Any] = {"token_form": token_form, "password_form": password_form, "secret": secret}
    context |= describe_provider(request, own_account=request.user.pk)
    context |= {"identity": identities.list_current().filter(user=request.user).first()}
    held = request.user.qualifications.filter(withdrawn_at=None).select_related("qualification")
    context |= {"qualifications": held.order_by("qualification__name")}
    context |= {"can_unlink": identities.can_unlink(request.user)}
    return render(
        request,
        "accounts/account.html",
        context | {"tokens": request.user.tokens.select_related("project").order_by("pk")},
    )


@page(Rule.OWN, POST)
def revoke_token(request: Request, token_id: int) -> HttpResponse:
    accounts.revoke_token(request.user, token_id)
    return redirect("account")
