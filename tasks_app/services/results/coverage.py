"""How far a run's labels cover a project's items and answers, and waiting until they cover all the answers."""

from dataclasses import dataclass
from time import monotonic, sleep

from django.db.models import Exists, OuterRef
from django.utils.translation import gettext as _

from tasks_app.errors import Conflict, Unavailable
from tasks_app.kinds import kind_of
from tasks_app.models import Job, Label, Project, Run
from tasks_app.services.results.partial_runs import PROVISIONAL
from tasks_app.services.results.runs import start_automatic_run
from tasks_app.services.work.freshness import count_answers

LONGEST_WAIT_SECONDS = 30


@dataclass(frozen=True)
class Coverage:
    items: int
    unlabelled: int
    answers: int
    """Those in force."""
    answers_in_labels: int
    labels_behind: bool

    def notices(self) -> list[str]:
        notices = []
        if self.answers != self.answers_in_labels:
            message = _("The labels are behind: they rest on %(answers_in_labels)d answers, and there are %(answers)d.")
            notices.append(message % vars(self))
        elif self.labels_behind:
            notices.append(_("The labels are behind: the project has changed since they were inferred."))
        if self.unlabelled:
            notices.append(_("Items without a label: %(unlabelled)d of %(items)d.") % vars(self))
        return notices


@dataclass(frozen=True)
class ProvisionalCoverage(Coverage):
    """Some of the labels are a partial run's."""

    labels_provisional: bool = True

    def notices(self) -> list[str]:
        return [str(PROVISIONAL), *super().notices()]


def measure_coverage(project: Project, run: Run | None) -> Coverage:
    items, answers = project.items.visible(), count_answers(project, run)
    labels = run.labels if run else Label.objects.filter(run=0)
    not_inferred = items.filter(~Exists(labels.filter(item=OuterRef("pk"))))
    labelled = labels.count()
    if kind_of(project).known_answers_are_labels:
        labelled += not_inferred.filter(gold__isnull=False).count()
        labelled += not_inferred.filter(pk__in=project.verdicts.values("item"), gold__isnull=True).count()
    total, seen = items.count(), run.answer_count if run else 0
    # Under one revision answers are only ever added, so equal counts mean the same answers.
    is_behind = answers != seen or (answers > 0 and _has_changed(project, run))
    sort = ProvisionalCoverage if run and run.full_run_due else Coverage
    return sort(total, total - labelled, answers, seen, is_behind)


def _has_changed(project: Project, run: Run | None) -> bool:
    return run is not None and not Project.objects.filter(pk=project.pk, revision=run.revision).exists()


def are_labels_behind(project: Project, run: Run | None) -> bool:
    """`Coverage.labels_behind`, with no more counting than it takes."""
    if run is None or _has_changed(project, run):
        return bool(run and run.answer_count) or project.assignments.in_force().exists()
    return count_answers(project, run) != run.answer_count


def needs_a_run(project: Project) -> bool:
    """Whether the labels are behind, or will be once the imports that were asked for are in."""
    coverage = measure_coverage(project, project.runs.succeeded().first())
    imports = project.jobs.filter(state__in=Job.UNFINISHED, arguments__has_key="imports")
    # New items can bring gold, but that matters only where there are answers.
    relevant_imports = imports if coverage.answers else imports.filter(handler="import_answers")
    return coverage.labels_behind or relevant_imports.exists()


def catch_up(project: Project) -> Run | None:
    """If need be, start a run that will cover every answer given or uploaded so far, and return it."""
    return start_automatic_run(project) if needs_a_run(project) else None


def has_caught_up(project: Project, run_id: int) -> bool:
    """Whether that run, or a later one, has ended. Raises if it has failed and left the labels behind."""
    job = Job.objects.filter(run=run_id).first()
    if job is None or project.runs.succeeded().filter(pk__gte=run_id).exists():
        return True
    if job.state == Job.State.FAILED and are_labels_behind(project, project.runs.succeeded().first()):
        raise Conflict(_("The labels could not be updated. %(error)s") % {"error": job.error}, code="run_failed")
    return job.is_finished


def wait_for_labels(project: Project) -> None:
    """Return once a background worker has brought the labels up to every answer given so far."""
    run, deadline = catch_up(project), monotonic() + LONGEST_WAIT_SECONDS
    while run and not has_caught_up(project, run.pk):
        if monotonic() > deadline:
            raise Unavailable(_("The labels are still being updated. Try again in a moment."), code="labels_behind")
        sleep(0.2)
