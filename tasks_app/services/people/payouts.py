"""Paying what is owed: a payout is made, paid elsewhere from its file, and then marked paid."""

from collections import defaultdict
from decimal import ROUND_FLOOR, Decimal

from django.db.models import Exists, OuterRef, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from tasks_app.errors import Conflict
from tasks_app.models import LedgerEntry, Payout, PayoutLine, Project, User
from tasks_app.services.ops import audit
from tasks_app.services.ops.bulk import insert
from tasks_app.services.ops.locking import project_lock
from tasks_app.services.people import subtotals
from tasks_app.services.people.balances import ZERO, list_all_balances, money

MADE = audit.declare("payout made", gettext_lazy("Made payout %(number)s, of %(total)s."))
PAID = audit.declare("payout paid", gettext_lazy("Marked payout %(number)s, of %(total)s, as paid."))
CANCELLED = audit.declare("payout cancelled", gettext_lazy("Cancelled payout %(number)s, of %(total)s."))


def make_payout(project: Project, actor: User) -> Payout:
    """Fix what each worker is owed, in whole cents. A fraction of a cent stays owed."""
    with project_lock(project):
        if waiting := project.payouts.filter(state=Payout.State.OPEN).first():
            message = _("Payout %(number)d is still open. Mark it paid or cancel it first.")
            raise Conflict(message % {"number": waiting.number}, code="payout_open")
        if not (lines := _plan_lines(project)):
            raise Conflict(_("Nobody is owed a cent or more. Approve some answers first."), code="nothing_owed")
        payout = project.payouts.create(number=project.payouts.count() + 1)
        for line in lines:
            line.payout = payout
        PayoutLine.objects.bulk_create(lines, batch_size=1000)
        _record(MADE, actor, payout)
    return payout


def _plan_lines(project: Project) -> list[PayoutLine]:
    lines, bonuses_paid, studies = [], _sum_paid_bonuses(project), _name_latest_studies(project)
    for worker, balance in list_all_balances(project):
        if (amount := _round_down(balance.owed)) > 0:
            unpaid = _round_down(balance.bonuses - bonuses_paid.get((worker.pk, balance.currency), ZERO))
            bonuses = min(max(unpaid, ZERO), amount)
            study = studies.get(worker.pk, "")
            lines.append(
                PayoutLine(worker=worker, currency=balance.currency, amount=amount, bonuses=bonuses, study=study)
            )
    return lines


def _name_latest_studies(project: Project) -> dict[int, str]:
    """For each Prolific participant: the study's id, or its completion code if the link carried no id."""
    participants = project.workers.filter(participation__isnull=False)
    rows = participants.values_list("pk", "participation__study_id", "participation__invite__completion_code")
    return {pk: study_id or code for pk, study_id, code in rows}


def _round_down(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_FLOOR)


def _sum_paid_bonuses(project: Project) -> dict[tuple[int, str], Decimal]:
    paid = PayoutLine.objects.filter(~_is_undone(), payout__project=project, payout__state=Payout.State.PAID)
    sums = paid.values_list("worker", "currency").annotate(Sum("bonuses"))
    return {(worker, currency): money(amount) for worker, currency, amount in sums}


def _is_undone() -> Exists:
    same_line = {name: OuterRef(name) for name in ("payout", "worker", "currency")}
    return Exists(LedgerEntry.objects.filter(type=LedgerEntry.Type.PAYMENT_REVERSAL, **same_line))


def mark_paid(payout: Payout, actor: User, reason: str = "") -> None:
    """Enter a payment for each line. A repeat does nothing."""
    with project_lock(payout.project):
        if _close(payout, Payout.State.PAID):
            lines = payout.lines.order_by("pk").values_list("worker", "currency", "amount")
            insert(
                LedgerEntry,
                ["worker_id", "currency", "amount"],
                [(worker, currency, -amount) for worker, currency, amount in lines],
                project_id=payout.project_id,
                payout_id=payout.pk,
                type=LedgerEntry.Type.PAYMENT,
                author=actor.username,
                reason=reason.strip() or gettext_noop("Payout marked paid"),
            )
            _record(PAID, actor, payout)


def cancel(payout: Payout, actor: User) -> None:
    """Its amounts stay owed, for the next payout."""
    with project_lock(payout.project):
        if _close(payout, Payout.State.CANCELLED):
            _record(CANCELLED, actor, payout)


def _close(payout: Payout, state: Payout.State) -> bool:
    """Return whether it was open until now. Refuse if it was closed the other way."""
    is_open = Payout.objects.filter(pk=payout.pk, state=Payout.State.OPEN)
    was_open = bool(is_open.update(state=state, closed_at=timezone.now()))
    payout.refresh_from_db(fields=["state", "closed_at"])
    if payout.state == state:
        return was_open
    if payout.state == Payout.State.PAID:
        raise Conflict(_("This payout has been marked paid. Undo its payments in the ledger."), code="payout_paid")
    raise Conflict(_("This payout was cancelled. Make a new one."), code="payout_cancelled")


def _record(action: str, actor: User, payout: Payout) -> None:
    totals = ", ".join(f"{amount} {currency}" for currency, amount in sum_payouts([payout])[payout.pk].items())
    audit.record(action, actor, payout.project, number=payout.number, total=totals)


def sum_payouts(payouts: list[Payout]) -> dict[int, dict[str, Decimal]]:
    """Each payout's totals, by its id and then by currency."""
    totals: dict[int, dict[str, Decimal]] = defaultdict(dict)
    sums = PayoutLine.objects.filter(payout__in=payouts).values_list("payout", "currency").annotate(Sum("amount"))
    for pk, currency, amount in sums.order_by("currency"):
        totals[pk][currency] = money(amount)
    return totals


def list_lines(payout: Payout) -> QuerySet[PayoutLine]:
    """Each has `is_undone`: whether its payment was reversed."""
    return payout.lines.annotate(is_undone=_is_undone()).select_related("worker").order_by("pk")


def list_warnings(payout: Payout) -> list[str]:
    """What to know before paying an open payout."""
    if payout.state != Payout.State.OPEN:
        return []
    warnings = []
    owed = subtotals.sum_owed(payout.project)
    lines = payout.lines.values_list("worker", "currency", "amount")
    if any(amount > owed[currency][str(worker)] for worker, currency, amount in lines):
        warnings.append(
            _("A bonus in this payout has been taken back. If you have not paid yet, cancel it and make a new one.")
        )
    if anonymised := payout.lines.filter(worker__identity_digest__gt="").values("worker").distinct().count():
        message = _("Anonymised workers in this payout: %(count)d. The files cannot tell you who they are.")
        warnings.append(message % {"count": anonymised})
    return warnings
