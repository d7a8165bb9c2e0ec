from decimal import Decimal

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tasks_app.models.items import Item
from tasks_app.models.jobs import Importable, ImportableQuerySet
from tasks_app.models.projects import Project
from tasks_app.models.workers import Worker


class Band(models.IntegerChoices):
    """The queue's priorities. Within a band, tasks go out in order of `sequence`."""

    RETURNED = 0
    FRESH = 1


class Task(Importable):
    """What one worker does in one go."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="tasks")
    items = models.ManyToManyField(Item, through="TaskItem", related_name="tasks")
    cap = models.PositiveIntegerField()
    # Answers in force plus leases. It rises only by an UPDATE on the condition that it is under the cap.
    taken = models.PositiveIntegerField(default=0)
    band = models.PositiveSmallIntegerField(choices=Band, default=Band.FRESH)
    # Empty until the task is queued. A task that reopens gets a new one, ahead of every cursor.
    sequence = models.BigIntegerField(null=True, blank=True)

    objects = ImportableQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["project", "band", "sequence"],
                condition=models.Q(taken__lt=models.F("cap")),
                name="task_queue",
            )
        ]

    def __str__(self) -> str:
        return f"Task {self.pk}"


class TaskItem(models.Model):
    task = models.ForeignKey(Task, models.CASCADE, related_name="entries", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="entries")
    position = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["task", "item"], name="task_item_unique")]

    def __str__(self) -> str:
        return f"Item {self.item_id} in task {self.task_id}"


class AssignmentQuerySet(ImportableQuerySet):
    def answered(self) -> "AssignmentQuerySet":
        """Every answer ever given, rejected ones included."""
        return self.visible().filter(state__in=Assignment.ANSWERED)

    def in_force(self) -> "AssignmentQuerySet":
        """The answers that inference counts."""
        submitted = self.visible().filter(state=Assignment.State.SUBMITTED)
        return submitted.exclude(worker__status=Worker.Status.EXCLUDED)

    def holding_places(self) -> "AssignmentQuerySet":
        """What `Task.taken` counts. A model's prediction takes no person's place."""
        answers = self.in_force().exclude(worker__origin=Worker.Origin.MODEL)
        return answers | self.filter(state=Assignment.State.LEASED)


class Assignment(Importable):
    """One worker's lease on a task, and then their answer."""

    class State(models.TextChoices):
        LEASED = "leased", _("In progress")
        SUBMITTED = "submitted", _("Submitted")
        REJECTED = "rejected", _("Rejected")
        SKIPPED = "skipped", _("Skipped")
        EXPIRED = "expired", _("Expired")

    ANSWERED = (State.SUBMITTED, State.REJECTED)

    project = models.ForeignKey(Project, models.CASCADE, related_name="assignments", db_index=False)
    task = models.ForeignKey(Task, models.CASCADE, related_name="assignments", db_index=False)
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="assignments", db_index=False)
    state = models.CharField(max_length=16, choices=State, default=State.LEASED)
    answer = models.JSONField(null=True, blank=True)
    # How the task was put to this worker, such as the order of the candidates.
    context = models.JSONField(default=dict, blank=True)

    # Imported answers may come without times.
    started_at = models.DateTimeField(null=True, blank=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    submitted_at = models.DateTimeField(null=True, blank=True)
    seconds = models.FloatField(null=True, blank=True)

    # The reward as it was promised when the lease began.
    reward = models.DecimalField(max_digits=12, decimal_places=4, default=Decimal(0))
    reviewed_at = models.DateTimeField(null=True, blank=True)
    rejection_reason = models.TextField(blank=True)

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task", "worker"], name="one_assignment_per_task_and_worker"),
            models.UniqueConstraint(
                fields=["worker"], condition=models.Q(state="leased"), name="one_lease_per_worker"
            ),
            models.CheckConstraint(
                condition=models.Q(state__in=["submitted", "rejected"], answer__isnull=False)
                | models.Q(state__in=["leased", "skipped", "expired"], answer__isnull=True),
                name="answered_assignments_have_answers",
            ),
        ]
        indexes = [
            models.Index(
                fields=["project", "expires_at"], condition=models.Q(state="leased"), name="lease_expiry"
            ),
            models.Index(fields=["project", "submitted_at"], name="answer_time"),
            models.Index(fields=["worker", "id"], name="worker_history"),
        ]

    def __str__(self) -> str:
        return f"Assignment {self.pk}"

    @property
    def is_overdue(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()
