"""Adding items from a table."""

import secrets
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import cached_property
from typing import Any

from django.utils.translation import gettext as _

from tasks_app.errors import Invalid
from tasks_app.exchange.errors import excerpt, quote_names
from tasks_app.exchange.tables.item_file import ItemFile, ItemRow, hash_content, read_items
from tasks_app.exchange.tables.source import ReadOptions
from tasks_app.kinds import kind_of
from tasks_app.kinds.layouts import OneItem
from tasks_app.models import Item, Job, Project, Task, User
from tasks_app.models.items import MAX_KEY_LENGTH
from tasks_app.models.projects import random_token
from tasks_app.services.imports.file_matching import LooseFiles
from tasks_app.services.imports.importing import Import
from tasks_app.services.ops.bulk import analyse, as_sql_list, batches, insert
from tasks_app.services.ops.files import Upload, open_file
from tasks_app.services.ops.jobs import job_handler, start_job, track_progress
from tasks_app.services.ops.locking import project_lock, write_transaction
from tasks_app.services.work import item_changes, planning, priorities, queue, visibility
from tasks_app.services.work.item_changes import Change

ROWS_PER_BATCH = 2500
UPDATES_PER_BATCH = 200
MOST_REMEMBERED_KEYS = 250_000
_FILLED_FIELDS = ["key", "data", "gold", "explanation", "prepared", "media", "features"]


def start_item_import(
    project: Project,
    user: User,
    upload: Upload,
    options: dict[str, Any] | None = None,
    shown: list[str] | None = None,
    update: str = "",
) -> Job:
    title = (_("Add and update items from %(name)s") if update else _("Add items from %(name)s")) % upload
    arguments = {"upload": upload, "options": options or {}, "shown": shown, "update": update}
    return start_job(project, user, title, import_items, imports=True, **arguments)


@contextmanager
def open_items(project: Project, upload: Upload, options: dict[str, Any]) -> Iterator[ItemFile]:
    with open_file(upload) as file:
        kind = kind_of(project)
        yield read_items(file, upload["name"], ReadOptions(**options), kind.gold_columns, kind.name_parts())


@job_handler("import_items")
def import_items(job: Job) -> None:
    (_ItemUpdate if job.arguments.get("update") else _ItemImport)(job).run()


def check_key(key: str) -> None:
    if not 0 < len(key) <= MAX_KEY_LENGTH:
        raise Invalid(_("An id must have between 1 and %(most)d characters.") % {"most": MAX_KEY_LENGTH})


