from django.db import models

from tasks_app.models.items import MAX_KEY_LENGTH
from tasks_app.models.projects import Project, random_token


class Feed(models.Model):
    """A project's label changes, in order. It exists once a program has asked for them, or there is a webhook."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="feed")
    # Part of each cursor, so that one from another project is refused.
    token = models.CharField(max_length=32, default=random_token)
    last_position = models.PositiveBigIntegerField(default=0)
    last_label_position = models.PositiveBigIntegerField(default=0)
    # What the project was like when it was last checked for having finished, and when that was last reported.
    checked = models.CharField(max_length=100, blank=True)
    reported = models.CharField(max_length=100, blank=True)

    def __str__(self) -> str:
        return f"Feed of project {self.project_id}"


class FeedEntry(models.Model):
    """The latest that the feed has said about an item."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="feed_entries", db_index=False)
    key = models.CharField(max_length=MAX_KEY_LENGTH)
    contents = models.JSONField()
    # Where in the feed anything about it last changed, and where more than its confidence did.
    position = models.PositiveBigIntegerField()
    label_position = models.PositiveBigIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="feed_entry_unique")]
        indexes = [
            models.Index(fields=["project", "position"], name="feed_order"),
            models.Index(fields=["project", "label_position"], name="feed_label_order"),
        ]

    def __str__(self) -> str:
        return self.key


class LabelChange(models.Model):
    """A note that an item's label may have changed, which the feed has yet to look at."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="label_changes")
    key = models.CharField(max_length=MAX_KEY_LENGTH, blank=True)
    # If so, it is about every item whose key comes after `key`.
    is_range = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.key
