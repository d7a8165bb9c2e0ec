"""A project's workers, and the ways in."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from tasks_app import stale
from tasks_app.errors import Invalid
from tasks_app.forms.base import refusals_as_form_errors
from tasks_app.forms.pay import BonusForm
from tasks_app.forms.projects import CollaboratorForm, StudyForm
from tasks_app.kinds import kind_of
from tasks_app.models import LedgerEntry, Project, Worker
from tasks_app.services.people import access, balances, ledger, membership, workers
from tasks_app.services.people.access import Rule
from tasks_app.services.results import dashboard
from tasks_app.views import charts
from tasks_app.views.base import BOTH, POST, Request, page, paginate, parse_int, redirect_back, render_project_page
from tasks_app.views.quality import describe_quality
from tasks_app.views.teams import describe_team


@page(Rule.REVIEWS)
def worker_list(request: Request, project: Project) -> HttpResponse:
    order = request.GET.get("order", "-answers")
    table = dashboard.list_scored_workers(project, project.runs.succeeded().only("project").first(), order)
    titles = [_("Worker"), _("Answers"), _("Accuracy"), _("On gold"), _("Seconds each"), _("Pay per hour")]
    columns = list(zip(dashboard.WORKER_ORDERS, titles, strict=True))
    if not access.manages(request.user, project):
        columns = [column for column in columns if column[0] != "hourly_pay"]
    shown = paginate(request, table)
    rows = [(each, describe_quality(each.quality, each.answers, each.details)) for each in shown]
    context = {"page": shown, "rows": rows, "order": order, "columns": columns}
    return render_project_page(request, project, "workers", "workers", **context)


@page(Rule.REVIEWS)
def worker(request: Request, project: Project, worker_id: int) -> HttpResponse:
    run, kind = project.runs.succeeded().defer("summary").first(), kind_of(project)
    found = dashboard.list_scored_workers(project, run).get(pk=worker_id)
    shown = paginate(request, found.assignments.answered().select_related("task__item").order_by("-pk"))
    context = {
        "worker": found,
        "quality": describe_quality(found.quality, found.answers, found.details),
        "page": shown,
        "answers": [(each, kind.describe(each.answer)) for each in shown],
        "confusion": run and found.details and charts.build_heat_table(run.statistics, found.details.get("confusion")),
        "books": balances.sum_by_worker([found]),
        "bonuses": ledger.list_entries(found.ledger.filter(type=LedgerEntry.Type.BONUS))[:5],
        "bonus_form": BonusForm(),
    }
    return render_project_page(request, project, "worker", "workers", **context)


@stale.fact(Worker, "standing")
def _describe_standing(worker: Worker) -> dict[Any, Any]:
    return {_("Standing"): worker.get_status_display()}


@page(Rule.MANAGES, POST)
def change_worker(request: Request, project: Project, worker_id: int) -> HttpResponse:
    found, bonus = project.workers.visible().get(pk=worker_id), BonusForm(request.POST)
    if request.POST.get("status") in Worker.Status.values:
        workers.set_status(found, request.user, request.POST["status"], request.POST.get("why", "")[:1000])
    elif "anonymise" in request.POST:
        workers.anonymise(found, request.user)
    elif bonus.is_valid():
        ledger.give_bonus(found, request.user, **bonus.cleaned_data)
    else:
        raise Invalid(" ".join(str(message) for errors in bonus.errors.values() for message in errors))
    messages.success(request, _("Saved."))
    return redirect_back(request)


@page(Rule.MANAGES, BOTH)
def share(request: Request, project: Project) -> HttpResponse:
    which, given = request.POST.get("form"), request.POST
    study = StudyForm(given if which == "study" else None)
    collaborator = CollaboratorForm(given if which == "collaborator" else None)
    if which == "invite" or study.is_valid():
        with refusals_as_form_errors(study):
            membership.create_invite(project, request.user, **getattr(study, "cleaned_data", {}))
    elif "revoke" in given:
        membership.revoke_invite(project.invites.get(pk=parse_int(given["revoke"])), request.user)
    elif "remove" in given:
        membership.remove_collaborator(project, request.user, project.collaborators.get(pk=parse_int(given["remove"])))
    elif collaborator.is_valid():
        with refusals_as_form_errors(collaborator):
            membership.add_collaborator(project, request.user, collaborator.cleaned_data["username"])
    if request.method == "POST" and not study.errors and not collaborator.errors:
        return redirect("share", project.pk)
    invites = project.invites.filter(revoked_at=None).order_by("pk")
    context = {"invites": invites, "study": study, "collaborator": collaborator} | describe_team(project, request.user)
    return render_project_page(request, project, "share", "share", **context)
