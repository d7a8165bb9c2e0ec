"""Numbers, times and lists as people and other tools write them in a cell."""

import json
import math
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from dateutil import parser
from django.utils.translation import gettext as _

from tasks_app.exchange.errors import excerpt

_SIGNS = str.maketrans({"−": "-", "–": "-", "—": "-", " ": None, "'": None, "’": None})
_PLAIN = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+")
_POINTED_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(\.\d{3})+")
_DECIMAL_COMMA = re.compile(r",(\d{1,2}|\d{4,})$|^[+-]?0,")
_ZONES = {"PST": -8 * 3600, "PDT": -7 * 3600}


def read_number(text: str, decimal: str | None = None) -> float:
    """`ValueError`, with a message for the user, unless the text is one finite number."""
    if (number := _number(text, decimal)) is not None:
        return number
    if _THOUSANDS.fullmatch(text.strip()):
        cause = _("“%(value)s” could have a decimal comma or a thousands comma. Choose the decimal mark.")
    else:
        cause = _("“%(value)s” is not a number.")
    raise ValueError(cause % {"value": excerpt(text)})


class Numbers:
    """Reads one file's numbers. Beside a decimal comma in another cell, “1.200” may be a thousand and more."""

    def __init__(self, decimal: str | None) -> None:
        self.decimal, self.with_comma, self.with_point = decimal, "", ""

    def read(self, text: str) -> float:
        number = read_number(text, self.decimal)
        if self.decimal is None and ("," in text or "." in text):
            if _DECIMAL_COMMA.search(text := text.strip()):
                self.with_comma = text
            elif _POINTED_THOUSANDS.fullmatch(text):
                self.with_point = text
            if self.with_comma and self.with_point:
                cause = _("Beside “%(other)s”, the point in “%(value)s” could mark thousands. Choose the decimal mark.")
                values = {"other": excerpt(self.with_comma), "value": excerpt(self.with_point)}
                self.with_point = ""
                raise ValueError(cause % values)
        return number


@lru_cache(maxsize=4096)
def _number(text: str, decimal: str | None) -> float | None:
    plain = unicodedata.normalize("NFKC", text).strip().translate(_SIGNS)
    if decimal is None and "," in plain:
        if _THOUSANDS.fullmatch(plain) and plain.count(",") == 1:
            return None
        decimal = "," if plain.rfind(",") > plain.rfind(".") and not _THOUSANDS.fullmatch(plain) else "."
    if decimal == ",":
        if "." in plain and not _POINTED_THOUSANDS.fullmatch(plain.partition(",")[0]):
            return None
        plain = plain.replace(".", "").replace(",", ".")
    elif _THOUSANDS.fullmatch(plain.partition(".")[0]):
        plain = plain.replace(",", "")
    return float(plain) if _PLAIN.fullmatch(plain) and math.isfinite(float(plain)) else None


def read_time(text: str) -> datetime | None:
    """None unless the text is clearly one moment. Without a zone it is taken as UTC."""
    moment = None
    with suppress(ValueError, OverflowError):
        try:
            moment = datetime.fromisoformat(text.strip())
        except ValueError:
            # Other defaults expose a missing part, and another order an ambiguous one.
            one, other = (
                parser.parse(text, default=datetime(2001 + n, 1 + n, 1 + n), dayfirst=bool(n), tzinfos=_ZONES)
                for n in ((0, 0) if re.match(r"\s*\d{4}\D", text) else (0, 1))
            )
            moment = one if one == other else None
        return moment and moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    return None


def read_list(text: str) -> list[str]:
    """A JSON list, or values with semicolons, bars or line breaks between them."""
    if text.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            return [str(part).strip() for part in json.loads(text) if str(part).strip()]
    return [part.strip() for part in re.split(r"[;；|\n]", text) if part.strip()]


def label_key(label: str) -> str:
    """Labels with one key differ only in case, outer spaces or Unicode form."""
    return unicodedata.normalize("NFC", label).strip().casefold()
