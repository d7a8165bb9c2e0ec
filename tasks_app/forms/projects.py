from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from inference.embedding import PictureEncoder, TextEncoder, is_installed
from inference.family import Method, Parameter
from inference.stopping import DEFAULT_CONFIDENCE
from tasks_app.forms.base import PercentField
from tasks_app.kinds.base import ExportFilters, Kind
from tasks_app.models import Invite, Project
from tasks_app.services.work.projects import DISPLAY_FIELDS, EDITABLE_FIELDS, LEARNING_FIELDS

BROWSER_DEFAULTS = {
    "answers_per_task": 7,
    "adaptive": True,
    "target_confidence": DEFAULT_CONFIDENCE,
    "pass_mark": Project().pass_mark,
    "gold_share": 0.1,
    "training": True,
    "pause_on_gold": True,
    "pause_on_quality": True,
    "pause_on_speed": True,
    "approve_after_hours": 72,
    "amend_minutes": 10,
}


class ProjectForm(forms.ModelForm):
    target_confidence = PercentField(
        _("Target confidence, in %"),
        1,
        100,
        _("With early stopping, a task ends once its label is this sure. A higher target costs more answers."),
    )
    gold_share = PercentField(
        _("Share of hidden checks, in %"),
        0,
        50,
        _("Items whose right answer you gave (gold) are mixed in, to test workers."),
    )
    pass_mark = PercentField(_("Pass mark, in %"), 0, 100)
    shown_columns = forms.MultipleChoiceField(
        label=_("Columns that workers see"),
        help_text=_("One setting for all items, whenever they were added."),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    class Meta:
        model = Project
        fields = [name for name in EDITABLE_FIELDS if name not in ("settings", *DISPLAY_FIELDS)]
        widgets = {"instructions": forms.Textarea({"rows": 4})}
        help_texts = {
            "instructions": _("Workers read these first. Markdown works."),
            "answers_per_task": _("With early stopping, the most that a task can get."),
            "stream": _("It does not finish when its tasks run out, and workers wait for more. Close it to end it."),
            "priority_column": _("Items with a higher number there, from -100 to 100, go to workers first."),
            "adaptive": _("A task gets no more answers once its label is sure enough, so easy tasks cost less."),
            "least_answers": _("With 0, an item that a model is sure of gets no answer at all."),
            "embeds": _(
                "A pretrained model reads each text or picture once, on this server. What it learns from the answers "
                "makes the labels surer. For choices, it also labels the items that nobody has answered."
            ),
            "amend_minutes": _("How long workers may go back and change an answer. 0 for never."),
            "reward": _("Crowdloom keeps the account. You pay workers yourself."),
            "time_limit_seconds": _("After this, an unanswered task goes to another worker."),
            "budget": _("Optional. No more answers than this are ever paid for."),
            "currency": _("A change holds for new tasks. Earlier earnings keep their currency."),
            "training": _("Gold items that have an explanation come first, each with its right answer."),
            "show_suggestions": _("Workers are quicker, but copy its mistakes. Each answer records what was shown."),
            "test_tasks": _("0 for no test. It needs items with gold."),
            "approve_after_hours": _("Leave it empty to approve by hand."),
        }

    def __init__(self, kind: type[Kind], *given: Any, **options: Any) -> None:
        super().__init__(*given, **options)
        if self.instance.pk is None:
            self.fields["title"].widget.attrs["autofocus"] = True
            self.fields["currency"].help_text = ""
        if kind.overlap_hint:
            self.fields["answers_per_task"].help_text = kind.overlap_hint
        if not kind.takes_models():
            del self.fields["show_suggestions"]
        if any(method.uses_features for method in kind.family.methods):
            hint = _("A name on the Hugging Face Hub, or a folder on the server. Leave it empty for %(name)s.")
            self.fields["text_encoder"].help_text = hint % {"name": TextEncoder.default_name}
            self.fields["picture_encoder"].help_text = hint % {"name": PictureEncoder.default_name}
            if not is_installed():
                self.fields["embeds"].help_text = _("Your admin must first install “crowdloom[models]”.")
        else:
            for name in LEARNING_FIELDS:
                del self.fields[name]
        if self.instance.columns:
            self.fields["shown_columns"].choices = [(name, name) for name in self.instance.columns]  # type: ignore[attr-defined]
        else:
            del self.fields["shown_columns"]

    def clean_shown_columns(self) -> list[str]:
        """Keep the order, and the names that no item has yet, such as “image” before there are pictures."""
        ticked, project = self.cleaned_data["shown_columns"], self.instance
        kept = [name for name in project.shown_columns if name in ticked or name not in project.columns]
        return list(dict.fromkeys([*kept, *ticked]))


class RunForm(forms.Form):
    """One method's parameters."""

    def __init__(self, method: Method, options: list[Parameter], data: Any) -> None:
        super().__init__(data, prefix=method.name, use_required_attribute=False)
        self.method = method
        for parameter in (*options, *method.parameters):
            self.fields[parameter.name] = _make_parameter_field(parameter)

    @property
    def parameters(self) -> dict[str, Any]:
        changed = {name: self.cleaned_data[name] for name in self.changed_data}
        return {name: value for name, value in changed.items() if value not in (None, "")}


def _make_parameter_field(parameter: Parameter) -> forms.Field:
    shared = {"label": parameter.name, "initial": parameter.default, "help_text": _(parameter.help), "required": False}
    if parameter.choices:
        return forms.ChoiceField(choices=[(choice, choice) for choice in parameter.choices], **shared)
    if parameter.type is bool:
        return forms.BooleanField(**shared)
    return {int: forms.IntegerField, float: forms.FloatField}.get(parameter.type, forms.CharField)(**shared)


class StudyForm(forms.ModelForm):
    completion_code = forms.SlugField(label=_("Completion code"), max_length=50)

    class Meta:
        model = Invite
        fields = ["completion_code", "task_limit", "screened_out_code", "consent_text", "no_consent_code"]
        widgets = {"consent_text": forms.Textarea({"rows": 3})}
        help_texts = {
            "task_limit": _("Training and the entry test come on top."),
            "screened_out_code": _("Optional. For those who fail the entry test or are paused."),
            "consent_text": _("Optional. Participants must agree to it before they start. Markdown works."),
            "no_consent_code": _("Optional. For those who do not agree."),
        }


class CollaboratorForm(forms.Form):
    username = forms.CharField(label=_("User name"), max_length=150)


class ExportForm(forms.Form):
    name = forms.CharField()
    least = PercentField(_("Only labels at least this sure, in %"), 0, 100)
    every_answer = forms.BooleanField(label=_("Include rejected and excluded answers"), required=False)
    unlabelled = forms.BooleanField(label=_("Include items without a label"), required=False)
    wait = forms.BooleanField(label=_("Wait until the labels include every answer"), required=False, initial=True)

    def filters(self) -> ExportFilters:
        given = self.cleaned_data
        return ExportFilters(None, given["least"], given["every_answer"], given["unlabelled"])
