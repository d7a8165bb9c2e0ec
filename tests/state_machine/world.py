"""The real project beside its model, and the background work that is under way on it."""

import io

import pandas as pd
from django.core.cache import cache
from hypothesis.stateful import RuleBasedStateMachine

from tasks_app.models import Job, Project
from tests.state_machine.model import Item, Model, read_label
from tests.tasks_app.doing import work_off
from tests.tasks_app.paused_jobs import Attempt, give_up_running_jobs, stored_rows

EXPECTED_ERRORS = ("InjectedFault", "stopped three times", "already used", "no answers", "could not be updated")
EXPECTED_ERRORS += ("no labels to certify", "cannot be issued yet", "no longer under review")


class World(RuleBasedStateMachine):
    owner = browser = people = neighbour = neighbour_pictures = None
    """Set by the test: a requester, their browser, workers by name, and a project that shares a picture with ours."""

    def __init__(self):
        super().__init__()
        self.attempt, self.superseded = None, []
        self.changes_made = 0

    def start_project(self, cap, has_test, is_adaptive):
        self.model, self.worker_ids = Model(cap, has_test, is_adaptive), {}
        fields = {"answers_per_task": cap, "test_tasks": int(has_test), "adaptive": is_adaptive, "least_answers": 1}
        self.project = self.owner.project(**fields)
        # The one method whose labels the model can work out for itself.
        Project.objects.filter(pk=self.project.pk).update(method="majority")

    def teardown(self):
        for attempt in filter(None, [self.attempt, *self.superseded]):
            attempt.kill()
        Project.objects.exclude(pk=self.neighbour.pk).delete()
        Job.objects.filter(project=None).delete()
        cache.clear()  # It counts visitors' calls, and says which chores are due.

    def change(self, method, path, body=None):
        """A requester's call, which must succeed. Every third is sent twice, as by a double click."""
        reply = self.project.call(method, path, body)
        self.changes_made += 1
        if self.changes_made % 3 == 0:
            before = self._lasting_rows()
            assert self.project.send(method, path, body).status_code < 500
            changed = {
                table: (before[table], rows) for table, rows in self._lasting_rows().items() if rows != before[table]
            }
            assert not changed, f"Twice was not once: {changed}"
        return reply

    def _lasting_rows(self):
        """The log and the feed may note a repeat, a run may be repeated, and places in the queue may go unused."""
        return stored_rows("revision", "last_sequence", "decided_at") | {"AuditEvent": None, "LabelChange": None}

    def stored_items(self):
        rows = self.project.row.items.visible().values_list("key", "data", "media", "gold", "verdict__value")
        return {
            key: Item("text" in data, bool(image), *(known and read_label(known["label"]) for known in (gold, verdict)))
            for key, data, image, gold, verdict in rows
        }

    def item_path(self, key):
        return f"items/{self.project.row.items.get(key=key).pk}/"

    def export(self, name):
        response = self.project.send("get", f"export/{name}")
        assert response.status_code == 200, response.content
        contents = io.BytesIO(b"".join(response.streaming_content))
        return pd.read_csv(contents, dtype=str, keep_default_na=False).to_dict("records"), response.headers

    # Background work

    def has_jobs(self):
        return Job.objects.filter(state__in=Job.UNFINISHED).exists()

    def current_attempt(self):
        """Takes up the first job in line, if none is under way."""
        if self.attempt is None and (job := Job.objects.filter(state="queued").order_by("pk").first()):
            self.attempt = Attempt(job.pk)
        return self.attempt

    def finish_all_jobs(self):
        if self.attempt:
            self.attempt.finish()
        self.follow_jobs()
        work_off()
        self.follow_jobs()

    def follow_jobs(self):
        """Bring the model up to what the jobs have reached."""
        if self.attempt and self.attempt.has_ended:
            self.attempt = None
            give_up_running_jobs()
        for job in Job.objects.filter(pk__in=self.model.uploads).order_by("pk"):
            upload = self.model.uploads[job.pk]
            if job.visible:
                self._follow_import(job, upload)
            if job.is_finished:
                del self.model.uploads[job.pk]

    def _follow_import(self, job, upload):
        assert not upload.is_faulty, "A faulty file went in."
        if not upload.is_applied:
            self.model.show_new_rows(upload)
        stored = self.stored_items()
        for key, brought in upload.items.items():
            if job.is_finished or stored.get(key) != self.model.items[key]:
                self.model.fill_in(key, brought)
