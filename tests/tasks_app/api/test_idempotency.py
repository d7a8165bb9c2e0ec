"""`Idempotency-Key`."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tasks_app.api import files
from tasks_app.models import Job, Project, StoredReply
from tasks_app.services.ops import housekeeping, repeats
from tasks_app.services.people import accounts
from tests.tasks_app.doing import OPTIONS, Person

PROJECT = {"title": "Trial", "kind": "choice", "settings": OPTIONS}


def post(person, path, body=None, key="k", format="json"):
    return person.client.post(f"/api/v1/{path}", body, format=format, headers={"Idempotency-Key": key})


def upload(person, path, contents=b"task,worker,label\n1,a,yes\n2,a,no\n"):
    return post(person, path, {"file": SimpleUploadedFile("a.csv", contents)}, format="multipart")


def test_a_repeat_gets_the_first_reply_and_does_nothing(owner):
    first, second = post(owner, "projects/", PROJECT), post(owner, "projects/", PROJECT)
    assert (first.status_code, first.content) == (201, second.content) and second.status_code == 201
    assert "Idempotent-Replayed" not in first and second["Idempotent-Replayed"] == "true"
    assert second["Content-Type"] == "application/json" and Project.objects.count() == 1


def test_another_key_or_another_user_is_another_request(owner):
    for person, key in ((owner, "a"), (owner, "b"), (Person("requester"), "a")):
        assert post(person, "projects/", PROJECT, key).status_code == 201
    assert Project.objects.count() == 3


def test_a_key_is_refused_for_a_different_request(owner):
    post(owner, "projects/", PROJECT)
    for response in (post(owner, "projects/", PROJECT | {"title": "Other"}), post(owner, "tokens/", PROJECT)):
        assert (response.status_code, response.json()["code"]) == (422, "key_reused")
    assert post(owner, "projects/", PROJECT).status_code == 201 and Project.objects.count() == 1


def test_uploads_are_compared_by_their_contents(owner):
    path = f"{owner.project().path}answers/"
    first, second = upload(owner, path), upload(owner, path)
    assert first.json() == second.json() and Job.objects.count() == 1
    assert upload(owner, path, b"task,worker,label\n1,a,no\n2,a,yes\n").status_code == 422
    assert owner.finished(first)["state"] == "done" and Project.objects.get().assignments.count() == 2


def test_a_list_of_items_is_added_once_also_from_a_signed_in_browser(owner):
    client, path = Client(enforce_csrf_checks=True), f"/api/v1/{owner.project().path}items/"
    client.force_login(owner.user)
    headers = {"X-CSRFToken": client.get("/").cookies["csrftoken"].value, "Idempotency-Key": "k"}
    replies = [client.post(path, [{"data": {"text": "a"}}], "application/json", headers=headers) for _ in range(2)]
    assert [reply.status_code for reply in replies] == [202, 202] and Job.objects.count() == 1


def test_a_refusal_or_a_failure_leaves_the_key_free(owner, monkeypatch):
    assert post(owner, "tokens/", {}).status_code == 400
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(accounts, "create_token", lambda *given, **limits: 1 / 0)
        post(owner, "tokens/", {"name": "n"})
    assert post(owner, "tokens/", {"name": "n"}).status_code == 201


@pytest.mark.parametrize("key", ["", "k" * 256])
def test_a_key_of_the_wrong_length_is_refused(owner, key):
    assert post(owner, "projects/", PROJECT, key).status_code == 400 and not Project.objects.exists()


def test_a_new_token_is_repeated_but_not_stored_in_the_clear(owner):
    first, second = (post(owner, "tokens/", {"name": "n"}, "the-key-itself").json() for _ in range(2))
    assert first == second and owner.user.tokens.filter(name="n").count() == 1
    stored = StoredReply.objects.values().get()
    assert first["token"] not in str(stored) and "the-key-itself" not in str(stored)
    assert stored["encrypted"].startswith("gAAAA"), "not a Fernet token"


def test_a_key_is_forgotten_after_a_day(owner):
    post(owner, "projects/", PROJECT, "a"), post(owner, "projects/", PROJECT, "b")
    StoredReply.objects.update(expires_at=timezone.now())
    post(owner, "projects/", PROJECT, "a")
    housekeeping.delete_expired_data()
    assert (Project.objects.count(), StoredReply.objects.count()) == (3, 1)


def test_a_request_that_was_cut_off_is_not_done_again(owner, monkeypatch):
    post(owner, "projects/", PROJECT)
    StoredReply.objects.update(encrypted="")
    monkeypatch.setattr(repeats, "LONGEST_WAIT_SECONDS", 0)
    response = post(owner, "projects/", PROJECT)
    assert (response.status_code, response.json()["code"], Project.objects.count()) == (409, "in_progress", 1)


def test_work_without_a_key_never_touches_the_stored_replies(owner):
    project, worker = owner.project(2), Person()
    with CaptureQueriesContext(connection) as queries:
        assert len(worker.answer_all(project)) == 2
    assert queries and not [query for query in queries if "storedreply" in query["sql"]]


def test_repeats_at_the_same_moment_all_get_the_one_reply(transactional_db):
    owner, together = Person("requester"), threading.Barrier(6)

    def send(_number):
        together.wait()
        try:
            response = post(owner, "projects/", PROJECT)
            return response.status_code, response.content
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        (reply,) = set(pool.map(send, range(6)))
    assert reply[0] == 201 and Project.objects.count() == 1


def test_no_transaction_is_open_while_an_upload_is_read(transactional_db, monkeypatch):
    owner, store_upload, open_transactions = Person("requester"), files.store_upload, []

    def watch(file):
        open_transactions.append(connection.in_atomic_block)
        return store_upload(file)

    monkeypatch.setattr(files, "store_upload", watch)
    assert upload(owner, "projects/from-results/").status_code == 202 and open_transactions == [False]
