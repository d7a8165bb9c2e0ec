"""Models as workers: the endpoints that admins register, and a project's use of them."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from tasks_app import stale
from tasks_app.errors import Invalid
from tasks_app.forms.base import refusals_as_form_errors
from tasks_app.forms.model_workers import EndpointForm, StartForm
from tasks_app.models import ModelEndpoint, ModelWorker, Project, Worker
from tasks_app.services.people.access import Rule
from tasks_app.services.people.model_workers import control, endpoints, reports
from tasks_app.views.base import BOTH, POST, Request, get_posted_data, page, parse_int, render_project_page


@page(Rule.ADMIN, BOTH)
def endpoint_list(request: Request) -> HttpResponse:
    form = EndpointForm(*get_posted_data(request))
    if form.is_valid():
        with refusals_as_form_errors(form):
            endpoints.register_endpoint(request.user, **form.get_values())
            messages.success(request, _("Saved. Requesters can now add it under a project's Models."))
            return redirect("endpoints")
    return render(request, "admin/endpoints.html", {"form": form, "endpoints": endpoints.list_endpoints()})


@stale.fact(ModelEndpoint, "settings")
def _describe_settings(found: ModelEndpoint) -> dict[Any, Any]:
    return stale.describe_fields(found, endpoints.EDITABLE_FIELDS)


@page(Rule.ADMIN, BOTH)
def endpoint(request: Request, endpoint_id: int) -> HttpResponse:
    found = endpoints.list_endpoints().get(pk=endpoint_id)
    if "remove" in request.POST:
        endpoints.remove_endpoint(found, request.user)
        messages.success(request, _("The model and its key were removed. Its answers stay."))
        return redirect("endpoints")
    # The form writes to its instance, and the page must go on showing what is stored.
    form = EndpointForm(*get_posted_data(request), instance=ModelEndpoint.objects.get(pk=found.pk))
    if form.is_valid():
        with refusals_as_form_errors(form):
            endpoints.change_endpoint(found, request.user, **form.get_values())
            messages.success(request, _("Saved."))
            return redirect("endpoints")
    context = {"form": form, "endpoint": found, "uses": reports.list_uses(found)}
    return render(request, "admin/endpoint.html", context)


@page(Rule.MANAGES, BOTH)
def model_list(request: Request, project: Project) -> HttpResponse:
    if request.method == "POST":
        chosen = endpoints.list_endpoints().filter(pk=parse_int(request.POST.get("endpoint"))).first()
        if not chosen:
            raise Invalid(_("An admin has removed this model."))
        return redirect(control.add_model(project, request.user, chosen))
    models = [(model, reports.report_on(model)) for model in control.list_model_workers(project)]
    offered = endpoints.list_endpoints().exclude(model_workers__project=project)
    uploaded = project.workers.visible().filter(origin=Worker.Origin.MODEL, model_worker=None).order_by("name")[:50]
    context = {"models": models, "offered": offered, "uploaded": uploaded}
    return render_project_page(request, project, "models", "model_workers", **context)


@stale.fact(ModelWorker, "terms")
def _describe_terms(model: ModelWorker) -> dict[Any, Any]:
    prices = stale.describe_fields(model.endpoint, ["model", "input_price", "output_price", "currency"])
    return prices | stale.describe_fields(model, ["spending_limit"])


@page(Rule.MANAGES, BOTH)
def model_worker(request: Request, project: Project, model_id: int) -> HttpResponse:
    model = control.list_model_workers(project).get(pk=model_id)
    if request.POST.get("form") == "try":
        control.start_trial(model, request.user)
        return redirect(model)
    report = reports.report_on(model)
    form = StartForm(
        *get_posted_data(request, "start"), initial={"spending_limit": reports.suggest_limit(model, report)}
    )
    if form.is_valid():
        with refusals_as_form_errors(form):
            control.start_model(model, request.user, **form.cleaned_data)
            return redirect(model)
    context = {"model": model, "report": report, "form": form, "trial": reports.list_trial(model)}
    context["problems"] = reports.list_problems(model)
    return render_project_page(request, project, "model", "model_workers", **context)


@page(Rule.MANAGES, POST)
def stop(request: Request, project: Project, model_id: int) -> HttpResponse:
    model = control.list_model_workers(project).get(pk=model_id)
    control.stop_model(model, request.user)
    return redirect(model)
