"""Groups, qualifications and limited tokens, made through the API."""

from datetime import timedelta

from django.utils import timezone
from rest_framework.test import APIClient

from tasks_app.models import Group, Identity, Qualification
from tests.tasks_app.doing import Person

TOMORROW = (timezone.now() + timedelta(days=1)).isoformat()


def _make(owner, what, who, people, name):
    pk = owner.call("post", f"{what}/", {"name": name})["id"]
    if people:
        owner.call("post", f"{what}/{pk}/{who}/", {"usernames": [each.user.username for each in people]})
    return pk


def make_group(owner, *members, name="Day shift"):
    return _make(owner, "groups", "members", members, name)


def make_qualification(owner, *holders, name="Knows birds"):
    return _make(owner, "qualifications", "holders", holders, name)


def attach(project, qualification, use):
    project.call("post", "qualifications/", {"qualification": qualification, "use": use})


def with_token(person, **limits):
    secret = person.call("post", "tokens/", {"name": "limited", **limits})["token"]
    return APIClient(headers={"Authorization": f"Token {secret}"})


def add_team(project, worker):
    """Give each of the team's forms and calls something to act on."""
    owner, co_owner = project.owner, Person("requester")
    Person("requester", "colleague")
    project.call("post", "co-owners/", {"username": co_owner.user.username})
    project.call("post", "groups/", {"group": make_group(owner, worker)})
    make_group(owner, name="Spare")
    # Without a test, so that the project's workers carry on as before.
    project.row.qualifications.create(qualification_id=make_qualification(owner, worker), use="granted")
    make_qualification(owner, name="Spare")
    for reviewer in project.row.collaborators.all():
        Identity.objects.create(user=reviewer, issuer="https://login.example.org", subject=reviewer.username)


def list_team_ids(project, worker):
    return {
        "group_id": project.group_access.get().group_id,
        "qualification_id": project.qualifications.get().qualification_id,
        "co_owner_id": project.co_owners.get().pk,
        "person_id": worker.user.pk,
    }


def list_team_calls():
    group, qualification = (model.objects.get(name="Spare").pk for model in (Group, Qualification))
    return {
        **dict.fromkeys(["put owner/", "post co-owners/"], ({"username": "colleague"}, {})),
        **dict.fromkeys(["post v1/groups/", "post v1/qualifications/"], ({"name": "New"}, {})),
        **dict.fromkeys(["post members/", "post holders/"], ({"usernames": ["outsider"]}, {})),
        "post <project_id>/groups/": ({"group": group}, {}),
        "post <project_id>/qualifications/": ({"qualification": qualification, "use": "required"}, {}),
    }
