"""Whether any more answers will come."""

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tasks_app.models import Assignment, Project
from tasks_app.models.tasks import WORK_BANDS
from tasks_app.services.work import queue, visibility


class Reason(models.TextChoices):
    TASKS_DONE = "tasks_done", _("Every task has its answers.")
    BUDGET_SPENT = "budget_spent", _("The budget is spent. Raise it in the settings to get more answers.")
    CLOSED = "closed", _("The project was closed with tasks left.")
    BLANK_TASKS = "blank_tasks", _("The tasks that are left have nothing to show.")


def find_why_answers_ended(project: Project) -> Reason | None:
    is_closed, leases = project.state == Project.State.CLOSED, project.assignments.filter(state=Assignment.State.LEASED)
    if not project.is_budget_spent:
        # Nobody comes back for an abandoned check, or a task that was decided or withdrawn meanwhile.
        leases = leases.filter(Q(expires_at__gt=timezone.now()) | Q(task__band__in=WORK_BANDS))
    # Unless the project is closed, a lease that has run out gives its task and its money to the next worker.
    if project.is_draft or (leases.filter(expires_at__gt=timezone.now()) if is_closed else leases).exists():
        return None
    if queue.open_tasks(project).exists() or leases.exists():
        return Reason.BUDGET_SPENT if project.is_budget_spent else Reason.CLOSED if is_closed else None
    if project.stream and not is_closed:
        return Reason.BUDGET_SPENT if project.is_budget_spent else None
    return Reason.BLANK_TASKS if visibility.count_blank_tasks(project) else Reason.TASKS_DONE
