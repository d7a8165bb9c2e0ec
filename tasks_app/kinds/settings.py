"""A kind's settings are a Django form, which checks them alike for the browser and the API."""

from collections import Counter
from collections.abc import Mapping, Set
from contextlib import suppress
from functools import cached_property
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from tasks_app.errors import Invalid
from tasks_app.exchange.errors import excerpt, quote_names
from tasks_app.exchange.tables.cells import normalize_label

LONGEST_LINE = 200


class LinesField(forms.Field):
    """A list of different texts: one to a line in the browser, a JSON list in the API."""

    widget = forms.Textarea(attrs={"rows": 5})

    def __init__(self, *, fewest: int, most: int, **options: Any) -> None:
        super().__init__(**options)
        self.fewest, self.most = fewest, most

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(map(str, value)) if isinstance(value, list) else value

    def to_python(self, value: Any) -> list[str]:
        lines = value.splitlines() if isinstance(value, str) else value or []
        if not isinstance(lines, list) or not all(type(line) in (str, int) for line in lines):
            raise forms.ValidationError(_("Give a list of texts."))
        return [text for line in lines if (text := str(line).strip())]

    def has_changed(self, initial: Any, data: Any) -> bool:
        with suppress(forms.ValidationError):
            return self.to_python(initial) != self.to_python(data)
        return True

    def validate(self, value: list[str]) -> None:
        if not self.fewest <= len(value) <= self.most:
            raise forms.ValidationError(_("Give between %(fewest)d and %(most)d, one to a line.") % vars(self))
        if repeated := [line for line, count in Counter(value).items() if count > 1]:
            raise forms.ValidationError(_("These are there twice: %(lines)s.") % {"lines": quote_names(repeated)})
        if unfit := [line for line in value if len(line) > LONGEST_LINE or "\0" in line]:
            message = _("“%(line)s” is not plain text of at most %(most)d characters.")
            raise forms.ValidationError(message % {"line": excerpt(unfit[0]), "most": LONGEST_LINE})


class SettingsForm(forms.Form):
    folded: tuple[str, ...] = ()
    """The fields that few people change, which New project folds away."""

    @classmethod
    def implied_by(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """Values that follow from the given settings, and take the place of the defaults."""
        return {}

    @classmethod
    def cleaned(cls, settings: Any) -> dict[str, Any]:
        """The settings with their defaults filled in, or `Invalid`."""
        if not isinstance(settings, dict) or not set(settings) <= set(cls.base_fields):
            message = _("Expected an object with no other fields than %(fields)s.")
            raise Invalid(message % {"fields": ", ".join(cls.base_fields)}, field="settings")
        blank = cls()
        values = {name: blank[name].initial for name in blank.fields} | cls.implied_by(settings) | settings
        # Nothing counts as changed, so checks that are only for what a person has just typed do not apply.
        form = cls(values, initial=values)
        if not form.is_valid():
            causes = [f"{name}: {' '.join(map(str, errors))}" for name, errors in form.errors.items()]
            raise Invalid(" ".join(causes), field="settings")
        return form.cleaned_data


class Labels:
    """A project's options, found by any spelling that can only mean one of them, or by a `former` name."""

    def __init__(self, options: list[str], former: Mapping[str, str] | None = None) -> None:
        self.options, self.former = options, former or {}
        self._exact = set(options)

    @cached_property
    def _like(self) -> dict[str, str]:
        """Made only when needed: with thousands of options it costs more than storing an answer."""
        keys = list(map(normalize_label, self.options))
        counts = Counter(keys)
        return {key: option for key, option in zip(keys, self.options, strict=True) if counts[key] == 1}

    def __contains__(self, text: str) -> bool:
        return text in self._exact or text in self.former or normalize_label(text) in self._like

    def follow(self, name: str) -> str:
        """Return the option that a stored name counts as today."""
        return self.former.get(name, name)

    def find(self, label: Any) -> str:
        text = str(label) if type(label) in (str, int) else None
        if text in self._exact or text in self.former:
            return self.follow(str(text))
        if text is not None and (option := self._like.get(normalize_label(text))):
            return option
        message = _("“%(label)s” is not an option. The options are %(options)s.")
        raise Invalid(message % {"label": excerpt(label), "options": quote_names(self.options)}, field="answer")

    def tidy(self, name: str) -> str:
        """A new name, as it would be stored."""
        return name.strip()

    def list_within(self, names: Set[str]) -> list[str]:
        """The options of these names, and those that they hold."""
        return [option for option in self.options if option in names]

    def spread_renames(self, rename: Mapping[str, str]) -> dict[str, str]:
        """Add the options whose names change with these."""
        return dict(rename)

    def check_kept(self, options: list[str]) -> None:
        """Refuse other options unless they include all of these."""
        kept = set(options)
        if gone := [option for option in self.options if option not in kept]:
            message = _("These options must stay: %(options)s.")
            raise Invalid(message % {"options": quote_names(gone)}, field="settings")
