from datetime import timedelta
from typing import Any, cast

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.password_validation import validate_password
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _

from tasks_app.models import Role, User
from tasks_app.services.people import accounts

ROLE_CHOICES = [choice for choice in Role.choices if choice[0] != Role.GUEST]


class SignInForm(auth_forms.AuthenticationForm):
    def get_invalid_login_error(self) -> forms.ValidationError:
        """Tell a stopped user so, but only once they have shown that the account is theirs."""
        stopped = User.objects.filter(username__iexact=self.cleaned_data["username"], is_active=False).first()
        if stopped and stopped.check_password(self.cleaned_data["password"]):
            return forms.ValidationError(accounts.ACCOUNT_STOPPED, code="inactive")
        return super().get_invalid_login_error()


class SignUpForm(forms.Form):
    username = forms.CharField(
        label=_("User name"),
        max_length=150,
        widget=forms.TextInput({"autocomplete": "username", "autocapitalize": "none"}),
    )
    password = forms.CharField(
        label=_("Password"),
        strip=False,
        validators=[validate_password],
        help_text=_("At least 8 characters."),
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    email = forms.EmailField(
        label=_("E-mail"), required=False, help_text=_("Optional: only for resetting your password.")
    )


class NewUserForm(forms.Form):
    username = forms.CharField(label=_("User name"), max_length=150)
    email = forms.EmailField(label=_("E-mail"), required=False)
    role = forms.ChoiceField(label=_("Role"), choices=ROLE_CHOICES, initial=Role.REQUESTER)


class UserChangeForm(forms.Form):
    role = forms.ChoiceField(choices=ROLE_CHOICES)
    is_active = forms.BooleanField(required=False)


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What the token is for"), max_length=100)
    project = forms.TypedChoiceField(label=_("Project"), coerce=int, empty_value=None, required=False)
    days = forms.IntegerField(
        label=_("Expires after, in days"), min_value=1, max_value=3650, required=False, help_text=_("Empty for never.")
    )
    read_only = forms.BooleanField(label=_("Only for reading"), required=False)

    def __init__(self, user: User, *given: Any) -> None:
        super().__init__(*given)
        self.user = user
        titles = accounts.list_token_projects(user).order_by("-pk").values_list("pk", "title")
        choices = [(pk, f"{Truncator(title).chars(60)} (#{pk})") for pk, title in titles]
        cast(forms.ChoiceField, self.fields["project"]).choices = [("", _("All my projects")), *choices]

    def save(self) -> str:
        """Make the token, and return its secret."""
        fields = dict(self.cleaned_data)
        expires_at = timezone.now() + timedelta(days=days) if (days := fields.pop("days")) else None
        return accounts.create_token(self.user, expires_at=expires_at, **fields)[1]


class PasswordResetForm(auth_forms.SetPasswordForm):
    """Whoever had the old password may have made a token with it, so a reset revokes them all."""

    def __init__(self, user: User, *given: Any, **options: Any) -> None:
        super().__init__(user, *given, **options)
        self.fields["new_password1"].help_text = _("At least 8 characters.")
        # A first password resets nothing: such a user has had only the tokens that an admin gave them.
        self.revokes_tokens = user.has_usable_password() and user.tokens.exists()

    def save(self, commit: bool = True) -> Any:
        accounts.set_password(self.user, self.cleaned_data["new_password1"], self.revokes_tokens)
        return self.user


class PasswordChangeForm(auth_forms.PasswordChangeForm):
    revokes_tokens = forms.BooleanField(label=_("Also revoke all my API tokens"), required=False)

    def __init__(self, user: User, *given: Any) -> None:
        super().__init__(user, *given)
        self.fields["new_password1"].help_text = _("At least 8 characters.")
        del self.fields["old_password"].widget.attrs["autofocus"]

    def save(self, commit: bool = True) -> Any:
        accounts.set_password(self.user, self.cleaned_data["new_password1"], self.cleaned_data["revokes_tokens"])
        return self.user
