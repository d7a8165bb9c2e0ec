"""A question that is answered in writing. It is a kind like any other, but only forms use it."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from inference.text import FAMILY, LONGEST_TEXT, similarity
from tasks_app.errors import Invalid
from tasks_app.exchange.chat.prompts import ModelQuestion
from tasks_app.kinds.answer_fields import only_keys
from tasks_app.kinds.base import Answer, Kind, Record
from tasks_app.kinds.settings import SettingsForm
from tasks_app.models import Item


class TextSettings(SettingsForm):
    question = forms.CharField(max_length=500, required=False)
    infer = forms.BooleanField(required=False, help_text="It has a right answer. Otherwise it is only collected.")
    long = forms.BooleanField(required=False, help_text="Workers get a box of several lines.")


class Text(Kind):
    name = "text"
    title = gettext_lazy("Text")
    family = FAMILY
    settings_form = TextSettings

    def clean_answer(self, answer: Answer, item: Item | None, context: dict[str, Any]) -> Answer:
        text = only_keys(answer, "text").get("text")
        if not isinstance(text, str) or len(text) > LONGEST_TEXT:
            message = _("The answer must be text of at most %(most)d characters.")
            raise Invalid(message % {"most": LONGEST_TEXT}, field="answer")
        return {"text": "\n".join(text.strip().splitlines())}

    def answer_rows(self, answer: Answer) -> list[tuple]:
        return [(answer["text"],)]

    def answer_from_rows(self, rows: list[Sequence[Any]]) -> Answer | None:
        given = [text for row in rows if (text := str(row[0] or "").strip())]
        return self.gold_from_text(given[-1]) if given else None

    def gold_from_text(self, text: str) -> Answer:
        return self.clean_answer({"text": text}, None, {})

    def list_model_questions(self) -> list[ModelQuestion]:
        return [ModelQuestion("answer", self.settings["question"])]

    def answer_from_model(self, fields: dict[str, Any]) -> Answer:
        given = fields.get("answer")
        return {"text": str(given) if isinstance(given, int | float) else given}

    def answer_for_model(self, answer: Answer) -> dict[str, Any]:
        return {"answer": answer["text"]}

    def describe(self, answer: Answer) -> str:
        return answer["text"]

    def agreement(self, answer: Answer, truth: Answer) -> float:
        return similarity(answer["text"], truth["text"])

    def answer_from_records(self, records: list[Record]) -> Answer:
        return {"text": records[0]["text"]}

    def records_from_answer(self, answer: Answer) -> list[Record]:
        return [dict(answer)]
