from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from tasks_app.exchange.answers.answer_file import QUESTION_TYPES
from tasks_app.exchange.tables.text import OFFERED_ENCODINGS
from tasks_app.kinds.actions import FilesField
from tasks_app.services.imports.previews import Preview
from tasks_app.services.work.item_changes import KEEP, SET_ASIDE

_AUTOMATIC = ("", _("Automatic"))
_SEPARATORS = {"tab": "\t", "line": "\n", "none": ""}


class PasteForm(forms.Form):
    lines = forms.CharField(label=_("One item to a line"), widget=forms.Textarea({"rows": 7}))


class UpdateForm(forms.Form):
    update = forms.ChoiceField(
        label=_("If an item with the same id has other contents"),
        required=False,
        choices=[
            ("", _("Refuse it")),
            (KEEP, _("Update the item, and keep its answers")),
            (SET_ASIDE, _("Update the item, set its answers aside and ask again")),
        ],
    )

    def get_update(self) -> str:
        return self.cleaned_data["update"] if self.is_valid() else ""


class ItemFilesForm(UpdateForm):
    field_order = ["file", "update"]
    file = FilesField(
        label=_("A table, pictures, audio, video, PDFs, or a ZIP of such files"),
        help_text=_(
            "CSV, TSV, Excel, JSON or JSON Lines. JPEG, PNG, WebP, BMP, TIFF or PDF, up to 256 MB each. "
            "MP3, WAV, FLAC, Ogg, M4A, MP4 or WebM, up to 1 GB each."
        ),
    )


class FileForm(forms.Form):
    file = forms.FileField(label=_("File"))


class ReadingForm(forms.Form):
    """Corrections to how a file is read. A blank field leaves it to the reader."""

    separator = forms.ChoiceField(
        label=_("Separator"),
        required=False,
        choices=[_AUTOMATIC, (",", _("Comma")), (";", _("Semicolon")), ("tab", _("Tab")), ("|", "|")],
    )
    encoding = forms.ChoiceField(
        label=_("Encoding"), required=False, choices=[_AUTOMATIC, *((e, e) for e in OFFERED_ENCODINGS)]
    )
    header_row = forms.IntegerField(
        label=_("Header row"), required=False, min_value=0, max_value=10_000, help_text=_("0 if there is none.")
    )
    sheet = forms.CharField(label=_("Sheet"), required=False)
    decimal = forms.ChoiceField(
        label=_("Decimal mark"), required=False, choices=[_AUTOMATIC, (".", "1.5"), (",", "1,5")]
    )
    wide = forms.ChoiceField(
        label=_("Layout"),
        required=False,
        choices=[
            _AUTOMATIC,
            ("long", _("A row per answer")),
            ("wide", _("A column per worker")),
            ("survey", _("A row per worker, as in a survey")),
        ],
    )
    list_separator = forms.ChoiceField(
        label=_("List separator"),
        help_text=_("Between several labels in one cell."),
        required=False,
        choices=[
            _AUTOMATIC,
            ("none", _("None")),
            (",", _("Comma")),
            (";", _("Semicolon")),
            ("|", "|"),
            ("line", _("Line break")),
        ],
    )
    missing = forms.CharField(
        label=_("Missing answers"),
        help_text=_("Words that mean no answer, with commas between them. A lone comma says that none does."),
        required=False,
    )
    exact_names = forms.BooleanField(label=_("“Ann” and “ann” are different workers"), required=False)

    ITEM_FIELDS = ("separator", "encoding", "header_row", "sheet")

    def options(self) -> dict[str, Any]:
        self.is_valid()
        options = {name: value for name, value in self.cleaned_data.items() if value not in (None, "")}
        for name in {"separator", "list_separator"} & set(options):
            options[name] = _SEPARATORS.get(options[name], options[name])
        if layout := options.pop("wide", ""):
            options |= {"row_per_worker": True} if layout == "survey" else {"wide": layout == "wide"}
        if "missing" in options:
            options["missing"] = [word.strip() for word in options["missing"].split(",") if word.strip()]
        if not options.get("exact_names"):
            options.pop("exact_names", None)
        chosen = {name.removeprefix("column-"): self.data[name] for name in self.data if name.startswith("column-")}
        types = {name.removeprefix("read-"): self.data[name] for name in self.data if name.startswith("read-")}
        if read_as := {name: each for name, each in types.items() if each in QUESTION_TYPES}:
            options["read_as"] = read_as
        return options | {"columns": {role: name[1:] for role, name in chosen.items() if name}}


def column_choices(preview: Preview, chosen: dict[str, str]) -> list[dict[str, Any]]:
    """For each role, its menu. A column is sent as “=name”, so that “=” can mean none and blank automatic."""
    return [
        {"role": role, "found": preview.mapping.get(role), "chosen": chosen.get(role), "columns": preview.columns}
        for role in preview.roles
    ]


def type_choices(preview: Preview, chosen: dict[str, str]) -> list[dict[str, Any]]:
    """For each question of a form, its menu."""
    return [
        {"question": each, "found": QUESTION_TYPES[each.type], "chosen": chosen.get(each.name), "types": QUESTION_TYPES}
        for each in preview.form
    ]
