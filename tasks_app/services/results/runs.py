"""Inference runs: asked for or automatic, one at a time per project."""

from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from inference.family import InferenceError, Problem, Result
from inference.predictions import leave_out_models
from inference.stand_in import UnknownClass
from tasks_app.errors import Invalid
from tasks_app.kinds import kind_of
from tasks_app.kinds.base import Kind
from tasks_app.models import Job, Project, Run, User
from tasks_app.models.webhooks import Event
from tasks_app.services.ops import audit
from tasks_app.services.ops.bulk import batches
from tasks_app.services.ops.housekeeping import chore
from tasks_app.services.ops.jobs import job_handler, start_job, track_progress
from tasks_app.services.ops.locking import project_lock, update_job, write_transaction
from tasks_app.services.ops.webhooks import outbox
from tasks_app.services.people import screening, subtotals
from tasks_app.services.results import ending, feed, partial_runs, reliability, run_storage, worker_records
from tasks_app.services.results.evidence import Evidence, load_evidence
from tasks_app.services.results.item_features import load_features
from tasks_app.services.work import item_changes, label_changes, routing, steering
from tasks_app.services.work.freshness import with_new_evidence

RUN_REQUESTED = audit.declare("run requested", gettext_lazy("Had the labels inferred by the method “%(method)s”."))
SHORTEST_REST = timedelta(seconds=2)
REST_PER_SECOND_RUN = 4
"""So that a big project leaves most of a background worker's time to the others."""
MOST_REPEATS = 3
"""Of a run that fails after its labels show."""
KEPT_RUNS = {True: 2, False: 20}
"""Automatic ones, and those that were asked for."""
KEPT_PARTIAL_RUNS = 2


@transaction.atomic
def request_run(
    project: Project, user: User, method: str = "auto", parameters: dict[str, Any] | None = None, seed: int = 0
) -> Job:
    kind, parameters = kind_of(project), parameters or {}
    try:
        if fixed := parameters.keys() & kind.family_options().keys():
            raise InferenceError(_("The project's settings decide %(names)s.") % {"names": ", ".join(fixed)})
        kind.family.check_parameters(method, parameters)
    except InferenceError as error:
        raise Invalid(str(error), field="method") from None
    job = start_job(project, user, _("Infer the labels"), infer)
    project.runs.create(job=job, method=method, parameters=parameters, seed=seed)
    audit.record(RUN_REQUESTED, user, project, method=method)
    return job


def start_automatic_run(project: Project, **arguments: Any) -> Run:
    """Return a run that will see all that is stored or on its way: one that waits last in line, or a new one."""
    with project_lock(project) as current:
        last_job = current.jobs.filter(state=Job.State.QUEUED).order_by("pk").last()
        if last_job and (waiting := current.runs.filter(job=last_job, finished_at=None).first()):
            return waiting
        job = start_job(current, None, _("Update the labels"), infer, **arguments)
        return current.runs.create(job=job, automatic=True)


@chore()
def start_due_runs() -> None:
    idle = Project.objects.live().filter(embeddings_due=False).exclude(jobs__state__in=Job.UNFINISHED)
    # The last attempt counts, so that one which fails is not repeated until something has changed.
    for project in with_new_evidence(idle, Run.objects.order_by("-pk")):
        is_partial = partial_runs.find_run_to_extend(project) is not None
        if not _is_resting(project, is_partial):
            start_automatic_run(project)
    later = Run.objects.filter(project=OuterRef("project"), pk__gt=OuterRef("pk"))
    provisional = Run.objects.filter(~Exists(later), full_run_due__isnull=False, project__in=idle)
    for due, project_id in provisional.values_list("full_run_due", "project"):
        project = Project.objects.get(pk=project_id)
        if due and (due <= timezone.now() or ending.find_why_answers_ended(project)) and not _is_resting(project):
            start_automatic_run(project, full=True)


def _is_resting(project: Project, is_partial: bool = False) -> bool:
    """Full and partial runs each rest after their own sort."""
    last = project.jobs.filter(run__isnull=False, run__base__isnull=not is_partial).order_by("-pk").first()
    if not last or not last.started_at or not last.finished_at:
        return False
    rest = max(SHORTEST_REST, REST_PER_SECOND_RUN * (last.finished_at - last.started_at))
    return timezone.now() < last.finished_at + rest


@job_handler("infer")
def infer(job: Job) -> None:
    run, project = job.run, job.project
    assert project
    if run.finished_at is None:
        _infer(job, run, project)
    elif (repeats := job.arguments.get("repeats", 0)) < MOST_REPEATS:
        # An earlier attempt showed the labels, and took with it the result that screening and steering need.
        start_automatic_run(project, full=True, repeats=repeats + 1)
    else:
        error = _("The labels were stored, but choosing the next tasks kept failing. The server's log has the details.")
        update_job(job, error=error)
    feed.catch_up(project)
    _prune(project)
    subtotals.carry_forward(project)


