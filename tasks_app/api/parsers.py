import re
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

from tasks_app.exchange.limits import NESTING

_BROKEN = re.compile("[\0\ud800-\udfff]")


class StorableJsonParser(JSONParser):
    """Refuses at the door what a database could not keep."""

    def parse(self, stream: Any, media_type: str | None = None, parser_context: Any = None) -> Any:
        if int(parser_context["request"].META.get("CONTENT_LENGTH") or 0) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            raise ParseError(_("The request is too large, or has too many parts."))
        try:
            data = super().parse(stream, media_type, parser_context)
            _check(data, 0)
        except RecursionError:
            raise ParseError(
                _("The JSON is nested deeper than the limit of %(limit)s levels.") % {"limit": NESTING}
            ) from None
        return data


def _check(value: Any, depth: int) -> None:
    if depth > NESTING:
        raise RecursionError
    if isinstance(value, dict | list):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _check(part, depth + 1)
    elif (isinstance(value, str) and _BROKEN.search(value)) or value in (float("inf"), float("-inf")):
        raise ParseError(_("The request contains a NUL, a lone surrogate or an endless number."))
