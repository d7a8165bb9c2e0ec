from datetime import timedelta

import pytest
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tasks_app.models import Job, Project, Run
from tasks_app.services.ops import housekeeping
from tests.tasks_app.doing import Managed, picture, work_off


def keep_house():
    cache.clear()  # Every chore is then due.
    housekeeping.run_housekeeping()


def purge(project):
    Project.objects.filter(pk=project.pk).update(deleted_at=timezone.now() - timedelta(days=31))
    keep_house()
    work_off()


def test_idle_projects_add_no_query_to_the_periodic_task(owner):
    counts = []
    for more in (1, 30):
        fields = {"owner": owner.user, "kind": "choice", "state": "closed", "approve_after_hours": 72}
        closed = Project.objects.bulk_create(Project(**fields) for _project in range(more))
        Run.objects.bulk_create(Run(project=each, started_at=timezone.now()) for each in closed[::2])
        with CaptureQueriesContext(connection) as queries:
            keep_house()
        counts.append(len(queries))
    assert counts[0] == counts[1] and not Job.objects.exists()


def test_a_chore_that_fails_is_reported_and_the_later_ones_are_still_done(db, monkeypatch):
    done = []
    monkeypatch.setattr(housekeeping, "_CHORES", {lambda: 1 / 0: 0, lambda: done.append("later"): 0})
    with pytest.raises(ExceptionGroup) as raised:
        keep_house()
    assert raised.group_contains(ZeroDivisionError) and done == ["later"]


def test_purging_a_project_spares_the_example_pictures_of_its_copy_until_that_goes_too(owner, browser):
    project = owner.project(kind="pcb")
    owner.upload(f"{project.path}actions/example/", "good.png", picture(colour="olive"), label="good")
    project.upload("items", picture(colour="olive"), "board.png")
    file = project.row.items.get().thumbnail.name
    copy = Managed(owner, project.call("post", "duplicate/")["id"])
    work_off()
    copy.row.items.all().delete()
    purge(project)
    assert b"".join(browser.get(f"/{copy.path}examples/0").streaming_content)[8:12] == b"WEBP"
    purge(copy)
    assert not default_storage.exists(file) and not Project.objects.exists()


def test_an_old_upload_is_kept_while_its_job_waits_and_deleted_when_that_is_done(owner, monkeypatch):
    project, later = owner.project(), timezone.now() + timedelta(days=9)
    job = owner.upload(f"{project.path}items/", "a.csv", "text\nOne\n")
    path = Job.objects.get().arguments["upload"]["path"]
    monkeypatch.setattr(timezone, "now", lambda: later)
    keep_house()
    assert owner.finished(job)["state"] == "done" and not default_storage.exists(path)


def test_an_archive_that_has_waited_a_month_to_be_opened_is_not_purged(owner):
    job = owner.upload("projects/from-archive/", "a.zip", owner.project(1).export("archive.zip"))
    Project.objects.exclude(deleted_at=None).update(deleted_at=timezone.now() - timedelta(days=31))
    keep_house()
    assert list(Job.objects.filter(state="queued").values_list("pk", flat=True)) == [job.json()["id"]]
