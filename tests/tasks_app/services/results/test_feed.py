import threading

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tasks_app.models import Feed, LabelChange
from tasks_app.services.results import feed, review
from tests.tasks_app.doing import Person, work_off
from tests.tasks_app.following import Follower


def labelled_project(owner, count):
    project = owner.project(answers_per_task=1)
    project.upload("answers", "task,worker,label\n" + "".join(f"i{n},w,yes\n" for n in range(count)))
    project.infer("majority")
    return project


def path_of(project, key):
    return f"items/{project.item(key)['number']}/"


def summarise(changes):
    return {key: (change["label"], change["source"]) for key, change in changes.items()}


def test_each_kind_of_change_is_reported_once_and_nothing_else_is(owner):
    project = labelled_project(owner, 4)
    follower = Follower(project)
    assert summarise(follower.poll()) == {f"i{n}": ("yes", "inferred") for n in range(4)}
    project.infer("majority")
    assert follower.poll() == {}

    project.call("put", f"{path_of(project, 'i0')}verdict/", {"value": {"label": "no"}})
    assert summarise(follower.poll()) == {"i0": ("no", "verdict")}
    project.call("delete", f"{path_of(project, 'i0')}verdict/")
    project.call("delete", path_of(project, "i1"))
    project.call("patch", path_of(project, "i2"), {"data": {"note": "changes no label"}})
    project.add([{"id": "known", "data": {"text": "a"}, "gold": "no"}, {"id": "blank", "data": {"text": "b"}}])
    expected = {"i0": ("yes", "inferred"), "i1": (None, "withdrawn"), "known": ("no", "gold")}
    assert summarise(follower.poll()) == expected

    project.call("post", "options/", {"rename": {"no": "never"}})
    assert summarise(follower.poll()) == {"known": ("never", "gold")}
    project.call("post", f"workers/{project.row.workers.get().pk}/status/", {"status": "excluded"})
    owner.finished(project.send("post", "exports/", {"name": "labels.csv", "wait": 1}))
    assert {key for key, change in follower.poll().items() if change["withdrawn"]} == {"i0", "i2", "i3"}
    assert list(Follower(project).poll()) == list(follower.labels) == ["known"]


def test_pages_and_batches_leave_nothing_out_while_labels_change_between_them(owner, monkeypatch):
    monkeypatch.setattr(feed, "BATCH", 3)
    project = labelled_project(owner, 11)
    follower = Follower(project, page_size=4)
    first = follower.read_page()
    assert first["more"] and len(first["results"]) == 4
    project.call("put", f"{path_of(project, first['results'][0]['task'])}verdict/", {"value": {"label": "no"}})
    project.call("delete", path_of(project, first["results"][1]["task"]))
    follower.poll()
    exported = project.table("labels").set_index("task")
    assert summarise(follower.labels) == {key: (row.label, row.source) for key, row in exported.iterrows()}
    assert len(exported) == 10


def test_a_request_that_runs_out_of_time_says_that_there_is_more(owner, monkeypatch):
    follower = Follower(labelled_project(owner, 2))
    monkeypatch.setattr(feed, "LONGEST_WAIT_SECONDS", -1)
    assert follower.read_page()["more"] and not follower.labels
    monkeypatch.undo()
    assert len(follower.poll()) == 2


def test_changes_of_confidence_alone_can_be_left_out(owner):
    project = labelled_project(owner, 2)
    every, labels_only = Follower(project), Follower(project, ignore="confidence")
    assert len(every.poll()) == len(labels_only.poll()) == 2
    project.upload("answers", "task,worker,label\ni0,a,yes\ni0,b,no\ni1,a,no\ni1,b,no\n")
    project.infer("majority")
    assert summarise(labels_only.poll()) == {"i1": ("no", "inferred")}
    assert every.poll().keys() == {"i0", "i1"}
    assert every.labels["i0"]["confidence"] == float(project.table("labels")["confidence"][0])


def test_one_change_costs_the_same_in_a_project_of_any_size(owner):
    costs = []
    for size in (3, 1200):
        follower = Follower(project := labelled_project(owner, size))
        follower.poll()
        project.call("put", f"{path_of(project, 'i1')}verdict/", {"value": {"label": "no"}})
        with CaptureQueriesContext(connection) as queries:
            assert list(follower.poll()) == ["i1"]
        costs.append(len(queries))
        assert max(len(query["sql"]) for query in queries) < 3000
    assert costs[0] == costs[1]


def test_a_cursor_from_elsewhere_is_refused(owner):
    one, other = Follower(labelled_project(owner, 1)), labelled_project(owner, 5)
    one.poll()
    for project, cursor in ((other, one.cursor), (other, "yesterday"), (one.project, one.cursor + "0")):
        reply = project.send("get", "labels/", {"since": cursor})
        assert (reply.status_code, reply.json()["code"]) == (400, "unknown_cursor")


def test_a_project_that_nobody_follows_keeps_no_feed(owner):
    labelled_project(owner, 2)
    assert not Feed.objects.exists() and not LabelChange.objects.exists()


