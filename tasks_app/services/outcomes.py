"""Each item's label as of now: a person's verdict if there is one, or else what the run inferred."""

from collections.abc import Iterator, Sequence

from django.utils.translation import gettext as _

from tasks_app.errors import Conflict
from tasks_app.kinds.base import Kind, Outcome
from tasks_app.models import Item, Project, Run, Verdict
from tasks_app.services.bulk import among

BATCH = 2000


def outcomes_of(kind: Kind, run: Run | None, items: Sequence[Item]) -> dict[int, Outcome]:
    """By item id, for those of the items that have a label."""
    by_id, found = {item.pk: item for item in items}, {}
    labels = (
        run.labels.filter(item__in=among(by_id)).values_list("item", "rows", "confidence", "probabilities")
        if run
        else []
    )
    columns = run.label_columns[1:] if run else []
    for pk, rows, confidence, probabilities in labels:
        source = "gold" if by_id[pk].gold is not None and confidence == 1 else "inferred"
        records = [dict(zip(columns, row, strict=True)) for row in rows]
        found[pk] = Outcome(by_id[pk], records, confidence, source, probabilities)
    for pk, value in Verdict.objects.filter(item__in=among(by_id)).values_list("item", "value"):
        records = [record | {"confidence": 1.0} for record in kind.records_from_answer(value)]
        found[pk] = Outcome(by_id[pk], records, 1.0, "verdict")
    return found


def item_batches(project: Project) -> Iterator[list[Item]]:
    # Not through `project.items`, which would spend time on telling each item its project.
    last, items = 0, Item.objects.visible().filter(project=project).defer("features", "prepared").order_by("pk")
    while batch := list(items.filter(pk__gt=last)[:BATCH]):
        yield batch
        last = batch[-1].pk


def all_outcomes(kind: Kind, run: Run | None, least_confidence: float = 0) -> Iterator[Outcome]:
    for batch in item_batches(kind.project):
        found = outcomes_of(kind, run, batch)
        if run and not Run.objects.succeeded().filter(pk=run.pk).exists():
            raise Conflict(_("Newer runs replaced the labels while they were being read. Export again."))
        yield from (found[i.pk] for i in batch if i.pk in found and found[i.pk].confidence >= least_confidence)
