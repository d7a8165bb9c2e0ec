"""Qualifications: made, granted and withdrawn by hand, and tied to projects. `onboarding` grants them by a test."""

from collections.abc import Iterable

from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from tasks_app.errors import Conflict, Denied, Invalid
from tasks_app.kinds import kind_of
from tasks_app.models import HeldQualification, Project, ProjectQualification, Qualification, User
from tasks_app.services.ops import audit
from tasks_app.services.people import accounts
from tasks_app.services.work import admission, onboarding

Use = ProjectQualification.Use
MADE = audit.declare("qualification made", gettext_lazy("Made the qualification “%(qualification)s”."))
DELETED = audit.declare("qualification deleted", gettext_lazy("Deleted the qualification “%(qualification)s”."))
GRANTED = audit.declare(
    "qualification granted", gettext_lazy("Granted %(name)s the qualification “%(qualification)s”.")
)
WITHDRAWN = audit.declare(
    "qualification withdrawn", gettext_lazy("Withdrew the qualification “%(qualification)s” from %(name)s.")
)
REQUIRED = audit.declare("qualification required", gettext_lazy("Required the qualification “%(qualification)s”."))
OFFERED = audit.declare(
    "qualification offered",
    gettext_lazy("Let the entry test grant “%(qualification)s”. Granted to those who had passed: %(count)s."),
)
DETACHED = audit.declare(
    "qualification detached", gettext_lazy("Stopped requiring or granting the qualification “%(qualification)s”.")
)


def list_managed(user: User) -> QuerySet[Qualification]:
    """A qualification is managed by its owner, by admins, and by the managers of a project whose test grants it."""
    if user.is_admin or not user.is_requester:
        return Qualification.objects.all() if user.is_admin else Qualification.objects.none()
    granted = ProjectQualification.objects.filter(use=Use.GRANTED, project__in=Project.objects.managed_by(user))
    return Qualification.objects.filter(Q(owner=user) | Q(pk__in=granted.values("qualification")))


def create_qualification(actor: User, name: str) -> Qualification:
    try:
        with transaction.atomic():
            audit.record(MADE, actor, qualification=name)
            return Qualification.objects.create(name=name, owner=actor)
    except IntegrityError:
        raise Invalid(_("There is already a qualification called “%(name)s”.") % {"name": name}, field="name") from None


@transaction.atomic
def delete_qualification(qualification: Qualification, actor: User) -> None:
    """Not while a project requires it, which would then let anyone in without its managers knowing."""
    if count := qualification.uses.filter(use=Use.REQUIRED).count():
        message = _("It cannot be deleted while projects require it, also recently deleted ones. Projects: %(count)d.")
        raise Conflict(message % {"count": count})
    audit.record(DELETED, actor, qualification=qualification.name)
    qualification.delete()


@transaction.atomic
def grant(qualification: Qualification, actor: User, usernames: Iterable[str]) -> int:
    """Grant it to all of them or, if a name is unknown, to none. Returns how many lacked it."""
    users = accounts.find_people(usernames)
    rows = qualification.holders.filter(user__in=users)
    holding = set(rows.filter(withdrawn_at=None).values_list("user", flat=True))
    new = [user for user in users if user.pk not in holding]
    rows.exclude(withdrawn_at=None).delete()
    HeldQualification.objects.bulk_create(
        [HeldQualification(qualification=qualification, user=user) for user in new], ignore_conflicts=True
    )
    accounts.record_for_each(GRANTED, actor, new, qualification=qualification.name)
    return len(new)


def withdraw(qualification: Qualification, actor: User, user_id: int) -> None:
    """Passing a test does not bring it back; granting it by hand does."""
    held = qualification.holders.select_related("user").get(user=user_id)
    requiring = qualification.uses.filter(use=Use.REQUIRED).values("project")
    with admission.withdrawing(held.user.workers.filter(project__in=requiring)):
        if qualification.holders.filter(pk=held.pk, withdrawn_at=None).update(withdrawn_at=timezone.now()):
            audit.record(WITHDRAWN, actor, name=held.user.username, qualification=qualification.name)


def attach(project: Project, actor: User, qualification: Qualification, use: str) -> ProjectQualification:
    """Require it, also of those who have joined; or grant it by the entry test, also to those who have passed."""
    if use == Use.REQUIRED:
        with admission.withdrawing(project.workers.all()):
            attached, is_new = _get_or_attach(project, qualification, use)
            if is_new:
                audit.record(REQUIRED, actor, project, qualification=qualification.name)
        return attached
    _check_may_offer(project, actor, qualification)
    # Marking may take seconds, so it is kept out of the transaction. Those who pass meanwhile are marked after it.
    passed = onboarding.list_passed(project, project.workers.all())
    with transaction.atomic():
        attached, is_new = _get_or_attach(project, qualification, use)
        count = onboarding.grant_earned(project, qualification, passed)
        if is_new:
            audit.record(OFFERED, actor, project, qualification=qualification.name, count=count)
    others = project.workers.exclude(user__in=qualification.holders.values("user"))
    onboarding.grant_earned(project, qualification, onboarding.list_passed(project, others))
    return attached


def _check_may_offer(project: Project, actor: User, qualification: Qualification) -> None:
    if actor.only_project or not list_managed(actor).filter(pk=qualification.pk).exists():
        message = _("Only those who manage the qualification “%(name)s” can let a test grant it.")
        raise Denied(message % {"name": qualification.name}, field="qualification")
    if not project.test_tasks or not kind_of(project).layout.has_checks:
        raise Conflict(_("This project has no entry test. Give it one in its settings first."))


def _get_or_attach(project: Project, qualification: Qualification, use: str) -> tuple[ProjectQualification, bool]:
    attached, is_new = project.qualifications.get_or_create(qualification=qualification, defaults={"use": use})
    if attached.use != use:
        raise Conflict(_("A project cannot both require and grant the same qualification."))
    return attached, is_new


@transaction.atomic
def detach(project: Project, actor: User, qualification_id: int) -> None:
    """Those who have earned it keep it."""
    attached = project.qualifications.select_related("qualification").get(qualification=qualification_id)
    attached.delete()
    audit.record(DETACHED, actor, project, qualification=attached.qualification.name)


def copy_requirements(source: Project, copy: Project) -> None:
    """A duplicate of a project that is open to all who qualify must not be open to all."""
    for each in source.qualifications.filter(use=Use.REQUIRED):
        copy.qualifications.create(qualification_id=each.qualification_id, use=each.use)
