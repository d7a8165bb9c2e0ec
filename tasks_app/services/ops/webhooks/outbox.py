"""Writing events. Call these in the transaction that makes the event true, so that both happen or neither does."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from django.db import transaction
from django.utils import timezone

from tasks_app.models import Delivery, Webhook
from tasks_app.models.webhooks import make_message_id
from tasks_app.services.ops import broker
from tasks_app.services.ops.bulk import insert


class Message(NamedTuple):
    event: str
    data: dict[str, Any]
    subject: str = ""


def announce(project_id: int, messages: Sequence[Message]) -> None:
    """Queue each message for those of the project's webhooks that want it."""
    if not messages:
        return
    # Locked, so that a webhook which is being removed cannot make the event's transaction fail.
    for webhook in Webhook.objects.filter(project=project_id).order_by("pk").select_for_update(no_key=True):
        queue(webhook, [message for message in messages if message.event in webhook.events])


def queue(webhook: Webhook, messages: Sequence[Message]) -> list[int]:
    """Returns the ids of the deliveries."""
    if not messages:
        return []
    timestamp, rows = timezone.now().isoformat(), []
    for event, data, subject in messages:
        body = {"type": event, "timestamp": timestamp, "data": {"project": webhook.project_id, **data}}
        rows.append((make_message_id(), event, subject, json.dumps(body, ensure_ascii=False)))
    transaction.on_commit(partial(wake_sender, webhook.pk))
    return insert(Delivery, ["message_id", "event", "subject", "body"], rows, webhook_id=webhook.pk)


def wake_sender(webhook_id: int) -> None:
    broker.send_task("crowdloom.send_webhooks", webhook_id, expires=60)
