"""Choosing a method, and comparing runs."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from tasks_app import stale
from tasks_app.forms.base import refusals_as_form_errors
from tasks_app.forms.projects import RunForm
from tasks_app.kinds import kind_of
from tasks_app.models import Job, Project
from tasks_app.services.ops import jobs
from tasks_app.services.people.access import Rule
from tasks_app.services.results import dashboard, runs, worker_records
from tasks_app.views.base import BOTH, POST, Request, page, paginate, parse_int, render_project_page


@page(Rule.MANAGES, BOTH)
def run_list(request: Request, project: Project) -> HttpResponse:
    kind, chosen = kind_of(project), request.POST.get("method", project.method)
    options = [option for option in kind.family.options if option.name not in kind.family_options()]
    forms = [
        RunForm(method, options, request.POST if request.method == "POST" and method.name == chosen else None)
        for method in kind.family.methods
    ]
    for form in (form for form in forms if form.is_valid()):
        with refusals_as_form_errors(form):
            runs.request_run(project, request.user, chosen, form.parameters)
            return redirect("runs", project.pk)
    done = list(project.runs.succeeded().defer("summary"))
    figures = list(dict.fromkeys(name for run in done for name in sorted(run.gold_scores)))[:4]
    latest = project.jobs.filter(run__automatic=False).order_by("-pk").first()
    context = {"rows": [(run, [run.gold_scores.get(name) for name in figures]) for run in done], "figures": figures}
    job = latest if latest and latest.state != Job.State.DONE else None
    shown: dict[str, Any] = {
        "job": job,
        "unattended": job and jobs.is_unattended(job),
        "forms": forms,
        "chosen": chosen,
    }
    if worker_records.can_use_records(project):
        # The present one stays on offer, even if another manager chose it.
        present = {source.pk: source.title} if (source := worker_records.find_source(project)) else {}
        offered = worker_records.list_sources(project, request.user).order_by("-pk").values_list("pk", "title")
        shown["sources"] = list((present | dict(offered)).items())
    return render_project_page(request, project, "_runs" if request.htmx else "runs", "runs", **context, **shown)


@stale.fact(Project, "records")
def _describe_records(project: Project) -> dict[Any, Any]:
    return {_("Workers' records from"): (source := worker_records.find_source(project)) and source.title}


@page(Rule.MANAGES, POST)
def choose_records(request: Request, project: Project) -> HttpResponse:
    worker_records.choose_source(project, request.user, parse_int(request.POST.get("project")) or None)
    messages.success(request, _("Saved."))
    return redirect("runs", project.pk)


@page(Rule.MANAGES)
def compare(request: Request, project: Project) -> HttpResponse:
    """The two latest of the ticked runs. Where fewer are ticked, the latest of the others make up the pair."""
    done, ticked = list(project.runs.succeeded().defer("summary")), set(map(parse_int, request.GET.getlist("run")))
    if len(done) < 2:
        messages.info(request, _("It takes two runs to compare. Choose another method, and run it."))
        return redirect("runs", project.pk)
    if ticked - {run.pk for run in done}:
        messages.info(request, _("A run that you ticked is no longer kept, so the latest one is compared instead."))
    one, other = sorted(sorted(done, key=lambda run: run.pk not in ticked)[:2], key=done.index)
    figures = [
        (name, one.gold_scores.get(name), other.gold_scores.get(name))
        for name in sorted(one.gold_scores | other.gold_scores)
    ]
    shown = paginate(request, dashboard.find_disagreements(one, other))
    return render_project_page(request, project, "compare", "runs", one=one, other=other, figures=figures, page=shown)
