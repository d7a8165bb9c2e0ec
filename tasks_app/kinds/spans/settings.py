"""The settings of a project of spans."""

from django import forms
from django.utils.translation import gettext_lazy as _

from tasks_app.kinds.settings import LinesField, SettingsForm

MOST_LABELS = 100


class SpanSettings(SettingsForm):
    folded = ("snap", "prefill", "column")

    labels = LinesField(
        label=_("Labels"),
        help_text=_("One to a line. The first twenty have keys."),
        initial=["PERSON", "ORGANISATION", "PLACE"],
        fewest=1,
        most=MOST_LABELS,
    )
    overlap = forms.BooleanField(label=_("Spans may overlap, or lie within others"), initial=False, required=False)
    snap = forms.BooleanField(
        label=_("Widen selections to whole words"),
        help_text=_("Chinese, Japanese and Thai always go character by character."),
        initial=True,
        required=False,
    )
    prefill = forms.BooleanField(
        label=_("Workers start from a model's spans, where an item has some"), initial=True, required=False
    )
    column = forms.CharField(label=_("The column that holds the text"), initial="text", max_length=200)
