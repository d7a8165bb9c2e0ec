"""What a project's managers do with its webhooks."""

from collections.abc import Sequence

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from tasks_app.errors import Conflict, Invalid
from tasks_app.models import Delivery, Project, User, Webhook
from tasks_app.models.webhooks import TEST_EVENT, Event
from tasks_app.services.ops import audit, outgoing
from tasks_app.services.ops.locking import project_lock, write_transaction
from tasks_app.services.ops.webhooks import outbox, signing
from tasks_app.services.results import feed

MOST_WEBHOOKS = 10
State = Delivery.State
# The log names only the host, since the rest of an address is often a secret.
ADDED = audit.declare("webhook added", gettext_lazy("Added a webhook to %(host)s."))
CHANGED = audit.declare("webhook changed", gettext_lazy("Changed the webhook to %(host)s."))
REMOVED = audit.declare("webhook removed", gettext_lazy("Removed the webhook to %(host)s."))
NEW_SECRET = audit.declare("webhook secret replaced", gettext_lazy("Replaced the secret of the webhook to %(host)s."))
TESTED = audit.declare("webhook tested", gettext_lazy("Sent a test to the webhook at %(host)s."))
RESENT = audit.declare("webhook resent", gettext_lazy("Sent events to %(host)s again: %(count)s."))


def list_webhooks(project: Project) -> QuerySet[Webhook]:
    """With the numbers of `pending` and `failed` deliveries."""
    pending = Count("deliveries", filter=Q(deliveries__state=State.PENDING))
    failed = Count("deliveries", filter=Q(deliveries__state=State.FAILED) & ~Q(deliveries__event=TEST_EVENT))
    return project.webhooks.annotate(pending=pending, failed=failed).order_by("pk")


def add_webhook(project: Project, user: User, url: str, events: Sequence[str]) -> Webhook:
    outgoing.check_url(url)
    # First, so that the items which settled long ago are not news to it.
    feed.follow(project)
    feed.catch_up(project, 5 * feed.LONGEST_WAIT_SECONDS)
    with project_lock(project) as current:
        if current.webhooks.count() >= MOST_WEBHOOKS:
            raise Conflict(_("A project can have at most %(most)d webhooks.") % {"most": MOST_WEBHOOKS})
        secret = signing.make_encrypted_secret()
        webhook = current.webhooks.create(url=url, events=_clean_events(events), encrypted_secret=secret)
        _record(ADDED, user, webhook)
    return webhook


def _clean_events(events: Sequence[str]) -> list[str]:
    if not events or not set(events) <= set(Event.values):
        raise Invalid(_("Choose one or more of: %(events)s.") % {"events": ", ".join(Event.values)}, field="events")
    return [event for event in Event.values if event in events]


def change_webhook(webhook: Webhook, user: User, url: str | None = None, events: Sequence[str] | None = None) -> None:
    """What is waiting goes to the new address."""
    url, events = url or webhook.url, _clean_events(webhook.events if events is None else events)
    if (url, events) == (webhook.url, webhook.events):
        return
    outgoing.check_url(url)
    webhook.url, webhook.events = url, events
    with write_transaction():
        Webhook.objects.filter(pk=webhook.pk).update(url=url, events=events, failures=0)
        _record(CHANGED, user, webhook)
    _try_now(webhook, webhook.deliveries.filter(state=State.PENDING))


def replace_secret(webhook: Webhook, user: User) -> None:
    webhook.encrypted_secret = signing.make_encrypted_secret()
    with write_transaction():
        Webhook.objects.filter(pk=webhook.pk).update(encrypted_secret=webhook.encrypted_secret)
        _record(NEW_SECRET, user, webhook)


def remove_webhook(webhook: Webhook, user: User) -> None:
    with write_transaction():
        if locked := Webhook.objects.select_for_update().filter(pk=webhook.pk).first():
            locked.delete()
            _record(REMOVED, user, webhook)


def send_test(webhook: Webhook, user: User) -> Delivery:
    """A test is tried once."""
    with write_transaction():
        Webhook.objects.filter(pk=webhook.pk).update(wait_until=timezone.now())
        (pk,) = outbox.queue(Webhook.objects.get(pk=webhook.pk), [outbox.Message(TEST_EVENT, {})])
        _record(TESTED, user, webhook)
    return Delivery.objects.get(pk=pk)


def resend(delivery: Delivery, user: User) -> None:
    """Send it again under the same id. Refused if that would put an item's older label over its newer one."""
    webhook = delivery.webhook
    if not (rows := _leave_out_outdated(webhook.deliveries.filter(pk=delivery.pk))).exists():
        raise Conflict(_("A newer event about this item has been delivered. Resend that one."), code="outdated")
    _record(RESENT, user, webhook, count=_try_now(webhook, rows))


def resend_undelivered(webhook: Webhook, user: User) -> int:
    undelivered = webhook.deliveries.exclude(state=State.DELIVERED).exclude(event=TEST_EVENT)
    if count := _try_now(webhook, _leave_out_outdated(undelivered)):
        _record(RESENT, user, webhook, count=count)
    return count


def _leave_out_outdated(deliveries: QuerySet[Delivery]) -> QuerySet[Delivery]:
    same_item = Delivery.objects.filter(webhook=OuterRef("webhook"), subject=OuterRef("subject")).exclude(subject="")
    return deliveries.filter(~Exists(same_item.filter(pk__gt=OuterRef("pk"), state=State.DELIVERED)))


def _try_now(webhook: Webhook, deliveries: QuerySet[Delivery]) -> int:
    now = timezone.now()
    with write_transaction():
        # Its receiver gets the whole period of retries afresh.
        Webhook.objects.filter(pk=webhook.pk).update(wait_until=now, failures=0)
        count = deliveries.update(state=State.PENDING, queued_at=now, due_at=now)
    outbox.wake_sender(webhook.pk)
    return count


def _record(action: str, user: User, webhook: Webhook, **details: int) -> None:
    audit.record(action, user, webhook.project, host=outgoing.read_target(webhook.url).host, **details)
