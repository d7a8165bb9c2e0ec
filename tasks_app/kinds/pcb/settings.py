"""The settings of a project of boxes, and the presets that fill them in."""

from django import forms
from django.utils.translation import gettext_lazy as _

from tasks_app.kinds.base import Preset
from tasks_app.kinds.settings import LinesField, SettingsForm

MOST_LABELS = 50
OBJECTS, JOINTS = "objects", "joints"
MODES = {
    "locate": _("Locate: draw and label boxes, or correct a model's"),
    "judge": _("Judge: label boxes that you supply"),
}


class BoxSettings(SettingsForm):
    """The defaults are those for solder joints, which the API's `pcb` has always meant."""

    folded = ("subject",)

    subject = forms.ChoiceField(
        label=_("What is in the boxes"),
        initial=JOINTS,
        choices=[
            (OBJECTS, _("Objects of any kind")),
            (JOINTS, _("Solder joints: the first label is a sound joint, and the others are defects")),
        ],
    )
    mode = forms.ChoiceField(
        label=_("What workers do"),
        initial="locate",
        choices=MODES,
    )
    labels = LinesField(
        label=_("Labels"),
        help_text=_("One to a line. Workers choose the first ten with the number keys."),
        initial=["good", "defective"],
        fewest=1,
        most=MOST_LABELS,
    )


PRESETS = {
    OBJECTS: Preset(
        _("Boxes on pictures"),
        _("Workers draw and label boxes, or correct a model's: for training an object detector."),
        {"subject": OBJECTS, "labels": ["object"]},
    ),
    JOINTS: Preset(
        _("PCB solder joints"),
        _("Workers box and judge solder joints: for training a defect detector."),
        {"subject": JOINTS},
    ),
}
