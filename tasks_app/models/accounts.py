from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    GUEST = "guest", _("Guest")  # signed in by a study link, for one project alone
    WORKER = "worker", _("Worker")
    REQUESTER = "requester", _("Requester")
    ADMIN = "admin", _("Admin")


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        # Phones capitalise the first letter of a name as it is typed.
        return self.get(username__iexact=username)


class User(AbstractBaseUser):
    username = models.CharField(_("User name"), max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    email = models.EmailField(_("E-mail"), blank=True)
    role = models.CharField(_("Role"), max_length=16, choices=Role, default=Role.WORKER)
    is_active = models.BooleanField(_("Can sign in"), default=True)
    date_joined = models.DateTimeField(default=timezone.now)

    objects = UserManager()

    token: "ApiToken | None" = None
    """The one that the present request came with."""

    USERNAME_FIELD = "username"
    EMAIL_FIELD = "email"

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Lower("username"),
                name="user_name_unique_in_any_case",
                violation_error_message=_("That user name is taken."),
            )
        ]

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN

    @property
    def is_requester(self) -> bool:
        return self.role in (Role.REQUESTER, Role.ADMIN)

    @property
    def is_guest(self) -> bool:
        return self.role == Role.GUEST

    @property
    def only_project(self) -> int | None:
        """With a token that is limited to a project, the user has no other."""
        return self.token.project_id if self.token else None


class ApiToken(models.Model):
    """Only a digest is kept, so a copy of the database opens no account."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(_("Name"), max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    project = models.ForeignKey("Project", models.CASCADE, null=True, blank=True, related_name="tokens")
    read_only = models.BooleanField(default=False)
    expires_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name

    @property
    def is_limited(self) -> bool:
        return bool(self.project_id or self.read_only or self.expires_at)

    @property
    def has_expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class Identity(models.Model):
    """Who a user is at an OpenID Connect provider. Names and addresses can change hands there; a subject cannot."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities", db_index=False)
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)
    # The groups that the provider named at their last sign-in.
    groups = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="identity_unique"),
            models.UniqueConstraint(fields=["user", "issuer"], name="one_identity_per_user_and_issuer"),
        ]

    def __str__(self) -> str:
        return f"Identity {self.pk}"
