"""What the exports that every kind has contain, row by row."""

from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any

from django.db.models import Case, Value, When

from inference.family import Progress
from tasks_app.exchange.answers import label_studio
from tasks_app.kinds import kind_of
from tasks_app.kinds.base import KNOWN_SOURCES, ExportFilters, Kind, Outcome
from tasks_app.models import Assignment, Band, Item, Project, Run, Worker
from tasks_app.services.ops.bulk import as_sql_list, row_batches
from tasks_app.services.results.outcomes import UNLABELLED, outcome_batches
from tasks_app.services.work.suggestions import describe_suggestion

Rows = Iterator[Sequence[Any]]
"""The header, then the rows."""
_STATE: Any = Case(When(state="submitted", task__band=Band.WITHDRAWN, then=Value("set_aside")), default="state")


def label_rows(kind: Kind, filters: ExportFilters, report: Progress) -> Rows:
    run, item_columns, explanations = filters.run, kind.project.columns, kind.explanations()
    columns = (run and run.label_columns) or [*(column.name for column in kind.family.truth_columns), "confidence"]
    classes = _rename_classes(kind, run.classes) if run else []
    ours = [*columns, "source", "run", "method", *(f"p:{name}" for name in classes)]
    theirs = [f"item.{name}" if name in ours else name for name in item_columns]
    # These come last and give way, so that the other columns keep their places and names.
    yield [*ours, *theirs, *(f"crowdloom.{name}" if name in theirs else name for name in explanations)]
    made_by = [run.pk, run.method] if run else [None, None]
    no_probabilities = [None] * len(classes)
    # With the unlabelled, every item has a row: also one whose label is that there is nothing in it.
    no_records: list[dict[str, Any]] = [{}] if filters.with_unlabelled else []
    total, done = run.statistics.get("items") if run else 0, 0
    for batch in outcome_batches(kind, filters):
        for item, records, _confidence, source, probabilities in batch:
            rest = [source, *made_by, *(probabilities or no_probabilities), *map(item.data.get, item_columns)]
            if source in KNOWN_SOURCES:
                records = kind.fill_in_records(records, item)
            for record in records or no_records:
                named = {columns[0]: item.key} | record if explanations else record
                explained = [explain(named) if record else None for explain in explanations.values()]
                yield [item.key, *map(record.get, columns[1:]), *rest, *explained]
        done += len(batch)
        report(done / (total or 1))


def _rename_classes(kind: Kind, classes: list[str]) -> list[str]:
    """Follow the options that were renamed since the run. Merged ones keep their columns until the next run."""
    names = [kind.labels.follow(name) for name in classes]
    return [new if names.count(new) == 1 else old for old, new in zip(classes, names, strict=True)]


def answer_rows(kind: Kind, filters: ExportFilters, report: Progress) -> Rows:
    project, columns, explanations = kind.project, kind.answer_columns(), kind.explanations()
    standing = ["state", "worker__status", "rejection_reason"] if filters.every_answer else []
    details = ["started_at", "submitted_at", "seconds", "origin", "order"]
    own_details = kind.answer_details()
    has_models = project.workers.filter(origin=Worker.Origin.MODEL).exists()
    last = [*explanations, *own_details, *(["model_confidence", "suggestion_shown"] if has_models else [])]
    yield [*columns, *details, *(name.replace("__", "_") for name in standing), *last, "instructions_version"]
    keys = kind.layout.load_keys_by_token(with_removed=filters.every_answer)
    answers = project.assignments.answered() if filters.every_answer else project.assignments.in_force()
    standing_fields: list[Any] = [_STATE if name == "state" else name for name in standing]
    task = f"task__{kind.layout.key_lookup}"
    fields = (task, "worker__name", "answer", "started_at", "submitted_at", "context", "seconds", "worker__origin")
    total, done = filters.run.answer_count if filters.run else 0, 0
    for batch in row_batches(answers, *fields, "confidence", *standing_fields, "instructions_version"):
        for _pk, key, worker, answer, started, submitted, context, seconds, origin, confidence, *rest, seen in batch:
            of_models = [confidence, describe_suggestion(kind, context)] if has_models else []
            times = [moment and moment.isoformat() for moment in (started, submitted)]
            rest = [*times, seconds and round(seconds, 3), origin, context.get("order"), *rest]
            for values in kind.layout.rename_items(kind.answer_rows(answer), keys):
                row = [key, worker, *values]
                explained = [explain(dict(zip(columns, row, strict=True))) for explain in explanations.values()]
                detailed = [find(dict(zip(columns, row, strict=True)), context) for find in own_details.values()]
                yield [*row, *rest, *explained, *detailed, *of_models, seen]
        done += len(batch)
        report(done / (total or 1))


