from datetime import timedelta

from django.db import models
from django.urls import reverse
from django.utils import timezone

from tasks_app.models.items import Item
from tasks_app.models.jobs import Job
from tasks_app.models.projects import Project
from tasks_app.models.workers import Worker

COMMIT_DELAY = timedelta(seconds=2)
"""An answer may be stamped this long before a run starts, and still be committed too late for it."""


class RunQuerySet(models.QuerySet["Run"]):
    def succeeded(self) -> "RunQuerySet":
        """Newest first, so that `.first()` is the run whose labels count."""
        return self.filter(finished_at__isnull=False).order_by("-finished_at", "-pk")


class Run(models.Model):
    """One inference over a project's answers. Setting `finished_at` shows its labels and scores."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, blank=True, related_name="run")
    method = models.CharField(max_length=40)
    parameters = models.JSONField(default=dict, blank=True)
    seed = models.PositiveIntegerField(default=0)
    automatic = models.BooleanField(default=False)

    created_at = models.DateTimeField(default=timezone.now)
    # It saw the answers in force at `started_at`, under this revision of the project.
    started_at = models.DateTimeField(null=True, blank=True)
    revision = models.PositiveBigIntegerField(default=0)
    answer_count = models.PositiveIntegerField(default=0)
    # Of a large run: how many of those were too old to be missed. See `services/work/freshness.py`.
    older_answers = models.PositiveIntegerField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    # Of a partial run: the full run that holds its labels and scores, and its place among those that built on it.
    base = models.ForeignKey("self", models.CASCADE, null=True, blank=True, related_name="partial_runs")
    step = models.PositiveIntegerField(default=0)
    # Set while some labels are provisional.
    full_run_due = models.DateTimeField(null=True, blank=True)

    label_columns = models.JSONField(default=list, blank=True)
    classes = models.JSONField(default=list, blank=True)
    worker_columns = models.JSONField(default=list, blank=True)
    notices = models.JSONField(default=list, blank=True)
    # Figures against the project's gold, from a fit that was given none of it.
    gold_scores = models.JSONField(default=dict, blank=True)
    # Figures for the dashboard that would be slow to work out on each visit.
    statistics = models.JSONField(default=dict, blank=True)
    # What the kind keeps about the result as a whole.
    summary = models.JSONField(default=dict, blank=True)

    objects = RunQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Run {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("runs", args=[self.project_id])

    @property
    def full_run_id(self) -> int:
        return self.base_id or self.pk

    @property
    def labels(self) -> "models.QuerySet[Label]":
        """Read labels through this. `Label.run` is always a full run, whose rows include those of later steps."""
        is_current = models.Q(last_step=None) | models.Q(last_step__gte=self.step)
        return Label.objects.filter(is_current, run=self.full_run_id, first_step__lte=self.step)

    @property
    def worker_scores(self) -> "models.QuerySet[WorkerScore]":
        return WorkerScore.objects.filter(run=self.full_run_id)


class StoredStandIn(models.Model):
    """What a large full run learnt of the workers, for partial runs."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="+")
    contents = models.BinaryField()

    def __str__(self) -> str:
        return f"Stand-in for run {self.run_id}"


class Label(models.Model):
    """What one run inferred for one item."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="stored_labels", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="labels")
    # The item's rows of the family's output table, without the column that names the item.
    rows = models.JSONField()
    text = models.TextField(blank=True)
    confidence = models.FloatField()
    # No person's answer is behind it.
    by_model = models.BooleanField(default=False)
    # In the order of the run's `classes`.
    probabilities = models.JSONField(null=True, blank=True)
    # It holds from the run with this `step`, until a partial run replaces it.
    first_step = models.PositiveIntegerField(default=0)
    last_step = models.PositiveIntegerField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["run", "item", "first_step"], name="one_label_per_step_and_item")
        ]
        # With the steps, labels can be counted and paged through without reading them.
        indexes = [models.Index(fields=["run", "confidence", "item", "first_step", "last_step"], name="label_by_doubt")]

    def __str__(self) -> str:
        return self.text


class WorkerScore(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="stored_scores", db_index=False)
    worker = models.ForeignKey(Worker, models.CASCADE, related_name="scores")
    answers = models.PositiveIntegerField()
    quality = models.FloatField(null=True, blank=True)
    gold_score = models.FloatField(null=True, blank=True)
    gold_answers = models.PositiveIntegerField(default=0)
    mean_seconds = models.FloatField(null=True, blank=True)
    # The family's further columns, and the worker's confusion table if it has one.
    details = models.JSONField(default=dict, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "worker"], name="one_score_per_run_and_worker")]

    def __str__(self) -> str:
        return f"Score of worker {self.worker_id}"
