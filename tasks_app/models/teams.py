"""Groups of workers and qualifications. Both belong to the installation, and projects refer to them."""

from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from tasks_app.models.accounts import User
from tasks_app.models.projects import Project


class Group(models.Model):
    name = models.CharField(_("Name"), max_length=100)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    # If set, the members are those for whom the sign-in provider names this group, and nobody else.
    provider_name = models.CharField(_("Name at the sign-in provider"), max_length=255, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(Lower("name"), name="group_name_unique")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("group", args=[self.pk])


class GroupMember(models.Model):
    group = models.ForeignKey(Group, models.CASCADE, related_name="members", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["group", "user"], name="group_member_unique")]

    def __str__(self) -> str:
        return f"User {self.user_id} in group {self.group_id}"


class GroupAccess(models.Model):
    """The group's members may work on the project."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="group_access", db_index=False)
    group = models.ForeignKey(Group, models.CASCADE, related_name="access")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "group"], name="group_access_unique")]

    def __str__(self) -> str:
        return f"Group {self.group_id} in project {self.project_id}"


class Qualification(models.Model):
    name = models.CharField(_("Name"), max_length=100)
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(Lower("name"), name="qualification_name_unique")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("qualification", args=[self.pk])


class HeldQualification(models.Model):
    qualification = models.ForeignKey(Qualification, models.CASCADE, related_name="holders", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="qualifications")
    # The project whose entry test they passed. Empty if it was granted by hand.
    earned_in = models.ForeignKey(Project, models.SET_NULL, null=True, blank=True, related_name="+")
    granted_at = models.DateTimeField(default=timezone.now)
    # The row stays, so that no test gives back what a person took away.
    withdrawn_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["qualification", "user"], name="held_qualification_unique")]

    def __str__(self) -> str:
        return f"Qualification {self.qualification_id} of user {self.user_id}"


class ProjectQualification(models.Model):
    class Use(models.TextChoices):
        REQUIRED = "required", _("Required")
        GRANTED = "granted", _("Granted by the entry test")

    project = models.ForeignKey(Project, models.CASCADE, related_name="qualifications", db_index=False)
    qualification = models.ForeignKey(Qualification, models.CASCADE, related_name="uses")
    use = models.CharField(max_length=16, choices=Use)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "qualification"], name="project_qualification_unique")
        ]

    def __str__(self) -> str:
        return f"Qualification {self.qualification_id} in project {self.project_id}"
