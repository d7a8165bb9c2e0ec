"""Spending a budget without making every lease wait for the project's row.

A large budget is drawn in portions into several purses, and a lease pays from one that nobody else holds.
`Project.budget_used` counts what was drawn, and rises only if there is room. The last answers are paid from the
project's row, once every purse is empty, so `Project.is_budget_spent` is exact.
"""

from django.db import connection
from django.db.models import F, Sum
from django.db.models.functions import Coalesce

from tasks_app.models import Project, Purse
from tasks_app.services.ops.statements import execute

PURSES = 32
MOST_IN_PURSE = 50

_PAY_FROM_PROJECT = """UPDATE tasks_app_project SET budget_used = budget_used + 1
    WHERE id = %(id)s AND (budget IS NULL OR budget_used < budget) RETURNING id"""
_PAY_FROM_PURSE = """UPDATE tasks_app_purse SET answers = answers - 1 WHERE id = (
    SELECT id FROM tasks_app_purse WHERE project_id = %(id)s AND answers > 0 ORDER BY {} LIMIT 1 FOR NO KEY UPDATE {}
) RETURNING id"""
# The fullest first, so that none runs out long before the others.
_PAY_AT_ONCE = _PAY_FROM_PURSE.format("answers DESC", "SKIP LOCKED")
_PAY_IN_TURN = _PAY_FROM_PURSE.format("id", "")
_LOCK_PROJECT = "SELECT budget - budget_used FROM tasks_app_project WHERE id = %(id)s FOR NO KEY UPDATE"


class BudgetSpent(Exception):
    pass


class MustWait(Exception):
    """No row was free. Roll back before trying with `may_wait`: the search may have locked some that are of no use."""


def pay_for_answer(project: Project, may_wait: bool) -> None:
    """Call it first in a transaction. Only with `may_wait` can it need the project's lock for a large budget."""
    if project.budget is None:
        return
    if not connection.features.has_select_for_update_skip_locked:  # SQLite's writers take turns anyway.
        _pay_from_project(project)
    elif may_wait:
        _pay_in_turn(project)
    elif not (execute(_PAY_AT_ONCE if _size_purse(project.budget) else _PAY_FROM_PROJECT, id=project.pk)):
        raise MustWait


def _size_purse(undrawn: int) -> int:
    """Half of the budget at most goes into the purses, so its end stays on the project's row."""
    return min(max(undrawn, 0) // (2 * PURSES), MOST_IN_PURSE)


def _pay_from_project(project: Project) -> None:
    if not execute(_PAY_FROM_PROJECT, id=project.pk):
        raise BudgetSpent


def _pay_in_turn(project: Project) -> None:
    (undrawn,) = execute(_LOCK_PROJECT, id=project.pk) or (None,)
    if execute(_PAY_IN_TURN, id=project.pk):
        return
    _pay_from_project(project)
    if portion := _size_purse(undrawn or 0):
        refilled = project.purses.update(answers=F("answers") + portion)
        refilled = refilled or len(
            Purse.objects.bulk_create(Purse(project=project, answers=portion) for _ in range(PURSES))
        )
        Project.objects.filter(pk=project.pk).update(budget_used=F("budget_used") + portion * refilled)


def recount(project: Project) -> None:
    """Set `budget_used` from the answers, in memory. Needs the project's lock."""
    # This waits for the leases that are paying from them, so the count sees those.
    project.purses.update(answers=0)
    project.budget_used = project.assignments.paid_for().count() if project.budget is not None else 0


def count_used(project: Project) -> int:
    """Paid answers plus leases."""
    if not project.budget or not _size_purse(project.budget):
        return project.budget_used
    used = Project.objects.filter(pk=project.pk).annotate(used=F("budget_used") - Coalesce(Sum("purses__answers"), 0))
    return used.values_list("used", flat=True).get()


def count_left(project: Project) -> int | None:
    """None without a budget."""
    return None if project.budget is None else max(project.budget - count_used(project), 0)
