"""Keyphrases: workers tick and rate a machine's candidates, and add the phrases that it missed."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

import pandas as pd
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from inference.family import InferenceError, Result
from inference.keyphrase import FAMILY, extract_candidates
from inference.keyphrase.candidates import check_length
from inference.keyphrase.keys import LONGEST_PHRASE
from inference.keyphrase.occurrences import StemmedText
from inference.keyphrase.plurals import NOT_PLURALS
from inference.keyphrase.result import KeyphraseResult
from inference.keyphrase.scoring import compare
from tasks_app.errors import Invalid
from tasks_app.exchange.chats import flatten_chat
from tasks_app.exchange.tables.cells import read_list
from tasks_app.kinds.answer_fields import clean_point, list_in, only_keys, text_in
from tasks_app.kinds.base import Answer, Kind, Outcome, Record
from tasks_app.kinds.keyphrase import documents, results, verdicts
from tasks_app.kinds.keyphrase.actions import EditCandidates
from tasks_app.kinds.keyphrase.phrases import (
    MOST_CANDIDATES,
    MOST_PHRASES,
    build_answer,
    clean_candidates,
    clean_phrase,
    list_phrases,
)
from tasks_app.kinds.keyphrase.settings import KeyphraseSettings
from tasks_app.models import Item
from tasks_app.models.displays import Display

IMPORTANCE = range(-2, 3)


class Keyphrase(Kind):
    name = "keyphrase"
    title = gettext_lazy("Keyphrases")
    summary = gettext_lazy("Workers rate suggested phrases and add their own: for tagging documents.")
    family = FAMILY
    settings_form = KeyphraseSettings
    is_wide = True
    allows_opinions = True
    gold_outranks_runs = False
    defaults = {"answers_per_task": 7, "time_limit_seconds": 300, "shown_columns": ["title", "abstract", "text"]}
    overlap_hint = gettext_lazy("6 to 8 workers per document work well.")
    gold_columns = ("keyphrases", "keywords")
    actions = {"candidates": EditCandidates}
    label_column = "phrase"
    not_plurals = " ".join(sorted(NOT_PLURALS))
    """For the answer form, which looks for variants as the worker types."""

    def document(self, data: Mapping[str, Any]) -> str:
        texts = ((self.project.get_display(name), str(text)) for name, text in self.shown_data(data).items())
        return "\n\n".join(flatten_chat(text) if display == Display.CHAT else text for display, text in texts)

    def prepare(self, items: list[dict[str, Any]]) -> list[dict[str, Any] | Invalid]:
        prepared: list[dict[str, Any] | Invalid] = []
        for data in items:
            try:
                self._check_document(data)
                prepared.append(_read_given_candidates(data))
            except (InferenceError, Invalid) as error:
                prepared.append(Invalid(str(error)))
        # The documents go in together: between them they tell which words are rare.
        lacking = [place for place, each in enumerate(prepared) if each == {}]
        texts = [self.document(items[place]) for place in lacking]
        found = extract_candidates(texts, self.settings["ranker"], MOST_CANDIDATES)
        for place, candidates in zip(lacking, found, strict=True):
            prepared[place] = {"candidates": [candidate.phrase for candidate in candidates]}
        return prepared

    def _check_document(self, data: dict[str, Any]) -> None:
        document = self.document(data)
        if not document.strip():
            raise Invalid(_("The document is empty. Its text goes in a column such as “text” or “abstract”."))
        check_length(document)

    def arrange(self, items: list[Item], worker: int) -> dict[str, Any]:
        order, candidates = self.settings["order"], list(items[0].prepared.get("candidates", ()))
        if order == "split":
            order = "random" if worker % 2 else "descending"
        if order == "random":
            Random(f"{worker} {items[0].token}").shuffle(candidates)
        return {"order": order, "candidates": candidates}

    def present(self, item: Item, context: dict[str, Any]) -> dict[str, Any]:
        document, title = self.document(item.data), str(self.shown_data(item.data).get("title", ""))
        text = StemmedText(document)
        return {
            "document": document,
            "title_length": len(title) if document.startswith(title) else 0,
            "paragraphs": documents.split_paragraphs(document),
            "candidates": [{"phrase": phrase, "spans": text.spans(phrase)} for phrase in context["candidates"]],
        }

    def clean_answer(self, answer: Answer, item: Item | None, context: dict[str, Any]) -> Answer:
        given = list_in(only_keys(answer, "phrases"), "phrases", MOST_PHRASES)
        entries = [only_keys(entry, "phrase", "rating") for entry in given]
        phrases = [clean_phrase(text_in(entry, "phrase", LONGEST_PHRASE)) for entry in entries]
        ratings = [clean_point(entry.get("rating"), IMPORTANCE) for entry in entries]
        return build_answer(phrases, ratings, context.get("candidates", []))

    def answer_rows(self, answer: Answer) -> list[tuple]:
        # One blank row records that the worker found no phrase.
        return [(entry["phrase"], entry["rating"]) for entry in answer["phrases"]] or [("", None)]

    def answer_from_rows(self, rows: list[Sequence[Any]]) -> Answer | None:
        phrases = [clean_phrase(phrase) for phrase, _rating in rows if phrase]
        ratings = [clean_point(rating or 0, IMPORTANCE) for phrase, rating in rows if phrase]
        return build_answer(phrases, ratings, [])

    def gold_from_text(self, text: str) -> Answer:
        phrases = [clean_phrase(phrase) for phrase in read_list(text)]
        return build_answer(phrases, [max(IMPORTANCE)] * len(phrases), [])

    def describe(self, answer: Answer) -> str:
        return "; ".join(list_phrases(answer["phrases"])) or _("No keyphrases")

    def agreement(self, answer: Answer, truth: Answer) -> float:
        if not answer["phrases"] and not truth["phrases"]:
            return 1
        return compare(list_phrases(answer["phrases"]), list_phrases(truth["phrases"])).f1

    def family_options(self) -> dict[str, Any]:
        return {"top_k": self.settings["top_k"]}

    def confidences(self, result: Result) -> pd.Series:
        return KeyphraseResult.from_result(result).confidence

    def curate(self, result: Result) -> None:
        results.mark_origin(self.project, result)

    def answer_from_records(self, records: list[Record]) -> Answer:
        return {"phrases": [{"phrase": record["phrase"], "rating": verdicts.get_rating(record)} for record in records]}

    def records_from_answer(self, answer: Answer) -> list[Record]:
        return verdicts.build_records(answer, [])

    def complete_verdict(self, value: Answer, shown: Answer | None) -> Answer:
        return verdicts.rank_verdict(value, shown)

    def records_from_verdict(self, value: Answer, inferred: list[Record]) -> list[Record]:
        return verdicts.build_records(value, inferred)

    def summarise(self, result: Result, answers: pd.DataFrame, gold: pd.DataFrame | None) -> dict[str, Any]:
        return results.summarise(self.project, result, answers, gold)

    def item_context(self, outcome: Outcome) -> dict[str, Any]:
        document = self.document(outcome.item.data)
        return {"paragraphs": documents.highlight_phrases(document, list_phrases(outcome.records))}


def _read_given_candidates(data: dict[str, Any]) -> dict[str, Any]:
    """Read an item's `candidates` column into `Item.prepared`, which stays empty if there is no such column."""
    given = data.get("candidates")
    phrases = read_list(given) if isinstance(given, str) else given
    return {"candidates": clean_candidates(phrases)} if isinstance(phrases, list) else {}
