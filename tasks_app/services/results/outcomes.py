"""Each item's label as of now: a person's verdict, or else its gold, or else what the run inferred."""

from collections.abc import Iterator, Sequence

from django.utils.translation import gettext as _

from tasks_app.errors import Conflict
from tasks_app.kinds.base import ExportFilters, Kind, Outcome, Record
from tasks_app.models import Item, Run, Verdict
from tasks_app.services.ops.bulk import as_sql_list, object_batches

BATCH = 2000
UNLABELLED = "unlabelled"


def find_outcomes(kind: Kind, run: Run | None, items: Sequence[Item]) -> dict[int, Outcome]:
    """By item id, for those of the items that have a label."""
    by_id, found = {item.pk: item for item in items}, {}
    fields = ("item", "rows", "confidence", "probabilities", "by_model")
    labels = run.labels.filter(item__in=as_sql_list(by_id)).values_list(*fields) if run else []
    columns = run.label_columns[1:] if run else []
    for pk, rows, confidence, probabilities, by_model in labels:
        records = [dict(zip(columns, row, strict=True)) for row in rows]
        if kind.labels.former and not kind.has_parts:
            records = _follow_options(kind, records)
        found[pk] = Outcome(by_id[pk], records, confidence, "model" if by_model else "inferred", probabilities)
    if not kind.known_answers_are_labels:
        return found
    verdicts = dict(Verdict.objects.filter(item__in=as_sql_list(by_id)).values_list("item", "value"))
    if kind.has_parts:
        return {
            pk: kind.join_parts(item, found.get(pk), verdicts.get(pk))
            for pk, item in by_id.items()
            if pk in found or pk in verdicts or item.gold is not None
        }
    for item in items:
        if item.gold is not None and (kind.gold_outranks_runs or item.pk not in found):
            found[item.pk] = _gold_outcome(kind, item, found.get(item.pk))
    for pk, value in verdicts.items():
        inferred = found[pk].records if pk in found and found[pk].source in ("inferred", "model") else []
        found[pk] = _known_outcome(by_id[pk], kind.records_from_verdict(value, inferred), "verdict")
    return found


def _follow_options(kind: Kind, records: list[Record]) -> list[Record]:
    """Give an older run's records the options' present names. Of two that a merge makes alike, the surer stays."""
    columns, kept = (kind.label_column, *kind.further_option_columns), dict[str, Record]()
    names = [each.name for each in kind.family.truth_columns]
    for record in (each | {c: kind.labels.follow(each[c]) for c in columns if c in each} for each in records):
        identity = repr([record.get(name) for name in names])
        if identity not in kept or record["confidence"] > kept[identity]["confidence"]:
            kept[identity] = record
    return list(kept.values())


def _gold_outcome(kind: Kind, item: Item, inferred: Outcome | None) -> Outcome:
    """A run that was given this gold has the same label, with more columns. An older run may have another."""
    if inferred and inferred.confidence == 1 and kind.answer_from_records(inferred.records) == item.gold:
        return inferred._replace(source="gold")
    return _known_outcome(item, kind.records_from_answer(item.gold), "gold")


def _known_outcome(item: Item, records: list[Record], source: str) -> Outcome:
    return Outcome(item, [record | {"confidence": 1.0} for record in records], 1.0, source)


def check_run_is_kept(run: Run) -> None:
    """Call it after reading a run's rows: they are deleted once newer runs have taken its place."""
    if not Run.objects.succeeded().filter(pk=run.full_run_id).exists():
        raise Conflict(_("Newer runs replaced the labels while they were being read. Export again."))


def outcome_batches(kind: Kind, filters: ExportFilters) -> Iterator[list[Outcome]]:
    """The outcomes that pass the filters, in the items' order. An unlabelled item's has no records."""
    # Not through `project.items`, which would spend time on telling each item its project.
    every_item = Item.objects.visible().filter(project=kind.project).defer("features", "prepared")
    for items in object_batches(every_item, BATCH):
        found, batch = find_outcomes(kind, filters.run, items), []
        for item in items:
            if item.pk not in found:
                if filters.with_unlabelled:
                    batch.append(Outcome(item, [], 0, UNLABELLED))
            elif not filters.least_confidence:
                batch.append(found[item.pk])
            elif sure := found[item.pk].at_least(filters.least_confidence):
                batch.append(sure)
        yield batch
