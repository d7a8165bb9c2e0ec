import secrets

from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tasks_app.models.items import MAX_KEY_LENGTH
from tasks_app.models.projects import Project


class Event(models.TextChoices):
    ITEM_SETTLED = "item.settled", _("An item has settled, or its settled label has changed")
    ITEM_UNSETTLED = "item.unsettled", _("A settled item was reopened or withdrawn")
    RUN_DONE = "run.done", _("The labels were updated")
    JOB_FAILED = "job.failed", _("An import, run or export failed")
    PROJECT_FINISHED = "project.finished", _("The project has finished")


TEST_EVENT = "webhook.test"


class Webhook(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks")
    url = models.CharField(_("Address"), max_length=2000)
    events = models.JSONField(_("Events"), default=list)
    encrypted_secret = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    # One sender at a time holds it, by this token and until this time.
    turn = models.CharField(max_length=32, blank=True)
    busy_until = models.DateTimeField(default=timezone.now)
    # Failed attempts in a row, and the rest that they have earned.
    failures = models.PositiveIntegerField(default=0)
    wait_until = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Webhook {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("webhook", args=[self.project_id, self.pk])


def make_message_id() -> str:
    return f"msg_{secrets.token_hex(16)}"


class Delivery(models.Model):
    """One event for one webhook. It is written in the transaction of the event, and sent later."""

    class State(models.TextChoices):
        PENDING = "pending", _("Waiting")
        DELIVERED = "delivered", _("Delivered")
        FAILED = "failed", _("Failed")

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries", db_index=False)
    message_id = models.CharField(max_length=40, default=make_message_id)
    event = models.CharField(max_length=32)
    # The key of the item that it is about, if any. Events about one item arrive in order.
    subject = models.CharField(max_length=MAX_KEY_LENGTH, blank=True)
    body = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=16, choices=State, default=State.PENDING)
    # When it was made or last resent. It is given up some days later.
    queued_at = models.DateTimeField(default=timezone.now)
    due_at = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveIntegerField(default=0)
    attempted_at = models.DateTimeField(null=True, blank=True)
    status = models.PositiveSmallIntegerField(null=True, blank=True)
    error = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["webhook", "id"], name="delivery_order"),
            models.Index(fields=["webhook", "id"], condition=models.Q(state="pending"), name="delivery_pending"),
            models.Index(fields=["webhook", "subject", "id"], name="delivery_subject"),
        ]

    def __str__(self) -> str:
        return self.message_id
