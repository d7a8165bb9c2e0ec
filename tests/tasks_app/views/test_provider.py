"""Signing in through a real OpenID Connect provider on loopback."""

import html
import os
import re
import subprocess
import sys
from datetime import timedelta

import httpx
import pytest
from django.test import Client
from django.utils import timezone
from oidc_provider_mock import run_server_in_thread

from tasks_app.models import Identity, User
from tasks_app.services.people import accounts
from tests.tasks_app.doing import Person
from tests.tasks_app.html_forms import open_form
from tests.tasks_app.teaming import make_group

PASSWORD = "a long enough phrase"


@pytest.fixture(scope="module")
def issuer():
    with run_server_in_thread(require_nonce=True) as server, httpx.Client() as browser:
        yield f"http://localhost:{server.server_port}", browser


@pytest.fixture
def visit(issuer, settings, db):
    """Follows a page's link to the provider, signs in there, and returns the address that it sends the browser to."""
    address, browser = issuer
    settings.OIDC_ISSUER, settings.OIDC_NAME = address, "Acme"
    settings.OIDC_CLIENT_ID, settings.OIDC_CLIENT_SECRET = "crowdloom", "secret"
    settings.OIDC_ROLES = {"admin": [], "requester": ["leads"], "worker": ["staff"]}

    def go(client, subject, page="/login/", **claims):
        browser.put(f"{address}/users/{subject}", json=claims).raise_for_status()
        return browser.post(client.get(find_link(client, page)).url, data={"sub": subject}).headers["Location"]

    return go


@pytest.fixture
def sign_in(visit):
    def go(subject, page="/login/", client=None, **claims):
        client = client or Client()
        return client.get(visit(client, subject, page, **claims), follow=True)

    return go


def find_link(client, page):
    return html.unescape(re.search(r'href="(/login/provider/[^"]*)"', client.get(page).text)[1])


def who(response):
    return response.wsgi_request.user


def with_password(name, role="requester"):
    (client := Client()).force_login(user := accounts.create_user(name, role, PASSWORD, f"{name}@example.org"))
    return user, client


def test_an_account_is_found_by_issuer_and_subject_and_never_by_name_or_address(sign_in):
    admin, _client = with_password("Ada", "admin")
    claims = {"preferred_username": "ada", "email": admin.email, "email_verified": True, "groups": ["staff"]}
    made = who(sign_in("1", **claims))
    assert (made.username, made.role, made.has_usable_password()) == ("ada-2", "worker", False)
    assert who(sign_in("1", preferred_username="renamed", email="new@example.org")) == made
    Identity.objects.update(issuer="https://former.example.org")
    assert who(sign_in("1", **claims)).username == "ada-3"


def test_a_stranger_gets_an_account_only_by_an_invite_link(sign_in, owner):
    refused = sign_in("2", groups=["others"])
    assert "no account here yet" in refused.text and not Identity.objects.exists()
    project = owner.project(1, access="invite")
    joined = sign_in("2", project.row.invites.get().get_absolute_url(), name="李 <b>雷", email="not an address")
    assert joined.redirect_chain[-1][0] == f"/work/{project.pk}/"
    assert project.row.workers.get().user == who(joined) and (who(joined).username, who(joined).email) == (
        "李-b-雷",
        "",
    )


def test_roles_and_groups_follow_the_claims(sign_in, settings):
    admin = Person("admin")
    user = who(sign_in("3", groups=["leads", "birders"]))
    group = admin.call("post", "groups/", {"name": "Birders", "provider_name": "birders"})["id"]
    project = admin.project(1, access="invite")
    project.call("post", "groups/", {"group": group})
    assert user.role == "requester" and user.memberships.get().group_id == group
    assert admin.send("delete", f"groups/{group}/members/{user.pk}/").status_code == 409
    assert Person("requester").send("post", "groups/", {"name": "Mine", "provider_name": "leads"}).status_code == 403

    after = sign_in("3")
    assert who(after).role == "worker" and after.client.post(f"/api/v1/{project.path}next/").status_code == 404
    admin.call("patch", f"users/{user.pk}/", {"role": "admin"})
    assert who(sign_in("3", groups="leads")).role == "admin", "No claim is set up for admins, so they are made by hand."
    settings.OIDC_ROLES_CLAIM, settings.OIDC_ROLES = "realm.roles", settings.OIDC_ROLES | {"admin": ["root"]}
    assert who(sign_in("3", realm={"roles": ["leads"]})).role == "requester"
    assert who(sign_in("3", realm={"roles": ["root"]})).role == "admin"
    User.objects.filter(pk=admin.user.pk).update(is_active=False)
    assert who(sign_in("3")).role == "admin", "The only admin stays one."


