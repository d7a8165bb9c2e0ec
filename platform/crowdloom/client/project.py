"""One project: items and answers in, labels out."""

import io
import json
import os
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple
from urllib.parse import quote

import pandas as pd

from crowdloom.client import frames
from crowdloom.client.errors import Conflict, Invalid, JobFailed
from crowdloom.client.transport import Form, Transport, log
from crowdloom.client.waiting import poll, show_progress, wait_for_job
from inference.family import Progress

CHUNK_ROWS, CHUNK_BYTES, CHUNK_FILES = 20_000, 8 * 2**20, 500
CHANGE_COLUMNS = ["task", "label", "confidence", "source", "settled", "withdrawn", "result", "rows"]

OldAnswers = Literal["keep", "set_aside"]


class Changes(NamedTuple):
    labels: pd.DataFrame
    """A row for each item whose label changed, as it is now."""
    cursor: str
    """Store it once the rows are dealt with, and give it as `since` next time."""


@dataclass(frozen=True)
class Webhook:
    id: int
    secret: str = field(repr=False)
    """For checking signatures. The server tells it only once."""


class Project:
    """From `Client.create_project` or `Client.project`. `fields` is what the server last said of it."""

    def __init__(
        self, transport: Transport, fields: dict[str, Any], job_timeout: float | None, shows_progress: bool
    ) -> None:
        self.id: int = fields["id"]
        self.fields = fields
        self._transport, self._path = transport, f"projects/{self.id}/"
        self._job_timeout, self._shows_progress = job_timeout, shows_progress

    def __repr__(self) -> str:
        return f"<Project {self.id} {self.fields['title']!r}: {self.fields['kind']}, {self.fields['state']}>"

    def refresh(self) -> None:
        self.fields = self._transport.call("GET", self._path)

    def update(self, **fields: Any) -> None:
        self.fields = self._transport.call("PATCH", self._path, fields)

    def publish(self) -> None:
        self._change_state("publish")

    def pause(self) -> None:
        self._change_state("pause")

    def close(self) -> None:
        self._change_state("close")

    def delete(self) -> None:
        self._transport.call("DELETE", self._path)

    def invite(self, **fields: Any) -> str:
        """A new link with which workers join."""
        return self._transport.url + self._transport.call("POST", f"{self._path}invites/", fields)["path"]

    def add_items(
        self,
        items: pd.DataFrame,
        *,
        priority: int | str | None = None,
        update: bool = False,
        old_answers: OldAnswers = "keep",
        shown: Sequence[str] | None = None,
    ) -> list[str]:
        """Add a row for each item, wait until they are in, and return the server's notices.

        `priority` fills the priority column where it is blank. With `update`, a known id takes the frame's columns.
        `shown` names the columns that workers see; by default, `text` and `image`.
        """
        items = frames.prepare(items)
        if priority is not None:
            items = self._with_priority(items, priority)
        options = [("shown", name) for name in ([shown] if isinstance(shown, str) else shown or ())]
        query, notices = _ask_to_update(update, old_answers), []
        with show_progress("Adding items", self._shows_progress) as progress:
            for chunk in frames.split(items, CHUNK_ROWS, CHUNK_BYTES):
                form: Form = [("file", ("items.jsonl", chunk.lines)), ("encoding", "utf-8"), *options]
                part = _progress_between(progress, chunk.start / len(items), chunk.stop / len(items))
                try:
                    notices += self._finish("items/", part, query=query, form=form)["notices"]
                except JobFailed as error:
                    if not chunk.start:
                        raise
                    where = f"The frame's first {chunk.start:,} rows are in, and the rows below count from the next."
                    raise JobFailed(f"{where} Mend it and send it all again.\n{error}", error.job) from None
        return notices

    def add_files(
        self, paths: Iterable[str | os.PathLike[str]], *, update: bool = False, old_answers: OldAnswers = "keep"
    ) -> list[str]:
        """Upload pictures, audio, video, PDFs or ZIPs of them. Returns the server's notices."""
        batches = list(_batch_files([Path(paths)] if isinstance(paths, str | os.PathLike) else map(Path, paths)))
        query, notices = _ask_to_update(update, old_answers), []
        with show_progress("Adding files", self._shows_progress) as progress:
            for done, batch in enumerate(batches):
                form = [("file", (path.name, path.read_bytes())) for path in batch]
                part = _progress_between(progress, done / len(batches), (done + 1) / len(batches))
                notices += self._finish("items/", part, query=query, form=form)["notices"]
        return notices

    def remove_items(self, ids: Iterable[Any]) -> list[str]:
        """Remove the items of these ids. Returns the server's notices."""
        if isinstance(ids, pd.DataFrame):
            raise Invalid('Give the ids alone, such as items["id"].')
        table = pd.DataFrame({"id": pd.Series([ids] if pd.api.types.is_scalar(ids) else list(ids), dtype=object)})
        return self._upload("Removing items", "items/remove/", "ids.jsonl", table, [])

    def import_answers(self, answers: pd.DataFrame, *, model: bool = False) -> list[str]:
        """Answers collected elsewhere, in the columns of `crowdloom infer`. With `model`, its workers are models.

        A `label` may be a list of the options that were ticked.
        """
        answers = frames.prepare(answers)
        answers = answers.explode("label") if "label" in answers else answers
        options = [("encoding", "utf-8"), ("model", json.dumps(model))]
        return self._upload("Importing answers", "answers/", "answers.jsonl", answers, options)

    def run(self, method: str = "auto", parameters: Mapping[str, Any] | None = None, seed: int = 0) -> list[str]:
        """Infer the labels now, and return the run's notices. Automatic runs then use this method too."""
        body = {"method": method, "parameters": parameters or {}, "seed": seed}
        with show_progress("Inferring", self._shows_progress) as progress:
            job = self._finish("runs/", progress, body)
        runs = self._transport.list_rows(f"{self._path}runs/")
        return next((run["notices"] for run in runs if run["id"] == job["run"]), job["notices"])

    def runs(self) -> pd.DataFrame:
        """Those that succeeded, newest first."""
        return self._list("runs/", ["id", "method"])

    def items(self) -> pd.DataFrame:
        """Each item's `id`, its columns as the dict `data`, and its present `result`."""
        return self._list("items/", ["number", "id", "data", "result"])

    def dashboard(self) -> dict[str, Any]:
        return self._transport.call("GET", f"{self._path}dashboard/")

    def wait_until_finished(self, timeout: float | None = None) -> dict[str, Any]:
        """Wait until no more answers will come and the labels include them all. Returns the dashboard."""
        self._check_is_published()
        with show_progress("Waiting for answers", self._shows_progress) as progress:
            for _turn in poll(f"Project {self.id}", timeout, longest_pause=5):
                if (figures := self._read_progress())["finished"]:
                    break
                progress(figures["answers_in"] / max(figures["answers_wanted"], 1))
        if figures["finished_because"] != "tasks_done":
            log.warning("Project %d has finished with tasks left: %s.", self.id, figures["finished_because"])
        return figures

    def labels(self, *, min_confidence: float = 0, unlabelled: bool = False, wait: bool = True) -> pd.DataFrame:
        """The export `labels`. With `wait`, it includes every answer given so far. Ids are always text."""
        return self.export("labels", min_confidence=min_confidence, unlabelled=unlabelled, wait=wait)

    def answers(self) -> pd.DataFrame:
        return self.export("answers")

    def workers(self) -> pd.DataFrame:
        return self.export("workers", wait=True)

    def export(self, table: str, **filters: Any) -> pd.DataFrame:
        """Any export that is a table, by its name without a suffix."""
        with tempfile.TemporaryFile() as file:
            self._transport.download(self._export_path(f"{table}.jsonl"), filters, file)
            file.seek(0)
            if len(rows := frames.read_lines(file)):
                return rows.astype({"confidence": float}) if table == "labels" else rows
        # JSON Lines have no header to name the columns of an empty table.
        header = io.BytesIO()
        self._transport.download(self._export_path(f"{table}.csv"), filters, header)
        return pd.read_csv(io.BytesIO(header.getvalue()), nrows=0)

    def download(self, name: str, path: str | os.PathLike[str], **filters: Any) -> Path:
        """Save any export, such as `coco.json`. The file appears only once it is whole."""
        target = Path(path, name) if Path(path).is_dir() else Path(path)
        partial = target.with_name(f".{uuid.uuid4().hex}.part")
        try:
            with partial.open("wb") as file:
                self._transport.download(self._export_path(name), filters, file)
            return partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

    def changes(self, since: str | None = None, *, ignore_confidence: bool = False) -> Changes:
        """The labels that changed since a cursor, withdrawn ones included. Without one, all labels."""
        latest: dict[str, dict[str, Any]] = {}
        while True:
            query = {"since": since, "ignore": "confidence" if ignore_confidence else None}
            reply = self._transport.call("GET", f"{self._path}labels/", query=query)
            latest |= {row["task"]: row for row in reply["results"]}
            since = reply["cursor"]
            if not reply["more"]:
                break
        # As objects, or one withdrawn label would turn whole ratings into floats.
        table = pd.DataFrame(list(latest.values()), columns=CHANGE_COLUMNS, dtype=object)
        return Changes(table.astype({"task": str, "confidence": float, "settled": bool, "withdrawn": bool}), since)

    def follow(
        self, since: str | None = None, *, ignore_confidence: bool = False, timeout: float | None = None
    ) -> Iterator[Changes]:
        """Yield the changes as they come, until the project has finished and all have been given."""
        self._check_is_published()
        for _turn in poll(f"Project {self.id}", timeout, longest_pause=5):
            # Asked first, so that the changes that follow are the last.
            is_finished = self._read_progress()["finished"]
            labels, since = changes = self.changes(since, ignore_confidence=ignore_confidence)
            if len(labels):
                yield changes
            if is_finished:
                return

    def add_webhook(self, url: str, events: Sequence[str] | None = None) -> Webhook:
        """Have the events, by default all, posted to the address."""
        body = {"url": url} if events is None else {"url": url, "events": events}
        reply = self._transport.call("POST", f"{self._path}webhooks/", body)
        return Webhook(reply["id"], reply["secret"])

    def webhooks(self) -> pd.DataFrame:
        return self._list("webhooks/", ["id", "url", "events"])

    def remove_webhook(self, webhook_id: int) -> None:
        self._transport.call("DELETE", f"{self._path}webhooks/{int(webhook_id)}/")

    def _change_state(self, change: str) -> None:
        self.fields = self._transport.call("POST", f"{self._path}{change}/", repeatable=True)

    def _list(self, path: str, least_columns: list[str]) -> pd.DataFrame:
        rows = list(self._transport.list_rows(self._path + path))
        return pd.DataFrame(rows, columns=None if rows else least_columns)

    def _export_path(self, name: str) -> str:
        return f"{self._path}export/{quote(name, safe='')}"

    def _finish(self, path: str, progress: Progress, body: Any = None, **options: Any) -> dict[str, Any]:
        """Start a job and wait for it. Every job that the client starts has no further effect when repeated."""
        job = self._transport.call("POST", self._path + path, body, repeatable=True, **options)
        return wait_for_job(self._transport, job["id"], progress, self._job_timeout)

    def _upload(self, title: str, path: str, name: str, table: pd.DataFrame, options: Form) -> list[str]:
        """As one file, since one answer may take several rows."""
        if table.empty:
            return []
        with show_progress(title, self._shows_progress) as progress:
            form = [("file", (name, b"".join(frames.write_lines(table)))), *options]
            return self._finish(path, progress, form=form)["notices"]

    def _with_priority(self, items: pd.DataFrame, priority: int | str) -> pd.DataFrame:
        if not (column := self.fields["priority_column"]):
            raise Invalid("This project has no priorities. Name a column for them: update(priority_column=…).")
        column = next((name for name in items.columns if name.casefold() == column.casefold()), column)
        filled = items[column].astype(object).where(items[column].notna(), priority) if column in items else priority
        return items.assign(**{column: filled})

    def _check_is_published(self) -> None:
        self.refresh()
        if self.fields["state"] == "draft":
            raise Conflict(f"Project {self.id} is a draft, and would never finish. Publish it first.", code="not_open")

    def _read_progress(self) -> dict[str, Any]:
        figures = self.dashboard()
        if figures["run_error"] and not figures["finished"]:
            raise JobFailed(f"The project cannot finish until a run succeeds. {figures['run_error']}")
        return figures


def _ask_to_update(update: bool, old_answers: OldAnswers) -> dict[str, str]:
    return {"on_conflict": "update" if update else "refuse", "answers": old_answers}


def _progress_between(progress: Progress, start: float, stop: float) -> Progress:
    return lambda share: progress(start + share * (stop - start))


def _batch_files(paths: Iterable[Path]) -> Iterator[list[Path]]:
    batch, size = list[Path](), 0
    for path in paths:
        if not path.is_file():
            raise Invalid(f"{path} is not a file.")
        if batch and (len(batch) >= CHUNK_FILES or size + path.stat().st_size > CHUNK_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(path)
        size += path.stat().st_size
    if batch:
        yield batch
