from django.db import models
from django.utils import timezone

from tasks_app.models.accounts import User
from tasks_app.models.projects import Project


class AuditEvent(models.Model):
    user = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    project = models.ForeignKey(Project, models.SET_NULL, null=True, blank=True, related_name="audit_events")
    action = models.CharField(max_length=40)
    details = models.JSONField(default=dict, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.action
