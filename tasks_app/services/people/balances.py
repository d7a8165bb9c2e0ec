"""What has been earned and paid and is owed: sums of ledger entries, never across currencies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from tasks_app.models import Assignment, LedgerEntry, Project, User, Worker
from tasks_app.services.ops.bulk import id_batches
from tasks_app.services.people import subtotals
from tasks_app.services.work.joining import digest_identity

ZERO = Decimal("0.00")
_SUMS = ("rewards", "bonuses", "total", "waiting_rewards")
_LATER_SUMS = ("paid", "owed", "transferred")


def money(amount: Decimal | None) -> Decimal:
    """With two places, or four where a reward is a fraction of a cent."""
    exact = (amount or ZERO).quantize(Decimal("0.0001")) or ZERO
    return cents if (cents := exact.quantize(Decimal("0.01"))) == exact else exact


@dataclass
class Balance:
    """The figures of one worker, or of a whole project, in one currency."""

    currency: str
    approved: int = 0
    waiting: int = 0
    rejected: int = 0
    waiting_rewards: Decimal = ZERO
    """Promised for the answers that await a decision. It is not earned yet."""
    rewards: Decimal = ZERO
    bonuses: Decimal = ZERO
    paid: Decimal = ZERO
    transferred: Decimal = ZERO
    """Left for the original project to pay, in a copy from an archive."""

    @property
    def total(self) -> Decimal:
        return money(self.rewards + self.bonuses)

    @property
    def owed(self) -> Decimal:
        return money(self.total - self.paid - self.transferred)

    @property
    def spent(self) -> Decimal:
        return money(self.total + self.waiting_rewards)


def sum_by_currency(project: Project) -> list[Balance]:
    """The project's totals, with its present currency first."""
    found = {
        currency: _build_balance(currency, row) for currency, row in sorted(subtotals.sum_figures(project).items())
    }
    return [found.pop(project.currency, Balance(project.currency)), *found.values()]


def _sum_debts(project: Project) -> dict[str, Decimal]:
    """What is due in each currency. A project's `owed` is less if someone was overpaid, which pays nobody else."""
    owed = subtotals.sum_owed(project)
    return {currency: money(sum((each for each in sums.values() if each > 0), ZERO)) for currency, sums in owed.items()}


def list_totals(project: Project) -> list[tuple[Balance, Decimal]]:
    """The project's totals in each currency, with what is due in it."""
    debts = _sum_debts(project)
    return [(total, debts.get(total.currency, ZERO)) for total in sum_by_currency(project)]


def sum_by_worker(workers: Sequence[Worker]) -> list[tuple[Worker, Balance]]:
    """A balance for each currency that a worker has had dealings in, or an empty one. It takes two queries."""
    answers = subtotals.given_here(Assignment.objects.filter(worker__in=workers))
    of_answers: Any = answers.values("worker", "currency").annotate(**subtotals.ANSWER_FIGURES)
    entries = LedgerEntry.objects.filter(worker__in=workers)
    of_entries: Any = entries.values("worker", "currency").annotate(**subtotals.ENTRY_FIGURES)
    figures: dict[tuple[int, str], dict[str, Any]] = defaultdict(dict)
    for row in (*of_answers, *of_entries):
        figures[row["worker"], row["currency"]] |= row
    found: dict[int, list[Balance]] = defaultdict(list)
    for (pk, currency), row in sorted(figures.items()):
        found[pk].append(_build_balance(currency, row))
    return [
        (worker, balance) for worker in workers for balance in found[worker.pk] or [Balance(worker.project.currency)]
    ]


def _build_balance(currency: str, row: dict[str, Any]) -> Balance:
    return Balance(
        currency,
        approved=int(row.get("rewarded", 0) + row.get("unrewarded", 0)),
        waiting=int(row.get("waiting", 0)),
        rejected=int(row.get("rejected", 0)),
        **{name: money(row.get(name)) for name in ("waiting_rewards", "rewards", "bonuses", "paid", "transferred")},
    )


def list_payees(project: Project) -> QuerySet[Worker]:
    has_entries = Exists(LedgerEntry.objects.filter(worker=OuterRef("pk")))
    return project.workers.filter(Q(leases_taken__gt=0) | has_entries).order_by("name")


def list_all_balances(project: Project) -> Iterator[tuple[Worker, Balance]]:
    for ids in id_batches(list_payees(project)):
        yield from sum_by_worker(list(project.workers.filter(pk__in=ids).order_by("name")))


def list_own_workers(user: User) -> QuerySet[Worker]:
    """The user in each project that they have worked on, also where it was deleted or they were anonymised."""
    anonymised = Worker.objects.filter(identity_digest__gt="", origin=Worker.Origin.ACCOUNT, user=None)
    projects = Project.objects.filter(pk__in=anonymised.values("project")).only("pk")
    digests = [digest_identity(project, Worker.Origin.ACCOUNT, user.pk) for project in projects]
    ids = [*user.workers.values_list("pk", flat=True)]
    ids += anonymised.filter(identity_digest__in=digests).values_list("pk", flat=True)
    return Worker.objects.filter(pk__in=ids).select_related("project").order_by("-pk")


def balance_rows(project: Project) -> Iterator[Sequence[Any]]:
    """The `payouts` export: all that each worker has ever earned, whether or not it was paid."""
    names = ("approved", "waiting", "rejected", *_SUMS, "currency", *_LATER_SUMS)
    yield ("worker", "origin", *names)
    for worker, balance in list_all_balances(project):
        values = [getattr(balance, name) for name in names]
        yield [worker.name, worker.origin, *(str(value) if isinstance(value, Decimal) else value for value in values)]
