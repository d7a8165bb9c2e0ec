"""A requester's projects: the list, making one, its settings and its overview."""

import json
from typing import Any

from django.contrib import messages
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django_htmx.http import HttpResponseClientRedirect

from tasks_app import stale
from tasks_app.forms.base import refusals_as_form_errors
from tasks_app.forms.displays import DisplaysForm
from tasks_app.forms.projects import BROWSER_DEFAULTS, ProjectForm
from tasks_app.kinds import KINDS, actions, kind_of
from tasks_app.models import Job, Project
from tasks_app.services.imports.copying import duplicate_project
from tasks_app.services.ops import deletion, jobs
from tasks_app.services.people import access, balances
from tasks_app.services.people.access import Rule
from tasks_app.services.results import dashboard, embedding, finishing, review
from tasks_app.services.work import projects, visibility
from tasks_app.views import charts, headline, publishing
from tasks_app.views.base import (
    BOTH,
    POST,
    Request,
    get_posted_data,
    page,
    paginate,
    redirect_back,
    render_project_page,
)
from tasks_app.views.certificates import summarise_latest


@page(Rule.SIGNED_IN)
def home(request: Request) -> HttpResponse:
    mine = Project.objects.reviewed_by(request.user).select_related("owner").order_by("-pk")
    if not request.user.is_requester and not mine.exists():
        return redirect("offers")
    shown = paginate(request, mine, 24)
    cards = [(project, kind_of(project), dashboard.get_headline_figures(project)) for project in shown]
    context = {"page": shown, "cards": cards, "deleted": deletion.list_restorable(request.user)[:20]}
    context["deleted_books"] = access.list_deleted_books(request.user).order_by("-deleted_at")
    return render(request, "projects/list.html", context)


@page(Rule.REQUESTER)
def choose_kind(request: Request) -> HttpResponse:
    cards = [(kind, name, preset) for kind in KINDS.values() for name, preset in kind.list_presets().items()]
    context = {
        "cards": [(kind(Project(kind=kind.name)), name if kind.presets else "", preset) for kind, name, preset in cards]
    }
    return render(request, "projects/choose_kind.html", context)


@page(Rule.REQUESTER, BOTH)
def create(request: Request, name: str) -> HttpResponse:
    if name not in KINDS:
        raise Http404
    kind = KINDS[name]
    presets = kind.list_presets()
    preset = presets.get(request.GET.get("preset") or next(iter(presets)))
    if preset is None:
        raise Http404
    form = ProjectForm(kind, *get_posted_data(request), initial=BROWSER_DEFAULTS | kind.defaults)
    settings_form = kind.settings_form(*get_posted_data(request), prefix="settings", initial=preset.settings)
    if form.is_valid() & settings_form.is_valid():
        with refusals_as_form_errors(form):
            project = projects.create_project(
                request.user, name, settings=settings_form.cleaned_data, **form.cleaned_data
            )
            return redirect("add_items", project.pk)
    context = {"kind": kind(Project(kind=name)), "preset": preset, "form": form, "settings_form": settings_form}
    return render(request, "projects/create.html", context)


@stale.fact(Project, "editable settings")
def _describe_settings(project: Project) -> dict[Any, Any]:
    own = KINDS[project.kind].settings_form().fields
    shared = [name for name in projects.EDITABLE_FIELDS if name not in ("settings", "shown_columns")]
    return (
        stale.describe_fields(project, shared)
        | {field.label or name: project.settings.get(name) for name, field in own.items()}
        | {_("Columns that workers see"): project.shown_columns}
    )


@page(Rule.MANAGES, BOTH)
def settings(request: Request, project: Project) -> HttpResponse:
    kind = KINDS[project.kind]
    form = ProjectForm(kind, *get_posted_data(request), instance=Project.objects.get(pk=project.pk))
    settings_form = kind.settings_form(*get_posted_data(request), prefix="settings", initial=project.settings)
    displays_form = DisplaysForm(project, *get_posted_data(request))
    context: dict[str, Any] = {"form": form, "settings_form": settings_form, "displays_form": displays_form}
    if form.is_valid() & settings_form.is_valid() & displays_form.is_valid():
        shown = form.cleaned_data.get("shown_columns", project.shown_columns)
        effects, confirmation = visibility.describe_change(project, shown), json.dumps(shown)
        # What workers have seen cannot be taken back, so a published project asks first.
        if effects and not project.is_draft and request.POST.get("confirmed") != confirmation:
            context |= {"effects": effects, "confirmation": confirmation}
            return render_project_page(request, project, "settings", "settings", **context)
        with refusals_as_form_errors(form):
            fields = form.cleaned_data | displays_form.get_changes()
            projects.update_project(project, request.user, settings=settings_form.cleaned_data, **fields)
            messages.success(request, " ".join([_("Saved."), *effects]))
            return redirect(project)
    return render_project_page(request, project, "settings", "settings", **context)


