"""Workers' questions, through the API and the pages."""

import pytest

from tasks_app.models import AuditEvent, WorkerQuestion
from tasks_app.services.ops import audit
from tasks_app.services.work import questions
from tests.tasks_app.doing import Managed, Person


@pytest.fixture
def project(owner):
    made = owner.project(shown_columns=["text"])
    made.add([{"id": f"secret-key-{n}", "data": {"text": f"text {n}", "note": "secret-note"}} for n in range(2)])
    made.call("post", "publish/")
    return made


def ask(worker, lease, text="Does irony count?"):
    return worker.send("post", f"assignments/{lease['id']}/questions/", {"text": text})


def reply(project, question, text="It does.", **more):
    return project.send("put", f"questions/{question['id']}/reply/", {"text": text, **more})


def read_everything(client, worker, project):
    client.force_login(worker.user)
    pages = [f"/work/{project.pk}/{end}" for end in ("", "tasks/", "news/", "questions/")]
    calls = [f"/api/v1/{project.path}{end}" for end in ("own-questions/", "news/")]
    return "".join(client.get(path).text for path in ["/work/", *pages, *calls])


def test_a_worker_asks_once_keeps_the_lease_and_alone_sees_the_reply(project, client):
    worker, other = Person(), Person()
    lease = worker.next(project)
    other.next(project)
    question = ask(worker, lease).json()
    assert ask(worker, lease, " Does irony count?\n").json() == question
    assert ask(other, lease).status_code == 404
    assert worker.next(project)["expires_at"] == lease["expires_at"] and worker.submit(lease).status_code == 200
    assert reply(project, question, "<b>It does.</b>").json()["items"] == ["secret-key-0"]
    seen = read_everything(client, worker, project)
    assert "&lt;b&gt;It does." in seen and "text 0" in seen and "You have a new reply" in seen
    assert "secret-" not in seen and project.owner.user.username not in seen
    assert "irony" not in read_everything(client, other, project)
    logged = AuditEvent.objects.filter(action__startswith="question").order_by("pk")
    name = worker.user.username
    assert [*map(audit.describe, logged)] == [f"{name} asked a question.", f"Replied to a question from {name}."]


def test_only_requesters_learn_that_a_question_is_about_a_hidden_check(project, client):
    project.call("put", f"items/{project.item('secret-key-0')['number']}/gold/", {"value": {"label": "no"}})
    project.call("patch", "", {"test_tasks": 1})
    worker = Person()
    question = ask(worker, worker.next(project)).json()
    assert "tests workers" not in read_everything(client, worker, project)
    client.force_login(project.owner.user)
    assert "This task tests workers" in client.get(f"/projects/{project.pk}/questions/").text
    assert "text 0" in client.get(f"/projects/{project.pk}/questions/{question['id']}/task/").text


def test_bad_and_endless_questions_are_refused(project, monkeypatch):
    monkeypatch.setattr(questions, "MOST_UNANSWERED", 1)
    worker = Person()
    lease = worker.next(project)
    assert [ask(worker, lease, text).status_code for text in (" ", "x" * 1001, "a\0b")] == [400] * 3
    first = ask(worker, lease, "x" * 1000).json()
    assert ask(worker, lease).json()["code"] == "too_many_questions"
    reply(project, first)
    assert ask(worker, lease).status_code == 201
    project.call("post", f"workers/{project.row.workers.get().pk}/status/", {"status": "excluded"})
    assert ask(worker, lease, "Why?").status_code == 403


def test_the_unanswered_come_first_and_a_corrected_reply_is_new_again(project):
    worker = Person()
    lease = worker.next(project)
    first, _second, _third = (ask(worker, lease, text).json() for text in "abc")
    reply(project, first, "Yes", replaces="")
    assert [each["text"] for each in project.call("get", "questions/")["results"]] == ["b", "c", "a"]
    assert project.call("get", "questions/", {"unanswered": "true"})["count"] == 2
    assert reply(project, first, "No", replaces="").status_code == 409

    def list_new():
        return worker.call("get", f"{project.path}news/")["new_replies"]

    shown = list_new()
    reply(project, first, "No", replaces="Yes")
    worker.call("post", f"{project.path}news/read/", {"replies": shown})
    Person().call("post", f"{project.path}news/read/", {"replies": list_new()})
    assert [each["id"] for each in list_new()] == [first["id"]]
    worker.call("post", f"{project.path}news/read/", {"replies": list_new()})
    assert list_new() == []


def test_a_question_stays_with_the_contents_that_it_was_about(project, client):
    worker = Person()
    ask(worker, worker.next(project))
    path = f"items/{project.item('secret-key-0')['number']}/"
    project.call("patch", path, {"data": {"text": "other words"}, "answers": "set_aside"})
    seen = read_everything(client, worker, project)
    assert "removed or replaced" in seen and "other words" not in seen and "text 0" not in seen
    client.force_login(project.owner.user)
    page = client.get(f"/projects/{project.pk}/questions/").text
    assert "text 0" in page and "Removed or replaced" in page and "other words" not in page


def test_questions_travel_in_an_archive_but_not_in_a_duplicate_and_anonymising_erases_them(project, owner, client):
    worker = Person()
    reply(project, ask(worker, worker.next(project), "I am Ann. Does irony count?").json())
    copy = Managed(
        owner, owner.finished(owner.upload("projects/from-archive/", "a.zip", project.export("archive.zip")))["project"]
    )
    fields = ("text", "reply", "replied_by", "asked_at", "items")
    (original,), (copied,) = (each.call("get", "questions/")["results"] for each in (project, copy))
    assert [copied[name] for name in fields] == [original[name] for name in fields]
    client.force_login(owner.user)
    assert "text 0" in client.get(f"/projects/{copy.pk}/questions/{copied['id']}/task/").text
    project.call("post", "duplicate/")
    project.call("post", f"workers/{original['worker']}/anonymise/")
    assert [each.project_id for each in WorkerQuestion.objects.all()] == [copy.pk]
