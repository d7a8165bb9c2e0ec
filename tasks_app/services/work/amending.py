"""A worker's corrections to their recent answers. Each earlier answer stays on record, and the task is paid once."""

from datetime import timedelta
from typing import Any

from django.utils import timezone
from django.utils.translation import gettext as _

from tasks_app.errors import Conflict
from tasks_app.kinds import kind_of
from tasks_app.models import Assignment, Project, Worker
from tasks_app.services.ops.locking import project_lock
from tasks_app.services.work import answering, queue
from tasks_app.services.work.leasing import check_may_work

RECENT_TASKS = 10
MOST_AMENDMENTS = 10


def list_amendable(project: Project, worker: Worker) -> list[Assignment]:
    """The worker's answers that they may still change, newest first.

    Hidden checks are listed like any other task, or their absence would give them away.
    """
    if not project.amend_minutes:
        return []
    since = timezone.now() - timedelta(minutes=project.amend_minutes)
    own = worker.assignments.answered().filter(participation=worker.participation_id)
    recent = own.filter(submitted_at__gt=since).select_related("project", "task__item")
    return [
        each
        for each in recent.order_by("-submitted_at")[:RECENT_TASKS]
        if each.purpose in (Assignment.Purpose.WORK, Assignment.Purpose.CHECK)
        and not each.reviewed_at
        and not each.is_set_aside
        and count_amendments(each) < MOST_AMENDMENTS
    ]


def count_amendments(assignment: Assignment) -> int:
    return len(assignment.earlier_answers or ())


def describe_answer(assignment: Assignment) -> dict[str, Any]:
    return {
        "id": assignment.pk,
        "answer": kind_of(assignment.project).follow_options(assignment.answer),
        "amendments": count_amendments(assignment),
        "items": answering.describe_leased_items(assignment),
        "settings_version": answering.digest_settings(assignment.project),
    }


def amend(
    assignment: Assignment, given: Any, amendments_seen: int | None = None, instructions_version: int | None = None
) -> Assignment:
    """Put another answer in the place of the present one. With `amendments_seen`, only if no other came between."""
    with project_lock(assignment.project) as project:
        kind, rows = kind_of(project), project.assignments.select_for_update(of=["self"])
        stored = rows.select_related("task__item", "worker").get(pk=assignment.pk)
        answer = kind.clean_answer(given, stored.task.item, stored.context)
        if stored.answer is not None and kind.is_same_answer(stored.answer, answer):
            return stored
        _check_may_amend(project, stored)
        if amendments_seen not in (None, count_amendments(stored)):
            message = _("You have changed this answer elsewhere meanwhile, to: %(answer)s")
            raise Conflict(message % {"answer": kind.describe_own(stored.answer)}, code="stale")
        earlier = {"answer": stored.answer, "replaced_at": timezone.now().isoformat()}
        earlier["instructions_version"] = stored.instructions_version
        stored.instructions_version = answering.choose_instructions_version(stored, instructions_version)
        stored.answer, stored.earlier_answers = answer, [*(stored.earlier_answers or ()), earlier]
        stored.save(update_fields=["answer", "earlier_answers", "instructions_version"])
        queue.note_new_evidence(project)
    return stored


def _check_may_amend(project: Project, assignment: Assignment) -> None:
    if not project.amend_minutes:
        raise Conflict(_("In this project, an answer cannot be changed once it is sent."), code="not_amendable")
    check_may_work(assignment.worker)
    if assignment not in list_amendable(project, assignment.worker):
        raise Conflict(_("This answer can no longer be changed."), code="not_amendable")
