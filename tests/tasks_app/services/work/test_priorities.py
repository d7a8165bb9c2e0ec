"""Streams, and the order in which their items go out."""

import pytest

from tests.tasks_app.doing import Person, run_out


def add(project, **priorities):
    return project.add([{"id": key, "data": {"text": key}, "priority": each} for key, each in priorities.items()])


@pytest.fixture
def stream(owner):
    project = owner.project(stream=True, answers_per_task=2)
    project.call("post", "publish/")
    return project


def test_a_stream_opens_empty_keeps_its_workers_and_finishes_only_when_closed(stream):
    worker = Person()
    waiting = worker.send("post", f"{stream.path}next/")
    assert waiting.status_code == 204 and waiting["Retry-After"]
    add(stream, a=0)
    assert worker.answer_all(stream) == Person().answer_all(stream) == ["a"]
    stream.infer()
    assert not stream.call("get", "dashboard/")["finished"]
    stream.call("post", "close/")
    assert stream.call("get", "dashboard/")["finished_because"] == "tasks_done"


def test_higher_priorities_go_first_also_when_they_come_late(stream):
    worker = Person()
    add(stream, low=-5, first=None, second=0, high=10)
    for expected in ("high", "first"):
        lease = worker.next(stream)
        assert lease["items"][0]["data"] == {"text": expected}
        worker.submit(lease)
    add(stream, later=0, urgent=100, also_high=10)
    assert worker.answer_all(stream) == ["urgent", "also_high", "second", "later", "low"]


def test_a_changed_priority_moves_the_item_and_keeps_its_answers(stream):
    add(stream, a=0, b=0, c=0, d=3)
    Person().answer_all(stream)
    changed = stream.call("patch", f"items/{stream.item('c')['number']}/", {"priority": 7})
    assert changed["priority"] == 7
    update = [{"id": "d", "data": {"text": "d"}, "priority": -1}]
    stream.owner.finished(stream.send("post", "items/?on_conflict=update", update))
    assert Person().answer_all(stream) == ["c", "a", "b", "d"]
    assert len(stream.table("answers")) == 8


def test_a_task_keeps_its_priority_when_its_lease_runs_out(stream):
    stream.call("patch", "", {"answers_per_task": 1})
    add(stream, a=0, b=1, c=2)
    leases = [Person().next(stream) for _worker in range(3)]
    for lease in leases:
        run_out(lease)
    assert Person().answer_all(stream) == ["c", "b", "a"]


def test_a_spreadsheet_s_column_is_read_as_people_write_it_and_can_be_changed(stream):
    job = stream.upload("items", "text;Priority;rank\na;soon;3\nb;High;2\nc;5,0;1\nd; low ;4\n")
    assert any("“soon” counts as 0" in notice for notice in job["notices"])
    assert Person().answer_all(stream) == ["c", "b", "a", "d"]
    stream.call("patch", "", {"priority_column": "rank", "answers_per_task": 3})
    assert Person().answer_all(stream) == ["d", "a", "b", "c"]
    stream.call("patch", "", {"priority_column": ""})
    assert Person().answer_all(stream) == ["a", "b", "c", "d"]


def test_an_entry_test_comes_first_whatever_the_priority_of_its_gold(stream):
    stream.call("patch", "", {"test_tasks": 1})
    stream.add([{"id": "gold", "data": {"text": "gold"}, "gold": "yes", "priority": -9}])
    add(stream, work=9)
    assert Person().answer_all(stream) == ["gold", "work"]


def test_a_stream_s_doubtful_items_do_not_wait_behind_the_fresh_ones(stream):
    stream.call("patch", "", {"adaptive": True, "least_answers": 2, "answers_per_task": 3})
    add(stream, disputed=0)
    for label in ("yes", "no"):
        Person().answer_all(stream, lambda item, label=label: {"label": label})
    add(stream, fresh=0)
    stream.infer()
    assert Person().answer_all(stream) == ["disputed", "fresh"]
