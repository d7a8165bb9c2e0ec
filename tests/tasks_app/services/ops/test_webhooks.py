import json
import threading
from datetime import timedelta

import pytest
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from standardwebhooks import WebhookVerificationError

from benchmarks.stack import wait_for
from tasks_app.models import Assignment, Delivery, Webhook
from tasks_app.services.ops.webhooks import outbox, sending
from tests.tasks_app import stand_in
from tests.tasks_app.doing import Person, run_out, work_off
from tests.tasks_app.following import let_time_pass, send_due, tick, verify


@pytest.fixture
def receiver(settings):
    with stand_in.serve() as server:
        settings.ALLOWED_TARGETS = [server.host]
        yield server


def subscribe(project, receiver, *events):
    return project.call("post", "webhooks/", {"url": receiver.url} | ({"events": events} if events else {}))


def decide(project, key, label):
    project.call("put", f"items/{project.item(key)['number']}/verdict/", {"value": {"label": label}})
    project.call("get", "labels/")


def list_labels(requests):
    return [(data["task"], data["label"]) for data in (json.loads(each.body)["data"] for each in requests)]


def test_a_project_s_life_arrives_signed_in_order_and_once(owner, receiver):
    project = owner.project(answers_per_task=1)
    secret = subscribe(project, receiver)["secret"]
    project.add([{"id": key, "data": {"text": key}} for key in ("naïve 猫", "b")])
    project.call("post", "publish/")
    failed = project.upload("items", "id,text\nb,other\n")
    Person().answer_all(project)
    run = project.infer()["run"]
    tick(), tick()
    events = verify(receiver.requests, secret)
    assert [each["type"] for each in events] == ["job.failed", "run.done", *["item.settled"] * 2, "project.finished"]
    assert all(
        each.keys() == {"type", "timestamp", "data"} and each["data"]["project"] == project.pk for each in events
    )
    assert (events[0]["data"]["error"], events[1]["data"]["run"]) == (failed["error"], run)
    assert sorted(list_labels(receiver.requests[2:4])) == [("b", "yes"), ("naïve 猫", "yes")]
    assert events[4]["data"]["finished_because"] == "tasks_done"
    with pytest.raises(WebhookVerificationError):
        verify(receiver.requests, subscribe(project, receiver, "run.done")["secret"])

    project.call("delete", f"items/{project.item('b')['number']}/")
    tick()
    last = verify(receiver.requests[5:], secret)[0]
    assert (last["type"], last["data"]["task"], last["data"]["withdrawn"]) == ("item.unsettled", "b", True)
    assert secret not in str(project.call("get", "webhooks/")) + str(list(Webhook.objects.values()))


def test_closing_a_stream_finishes_it(owner, receiver):
    project = owner.project(1, answers_per_task=1, stream=True)
    Person().answer_all(project)
    project.infer()
    subscribe(project, receiver)
    tick()
    assert not receiver.requests
    project.call("post", "close/")
    tick()
    assert [json.loads(each.body)["type"] for each in receiver.requests] == ["project.finished"]


def test_an_event_whose_transaction_fails_is_never_sent(owner, receiver):
    project = owner.project()
    subscribe(project, receiver)
    with transaction.atomic():
        outbox.announce(project.pk, [outbox.Message("run.done", {})])
        assert Delivery.objects.exists()
        transaction.set_rollback(True)
    send_due()
    assert not receiver.requests


def test_a_receiver_that_is_away_is_tried_ever_less_often_and_then_gets_everything(owner, receiver):
    project, rests = owner.project(2), []
    secret = subscribe(project, receiver, "item.settled")["secret"]
    receiver.respond = lambda request: None
    for key, label in (("i0", "yes"), ("i0", "no"), ("i1", "no")):
        decide(project, key, label)
    for attempts in range(1, 6):
        send_due(), send_due()
        assert len(receiver.requests) == attempts
        rests.append((Webhook.objects.get().wait_until - timezone.now()).total_seconds())
        let_time_pass()
    assert rests == sorted(rests) and rests[-1] > 10
    receiver.respond = lambda request: (204, b"")
    send_due()
    assert list_labels(receiver.requests[5:]) == [("i0", "yes"), ("i0", "no"), ("i1", "no")]
    assert len({each.headers["webhook-id"] for each in receiver.requests}) == 3 and verify(receiver.requests, secret)


