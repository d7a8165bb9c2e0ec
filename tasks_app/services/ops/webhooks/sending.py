"""Sending what the outbox holds, at least once.

One turn at a time holds a webhook. A turn mostly waits for the receiver, so its Celery task hands it to a thread and
takes no job's place. A delivery stays pending until the receiver has accepted it: if the process dies, the hold runs
out and the periodic task starts another turn.
"""

import logging
import random
import threading
from datetime import timedelta
from time import monotonic
from typing import NamedTuple

from django.db import connection
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from tasks_app.errors import Refusal
from tasks_app.models import Delivery, Webhook
from tasks_app.models.projects import random_token
from tasks_app.models.webhooks import TEST_EVENT, Event
from tasks_app.services.ops import outgoing
from tasks_app.services.ops.bulk import delete_in_batches
from tasks_app.services.ops.housekeeping import chore
from tasks_app.services.ops.locking import write_transaction
from tasks_app.services.ops.webhooks import outbox, signing

REPLY_SECONDS = 15
HOLD = timedelta(seconds=REPLY_SECONDS + 5)
LONGEST_TURN_SECONDS = 30
LONGEST_REST, LONGEST_BACK_OFF = 600, 3600
"""In seconds: of a webhook whose receiver keeps failing, and of one delivery."""
TRIED_FOR, KEPT_FOR = timedelta(days=3), timedelta(days=30)
_THREADS = {is_failing: threading.BoundedSemaphore(4) for is_failing in (False, True)}
"""Receivers that fail have threads of their own, so however many are dead, the others do not wait for them."""
State = Delivery.State
logger = logging.getLogger(__name__)


class Attempt(NamedTuple):
    status: int | None = None
    error: str = ""
    retry_after: float = 0


def _list_due_webhooks() -> QuerySet[Webhook]:
    now = timezone.now()
    free = Webhook.objects.filter(busy_until__lte=now, wait_until__lte=now, project__deleted_at=None)
    return free.filter(Exists(_list_due_deliveries().filter(webhook=OuterRef("pk"))))


def _list_due_deliveries() -> QuerySet[Delivery]:
    """An item's event waits for the earlier ones about that item, and `project.finished` for those about any."""
    pending = Delivery.objects.filter(state=State.PENDING)
    earlier = pending.filter(webhook=OuterRef("webhook"), pk__lt=OuterRef("pk")).exclude(subject="")
    is_next_for_item = ~Exists(earlier.filter(subject=OuterRef("subject")))
    is_not_early = ~Q(event=Event.PROJECT_FINISHED) | ~Exists(earlier)
    return pending.filter(is_next_for_item, is_not_early, due_at__lte=timezone.now())


@chore()
def wake_due_webhooks() -> None:
    for pk in _list_due_webhooks().values_list("pk", flat=True):
        outbox.wake_sender(pk)


def start_turn(webhook_id: int) -> None:
    """Take a turn in a thread. If none is free, the periodic task asks again."""
    webhook = _list_due_webhooks().filter(pk=webhook_id).first()
    if webhook is None or not (threads := _THREADS[webhook.failures > 0]).acquire(blocking=False):
        return

    def run() -> None:
        try:
            take_turn(webhook_id)
        except Exception:
            logger.exception("The deliveries to webhook %s wait for its next turn", webhook_id)
        finally:
            threads.release()
            connection.close()

    threading.Thread(target=run, daemon=True).start()


def take_turn(webhook_id: int) -> None:
    """Send until nothing is due or an attempt fails. Safe to call at any time, any number of times."""
    token, end, now = random_token(), monotonic() + LONGEST_TURN_SECONDS, timezone.now()
    free = Webhook.objects.filter(pk=webhook_id, busy_until__lte=now, wait_until__lte=now)
    if not free.update(turn=token, busy_until=now + HOLD):
        return
    held = Webhook.objects.filter(pk=webhook_id, turn=token, project__deleted_at=None)
    while monotonic() < end and (webhook := held.first()):
        due = _list_due_deliveries().filter(webhook=webhook).order_by("pk")
        # Someone is watching a test, so it does not queue behind a backlog.
        delivery = due.filter(subject="", event=TEST_EVENT).first() or due.first()
        if delivery is None:
            break
        if webhook.failures and delivery.status:
            # The least tried goes first, or a few that are always refused would take every turn.
            delivery = due.order_by("attempts", "pk").first() or delivery
        attempt = _send(webhook, delivery)
        _record(held, webhook, delivery, attempt)
        if attempt.error:
            break
    held.update(busy_until=timezone.now())


def _send(webhook: Webhook, delivery: Delivery) -> Attempt:
    try:
        headers = signing.make_headers(webhook, delivery)
        reply = outgoing.post(webhook.url, delivery.body.encode(), headers, REPLY_SECONDS)
    except Refusal as refusal:
        return Attempt(error=str(refusal))
    if 200 <= reply.status < 300:
        return Attempt(reply.status)
    error = _("The receiver answered with status %(status)d.") % {"status": reply.status}
    return Attempt(reply.status, error, reply.retry_after or 0)


def _record(held: QuerySet[Webhook], webhook: Webhook, delivery: Delivery, attempt: Attempt) -> None:
    now, row = timezone.now(), Delivery.objects.filter(pk=delivery.pk)
    tried = {"attempts": F("attempts") + 1, "attempted_at": now, "status": attempt.status, "error": attempt.error}
    with write_transaction():
        if not attempt.error:
            held.update(failures=0, busy_until=now + HOLD)
            row.update(state=State.DELIVERED, **tried)
            return
        rest = max(_back_off(webhook.failures, LONGEST_REST), min(attempt.retry_after, LONGEST_BACK_OFF))
        # A manager who has just mended the address has reset the count, and their change stands.
        held.filter(url=webhook.url).update(failures=F("failures") + 1, wait_until=now + timedelta(seconds=rest))
        # It waits longer than its webhook does, so one that is always refused lets the others pass.
        due_at = now + timedelta(seconds=_back_off(delivery.attempts + 2, LONGEST_BACK_OFF))
        row.update(state=State.FAILED if delivery.event == TEST_EVENT else State.PENDING, due_at=due_at, **tried)


def _back_off(failures: int, longest: int) -> float:
    return min(2 ** min(failures, 20), longest) * random.uniform(0.8, 1)


@chore(every_seconds=3600)
def end_old_deliveries() -> None:
    now = timezone.now()
    # Only where the receiver is at fault: a server that was itself off for days still delivers.
    overdue = Delivery.objects.filter(state=State.PENDING, queued_at__lt=now - TRIED_FOR)
    is_refused = Q(attempted_at__gt=F("queued_at") + TRIED_FOR)
    overdue.filter(is_refused | Q(webhook__failures__gte=TRIED_FOR.total_seconds() // LONGEST_REST)).update(
        state=State.FAILED
    )
    delete_in_batches(Delivery.objects.filter(queued_at__lt=now - KEPT_FOR).exclude(state=State.PENDING))
