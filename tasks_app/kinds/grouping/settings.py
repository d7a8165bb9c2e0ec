"""A grouping project's settings."""

from django import forms
from django.utils.translation import gettext_lazy

from tasks_app.kinds.settings import SettingsForm

MOST_ITEMS = 100
"""In one task."""


class GroupingSettings(SettingsForm):
    folded = ("items_per_task", "tasks_per_item")

    question = forms.CharField(
        label=gettext_lazy("What to tell workers"),
        max_length=500,
        required=False,
        initial=gettext_lazy("Put the items that belong together in one group."),
    )
    items_per_task = forms.IntegerField(
        label=gettext_lazy("Images per task"), initial=12, min_value=2, max_value=MOST_ITEMS
    )
    tasks_per_item = forms.IntegerField(
        label=gettext_lazy("Tasks per image"),
        help_text=gettext_lazy("Tasks must overlap, so that their groups can be joined."),
        initial=4,
        min_value=2,
        max_value=50,
    )
