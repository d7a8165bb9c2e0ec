"""One person's work across the projects that a viewer reviews, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from statistics import fmean
from typing import Any

from django.db.models import Avg, BigIntegerField, Case, Count, F, Max, OuterRef, QuerySet, Subquery, When, Window
from django.db.models.functions import Coalesce, RowNumber
from django.utils import timezone

from tasks_app.kinds import kind_of
from tasks_app.kinds.base import Kind
from tasks_app.models import Assignment, Project, Run, User, Worker, WorkerScore
from tasks_app.services.ops.bulk import as_sql_list
from tasks_app.services.people import accounts, balances

WEEKS = 12
SAMPLE_PER_WEEK = 100
OTHERS_PER_TASK = 5
_PAY_FIGURES = {"earned": "total", "waiting": "waiting_rewards", "paid": "paid", "owed": "owed"}


@dataclass
class Activity:
    answers: int = 0
    mean_seconds: float | None = None
    last_answer_at: datetime | None = None


@dataclass
class Pay:
    currency: str
    earned: Decimal
    waiting: Decimal
    paid: Decimal
    owed: Decimal


@dataclass
class PersonSummary:
    user: User
    projects: int
    activity: Activity


@dataclass
class ProjectRecord:
    worker: Worker
    activity: Activity
    score: WorkerScore | None
    pay: list[Pay] | None
    """None where the viewer is only a reviewer."""


@dataclass
class Week:
    start: date
    answers: int
    mean_seconds: float | None
    gold_marks: list[float] = field(default_factory=list)
    agreements: list[float] = field(default_factory=list)
    """For each sampled answer, how far it agrees with other people's answers to the same task."""

    @property
    def gold_score(self) -> float | None:
        return fmean(self.gold_marks) if self.gold_marks else None

    @property
    def agreement(self) -> float | None:
        return fmean(self.agreements) if self.agreements else None


def _list_visible_workers(viewer: User) -> QuerySet[Worker]:
    """An anonymised worker who came back has an account again, which must not show."""
    return Worker.objects.filter(project__in=Project.objects.reviewed_by(viewer).values("pk"), identity_digest="")


def list_people(viewer: User) -> QuerySet[User]:
    """Those who have joined a project that the viewer reviews. An admin sees everyone."""
    people = accounts.people().order_by("username")
    return people if viewer.is_admin else people.filter(pk__in=_list_visible_workers(viewer).values("user"))


def list_workers(viewer: User, person: User) -> QuerySet[Worker]:
    return _list_visible_workers(viewer).filter(user=person).select_related("project").order_by("-pk")


def _measure_activity(workers: Any, group: str) -> dict[int, Activity]:
    rows = Assignment.objects.answered().filter(worker__in=workers).values_list(group)
    figures = rows.annotate(Count("pk"), Avg("seconds"), Max("submitted_at"))
    return defaultdict(Activity, {pk: Activity(*values) for pk, *values in figures})


def summarise(viewer: User, people: Sequence[User]) -> list[PersonSummary]:
    workers = _list_visible_workers(viewer).filter(user__in=people)
    projects = dict(workers.values_list("user").annotate(Count("pk")))
    activity = _measure_activity(workers, "worker__user")
    return [PersonSummary(user, projects.get(user.pk, 0), activity[user.pk]) for user in people]


def describe_projects(viewer: User, workers: Sequence[Worker]) -> list[ProjectRecord]:
    runs = Run.objects.succeeded().filter(project=OuterRef("worker__project"))
    # A partial run's scores are kept with its full run.
    latest_run = runs.values(full_run=Coalesce("base", "pk", output_field=BigIntegerField()))[:1]
    scores = {each.worker_id: each for each in WorkerScore.objects.filter(worker__in=workers, run=Subquery(latest_run))}
    activity, pay = _measure_activity(workers, "worker"), defaultdict(list)
    for worker, balance in balances.sum_by_worker(_keep_managed(viewer, workers)):
        pay[worker.pk].append(_add_up([balance]))
    return [ProjectRecord(each, activity[each.pk], scores.get(each.pk), pay.get(each.pk)) for each in workers]


