"""Opening a project's archive, of this format or an older one, as a new project."""

import json
import shutil
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, cast

from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, models
from django.utils import timezone
from django.utils.translation import gettext as _

from tasks_app.errors import Invalid
from tasks_app.exchange import limits
from tasks_app.exchange.media.archives import MEGABYTE, UnreadableFile, check_size
from tasks_app.exchange.media.images import DecodedImage, RefusedImage
from tasks_app.exchange.media.reader import MAX_BYTES, CheckedFile, read_file
from tasks_app.models import Assignment, Certificate, Item, Job, LedgerEntry, Payout, Run, Task, User, Worker
from tasks_app.models.media import PICTURE_COLUMN
from tasks_app.services.imports import ledger_import
from tasks_app.services.imports.media_storage import merge_file_fields, store_image, store_item_file
from tasks_app.services.ops.bulk import batches, delete_in_batches, id_batches, insert
from tasks_app.services.ops.files import Upload, open_file
from tasks_app.services.ops.jobs import job_handler, start_job, track_progress
from tasks_app.services.ops.locking import update_job, write_transaction
from tasks_app.services.results.archive import FORMAT, PROJECT_FIELDS, TABLES, list_archived_fields, list_rows
from tasks_app.services.work import projects, queue

_DAMAGED = (
    zipfile.BadZipFile,
    KeyError,
    TypeError,
    ValueError,
    AttributeError,
    RecursionError,
    ValidationError,
    UnreadableFile,
)
_FIRST_FORMAT_WITH = {
    **dict.fromkeys(["payouts", "payout_lines", "certificates", "covered_labels"], 2),
    **dict.fromkeys(["questions", "earlier_instructions"], 3),
}
_LINKED_TO = (Item, Worker, Task, Assignment, Payout, LedgerEntry, Run, Certificate)


def start_restore(user: User, upload: Upload) -> Job:
    """The project counts as deleted until its job has filled it, so nobody sees half of it."""
    try:
        with open_file(upload) as file, zipfile.ZipFile(file) as package:
            manifest = _read_manifest(package)
        fields = {name: value for name, value in manifest["project"].items() if name in PROJECT_FIELDS}
        project = projects.create_project(user, **fields, deleted_at=timezone.now())
    except _DAMAGED:
        raise _not_an_archive(upload) from None
    title = _("Open the archive %(name)s") % upload
    return start_job(project, user, title, restore, upload=upload)


def _read_manifest(package: zipfile.ZipFile) -> dict[str, Any]:
    """Read `project.json`, as the present format has it."""
    manifest = json.loads(package.open("project.json").read(limits.RECORD_CHARACTERS))
    if manifest["format"] > FORMAT:
        raise Invalid(_("A newer Crowdloom made this archive. Upgrade this installation first."), field="file")
    if manifest["format"] < 3 and any("priority" in name.casefold() for name in manifest["project"].get("columns", ())):
        # A column that happens to be called “priority” did not order the tasks then.
        manifest["project"].setdefault("priority_column", "")
    if manifest["format"] == 1:
        examples = manifest["project"]["curation"].pop("examples", [])
        manifest["illustrations"] = [{"original": each["original"], "caption": each["label"]} for each in examples]
    return manifest


def _not_an_archive(upload: Upload) -> Invalid:
    return Invalid(_("%(name)s is not a Crowdloom project archive, or it is damaged.") % upload, field="file")


@job_handler("open_archive")
def restore(job: Job) -> None:
    project, upload = job.project, job.arguments["upload"]
    assert project
    if job.visible:
        return
    for model, path in reversed(TABLES.values()):
        delete_in_batches(list_rows(project, model, path))
    try:
        with open_file(upload) as file, zipfile.ZipFile(file) as package:
            _Reader(job, package).read()
    except (*_DAMAGED, DataError, IntegrityError):
        raise _not_an_archive(upload) from None
    for ids in id_batches(project.tasks.all()):
        queue.recount_places(project, ids)
        queue.requeue(project, ids)
    queue.set_known_tasks_aside(project)  # In format 1, a task with a verdict is still in the queue.
    with write_transaction():
        ledger_import.close_copied_books(project, job.user)
        used = project.assignments.paid_for().count()
        project.deleted_at, project.budget_used = None, used
        project.save(update_fields=["deleted_at", "budget_used", "illustrations"])
        queue.note_new_contents(project)
        update_job(job, visible=True)


