from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from tasks_app.models.accounts import User
from tasks_app.models.jobs import Importable, ImportableQuerySet
from tasks_app.models.projects import Invite, Project

TEST_FAILED = gettext_noop("The entry test was not passed.")


class Worker(Importable):
    """Who gave an answer, within one project."""

    class Origin(models.TextChoices):
        ACCOUNT = "account", _("Account")
        IMPORTED = "imported", _("Imported")
        MODEL = "model", _("Model")
        PROLIFIC = "prolific", _("Prolific")
        SIMULATED = "simulated", _("Simulated")

    class Status(models.TextChoices):
        ACTIVE = "active", _("Active")
        PAUSED = "paused", _("Paused")
        EXCLUDED = "excluded", _("Excluded")

    class Stage(models.TextChoices):
        TRAINING = "training"
        TEST = "test"
        WORK = "work"

    project = models.ForeignKey(Project, models.CASCADE, related_name="workers", db_index=False)
    user = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="workers")
    origin = models.CharField(max_length=16, choices=Origin, default=Origin.ACCOUNT)
    # The name where they came from. Two origins may share one, so `name` is made unique for display.
    source_name = models.CharField(max_length=200)
    name = models.CharField(max_length=220)

    status = models.CharField(max_length=16, choices=Status, default=Status.ACTIVE)
    status_reason = models.TextField(blank=True)
    # Why they were first put on hold, if a later reason has taken its place.
    first_reason = models.TextField(blank=True)
    joined_at = models.DateTimeField(default=timezone.now)

    stage = models.CharField(max_length=16, choices=Stage, default=Stage.WORK)
    # Set when a requester undoes a pause, so that no rule pauses them again.
    trusted = models.BooleanField(default=False)
    invite = models.ForeignKey(Invite, models.SET_NULL, null=True, blank=True, related_name="workers")
    # They came in by a group or as a manager, and have access only while one of those holds.
    through_team = models.BooleanField(default=False)
    # Their next lease checks their groups and qualifications: see `services/work/admission.py`.
    access_in_doubt = models.BooleanField(default=False)
    # Of a Prolific participant: the submission whose link they opened last.
    participation = models.ForeignKey("Participation", models.SET_NULL, null=True, blank=True, related_name="+")
    # Of an anonymised worker: a keyed digest of who they were, to know them if they come back.
    identity_digest = models.CharField(max_length=64, blank=True)

    # The version of the instructions that they last read.
    instructions_read = models.PositiveIntegerField(null=True, blank=True)

    # Set by each run on the best workers, who get the doubtful tasks before the fresh ones.
    takes_doubtful = models.BooleanField(default=False)
    leases_taken = models.PositiveIntegerField(default=0)
    # Per band of the queue, the place before which there is nothing left for this worker.
    cursors = models.JSONField(default=dict, blank=True)

    objects = ImportableQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name"], name="worker_name_unique"),
            models.UniqueConstraint(fields=["project", "user"], name="worker_user_unique"),
        ]
        indexes = [
            models.Index(fields=["identity_digest"], condition=models.Q(identity_digest__gt=""), name="worker_identity")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def has_failed_test(self) -> bool:
        """Whether they are on hold after failing the entry test. Reinstating them undoes that."""
        return TEST_FAILED in (self.status_reason, self.first_reason)


class Participation(models.Model):
    """A worker's part in one Prolific study, which Prolific calls a submission."""

    class Outcome(models.TextChoices):
        FINISHED = "finished"
        SCREENED_OUT = "screened_out"
        NO_CONSENT = "no_consent"
        # These have no code.
        UNFINISHED = "unfinished"
        WAITING = "waiting"
        PROJECT_PAUSED = "project_paused"
        SKIPPED = "skipped"
        NO_TASKS = "no_tasks"

    worker = models.ForeignKey(Worker, models.CASCADE, related_name="participations", db_index=False)
    invite = models.ForeignKey(Invite, models.CASCADE, related_name="participations")
    study_id = models.CharField(max_length=100, blank=True)
    # Of Prolific's session id, which only the participant's own link carries.
    session_digest = models.CharField(max_length=64)
    started_at = models.DateTimeField(default=timezone.now)
    consented_at = models.DateTimeField(null=True, blank=True)
    # What they were last told when they asked to finish.
    outcome = models.CharField(max_length=16, choices=Outcome, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["worker", "invite", "session_digest"], name="participation_unique")
        ]

    def __str__(self) -> str:
        return f"Participation {self.pk}"

    @property
    def needs_consent(self) -> bool:
        return bool(self.invite.consent_text) and self.consented_at is None
