from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tasks_app.models.projects import Project
from tasks_app.models.tasks import Task
from tasks_app.models.workers import Participation, Worker

LONGEST_QUESTION = 1000
LONGEST_REPLY = 5000


class WorkerQuestionQuerySet(models.QuerySet["WorkerQuestion"]):
    def unanswered(self) -> "WorkerQuestionQuerySet":
        return self.filter(replied_at=None)

    def with_new_reply(self) -> "WorkerQuestionQuerySet":
        return self.filter(replied_at__isnull=False, read_at=None)


class WorkerQuestion(models.Model):
    """What a worker asked about a task that they were given, and the reply. No other worker sees either."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="worker_questions")
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="questions")
    # Not the item: when an item is replaced, its task stays with the contents that the worker saw.
    task = models.ForeignKey(Task, models.CASCADE, related_name="worker_questions")
    # The Prolific submission during which it was asked.
    participation = models.ForeignKey(Participation, models.CASCADE, null=True, blank=True, related_name="+")
    text = models.TextField()
    asked_at = models.DateTimeField(default=timezone.now)

    reply = models.TextField(_("Reply"), blank=True)
    replied_by = models.CharField(max_length=150, blank=True)
    replied_at = models.DateTimeField(null=True, blank=True)
    # When the worker read the reply. A corrected reply is unread again.
    read_at = models.DateTimeField(null=True, blank=True)

    objects = WorkerQuestionQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["project"], condition=models.Q(replied_at=None), name="question_unanswered")]

    def __str__(self) -> str:
        return f"Question {self.pk}"

    @property
    def has_new_reply(self) -> bool:
        return self.replied_at is not None and self.read_at is None
