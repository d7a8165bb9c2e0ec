"""The settings of a project that compares pairs."""

from django import forms
from django.utils.translation import gettext_lazy as _

from tasks_app.kinds.settings import SettingsForm


class PairwiseSettings(SettingsForm):
    folded = ("group_column",)

    question = forms.CharField(label=_("Question"), max_length=500, required=False)
    ties = forms.BooleanField(label=_("Workers may call it a tie"), initial=False, required=False)
    comparisons_per_item = forms.IntegerField(
        label=_("Comparisons per item"),
        help_text=_("On average, and at most. An answer compares two items, so 100 items at 10 each take 500 answers."),
        initial=10,
        min_value=2,
        max_value=1000,
    )
    group_column = forms.CharField(
        label=_("Compare only items that are alike in the column"),
        help_text=_("Leave it blank to use the column “group” or else “prompt”, where the items have one."),
        max_length=200,
        required=False,
    )
