import hashlib
from typing import Literal

from django.db import models
from django.db.models.fields.files import FieldFile
from django.urls import reverse
from django.utils import timezone

from tasks_app.models.jobs import Importable, ImportableQuerySet
from tasks_app.models.media import PICTURE_COLUMN, Media
from tasks_app.models.projects import Project, random_token

MAX_KEY_LENGTH = 500
_STORED_FILE = models.FileField()


class ItemManager(models.Manager.from_queryset(ImportableQuerySet)):  # type: ignore[misc]
    """Leaves out the removed items. `Item.on_record` has them too."""

    def get_queryset(self) -> ImportableQuerySet:
        return super().get_queryset().filter(removed_at=None)


class Item(Importable):
    # Without a check, which takes as long as storing the row. A project is purged only once it has no work to come.
    project = models.ForeignKey(Project, models.CASCADE, related_name="items", db_index=False, db_constraint=False)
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

    # The item's files: a column's name → `Media`. Null without any.
    media = models.JSONField(null=True, blank=True)

    # Set on an item that was removed, and on the copy that keeps an edited item's earlier contents.
    removed_at = models.DateTimeField(null=True, blank=True)

    objects = ItemManager()
    on_record = ImportableQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "key"], condition=models.Q(removed_at__isnull=True), name="item_key_unique"
            )
        ]
        indexes = [
            models.Index(fields=["project", "key"], condition=models.Q(removed_at__isnull=False), name="item_removed"),
            models.Index(fields=["project", "id"], name="item_order"),
            models.Index(fields=["project"], condition=models.Q(gold__isnull=False), name="item_gold"),
            models.Index(fields=["token"], condition=models.Q(media__isnull=False), name="item_media"),
        ]

    def __str__(self) -> str:
        return self.key

    def get_absolute_url(self) -> str:
        return reverse("item", args=[self.project_id, self.pk])

    @property
    def picture(self) -> Media | None:
        return (self.media or {}).get(PICTURE_COLUMN)

    @property
    def width(self) -> int | None:
        return self.picture["width"] if self.picture else None

    @property
    def height(self) -> int | None:
        return self.picture["height"] if self.picture else None

    @property
    def original(self) -> FieldFile:
        return self._get_picture_file("original")

    @property
    def image(self) -> FieldFile:
        return self._get_picture_file("shown")

    @property
    def thumbnail(self) -> FieldFile:
        return self._get_picture_file("thumbnail")

    def _get_picture_file(self, version: Literal["original", "shown", "thumbnail"]) -> FieldFile:
        """Return the file, which is false if the item has no picture."""
        return FieldFile(self, _STORED_FILE, self.picture[version] if self.picture else "")

    @property
    def image_url(self) -> str:
        return self._get_picture_url("image")

    @property
    def thumbnail_url(self) -> str:
        return self._get_picture_url("thumbnail")

    def _get_picture_url(self, route: str) -> str:
        if not self.picture:
            return ""
        query = {"v": self.picture["version"]} if "version" in self.picture else None
        return reverse(route, args=[self.project_id, self.token], query=query)

    def get_digests(self) -> dict[str, str]:
        """The digest of the file in each column."""
        return {column: media["digest"] for column, media in (self.media or {}).items()}

    def get_file_code(self, column: str) -> str:
        """What an address calls a column's file. It tells nothing of the file, but changes with it."""
        return hashlib.sha256(f"{self.token} {column} {self.get_digests()[column]}".encode()).hexdigest()[:16]

    def get_file_url(self, column: str) -> str:
        if column == PICTURE_COLUMN:
            return self.image_url
        return reverse("item_file", args=[self.project_id, self.token, self.get_file_code(column)])


class Verdict(models.Model):
    """A person's decision on an item. It outranks every run."""

    item = models.OneToOneField(Item, models.CASCADE, related_name="verdict")
    value = models.JSONField()
    project = models.ForeignKey(Project, models.CASCADE, related_name="verdicts")
    decided_by = models.CharField(max_length=150)
    decided_at = models.DateTimeField(default=timezone.now)
    # For an item that a random audit drew: how well the inferred label agreed, from 0 to 1.
    audit_score = models.FloatField(null=True, blank=True)
    # That label, so that a corrected verdict can be scored against it.
    audited_label = models.JSONField(null=True, blank=True)
    # Any gold came after this verdict, so the answers that the item already had were no test of their workers.
    was_made_gold = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Verdict on item {self.item_id}"
