"""A whole project as one ZIP, to move it between installations. docs/formats.md describes the format."""

import json
from collections.abc import Iterator
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder

from tasks_app.exchange.media import zips
from tasks_app.exchange.media.stored import read_stored
from tasks_app.models import (
    Assignment,
    Certificate,
    CoveredLabel,
    EarlierInstructions,
    Item,
    Label,
    LedgerEntry,
    Payout,
    PayoutLine,
    Project,
    Run,
    Task,
    TaskItem,
    Verdict,
    Worker,
    WorkerQuestion,
    WorkerScore,
)
from tasks_app.services.ops.bulk import row_batches
from tasks_app.services.results.outcomes import check_run_is_kept
from tasks_app.services.work import projects

FORMAT = 3
PROJECT_FIELDS = (
    *projects.EDITABLE_FIELDS,
    "kind",
    "columns",
    "curation",
    "former_options",
    "method",
    "method_parameters",
    "revision",
    "instructions_version",
)
TABLES: dict[str, tuple[Any, str]] = {
    "items": (Item, "project"),
    "workers": (Worker, "project"),
    "tasks": (Task, "project"),
    "task_items": (TaskItem, "task__project"),
    "answers": (Assignment, "project"),
    "verdicts": (Verdict, "project"),
    "payouts": (Payout, "project"),
    "payout_lines": (PayoutLine, "payout__project"),
    "ledger": (LedgerEntry, "project"),
    "runs": (Run, "project"),
    "labels": (Label, "run__project"),
    "worker_scores": (WorkerScore, "run__project"),
    "certificates": (Certificate, "project"),
    "covered_labels": (CoveredLabel, "certificate__project"),
    "questions": (WorkerQuestion, "project"),
    "earlier_instructions": (EarlierInstructions, "project"),
}
_LOCAL = {
    "id", "project", "imported_by", "user", "job", "invite", "participation", "identity_digest", "cursors",
    "sequence", "taken", "through_team", "access_in_doubt",
}  # fmt: skip


def list_archived_fields(model: Any) -> list[Any]:
    return [field for field in model._meta.concrete_fields if field.name not in _LOCAL]


def list_rows(project: Project, model: Any, path: str) -> Any:
    """A project's rows in one of the `TABLES`, with the removed items and their tasks."""
    return getattr(model, "on_record", model.objects).filter(**{path: project})


class _Encoder(DjangoJSONEncoder):
    def default(self, value: Any) -> Any:
        # Django's own would cut times to milliseconds.
        return value.isoformat() if hasattr(value, "isoformat") else super().default(value)


def write(project: Project) -> Iterator[bytes]:
    fields = {name: getattr(project, name) for name in PROJECT_FIELDS}
    manifest = {"format": FORMAT, "project": fields, "illustrations": project.illustrations}
    runs = list(project.runs.succeeded().only("project"))
    tables = ((f"{name}.jsonl", _lines(project, model, path, runs)) for name, (model, path) in TABLES.items())
    items_media = Item.on_record.visible().filter(project=project, media__isnull=False).values_list("media", flat=True)
    originals = {media["original"] for by_column in items_media for media in by_column.values()}
    originals |= {media["original"] for media in project.illustrations}
    files = ((name, read_stored(name)) for name in sorted(originals))
    return zips.write([("project.json", [json.dumps(manifest, cls=_Encoder).encode()]), *tables, *files])


def _lines(project: Project, model: Any, path: str, runs: list[Run]) -> Iterator[bytes]:
    rows = list_rows(project, model, path)
    rows = rows.visible() if hasattr(rows, "visible") else rows
    rows = rows.exclude(state=Assignment.State.LEASED) if model is Assignment else rows
    rows = rows.succeeded().filter(pk__in=[run.pk for run in runs]) if model is Run else rows
    # One that was replaced meanwhile is the present version in `project.json`.
    rows = rows.filter(version__lt=project.instructions_version) if model is EarlierInstructions else rows
    names = [field.attname for field in list_archived_fields(model)]
    for batch in row_batches(rows, *names):
        records = (dict(zip(["id", *names], row, strict=True)) for row in batch)
        yield "".join(json.dumps(record, cls=_Encoder) + "\n" for record in records).encode()
    if model is WorkerScore and runs:  # The last of a run's tables.
        check_run_is_kept(runs[0])
