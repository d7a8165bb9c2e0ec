"""Versions of the instructions: when one is made, who is shown the change, and what an answer records."""

from datetime import timedelta

import pytest
from django.utils import timezone

from tasks_app.models import EarlierInstructions, Project, Worker, WorkerQuestion
from tasks_app.services.ops import deletion
from tests.tasks_app.doing import Managed, Person, work_off


@pytest.fixture
def project(owner):
    return owner.project(3, instructions="Irony is good.", amend_minutes=5, reward="0.1")


def change(project, text):
    return project.call("patch", "", {"instructions": text})["instructions_version"]


def submit(worker, lease, action="submit", label="yes", **more):
    return worker.send("post", f"assignments/{lease['id']}/{action}/", {"answer": {"label": label}, **more})


def test_only_a_real_change_that_someone_could_have_missed_makes_a_version(owner, project):
    assert change(owner.project(instructions="A draft"), "Still a draft") == 1
    assert [change(project, text) for text in ("One\nTwo", "One\r\nTwo\r\n", "")] == [2, 2, 3]
    assert project.call("patch", "", {"title": "Other", "instructions_version": 9})["instructions_version"] == 3
    listed = [(each["version"], each["text"].split()) for each in project.call("get", "instructions/")["results"]]
    assert listed == [(3, []), (2, ["One", "Two"]), (1, ["Irony", "is", "good."])]


def test_an_answer_records_the_version_that_was_stated_or_else_its_leases(project):
    program, page = Person(), Person()
    early, other = program.next(project), page.next(project)
    change(project, "Irony is bad.")
    submit(program, early)
    assert [submit(page, other, instructions_version=n).status_code for n in (0, 3, 2)] == [400, 400, 200]
    submit(page, page.next(project), instructions_version=1)
    project.upload("answers", "task,worker,label,instructions_version\ni2,w,no,2\n")
    assert [each["instructions_version"] for each in project.call("get", "answers/")["results"]] == [1, 2, 1, None]
    assert project.table("answers").iloc[:, -1].to_dict() == {0: "1", 1: "2", 2: "1", 3: ""}
    submit(program, early, "amend", "no", instructions_version=2)
    history = project.table("answer-history")[["label", "instructions_version"]]
    assert history.to_numpy().tolist()[:2] == [["yes", "1"], ["no", "2"]]


def test_a_returning_worker_is_shown_what_changed_since_the_version_that_they_read(project, client):
    worker, briefing = Person(), f"/work/{project.pk}/"
    client.force_login(worker.user)
    change(project, "Irony is bad.")
    assert "<del>" not in client.get(briefing).text + client.get(f"{briefing}tasks/").text
    worker.next(project)
    assert "<del>" not in client.get(briefing).text
    for version in (2, 1):
        worker.call("post", f"{project.path}news/read/", {"instructions_version": version})
    change(project, "Irony is fine.")
    change(project, "Irony is <i>.")
    for path in (briefing, f"{briefing}tasks/"):
        assert "Irony is <del>bad</del><ins>&lt;i&gt;</ins>." in client.get(path).text
    assert "New instructions" in client.get("/work/").text
    assert "<del>" not in client.get(f"{briefing}tasks/?read=4").text


def test_versions_travel_in_an_archive_and_a_duplicate_starts_anew(owner, project):
    worker = Person()
    worker.submit(worker.next(project))
    change(project, "Irony is bad.")
    job = owner.finished(owner.upload("projects/from-archive/", "a.zip", project.export("archive.zip")))
    copy = Managed(owner, job["project"])
    assert change(copy, "Irony is fine.") == 3
    assert [each["text"][9:] for each in copy.call("get", "instructions/")["results"]] == ["fine.", "bad.", "good."]
    assert copy.table("answers").instructions_version.tolist() == ["1"]
    duplicate = project.call("post", "duplicate/")
    assert (duplicate["instructions"], duplicate["instructions_version"]) == ("Irony is bad.", 1)


def test_a_purge_that_keeps_the_books_keeps_no_question_or_instructions(project):
    worker = Person()
    worker.submit(lease := worker.next(project))
    worker.call("post", f"assignments/{lease['id']}/questions/", {"text": "Why?"})
    change(project, "Irony is bad.")
    project.call("post", "answers/approve/")
    project.call("delete", "")
    Project.objects.update(deleted_at=timezone.now() - deletion.UNDO_PERIOD - timedelta(hours=1))
    deletion.start_due_purge()
    work_off()
    assert Worker.objects.exists() and not WorkerQuestion.objects.exists() and not EarlierInstructions.objects.exists()
