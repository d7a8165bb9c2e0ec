"""Whether a project has finished: no more answers will come, and the labels include them all."""

from django.db.models import Q

from tasks_app.kinds import kind_of
from tasks_app.models import Job, ModelWorker, Project
from tasks_app.services.results.coverage import are_labels_behind
from tasks_app.services.results.ending import Reason, find_why_answers_ended


def find_why_finished(project: Project) -> Reason | None:
    if not find_why_answers_ended(project) or project.model_workers.filter(state=ModelWorker.State.RUNNING).exists():
        return None
    run = project.runs.succeeded().defer("summary").first()
    if (run and run.full_run_due) or are_labels_behind(project, run) or _may_get_tasks(project):
        return None
    # Asked again, since a job that has just ended may have opened tasks.
    return find_why_answers_ended(Project.objects.get(pk=project.pk))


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