class _Reader:
    def __init__(self, job: Job, package: zipfile.ZipFile) -> None:
        self.job, self.package, self.manifest = job, package, _read_manifest(package)
        self.ids: dict[Any, dict[int, int]] = {model: {} for model in _LINKED_TO}

    def read(self) -> None:
        assert self.job.project
        report = track_progress(self.job)
        for done, (name, (model, _path)) in enumerate(TABLES.items()):
            for batch in batches(self._read_records(name)):
                self._insert_linked(model, batch)
                report(done / len(TABLES))
        if self.manifest["format"] == 1:
            ledger_import.enter_old_earnings(self.job.project)
        self.job.project.illustrations = list(map(self._store_illustration, self.manifest["illustrations"]))

    def _read_records(self, table: str) -> Iterable[dict[str, Any]]:
        if self.manifest["format"] == 1 and table == "ledger":
            return ledger_import.convert_bonuses(self._read_lines("bonuses"), self.manifest["project"]["currency"])
        return () if self.manifest["format"] < _FIRST_FORMAT_WITH.get(table, 1) else self._read_lines(table)

    def _read_lines(self, table: str) -> Iterator[dict[str, Any]]:
        with self.package.open(f"{table}.jsonl") as entry:
            yield from map(json.loads, iter(lambda: entry.readline(limits.RECORD_CHARACTERS), b""))

    def _insert_linked(self, model: Any, records: list[dict[str, Any]]) -> None:
        """Insert, in their order, the records whose links can be followed. One may link to an earlier one."""
        ready: list[dict[str, Any]] = []
        for record in records:
            if self._has_its_links(model, record):
                ready.append(record)
            elif ready:
                self._insert(model, ready)
                ready = [record] if self._has_its_links(model, record) else []
        self._insert(model, ready)

    def _has_its_links(self, model: Any, record: dict[str, Any]) -> bool:
        """A live project is read table by table, so a late row may refer to one that was not yet there."""
        links = [
            (field.related_model, record.get(field.attname))
            for field in list_archived_fields(model)
            if field.is_relation and field.db_constraint
        ]
        return all(pk is None or pk in self.ids[related] for related, pk in links)

    def _insert(self, model: Any, records: list[dict[str, Any]]) -> None:
        fields = list_archived_fields(model)
        if model is Item:
            records = [record | self._store_media(record) for record in records]
        rows = [[self._convert_value(field, record) for field in fields] for record in records]
        owner = {"project_id": self.job.project_id} if hasattr(model, "project_id") else {}
        with write_transaction():
            made = insert(model, [field.attname for field in fields], rows, **owner)
        if model in self.ids:
            self.ids[model] |= dict(zip((record["id"] for record in records), made, strict=True))

    def _convert_value(self, field: models.Field, record: dict[str, Any]) -> Any:
        value = record.get(field.attname, field.get_default())
        if value is None or isinstance(field, models.JSONField):
            return value
        # A link without a constraint may outlive the row that it names.
        return self.ids[field.related_model].get(value) if field.is_relation else field.to_python(value)

    def _store_media(self, item: dict[str, Any]) -> dict[str, Any]:
        """Store an item's files, and return its fields that describe them."""
        if self.manifest["format"] == 1:
            by_column = item["original"] and {PICTURE_COLUMN: {"type": "picture", "original": item["original"]}}
        else:
            by_column = item["media"]
        fields: dict[str, Any] = {"media": None}
        for column, media in (by_column or {}).items():
            with self._read_file(media["original"], "picture" if column == PICTURE_COLUMN else media["type"]) as file:
                fields = merge_file_fields(fields, store_item_file(file, column))
        return fields

    def _store_illustration(self, illustration: dict[str, Any]) -> dict[str, Any]:
        with self._read_file(illustration["original"], "picture") as picture:
            return {**store_image(cast(DecodedImage, picture)), "caption": str(illustration["caption"])}

    @contextmanager
    def _read_file(self, name: str, media_type: str) -> Iterator[DecodedImage | CheckedFile]:
        """Read it like any upload: the archive's word for a file's name or contents is not taken."""
        check_size(self.package.getinfo(name).file_size, MAX_BYTES[media_type])
        with self.package.open(name) as entry, tempfile.SpooledTemporaryFile(32 * MEGABYTE) as contents:
            shutil.copyfileobj(entry, contents)
            file = read_file(contents, "file", media_type)
            if isinstance(file, RefusedImage):
                raise ValueError(file.reason)
            yield file