def _infer(job: Job, run: Run, project: Project) -> None:
    kind = kind_of(project)
    if run.automatic:
        run.method, run.parameters = project.method, project.method_parameters
    run.started_at, run.revision = timezone.now(), project.revision
    with write_transaction():
        run.save()
    run_storage.delete_results(run)
    if run.automatic and not job.arguments.get("full") and _infer_partly(job, run, kind):
        return
    withdrawn = item_changes.find_withdrawn_items(project)
    evidence = load_evidence(kind)
    if evidence.answers.empty and run.automatic:
        if project.runs.succeeded().exists():
            # Every answer was rejected or excluded, so the old labels rest on nothing.
            _show_labels(job, run)
        if not project.lowest_cap:
            steering.open_first_round(project, load_features(kind) if kind.can_learn else None)
        return
    problem = _build_problem(run, kind, evidence)
    result = _solve(job, run, kind, problem)
    kind.curate(result)
    run_storage.store_result(job, run, kind, result, evidence)
    run.statistics["reliability"] = reliability.measure(run, kind, problem, track_progress(job, 1, 1))
    partial_runs.prepare(run, kind, problem, result, evidence)
    with project_lock(project):
        # Items that were removed or replaced meanwhile must not get their labels back.
        keys = [key for pk, key in item_changes.find_withdrawn_items(project).items() if pk not in withdrawn]
        for batch in batches(keys):
            run.labels.filter(item__key__in=batch).delete()
        _show_labels(job, run)
    screening.pause_failing_workers(project, evidence.given, partial(_find_suspects, job, kind, problem, result))
    steering.steer(project, result, evidence.given, problem.features)
    routing.choose_workers(project, result)
    _tell_feed_of_steering(job, kind)


def _infer_partly(job: Job, run: Run, kind: Kind) -> bool:
    """Label just the items with new answers, if that will do. Returns whether it did."""
    if not (previous := partial_runs.find_run_to_extend(project := kind.project)):
        return False
    try:
        extension = partial_runs.Extension(run, previous, kind)
    except UnknownClass:
        return False
    with project_lock(project) as current:
        if current.revision != run.revision:
            return False
        extension.store()
        _show_labels(job, run, extension.item_ids)
    steering.steer_items(project, extension.result, extension.answers["task"], extension.changed.values())
    _tell_feed_of_steering(job, kind, extension.item_ids)
    return True


def _tell_feed_of_steering(job: Job, kind: Kind, keys: Collection[str] | None = None) -> None:
    if kind.layout.is_steered:
        # Only now is it known which items have settled. The job says so, since any reader may take the note.
        with write_transaction():
            update_job(job, arguments=job.arguments | {"steered": True})
            label_changes.note(kind.project, keys)


def _build_problem(run: Run, kind: Kind, evidence: Evidence) -> Problem:
    uses_features, predict = kind.family.method(run.method).uses_features, kind.project.labels_unanswered
    features = None
    if uses_features or (predict and kind.can_learn):
        is_for_all = run.method != "auto" or predict or not kind.layout.one_task_per_item
        keys = evidence.item_ids if is_for_all else evidence.given["task"].unique()
        features = load_features(kind, [evidence.item_ids[key] for key in keys])
    options = {name: value for name, value in kind.family_options().items() if value is not None}
    problem = Problem(evidence.answers, run.method, run.parameters | options, features, evidence.gold, run.seed)
    if kind.family.method(run.method).uses_records:
        problem = replace(problem, records=worker_records.load_records(kind.project))
    return replace(problem, unscored_gold=evidence.unscored_gold, predict=predict, predictions=evidence.predictions)


def _solve(job: Job, run: Run, kind: Kind, problem: Problem) -> Result:
    """Run the method. A run that was asked for is also scored on the gold, by a fit that does not see it."""
    result = kind.family.infer(replace(problem, progress=track_progress(job, 0.1, 0.6)))
    if problem.gold is not None and not run.automatic:
        blind = kind.family.infer(replace(problem, gold=None, progress=track_progress(job, 0.6, 0.8)))
        run.gold_scores = run_storage.score_against_gold(kind, blind, problem.gold)
    return result


def _find_suspects(job: Job, kind: Kind, problem: Problem, result: Result, among: set[str]) -> set[str]:
    """Those who seem to guess. If the result saw verdicts, a second fit without them must name the same workers."""
    # People are asked mostly where a model is unsure, so differing from one is no sign of guessing.
    gold, answers = problem.gold, leave_out_models(problem.answers, problem.predictions)
    if answers.empty:
        return set()
    if gold is not None:
        gold = gold[~gold.iloc[:, 0].isin(problem.unscored_gold)]
        gold = None if gold.empty else gold
    suspects = among.intersection(kind.suspects(answers, gold, result))
    if suspects and problem.unscored_gold:
        second = kind.family.infer(replace(problem, gold=gold, progress=track_progress(job, 1, 1)))
        suspects.intersection_update(kind.suspects(answers, gold, second))
    return suspects


def _show_labels(job: Job, run: Run, keys: Collection[str] | None = None) -> None:
    """`keys` are the items that a partial run has labelled."""
    with project_lock(run.project) as project:
        kind_of(project).finish_run(run)
        run.finished_at = timezone.now()
        run.save()
        if not run.automatic:
            Project.objects.filter(pk=run.project_id).update(method=run.method, method_parameters=run.parameters)
        update_job(job, visible=True, notices=run.notices)
        label_changes.note(project, keys)
        facts = {"run": run.pk, "method": run.method, "automatic": run.automatic, "answers": run.answer_count}
        outbox.announce(project.pk, [outbox.Message(Event.RUN_DONE, facts)])


def _prune(project: Project) -> None:
    """Delete old and failed runs. The newest stay, so that an export which is being read still finds its labels."""
    shown = project.runs.succeeded().values_list("pk", flat=True)
    old = [pk for automatic, kept in KEPT_RUNS.items() for pk in shown.filter(base=None, automatic=automatic)[kept:]]
    if old := [*old, *shown.filter(base__in=old), *shown.exclude(base=None)[KEPT_PARTIAL_RUNS:]]:
        with write_transaction():
            Run.objects.filter(pk__in=old).update(finished_at=None)
    for run in project.runs.filter(finished_at=None).exclude(job__state__in=Job.UNFINISHED).order_by("-pk"):
        run_storage.delete_results(run)
        with write_transaction():
            if run.automatic:
                Job.objects.filter(pk=run.job_id or 0).delete()
            run.delete()
