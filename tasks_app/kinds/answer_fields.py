"""Checks of a submitted answer's fields, for each kind's `clean_answer`."""

from typing import Any

from django.utils.translation import gettext as _

from tasks_app.errors import Invalid
from tasks_app.exchange.errors import excerpt

Answer = dict[str, Any]
"""What a worker submits. Gold, verdicts and inferred labels take the same shape."""


def only_keys(answer: Any, *keys: str) -> Answer:
    if not isinstance(answer, dict) or not set(answer) <= set(keys):
        message = _("Expected an object with no other fields than %(fields)s.")
        raise Invalid(message % {"fields": ", ".join(keys)}, field="answer")
    return answer


def list_in(answer: Answer, key: str, most: int) -> list:
    if not isinstance(answer.get(key), list) or len(answer[key]) > most:
        message = _("“%(field)s” must be a list of at most %(most)d entries.")
        raise Invalid(message % {"field": key, "most": most}, field="answer")
    return answer[key]


def text_in(answer: Answer, key: str, most: int) -> str:
    text = answer.get(key) or ""
    if not isinstance(text, str) or len(text) > most:
        message = _("“%(field)s” must be text of at most %(most)d characters.")
        raise Invalid(message % {"field": key, "most": most}, field="answer")
    return " ".join(text.split())


def clean_point(value: Any, scale: range) -> int:
    if type(value) not in (int, float) or value not in scale:
        shown = f"{value:g}" if isinstance(value, float) else excerpt(value)
        message = _("The rating must be a whole number from %(low)d to %(high)d, not “%(value)s”.")
        raise Invalid(message % {"low": scale[0], "high": scale[-1], "value": shown}, field="answer")
    return int(value)
