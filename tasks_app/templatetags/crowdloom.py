"""Filters and tags that every template has."""

from decimal import Decimal
from typing import Any

import nh3
from django import template
from django.contrib.humanize.templatetags.humanize import intcomma
from django.contrib.staticfiles import finders
from django.template.loader import get_template
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from markdown_it import MarkdownIt

from tasks_app import stale
from tasks_app.kinds import Kind
from tasks_app.models import Item, Project
from tasks_app.services.ops import jobs
from tasks_app.services.people import balances
from tasks_app.services.results.certificates.wording import format_share
from tasks_app.services.work import drawing

register = template.Library()
register.filter("exact_percent", format_share)
register.filter("job_error", jobs.describe_error)
register.simple_tag(drawing.draw_item)
register.simple_tag(drawing.draw_whole_item)
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(nh3.clean(_MARKDOWN.render(text)))


@register.filter
def excerpt(item: Item, project: Project) -> str:
    """For a list: the start of what workers read, or else the item's id."""
    return drawing.make_excerpt(project, item) or item.key


@register.filter
def percent(share: float | None) -> str:
    """Never rounded up to a certainty."""
    if not isinstance(share, int | float):
        return "–"
    return f"{min(share, 0.99) if share < 1 else share:.0%}"


@register.filter
def money(amount: Decimal | float | None, currency: str) -> str:
    if amount is None:
        return "–"
    return f"{balances.money(amount) if isinstance(amount, Decimal) else round(Decimal(amount), 2):,} {currency}"


@register.filter
def small_money(amount: Decimal | None, currency: str) -> str:
    """With three significant digits, since a model's call may cost a thousandth of a cent."""
    if amount is None or not 0 < amount < 1:
        return money(None if amount is None else round(amount, 2), currency)
    rounded = Decimal(f"{amount:.3g}").normalize()
    return f"{rounded:.2f} {currency}" if rounded == round(rounded, 2) else f"{rounded:f} {currency}"


@register.filter
def duration(seconds: float | None) -> str:
    if not isinstance(seconds, int | float):
        return "–"
    units = ((86400, _("%(count)s days")), (3600, _("%(count)s h")), (60, _("%(count)s min")))
    size, text = next(((size, text) for size, text in units if seconds >= 2 * size), (1, _("%(count)s s")))
    return text % {"count": f"{seconds / size:.0f}" if seconds >= 10 else f"{seconds:.2g}"}


@register.filter
def counted(number: Any, things: str) -> str:
    """“1 label” or “2,400 labels”, for a sentence with several counts, which one plural form cannot serve."""
    number = number if isinstance(number, int) else 0
    texts = {
        "answers": ngettext("%(count)s answer", "%(count)s answers", number),
        "labels": ngettext("%(count)s label", "%(count)s labels", number),
        "tasks": ngettext("%(count)s task", "%(count)s tasks", number),
    }
    return texts[things] % {"count": intcomma(number)}


@register.filter
def translated(text: str) -> str:
    return _(text) if text else ""


@register.filter
def lookup(mapping: dict[Any, Any], key: Any) -> Any:
    """The value for a key that is in a variable, or None."""
    return mapping.get(key)


@register.filter
def kind_template(kind: Any, part: str) -> str:
    """The name of a kind's own template for a part of a page; blank if it has none."""
    if kind is None:
        return ""
    try:
        get_template(name := f"kinds/{kind.name}/{part}.html")
    except template.TemplateDoesNotExist:
        return ""
    return name


@register.inclusion_tag("parts/answer.html")
def show_answer(kind: Any, answer: dict[str, Any], item: Any = None) -> dict[str, Any]:
    """Show a worker's answer to a reviewer, who may be looking at one of the task's items."""
    if own := kind_template(kind, "answer"):
        return {"own": own, "item": item, "project": kind.project, **kind.answer_context(answer, item)}
    return {"text": kind.describe(answer)}


@register.filter
def referrer(request: Any) -> str:
    """The page that the request came from; blank unless it is one of ours."""
    address = request.headers.get("Referer", "")
    return address if url_has_allowed_host_and_scheme(address, request.get_host()) else ""


@register.simple_tag(takes_context=True)
def seen(context: Any, row: Any, *names: str) -> SafeString:
    """A hidden field by which the form is refused once one of these fields or facts of the row has changed."""
    value = stale.sign_seen(context["request"], row, names)
    return format_html('<input type="hidden" name="{}" value="{}">', stale.FIELD, value)


@register.filter
def kind_stylesheet(kind: Any) -> str:
    """The address of a kind's own stylesheet; blank if it has none."""
    path = f"kinds/{kind.name}/style.css" if isinstance(kind, Kind) else ""
    return static(path) if path and finders.find(path) else ""


@register.simple_tag(takes_context=True)
def absolute(context: Any, path: str) -> str:
    return context["request"].build_absolute_uri(path)