def test_an_event_that_is_refused_holds_up_only_later_ones_about_its_item(owner, receiver):
    project = owner.project(2)
    path = f"webhooks/{subscribe(project, receiver, 'item.settled')['id']}/"
    receiver.respond = lambda request: (500, b"", {"Retry-After": 120}) if b'"yes"' in request.body else (200, b"")
    for key, label in (("i0", "yes"), ("i0", "no"), ("i1", "no")):
        decide(project, key, label)
    send_due()
    assert Webhook.objects.get().wait_until > timezone.now() + timedelta(seconds=100)
    Webhook.objects.update(wait_until=timezone.now())
    send_due()
    assert list_labels(receiver.requests) == [("i0", "yes"), ("i1", "no")]

    Delivery.objects.filter(status=500).update(queued_at=timezone.now() - timedelta(days=4))
    sending.end_old_deliveries()
    send_due()
    assert list_labels(receiver.requests[2:]) == [("i0", "no")]
    (failed,) = project.call("get", f"{path}deliveries/", {"state": "failed"})["results"]
    assert project.send("post", f"{path}deliveries/{failed['id']}/resend/").json()["code"] == "outdated"
    assert project.call("post", f"{path}resend/")["count"] == 0


def test_several_events_that_are_always_refused_let_the_others_pass(owner, receiver):
    project = owner.project(4)
    subscribe(project, receiver, "item.settled")
    receiver.respond = lambda request: (500 if b'"yes"' in request.body else 200, b"")
    for key, label in (("i0", "yes"), ("i1", "yes"), ("i2", "yes"), ("i3", "no")):
        decide(project, key, label)
    for _turn in range(4):
        send_due(), let_time_pass()
    assert ("i3", "no") in list_labels(receiver.requests)


def test_a_project_finishes_when_a_lease_that_nobody_needs_is_cleared(owner, receiver):
    project = owner.project(1, answers_per_task=2)
    subscribe(project, receiver, "project.finished")
    lease = Person().next(project)
    Person().answer_all(project)
    project.call("patch", "", {"answers_per_task": 1})
    project.infer()
    run_out(lease)
    Assignment.objects.update(submitted_at=F("submitted_at") - timedelta(minutes=1))
    tick(), tick()
    assert not Person().next(project)
    tick()
    assert project.call("get", "dashboard/")["finished"] and len(receiver.requests) == 1


def test_an_abandoned_task_that_nobody_else_will_get_does_not_keep_a_project_from_finishing(owner, receiver):
    project = owner.project(1, answers_per_task=1)
    subscribe(project, receiver, "project.finished")
    lease = Person().next(project)
    decide(project, "i0", "no")
    run_out(lease)
    tick()
    assert project.call("get", "dashboard/")["finished"] and len(receiver.requests) == 1


def test_a_mended_address_gets_what_waited_at_once(owner, receiver):
    project = owner.project(1)
    path = f"webhooks/{subscribe(project, receiver, 'item.settled')['id']}/"
    receiver.respond = lambda request: (200 if request.path == "/right" else 404, b"")
    decide(project, "i0", "no")
    send_due()
    assert project.call("patch", path, {"url": f"{receiver.url}/right"})["events"] == ["item.settled"]
    secret = project.call("post", f"{path}secret/")["secret"]
    send_due()
    assert verify(receiver.requests[1:], secret) and project.call("get", path)["pending"] == 0


def test_a_private_address_is_refused_and_a_deleted_project_sends_nothing(owner, receiver, settings):
    project = owner.project(1)
    subscribe(project, receiver)
    decide(project, "i0", "no")
    assert project.send("post", "webhooks/", {"url": receiver.url, "events": ["item.eaten"]}).status_code == 400
    settings.ALLOWED_TARGETS = []
    assert project.send("post", "webhooks/", {"url": receiver.url}).json()["code"] == "forbidden_target"
    send_due()
    assert "CROWDLOOM_ALLOWED_TARGETS" in Delivery.objects.get().error
    settings.ALLOWED_TARGETS = [receiver.host]
    project.call("delete", "")
    let_time_pass(), send_due()
    assert not receiver.requests


def test_a_receiver_that_hangs_keeps_neither_jobs_nor_other_webhooks_waiting(transactional_db, receiver):
    project, released = Person("requester").project(1, answers_per_task=1), threading.Event()
    receiver.respond = lambda request: (released.wait(30) if request.path == "/hangs" else None, (200, b""))[1]
    ids = [project.call("post", "webhooks/", {"url": receiver.url + path})["id"] for path in ("/hangs", "/")]
    Person().answer_all(project)
    project.infer()
    for pk in (*ids, *ids):
        sending.start_turn(pk)
    wait_for(lambda: Delivery.objects.filter(webhook=ids[1], state="delivered").count() == 2, 10)
    project.infer(), work_off()
    assert [each.path for each in receiver.requests].count("/hangs") == 1
    released.set()
    wait_for(lambda: not Webhook.objects.filter(busy_until__gt=timezone.now()).exists(), 10)
