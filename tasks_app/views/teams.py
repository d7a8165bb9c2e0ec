"""The Share page's forms for a project's owners, groups and qualifications."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from tasks_app import stale
from tasks_app.errors import Invalid
from tasks_app.models import Group, Project, ProjectQualification, Qualification, User
from tasks_app.services.people import groups, ownership, qualifications
from tasks_app.services.people.access import Rule
from tasks_app.views.base import POST, Request, page, parse_int

Use = ProjectQualification.Use


def describe_team(project: Project, user: User) -> dict[str, Any]:
    return {
        "owns": project.is_owned_by(user),
        "co_owners": project.co_owners.order_by("username"),
        "group_access": project.group_access.select_related("group").order_by("group__name"),
        "other_groups": Group.objects.exclude(access__project=project).order_by("name"),
        "attached": project.qualifications.select_related("qualification").order_by("-use", "qualification__name"),
        "other_qualifications": Qualification.objects.exclude(uses__project=project).order_by("name"),
    }


@stale.fact(Project, "owners")
def _describe_owners(project: Project) -> dict[str, Any]:
    co_owners = project.co_owners.order_by("username").values_list("username", flat=True)
    return {_("Owner"): project.owner.username, _("Co-owners"): list(co_owners)}


def _find_chosen(model: Any, text: str | None) -> Any:
    if found := model.objects.filter(pk=parse_int(text)).first():
        return found
    raise Invalid(_("Choose one from the list. It may have been deleted since you opened the page."))


@page(Rule.MANAGES, POST)
def change_owners(request: Request, project: Project) -> HttpResponse:
    given, user = request.POST, request.user
    if "remove" in given:
        ownership.remove_co_owner(project, user, project.co_owners.get(pk=parse_int(given["remove"])))
    elif "hand_over" in given:
        ownership.hand_over(project, user, given.get("requester", "").strip())
    else:
        ownership.add_co_owner(project, user, given.get("requester", "").strip())
    messages.success(request, _("Saved."))
    return redirect("share", project.pk) if project.is_managed_by(user) else redirect("home")


@page(Rule.MANAGES, POST)
def change_groups(request: Request, project: Project) -> HttpResponse:
    if "remove" in request.POST:
        groups.take_access(project, request.user, parse_int(request.POST["remove"]))
    else:
        groups.give_access(project, request.user, _find_chosen(Group, request.POST.get("group")))
    messages.success(request, _("Saved."))
    return redirect("share", project.pk)


@page(Rule.MANAGES, POST)
def change_qualifications(request: Request, project: Project) -> HttpResponse:
    given = request.POST
    if "remove" in given:
        qualifications.detach(project, request.user, parse_int(given["remove"]))
    else:
        use = Use.GRANTED if given.get("use") == Use.GRANTED else Use.REQUIRED
        qualifications.attach(project, request.user, _find_chosen(Qualification, given.get("qualification")), use)
    messages.success(request, _("Saved."))
    return redirect("share", project.pk)
