"""What a worker does with a task: see it, then answer it or pass."""

import hashlib
import json
from typing import Any

from django.db import DEFAULT_DB_ALIAS, transaction
from django.db.models import Q
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext as _

from tasks_app.errors import Conflict
from tasks_app.kinds import kind_of
from tasks_app.kinds.base import Kind
from tasks_app.models import Assignment, Item, Project, Task, User
from tasks_app.models.media import PICTURE_COLUMN
from tasks_app.models.runs import COMMIT_DELAY
from tasks_app.services.ops.statements import Select, execute
from tasks_app.services.work import drawing, instructions, queue, steering
from tasks_app.services.work.allowance import has_reached_limit
from tasks_app.services.work.leasing import BudgetSpent, PlaceTaken, check_may_work, take_place
from tasks_app.services.work.suggestions import describe_suggestion

State = Assignment.State

_OWN_ASSIGNMENT = Select(
    """SELECT {} FROM tasks_app_assignment a
    JOIN tasks_app_project p ON p.id = a.project_id
    LEFT JOIN tasks_app_item i ON i.id = (SELECT item_id FROM tasks_app_task WHERE id = a.task_id)
    WHERE a.id = %(id)s AND p.deleted_at IS NULL
    AND %(user)s = (SELECT user_id FROM tasks_app_worker WHERE id = a.worker_id)""",
    a=Assignment,
    p=Project,
    i=Item,
)
_SUBMIT = """UPDATE tasks_app_assignment
    SET state = %(state)s, answer = %(answer)s, submitted_at = %(submitted_at)s, seconds = %(seconds)s,
        instructions_version = %(instructions_version)s
    WHERE id = %(id)s AND state = 'leased' AND expires_at > %(submitted_at)s RETURNING id"""


def describe_items(kind: Kind, items: list[Item], context: dict[str, Any]) -> list[dict[str, Any]]:
    """All that a worker ever learns about items."""
    order = context.get("items")
    shown = []
    for item in sorted(items, key=lambda item: order.index(item.token)) if order else items:
        entry = {"id": item.token, "data": kind.shown_data(item.data), **kind.layout.present(item, context)}
        files = {name: media["type"] for name, media in kind.project.select_shown_files(item.media).items()}
        entry["data"] |= {name: item.get_file_url(name) for name in files}
        entry |= {"files": files, "html": drawing.draw_item(kind.project, item)}
        if PICTURE_COLUMN in files:
            entry["thumbnail"] = item.thumbnail_url
        if suggestion := describe_suggestion(kind, context):
            entry["suggestion"] = suggestion
            entry["html"] += render_to_string("work/_suggestion.html", {"suggestion": suggestion})
        shown.append(entry)
    return shown


def describe_assignment(assignment: Assignment) -> dict[str, Any]:
    assert assignment.expires_at
    is_told = assignment.purpose in (Assignment.Purpose.TRAINING, Assignment.Purpose.TEST)
    return {
        "id": assignment.pk,
        "expires_at": assignment.expires_at,
        # A worker's own clock may be wrong.
        "seconds_left": round(max((assignment.expires_at - timezone.now()).total_seconds(), 0), 1),
        "stage": assignment.purpose if is_told else Assignment.Purpose.WORK,
        "items": describe_leased_items(assignment),
        "settings_version": digest_settings(assignment.project),
        "instructions_version": assignment.instructions_version,
    }


def digest_settings(project: Project) -> str:
    """A few characters that change with what workers are told, so that a page which stays open can notice."""
    told = [project.settings, project.instructions, project.instructions_version, project.amend_minutes]
    return hashlib.sha256(json.dumps(told, sort_keys=True).encode()).hexdigest()[:12]


def describe_leased_items(assignment: Assignment) -> list[dict[str, Any]]:
    return describe_items(kind_of(assignment.project), list_leased_items(assignment), assignment.context)


def list_leased_items(assignment: Assignment) -> list[Item]:
    """The task's items as they were when the lease began, even if one has been removed since."""
    tokens = assignment.context.get("items")
    if assignment.task.item and not tokens:
        return [assignment.task.item]
    members = Item.on_record.filter(entries__task=assignment.task_id).order_by("entries__pk")
    if tokens:
        return sorted((item for item in members if item.token in tokens), key=lambda item: tokens.index(item.token))
    return list(members.filter(Q(removed_at=None) | Q(removed_at__gt=assignment.started_at)))


