"""Whether a project has finished: no more answers will come, and the labels include them all."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tasks_app.kinds import kind_of
from tasks_app.models import Assignment, Job, ModelWorker, Project
from tasks_app.services.results.coverage import measure_coverage
from tasks_app.services.work import queue, visibility


class Reason(models.TextChoices):
    TASKS_DONE = "tasks_done", _("Every task has its answers.")
    BUDGET_SPENT = "budget_spent", _("The budget is spent. Raise it in the settings to get more answers.")
    CLOSED = "closed", _("The project was closed with tasks left.")
    BLANK_TASKS = "blank_tasks", _("The tasks that are left have nothing to show.")


def find_why_finished(project: Project) -> Reason | None:
    if not _find_why_answers_ended(project) or project.model_workers.filter(state=ModelWorker.State.RUNNING).exists():
        return None
    if measure_coverage(project, project.runs.succeeded().first()).labels_behind or _may_get_tasks(project):
        return None
    # Asked again, since a job that has just ended may have opened tasks.
    return _find_why_answers_ended(Project.objects.get(pk=project.pk))


def _find_why_answers_ended(project: Project) -> Reason | None:
    is_closed, leases = project.state == Project.State.CLOSED, project.assignments.filter(state=Assignment.State.LEASED)
    # Unless the project is closed, a lease that has run out gives its task and its money to the next worker.
    if project.is_draft or (leases.filter(expires_at__gt=timezone.now()) if is_closed else leases).exists():
        return None
    if queue.open_tasks(project).exists() or leases.exists():
        return Reason.BUDGET_SPENT if project.is_budget_spent else Reason.CLOSED if is_closed else None
    if project.stream and not is_closed:
        return Reason.BUDGET_SPENT if project.is_budget_spent else None
    return Reason.BLANK_TASKS if visibility.count_blank_tasks(project) else Reason.TASKS_DONE


def _may_get_tasks(project: Project) -> bool:
    """An import brings tasks, and an adaptive project's run reopens some just after it has shown its labels."""
    changes_tasks = Q(run=None) & ~Q(handler="write_export")
    if kind_of(project).layout.is_steered:
        changes_tasks |= Q(run__finished_at__isnull=False)
    return project.embeddings_due or project.jobs.filter(changes_tasks, state__in=Job.UNFINISHED).exists()


def get_run_error(project: Project) -> str:
    """Why the latest automatic run failed, if it did. The project cannot finish until a run succeeds."""
    latest = project.runs.order_by("-pk").values_list("automatic", "job__state", "job__error").first()
    return latest[2] if latest and latest[:2] == (True, Job.State.FAILED) else ""
