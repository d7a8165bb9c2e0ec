"""How a project's pages are grouped in its menu. Which pages a user gets is decided in `views/base.py`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from django import template
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise

register = template.Library()

GROUPS: dict["StrOrPromise", dict[str, str]] = {
    "": {"project": "overview"},
    _("Data"): {"items": "list", "results": "chart", "review": "check", "export": "download"},
    _("Crowd"): {
        "workers": "people",
        "questions": "question",
        "model_workers": "model",
        "pay": "money",
        "share": "link",
    },
    _("Set-up"): {"runs": "flask", "webhooks": "bolt", "settings": "sliders"},
}
"""Each group's routes, with their icons. A route that is not listed goes into the last group."""


class Link(NamedTuple):
    route: str
    title: str
    icon: str


@register.filter
def grouped(tabs: Iterable[tuple[str, str]]) -> list[tuple["StrOrPromise", list[Link]]]:
    titles = dict(tabs)
    groups = [
        (heading, [Link(route, titles.pop(route), icon) for route, icon in icons.items() if route in titles])
        for heading, icons in GROUPS.items()
    ]
    groups[-1][1].extend(Link(route, title, "page") for route, title in titles.items())
    return [(heading, links) for heading, links in groups if links]


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name)
