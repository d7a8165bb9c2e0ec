import re

import pytest
from django.test import Client
from rest_framework.throttling import SimpleRateThrottle

from tasks_app.models import ApiToken, AuditEvent, User
from tasks_app.services.people import accounts
from tests.tasks_app.doing import Person

PASSWORD = "a long enough phrase"
pytestmark = pytest.mark.django_db


def sign_in(client, name, password):
    return client.post("/login/", {"username": name, "password": password}).status_code


def set_password(client, link):
    page = client.get(link, follow=True)
    return client.post(page.request["PATH_INFO"], {"new_password1": PASSWORD, "new_password2": PASSWORD}).status_code


def test_the_setup_link_works_once_and_cannot_be_guessed(client):
    link, form = f"/setup/{accounts.setup_token()}/", {"username": "ada", "password": PASSWORD}
    assert [client.post(path, form).status_code for path in ("/setup/guess/", link, link)] == [404, 302, 404]
    assert User.objects.get().is_admin


def test_wrong_passwords_are_throttled_in_any_letter_case(client):
    accounts.create_user("ada", "worker", PASSWORD)
    assert sign_in(Client(), "ADA", PASSWORD) == 302
    for attempt in range(10):
        sign_in(client, "Ada" if attempt % 2 else "ada", "wrong")
    assert sign_in(client, "ada", PASSWORD) == 429


def test_an_admins_link_sets_a_password_once():
    admin = Person("admin")
    user = admin.call("post", "users/", {"username": "bo", "role": "requester"})
    link = admin.call("post", f"users/{user['id']}/password-link/")["path"]
    assert [set_password(Client(), link) for _time in range(2)] == [302, 200]
    assert sign_in(Client(), "bo", PASSWORD) == 302


def test_a_reset_link_is_mailed_when_mail_is_set_up(client, settings, mailoutbox):
    accounts.create_user("ada", "worker", "forgotten", "ada@example.org")
    assert "Ask an admin" in client.get("/password/").text
    settings.CAN_SEND_MAIL = True
    client.post("/password/", {"email": "ada@example.org"})
    assert set_password(client, re.search(r"/password/\S+", mailoutbox[0].body)[0]) == 302


def test_tokens_are_stored_hashed_and_can_be_revoked(client):
    client.force_login(user := accounts.create_user("ada", "requester"))
    secret = client.post("/account/", {"name": "laptop"}).context["secret"]
    assert secret not in str(ApiToken.objects.values()) and accounts.user_with_token(secret) == user
    client.post(f"/account/tokens/{ApiToken.objects.get().pk}/revoke/")
    refusal = Client().get("/api/v1/projects/", headers={"Authorization": f"Token {secret}"})
    assert refusal.status_code == 401 and set(refusal.json()) == {"code", "detail", "fields"}


def test_the_last_admin_stays_and_role_changes_are_logged():
    admin, worker = Person("admin"), Person()
    assert admin.send("patch", f"users/{admin.user.pk}/", {"role": "worker"}).status_code == 409
    admin.call("patch", f"users/{worker.user.pk}/", {"is_active": False})
    assert (
        worker.send("get", "work/").status_code == 401 and AuditEvent.objects.filter(action="role changed").count() == 1
    )


def test_a_revoked_invite_lets_nobody_in(owner, client):
    project = owner.project(1, access="invite")
    (invite,) = project.call("get", "invites/")["results"]
    assert client.post(invite["path"], {"username": "early", "password": PASSWORD}).status_code == 302
    project.call("delete", f"invites/{invite['id']}/")
    assert Client().post(invite["path"], {"username": "late", "password": PASSWORD}).status_code == 404
    assert client.post(f"/api/v1/{project.path}next/").status_code == 200


def test_knowing_a_participants_id_does_not_open_their_work(owner):
    project, other = owner.project(1, access="invite"), owner.project(1)
    link = project.call("post", "invites/", {"completion_code": "DONE"})["path"]

    def visit(client, session):
        return client.get(link, {"PROLIFIC_PID": "person1", "SESSION_ID": session}).status_code

    assert [visit(first := Client(), "secret1"), visit(Client(), "guessed"), visit(Client(), "secret1")] == [
        302,
        403,
        302,
    ]
    assert [first.post(f"/api/v1/{each.path}next/").status_code for each in (project, other)] == [200, 404]
    assert Client().get(link.replace("study", "join")).status_code == 404


def test_rate_limits_spare_next_submit_and_job_polling(owner, monkeypatch):
    project = owner.project(4)
    monkeypatch.setitem(SimpleRateThrottle.THROTTLE_RATES, "user", "2/minute")
    assert [project.send("get", "") for _call in range(3)][-1].json()["code"] == "throttled"
    assert len(owner.answer_all(project)) == 4 and owner.call("get", f"jobs/{project.row.jobs.get().pk}/")


def test_metrics_count_what_is_going_on(owner):
    Person().next(owner.project(1))
    text = Person("admin").client.get("/metrics").text
    assert "crowdloom_leases 1.0" in text and 'crowdloom_projects{state="open"} 1.0' in text
