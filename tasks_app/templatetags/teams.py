from typing import Any

from django import template

from tasks_app.models import Project, User
from tasks_app.services.work import admission

register = template.Library()


@register.simple_tag
def missing_qualifications(project: Project, user: User) -> list[tuple[Any, list[Project]]]:
    """Each qualification that the user lacks for the project, with where they could earn it."""
    return [(each, admission.list_places_to_earn(each, user)) for each in admission.list_missing(project, user)]
