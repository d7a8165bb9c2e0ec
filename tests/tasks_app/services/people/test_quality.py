"""Adaptive stopping, gold, pause rules, review and pay."""

from datetime import timedelta
from random import Random

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tasks_app.models import Assignment, AuditEvent, Worker
from tasks_app.services.people import pay
from tasks_app.services.results import runs
from tests.tasks_app.doing import Person, work_off

OPPOSITE = {"yes": "no", "no": "yes"}


def says(label):
    return lambda item: {"label": label}


def by_parity(item):
    return {"label": "yes" if int(item["data"]["text"].split()[1]) % 2 else "no"}


def with_gold(project, count):
    rows = [{"id": f"g{n}", "data": {"text": f"gold {n}"}, "gold": "yes" if n % 2 else "no"} for n in range(count)]
    project.add(rows)
    return project


def test_settled_tasks_stop_and_a_doubtful_one_gets_more(owner):
    project = owner.project(40, adaptive=True, answers_per_task=5, reward="0.10")
    Person().answer_all(project, by_parity)
    Person().answer_all(project, lambda item: {"label": "no"} if item["data"]["text"] == "text 7" else by_parity(item))
    third = Person()
    assert "Retry-After" in third.send("post", f"{project.path}next/")
    project.infer()
    further = third.answer_all(project, by_parity)
    assert further[0] == "text 7" and len(further) < 5
    figures = project.call("get", "dashboard/")
    assert figures["answers_saved"] > 100 and figures["spent"] == f"{(80 + len(further)) / 10:.2f}"


def test_a_freed_lease_returns_to_the_budget(owner):
    project, (first, second) = owner.project(5, budget=1), (Person(), Person())
    lease = first.next(project)
    assert second.next(project) is None
    first.call("post", f"assignments/{lease['id']}/skip/", {})
    assert len(second.answer_all(project)) == 1
    project.call("patch", "", {"budget": 3})
    assert len(second.answer_all(project)) == 2


def test_gold_is_mixed_in_unseen_past_its_cap_and_never_alone(owner):
    project, shapes = with_gold(owner.project(60, answers_per_task=2, gold_share=0.3), 40), set()
    for worker in (Person(), Person()):
        checks = 0
        while lease := worker.next(project):
            checks += lease["items"][0]["data"]["text"].startswith("gold")
            shapes.add((*lease, lease["stage"], *lease["items"][0], worker.submit(lease).json()["feedback"]))
        assert 10 < checks <= 40
    assert len(shapes) == 1 and Person().next(project) is None


def test_gold_is_ordinary_work_when_there_is_nothing_else(owner):
    project = with_gold(owner.project(answers_per_task=1, gold_share=0.1), 3)
    project.call("post", "publish/")
    assert len(Person().answer_all(project)) == 3
    assert Person().next(project) is None


@pytest.mark.parametrize(("answer", "admitted"), [(by_parity, True), (says("no"), False)])
def test_the_entry_test_admits_or_pauses_and_the_requester_can_undo_it(owner, answer, admitted):
    project, worker = with_gold(owner.project(2, test_tasks=4), 6), Person()
    for _task in range(4):
        lease = worker.next(project)
        assert lease["stage"] == "test" and worker.submit(lease, answer(lease["items"][0])).json()["feedback"] is None
    reply = worker.send("post", f"{project.path}next/")
    assert (reply.status_code == 200) == admitted and (admitted or "entry test" in reply.json()["detail"])
    project.call("post", f"workers/{Worker.objects.get().pk}/status/", {"status": "active"})
    assert worker.next(project)["stage"] == "work"


def test_each_rule_pauses_only_the_bad_worker(owner):
    project, random = with_gold(owner.project(10, answers_per_task=9), 50), Random(0)
    for _honest in range(4):
        Person().answer_all(project, by_parity)
    (bad := Person()).answer_all(
        project,
        lambda item: by_parity(item) if random.random() < 0.2 else {"label": OPPOSITE[by_parity(item)["label"]]},
    )
    Assignment.objects.update(seconds=10)
    Assignment.objects.filter(worker__user=bad.user).update(seconds=0.3)
    for rule in (None, "pause_on_gold", "pause_on_quality", "pause_on_speed"):
        with transaction.atomic():
            project.call("patch", "", {rule: True} if rule else {})
            project.infer()
            paused = Worker.objects.filter(status="paused").values_list("user", flat=True)
            assert list(paused) == [bad.user.pk] * bool(rule), rule
            transaction.set_rollback(True)