def history_rows(project: Project) -> Rows:
    """Every answer as it was given: also those amended since, and with the options named as they were then."""
    as_it_was = copy(project)
    as_it_was.former_options = {}
    kind = kind_of(as_it_was)
    yield [*kind.answer_columns(), "version", "submitted_at", "state", "instructions_version"]
    keys = kind.layout.load_keys_by_token(with_removed=True)
    fields = (f"task__{kind.layout.key_lookup}", "worker__name", "answer", "earlier_answers", "submitted_at", _STATE)
    for batch in row_batches(project.assignments.answered(), *fields, "instructions_version"):
        for _pk, key, worker, last, earlier, submitted_at, state, last_seen in batch:
            answers = [*(each["answer"] for each in earlier or ()), last]
            times = [submitted_at and submitted_at.isoformat(), *(each["replaced_at"] for each in earlier or ())]
            instructions = [*(each.get("instructions_version") for each in earlier or ()), last_seen]
            for version, (answer, time, seen) in enumerate(zip(answers, times, instructions, strict=True), 1):
                for values in kind.layout.rename_items(kind.answer_rows(answer), keys):
                    yield [key, worker, *values, version, time, state if version == len(answers) else "amended", seen]


def worker_rows(run: Run | None) -> Rows:
    own_columns = run.worker_columns[3:] if run else []
    measured = ["gold_score", "gold_answers", "mean_seconds"]
    yield ["worker", "answers", "quality", *own_columns, *measured, "origin", "status"]
    if run is None:
        return
    fields = ["worker__name", "answers", "quality", "details", *measured, "worker__origin", "worker__status"]
    for name, answers, quality, details, *rest in run.worker_scores.order_by("worker__name").values_list(*fields):
        yield [name, answers, quality, *map(details.get, own_columns), *rest]


def label_studio_tasks(kind: Kind, filters: ExportFilters) -> Iterator[dict[str, Any]]:
    """Answers become annotations, and the label a prediction. Unless a confidence is asked for, every item is in."""
    filters = filters._replace(with_unlabelled=filters.with_unlabelled or not filters.least_confidence)
    for batch in outcome_batches(kind, filters):
        annotations = _annotations(kind, [outcome.item for outcome in batch], filters.every_answer)
        for outcome in batch:
            item = outcome.item
            data = item.data | {label_studio.OWN_ID: item.key} | ({"image": item.key} if item.image else {})
            predictions = [] if outcome.source == UNLABELLED else [_prediction(kind, outcome)]
            yield {"id": item.pk, "data": data, "annotations": annotations[item.pk], "predictions": predictions}


def _prediction(kind: Kind, outcome: Outcome) -> dict[str, Any]:
    result = kind.label_studio_results(kind.answer_from_records(outcome.records), outcome.item)
    return {
        "model_version": label_studio.OWN_MODEL,
        "score": outcome.confidence,
        "result": result,
        "source": outcome.source,
    }


def _annotations(kind: Kind, items: list[Item], every_answer: bool) -> dict[int, list[dict[str, Any]]]:
    """By item id. Answers that do not count are marked as cancelled."""
    by_id = {item.pk: item for item in items}
    found: dict[int, list[dict[str, Any]]] = {pk: [] for pk in by_id}
    answers = Assignment.objects.answered() if every_answer else Assignment.objects.in_force()
    fields = ("task__item", "worker__name", "answer", "submitted_at", "seconds", "state", "worker__status")
    rows = answers.filter(task__item__in=as_sql_list(by_id)).order_by("pk").values_list(*fields)
    for pk, worker, answer, submitted_at, seconds, state, status in rows:
        annotation = {
            label_studio.OWN_WORKER: worker,
            "created_at": submitted_at and submitted_at.isoformat(),
            "lead_time": seconds,
            "result": kind.label_studio_results(answer, by_id[pk]),
        }
        if state == Assignment.State.REJECTED or status == Worker.Status.EXCLUDED:
            annotation["was_cancelled"] = True
        found[pk].append(annotation)
    return found
