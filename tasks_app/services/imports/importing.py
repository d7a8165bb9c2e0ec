"""What all imports share: their rows stay hidden until the whole file is in, then one flag shows them."""

from contextlib import suppress
from typing import Any

from django.db import DatabaseError, InterfaceError
from django.utils.translation import gettext as _

from tasks_app.errors import Conflict, Invalid
from tasks_app.kinds import kind_of
from tasks_app.models import Assignment, Item, Job, Project, Task, Worker
from tasks_app.services.imports.import_events import record_import
from tasks_app.services.ops.bulk import ANALYSE_AFTER_ROWS, analyse, delete_in_batches
from tasks_app.services.ops.locking import Superseded, project_lock, update_job, write_transaction
from tasks_app.services.work import item_changes, label_changes, planning, queue


class Import:
    """One attempt at an import. A subclass fills in the steps."""

    def __init__(self, job: Job) -> None:
        assert job.project
        self.job, self.project = job, job.project

    def write_hidden(self) -> None:
        """Add rows that are marked with the job, and change nothing else."""
        raise NotImplementedError

    def change_project(self, project: Project) -> None:
        """Change the locked project, in the transaction that shows the rows."""

    def add_remaining_tasks(self) -> None:
        """Make the tasks that were left until their items show. Must be safe to repeat."""

    def update_older_rows(self) -> None:
        """Bring the rows that were there before into line with the new ones. Must be safe to repeat."""

    def run(self) -> None:
        if not self.job.visible:
            self._write_and_show()
        if self._rows_added() > ANALYSE_AFTER_ROWS:
            _refresh_statistics(self.job)
        self.add_remaining_tasks()
        self.update_older_rows()
        self.project.refresh_from_db()
        if not kind_of(self.project).layout.one_task_per_item or self.job.result.get("filled"):
            planning.plan_tasks(self.project)
        if self.job.result.get("filled"):
            # Filling an item in can change its id, and bring its priority.
            label_changes.note(self.project)
            queue.apply_priorities(self.project, self.project.tasks.all())
        else:
            label_changes.note_gold(self.project)
        queue.enqueue_new(self.project)
        queue.note_new_contents(self.project)
        queue.note_new_evidence(self.project)

    def _write_and_show(self) -> None:
        job = self.job
        _discard_hidden(self.project, but=job if job.attempt == 1 else None)
        job.notices, job.result = [], {}
        try:
            self.write_hidden()
            with project_lock(self.project) as current:
                self.change_project(current)
                self._check_settings(current)
                queue.note_new_evidence(current)
                update_job(job, visible=True, notices=job.notices, result=job.result)
                label_changes.note_gold(current)
                record_import(job)
        except Superseded:
            raise
        except Exception:
            with suppress(DatabaseError, InterfaceError):
                _discard_hidden(self.project)
            raise

    def _check_settings(self, current: Project) -> None:
        """The file's labels were read under the settings that the job began with."""
        may_bring_gold = self.job.result.get("filled") or self.job.result.get("changed")
        if current.settings == self.project.settings or not (current.has_answers() or may_bring_gold):
            return
        try:
            kind_of(self.project).check_change(current.settings)
            kind_of(self.project).labels.check_kept([*kind_of(current).labels.options, *current.former_options])
        except Invalid:
            raise Conflict(_("The project's settings were changed while this was being read. Try again.")) from None

    def count(self, **numbers: int) -> None:
        """Add to the job's counts."""
        before = self._rows_added()
        for name, number in numbers.items():
            self.job.result[name] = self.job.result.get(name, 0) + number
        if before <= ANALYSE_AFTER_ROWS < self._rows_added():
            _refresh_statistics(self.job)

    def change_items(self, changes: dict[int, item_changes.Change]) -> None:
        """Update stored items, once the import shows, and say in the job's notices what became of their answers."""
        with write_transaction():
            effects = item_changes.change_items(self.project, changes, self.job.arguments["update"])
            item_changes.report_effects(self.job, effects)

    def _rows_added(self) -> int:
        return self.job.result.get("items", 0) + self.job.result.get("answers", 0)

    def add_items(self, items: list[Item]) -> None:
        """Store whole `Item` objects as hidden rows. Tables go a quicker way."""
        for item in items:
            item.project, item.imported_by = self.project, self.job
        with write_transaction():
            Item.objects.bulk_create(items)
            self.add_tasks({item.pk: item.prepared for item in items})
        self.count(items=len(items))

    def add_tasks(self, prepared: dict[int, dict[str, Any]]) -> None:
        """Store hidden tasks for new items, which are given as `Item.prepared` by id."""
        planning.add_tasks(self.project, kind_of(self.project).layout.plan_on_import(prepared), self.job)


def _discard_hidden(project: Project, but: Job | None = None) -> None:
    """Remove what earlier attempts, and imports that were given up, have left."""
    unclean = project.jobs.filter(visible=False, arguments__has_key="imports", attempt__gt=0)
    unclean = unclean.exclude(result__has_key="discarded").exclude(pk=but.pk if but else 0)
    if jobs := list(unclean.values_list("pk", flat=True)):
        for rows in (project.assignments, project.tasks, project.items, project.workers):
            delete_in_batches(rows.filter(imported_by__in=jobs))
        with write_transaction():
            unclean.filter(state=Job.State.FAILED).update(result={"discarded": True})


def _refresh_statistics(job: Job) -> None:
    """Until autovacuum comes by, the planner takes the project for empty, and reads all of it for each batch."""
    analyse(Item, Task, *((Assignment, Worker) if job.result.get("answers") else ()))
