"""Sums over a project's ledger and answers that do not read them all each time.

Entries never change, and are added under the project's lock, so the sum up to an id holds for good. An answer's
figures change only when it is approved or rejected, which `deciding` follows. A subtotal can be deleted at any
time: it is then worked out again.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone

from tasks_app.models import Assignment, LedgerEntry, Project, Subtotal
from tasks_app.services.ops.bulk import as_sql_list
from tasks_app.services.ops.locking import project_lock

State, Type = Assignment.State, LedgerEntry.Type
Sums = dict[str, dict[str, Decimal]]
"""By currency, and then by a figure's name or a worker's id."""

ROWS_PER_STEP = 50_000
SETTLING_TIME = timedelta(minutes=10)
"""Far longer than it takes to commit an answer."""

_IS_WAITING = Q(state=State.SUBMITTED, reviewed_at=None)
ANSWER_FIGURES = {
    "waiting": Count("pk", filter=_IS_WAITING),
    "rejected": Count("pk", filter=Q(state=State.REJECTED)),
    # An answer without a reward makes no entry.
    "unrewarded": Count("pk", filter=Q(state=State.SUBMITTED, reviewed_at__isnull=False, reward=0)),
    "waiting_rewards": Sum("reward", filter=_IS_WAITING),
}
ENTRY_FIGURES = {
    "rewarded": Count("pk", filter=Q(type=Type.EARNING)),
    "rewards": Sum("amount", filter=Q(type=Type.EARNING)),
    "bonuses": Sum("amount", filter=Q(type__in=[Type.BONUS, Type.BONUS_REVERSAL])),
    "paid": -Sum("amount", filter=Q(type__in=[Type.PAYMENT, Type.PAYMENT_REVERSAL])),
    "transferred": -Sum("amount", filter=Q(type=Type.TRANSFER)),
}


def given_here(answers: QuerySet[Assignment]) -> QuerySet[Assignment]:
    return answers.filter(expires_at__isnull=False, state__in=Assignment.ANSWERED)


def sum_figures(project: Project) -> Sums:
    """`ANSWER_FIGURES` and `ENTRY_FIGURES` of the whole project."""
    subtotal = carry_forward(project)
    answers = _sum(given_here(_list_later_answers(project, subtotal)), ANSWER_FIGURES)
    return _add(subtotal.figures, answers, _sum(_list_later_entries(project, subtotal), ENTRY_FIGURES))


def sum_owed(project: Project) -> Sums:
    """The sum of each worker's entries."""
    subtotal = carry_forward(project)
    subtotal = Subtotal.objects.filter(pk=subtotal.pk).first() or Subtotal() if subtotal.pk else subtotal
    return _add(subtotal.owed, _sum_by_worker(_list_later_entries(project, subtotal)))


def carry_forward(project: Project) -> Subtotal:
    """Return the subtotal, once less than a step's worth of settled rows lies beyond it."""
    while True:
        subtotal = Subtotal.objects.defer("owed").filter(project=project).first() or Subtotal()
        if not any(_find_next_ends(project, subtotal)):
            return subtotal
        with project_lock(project):
            _take_step(project, Subtotal.objects.get_or_create(project_id=project.pk)[0])


def _find_next_ends(project: Project, subtotal: Subtotal) -> tuple[Any, Any]:
    """The entry's id and the answer's time at which the next step would end. None where there are too few."""
    entries = _list_later_entries(project, subtotal).order_by("pk").values_list("pk", flat=True)
    answers = _list_later_answers(project, subtotal).filter(submitted_at__lt=timezone.now() - SETTLING_TIME)
    times = answers.order_by("submitted_at").values_list("submitted_at", flat=True)
    return entries[ROWS_PER_STEP - 1 :].first(), times[ROWS_PER_STEP - 1 :].first()


def _take_step(project: Project, subtotal: Subtotal) -> None:
    (last_entry, until), sums = _find_next_ends(project, subtotal), []
    if last_entry:
        entries = _list_later_entries(project, subtotal).filter(pk__lte=last_entry)
        sums.append(_sum(entries, ENTRY_FIGURES))
        subtotal.owed, subtotal.last_entry = _as_texts(_add(subtotal.owed, _sum_by_worker(entries))), last_entry
    if until:
        sums.append(
            _sum(given_here(_list_later_answers(project, subtotal)).filter(submitted_at__lte=until), ANSWER_FIGURES)
        )
        subtotal.answers_until = until
    subtotal.figures = _as_texts(_add(subtotal.figures, *sums))
    subtotal.save()


@contextmanager
def deciding(project: Project, ids: Sequence[int]) -> Iterator[None]:
    """Wrap the approval or rejection of these answers. Needs the project's lock."""
    subtotal = Subtotal.objects.defer("owed").filter(project=project, answers_until__isnull=False).first()
    if subtotal is None:
        yield
        return
    covered = given_here(Assignment.objects.filter(pk__in=as_sql_list(ids), submitted_at__lte=subtotal.answers_until))
    undone = _sum(covered, {name: -figure for name, figure in ANSWER_FIGURES.items()})
    yield
    subtotal.figures = _as_texts(_add(subtotal.figures, undone, _sum(covered, ANSWER_FIGURES)))
    subtotal.save(update_fields=["figures"])


def _list_later_entries(project: Project, subtotal: Subtotal) -> QuerySet[LedgerEntry]:
    return project.ledger.filter(pk__gt=subtotal.last_entry)


def _list_later_answers(project: Project, subtotal: Subtotal) -> QuerySet[Assignment]:
    """Every answer that was given here has a time. Imported ones may lack it, and need not be read."""
    until = subtotal.answers_until
    return project.assignments.filter(Q(submitted_at__gt=until) if until else Q(submitted_at__isnull=False))


def _sum(rows: QuerySet, figures: dict[str, Any]) -> Sums:
    return {row.pop("currency"): row for row in rows.values("currency").annotate(**figures)}


def _sum_by_worker(entries: QuerySet[LedgerEntry]) -> Sums:
    sums: Sums = defaultdict(dict)
    for currency, worker, amount in entries.values_list("currency", "worker").annotate(Sum("amount")):
        sums[currency][str(worker)] = amount
    return sums


def _add(*parts: dict[str, dict[str, Any]]) -> Sums:
    total: Sums = defaultdict(lambda: defaultdict(Decimal))
    for part in parts:
        for currency, figures in part.items():
            for name, value in figures.items():
                # SQLite sums in floating point, whose errors must not pile up.
                total[currency][name] += round(Decimal(value or 0), 4)
    return total


def _as_texts(sums: Sums) -> dict[str, dict[str, str]]:
    return {currency: {name: str(value) for name, value in figures.items()} for currency, figures in sums.items()}
