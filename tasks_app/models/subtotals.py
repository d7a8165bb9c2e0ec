from django.db import models

from tasks_app.models.projects import Project


class Subtotal(models.Model):
    """A large project's sums, carried forward. `services/people/subtotals.py` adds what came later."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    # It covers the ledger up to this id, and the answers that were given up to this time.
    last_entry = models.BigIntegerField(default=0)
    answers_until = models.DateTimeField(null=True, blank=True)
    # By currency and then by name, as decimal texts.
    figures = models.JSONField(default=dict, blank=True)
    # By currency and then by the worker's id.
    owed = models.JSONField(default=dict, blank=True)

    def __str__(self) -> str:
        return f"Subtotal of project {self.project_id}"
