"""After a file's first batch, tasks are made right in the queue."""

import pytest

from tasks_app.services.imports import item_import
from tasks_app.services.work import queue
from tests.tasks_app.doing import Person

TABLE = "id,text,gold\na,A,\nb,B,\nc,C,\ngold,G,yes\nblank,,\nd,D,\na,A,\ne,E,\n"


@pytest.fixture(autouse=True)
def short_batches(monkeypatch):
    monkeypatch.setattr(item_import, "ROWS_PER_BATCH", 2)


@pytest.mark.parametrize("breaks_off", [False, True])
def test_each_item_gets_one_task_in_order_and_gold_and_blank_ones_stay_out_of_the_work(owner, monkeypatch, breaks_off):
    project, enqueue, calls = owner.project(test_tasks=1), queue.enqueue_items, []

    def enqueue_and_fail(*arguments):
        enqueue(*arguments)
        calls.append(arguments)
        assert not breaks_off

    monkeypatch.setattr(queue, "enqueue_items", enqueue_and_fail)
    job = project.upload("items", TABLE)
    assert job["state"] == "done" and "add nothing: 1" in " ".join(job["notices"]) and calls
    project.call("post", "publish/")
    assert project.row.tasks.count() == 7 and Person().answer_all(project) == [*"GABCDE"]


def test_an_id_that_comes_again_in_a_later_batch_with_other_contents_refuses_the_file(owner):
    project = owner.project()
    assert "already used" in project.upload("items", TABLE + "c,Other,\n")["error"] and not project.row.items.exists()
