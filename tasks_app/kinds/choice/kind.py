"""Multiple choice: one option or several, from a list or a tree, and perhaps “other” with a text."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import pandas as pd
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from inference.agreement import jaccard_distance, krippendorff_alpha
from inference.choice import FAMILY, ChoiceResult
from inference.choice.multiple import MAX_OPTIONS
from inference.choice.paths import SEPARATOR, find_top
from inference.family import Result
from inference.screening import flagged, guessing_labels
from tasks_app.errors import Invalid
from tasks_app.exchange.answers import label_studio
from tasks_app.exchange.chat.prompts import ModelQuestion
from tasks_app.exchange.tables.cells import read_list
from tasks_app.kinds.answer_fields import list_in, only_keys, text_in
from tasks_app.kinds.base import Answer, ExportFilters, Kind, Record, Table
from tasks_app.kinds.choice import other_texts
from tasks_app.kinds.choice.other_texts import OTHER
from tasks_app.kinds.choice.settings import ChoiceSettings
from tasks_app.kinds.choice.trees import TreeLabels, keep_deepest, mark_paths
from tasks_app.kinds.settings import Labels
from tasks_app.models import Item, Run

LONGEST_OTHER = 1000


def _list_stored(answer: Answer) -> list[str]:
    return answer["labels"] if "labels" in answer else [answer["label"]]


class Choice(Kind):
    name = "choice"
    title = gettext_lazy("Multiple choice")
    summary = gettext_lazy("Workers pick from your options: for sorting texts or pictures into known classes.")
    family = FAMILY
    settings_form = ChoiceSettings
    has_plain_labels = True
    options_setting = "options"
    further_option_columns = ("leaf",)
    actions = {name: f"tasks_app.kinds.choice.actions.{name.title()}" for name in ("promote", "demote")}

    @property
    def is_tree(self) -> bool:
        return self.settings.get("tree", False)

    @cached_property
    def labels(self) -> Labels:
        return (TreeLabels if self.is_tree else Labels)(self.list_options(self.settings), self.project.former_options)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {option: place for place, option in enumerate(self.labels.options)}

    @classmethod
    def settings_for(cls, labels: Sequence[Any], multiple: bool) -> dict[str, Any]:
        # A choice needs two options, even if the file only ever used one.
        return {"options": list(labels) if len(labels) > 1 else [*labels, OTHER], "multiple": multiple}

    def check_change(self, settings: dict[str, Any]) -> None:
        if settings["multiple"] != self.settings["multiple"]:
            raise Invalid(_("There are answers already, so single and multiple selection cannot be swapped."))

    @classmethod
    def list_options(cls, settings: dict[str, Any]) -> list[str]:
        options = settings["options"]
        return [*options, OTHER] if settings["other"] and OTHER not in options else options

    def list_chosen(self, answer: Answer) -> list[str]:
        """A text beside “other” that was promoted is a former name too."""
        written = other_texts.name_text(answer["other"]) if "other" in answer else None
        return [*_list_stored(answer), written] if written and written in self.labels.former else _list_stored(answer)

    def follow_options(self, answer: Answer) -> Answer:
        labels = self.labels
        if not labels.former or not any(name in labels.former for name in self.list_chosen(answer)):
            return answer
        ticked, other = set(map(labels.follow, _list_stored(answer))), answer.get("other", "")
        if other and (promoted := labels.former.get(other_texts.name_text(other), OTHER)) != OTHER:
            ticked, other = ticked - {OTHER} | {promoted}, ""
        return self._answer(ticked, other)

    def _list_ticked(self, answer: Answer) -> list[str]:
        return _list_stored(self.follow_options(answer))

    def is_option(self, text: str) -> bool:
        parts = read_list(text) if self.settings["multiple"] else []
        return text in self.labels or (bool(parts) and all(part in self.labels for part in parts))

    def clean_answer(self, answer: Answer, item: Item | None, context: dict[str, Any]) -> Answer:
        key = "labels" if self.settings["multiple"] else "label"
        other = text_in(only_keys(answer, key, "other"), "other", LONGEST_OTHER)
        if other and not self.settings["other"]:
            raise Invalid(_("This project does not offer “other”."), field="answer")
        if self.settings["multiple"]:
            given = list_in({key: []} | answer, key, MAX_OPTIONS)
        else:
            given = [] if answer.get(key) in (None, "") else [answer[key]]
        ticked = {self.labels.find(label) for label in given} | ({OTHER} if other else set())
        if not ticked or (len(ticked) > 1 and not self.settings["multiple"]):
            raise Invalid(_("Choose an option."), field="answer")
        return self._answer(ticked, other)

    def _answer(self, ticked: set[str], other: str) -> Answer:
        if self.settings["multiple"]:
            known = [name for name in (keep_deepest(ticked) if self.is_tree else ticked) if name in self._places]
            chosen: Answer = {"labels": sorted(known, key=self._places.__getitem__)}
        else:
            chosen = {"label": next(iter(ticked))}
        return chosen | ({"other": other} if other else {})

    def answer_columns(self) -> list[str]:
        return [name for name in super().answer_columns() if name != "other" or self.settings["other"]]

    def answer_rows(self, answer: Answer) -> list[tuple]:
        if not self.settings["other"]:
            return [(label,) for label in self._list_ticked(answer)]
        return [(label, answer.get("other", "") if label == OTHER else "") for label in self._list_ticked(answer)]

    def answer_from_rows(self, rows: list[Sequence[Any]]) -> Answer | None:
        rows = [row for row in rows if row[0]]
        if not self.settings["multiple"]:
            rows = rows[-1:]
        if not rows:
            return None
        ticks = [self.labels.find(row[0]) for row in rows]
        texts = [row[1] for row, tick in zip(rows, ticks, strict=True) if tick == OTHER and len(row) > 1]
        return self._answer(set(ticks), " ".join(texts[-1].split()) if texts else "")

    def gold_from_text(self, text: str) -> Answer:
        labels = read_list(text) if self.settings["multiple"] and text not in self._places else [text]
        return self._answer({self.labels.find(label) for label in labels}, "")

    def describe(self, answer: Answer) -> str:
        answer = self.follow_options(answer)
        return ", ".join(_list_stored(answer)) + (f": {answer['other']}" if "other" in answer else "")

    def describe_briefly(self, answer: Answer) -> str:
        if not self.is_tree or "other" in answer:
            return self.describe(answer)
        return ", ".join(path.rpartition(SEPARATOR)[2] for path in self._list_ticked(answer))

    def agreement(self, answer: Answer, truth: Answer) -> float:
        given, true = self._list_ticked(answer), self._list_ticked(truth)
        return mark_paths(given, true) if self.is_tree else 1 - jaccard_distance(given, true)

    def label_studio_results(self, answer: Answer, item: Item) -> list[dict[str, Any]]:
        return [
            label_studio.build_result(
                "choices", {"choices": self._list_ticked(answer)}, "image" if item.image else "text"
            )
        ]

    def list_model_questions(self) -> list[ModelQuestion]:
        options = dict.fromkeys(self.labels.options, "")
        text = self.settings["question"] + " Go as deep into the options as you can." * self.is_tree
        choice = ModelQuestion("answer", text, options, self.settings["multiple"])
        other = ModelQuestion(OTHER, f'If you chose "{OTHER}", say what it is.', required=False)
        return [choice, other] if self.settings["other"] else [choice]

    def answer_from_model(self, fields: dict[str, Any]) -> Answer:
        chosen = fields.get("answer")
        ticked = chosen if isinstance(chosen, list) else [chosen]
        answer = {"labels": ticked} if self.settings["multiple"] else {"label": chosen}
        # Models tend to fill in every field.
        return answer | ({"other": fields[OTHER]} if OTHER in fields and OTHER in ticked else {})

    def answer_for_model(self, answer: Answer) -> dict[str, Any]:
        ticked = self._list_ticked(answer)
        fields = {"answer": ticked if self.settings["multiple"] else ticked[0]}
        return fields | ({OTHER: answer.get("other")} if self.settings["other"] else {})

    def family_options(self) -> dict[str, Any]:
        return {"multiple": self.settings["multiple"], "options": self.labels.options, "tree": self.is_tree}

    def confidences(self, result: Result) -> pd.Series:
        return ChoiceResult.from_result(result).task_confidence

    def stopping_confidences(self, result: Result) -> pd.Series:
        """While the crowd is sure only of a branch, another answer may tell its entries apart."""
        if "leaf_confidence" not in result.labels:
            return self.confidences(result)
        return result.labels.set_index("task")["leaf_confidence"].fillna(0)

    def answer_from_records(self, records: list[Record]) -> Answer:
        other = next((record["other"] for record in records if record.get("other")), "")
        return self._answer({self.labels.follow(record["label"]) for record in records}, other)

    def records_from_answer(self, answer: Answer) -> list[Record]:
        rows = self.answer_rows(answer) or [("",)]
        leaf = {"leaf": rows[0][0], "leaf_confidence": 1.0} if self.is_tree and not self.settings["multiple"] else {}
        return [dict(zip(("label", "other"), row, strict=False)) | leaf for row in rows]

    def alpha(self, answers: pd.DataFrame, sample: pd.DataFrame) -> float | None:
        return super().alpha(answers, sample) if self.settings["multiple"] else krippendorff_alpha(answers)

    def suspects(self, answers: pd.DataFrame, gold: pd.DataFrame | None, result: Result) -> Iterable[str]:
        if self.is_tree and not self.settings["multiple"]:
            # Further down, an honest worker may stop on a branch or take a near neighbour.
            answers = answers.assign(label=answers["label"].map(find_top))
            gold = None if gold is None else gold.assign(label=gold["label"].map(find_top))
        if self.settings["multiple"] or answers["label"].nunique() < 2:
            return flagged(result.workers)
        return guessing_labels(answers, None if gold is None else gold.set_index("task")["label"])

    # The texts beside “other”

    def summarise(self, result: Result, answers: pd.DataFrame, gold: pd.DataFrame | None) -> dict[str, Any]:
        return other_texts.summarise(answers["other"]) if "other" in answers else {}

    def get_results_title(self) -> str:
        return _("“Other” texts") if self.settings["other"] else ""

    def results_context(self, run: Run, query: Mapping[str, Any]) -> dict[str, Any]:
        return other_texts.describe_page(run, self.labels)

    def filtered_tables(self, filters: ExportFilters) -> dict[str, Table]:
        table = Table(_("“Other” texts"), partial(other_texts.list_rows, filters.run, self.labels))
        return {"other-texts": table} if self.settings["other"] else {}
