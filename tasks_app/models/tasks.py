from decimal import Decimal
from functools import cached_property

from django.db import models
from django.utils.translation import gettext_lazy as _

from tasks_app.models.items import MAX_KEY_LENGTH, Item
from tasks_app.models.jobs import Importable, ImportableQuerySet
from tasks_app.models.projects import Project
from tasks_app.models.workers import Participation, Worker


class Band(models.IntegerChoices):
    """The parts of the queue. Within a priority and a band, tasks go out in order of `sequence`."""

    RETURNED = 0
    FRESH = 1
    DOUBTFUL = 2
    DECIDED = 7
    """Each of its items has a verdict. It goes out again only if one is withdrawn."""
    GOLD = 8
    TRAINING = 9
    WITHDRAWN = 20
    """Its item was removed or replaced. It never goes out again, and its answers are set aside."""


WORK_BANDS = (Band.RETURNED, Band.FRESH, Band.DOUBTFUL)
NO_CAP = 2**31 - 1


class TaskManager(models.Manager.from_queryset(ImportableQuerySet)):  # type: ignore[misc]
    """Leaves out the withdrawn tasks. `Task.on_record` has them too."""

    def get_queryset(self) -> ImportableQuerySet:
        return super().get_queryset().exclude(band=Band.WITHDRAWN)


class Task(Importable):
    """What one worker does in one go."""

    # Without a check, as on `Item`.
    project = models.ForeignKey(Project, models.CASCADE, related_name="tasks", db_index=False, db_constraint=False)
    # A task has either one item, or a name and a set of items. A set that tests an item's gold has that item too.
    item = models.OneToOneField(Item, models.CASCADE, null=True, blank=True, related_name="task")
    key = models.CharField(max_length=MAX_KEY_LENGTH, blank=True)
    members: "models.ManyToManyField[Item, TaskItem]" = models.ManyToManyField(
        Item, through="TaskItem", related_name="sets"
    )
    # Where the task shows only a part of its item's picture: x, y, width and height.
    region = models.JSONField(null=True, blank=True)
    cap = models.PositiveIntegerField()
    # Answers in force plus leases. It rises only by an UPDATE on the condition that it is under the cap.
    taken = models.PositiveIntegerField(default=0)
    band = models.PositiveSmallIntegerField(choices=Band, default=Band.FRESH)
    # Its item's, as of when it was queued.
    priority = models.SmallIntegerField(default=0)
    # Empty while the task is out of the queue. A task that reopens gets a new one, ahead of every cursor.
    sequence = models.BigIntegerField(null=True, blank=True)

    objects = TaskManager()
    on_record = ImportableQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(
                fields=["project", "priority", "band", "sequence"],
                condition=models.Q(taken__lt=models.F("cap")),
                name="task_queue",
            ),
            models.Index(fields=["project", "id"], name="task_order"),
            models.Index(fields=["id"], condition=models.Q(band=Band.WITHDRAWN), name="task_withdrawn"),
        ]
        constraints = [
            # A withdrawn task's name is free again, as a removed item's is.
            models.UniqueConstraint(
                fields=["project", "key"],
                condition=models.Q(item=None) & ~models.Q(band=Band.WITHDRAWN),
                name="task_key_unique",
            )
        ]

    def __str__(self) -> str:
        return f"Task {self.pk}"

    @cached_property
    def items(self) -> list[Item]:
        return [self.item] if self.item and not self.key else list(self.members.order_by("entries__pk"))


