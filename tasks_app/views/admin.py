"""Users, roles and the audit log."""

from django.contrib import messages
from django.db.models import Exists, OuterRef, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from tasks_app.errors import Invalid
from tasks_app.forms.accounts import ROLE_CHOICES, NewUserForm, UserChangeForm
from tasks_app.forms.base import refusals_as_form_errors
from tasks_app.models import AuditEvent, Role
from tasks_app.services.ops import audit
from tasks_app.services.people import accounts, identities
from tasks_app.services.people.access import Rule
from tasks_app.views.base import BOTH, POST, Request, page, paginate, parse_int, redirect_back
from tasks_app.views.provider import describe_provider


@page(Rule.ADMIN, BOTH)
def users(request: Request) -> HttpResponse:
    form, linked = NewUserForm(request.POST if "username" in request.POST else None), None
    if form.is_valid():
        with refusals_as_form_errors(form):
            linked, form = accounts.create_user(**form.cleaned_data, actor=request.user), NewUserForm()
    elif "link" in request.POST:
        linked = accounts.people().get(pk=parse_int(request.POST["link"]))
    elif "unlink" in request.POST:
        identities.unlink(accounts.people().get(pk=parse_int(request.POST["unlink"])), request.user)
        messages.success(request, _("Saved."))
        return redirect_back(request)
    people = accounts.people().filter(username__icontains=request.GET.get("q", "")).order_by("username")
    people = people.annotate(is_tied=Exists(identities.list_current().filter(user=OuterRef("pk"))))
    link = linked and request.build_absolute_uri(accounts.password_link(linked, request.user))
    context = {"form": form, "page": paginate(request, people), "roles": ROLE_CHOICES, "linked": linked, "link": link}
    return render(request, "admin/users.html", context | describe_provider(request))


@page(Rule.ADMIN, POST)
def change_user(request: Request, user_id: int) -> HttpResponse:
    form, user = UserChangeForm(request.POST), accounts.people().get(pk=user_id)
    if not form.is_valid():
        raise Invalid(_("Choose a role."))
    steps_down = user == request.user and form.cleaned_data != {"role": Role.ADMIN, "is_active": True}
    if steps_down and "confirmed" not in request.POST:
        accounts.check_admin_remains(user, **form.cleaned_data)
        return render(request, "admin/step_down.html", {"form": form})
    accounts.change_user(request.user, user, **form.cleaned_data)
    messages.success(request, _("Saved."))
    return redirect("home") if steps_down else redirect_back(request)


@page(Rule.ADMIN)
def audit_log(request: Request) -> HttpResponse:
    events = AuditEvent.objects.select_related("user", "project").order_by("-pk")
    if query := request.GET.get("q", "").strip():
        by_user = Q(user__username__icontains=query) | Q(details__name__icontains=query)
        events = events.filter(by_user | Q(project__title__icontains=query))
    shown = paginate(request, events)
    return render(request, "admin/audit.html", {"page": shown, "rows": [(e, audit.describe(e)) for e in shown]})
