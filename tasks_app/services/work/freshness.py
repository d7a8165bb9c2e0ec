"""Which projects have evidence that no run has seen."""

from datetime import datetime

from django.db.models import F, OuterRef, Q, QuerySet, Subquery

from tasks_app.models import Assignment, Project, Run
from tasks_app.models.runs import COMMIT_DELAY


def with_new_evidence(projects: QuerySet[Project], runs: QuerySet[Run]) -> QuerySet[Project]:
    """Those of the projects that have changed since the first of their `runs`. It takes one query for any number."""
    own_runs = runs.filter(project=OuterRef("pk"))
    # With the order, PostgreSQL must use the index. For EXISTS it would expect any project to be like the largest,
    # and read the whole table for each of the others.
    answers = Assignment.objects.filter(project=OuterRef("pk")).order_by("submitted_at")
    projects = projects.alias(
        run_started_at=Subquery(own_runs.values("started_at")[:1]),
        run_revision=Subquery(own_runs.values("revision")[:1]),
        any_answer=Subquery(answers.in_force().values("project")[:1]),
    )
    newer = answers.filter(is_recent(OuterRef("run_started_at")))
    projects = projects.alias(newer=Subquery(newer.values("project")[:1]))
    lacks_a_first_run = Q(run_started_at=None, any_answer__isnull=False)
    has_changed = Q(run_started_at__isnull=False) & (~Q(revision=F("run_revision")) | Q(newer__isnull=False))
    return projects.filter(lacks_a_first_run | has_changed)


def has_new_evidence(project: Project) -> bool:
    return with_new_evidence(Project.objects.filter(pk=project.pk), Run.objects.succeeded()).exists()


def is_recent(start: datetime | OuterRef) -> Q:
    """Whether a run that started then may have missed the answer."""
    return Q(submitted_at__gt=start - COMMIT_DELAY, expires_at__isnull=False)


def list_recent_answers(run: Run) -> QuerySet[Assignment]:
    """The answers in force that the run may have missed."""
    assert run.started_at
    return Assignment.objects.in_force().filter(is_recent(run.started_at), project=run.project_id)


def count_older_answers(run: Run, previous: Run | None = None) -> int:
    """For `Run.older_answers`. An earlier run under the same revision saves counting them all."""
    assert run.started_at
    answers = list_recent_answers(previous) if previous else run.project.assignments.in_force()
    return ((previous and previous.older_answers) or 0) + answers.exclude(is_recent(run.started_at)).count()


def count_answers(project: Project, run: Run | None) -> int:
    """The answers in force. Under one revision they are only ever added, so a large run's count can be built on."""
    if run and run.older_answers is not None:
        count = run.older_answers + list_recent_answers(run).count()
        if Project.objects.filter(pk=project.pk, revision=run.revision).exists():
            return count
    return project.assignments.in_force().count()