class TaskItem(models.Model):
    task = models.ForeignKey(Task, models.CASCADE, related_name="entries", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="entries")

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
        withdrawn = Task.on_record.filter(pk=models.OuterRef("task"), band=Band.WITHDRAWN)
        return submitted.exclude(worker__status=Worker.Status.EXCLUDED).filter(~models.Exists(withdrawn))

    def undecided(self) -> "AssignmentQuerySet":
        """Answers that await approval. Imported ones were paid for elsewhere."""
        return self.filter(state=Assignment.State.SUBMITTED, reviewed_at=None, expires_at__isnull=False)

    def paid_for(self) -> "AssignmentQuerySet":
        """What the budget counts: leases, and the answers given here that were not rejected."""
        return self.filter(expires_at__isnull=False, state__in=["leased", "submitted"])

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

    class Purpose(models.TextChoices):
        WORK = "work"
        CHECK = "check"
        TEST = "test"
        TRAINING = "training"

    ANSWERED = (State.SUBMITTED, State.REJECTED)

    # Without a check, for which every lease would lock the project's row. That of the worker covers it.
    project = models.ForeignKey(
        Project, models.CASCADE, related_name="assignments", db_index=False, db_constraint=False
    )
    task = models.ForeignKey(Task, models.CASCADE, related_name="assignments", db_index=False)
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="assignments", db_index=False)
    # The Prolific submission that it counts toward. Both go only with their worker, so it needs no index or check.
    participation = models.ForeignKey(
        Participation, models.DO_NOTHING, null=True, blank=True, related_name="+", db_index=False, db_constraint=False
    )
    state = models.CharField(max_length=16, choices=State, default=State.LEASED)
    purpose = models.CharField(max_length=16, choices=Purpose, default=Purpose.WORK)
    answer = models.JSONField(null=True, blank=True)
    # What the worker answered before they amended it, oldest first: a list of `answer` and `replaced_at`.
    earlier_answers = models.JSONField(null=True, blank=True)
    # Of a model's answer: how sure the model was, from 0 to 1, and perhaps each option's probability by name.
    confidence = models.FloatField(null=True, blank=True)
    probabilities = models.JSONField(null=True, blank=True)
    # What the worker said is wrong with the item, when they skipped it.
    flag = models.TextField(blank=True)
    # How the task was put to this worker, such as the order of the candidates.
    context = models.JSONField(default=dict, blank=True)
    # The version of the instructions that the worker saw. Imported answers have none.
    instructions_version = models.PositiveIntegerField(null=True, blank=True)

    # Imported answers may come without times.
    started_at = models.DateTimeField(null=True, blank=True)
    expires_at = models.DateTimeField(null=True, blank=True)
    submitted_at = models.DateTimeField(null=True, blank=True)
    seconds = models.FloatField(null=True, blank=True)

    # The reward as it was promised when the lease began.
    reward = models.DecimalField(max_digits=12, decimal_places=4, default=Decimal(0))
    currency = models.CharField(max_length=8, blank=True)
    reviewed_at = models.DateTimeField(null=True, blank=True)
    rejection_reason = models.TextField(blank=True)

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["task", "worker"], name="one_assignment_per_task_and_worker"),
            models.UniqueConstraint(fields=["worker"], condition=models.Q(state="leased"), name="one_lease_per_worker"),
            models.CheckConstraint(
                condition=models.Q(state__in=["submitted", "rejected"], answer__isnull=False)
                | models.Q(state__in=["leased", "skipped", "expired"], answer__isnull=True),
                name="answered_assignments_have_answers",
            ),
        ]
        indexes = [
            models.Index(fields=["project", "expires_at"], condition=models.Q(state="leased"), name="lease_expiry"),
            models.Index(fields=["project", "submitted_at"], name="answer_time"),
            models.Index(fields=["worker", "id"], name="worker_history"),
            models.Index(fields=["project", "id"], name="answer_order"),
            models.Index(fields=["project"], condition=~models.Q(flag=""), name="flagged"),
            models.Index(
                fields=["project", "submitted_at"],
                condition=models.Q(state="submitted", reviewed_at=None, expires_at__isnull=False),
                name="answer_undecided",
            ),
        ]

    def __str__(self) -> str:
        return f"Assignment {self.pk}"

    @property
    def is_set_aside(self) -> bool:
        return self.task.band == Band.WITHDRAWN
