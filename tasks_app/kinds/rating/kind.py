"""Ratings on a scale of labelled points, from −2 to 2 unless the requester says otherwise."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import pandas as pd
from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from inference.agreement import krippendorff_alpha
from inference.family import Result
from inference.rating import FAMILY
from inference.screening import flagged
from tasks_app.errors import Invalid
from tasks_app.exchange.answers import label_studio
from tasks_app.exchange.answers.answer_file import MAX_SCALE_POINTS
from tasks_app.exchange.chat.prompts import ModelQuestion
from tasks_app.exchange.tables.cells import read_number
from tasks_app.kinds.answer_fields import clean_point, only_keys
from tasks_app.kinds.base import Answer, Kind, Record
from tasks_app.kinds.settings import Labels, LinesField, SettingsForm
from tasks_app.models import Item

_LEADING_NUMBER = re.compile(r"[+-]?\d{1,3}(?![.,]?\d)")


def usual_points() -> list[str]:
    return [_("Very poor"), _("Poor"), _("Neutral"), _("Good"), _("Very good")]


class RatingSettings(SettingsForm):
    question = forms.CharField(label=gettext_lazy("Question"), max_length=500, required=False)
    points = LinesField(
        label=gettext_lazy("Points of the scale"),
        help_text=gettext_lazy("What each point means, one to a line, from the lowest to the highest."),
        initial=usual_points,
        fewest=2,
        most=MAX_SCALE_POINTS,
    )
    lowest = forms.IntegerField(
        label=gettext_lazy("Value of the lowest point"),
        help_text=gettext_lazy("The points count up from here. These numbers are what is stored and exported."),
        initial=-2,
        min_value=-1000,
        max_value=1000,
    )

    @classmethod
    def implied_by(cls, settings: dict[str, Any]) -> dict[str, Any]:
        try:
            lowest = find_lowest_number(cls.base_fields["points"].to_python(settings.get("points")) or [])
        except forms.ValidationError:
            return {}
        return {} if lowest is None else {"lowest": lowest}

    def clean(self) -> dict[str, Any]:
        points, lowest = self.cleaned_data.get("points"), self.cleaned_data.get("lowest")
        is_new_scale = {"points", "lowest"} & set(self.changed_data)
        if is_new_scale and points and lowest is not None and (mismatch := describe_mismatch(points, lowest)):
            self.add_error("lowest", mismatch)
        return self.cleaned_data


def find_lowest_number(points: list[str]) -> int | None:
    """The first number, if the names begin with numbers that count up by one, as in “1 poor”, “2 fair”."""
    matches = [_LEADING_NUMBER.match(unicodedata.normalize("NFKC", name).replace("−", "-")) for name in points]
    numbers = [int(match[0]) for match in matches if match]
    if numbers and numbers == list(range(numbers[0], numbers[0] + len(points))):
        return numbers[0]
    return None


def describe_mismatch(points: list[str], lowest: int) -> str:
    named = find_lowest_number(points)
    if named is None or named == lowest:
        return ""
    message = _("The points are named from %(named)d up, but are stored and exported as numbers from %(lowest)d up.")
    return message % {"named": named, "lowest": lowest}


class Rating(Kind):
    name = "rating"
    title = gettext_lazy("Rating")
    summary = gettext_lazy("Workers rate on a scale: for quality, relevance or sentiment.")
    family = FAMILY
    settings_form = RatingSettings
    has_plain_labels = True

    @property
    def scale(self) -> range:
        return range(self.settings["lowest"], self.settings["lowest"] + len(self.settings["points"]))

    @classmethod
    def settings_for(cls, labels: Sequence[Any], multiple: bool) -> dict[str, Any]:
        low, high = int(min(labels, default=0)), int(max(labels, default=0))
        if low < 0 and set(labels) <= set(range(-2, 3)):
            return {}
        return {"lowest": low, "points": list(range(low, max(high, low + 1) + 1)[: MAX_SCALE_POINTS + 1])}

    def check_change(self, settings: dict[str, Any]) -> None:
        if (settings["lowest"], len(settings["points"])) != (self.scale.start, len(self.scale)):
            raise Invalid(_("There are answers already, so the points can be renamed but not moved."))

    def warnings(self) -> list[str]:
        mismatch = describe_mismatch(self.settings["points"], self.settings["lowest"])
        return [mismatch] if mismatch else []

    def is_option(self, text: str) -> bool:
        try:
            return text in Labels(self.settings["points"]) or read_number(text) in self.scale
        except ValueError:
            return False

    def point_name(self, value: float) -> str:
        return self.settings["points"][round(value) - self.scale.start]

    def clean_answer(self, answer: Answer, item: Item | None, context: dict[str, Any]) -> Answer:
        return {"label": clean_point(only_keys(answer, "label").get("label"), self.scale)}

    def answer_rows(self, answer: Answer) -> list[tuple]:
        return [(answer["label"],)]

    def answer_from_rows(self, rows: list[Sequence[Any]]) -> Answer | None:
        given = [row[0] for row in rows if row[0] is not None]
        return {"label": clean_point(given[-1], self.scale)} if given else None

    def gold_from_text(self, text: str) -> Answer:
        try:
            return {"label": clean_point(read_number(text), self.scale)}
        except ValueError as error:
            raise Invalid(str(error)) from None

    def describe(self, answer: Answer) -> str:
        number, name = str(answer["label"]), self.point_name(answer["label"])
        return number.replace("-", "−") + (f" · {name}" if name != number else "")

    def label_studio_results(self, answer: Answer, item: Item) -> list[dict[str, Any]]:
        # Its own rating control counts stars, so it cannot hold zero or less.
        return [label_studio.build_result("number", {"number": answer["label"]}, "image" if item.image else "text")]

    def list_model_questions(self) -> list[ModelQuestion]:
        points = {str(number): self.point_name(number) for number in self.scale}
        return [ModelQuestion("answer", self.settings["question"], points)]

    def answer_from_model(self, fields: dict[str, Any]) -> Answer:
        given = str(fields.get("answer", ""))
        named = dict(zip(self.settings["points"], self.scale, strict=True))
        with suppress(ValueError):
            return {"label": read_number(given)}
        return {"label": named.get(given, given)}

    def answer_for_model(self, answer: Answer) -> dict[str, Any]:
        return {"answer": str(answer["label"])}

    def family_options(self) -> dict[str, Any]:
        return {"scale": (self.scale[0], self.scale[-1]), "step": 1}

    def answer_from_records(self, records: list[Record]) -> Answer:
        return {"label": round(records[0]["label"])}

    def records_from_answer(self, answer: Answer) -> list[Record]:
        return [{"label": answer["label"], "score": answer["label"]}]

    def alpha(self, answers: pd.DataFrame, sample: pd.DataFrame) -> float | None:
        return krippendorff_alpha(answers, "ordinal")

    def suspects(self, answers: pd.DataFrame, gold: pd.DataFrame | None, result: Result) -> Iterable[str]:
        return flagged(result.workers)

    def explanations(self) -> dict[str, Callable[[Record], Any]]:
        return {"label_name": lambda row: self.point_name(row["label"])}
