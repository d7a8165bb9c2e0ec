"""Who may use a route. Every page and API call names one rule, and a test holds each to it."""

from enum import Enum
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, QuerySet

from tasks_app.models import Assignment, Item, Job, LedgerEntry, Project, User
from tasks_app.models.media import Media
from tasks_app.services.ops.deletion import list_deleted


class Rule(Enum):
    ANYONE = "anyone"
    SIGNED_IN = "anyone who is signed in"
    MEMBER = "an account, not a study's guest"
    REQUESTER = "requesters and admins"
    ADMIN = "admins"
    WORKS = "the project's workers, and those who manage it"
    REVIEWS = "the project's reviewers, and those who manage it"
    MANAGES = "the project's owner and co-owners, and admins"
    OWNS = "the project's owner, and admins"
    PAYS = "the project's owner and co-owners, and admins, even once it is deleted"
    OWN = "whoever the thing in the address belongs to; the route looks it up through them"


def check(rule: Rule, user: Any, project_id: int | None = None) -> Any:
    """The project, for a rule about one. A project that the user may not see does not exist."""
    projects = Project.objects
    if rule in (Rule.WORKS, Rule.REVIEWS, Rule.MANAGES, Rule.OWNS, Rule.PAYS):
        allowed = {
            Rule.WORKS: projects.worked_by,
            Rule.REVIEWS: projects.reviewed_by,
            Rule.MANAGES: projects.managed_by,
            Rule.OWNS: projects.owned_by,
            Rule.PAYS: lambda user: projects.managed_by(user) | list_deleted_books(user),
        }
        return allowed[rule](user).get(pk=project_id or 0)
    if (
        (rule == Rule.MEMBER and user.is_guest)
        or (rule == Rule.REQUESTER and not user.is_requester)
        or (rule == Rule.ADMIN and not user.is_admin)
    ):
        raise PermissionDenied
    return None


def list_deleted_books(user: User) -> QuerySet[Project]:
    """The user's deleted projects that have a ledger."""
    return list_deleted().ever_managed_by(user).filter(Exists(LedgerEntry.objects.filter(project=OuterRef("pk"))))


def manages(user: User, project: Project) -> bool:
    return project.is_managed_by(user)


def get_visible_job(user: User, job_id: int) -> Job:
    """A reviewer sees their own jobs, but no export from a time when they managed the project: it may hold pay."""
    job = Job.objects.select_related("project").get(pk=job_id)
    is_own = job.user_id == user.pk and "file" not in job.result
    if job.project is None or not (manages(user, job.project) or (is_own and _reviews(user, job.project))):
        raise Job.DoesNotExist
    return job


def _reviews(user: User, project: Project) -> bool:
    return Project.objects.reviewed_by(user).filter(pk=project.pk).exists()


def find_item_with_files(project_id: int, token: str) -> Item:
    """For `get_visible_file`, which says whether the user may have them."""
    return Item.on_record.select_related("project").get(
        project=project_id, project__deleted_at=None, token=token, media__isnull=False
    )


def get_visible_file(user: User, item: Item, column: str) -> Media:
    """A worker gets only the files of shown columns, in tasks that they were given, while they have access."""
    given = Assignment.objects.filter(worker__user=user)
    is_given = column in item.project.select_shown_files(item.media) and (
        given.filter(task__item=item).exists() or given.filter(task__entries__item=item).exists()
    )
    if is_given and user.workers.filter(project=item.project_id, through_team=True, access_in_doubt=True).exists():
        is_given = Project.objects.worked_by(user).filter(pk=item.project_id).exists()
    if not item.media or column not in item.media or not (is_given or _reviews(user, item.project)):
        raise Item.DoesNotExist
    return item.media[column]