def test_a_verdict_outranks_new_runs_and_an_audit_gives_an_interval(owner):
    project, reviewer = owner.project(4), Person()
    Person().answer_all(project, by_parity)
    project.infer()
    project.call("post", "collaborators/", {"username": reviewer.user.username})
    for label in ("yes", "yes", "yes", "yes"):
        item = reviewer.call("get", f"{project.path}review/audit/")
        reviewer.call(
            "put", f"{project.path}items/{item['number']}/verdict/", {"value": {"label": label}, "audit": True}
        )
    project.infer("majority")
    assert (
        set(project.table("labels").label) == {"yes"}
        and reviewer.call("get", f"{project.path}review/doubtful/") is None
    )
    audit = project.call("get", "dashboard/")["audit"]
    assert audit == pytest.approx({"items": 4, "accuracy": 0.5, "low": 0.0676, "high": 0.9324}, abs=1e-4)
    assert AuditEvent.objects.filter(action="verdict", user=reviewer.user).count() == 4


def test_a_result_promoted_to_gold_with_an_explanation_trains_newcomers(owner):
    project, newcomer = owner.project(3, training=True), Person()
    Person().answer_all(project, by_parity)
    project.infer()
    project.call("put", f"items/{project.item('i1')['number']}/gold/", {"explanation": "One is odd."})
    feedback = newcomer.submit(newcomer.next(project), {"label": "no"}).json()["feedback"]
    assert feedback == {"right": False, "expected": "yes", "explanation": "One is odd."}
    assert newcomer.answer_all(project) == ["text 0", "text 2"]


def test_the_books_are_decimal_and_keep_the_reward_that_was_promised(owner):
    project, worker = owner.project(4, reward="0.1", approve_after_hours=1), Person()
    for _task in range(3):
        worker.submit(lease := worker.next(project))
    project.call("patch", "", {"reward": "0.005"})
    worker.answer_all(project)
    assert project.send("post", "answers/reject/", {"answers": [lease["id"]], "reason": " "}).status_code == 400
    project.call("post", "answers/reject/", {"answers": [lease["id"]], "reason": "Wrong"})
    project.call("post", f"workers/{Worker.objects.get().pk}/bonuses/", {"amount": "0.1"})
    Assignment.objects.filter(pk__lt=lease["id"]).update(submitted_at=timezone.now() - timedelta(hours=2))
    pay.approve_due()
    books = project.table("payouts").iloc[0]
    assert books["approved":"waiting_rewards"].tolist() == ["2", "1", "1", "0.20", "0.10", "0.30", "0.0050"]


def test_excluding_everyone_empties_the_labels_and_anonymising_keeps_the_answers(owner):
    project, worker = owner.project(2), Person(name="ann")
    worker.answer_all(project)
    project.infer()
    path = f"workers/{Worker.objects.get().pk}/"
    project.call("post", f"{path}status/", {"status": "excluded"})
    runs.start_automatic_run(project.row)
    work_off()
    assert project.table("labels").empty
    project.call("post", f"{path}status/", {"status": "active"})
    project.call("post", f"{path}anonymise/")
    assert project.table("answers").worker.str.startswith("anonymous").tolist() == [True, True]
    assert not worker.user.workers.exists()


def test_a_page_takes_as_many_queries_for_a_large_crowd_as_for_a_small_one(owner, client):
    client.force_login(owner.user)
    counts = {2: {}, 7: {}}
    for size in counts:
        project = owner.project(size, answers_per_task=size)
        for _worker in range(size):
            Person().answer_all(project, by_parity)
        project.infer()
        for page in ("", "items/", "workers/", "pay/", "review/"):
            with CaptureQueriesContext(connection) as captured:
                assert client.get(f"/{project.path}{page}").status_code == 200
            counts[size][page] = len(captured)
    assert counts[2] == counts[7]
