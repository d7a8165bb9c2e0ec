"""A project's figures, in a fixed number of queries whatever its size."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.db.models import (
    Count,
    Exists,
    F,
    FilteredRelation,
    IntegerField,
    Min,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Sum,
)
from django.db.models.functions import Coalesce, NullIf
from django.utils import timezone

from tasks_app.kinds import kind_of
from tasks_app.models import Assignment, Band, Label, Project, Run
from tasks_app.models.tasks import WORK_BANDS
from tasks_app.services.ops.bulk import as_sql_list
from tasks_app.services.people.balances import money, sum_by_currency
from tasks_app.services.work import budget, queue

PACE_WINDOW = timedelta(minutes=15)
FEW_DISAGREEMENTS = 5000
WORKER_ORDERS = ("name", "answers", "quality", "gold_score", "mean_seconds", "hourly_pay")


@dataclass(frozen=True)
class Progress:
    tasks: int
    tasks_done: int
    answers_wanted: int
    answers_in: int
    """Of those wanted; imports may have brought more."""
    answers_saved: int
    money_saved: Decimal
    spent: Decimal
    """Rewards, approved or waiting, and bonuses, in the project's present currency."""
    spent_by_currency: dict[str, Decimal]
    cost_to_finish: Decimal
    answers_at_most: int
    """Still to come, if no task stopped early."""
    cost_at_most: Decimal
    seconds_to_finish: float | None
    budget_used: int


def measure_progress(project: Project) -> Progress:
    most, waiting = project.answers_per_task, _count_waiting(project)
    tasks = _add_up_tasks(project)
    leases = project.assignments.filter(state=Assignment.State.LEASED, task__band__in=WORK_BANDS).aggregate(
        count=Count("pk"), last=Count("task", distinct=True, filter=Q(task__taken__gte=F("task__cap")))
    )
    given = project.assignments.filter(state=Assignment.State.SUBMITTED, expires_at__isnull=False)
    spent = {total.currency: total.spent for total in sum_by_currency(project)}
    answers_in = max(tasks["filled"] - leases["count"], 0)
    layout = kind_of(project).layout
    # Once nothing is open, no round will follow.
    unplanned = layout.count_unplanned_answers()
    to_plan = unplanned if tasks["done"] - leases["last"] < tasks["count"] else 0
    tasks["wanted"] += to_plan
    tasks["done"] -= waiting["count"]
    tasks["saved"] -= waiting["room"]
    left = tasks["wanted"] - answers_in
    recent = given.filter(submitted_at__gt=timezone.now() - PACE_WINDOW).aggregate(
        count=Count("pk"), first=Min("submitted_at")
    )
    pace = (timezone.now() - recent["first"]).total_seconds() / recent["count"] if recent["count"] > 2 else None
    saved = tasks["saved"] if project.adaptive else 0
    at_most = tasks["count"] * most - answers_in
    if layout.plans_in_rounds:
        saved, at_most = (unplanned if project.adaptive and not left else 0), left
    used = budget.count_used(project)
    at_most = at_most if project.budget is None else min(at_most, max(project.budget - used, 0))
    return Progress(
        tasks=tasks["count"] + tasks["decided"],
        tasks_done=tasks["done"] - leases["last"] + tasks["decided"],
        answers_wanted=tasks["wanted"] + waiting["count"] + tasks["decided_answers"],
        answers_in=answers_in + tasks["decided_answers"],
        answers_saved=saved,
        money_saved=money(saved * project.reward),
        spent=spent[project.currency],
        spent_by_currency=spent,
        cost_to_finish=money(left * project.reward),
        answers_at_most=at_most,
        cost_at_most=money(at_most * project.reward),
        seconds_to_finish=pace * left if pace and left and not (project.is_budget_spent or waiting["count"]) else None,
        budget_used=used,
    )


