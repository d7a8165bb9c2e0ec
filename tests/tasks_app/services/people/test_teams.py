"""Owners, groups and qualifications. `state_machine/test_teams.py` tries who may work, after any order of changes."""

from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from tasks_app.models import ApiToken, AuditEvent, GroupAccess, HeldQualification, Project, ProjectQualification, Worker
from tasks_app.services.ops import deletion
from tasks_app.services.people import groups
from tasks_app.services.work import joining, leasing
from tests.tasks_app.doing import Managed, Person, picture, work_off
from tests.tasks_app.participating import Participant, make_study
from tests.tasks_app.paying import approve_all, open_copy
from tests.tasks_app.teaming import attach, make_group, make_qualification, with_token


def ask(person, project):
    return person.send("post", f"{project.path}next/")


def make_exam(owner):
    """A project that is nothing but an entry test."""
    exam = owner.project(test_tasks=1, title="Bird test")
    exam.upload("items", "id,text,gold\n1,Known,yes\n")
    exam.call("post", "publish/")
    return exam


def sit(person, exam, label):
    person.submit(person.next(exam), {"label": label})
    ask(person, exam)


def test_handing_over_moves_the_owners_rights_and_the_former_owner_can_leave(owner):
    project, ann, bo = owner.project(1, access="invite"), Person("requester", "ann"), Person("requester", "bo")
    assert "Only a requester" in project.send("put", "owner/", {"username": Person().user.username}).json()["detail"]
    project.call("post", "co-owners/", {"username": "bo"})
    project.call("put", "owner/", {"username": "ANN"})
    assert project.row.owner == ann.user and set(project.row.co_owners.all()) == {owner.user, bo.user}
    assert project.send("put", "owner/", {"username": "bo"}).status_code == 404
    assert project.send("delete", f"co-owners/{bo.user.pk}/").status_code == 403
    lease = owner.next(project)
    project.call("delete", f"co-owners/{owner.user.pk}/")
    assert project.send("get", "").status_code == 404
    assert owner.submit(lease).json()["code"] == ask(owner, project).json()["code"] == "no_access"


def test_leaving_a_group_takes_away_tasks_and_files_but_no_answer_or_earning(owner):
    project, ann = owner.project(kind="pcb", access="invite", reward="0.5"), Person(name="ann")
    for colour in ("red", "blue"):
        project.upload("items", picture(colour=colour), f"{colour}.png")
    project.call("post", "publish/")
    group = make_group(owner)
    project.call("post", "groups/", {"group": group})
    refused = owner.send("post", f"groups/{group}/members/", {"usernames": ["ann", "nobody"]})
    assert "nobody" in refused.json()["detail"] and ask(ann, project).status_code == 404
    owner.call("post", f"groups/{group}/members/", {"usernames": ["Ann", "ann"]})
    ann.submit(ann.next(project), {"boxes": []})
    address = ann.next(project)["items"][0]["data"]["image"]
    assert ann.client.get(address).status_code == 200
    owner.call("delete", f"groups/{group}/members/{ann.user.pk}/")
    assert ann.client.get(address).status_code == 404 and ann.call("get", "work/")["count"] == 0
    assert approve_all(project) == 1 and ann.call("get", "earnings/")["results"][0]["balances"][0]["owed"] == "0.50"


@pytest.mark.parametrize(("module", "name"), [(leasing, "suggest"), (joining, "add_worker")])
def test_a_withdrawal_in_the_middle_of_a_request_holds(owner, monkeypatch, module, name):
    """After the request has checked their access, and before it writes the lease or the worker."""
    project, ann = owner.project(2, access="invite"), Person()
    project.call("post", "groups/", {"group": (group := make_group(owner, ann))})
    carry_on = getattr(module, name)

    def withdraw_first(*given, **named):
        groups.take_access(project.row, owner.user, group)
        return carry_on(*given, **named)

    monkeypatch.setattr(module, name, withdraw_first)
    assert ask(ann, project).json()["code"] == "no_access" and not project.row.assignments.exists()