def test_an_item_settles_once_the_label_has_all_its_answers_and_reopens_with_a_rejection(owner):
    project, ann, bob = owner.project(2, answers_per_task=2), Person(), Person()
    follower = Follower(project)
    ann.answer_all(project)
    lease = bob.next(project)
    project.infer()
    assert follower.list_settled() == [] and len(follower.labels) == 2
    bob.submit(lease)
    project.call("patch", path_of(project, "i0"), {"data": {"note": "the feed looks again"}})
    assert follower.list_settled() == []
    project.infer()
    assert follower.list_settled() == ["i0"]
    assert [project.item(key)["settled"] for key in ("i0", "i1")] == [True, False]
    project.call("post", "answers/reject/", {"answers": [lease["id"]], "reason": "Careless"})
    project.infer()
    assert follower.list_settled() == []


def test_an_item_that_a_run_reopens_is_never_reported_as_settled(transactional_db, attempts):
    project = Person("requester").project(2, answers_per_task=3, adaptive=True, least_answers=2, target_confidence=0.9)
    Person().answer_all(project)
    Person().answer_all(project, lambda item: {"label": "yes" if item["data"]["text"] == "text 0" else "no"})
    follower, seen = Follower(project), set()
    attempt = attempts(project.call("post", "runs/", {"method": "majority"})["id"])
    attempt.advance_until(lambda: attempt.job.visible)
    attempt.advance_until(lambda: seen.update(follower.list_settled()))
    assert "i1" not in seen and project.row.tasks.get(item__key="i1").cap == 3
    assert follower.list_settled() == (["i0"] if project.row.tasks.get(item__key="i0").cap == 2 else [])


def test_an_item_settles_although_a_reader_takes_the_run_s_last_notes(transactional_db, attempts):
    project = Person("requester").project(1, answers_per_task=2, adaptive=True, least_answers=2)
    Person().answer_all(project), Person().answer_all(project)
    follower = Follower(project)
    attempt = attempts(project.call("post", "runs/", {"method": "majority"})["id"])
    attempt.advance_until(lambda: attempt.job.visible)
    while not attempt.has_ended:
        follower.poll(), attempt.advance()
    assert follower.list_settled() == ["i0"]


def test_an_item_settles_when_a_lease_beyond_its_lowered_cap_ends(owner):
    project, ann = owner.project(1, answers_per_task=2), Person()
    follower, lease = Follower(project), ann.next(project)
    Person().answer_all(project)
    project.call("patch", "", {"answers_per_task": 1})
    project.infer()
    assert follower.list_settled() == []
    ann.call("post", f"assignments/{lease['id']}/skip/")
    assert follower.list_settled() == ["i0"]


def test_a_doubtful_item_with_all_its_answers_stays_settled_while_new_items_come(owner):
    terms = {"adaptive": True, "least_answers": 0, "answers_per_task": 2, "target_confidence": 0.99}
    project = owner.project(stream=True, **terms)
    project.upload("answers", "task,worker,label\nsplit,a,yes\nsplit,b,no\n")
    project.add([{"id": "new", "data": {"text": "new"}}])
    project.infer("majority")
    assert Follower(project).list_settled() == ["split"]


@pytest.mark.parametrize(
    "kind, settings, answer, label",
    [
        ("rating", {"question": "Good?"}, {"label": 2}, 2),
        ("keyphrase", {}, {"phrases": [{"phrase": "text", "rating": 2}]}, "text"),
        ("spans", {"labels": ["Word"]}, {"spans": [{"start": 0, "end": 4, "label": "Word"}]}, "Word"),
    ],
)
def test_other_kinds_have_the_rows_of_their_export(owner, kind, settings, answer, label):
    project = owner.project(1, kind=kind, settings=settings, answers_per_task=2)
    for _worker in range(2):
        Person().answer_all(project, lambda item: answer)
    project.infer()
    (change,), exported = Follower(project).poll().values(), project.table("labels")
    assert change["settled"] and str(label) in str(change["label"])
    assert [row["confidence"] for row in change["rows"]] == exported["confidence"].astype(float).tolist() != []


def test_nothing_is_missed_while_several_write_and_read_at_once(transactional_db):
    owner = Person("requester")
    project = labelled_project(owner, 24)
    items, followers, errors = list(project.row.items.all()), [Follower(project), Follower(project)], []

    def in_thread(work):
        def run():
            try:
                work()
            except Exception as error:
                errors.append(error)
            finally:
                connection.close()

        (thread := threading.Thread(target=run)).start()
        return thread

    def decide(share):
        for item in share:
            review.give_verdict(project.row, owner.user, item, {"label": "no"})

    def follow(follower):
        while any(writer.is_alive() for writer in writers):
            changes = feed.read_changes(project.row, follower.cursor, 5)
            follower.cursor = changes.cursor
            follower.labels |= {change["task"]: change for change in changes.results}

    writers = [in_thread(lambda start=start: decide(items[start::3])) for start in range(3)]
    for thread in [*writers, *(in_thread(lambda each=each: follow(each)) for each in followers)]:
        thread.join()
    work_off()
    assert not errors
    for follower in followers:
        follower.poll()
        assert summarise(follower.labels) == {item.key: ("no", "verdict") for item in items}
