"""Programs that keep a copy of a project's labels: by asking for the changes, and by receiving webhooks."""

import json

from django.utils import timezone
from standardwebhooks import Webhook as Verifier

from tasks_app.models import Delivery, Webhook
from tasks_app.services.ops.housekeeping import run_housekeeping
from tasks_app.services.ops.webhooks import sending
from tests.tasks_app.doing import work_off


class Follower:
    def __init__(self, project, **query):
        self.project, self.query, self.cursor, self.labels = project, query, "", {}

    def read_page(self):
        reply = self.project.call("get", "labels/", {"since": self.cursor, **self.query})
        self.cursor = reply["cursor"]
        for change in reply["results"]:
            self.labels[change["task"]] = change
        self.labels = {key: change for key, change in self.labels.items() if not change["withdrawn"]}
        return reply

    def poll(self):
        """The changes since the last call, by item."""
        changes = {}
        while True:
            reply = self.read_page()
            changes |= {change["task"]: change for change in reply["results"]}
            if not reply["more"]:
                return changes

    def list_settled(self):
        self.poll()
        return sorted(key for key, change in self.labels.items() if change["settled"])


def send_due():
    for pk in Webhook.objects.values_list("pk", flat=True):
        sending.take_turn(pk)


def let_time_pass():
    """As if every back-off had run out."""
    Webhook.objects.update(wait_until=timezone.now(), busy_until=timezone.now())
    Delivery.objects.update(due_at=timezone.now())


def tick():
    work_off()
    run_housekeeping()
    send_due()


def verify(requests, secret):
    """The bodies, as the specification's own library accepts them."""
    for request in requests:
        Verifier(secret).verify(request.body, dict(request.headers))
    return [json.loads(request.body) for request in requests]
