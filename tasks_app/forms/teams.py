import re
from typing import Any

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from tasks_app.models import User


class QualificationForm(forms.Form):
    name = forms.CharField(label=_("Name"), max_length=100)


class GroupForm(QualificationForm):
    provider_name = forms.CharField(
        label=_("Name at the sign-in provider"),
        max_length=255,
        required=False,
        help_text=_("Optional. The provider then says who is in the group, each time that someone signs in."),
    )

    def __init__(self, user: User, *given: Any) -> None:
        super().__init__(*given)
        if not (settings.OIDC_ISSUER and user.is_admin):
            del self.fields["provider_name"]


class NamesForm(forms.Form):
    usernames = forms.CharField(
        label=_("User names"),
        help_text=_("One to a line, or separated by commas."),
        widget=forms.Textarea({"rows": 4, "autocapitalize": "none"}),
    )

    def clean_usernames(self) -> list[str]:
        return re.findall(r"[^\s,;，、]+", self.cleaned_data["usernames"])
