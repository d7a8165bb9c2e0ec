from django.db import models
from django.urls import reverse
from django.utils import timezone

from tasks_app.models.jobs import Importable, ImportableQuerySet
from tasks_app.models.projects import Project, random_token

MAX_KEY_LENGTH = 500


class Item(Importable):
    project = models.ForeignKey(Project, models.CASCADE, related_name="items", db_index=False)
    # The requester's own id. Workers see only the token, since a name can give the label away.
    key = models.CharField(max_length=MAX_KEY_LENGTH)
    token = models.CharField(max_length=32, default=random_token)
    data = models.JSONField(default=dict, blank=True)
    # What the kind keeps about the item, such as candidate phrases.
    prepared = models.JSONField(default=dict, blank=True)
    # Numbers that describe the image.
    features = models.JSONField(null=True, blank=True)
    # The known answer, in the shape of an answer.
    gold = models.JSONField(null=True, blank=True)
    # A gold item with an explanation teaches, so it is never used as a hidden check.
    explanation = models.TextField(blank=True)

    original = models.FileField(max_length=200, blank=True)
    image = models.FileField(max_length=200, blank=True)
    thumbnail = models.FileField(max_length=200, blank=True)
    image_digest = models.CharField(max_length=64, blank=True)
    width = models.PositiveIntegerField(null=True, blank=True)
    height = models.PositiveIntegerField(null=True, blank=True)

    objects = ImportableQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="item_key_unique")]
        indexes = [
            models.Index(fields=["project", "id"], name="item_order"),
            models.Index(fields=["project"], condition=models.Q(gold__isnull=False), name="item_gold"),
            models.Index(fields=["token"], condition=models.Q(width__isnull=False), name="item_image"),
        ]

    def __str__(self) -> str:
        return self.key

    def get_absolute_url(self) -> str:
        return reverse("item", args=[self.project_id, self.pk])

    @property
    def image_url(self) -> str:
        return reverse("image", args=[self.project_id, self.token]) if self.image else ""

    @property
    def thumbnail_url(self) -> str:
        return reverse("thumbnail", args=[self.project_id, self.token]) if self.thumbnail else ""


class Verdict(models.Model):
    """A person's decision on an item. It outranks every run."""

    item = models.OneToOneField(Item, models.CASCADE, related_name="verdict")
    value = models.JSONField()
    project = models.ForeignKey(Project, models.CASCADE, related_name="verdicts")
    decided_by = models.CharField(max_length=150)
    decided_at = models.DateTimeField(default=timezone.now)
    # For an item that a random audit drew: how well the inferred label agreed, from 0 to 1.
    audit_score = models.FloatField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Verdict on item {self.item_id}"
