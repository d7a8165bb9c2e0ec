"""A new worker's way in: the training round, then the entry test."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from statistics import fmean
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from tasks_app.kinds import kind_of
from tasks_app.kinds.base import Kind
from tasks_app.models import (
    Assignment,
    HeldQualification,
    Item,
    Project,
    ProjectQualification,
    Qualification,
    User,
    Worker,
)
from tasks_app.models.workers import TEST_FAILED
from tasks_app.services.ops import audit
from tasks_app.services.ops.bulk import as_sql_list

TEST_UNMARKED = gettext_noop(
    "Too many tasks of the entry test were reported for it to be marked. The requester will look at the reports."
)
STOPPED_BY_TEST = audit.declare("test not passed", gettext_lazy("Paused %(worker)s after the entry test."))
EARNED = audit.declare(
    "qualification earned", gettext_lazy("%(worker)s passed the entry test, and earned “%(qualification)s”.")
)
REMARKED = audit.declare(
    "test marked again", gettext_lazy("Lifted the pause of %(worker)s: a correction changed their entry test's mark.")
)


@dataclass(frozen=True)
class Marks:
    """A worker's entry test so far."""

    scores: list[float]
    reports: int
    """Tasks that they reported as faulty. These are not marked, and others take their place."""

    def is_complete(self, project: Project) -> bool:
        """Reports end the test too, or a worker could go through all the gold for the easy items."""
        return len(self.scores) >= project.test_tasks or self.reports > project.test_tasks

    def is_failing(self, project: Project) -> bool:
        return bool(self.scores) and fmean(self.scores) < project.pass_mark - 1e-9

    def is_passing(self, project: Project) -> bool:
        return len(self.scores) >= max(self.reports, 1) and not self.is_failing(project)


def get_first_stage(project: Project) -> Worker.Stage:
    return Worker.Stage.TRAINING if project.training else Worker.Stage.TEST


def mark_test(worker: Worker) -> Marks:
    """Mark against the gold as verdicts have corrected it. A task that was skipped without a report is wrong."""
    return _mark(kind_of(worker.project), _list_test_answers(worker.assignments.all()))


def _list_test_answers(assignments: QuerySet[Assignment]) -> Any:
    tasks = assignments.filter(purpose=Assignment.Purpose.TEST, task__item__gold__isnull=False)
    given = tasks.exclude(state__in=[Assignment.State.EXPIRED, Assignment.State.LEASED])
    return given.values_list("worker__user", "answer", "flag", "task__item__gold", "task__item__verdict__value")


def _mark(kind: Kind, test_answers: Iterable[tuple[Any, ...]]) -> Marks:
    scores, reports = [], 0
    for _user, answer, flag, gold, verdict in test_answers:
        if flag:
            reports += 1
        else:
            scores.append(kind.agreement(answer, kind.correct_gold(gold, verdict)) if answer else 0)
    return Marks(scores, reports)


def finish_test(worker: Worker, marks: Marks) -> None:
    """End the worker's test, and pause them unless they passed it."""
    reason = ""
    if marks.reports > len(marks.scores):
        reason = TEST_UNMARKED
    elif marks.is_failing(worker.project):
        reason = TEST_FAILED
    pause = {"status": Worker.Status.PAUSED, "status_reason": reason} if reason else {}
    with transaction.atomic():
        active = Worker.objects.filter(pk=worker.pk, status=Worker.Status.ACTIVE)
        has_ended = active.update(stage=Worker.Stage.WORK, **pause)
        if has_ended and pause:
            audit.record(STOPPED_BY_TEST, None, worker.project, worker=worker.pk)
        elif has_ended and marks.is_passing(worker.project):
            _grant_qualifications(worker)
    worker.refresh_from_db(fields=["stage", "status", "status_reason"])


def _grant_qualifications(worker: Worker) -> None:
    if worker.origin != Worker.Origin.ACCOUNT or not worker.user_id:
        return
    granted = worker.project.qualifications.filter(use=ProjectQualification.Use.GRANTED)
    for each in granted.select_related("qualification"):
        if grant_earned(worker.project, each.qualification, [worker.user_id]):
            audit.record(EARNED, None, worker.project, worker=worker.pk, qualification=each.qualification.name)


def grant_earned(project: Project, qualification: Qualification, user_ids: list[int]) -> int:
    """Grant it to those who have never had it, and count them."""
    known = set(qualification.holders.filter(user__in=as_sql_list(user_ids)).values_list("user", flat=True))
    new = [
        HeldQualification(qualification=qualification, user_id=pk, earned_in=project)
        for pk in user_ids
        if pk not in known
    ]
    return len(HeldQualification.objects.bulk_create(new, ignore_conflicts=True))


def list_passed(project: Project, workers: QuerySet[Worker]) -> list[int]:
    """The user ids of those whose finished entry test passes today. Being reinstated after failing is no pass."""
    finished = workers.filter(origin=Worker.Origin.ACCOUNT, user__isnull=False, stage=Worker.Stage.WORK)
    given = project.assignments.filter(worker__in=finished.exclude(status=Worker.Status.EXCLUDED))
    kind, rows = kind_of(project), _list_test_answers(given).order_by("worker").iterator()
    return [user for user, own in groupby(rows, itemgetter(0)) if _mark(kind, own).is_passing(project)]


def mark_tests_again(item: Item, actor: User | None) -> None:
    """After a change to the item's gold or verdict, let in those who failed the entry test by the old answer."""
    tested = Assignment.objects.filter(task__item=item, purpose=Assignment.Purpose.TEST).values("worker")
    mark_failed_tests_again(item.project.workers.filter(pk__in=tested), actor)


def mark_failed_tests_again(workers: QuerySet[Worker], actor: User | None) -> None:
    """Let in those of the workers who failed, and now pass. Nobody who has passed is turned away afterwards."""
    failed = workers.filter(status=Worker.Status.PAUSED, status_reason=TEST_FAILED)
    for worker in failed:
        if not mark_test(worker).is_failing(worker.project):
            # Back in the test, they get another task in the place of one that has lost its gold.
            failed.filter(pk=worker.pk).update(status=Worker.Status.ACTIVE, status_reason="", stage=Worker.Stage.TEST)
            audit.record(REMARKED, actor, worker.project, worker=worker.pk)


def list_warnings(project: Project) -> list[str]:
    """Say so if the entry test lacks the gold that it needs."""
    if not project.test_tasks or not project.items.visible().exists():
        return []
    if not kind_of(project).layout.has_checks:
        return [_("Tasks of this kind have no known answer, so there is no entry test.")]
    count = project.items.visible().filter(gold__isnull=False, explanation="")[: project.test_tasks].count()
    if not count:
        return [_("There is no entry test yet: it needs gold items without an explanation. Anyone can start.")]
    message = _("The entry test has only %(count)d of its %(wanted)d tasks. Add gold items without an explanation.")
    return [message % {"count": count, "wanted": project.test_tasks}] if count < project.test_tasks else []
