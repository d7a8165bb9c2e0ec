"""Groups of workers and qualifications, with who is in them or holds them."""

from typing import Any

from django.contrib import messages
from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from tasks_app import stale
from tasks_app.forms.base import refusals_as_form_errors
from tasks_app.forms.teams import GroupForm, NamesForm, QualificationForm
from tasks_app.models import Group, Project, Qualification
from tasks_app.services.people import groups, qualifications
from tasks_app.services.people.access import Rule
from tasks_app.services.results import track_record
from tasks_app.views.base import BOTH, Request, get_posted_data, page, paginate, parse_int, redirect_back

MOST_PROJECTS_SHOWN = 30


def _render_list(request: Request, tab: str, rows: QuerySet, managed: QuerySet, form: Any) -> HttpResponse:
    rows = rows.filter(name__icontains=request.GET.get("q", "").strip()).select_related("owner").order_by("name")
    shown = paginate(request, rows.annotate(is_managed=Exists(managed.filter(pk=OuterRef("pk")))))
    return render(request, f"people/{tab}.html", {"tab": tab, "page": shown, "form": form})


def _describe_people_and_projects(request: Request, rows: QuerySet, uses: QuerySet) -> dict[str, Any]:
    """Only the projects that the viewer may see are named, and only the people whom they may see are links."""
    rows = rows.filter(user__username__icontains=request.GET.get("q", "").strip())
    shown = paginate(request, rows.select_related("user").order_by("user__username"))
    visible = track_record.list_people(request.user).filter(pk__in=[row.user_id for row in shown])
    own = uses.filter(project__in=Project.objects.managed_by(request.user).values("pk")).select_related("project")
    named = list(own.order_by("-project")[:MOST_PROJECTS_SHOWN])
    others = uses.filter(project__deleted_at=None).count() - len(named)
    return {"page": shown, "visible": set(visible.values_list("pk", flat=True)), "uses": named, "other_uses": others}


@page(Rule.REQUESTER, BOTH)
def group_list(request: Request) -> HttpResponse:
    form = GroupForm(request.user, *get_posted_data(request))
    if form.is_valid():
        with refusals_as_form_errors(form):
            return redirect(groups.create_group(request.user, **form.cleaned_data))
    rows = Group.objects.annotate(size=Count("members"))
    return _render_list(request, "groups", rows, groups.list_managed(request.user), form)


@stale.fact(Group, "reach")
def _describe_group(group: Group) -> dict[str, int]:
    return {_("Members"): group.members.count(), _("Projects"): group.access.count()}


@page(Rule.OWN, BOTH)
def group(request: Request, group_id: int) -> HttpResponse:
    found, form = groups.list_managed(request.user).get(pk=group_id), NamesForm(*get_posted_data(request, "add"))
    if form.is_valid():
        with refusals_as_form_errors(form):
            count = groups.add_members(found, request.user, **form.cleaned_data)
            messages.success(request, _("New members: %(count)d.") % {"count": count})
            return redirect(found)
    elif "remove" in request.POST:
        groups.remove_member(found, request.user, parse_int(request.POST["remove"]))
        return redirect_back(request)
    elif "delete" in request.POST:
        groups.delete_group(found, request.user)
        return redirect("groups")
    context = _describe_people_and_projects(request, found.members.all(), found.access.all())
    return render(request, "people/group.html", context | {"tab": "groups", "group": found, "form": form})


@page(Rule.REQUESTER, BOTH)
def qualification_list(request: Request) -> HttpResponse:
    form = QualificationForm(*get_posted_data(request))
    if form.is_valid():
        with refusals_as_form_errors(form):
            return redirect(qualifications.create_qualification(request.user, **form.cleaned_data))
    rows = Qualification.objects.annotate(size=Count("holders", filter=Q(holders__withdrawn_at=None)))
    return _render_list(request, "qualifications", rows, qualifications.list_managed(request.user), form)


@stale.fact(Qualification, "reach")
def _describe_qualification(qualification: Qualification) -> dict[str, int]:
    holders = qualification.holders.filter(withdrawn_at=None)
    return {_("Holders"): holders.count(), _("Projects"): qualification.uses.count()}


@page(Rule.OWN, BOTH)
def qualification(request: Request, qualification_id: int) -> HttpResponse:
    found = qualifications.list_managed(request.user).get(pk=qualification_id)
    form = NamesForm(*get_posted_data(request, "add"))
    if form.is_valid():
        with refusals_as_form_errors(form):
            count = qualifications.grant(found, request.user, **form.cleaned_data)
            messages.success(request, _("New holders: %(count)d.") % {"count": count})
            return redirect(found)
    elif "restore" in request.POST:
        qualifications.grant(found, request.user, [request.POST["restore"]])
        return redirect_back(request)
    elif "withdraw" in request.POST:
        qualifications.withdraw(found, request.user, parse_int(request.POST["withdraw"]))
        return redirect_back(request)
    elif "delete" in request.POST:
        qualifications.delete_qualification(found, request.user)
        return redirect("qualifications")
    context = _describe_people_and_projects(request, found.holders.all(), found.uses.all())
    context |= {"tab": "qualifications", "qualification": found, "form": form}
    return render(request, "people/qualification.html", context)