@page(Rule.REVIEWS)
def overview(request: Request, project: Project) -> HttpResponse:
    run = project.runs.succeeded().defer("summary").first()
    recent = list(project.jobs.filter(Q(user__isnull=False) | ~Q(state=Job.State.DONE)).order_by("-pk")[:4])
    progress, manages = dashboard.measure_progress(project), access.manages(request.user, project)
    standing = headline.Standing(
        project=project,
        run=run,
        progress=progress,
        audit=review.measure_audit(project),
        finished_because=finishing.find_why_finished(project),
        flags=review.list_flags(project).count(),
        paused=project.workers.filter(status="paused").count(),
        unanswered_questions=project.worker_questions.unanswered().count(),
        review_would_help=bool(review.list_telling(run)),
        **summarise_latest(project),
    )
    context: dict[str, Any] = {
        **{name: value for name, value in vars(standing).items() if name != "project"},
        "quality": headline.rate_labels(standing),
        "next_steps": headline.list_next_steps(standing, manages),
        "is_publishing": project.is_draft and manages and (not standing.is_filled or "collect" in request.GET),
        "charts": charts.build_run_charts(run),
        "settling": charts.build_settling(project, run),
        "outlook": charts.build_outlook(project, run),
        "embedding": embedding.get_status(project),
        "has_models": manages and project.model_workers.exists(),
        "warnings": visibility.list_warnings(project),
        "shown": [name for name in project.shown_columns if name in project.columns],
        "hidden": [name for name in project.columns if name not in project.shown_columns],
        "invite": project.invites.filter(revoked_at=None, completion_code="").first(),
        "jobs": [job for job in recent if job.user_id or (job is recent[0] and job.handler != embedding.HANDLER)],
        "jobs_first": any(job.state != Job.State.DONE and job.user_id for job in recent[:1]) or project.is_draft,
        "refresh": 1 if any(not job.is_finished and (job.user_id or not run) for job in recent) else 5,
        "unattended": any(map(jobs.is_unattended, recent)),
    }
    if context["is_publishing"]:
        context |= publishing.describe_draft(project, progress)
    return render_project_page(request, project, "_figures" if request.htmx else "overview", "project", **context)


@page(Rule.OWN)
def job(request: Request, job_id: int) -> HttpResponse:
    """Once the job is done, `start` downloads its file and `open` opens its project. A failure offers `back`."""
    found = access.get_visible_job(request.user, job_id)
    if "open" in request.GET and found.state == Job.State.DONE and found.project:
        address = found.project.get_absolute_url()
        return HttpResponseClientRedirect(address) if request.htmx else redirect(address)
    back = request.GET.get("back", "")
    context = {"job": found, "unattended": jobs.is_unattended(found), "alone": True, "starts": "start" in request.GET}
    context["back"] = back if back.startswith("/") and url_has_allowed_host_and_scheme(back, None) else ""
    return render(request, "projects/_job.html" if request.htmx else "projects/job.html", context)


@stale.fact(Project, "state")
def _describe_state(project: Project) -> dict[str, str]:
    return {_("State"): project.get_state_display()}


@stale.fact(Project, "terms")
def _describe_terms(project: Project) -> dict[Any, Any]:
    """What publishing commits the requester to."""
    return stale.describe_fields(project, ["reward", "currency", "answers_per_task", "budget", "access"])


@page(Rule.MANAGES, POST)
def change_state(request: Request, project: Project, change: str) -> HttpResponse:
    projects.CHANGES[change](project, request.user)
    return redirect(project)


@page(Rule.MANAGES, POST)
def duplicate(request: Request, project: Project) -> HttpResponse:
    return redirect(duplicate_project(project, request.user))


@page(Rule.MANAGES, BOTH)
def delete(request: Request, project: Project) -> HttpResponse:
    if request.method != "POST":
        context = {"days": deletion.UNDO_PERIOD.days, "totals": balances.list_totals(project)}
        return render_project_page(request, project, "delete", "settings", **context)
    deletion.delete(project, request.user)
    return redirect("home")


@page(Rule.OWN, POST)
def restore(request: Request, project_id: int) -> HttpResponse:
    project = deletion.list_restorable(request.user).get(pk=project_id)
    deletion.restore(project, request.user)
    return redirect(project)


@page(Rule.MANAGES, POST)
def perform_action(request: Request, project: Project, name: str) -> HttpResponse:
    made = actions.perform(project, request.user, name, request.POST, request.FILES)
    if made is None:
        messages.success(request, _("Saved."))
        return redirect_back(request)
    return redirect(made if isinstance(made, Project) else project)
