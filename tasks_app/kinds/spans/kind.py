"""Spans in text, such as names: workers select words and label them."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import pandas as pd
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from inference.family import Result
from inference.spans import FAMILY, SpansResult
from inference.spans.scoring import measure_f1
from tasks_app.errors import Invalid
from tasks_app.exchange.answers import label_studio
from tasks_app.exchange.answers.answer_file import AnswerFile
from tasks_app.exchange.errors import excerpt
from tasks_app.exchange.spans.offsets import Span, find_overlap
from tasks_app.kinds.answer_fields import list_in, only_keys
from tasks_app.kinds.base import Answer, Download, Kind, Outcome, Record
from tasks_app.kinds.spans import answers, exports, results, stack
from tasks_app.kinds.spans.actions import GiveSpans
from tasks_app.kinds.spans.answers import LONGEST_TEXT, MOST_SPANS, PREFILLED, build_answer, list_spans
from tasks_app.kinds.spans.fitting import TextFitter
from tasks_app.kinds.spans.settings import SpanSettings
from tasks_app.models import Item, Run

MOST_QUOTED = 40
COLOURS = 8
"""As many as the stylesheet has."""


class Spans(Kind):
    name = "spans"
    title = gettext_lazy("Spans in text")
    summary = gettext_lazy("Workers select words and label them: for names, terms or passages.")
    family = FAMILY
    settings_form = SpanSettings
    options_setting = "labels"
    defaults = {"time_limit_seconds": 1200, "shown_columns": ["title", "text"]}
    overlap_hint = gettext_lazy("3 to 5 workers per text work well.")
    actions = {"spans": GiveSpans}

    # Settings

    @classmethod
    def settings_for(cls, labels: Sequence[Any], multiple: bool) -> dict[str, Any]:
        # Answers from elsewhere may well overlap. If none does, no label will either.
        return {"overlap": True} | ({"labels": list(labels)} if labels else {})

    def check_change(self, settings: dict[str, Any]) -> None:
        if settings["column"] != self.settings["column"]:
            raise Invalid(_("There are answers already, so the column of the text cannot change."), field="settings")
        if self.settings["overlap"] and not settings["overlap"] and self._has_overlaps():
            raise Invalid(_("Some spans overlap already, so that must stay allowed."), field="settings")

    def _has_overlaps(self) -> bool:
        project = self.project
        stored = ((project.assignments.answered(), "answer"), (project.items, "gold"), (project.verdicts, "value"))
        values = (each for rows, field in stored for each in rows.values_list(field, flat=True).iterator())
        return any(find_overlap(self.list_spans(answer)) for answer in values if answer)

    def list_chosen(self, answer: Answer) -> list[str]:
        return [span["label"] for span in answer["spans"]]

    def follow_options(self, answer: Answer) -> Answer:
        return build_answer(self.list_spans(answer)) if self.labels.former else answer

    def list_spans(self, answer: Answer) -> list[Span]:
        """A stored answer's spans, under the labels' present names."""
        spans = answer["spans"]
        return sorted({Span(span["start"], span["end"], self.labels.follow(span["label"])) for span in spans})

    def get_colour(self, label: str) -> int:
        options = self.labels.options
        return options.index(label) % COLOURS if label in options else COLOURS - 1

    # From items to tasks

    def get_text(self, data: Mapping[str, Any]) -> str:
        return str(data.get(self.settings["column"], ""))

    def prepare(self, items: list[dict[str, Any]]) -> list[dict[str, Any] | Invalid]:
        return [self._find_fault(data) or {} for data in items]

    def _find_fault(self, data: Mapping[str, Any]) -> Invalid | None:
        if not (text := self.get_text(data)).strip():
            message = _("There is no text in the column “%(name)s”. If it is in another, name that in the settings.")
            return Invalid(message % {"name": self.settings["column"]})
        if len(text) > LONGEST_TEXT:
            return Invalid(_("A text can have at most %(most)s characters. Split it.") % {"most": f"{LONGEST_TEXT:,}"})
        try:
            self.read_gold(data.get(PREFILLED) or "[]", data)
        except Invalid as error:
            return Invalid(f"{PREFILLED}: {error}")
        return None

    def can_keep_answers(self, before: Item, after: Item) -> bool:
        """Only if no word moves or changes: text may be added at the end."""
        return self.get_text(after.data).startswith(self.get_text(before.data))

    def warnings(self) -> list[str]:
        if self.settings["column"] in self.project.shown_columns:
            return []
        return [_("Workers must see the column “%(column)s”. Show it in the settings.") % self.settings]

    # Putting a task to a worker

    def has_contents(self, data: Mapping[str, Any], has_picture: bool) -> bool:
        return bool(self.get_text(self.shown_data(data)).strip())

    def can_show(self, data: Mapping[str, Any], media: Mapping[str, Any] | None) -> bool:
        return self.has_contents(data, False) and super().can_show(data, media)

    def arrange(self, items: list[Item], worker: int) -> dict[str, Any]:
        data = items[0].data
        if not (self.settings["prefill"] and data.get(PREFILLED)):
            return {}
        try:
            return {PREFILLED: self.read_gold(data[PREFILLED], data)["spans"]}
        except Invalid:  # A label was dropped since, or overlaps are no longer allowed.
            return {}

    def present(self, item: Item, context: dict[str, Any]) -> dict[str, Any]:
        # A reviewer never starts from the model's spans, or an audit would share their bias.
        if not context.get(PREFILLED) or context.get("by_reviewer"):
            return {}
        return {PREFILLED: self.follow_options({"spans": context[PREFILLED]})["spans"]}

    # Answers

    def _clean(self, given: Iterable[tuple], text: str) -> Answer:
        return answers.clean_spans(given, text, self.labels, self.settings["overlap"])

    def clean_answer(self, answer: Answer, item: Item | None, context: dict[str, Any]) -> Answer:
        spans = [only_keys(span, *Span._fields) for span in list_in(only_keys(answer, "spans"), "spans", MOST_SPANS)]
        text = self.get_text(item.data) if item else ""
        return self._clean((tuple(map(span.get, Span._fields)) for span in spans), text)

    def answer_rows(self, answer: Answer) -> list[tuple]:
        return [*map(tuple, self.list_spans(answer))] or [(None, None, "")]

    def answer_from_rows(self, rows: list[Sequence[Any]]) -> Answer | None:
        return self._clean((tuple(row) for row in rows if row[0] is not None), "")

    def fit_answers(self, file: AnswerFile) -> None:
        file.rows = TextFitter(self, file).fit(file.rows)

    def gold_from_text(self, text: str) -> Answer:
        return self.read_gold(text, {})

    def read_gold(self, cell: str, data: Mapping[str, Any]) -> Answer:
        return self._clean(answers.read_cell(cell, self.get_text(data)), self.get_text(data))

    def describe(self, answer: Answer) -> str:
        counts = Counter(span.label for span in self.list_spans(answer))
        if not (count := counts.total()):
            return _("No spans")
        total = ngettext("%(count)d span", "%(count)d spans", count) % {"count": count}
        return f"{total}: " + ", ".join(f"{number} {label}" for label, number in counts.most_common())

    def describe_on(self, answer: Answer, item: Item) -> str:
        text, spans = self.get_text(item.data), self.list_spans(answer)
        if not text or not spans:
            return self.describe(answer)
        quotes = [f"“{excerpt(text[start:end])}” {label}" for start, end, label in spans[:MOST_QUOTED]]
        return "; ".join(quotes) + (f" … ({self.describe(answer)})" if len(spans) > MOST_QUOTED else "")

    def agreement(self, answer: Answer, truth: Answer) -> float:
        return measure_f1(set(self.list_spans(answer)), set(self.list_spans(truth)))

    def answer_from_records(self, records: list[Record]) -> Answer:
        return build_answer(list_spans(records))

    def records_from_answer(self, answer: Answer) -> list[Record]:
        return [span._asdict() for span in self.list_spans(answer)]

    def fill_in_records(self, records: list[Record], item: Item) -> list[Record]:
        text = self.get_text(item.data)
        return [record | {"quote": text[record["start"] : record["end"]]} for record in records]

    # Inference

    @property
    def can_learn(self) -> bool:
        """Its methods read the words themselves."""
        return False

    def features(self, items: Iterable[Item]) -> pd.DataFrame | None:
        return pd.Series({item.key: self.get_text(item.data) for item in items}, dtype=object).to_frame("text")

    def curate(self, result: Result) -> None:
        if count := self.project.assignments.in_force().filter(context__has_key=PREFILLED).count():
            notice = _(
                "Answers that began from a model's spans: %(count)d. Workers tend to accept what they are shown, "
                "so agreement and confidence may be too high. An audit measures it."
            )
            result.notices.append(notice % {"count": count})

    def confidences(self, result: Result) -> pd.Series:
        return SpansResult.from_result(result).confidence

    def summarise(self, result: Result, answers: pd.DataFrame, gold: pd.DataFrame | None) -> dict[str, Any]:
        return results.summarise(result)

    # Pages and exports

    def results_context(self, run: Run, query: Mapping[str, Any]) -> dict[str, Any]:
        return results.build_context(self, run)

    def item_context(self, outcome: Outcome) -> dict[str, Any]:
        return stack.build_context(self, outcome)

    def answer_context(self, answer: Answer, item: Item | None) -> dict[str, Any]:
        return {"text": self.describe(answer)}

    def answer_details(self) -> dict[str, Callable[[Record, dict[str, Any]], Any]]:
        return {PREFILLED: lambda _row, context: PREFILLED in context}

    def label_studio_results(self, answer: Answer, item: Item) -> list[dict[str, Any]]:
        text, column = self.get_text(item.data), self.settings["column"]
        values = (
            {"start": start, "end": end, "text": text[start:end], "labels": [label]}
            for start, end, label in self.list_spans(answer)
        )
        return [label_studio.build_result("labels", value, column) for value in values]

    def downloads(self) -> dict[str, Download]:
        return {
            "doccano.jsonl": Download("doccano", partial(exports.write_doccano, self)),
            "spacy.jsonl": Download("spaCy", partial(exports.write_spacy, self)),
            "bio.conll": Download("CoNLL BIO", partial(exports.write_conll, self)),
        }
