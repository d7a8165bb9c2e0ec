"""Leases that are granted at the same time: none waits for another, and together they spend exactly the budget."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.db import connection

from tasks_app.services.work import budget, leasing
from tests.tasks_app.doing import Person

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def few_purses(monkeypatch):
    monkeypatch.setattr(budget, "PURSES", 3)


def at_once(work, workers):
    def run(worker):
        try:
            return work(worker)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(workers)) as pool:
        return list(pool.map(run, workers))


def test_a_crowd_spends_the_whole_budget_and_no_more():
    project = Person("requester").project(20, budget=31)
    at_once(lambda worker: worker.answer_all(project), [Person() for _ in range(4)])
    assert len(project.table("answers")) == budget.count_used(project.row) == 31 and project.row.is_budget_spent


def test_what_lies_in_purses_is_not_used_and_goes_back_when_the_budget_is_lowered():
    project, worker = Person("requester").project(9, budget=60), Person()
    worker.submit(worker.next(project))
    assert budget.count_used(project.row) == project.call("get", "dashboard/")["budget_used"] == 1
    project.call("patch", "", {"budget": 7})
    worker.answer_all(project)
    assert len(project.table("answers")) == 7


@pytest.mark.services
@pytest.mark.parametrize("fields", [{}, {"budget": 60}])
def test_two_leases_can_be_uncommitted_at_once(monkeypatch, fields):
    project, both_hold_their_rows = Person("requester").project(3, **fields), Barrier(2, timeout=20)
    Person().next(project)
    insert_one = leasing.insert_one
    monkeypatch.setattr(leasing, "insert_one", lambda row: (insert_one(row), both_hold_their_rows.wait()))
    assert all(at_once(lambda worker: worker.next(project), [Person(), Person()]))
    assert list(project.row.tasks.order_by("pk").values_list("taken", flat=True)) == [2, 1, 0]