def _add_up_tasks(project: Project) -> Counter[str]:
    """Tasks are of a few sorts, and counting those takes the database half as long as a sum for each figure."""
    hidden = project.jobs.filter(visible=False).values("pk")
    sorts = project.tasks.exclude(imported_by__in=hidden).values_list("band", "taken", "cap").annotate(n=Count("*"))
    sums, most = Counter[str](), project.answers_per_task
    for band, taken, cap, count in sorts:
        if band in WORK_BANDS:
            each = {"count": 1, "done": taken >= cap, "wanted": cap, "filled": min(taken, cap)}
            each["saved"] = most - taken if cap <= taken < most else 0
            sums.update({name: figure * count for name, figure in each.items()})
        elif band == Band.DECIDED and taken < cap:
            # A verdict finishes a task with the answers that it has.
            sums.update(decided=count, decided_answers=min(taken, most) * count)
    return sums


def _count_waiting(project: Project) -> dict[str, int]:
    """Where tasks go out in rounds: how many are closed only until a later one, and the room that they have."""
    if project.lowest_cap or not kind_of(project).layout.one_task_per_item or not queue.open_tasks(project).exists():
        return {"count": 0, "room": 0}
    run = project.runs.succeeded().defer("summary").first()
    labels = run.labels if run else Label.objects.filter(run=0)
    sure = labels.filter(item=OuterRef("item"), confidence__gte=project.target_confidence)
    leased = Assignment.objects.filter(task=OuterRef("pk"), state=Assignment.State.LEASED)
    closed = project.tasks.visible().filter(
        band__in=WORK_BANDS, taken__gte=F("cap"), taken__lt=project.answers_per_task
    )
    waiting = closed.filter(~Exists(sure), ~Exists(leased))
    return waiting.aggregate(count=Count("pk"), room=Sum(project.answers_per_task - F("taken"), default=0))


def get_headline_figures(project: Project) -> dict[str, Any]:
    """The latest run's headline figures, which cost nothing to look up."""
    figures = project.runs.succeeded().values_list("answer_count", "statistics__items", "statistics__mean_confidence")
    return dict(zip(("answers", "labelled", "confidence"), figures.first() or (), strict=False))


def list_scored_workers(project: Project, run: Run | None, order: str = "name") -> QuerySet[Any]:
    """The workers, with their scores in the run. `order` is one of `WORKER_ORDERS`, perhaps after a minus."""
    scored = project.workers.visible().annotate(
        score=FilteredRelation("scores", condition=Q(scores__run=run.full_run_id if run else 0))
    )
    names = ("quality", "gold_score", "gold_answers", "mean_seconds", "details")
    workers: Any = scored.annotate(**{name: F(f"score__{name}") for name in names})
    # The run has no score for one whose answers are all newer than it, or all rejected.
    given = Assignment.objects.answered().filter(worker=OuterRef("pk")).values("worker").annotate(count=Count("*"))
    workers = workers.annotate(
        answers=Coalesce("score__answers", Subquery(given.values("count")), output_field=IntegerField())
    )
    workers = workers.annotate(hourly_pay=3600 * float(project.reward) / NullIf(F("mean_seconds"), 0.0))
    key = F(order.removeprefix("-") if order.removeprefix("-") in WORKER_ORDERS else "name")
    return workers.order_by(key.desc(nulls_last=True) if order.startswith("-") else key.asc(nulls_last=True), "pk")


def find_disagreements(one: Run, other: Run) -> QuerySet:
    """The first run's labels that differ from the second's, which is `other_text`."""
    theirs = other.labels.filter(item=OuterRef("item"))
    differing = one.labels.filter(Exists(theirs.exclude(text=OuterRef("text"))))
    if one.full_run_id == other.full_run_id:
        replaced = Label.objects.filter(run=one.full_run_id, first_step__gt=min(one.step, other.step))
        differing = differing.filter(item__in=replaced.values("item"))
    # Finding a few reads both runs, which should not happen once for the count and again for the page.
    if len(few := list(differing.values_list("pk", flat=True)[:FEW_DISAGREEMENTS])) < FEW_DISAGREEMENTS:
        differing = Label.objects.filter(pk__in=as_sql_list(few))
    others = {"other_text": Subquery(theirs.values("text")), "other_confidence": Subquery(theirs.values("confidence"))}
    return differing.annotate(**others).select_related("item").order_by("item")
