"""Holding a request to its token's limits. A route that says nothing is shut to a token for another project."""

from enum import Enum
from typing import Any

from django.utils.translation import gettext as _

from tasks_app.errors import Denied
from tasks_app.models import ApiToken, Assignment, Job

READING_METHODS = ("GET", "HEAD")


class Reach(Enum):
    """What a route touches, where its address does not tell."""

    USUAL = "the project that the address leads to or, without one, anything of the user's"
    ANY_PROJECT = "no project, or only those that `ProjectQuerySet` gives the user"
    INVITES = "the project's invite links, by which a reader could join it"
    ACCOUNTS = "who can sign in or manage; a change would outlive the token"


def check_token(token: ApiToken, method: str | None, reach: Reach, address: dict[str, Any]) -> None:
    is_reading = method in READING_METHODS
    if token.read_only and not is_reading:
        raise Denied(_("This token can only read."), code="token_limited")
    if token.read_only and reach == Reach.INVITES:
        raise Denied(_("This token can only read, and an invite link would let it do more."), code="token_limited")
    if token.is_limited and reach == Reach.ACCOUNTS and not is_reading:
        raise Denied(_("Only a token without limits or an expiry can do that."), code="token_limited")
    is_narrowed = reach == Reach.ANY_PROJECT and is_reading
    if token.project_id and not is_narrowed and _find_project_id(address) != token.project_id:
        raise Denied(_("This token is limited to project %(id)d.") % {"id": token.project_id}, code="token_limited")


def _find_project_id(address: dict[str, Any]) -> int | None:
    if "project_id" in address:
        return address["project_id"]
    if "job_id" in address:
        return Job.objects.filter(pk=address["job_id"]).values_list("project", flat=True).first()
    if "assignment_id" in address:
        return Assignment.objects.filter(pk=address["assignment_id"]).values_list("project", flat=True).first()
    return None
