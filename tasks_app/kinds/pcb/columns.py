"""What an uploaded file said about a box besides its place and label, such as a part's `refdes`.

An item keeps them as `prepared["columns"]`: a list of places, each with its `values`. The project's `curation` lists
their names as `box_columns`, and as `shown_box_columns` those that workers may see.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from typing import Any

from inference.boxes.geometry import iou
from tasks_app.exchange.boxes.pictures import Box
from tasks_app.kinds.base import Record
from tasks_app.kinds.pcb.boxes import FIELDS, Place, build_box, get_place, to_corners
from tasks_app.models import Item, Project

LEAST_OVERLAP = 0.5
_EXPORTS_OWN_COLUMNS = {
    "image", *FIELDS, "confidence", "source", "run", "method", "worker", "started_at", "submitted_at", "seconds",
    "origin", "order", "state", "worker_status", "rejection_reason", "prefilled", "unchanged", "instructions_version",
}  # fmt: skip


def list_names(project: Project) -> list[str]:
    return project.curation.get("box_columns", [])


def list_shown_names(project: Project) -> list[str]:
    return project.curation.get("shown_box_columns", [])


class BoxColumns:
    """The columns of one picture's boxes."""

    def __init__(self, prepared: Mapping[str, Any]) -> None:
        self._entries = prepared.get("columns", [])
        self._corners = to_corners(self._entries)
        self._by_place = {get_place(entry): entry["values"] for entry in self._entries}

    def find(self, box: Mapping[str, Any]) -> dict[str, str]:
        """Find the values for a box: those of the uploaded box that overlaps it most, and by at least a half."""
        if not self._entries or box.get("x") is None:
            return {}
        if (values := self._by_place.get(get_place(box))) is not None:
            return values
        overlaps = iou(self._corners, to_corners([box]))
        return self._entries[overlaps.argmax()]["values"] if overlaps.max() >= LEAST_OVERLAP else {}


def store_columns(item: Item, uploaded: Iterable[Box]) -> None:
    """Add the uploaded boxes' columns to the item, in memory, and forget those of boxes that it no longer has."""
    values: dict[Place, dict[str, str]] = {get_place(each): each["values"] for each in item.prepared.pop("columns", [])}
    for box in uploaded:
        if box.extra:
            values[box[:4]] = values.get(box[:4], {}) | dict(box.extra)
    gold = item.gold["boxes"] if item.gold else []
    places = {get_place(box) for box in (*item.prepared.get("boxes", []), *item.prepared.get("prefilled", []), *gold)}
    if entries := [build_box(place) | {"values": each} for place, each in values.items() if place in places]:
        item.prepared["columns"] = entries


def load_columns(project: Project, key: str) -> BoxColumns:
    if not list_names(project):
        return BoxColumns({})
    return BoxColumns(project.items.visible().filter(key=key).values_list("prepared", flat=True).first() or {})


def build_export_columns(project: Project) -> dict[str, Callable[[Record], Any]]:
    """Map each column's name in an export to its value for a row. A name that is taken gets the prefix `box.`."""
    names = list_names(project)
    if not names:
        return {}
    run_columns = project.runs.succeeded().values_list("label_columns", flat=True).first() or []
    taken = {*_EXPORTS_OWN_COLUMNS, *run_columns, *project.columns}
    # A picture's rows follow each other.
    load = lru_cache(maxsize=1)(partial(load_columns, project))

    def find_value(name: str, row: Record) -> str | None:
        return load(row["image"]).find(row).get(name)

    return {f"box.{name}" if name in taken else name: partial(find_value, name) for name in names}
