from django.db import models
from django.utils import timezone

from tasks_app.models.projects import Project


class EarlierInstructions(models.Model):
    """A version of a project's instructions that another has replaced. The present one is on the project."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="earlier_instructions", db_index=False)
    version = models.PositiveIntegerField()
    text = models.TextField(blank=True)
    replaced_at = models.DateTimeField(default=timezone.now)
    replaced_by = models.CharField(max_length=150)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="instructions_version_unique")]

    def __str__(self) -> str:
        return f"Instructions, version {self.version}"
