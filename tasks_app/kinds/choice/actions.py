"""Making an option of what workers wrote beside “other”, and undoing that."""

from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from tasks_app.errors import Conflict, Invalid
from tasks_app.exchange.errors import excerpt
from tasks_app.exchange.option_lists import LONGEST_PATH
from tasks_app.kinds import kind_of
from tasks_app.kinds.actions import Action
from tasks_app.kinds.choice.kind import LONGEST_OTHER
from tasks_app.kinds.choice.other_texts import OTHER, PREFIX, name_text
from tasks_app.models import Project
from tasks_app.services.ops.locking import project_lock
from tasks_app.services.work import label_changes, onboarding, options

MOST_AT_ONCE = 500


class TextsField(forms.Field):
    widget = forms.MultipleHiddenInput
    default_error_messages = {"required": gettext_lazy("Tick at least one text.")}

    def to_python(self, value: Any) -> list[str]:
        texts = [value] if isinstance(value, str) else value or []
        is_short_list = isinstance(texts, list) and len(texts) <= MOST_AT_ONCE
        if not is_short_list or not all(isinstance(text, str) and len(text) <= LONGEST_OTHER for text in texts):
            raise forms.ValidationError(_("Give a list of at most %(most)d short texts.") % {"most": MOST_AT_ONCE})
        return [text for text in texts if text.strip()]


class _TextsAction(Action):
    texts = TextsField()

    def check_offers_other(self, project: Project) -> None:
        if not project.settings["other"]:
            raise Conflict(_("This project does not offer “other”."))

    def check_count_as(self, project: Project, texts: list[str], option: str) -> None:
        """Refuse texts that were promoted to another option since the page was shown."""
        for text in texts:
            if (present := project.former_options.get(name_text(text), option)) != option:
                message = _("“%(text)s” already counts as “%(option)s”.")
                raise Conflict(message % {"text": excerpt(text), "option": excerpt(present)})

    def store(self, project: Project, former_options: dict[str, str]) -> None:
        if former_options != project.former_options:
            project.former_options = former_options
            project.revision += 1
            project.save(update_fields=["former_options", "revision"])
            label_changes.note(project)
            onboarding.mark_failed_tests_again(project.workers.all(), self.user)


class Promote(_TextsAction):
    """Count the answers that wrote these texts beside “other” as an option, which is added if it is new."""

    sentence = gettext_lazy("Counted the “other” texts “%(texts)s” as the option “%(option)s”.")
    option = forms.CharField(
        max_length=LONGEST_PATH, error_messages={"required": gettext_lazy("An option needs a name.")}
    )

    def perform(self, **values: Any) -> None:
        with project_lock(self.project) as current:
            self.check_offers_other(current)
            labels, names = kind_of(current).labels, set(map(name_text, values["texts"]))
            option = labels.tidy(" ".join(values["option"].split()))
            is_new = option not in labels
            option = option if is_new else labels.find(option)
            if not option or option == OTHER or option.startswith(PREFIX):
                raise Invalid(_("Choose another name than “%(name)s”.") % {"name": values["option"]}, field="option")
            self.check_count_as(current, values["texts"], option)
            if is_new:
                options.change_options(current, self.user, rename={}, add=[option], drop=[])
                current.refresh_from_db()
            self.store(current, current.former_options | dict.fromkeys(names - set(labels.options), option))
        self.details["option"] = option


class Demote(_TextsAction):
    """Count these promoted texts as “other” again. Their option stays."""

    sentence = gettext_lazy("Counted the texts “%(texts)s” as “other” again.")
    option = forms.CharField(required=False)

    def perform(self, **values: Any) -> None:
        names = set(map(name_text, values["texts"]))
        with project_lock(self.project) as current:
            self.check_offers_other(current)
            if values["option"]:
                self.check_count_as(current, values["texts"], kind_of(current).labels.follow(values["option"]))
            self.store(current, {name: now for name, now in current.former_options.items() if name not in names})
