"""What a worker does with a task: see it, then answer it or pass."""

from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from tasks_app.errors import Conflict
from tasks_app.kinds import kind_of
from tasks_app.kinds.base import Kind
from tasks_app.models import Assignment, Item, User
from tasks_app.services import queue
from tasks_app.services.leasing import BudgetSpent, PlaceTaken, check_may_work, reached_limit, take_place

State = Assignment.State


def shown_items(kind: Kind, items: list[Item], context: dict[str, Any]) -> list[dict[str, Any]]:
    """All that a worker ever learns about items."""
    order = context.get("items")
    shown = []
    for item in sorted(items, key=lambda item: order.index(item.token)) if order else items:
        entry = {"id": item.token, "data": kind.shown_data(item.data), **kind.present(item, context)}
        if item.image and "image" in kind.project.shown_columns:
            entry["data"]["image"], entry["thumbnail"] = item.image_url, item.thumbnail_url
        shown.append(entry)
    return shown


def presented(assignment: Assignment) -> dict[str, Any]:
    assert assignment.expires_at
    is_told = assignment.purpose in (Assignment.Purpose.TRAINING, Assignment.Purpose.TEST)
    return {
        "id": assignment.pk,
        "expires_at": assignment.expires_at,
        # A worker's own clock may be wrong.
        "seconds_left": round(max((assignment.expires_at - timezone.now()).total_seconds(), 0), 1),
        "stage": assignment.purpose if is_told else Assignment.Purpose.WORK,
        "items": shown_items(kind_of(assignment.project), assignment.task.items, assignment.context),
    }


def own_assignment(user: User, assignment_id: int) -> Assignment:
    assignments = Assignment.objects.select_related("project", "worker", "task__item")
    assignment = assignments.get(pk=assignment_id, worker__user=user, project__deleted_at=None)
    assignment.worker.project = assignment.project
    return assignment


def submit(assignment: Assignment, given: Any) -> None:
    """Once this returns, the answer is committed. It needs no broker."""
    answer = kind_of(assignment.project).clean_answer(given, assignment.task.item, assignment.context)
    assert assignment.started_at
    now, row = timezone.now(), Assignment.objects.filter(pk=assignment.pk)
    seconds = (now - assignment.started_at).total_seconds()
    changes = {"state": State.SUBMITTED, "answer": answer, "submitted_at": now, "seconds": seconds}
    if not row.filter(state=State.LEASED, expires_at__gt=now).update(**changes):
        _submit_late_or_again(assignment, changes)
    assignment.answer = answer


def _submit_late_or_again(assignment: Assignment, changes: dict[str, Any]) -> None:
    row = Assignment.objects.filter(pk=assignment.pk)
    if assignment.state not in Assignment.ANSWERED:
        queue.expire_leases(assignment.project)
    if row.filter(state=State.EXPIRED).exists() and not reached_limit(assignment.worker):
        check_may_work(assignment.worker)
        try:
            with transaction.atomic():
                take_place(assignment.worker, assignment.task_id)
                if not row.filter(state=State.EXPIRED).update(**changes):
                    raise PlaceTaken
        except (PlaceTaken, BudgetSpent):
            pass
    stored = row.get()
    if stored.answer == changes["answer"]:
        return
    if stored.answer is not None:
        raise Conflict(_("You have already given a different answer to this task."), code="already_answered")
    if stored.state == State.SKIPPED:
        raise Conflict(_("You skipped this task, so it went to someone else."), code="skipped")
    raise Conflict(_("The time for this task ran out, and it has no place left for your answer."), code="too_late")


def feedback(assignment: Assignment) -> dict[str, Any] | None:
    """After a training task: the right answer, and why. Training items never serve as checks."""
    item, kind = assignment.task.item, kind_of(assignment.project)
    if assignment.purpose != Assignment.Purpose.TRAINING or not item or not item.gold or not item.explanation:
        return None
    right = kind.agreement(assignment.answer, item.gold) >= assignment.project.pass_mark
    return {"right": right, "expected": kind.describe(item.gold), "explanation": item.explanation}


def skip(assignment: Assignment, flag: str = "") -> None:
    """The task is not offered to this worker again. A `flag` tells the requester what is wrong with it."""
    if assignment.state in Assignment.ANSWERED:
        raise Conflict(_("You have already answered this task."), code="already_answered")
    row = Assignment.objects.filter(pk=assignment.pk)
    queue.release(assignment.project, row.filter(state=State.LEASED), state=State.SKIPPED, flag=flag)
    row.filter(state=State.EXPIRED).update(state=State.SKIPPED, flag=flag)
