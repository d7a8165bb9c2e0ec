"""Whether a worker may still take tasks, by their groups and qualifications.

Asking costs queries, so a lease asks only while `Worker.access_in_doubt` is set. It is set when someone joins, and by
whatever may take their access away. A check that passes clears it.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from tasks_app.errors import Denied
from tasks_app.models import Assignment, Project, ProjectQualification, Qualification, User, Worker
from tasks_app.services.work import queue

Use = ProjectQualification.Use
MOST_PLACES_NAMED = 3


def list_missing(project: Project, user: User) -> list[Qualification]:
    """What the project requires and the user lacks. Its managers need nothing, and Prolific screens its own guests."""
    if user.is_guest:
        return []
    held = user.qualifications.filter(withdrawn_at=None).values("qualification")
    required = Qualification.objects.filter(uses__project=project, uses__use=Use.REQUIRED)
    missing = list(required.exclude(pk__in=held).select_related("owner").order_by("name"))
    return [] if missing and project.is_managed_by(user) else missing


def list_places_to_earn(qualification: Qualification, user: User) -> list[Project]:
    """The open projects whose entry test the user could still take for it."""
    if user.qualifications.filter(qualification=qualification).exists():  # It was withdrawn.
        return []
    granting = Project.objects.worked_by(user).filter(
        pk__in=qualification.uses.filter(use=Use.GRANTED).values("project"), state=Project.State.OPEN, test_tasks__gt=0
    )
    past_the_test = user.workers.exclude(status=Worker.Status.ACTIVE) | user.workers.filter(stage=Worker.Stage.WORK)
    return list(granting.exclude(pk__in=past_the_test.values("project")).order_by("-pk")[:MOST_PLACES_NAMED])


def check_qualified(project: Project, user: User) -> None:
    if missing := list_missing(project, user):
        raise Denied(" ".join(_explain_missing(each, user) for each in missing), code="not_qualified")


def _explain_missing(qualification: Qualification, user: User) -> str:
    if places := list_places_to_earn(qualification, user):
        message = _("You need the qualification “%(name)s”. Earn it by passing the entry test of: %(projects)s.")
        return message % {"name": qualification.name, "projects": ", ".join(each.title for each in places)}
    message = _("You need the qualification “%(name)s”. Ask %(owner)s about it.")
    return message % {"name": qualification.name, "owner": qualification.owner.username}


def check_access(worker: Worker) -> None:
    """Raise `Denied`, saying why, if the worker's access is in doubt and they turn out to have none."""
    if not worker.access_in_doubt or not (user := worker.user):
        return
    project, row = worker.project, Worker.objects.filter(pk=worker.pk)
    with transaction.atomic():
        # First, so that a withdrawal either waits for this row or is seen by the checks. A refusal undoes it.
        row.update(access_in_doubt=False)
        if worker.through_team and not Project.objects.worked_by(user).filter(pk=project.pk).exists():
            message = _("You no longer have access to this project. Your answers and earnings are kept.")
            raise Denied(message, code="no_access")
        check_qualified(project, user)
        if worker.through_team and project.access == Project.Access.OPEN:
            row.update(through_team=False)  # Like anyone who joins while it is open to all.
    worker.access_in_doubt = False


@contextmanager
def withdrawing(workers: QuerySet[Worker]) -> Iterator[None]:
    """A transaction for a change that may cost these workers their access. Those who lose it give their task back.

    `workers` is read after the change, so it must not rest on rows that the change deletes.
    """
    accounts = workers.filter(origin=Worker.Origin.ACCOUNT, user__isnull=False)
    with transaction.atomic():
        yield
        accounts.update(access_in_doubt=True)
    # Again, for those who joined while the change could not yet be seen.
    accounts.filter(access_in_doubt=False).update(access_in_doubt=True)
    leases = Assignment.objects.filter(worker=OuterRef("pk"), state=Assignment.State.LEASED)
    for worker in accounts.filter(Exists(leases)).select_related("project", "user"):
        try:
            check_access(worker)
        except Denied:
            queue.end_lease(worker)
