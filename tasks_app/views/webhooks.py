"""A project's webhooks, and what became of their deliveries."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.translation import gettext as _

from tasks_app import stale
from tasks_app.errors import Conflict
from tasks_app.forms.base import refusals_as_form_errors
from tasks_app.forms.webhooks import WebhookForm
from tasks_app.models import Delivery, Project, Webhook
from tasks_app.services.ops.webhooks import signing
from tasks_app.services.people.access import Rule
from tasks_app.services.results import webhooks
from tasks_app.views.base import BOTH, Request, get_posted_data, page, paginate, parse_int, render_project_page


@page(Rule.MANAGES, BOTH)
def webhook_list(request: Request, project: Project) -> HttpResponse:
    form = WebhookForm(*get_posted_data(request))
    if form.is_valid():
        with refusals_as_form_errors(form):
            added = webhooks.add_webhook(project, request.user, **form.cleaned_data)
            messages.success(request, _("Added. Give your receiver the secret, then send a test."))
            return redirect(added)
    listed = webhooks.list_webhooks(project)
    return render_project_page(request, project, "webhooks", "webhooks", form=form, webhooks=listed)


@stale.fact(Webhook, "settings")
def _describe_settings(found: Webhook) -> dict[Any, Any]:
    return stale.describe_fields(found, ["url", "events"])


@page(Rule.MANAGES, BOTH)
def webhook(request: Request, project: Project, webhook_id: int) -> HttpResponse:
    found = webhooks.list_webhooks(project).get(pk=webhook_id)
    form = WebhookForm(*get_posted_data(request, "change"), initial={"url": found.url, "events": found.events})
    if form.is_valid():
        with refusals_as_form_errors(form):
            webhooks.change_webhook(found, request.user, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect(found)
    elif request.method == "POST" and not form.is_bound:
        return _act(request, found)
    state = request.GET.get("state") if request.GET.get("state") in Delivery.State.values else ""
    deliveries = found.deliveries.filter(**({"state": state} if state else {})).order_by("-pk")
    context = {"webhook": found, "form": form, "page": paginate(request, deliveries, 25), "state": state}
    # The list refreshes itself only while an outcome is about to come, since that closes what the reader has opened.
    awaited = found.deliveries.filter(state=Delivery.State.PENDING, due_at__lte=timezone.now())
    context["is_sending"] = found.wait_until <= timezone.now() and (
        awaited.exists() or found.busy_until > timezone.now()
    )
    try:
        context["secret"] = signing.read_secret(found)
    except Conflict as error:
        context["secret_error"] = str(error)
    return render_project_page(request, project, "webhook", "webhooks", states=Delivery.State.choices, **context)


def _act(request: Request, found: Webhook) -> HttpResponse:
    match request.POST.get("form"):
        case "remove":
            webhooks.remove_webhook(found, request.user)
            messages.success(request, _("The webhook was removed."))
            return redirect("webhooks", found.project_id)
        case "test":
            webhooks.send_test(found, request.user)
        case "secret":
            webhooks.replace_secret(found, request.user)
            messages.success(request, _("The secret was replaced. Give your receiver the new one."))
        case "undelivered":
            count = webhooks.resend_undelivered(found, request.user)
            messages.success(request, _("Events that will be sent now: %(count)d.") % {"count": count})
        case None if "resend" in request.POST:
            webhooks.resend(found.deliveries.get(pk=parse_int(request.POST["resend"])), request.user)
            messages.success(request, _("The event will be sent again."))
    return redirect(found)