def sum_pay(viewer: User, person: User) -> list[Pay]:
    """By currency, over the projects that the viewer manages."""
    workers = person.workers.filter(project__in=Project.objects.managed_by(viewer).values("pk"), identity_digest="")
    by_currency = defaultdict(list)
    for _worker, balance in balances.sum_by_worker(
        list(workers.select_related("project").only("project__currency", "user"))
    ):
        by_currency[balance.currency].append(balance)
    return [_add_up(by_currency[currency]) for currency in sorted(by_currency)]


def _keep_managed(viewer: User, workers: Sequence[Worker]) -> list[Worker]:
    projects = Project.objects.managed_by(viewer).filter(pk__in=[each.project_id for each in workers])
    managed = set(projects.values_list("pk", flat=True))
    return [each for each in workers if each.project_id in managed]


def _add_up(books: list[balances.Balance]) -> Pay:
    sums = {name: sum((getattr(each, own) for each in books), Decimal(0)) for name, own in _PAY_FIGURES.items()}
    return Pay(books[0].currency, **{name: balances.money(amount) for name, amount in sums.items()})


def list_weeks(viewer: User, summary: PersonSummary) -> list[Week]:
    """Of the `WEEKS` up to their last answer, those in which they answered, oldest first."""
    if not summary.activity.last_answer_at:
        return []
    last = timezone.localtime(summary.activity.last_answer_at)
    since = (last - timedelta(weeks=WEEKS - 1, days=last.weekday())).replace(hour=0, minute=0, second=0, microsecond=0)
    given = Assignment.objects.answered().filter(worker__in=list_workers(viewer, summary.user), submitted_at__gte=since)
    # On SQLite, TruncWeek calls a Python function for every row.
    mondays = [since + timedelta(weeks=number) for number in reversed(range(WEEKS))]
    given = given.annotate(week=Case(*(When(submitted_at__gte=each, then=each.date()) for each in mondays)))
    figures = given.values_list("week").annotate(Count("pk"), Avg("seconds")).order_by("week")
    weeks = {row[0]: Week(*row) for row in figures}
    marked = given.exclude(purpose=Assignment.Purpose.TRAINING).filter(task__item__gold__isnull=False)
    on_gold = _sample(marked, "task__item__gold", "task__item__verdict__value")
    on_work = _sample(given.filter(purpose=Assignment.Purpose.WORK, task__key=""), "task")
    projects = Project.objects.filter(pk__in=as_sql_list({row[1] for row in (*on_gold, *on_work)}))
    kinds: dict[int, Kind] = {project.pk: kind_of(project) for project in projects}
    # A week may have got its first answer since the weeks were counted.
    for week, project, answer, gold, verdict in (row for row in on_gold if row[0] in weeks):
        if (mark := kinds[project].score(answer, kinds[project].correct_gold(gold, verdict))) is not None:
            weeks[week].gold_marks.append(mark)
    others = _find_other_answers(summary.user, [row[-1] for row in on_work])
    for week, project, answer, task in (row for row in on_work if row[0] in weeks and row[-1] in others):
        weeks[week].agreements.append(fmean(kinds[project].agreement(answer, other) for other in others[task]))
    return list(weeks.values())


def _sample(answers: Any, *fields: str) -> list[tuple[Any, ...]]:
    """Up to `SAMPLE_PER_WEEK` of each week: always the same ones, spread over it by scrambling their ids."""
    place = Window(RowNumber(), partition_by="week", order_by=F("pk") % 65521 * 40503 % 65521)
    chosen = list(answers.annotate(place=place).filter(place__lte=SAMPLE_PER_WEEK).values_list("pk", "week"))
    rows = Assignment.objects.filter(pk__in=as_sql_list([pk for pk, _week in chosen]))
    weeks = dict(chosen)
    return [(weeks[pk], *row) for pk, *row in rows.values_list("pk", "project", "answer", *fields)]


def _find_other_answers(person: User, tasks: list[int]) -> dict[int, list[Any]]:
    given = Assignment.objects.in_force().filter(task__in=as_sql_list(tasks))
    by_people = given.exclude(worker__user=person).exclude(worker__origin=Worker.Origin.MODEL)
    first = by_people.annotate(place=Window(RowNumber(), partition_by="task", order_by="pk"))
    others = defaultdict(list)
    for task, answer in first.filter(place__lte=OTHERS_PER_TASK).values_list("task", "answer"):
        others[task].append(answer)
    return others
