from django import forms
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from tasks_app.models.webhooks import Event


class WebhookForm(forms.Form):
    url = forms.CharField(
        label=_("Address"),
        max_length=2000,
        help_text=_("Each event is posted here as JSON."),
        widget=forms.URLInput({"placeholder": "https://example.com/crowdloom"}),
    )
    events = forms.MultipleChoiceField(
        label=_("Events"),
        choices=[(event.value, format_lazy("{} ({})", event.label, event.value)) for event in Event],
        initial=[event for event in Event.values if event != Event.RUN_DONE],
        widget=forms.CheckboxSelectMultiple,
    )
