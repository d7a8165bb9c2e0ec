"""Approving and rejecting answers. An approval earns the reward, and is final."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from tasks_app.errors import Invalid, Stale
from tasks_app.exchange.errors import excerpt
from tasks_app.kinds import kind_of
from tasks_app.models import Assignment, Project, User, Worker
from tasks_app.services.ops import audit
from tasks_app.services.ops.bulk import as_sql_list, id_batches
from tasks_app.services.ops.deletion import before_purge, list_deleted
from tasks_app.services.ops.housekeeping import chore
from tasks_app.services.ops.locking import project_lock
from tasks_app.services.people import ledger, subtotals
from tasks_app.services.work import queue

State = Assignment.State
APPROVED = audit.declare("answers approved", gettext_lazy("Approved answers: %(count)s."))
REJECTED = audit.declare("answers rejected", gettext_lazy("Rejected answers: %(count)s. The reason: %(reason)s"))
_BY_HAND = gettext_noop("Answer approved")


def select(
    project: Project, answers: Sequence[int] | None, worker: int | None, include_excluded: bool = False
) -> QuerySet[Assignment]:
    """The answers that await a decision: those listed, one worker's, or those of everyone who is not excluded."""
    chosen = project.assignments.visible().filter(state=State.SUBMITTED, reviewed_at=None)
    if answers is not None:
        return chosen.filter(pk__in=answers)
    if worker is not None:
        return chosen.filter(worker=worker)
    undecided = project.assignments.undecided()
    return undecided if include_excluded else undecided.exclude(worker__status=Worker.Status.EXCLUDED)


def check_not_amended(project: Project, answers: QuerySet[Assignment], seen_at: datetime) -> None:
    """Refuse a decision on answers that their worker has changed since the requester saw them."""
    kind, message, changes = kind_of(project), _("%(label)s: was “%(old)s”, is now “%(new)s”."), []
    amended: Any = answers.filter(earlier_answers__isnull=False).values_list("answer", "earlier_answers")
    for answer, earlier in amended:
        if since := [each["answer"] for each in earlier if datetime.fromisoformat(each["replaced_at"]) > seen_at]:
            old, new = (excerpt(kind.describe(each)) for each in (since[0], answer))
            changes.append(message % {"label": _("Answer"), "old": old, "new": new})
    if changes:
        raise Stale(changes)


def count_waiting(project: Project, status: str) -> int:
    """Count the undecided answers of the workers who have this status."""
    return project.assignments.undecided().filter(worker__status=status).count()


def approve(project: Project, actor: User | None, answers: QuerySet[Assignment], reason: str = _BY_HAND) -> int:
    """Approve those of the answers that are still undecided, and enter their rewards in the ledger."""
    approved, undecided = 0, answers.filter(state=State.SUBMITTED, reviewed_at=None)
    for ids in id_batches(undecided):
        with project_lock(project) as current:
            # Read again under the lock: another request may have decided some meanwhile.
            still_undecided = list(undecided.filter(pk__in=as_sql_list(ids)).values_list("pk", flat=True))
            batch = Assignment.objects.filter(pk__in=as_sql_list(still_undecided))
            with subtotals.deciding(current, still_undecided):
                approved += batch.update(reviewed_at=timezone.now())
            ledger.enter_earnings(current, actor, batch, reason)
    if approved:
        audit.record(APPROVED, actor, project, count=approved)
        subtotals.carry_forward(project)
    return approved


def reject(project: Project, actor: User, answers: QuerySet[Assignment], reason: str) -> int:
    """Their tasks reopen for others. The worker sees the reason."""
    if not reason.strip():
        raise Invalid(_("Give the worker a reason."), field="reason")
    changes = {"state": State.REJECTED, "reviewed_at": timezone.now(), "rejection_reason": reason.strip()}
    rejected = 0
    for ids in id_batches(answers):
        with project_lock(project), subtotals.deciding(project, ids):
            rejected += queue.release_places(project, answers.filter(pk__in=ids), **changes)
            queue.note_new_evidence(project)
    if rejected:
        audit.record(REJECTED, actor, project, count=rejected, reason=reason)
    return rejected


@chore(every_seconds=60)
def approve_due() -> None:
    """Approve the answers whose time has come, even in a deleted project. A worker on hold waits for a person."""
    waiting = Assignment.objects.undecided().filter(worker__status=Worker.Status.ACTIVE)
    projects = (Project.objects.live() | list_deleted()).filter(approve_after_hours__isnull=False)
    # With the order, PostgreSQL looks at one answer of each project. For EXISTS it would read them all.
    oldest = waiting.filter(project=OuterRef("pk")).order_by("submitted_at").values("project")[:1]
    for project in projects.alias(oldest=Subquery(oldest)).filter(oldest__isnull=False):
        due = timezone.now() - timedelta(hours=project.approve_after_hours or 0)
        reason = gettext_noop("Answer approved automatically")
        approve(project, None, waiting.filter(project=project, submitted_at__lte=due), reason)


@before_purge
def approve_undecided(project: Project) -> None:
    """Deleting a project is no way round paying for it."""
    reason = gettext_noop("Answer approved, because its project was deleted")
    approve(project, None, select(project, None, None), reason)