def test_a_signed_in_person_ties_and_unties_their_own_account(sign_in):
    (ann, anns), (_bo, bos) = with_password("ann", "worker"), with_password("bo")
    assert bos.get(find_link(anns, "/account/")).status_code == 403, "The link works in another browser."
    assert "can now sign in with Acme" in sign_in("4", "/account/", anns).text
    assert who(sign_in("4")) == ann
    assert "belongs to the account ann" in sign_in("4", "/account/", bos).text
    open_form(anns, "/account/", "Untie from Acme").send(anns, "Untie from Acme")
    assert not who(sign_in("4")).is_authenticated


def test_a_reply_counts_once_and_only_in_the_browser_that_asked(visit):
    client, other = Client(), Client()
    back = visit(client, "5", "/login/?next=/earnings/", groups=["staff"])
    assert not who(other.get(back, follow=True)).is_authenticated
    assert client.get(back).url == "/earnings/"
    client.post("/logout/")
    assert not who(client.get(back, follow=True)).is_authenticated
    assert client.get(visit(client, "5", "/login/?next=//elsewhere.example/")).url == "/"
    mistyped = other.get(visit(other, "5").replace("code=", "code=x"), follow=True)
    assert "could not be used" in mistyped.text and not who(mistyped).is_authenticated


def test_with_passwords_off_no_route_takes_one_and_an_admins_link_ties_the_account(sign_in, settings, owner):
    ann, anns = with_password("ann", "worker")
    # A link ends with the next sign-in, which Django tells from the last by the second.
    ann.last_login = timezone.now() - timedelta(days=1)
    ann.save(update_fields=["last_login"])
    invite, link = owner.project(1).row.invites.get().get_absolute_url(), accounts.password_link(ann, None)
    settings.PASSWORDS, settings.CAN_SEND_MAIL = False, True
    sent = {"username": "ann", "password": PASSWORD, "email": ann.email}
    sent |= {"old_password": PASSWORD} | dict.fromkeys(["new_password1", "new_password2"], "another long phrase")
    users = list(User.objects.values())
    for path in ("/login/", "/password/", f"/setup/{accounts.setup_token()}/", invite, link):
        assert 'type="password"' not in Client().get(path).text
        name = "ann" if path == "/login/" else "new"
        assert not who(Client().post(path, sent | {"username": name}, follow=True)).is_authenticated
    assert "switched off" in anns.post("/account/", sent, follow=True).text
    assert list(User.objects.values()) == users

    assert who(sign_in("6", link)) == ann == who(sign_in("6"))
    assert "has been used" in Client().get(link).text
    assert "no way left" in anns.post("/account/", {"unlink": ""}, follow=True).text


@pytest.mark.one_database
def test_the_server_does_not_start_with_no_way_to_sign_in():
    command = [sys.executable, "-c", "import crowdloom.settings"]
    done = subprocess.run(command, env=os.environ | {"CROWDLOOM_PASSWORDS": "off"}, capture_output=True, text=True)
    assert "nobody could sign in" in done.stderr


def test_an_untied_account_leaves_the_providers_groups_and_no_other(db):
    admin, ann = Person("admin"), Person()
    Identity.objects.create(user=ann.user, issuer="https://login.example.org", subject="1", groups=["birders"])
    by_hand, project = make_group(admin, ann), admin.project(1, access="invite")
    group = admin.call("post", "groups/", {"name": "Birders", "provider_name": "birders"})["id"]
    project.call("post", "groups/", {"group": group})
    assert ann.next(project)
    admin.call("delete", f"users/{ann.user.pk}/identity/")
    assert ann.user.memberships.get().group_id == by_hand
    assert ann.send("post", f"{project.path}next/").status_code == 403
