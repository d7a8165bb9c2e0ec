"""How often each option was chosen, under the name that it had at the time."""

from collections import Counter

from django.db.models import Count, QuerySet

from tasks_app.kinds.base import Kind
from tasks_app.models import Run
from tasks_app.services.work.freshness import is_recent


def count_exactly(kind: Kind) -> Counter[str]:
    """In answers, gold and verdicts. Rows of an unfinished import count too."""
    return _count(kind, kind.project.assignments.all(), "answer") + _count_known(kind)


def count_quickly(kind: Kind) -> Counter[str]:
    """For showing. It builds on a large run's count, and so lags behind imports and amendments until the next."""
    run = kind.project.runs.succeeded().filter(base=None).defer("summary").first()
    if not run or not run.started_at or "chosen" not in run.statistics:
        return count_exactly(kind)
    recent = _count(kind, kind.project.assignments.filter(is_recent(run.started_at)), "answer")
    return Counter(run.statistics["chosen"]) + recent + _count_known(kind)


def count_older(kind: Kind, run: Run) -> Counter[str]:
    assert run.started_at
    return _count(kind, kind.project.assignments.exclude(is_recent(run.started_at)), "answer")


def _count_known(kind: Kind) -> Counter[str]:
    return _count(kind, kind.project.items.all(), "gold") + _count(kind, kind.project.verdicts.all(), "value")


def _count(kind: Kind, rows: QuerySet, field: str) -> Counter[str]:
    uses = Counter[str]()
    stored = rows.filter(**{f"{field}__isnull": False}).values_list(field).annotate(times=Count("pk"))
    for answer, times in stored.iterator():
        for name in kind.list_chosen(answer):
            uses[name] += times
    return uses