def test_a_test_grants_its_qualification_to_those_who_pass_earlier_or_later(owner):
    exam, project, birds = make_exam(owner), owner.project(2), make_qualification(owner)
    early, late, failed, reinstated = (Person() for _each in range(4))
    for person, label in ((early, "yes"), (reinstated, "no")):
        sit(person, exam, label)
    exam.call("post", f"workers/{exam.row.workers.get(user=reinstated.user).pk}/status/", {"status": "active"})
    attach(exam, birds, "granted")
    attach(project, birds, "required")
    assert "“Knows birds”. Earn it by passing the entry test of: Bird test" in ask(late, project).json()["detail"]
    (browser := Client()).force_login(late.user)
    assert f'href="/work/{exam.pk}/"' in browser.get(f"/work/{project.pk}/").text and not project.row.workers.exists()
    for person, label in ((late, "yes"), (failed, "no")):
        sit(person, exam, label)
    assert [ask(each, project).status_code for each in (early, late, failed, reinstated)] == [200, 200, 403, 403]
    assert "Knows birds" in browser.get("/account/").text
    assert f"Ask {owner.user.username}" in ask(failed, project).json()["detail"]

    owner.call("delete", f"qualifications/{birds}/holders/{early.user.pk}/")
    attach(exam, birds, "granted")
    assert ask(early, project).status_code == 403, "The test gave back what was withdrawn."
    assert owner.send("delete", f"qualifications/{birds}/").status_code == 409
    assert exam.send("post", "qualifications/", {"qualification": birds, "use": "required"}).status_code == 409

    exam.call("post", f"workers/{exam.row.workers.get(user=late.user).pk}/anonymise/")
    assert late.user.qualifications.get().earned_in is None and ask(late, project).status_code == 200
    assert late.user.username not in str(AuditEvent.objects.filter(project=exam.pk).values())


def test_only_its_managers_let_a_test_grant_a_qualification(owner):
    birds, theirs, own = make_qualification(owner), make_exam(Person("requester")), make_exam(owner)
    body = {"qualification": birds, "use": "granted"}
    assert theirs.send("post", "qualifications/", body).status_code == 403
    limited = with_token(owner, project=own.pk)
    assert limited.post(f"/api/v1/{own.path}qualifications/", body, format="json").status_code == 403
    attach(own, birds, "granted")
    own.call("post", "co-owners/", {"username": theirs.owner.user.username})
    attach(theirs, birds, "granted")


def test_a_prolific_participant_needs_no_qualification(owner):
    attach(project := owner.project(1), make_qualification(owner), "required")
    (participant := Participant(project, "participant")).open(make_study(project), "study")
    assert participant.next(project)


def test_copies_and_the_purge_give_nobody_new_access(owner):
    project, ann, bo = owner.project(1, access="invite", reward="1"), Person(), Person("requester", "bo")
    project.call("post", "groups/", {"group": make_group(owner, ann)})
    project.call("post", "co-owners/", {"username": "bo"})
    attach(project, birds := make_qualification(owner, ann), "required")
    HeldQualification.objects.update(earned_in=project.pk)
    ann.answer_all(project)
    approve_all(project)
    with_token(owner, project=project.pk)
    duplicate, opened = Managed(owner, project.call("post", "duplicate/")["id"]), open_copy(project)
    assert duplicate.row.qualifications.get().qualification_id == birds
    assert GroupAccess.objects.count() == bo.user.co_owned.count() == 1
    assert not Worker.objects.get(project=opened.pk).through_team

    project.call("delete", "")
    Project.objects.filter(pk=project.pk).update(deleted_at=timezone.now() - timedelta(days=31))
    deletion.start_due_purge()
    work_off()
    assert project.row.purged_at and not ApiToken.objects.filter(name="limited").exists()
    assert not GroupAccess.objects.exists() and ProjectQualification.objects.count() == 1
    assert ann.user.qualifications.exists() and bo.call("get", f"{project.path}balances/")["count"] == 1