def _make_tokens(count: int) -> list[str]:
    """Like `random_token`, with one call to the system for all."""
    size = len(random_token())
    digits = secrets.token_hex(count * size // 2)
    return [digits[start : start + size] for start in range(0, len(digits), size)]


class _ItemImport(Import):
    """A row is a new item, or fills in what a stored one lacks, such as the text of an id that has answers."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.kind = kind_of(self.project)
        self.sample: list[dict[str, str]] = []
        self.displays: dict[str, str] = {}
        self.loose = LooseFiles(self.project)
        self.used_loose_items: set[int] = set()
        self.showable: dict[tuple[str, ...], bool] = {}
        self.keys_so_far: set[str] | None = None
        self.untasked: list[tuple[int, int]] = []
        """Ranges of the ids of new items whose tasks are made once they show. See `queue.enqueue_items`."""

    @cached_property
    def _has_loose_files(self) -> bool:
        return self.project.items.filter(media__isnull=False, data={}).exists()

    def _open_file(self) -> Any:
        return open_items(self.project, self.job.arguments["upload"], self.job.arguments["options"])

    def write_hidden(self) -> None:
        job, report = self.job, track_progress(self.job, 0, 0.9)
        self.keys_so_far = None if self.project.items.exists() else set()
        with self._open_file() as file, ThreadPoolExecutor(1) as reader:
            columns, remaining = list(file.data_columns.values()), batches(file, ROWS_PER_BATCH)
            batch = next(remaining, None)
            while batch:
                if not self.sample:
                    self._foresee_columns(columns, batch)
                new, filled = self._split_rows(file, batch)
                prepared = self._prepare(file, new)
                self._prepare(file, [item for item in filled if not item.prepared])
                self.count(items=len(new), filled=len(filled), repeated=len(batch) - len(new) - len(filled))
                report(file.table.source.share_read())
                is_sound, (names, values) = not file.table.faults.found, self._tabulate(new, prepared)
                with write_transaction():
                    # The next rows are read while the database stores these. Any sooner, it would wait for the reader.
                    following = reader.submit(copy_context().run, lambda: next(remaining, None))
                    if is_sound:
                        ids = insert(Item, names, values, project_id=self.project.pk, imported_by_id=job.pk)
                        self._plan(ids, new, prepared)
                batch = following.result()
            file.table.faults.raise_if_any()
        self.keys_so_far = None
        if not any(job.result.values()):
            raise Invalid(_("%(name)s has no rows below its header.") % job.arguments["upload"])
        job.result |= {"columns": columns, "used_loose_items": sorted(self.used_loose_items)}
        job.notices = [_("Items added: %(items)d.") % job.result, *file.table.notices, *self._notices()]

    def _foresee_columns(self, columns: list[str], first_rows: list[ItemRow]) -> None:
        """A kind prepares items from the columns as workers will see them."""
        project, self.sample = self.project, [row.data for row in first_rows[: visibility.SAMPLE_ITEMS]]
        self.displays = visibility.guess_new_displays(project, self.sample, columns, self.job.arguments["shown"])
        project.displays = project.displays | self.displays
        project.shown_columns = visibility.shown_after_upload(project, columns, self.job.arguments["shown"])

    def _notices(self) -> Iterator[str]:
        result = self.job.result
        if result["filled"]:
            yield _("Items that were there and got their contents or gold: %(filled)d.") % result
        if result["repeated"]:
            yield _("Rows that repeat an item, and add nothing: %(repeated)d.") % result
        if result["items"] and "image" in result["columns"]:
            yield _("Links are not fetched. Upload the pictures under the names in the column “image”.")
        shown = set(result["columns"]) & set(self.project.shown_columns)
        files = set(filter(self.project.is_file_column, shown)) - {"image"}
        if result["items"] and files and not self.used_loose_items:
            message = _("Upload the files that are named in %(columns)s. Links are not fetched.")
            yield message % {"columns": quote_names(sorted(files))}
        if result["items"] and not shown:
            yield _("Workers see none of these columns. Choose some in the project's settings.")

    def change_project(self, project: Project) -> None:
        columns, ticked = self.job.result["columns"], self.job.arguments["shown"]
        self.job.notices += visibility.add_columns(project, columns, ticked, self.displays)
        self.job.notices += visibility.warn_of_labels(project, self.sample, project.shown_columns)
        self.job.notices += priorities.warn_of_unreadable(project, self.sample)

    def add_remaining_tasks(self) -> None:
        if not self.job.result.get("plans_later"):
            return
        # The gold goes first, and the earlier rows.
        queue.enqueue_new(self.project)
        for first, last in self.untasked:
            queue.enqueue_items(self.project, Item.objects.filter(imported_by=self.job), first, last)
        analyse(Task)
        # A later attempt has no ranges.
        planning.plan_missing_tasks(self.project)

    def update_older_rows(self) -> None:
        if self.job.result["filled"]:
            self._fill_in_stored_items()
        for ids in batches(self.job.result.get("used_loose_items", ())):
            self._remove_loose_items(ids)

    def _remove_loose_items(self, ids: list[int]) -> None:
        """Files that rows show now are no longer items of their own, unless something is known of them."""
        with project_lock(self.project):
            left = self.project.items.filter(pk__in=as_sql_list(ids), data={}, gold__isnull=True, verdict=None)
            unanswered = [pk for pk in left.values_list("pk", flat=True) if not item_changes.count_answers([pk])]
            item_changes.remove_items(self.project, unanswered)

    def _fill_in_stored_items(self) -> None:
        with self._open_file() as file:
            for batch in batches(file, ROWS_PER_BATCH):
                unprepared = [item for item in self._split_rows(file, batch)[1] if not item.prepared]
                prepared = dict(zip(unprepared, self._prepare(file, unprepared), strict=True))
                # Read again under the lock, so that gold which a requester has just set is not written over.
                with project_lock(self.project):
                    filled = self._split_rows(file, batch)[1]
                    for item in filled:
                        item.prepared = item.prepared or prepared.get(item, {})
                    Item.objects.bulk_update(filled, _FILLED_FIELDS)

    def _split_rows(self, file: ItemFile, batch: list[ItemRow]) -> tuple[list[Any], list[Any]]:
        """The rows that are new items, and the stored items that a row has filled in, in memory."""
        known: dict[str, Any] = {item.key: item for item in self._find_items({row.key for row in batch})}
        taken = {key for key, item in known.items() if not self.loose.reserve(item)}
        new, filled = [], {}
        may_name_files = self._has_loose_files
        for row in batch:
            is_plain = not (row.gold or may_name_files or row.key in known) and 0 < len(row.key) <= MAX_KEY_LENGTH
            if is_plain:
                known[row.key] = row
                new.append(row)
                continue
            try:
                check_key(row.key)
                if row.key in taken:
                    raise Invalid(_("The id “%(id)s” is already used, with other contents.") % {"id": excerpt(row.key)})
                gold = self._read_gold(row, known.get(row.key))
                named = self.loose.find(row.data)
                item: Any = known.get(row.key) or self.loose.claim(row.key, named)
                if item is None:
                    known[row.key] = row._replace(gold=gold)
                    new.append(known[row.key])
                elif self._fill_in(item, row, gold):
                    item.number, filled[row.key], known[row.key] = row.number, item, item
                    item.media, item.features = self.loose.get_files(named, item)
                else:
                    continue
                self.used_loose_items.update(each.item_id for each in named.values())
            except Invalid as error:
                file.table.faults.add(row.number, str(error))
        return new, list(filled.values())

    def _find_items(self, keys: set[str]) -> Iterable[Item]:
        """Most imports fill an empty project. Only a key that the file has had before can then be stored."""
        if self.keys_so_far is not None:
            keys, new = keys & self.keys_so_far, keys
            self.keys_so_far |= new
            if len(self.keys_so_far) > MOST_REMEMBERED_KEYS:
                self.keys_so_far = None
        return self.project.items.filter(key__in=as_sql_list(keys)) if keys else ()

    def _read_gold(self, row: ItemRow, stored: Item | ItemRow | None) -> Any:
        return self.kind.read_gold(row.gold, (stored.data if stored else {}) | row.data) if row.gold else None

    def _fill_in(self, item: Any, row: ItemRow, gold: Any) -> bool:
        """Give the item what it lacks and the row brings. Return whether that changed it."""
        its_gold = item.gold and self.kind.follow_options(item.gold)
        if row.data == item.data and gold in (None, its_gold):
            return False
        is_of_this_file = isinstance(item, ItemRow) or item.imported_by_id == self.job.pk
        has_other_data = row.data and item.data and row.data != item.data
        has_other_gold = gold and its_gold and gold != its_gold
        # Once the import shows, a difference can only be a requester's later change, which stands.
        if (is_of_this_file or has_other_data or has_other_gold) and not self.job.visible:
            message = _("The id “%(id)s” is already used, with other contents.") % {"id": excerpt(row.key)}
            hint = _("To change the item, upload it as an update (in the API: on_conflict=update).")
            raise Invalid(message if is_of_this_file else f"{message} {hint}")
        if is_of_this_file:
            return False
        before = item.data, item.gold
        item.key, item.data, item.gold = row.key, item.data or row.data, item.gold or gold
        item.explanation = item.explanation or row.explanation
        return before != (item.data, item.gold)

    def _prepare(self, file: ItemFile, items: list[Any]) -> list[dict[str, Any]]:
        outcomes = self.kind.prepare([item.data for item in items])
        for item, outcome in zip(items, outcomes, strict=True):
            if isinstance(outcome, Invalid) and (item.data or isinstance(item, ItemRow)):
                file.table.faults.add(item.number, str(outcome))
        return [{} if isinstance(outcome, Invalid) else outcome for outcome in outcomes]

    def _tabulate(self, rows: list[Any], prepared: list[dict[str, Any]]) -> tuple[list[str], list[tuple]]:
        """The fields in which the new items differ, and each item's values."""
        tokens = _make_tokens(len(rows))
        columns = {"key": [row.key for row in rows], "token": tokens, "data": [row.data for row in rows]}
        optional = {"gold": [row.gold or None for row in rows], "explanation": [row.explanation for row in rows]}
        optional["prepared"] = prepared
        if self._has_loose_files:
            files = [self.loose.get_files(self.loose.find(row.data)) for row in rows]
            optional |= {"media": [each[0] for each in files], "features": [each[1] for each in files]}
        columns |= {name: cells for name, cells in optional.items() if any(cells)}
        return list(columns), list(zip(*columns.values(), strict=True))

    def _plan(self, ids: list[int], rows: list[Any], prepared: list[dict[str, Any]]) -> None:
        """Store the tasks as hidden rows. After the first batch, ordinary ones are left for a quicker way."""
        by_id, kind = dict(zip(ids, prepared, strict=True)), self.kind
        is_first = self.job.result["items"] == len(ids)
        if ids and not is_first and isinstance(kind.layout, OneItem) and all(map(kind.is_ready, prepared)):
            self.job.result["plans_later"] = True
            self.untasked.append((ids[0], ids[-1]))
            by_id = {
                pk: by_id[pk] for pk, row in zip(ids, rows, strict=True) if row.gold or not self._can_show(row.data)
            }
        if by_id:
            self.add_tasks(by_id)

    def _can_show(self, data: dict[str, str]) -> bool:
        """Rows that fill the same columns fare alike. Should a kind be more particular, the lease will notice."""
        if any(map(str.isspace, data.values())):
            return False
        if (columns := tuple(data)) not in self.showable:
            self.showable[columns] = self.kind.can_show(data, None)
        return self.showable[columns]


class _ItemUpdate(_ItemImport):
    """A row also changes the stored item of its id: the file's columns take the place of the item's."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.first_rows: dict[int, str] = {}
        """A digest of the first row about each stored item."""

    def _split_rows(self, file: ItemFile, batch: list[ItemRow]) -> tuple[list[Any], list[Any]]:
        """Leave the rows about stored items to `update_older_rows`, once they are known to be sound."""
        stored = self._find_stored_items(batch)
        if not self.job.visible:
            self.count(changed=len(self._read_changes(file, batch, stored)))
        return super()._split_rows(file, [row for row in batch if row.key not in stored])

    def _find_stored_items(self, batch: list[ItemRow]) -> dict[str, Item]:
        items = self.project.items.filter(key__in=as_sql_list({row.key for row in batch})).defer("features")
        return {item.key: item for item in items if item.imported_by_id != self.job.pk}

    def _read_changes(self, file: ItemFile, batch: list[ItemRow], stored: dict[str, Item]) -> dict[int, Change]:
        """Read the changes that make a difference, by item id. Faulty rows are noted in the file's faults."""
        found: dict[int, tuple[ItemRow, Change]] = {}
        for row in (row for row in batch if row.key in stored):
            try:
                item, change = stored[row.key], self._read_change(file, row, stored[row.key])
                after = item_changes.revise(item, change)
                if (after.data, after.gold, after.explanation) != (item.data, item.gold, item.explanation):
                    found[item.pk] = row, change
            except Invalid as error:
                file.table.faults.add(row.number, str(error))
        items, columns = [stored[row.key] for row, _change in found.values()], [c.columns for _row, c in found.values()]
        changes, outcomes = {}, item_changes.prepare_again(self.kind, items, columns)
        for item, (row, change), prepared in zip(items, found.values(), outcomes, strict=True):
            if isinstance(prepared, Invalid):
                file.table.faults.add(row.number, str(prepared))
            else:
                changes[item.pk] = change._replace(prepared=prepared)
        return changes

    def _read_change(self, file: ItemFile, row: ItemRow, item: Item) -> Change:
        digest = hash_content({"data": row.data, "gold": row.gold, "explanation": row.explanation})
        if self.first_rows.setdefault(item.pk, digest) != digest:
            raise Invalid(_("The id “%(id)s” is already used, with other contents.") % {"id": excerpt(row.key)})
        columns = dict.fromkeys(file.data_columns.values(), "") | row.data
        change = Change(columns, gold=self._read_gold(row, item))
        if self.job.arguments["update"] == item_changes.KEEP:
            item_changes.check_can_keep(self.kind, item, change)
        return change._replace(explanation=row.explanation)

    def _notices(self) -> Iterator[str]:
        self.job.result["repeated"] -= self.job.result["changed"]
        return super()._notices()

    def update_older_rows(self) -> None:
        super().update_older_rows()
        if not self.job.result["changed"]:
            return
        with self._open_file() as file:
            for batch in batches(file, UPDATES_PER_BATCH):
                self.change_items(self._read_changes(file, batch, self._find_stored_items(batch)))
