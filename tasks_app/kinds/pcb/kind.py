"""Boxes on pictures, such as solder joints on a circuit board: workers draw and label them, or judge given ones."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import pandas as pd
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from inference.boxes import FAMILY
from inference.boxes.result import BoxesResult
from inference.family import Result
from tasks_app.errors import Invalid
from tasks_app.exchange.boxes.pictures import are_shares
from tasks_app.kinds.answer_fields import list_in, only_keys
from tasks_app.kinds.base import Answer, Download, Kind, Outcome, Record
from tasks_app.kinds.contents import Content, Vectors
from tasks_app.kinds.pcb import actions, boxes, columns, exports, facts, results
from tasks_app.kinds.pcb.boxes import FIELDS, MOST_BOXES, StoredBox
from tasks_app.kinds.pcb.colours import COLOURS
from tasks_app.kinds.pcb.settings import JOINTS, OBJECTS, PRESETS, BoxSettings
from tasks_app.models import Item, Run

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


class Boxes(Kind):
    """An item's `prepared` may hold `boxes` to judge, a model's boxes as `prefilled`, and their `columns`."""

    name = "pcb"
    title = PRESETS[OBJECTS].title
    summary = PRESETS[OBJECTS].summary
    presets = PRESETS
    family = FAMILY
    settings_form = BoxSettings
    options_setting = "labels"
    is_wide = True
    defaults = {"time_limit_seconds": 1200, "shown_columns": ["image"]}
    needs_picture = True
    actions = {
        "boxes": actions.GiveBoxes,
        "example": actions.AddExample,
        "judge": actions.MakeJudgeProject,
        "remove_prefilled": actions.RemovePrefilled,
        "show_columns": actions.ShowColumns,
    }
    all_colours = COLOURS

    # Settings

    @property
    def judges(self) -> bool:
        return self.settings["mode"] == "judge"

    @property
    def has_joints(self) -> bool:
        """Whether the boxes are solder joints. They are in projects that were made before there was a choice."""
        return self.settings.get("subject", JOINTS) == JOINTS

    @cached_property
    def colours(self) -> dict[str, str]:
        """By label, under its present name and its former ones."""
        present = dict(zip(self.labels.options, COLOURS, strict=False))
        return present | {name: present[now] for name, now in self.labels.former.items()}

    def get_title(self) -> StrOrPromise:
        return PRESETS[JOINTS if self.has_joints else OBJECTS].title

    @classmethod
    def settings_for(cls, labels: Sequence[Any], multiple: bool) -> dict[str, Any]:
        if not labels:
            return {}
        good = [label for label in labels if label.casefold() == "good"]
        others = [label for label in labels if label not in good]
        return {"subject": JOINTS if good else OBJECTS, "labels": good + others}

    def check_change(self, settings: dict[str, Any]) -> None:
        if settings["mode"] != self.settings["mode"]:
            raise Invalid(_("There are answers already, so the mode cannot change. Make a new project."))

    def list_chosen(self, answer: Answer) -> list[str]:
        return [box["label"] for box in answer["boxes"]]

    def follow_options(self, answer: Answer) -> Answer:
        if not self.labels.former:
            return answer
        return answer | {"boxes": [box | {"label": self.labels.follow(box["label"])} for box in answer["boxes"]]}

    # From items to tasks

    def can_keep_answers(self, before: Item, after: Item) -> bool:
        return not before.picture or (before.width, before.height) == (after.width, after.height)

    def is_ready(self, prepared: dict[str, Any]) -> bool:
        return not self.judges or bool(prepared.get("boxes"))

    def obstacle(self) -> str:
        if self.project.items.visible().exclude(media__has_key="image").exists():
            return _("Some items have no picture. Upload their pictures under the same names.")
        if self.judges and not self.project.tasks.exists():
            return _("There are no boxes to judge yet. Add them on the page for adding items.")
        return ""

    # Putting a task to a worker

    def has_contents(self, data: Mapping[str, Any], has_picture: bool) -> bool:
        return has_picture and "image" in self.project.shown_columns

    def is_option(self, text: str) -> bool:
        return text in self.labels

    def arrange(self, items: list[Item], worker: int) -> dict[str, Any]:
        prefilled = [] if self.judges else items[0].prepared.get("prefilled")
        return {"prefilled": prefilled} if prefilled else {}

    def present(self, item: Item, context: dict[str, Any]) -> dict[str, Any]:
        shown: dict[str, Any] = {"width": item.width, "height": item.height}
        if self.judges:
            shown["boxes"] = self._list_boxes_to_judge(item)
        if _is_prefilled(context):
            shown["prefilled"] = [box | {"label": self._find_offered(box["label"])} for box in context["prefilled"]]
        return shown

    def _list_boxes_to_judge(self, item: Item) -> list[StoredBox]:
        given = item.prepared.get("boxes", [])
        if not (names := columns.list_shown_names(self.project)):
            return given
        known = columns.BoxColumns(item.prepared)
        return [box | {"columns": {n: value for n, value in known.find(box).items() if n in names}} for box in given]

    def _find_offered(self, label: str) -> str:
        """Find what a pre-filled label is called today. One that was dropped gives way to the first."""
        return self.labels.find(label) if label in self.labels else self.labels.options[0]

    # Answers

    def clean_answer(self, answer: Answer, item: Item | None, context: dict[str, Any]) -> Answer:
        assert item
        # A stored answer may be sent back as it is, but only the context says whether it was pre-filled.
        given = list_in(only_keys(answer, "boxes", "prefilled"), "boxes", MOST_BOXES)
        cleaned = [boxes.clean_box(only_keys(box, *FIELDS, "columns"), self.labels) for box in given]
        if self.judges:
            boxes.check_same_places(cleaned, item.prepared.get("boxes", []))
        elif item.width and item.height:
            boxes.check_on_picture(cleaned, item.width, item.height)
        stored: Answer = {"boxes": boxes.sort_boxes(cleaned)}
        if _is_prefilled(context):
            stored["prefilled"] = True
        return stored

    def answer_rows(self, answer: Answer) -> list[tuple]:
        rows = [tuple(box[name] for name in FIELDS) for box in self.follow_options(answer)["boxes"]]
        return rows or [(None, None, None, None, "")]

    def answer_from_rows(self, rows: list[Sequence[Any]]) -> Answer | None:
        distinct = {(*place, label or self.labels.options[0]) for *place, label in rows if set(place) != {None}}
        cleaned = [boxes.clean_box(dict(zip(FIELDS, row, strict=True)), self.labels) for row in distinct]
        return {"boxes": boxes.sort_boxes(cleaned)}

    def gold_from_text(self, text: str) -> Answer:
        try:
            gold = [boxes.clean_box(box, self.labels) for box in json.loads(text)]
        except (ValueError, TypeError, AttributeError, RecursionError):
            raise Invalid(_("Gold must be a JSON list of boxes with x, y, width, height and label.")) from None
        if are_shares([boxes.get_place(box) for box in gold]):
            raise Invalid(_("These boxes are measured from 0 to 1. Give them in pixels, or upload them as a box file."))
        return {"boxes": boxes.sort_boxes(gold)}

    def describe(self, answer: Answer) -> str:
        counts = Counter(self.list_chosen(self.follow_options(answer)))
        count = counts.total()
        if not count:
            text = _("No joints") if self.has_joints else _("No boxes")
        else:
            if self.has_joints:
                total = ngettext("%(count)d joint", "%(count)d joints", count) % {"count": count}
            else:
                total = ngettext("%(count)d box", "%(count)d boxes", count) % {"count": count}
            text = f"{total}: " + ", ".join(
                f"{counts[label]} {label}" for label in self.labels.options if counts[label]
            )
        return _("%(answer)s (pre-filled)") % {"answer": text} if answer.get("prefilled") else text

    def agreement(self, answer: Answer, truth: Answer) -> float:
        return boxes.measure_f1(self.follow_options(answer)["boxes"], self.follow_options(truth)["boxes"])

    def answer_from_records(self, records: list[Record]) -> Answer:
        return {"boxes": [{name: record[name] for name in FIELDS} for record in records]}

    def records_from_answer(self, answer: Answer) -> list[Record]:
        return self.follow_options(answer)["boxes"]

    # Inference

    def family_options(self) -> dict[str, Any]:
        return {"given_boxes": self.judges, "images": None, "options": self.labels.options}

    def features(self, items: Iterable[Item]) -> pd.DataFrame | None:
        openers = {item.key: partial(default_storage.open, item.picture["original"]) for item in items if item.picture}
        return pd.Series(openers, name="picture").to_frame() if openers else None

    @property
    def can_learn(self) -> bool:
        """Only boxes that are given can be embedded ahead of a run."""
        return self.judges

    def list_contents(self, item: Item) -> list[Content]:
        if not item.picture:
            return []
        places = (tuple(map(float, boxes.get_place(box))) for box in item.prepared.get("boxes", []))
        return [Content("picture", item.picture["shown"], place, item.picture["width"]) for place in places]

    def add_embeddings(self, features: pd.DataFrame | None, vectors: Vectors) -> pd.DataFrame:
        by_box = {key: {content.box: vector for content, vector in found} for key, found in vectors.items()}
        return pd.concat([features, pd.Series(by_box, name="box_embeddings")], axis=1)

    def curate(self, result: Result) -> None:
        result.labels = result.labels.join(BoxesResult.from_result(result).features.round(4))
        if count := self.project.assignments.in_force().filter(answer__has_key="prefilled").count():
            notice = _(
                "Answers that began from a model's boxes: %(count)d. Workers tend to accept what they are shown, "
                "so agreement and confidence may be too high. An audit measures it."
            )
            result.notices.append(notice % {"count": count})

    def confidences(self, result: Result) -> pd.Series:
        return BoxesResult.from_result(result).images.set_index("image")["confidence"]

    def summarise(self, result: Result, answers: pd.DataFrame, gold: pd.DataFrame | None) -> dict[str, Any]:
        if self.has_joints:
            return results.summarise_defects(result.labels, sound_label=self.labels.options[0])
        return results.summarise_objects(result.labels)

    # Pages and exports

    @cached_property
    def uploaded_sample(self) -> list[Item]:
        return results.list_uploaded_sample(self.project)

    def count_prefilled_pictures(self) -> int:
        return facts.count_prefilled_pictures(self.project)

    def results_context(self, run: Run, query: Mapping[str, Any]) -> dict[str, Any]:
        return results.build_gallery(run, self.labels, query.get("page"))

    def item_context(self, outcome: Outcome) -> dict[str, Any]:
        return results.build_item_context(outcome, self.labels)

    def explanations(self) -> dict[str, Callable[[Record], Any]]:
        return columns.build_export_columns(self.project)

    def answer_details(self) -> dict[str, Callable[[Record, dict[str, Any]], Any]]:
        if self.judges:
            return {}
        return {"prefilled": lambda _row, context: _is_prefilled(context), "unchanged": self._is_as_prefilled}

    def _is_as_prefilled(self, row: Record, context: dict[str, Any]) -> bool | None:
        """Whether a box of an answer is one of the model's, untouched. None if there is nothing to compare."""
        if not _is_prefilled(context) or row["x"] is None:
            return None
        same_place = [box for box in context["prefilled"] if box["x"] == row["x"] and box["y"] == row["y"]]
        return any(
            boxes.get_place(box) == boxes.get_place(row) and self._find_offered(box["label"]) == row["label"]
            for box in same_place
        )

    def label_studio_results(self, answer: Answer, item: Item) -> list[dict[str, Any]]:
        return exports.build_label_studio_results(self.follow_options(answer), item)

    def downloads(self) -> dict[str, Download]:
        labels = self.labels.options
        supercategory = "joint" if self.has_joints else "object"
        return {
            "coco.json": Download("COCO", partial(exports.write_coco, self.project, labels, supercategory)),
            "yolo.zip": Download("YOLO", partial(exports.write_yolo, labels)),
            "voc.zip": Download("Pascal VOC", partial(exports.write_voc, self.project)),
        }


def _is_prefilled(context: dict[str, Any]) -> bool:
    """Whether the answer starts from a model's boxes. A reviewer's never does, or an audit would share their bias."""
    return "prefilled" in context and not context.get("by_reviewer")