def get_own_assignment(user: User, assignment_id: int) -> Assignment:
    if not (found := _OWN_ASSIGNMENT.first(id=assignment_id, user=user.pk)):
        raise Assignment.DoesNotExist
    assignment, assignment.project, item = found
    assignment.task = Task.from_db(DEFAULT_DB_ALIAS, ["id", "item_id"], [assignment.task_id, item and item.pk])
    assignment.task.item = item
    return assignment


def choose_instructions_version(assignment: Assignment, stated: int | None) -> int | None:
    """The version that the worker's page says it showed, or else the one that the assignment has."""
    if stated is None:
        return assignment.instructions_version
    instructions.check_version(assignment.project, stated)
    return stated


def submit(assignment: Assignment, given: Any, instructions_version: int | None = None) -> None:
    """Once this returns, the answer is committed. It needs no broker."""
    answer = kind_of(assignment.project).clean_answer(given, assignment.task.item, assignment.context)
    assert assignment.started_at
    now = timezone.now()
    seconds = (now - assignment.started_at).total_seconds()
    changes = {"state": State.SUBMITTED, "answer": answer, "submitted_at": now, "seconds": seconds}
    changes["instructions_version"] = choose_instructions_version(assignment, instructions_version)
    if not execute(_SUBMIT, id=assignment.pk, **changes):
        _submit_late_or_again(assignment, changes)
    if timezone.now() - now > COMMIT_DELAY / 2:
        # A run may have begun, and missed the answer, long after the time that it is stamped with.
        queue.note_new_evidence(assignment.project)
    assignment.answer = answer


def _submit_late_or_again(assignment: Assignment, changes: dict[str, Any]) -> None:
    row = Assignment.objects.filter(pk=assignment.pk)
    if assignment.state not in Assignment.ANSWERED:
        queue.expire_leases(assignment.project)
    if row.filter(state=State.EXPIRED).exists() and not has_reached_limit(assignment.worker):
        check_may_work(assignment.worker)
        try:
            with transaction.atomic():
                take_place(assignment.worker, assignment.task_id)
                if not row.filter(state=State.EXPIRED).update(**changes):
                    raise PlaceTaken
        except (PlaceTaken, BudgetSpent):
            pass
    stored = row.get()
    if stored.answer is not None:
        # A repeat may arrive after its answer was amended, or its option renamed.
        given = [stored.answer, *(each["answer"] for each in stored.earlier_answers or ())]
        if any(kind_of(assignment.project).is_same_answer(changes["answer"], each) for each in given):
            return
        raise Conflict(_("You have already given a different answer to this task."), code="already_answered")
    if stored.state == State.SKIPPED:
        raise Conflict(_("You skipped this task, so it went to someone else."), code="skipped")
    raise Conflict(_("The time for this task ran out, and it has no place left for your answer."), code="too_late")


def get_training_feedback(assignment: Assignment) -> dict[str, Any] | None:
    """After a training task: the right answer, and why. Training items never serve as checks."""
    item, kind = assignment.task.item, kind_of(assignment.project)
    if assignment.purpose != Assignment.Purpose.TRAINING or not item or not item.gold or not item.explanation:
        return None
    expected = kind.correct_gold(item.gold, item.verdict.value if hasattr(item, "verdict") else None)
    right = kind.is_right(assignment.answer, expected)
    # The explanation is of the gold, so it would argue against a verdict that corrects it.
    explanation = item.explanation if kind.follow_options(expected) == kind.follow_options(item.gold) else ""
    told = kind.describe_expected(expected, assignment.answer, item)
    return {"right": right, "expected": told, "explanation": explanation}


def skip(assignment: Assignment, flag: str = "") -> None:
    """The task is not offered to this worker again. A `flag` tells the requester what is wrong with it."""
    if assignment.state in Assignment.ANSWERED:
        raise Conflict(_("You have already answered this task."), code="already_answered")
    row = Assignment.objects.filter(pk=assignment.pk)
    queue.release_places(assignment.project, row.filter(state=State.LEASED), state=State.SKIPPED, flag=flag)
    row.filter(state=State.EXPIRED).update(state=State.SKIPPED, flag=flag)
    steering.ask_for_round(assignment.project)
