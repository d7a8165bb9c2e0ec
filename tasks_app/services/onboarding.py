"""A new worker's way in: the training round, then the entry test."""

from statistics import fmean

from django.db.models import QuerySet
from django.utils.translation import gettext_noop

from tasks_app.kinds import kind_of
from tasks_app.models import Assignment, Project, Worker


def first_stage(project: Project) -> Worker.Stage:
    return Worker.Stage.TRAINING if project.training else _after_training(project)


def _after_training(project: Project) -> Worker.Stage:
    return Worker.Stage.TEST if project.test_tasks else Worker.Stage.WORK


def end_training(worker: Worker) -> None:
    worker.stage = _after_training(worker.project)
    worker.save(update_fields=["stage"])


def _test_tasks(worker: Worker) -> QuerySet[Assignment]:
    return worker.assignments.filter(purpose=Assignment.Purpose.TEST).exclude(state=Assignment.State.EXPIRED)


def test_goes_on(worker: Worker) -> bool:
    return _test_tasks(worker).count() < worker.project.test_tasks


def mark_test(worker: Worker) -> None:
    """A skipped task counts as wrong, or a worker could pick the easy ones."""
    kind = kind_of(worker.project)
    given = _test_tasks(worker).values_list("answer", "task__item__gold")
    scores = [kind.agreement(answer, gold) if answer else 0 for answer, gold in given if gold]
    worker.stage = Worker.Stage.WORK
    if scores and fmean(scores) < worker.project.pass_mark - 1e-9:
        worker.status, worker.status_reason = (Worker.Status.PAUSED, gettext_noop("The entry test was not passed."))
        worker.save(update_fields=["status", "status_reason"])
    worker.save(update_fields=["stage"])
