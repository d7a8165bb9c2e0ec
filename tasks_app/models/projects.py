import secrets
from decimal import Decimal

from django.core.validators import BaseValidator, MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from inference.stopping import DEFAULT_CONFIDENCE, DEFAULT_LEAST
from tasks_app.models.accounts import User
from tasks_app.models.displays import FILE_COLUMNS, Display
from tasks_app.models.media import PICTURE_COLUMN, Media

MAX_ANSWERS_PER_TASK = 1000
MAX_TIME_LIMIT_SECONDS = 7 * 24 * 3600


def random_token() -> str:
    return secrets.token_hex(12)


def _between(low: float, high: float) -> list[BaseValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


def default_shown_columns() -> list[str]:
    return ["text", "image"]


class ProjectQuerySet(models.QuerySet["Project"]):
    def live(self) -> "ProjectQuerySet":
        return self.filter(deleted_at=None)

    def _in_reach(self, user: User) -> "ProjectQuerySet":
        return self.filter(pk=user.only_project) if user.only_project else self

    def owned_by(self, user: User) -> "ProjectQuerySet":
        managed = self.managed_by(user)
        return managed if user.is_admin else managed.filter(owner=user)

    def ever_managed_by(self, user: User) -> "ProjectQuerySet":
        """Like `managed_by`, with the deleted ones."""
        if user.is_admin:
            return self._in_reach(user).all()
        own = models.Q(owner=user) | models.Q(pk__in=user.co_owned.values("pk"))
        return self._in_reach(user).filter(own) if user.is_requester else self.none()

    def managed_by(self, user: User) -> "ProjectQuerySet":
        return self.live().ever_managed_by(user)

    def reviewed_by(self, user: User) -> "ProjectQuerySet":
        return self.managed_by(user) | self.live()._in_reach(user).filter(pk__in=user.collaborations.values("pk"))

    def worked_by(self, user: User) -> "ProjectQuerySet":
        """Projects that the user has joined, or may join without an invite."""
        allowed = models.Q(pk__in=user.workers.filter(through_team=False).values("project"))
        if not user.is_guest:
            by_group = user.memberships.filter(group__access__isnull=False).values("group__access__project")
            offered = models.Q(access=Project.Access.OPEN) | models.Q(pk__in=by_group)
            allowed |= offered & ~models.Q(state=Project.State.DRAFT)
        return self.live()._in_reach(user).filter(allowed) | self.managed_by(user)


class Project(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft", _("Draft")
        OPEN = "open", _("Open")
        PAUSED = "paused", _("Paused")
        CLOSED = "closed", _("Closed")

    class Access(models.TextChoices):
        INVITE = "invite", _("People with an invite link")
        OPEN = "open", _("Anyone who is signed in")

    owner = models.ForeignKey(User, models.PROTECT, related_name="projects")
    co_owners = models.ManyToManyField(User, related_name="co_owned", blank=True)
    # Pages call them reviewers.
    collaborators = models.ManyToManyField(User, related_name="collaborations", blank=True)
    title = models.CharField(_("Title"), max_length=200)
    kind = models.CharField(max_length=32)
    instructions = models.TextField(_("Instructions"), blank=True, max_length=50_000)
    instructions_version = models.PositiveIntegerField(default=1)
    # A list of `Media` with captions, shown below the instructions.
    illustrations = models.JSONField(default=list, blank=True)
    settings = models.JSONField(default=dict, blank=True)
    # Options that were renamed or merged: a name that stored answers may hold → the option that it now counts as.
    former_options = models.JSONField(default=dict, blank=True)
    state = models.CharField(max_length=16, choices=State, default=State.DRAFT)
    access = models.CharField(_("Who can work on it"), max_length=16, choices=Access, default=Access.INVITE)
    stream = models.BooleanField(_("Stay open for new items"), default=False)
    priority_column = models.CharField(_("Column with the priority"), max_length=200, default="priority", blank=True)

    answers_per_task = models.PositiveIntegerField(
        _("Answers per task"), default=3, validators=_between(1, MAX_ANSWERS_PER_TASK)
    )
    time_limit_seconds = models.PositiveIntegerField(
        _("Time limit in seconds"), default=600, validators=_between(1, MAX_TIME_LIMIT_SECONDS)
    )
    amend_minutes = models.PositiveIntegerField(
        _("Minutes to amend an answer"), default=0, validators=_between(0, 24 * 60)
    )
    reward = models.DecimalField(
        _("Reward per answer"),
        max_digits=12,
        decimal_places=4,
        default=Decimal(0),
        validators=[MinValueValidator(Decimal(0))],
    )
    currency = models.CharField(_("Currency"), max_length=8, default="USD")

    adaptive = models.BooleanField(_("Stop early when a task is settled"), default=False)
    least_answers = models.PositiveIntegerField(
        _("Fewest answers per task"), default=DEFAULT_LEAST, validators=_between(0, MAX_ANSWERS_PER_TASK)
    )
    target_confidence = models.FloatField(
        _("Target confidence"), default=DEFAULT_CONFIDENCE, validators=_between(0.01, 1)
    )
    embeds = models.BooleanField(_("Learn from the items while people answer"), default=False)
    # A name on the Hugging Face Hub or a folder; blank for the default.
    text_encoder = models.CharField(_("Model for texts"), max_length=300, blank=True)
    picture_encoder = models.CharField(_("Model for pictures"), max_length=300, blank=True)
    # Some items may lack their embeddings.
    embeddings_due = models.BooleanField(default=False)
    # Runs use the embeddings up to this id. It moves only when every item has been done.
    last_embedding = models.PositiveBigIntegerField(default=0)
    show_suggestions = models.BooleanField(_("Show workers what a model suggests"), default=False)
    budget = models.PositiveIntegerField(_("Budget, in answers"), null=True, blank=True)
    # Paid answers, leases and what lies in its purses; `budget.count_used` leaves those out. Kept only with a budget.
    budget_used = models.IntegerField(default=0)

    gold_share = models.FloatField(_("Share of hidden checks"), default=0, validators=_between(0, 0.5))
    training = models.BooleanField(_("Start with a training round"), default=False)
    test_tasks = models.PositiveSmallIntegerField(_("Tasks in the entry test"), default=0, validators=_between(0, 100))
    pass_mark = models.FloatField(_("Pass mark"), default=0.7, validators=_between(0, 1))
    pause_on_gold = models.BooleanField(_("Pause workers who fail the hidden checks"), default=False)
    pause_on_quality = models.BooleanField(_("Pause workers who seem to guess"), default=False)
    pause_on_speed = models.BooleanField(_("Pause workers who are impossibly fast"), default=False)
    approve_after_hours = models.PositiveIntegerField(
        _("Approve answers after, in hours"), null=True, blank=True, validators=_between(0, 24 * 365)
    )

    # The order of item columns, which PostgreSQL's JSON does not keep.
    columns = models.JSONField(default=list, blank=True)
    shown_columns = models.JSONField(default=default_shown_columns, blank=True)
    # A column's name → its `Display`. Any other column is plain text.
    displays = models.JSONField(_("How each column is shown"), default=dict, blank=True)
    side_by_side = models.JSONField(_("Two columns side by side"), default=list, blank=True)

    # What the kind keeps of the requester's edits to the results.
    curation = models.JSONField(default=dict, blank=True)
    # A project whose workers' records are the starting belief about this one's.
    records_from = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    method = models.CharField(max_length=40, default="auto")
    method_parameters = models.JSONField(default=dict, blank=True)
    # Raised by whatever changes the evidence, other than a submit; a run notes the one it saw.
    revision = models.PositiveBigIntegerField(default=0)
    # The last place given out in the task queue.
    last_sequence = models.PositiveBigIntegerField(default=0)

    created_at = models.DateTimeField(default=timezone.now)
    deleted_at = models.DateTimeField(null=True, blank=True)
    # Once purged, a project that has a ledger is kept for that alone.
    purged_at = models.DateTimeField(null=True, blank=True)
    # When it was opened from an archive. Earlier work is paid by the original, until this one takes that over.
    copied_at = models.DateTimeField(null=True, blank=True)

    objects = ProjectQuerySet.as_manager()

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])

    def is_owned_by(self, user: User) -> bool:
        """Admins count as owners."""
        return user.is_admin or (user.is_requester and self.owner_id == user.pk)

    def is_managed_by(self, user: User) -> bool:
        return self.is_owned_by(user) or (user.is_requester and self.co_owners.filter(pk=user.pk).exists())

    @property
    def is_draft(self) -> bool:
        return self.state == self.State.DRAFT

    @property
    def is_open(self) -> bool:
        return self.state == self.State.OPEN

    @property
    def is_budget_spent(self) -> bool:
        return self.budget is not None and self.budget_used >= self.budget

    @property
    def lowest_cap(self) -> int:
        """The fewest answers that a task may end with. It is 0 where a model may settle items alone."""
        return min(self.least_answers, self.answers_per_task) if self.adaptive else self.answers_per_task

    @property
    def first_cap(self) -> int:
        """How many answers a new task is opened for. Only steering closes a task that has none."""
        return max(self.lowest_cap, 1)

    @property
    def labels_unanswered(self) -> bool:
        """Whether runs also label the items that nobody has answered."""
        return self.embeds or not self.lowest_cap

    def get_display(self, column: str) -> str:
        return Display.PICTURE.value if column == PICTURE_COLUMN else self.displays.get(column, Display.TEXT.value)

    def is_file_column(self, column: str) -> bool:
        """Whether the column's cells name files, which workers get in their place."""
        return self.get_display(column) in FILE_COLUMNS

    def list_file_columns(self) -> list[str]:
        return [column for column in dict.fromkeys([PICTURE_COLUMN, *self.displays]) if self.is_file_column(column)]

    def select_shown_files(self, media: dict[str, Media] | None) -> dict[str, Media]:
        """Those of an item's files that workers get, by column."""
        return {c: media[c] for c in self.shown_columns if c in media and self.is_file_column(c)} if media else {}

    def has_answers(self) -> bool:
        """Whether anything stored depends on the kind's settings: an answer, a lease, a verdict or gold."""
        given = self.assignments.filter(state__in=["leased", "submitted", "rejected"])
        return given.exists() or self.verdicts.exists() or self.items.filter(gold__isnull=False).exists()

    def has_pending_jobs(self) -> bool:
        """Whether items or tasks may be on their way. Runs do not count, nor does embedding, which can take hours."""
        return self.jobs.filter(state__in=["queued", "running"], run=None).exclude(handler="embed_items").exists()


class Invite(models.Model):
    """A link that lets people in. With a completion code it is a Prolific study link."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invites")
    token = models.CharField(max_length=32, unique=True, default=random_token)
    created_at = models.DateTimeField(default=timezone.now)
    completion_code = models.SlugField(_("Completion code"), max_length=50, blank=True, db_index=False)
    screened_out_code = models.SlugField(_("Code for those screened out"), max_length=50, blank=True, db_index=False)
    no_consent_code = models.SlugField(_("Code for no consent"), max_length=50, blank=True, db_index=False)
    consent_text = models.TextField(_("Consent form"), blank=True, max_length=50_000)
    task_limit = models.PositiveIntegerField(
        _("Tasks per participant"), null=True, blank=True, validators=_between(1, 100_000)
    )
    revoked_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Invite {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("study" if self.completion_code else "join", args=[self.token])
