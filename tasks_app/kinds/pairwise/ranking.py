"""The ranking as a page, and the rival that a reviewer sets an item against."""

from typing import Any

from tasks_app.kinds.pairwise.layout import Pairs, get_rival
from tasks_app.models import Item, Label, Project, Run
from tasks_app.paging import FarPaginator
from tasks_app.services.work import drawing

PAGE_SIZE = 100
LONGEST_GROUP = 300


def _read_record(run: Run, label: Label) -> dict[str, Any]:
    return dict(zip(run.label_columns[1:], label.rows[0], strict=True))


def build_page(project: Project, run: Run, number: Any) -> dict[str, Any]:
    """A run stores its labels group by group, from the first rank down."""
    labels = run.labels.select_related("item").defer("item__features").order_by("pk")
    page, lowest = FarPaginator(labels, PAGE_SIZE).get_page(number), run.summary["lowest"]
    width, rows = run.summary["highest"] - lowest, []
    for label in page:
        record, item = _read_record(run, label), label.item
        places = {name: 100 * (record[name] - lowest) / width for name in ("low", "score", "high")}
        # The group is the heading, so each row need not repeat it.
        item.data = {name: value for name, value in item.data.items() if str(value).strip() != record["group"]}
        bar = {name: f"{place:.1f}%" for name, place in places.items()}
        text, group = drawing.make_excerpt(project, item), drawing.shorten(record["group"], LONGEST_GROUP)
        rows.append(record | {"item": item, "text": text, "bar": bar, "heading": group})
    return {"page": page, "rows": rows}


def choose_rival(layout: Pairs, item: Item) -> Item | None:
    """The one that the item's verdict or gold names, or else its closest neighbour in the ranking."""
    items = layout.project.items.visible()
    known = item.verdict.value if hasattr(item, "verdict") else item.gold
    if known and (named := items.filter(key=get_rival(known)).first()) and layout.can_keep_tasks(item, named):
        return named
    run = layout.project.runs.succeeded().first()
    if run and (own := run.labels.filter(item=item).first()):
        record, labels = _read_record(run, own), run.labels.select_related("item")
        beside = [
            labels.filter(pk__lt=own.pk).order_by("-pk").first(),
            labels.filter(pk__gt=own.pk).order_by("pk").first(),
        ]
        rivals = [each for each in beside if each and layout.can_keep_tasks(item, each.item)]
        if rivals:
            return min(rivals, key=lambda each: abs(_read_record(run, each)["score"] - record["score"])).item
    return items.filter(entries__task__in=item.entries.values("task")).exclude(pk=item.pk).first()
