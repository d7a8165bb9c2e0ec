from django.db import models

from tasks_app.models.projects import Project


class Purse(models.Model):
    """Answers that were drawn from a project's budget ahead of time. See `services/work/budget.py`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="purses")
    answers = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Purse {self.pk}"
