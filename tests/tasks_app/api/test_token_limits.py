"""`views/test_access.py` walks every route with each sort of token. These are the cases that need more than that."""

from django.utils import timezone

from tasks_app.models import ApiToken
from tests.tasks_app.doing import Person, picture
from tests.tasks_app.html_forms import open_form
from tests.tasks_app.teaming import TOMORROW, with_token


def test_a_token_for_one_project_lists_no_other_and_gets_no_other_tokens_stored_reply(owner):
    own, other = owner.project(kind="pcb"), owner.project(1)
    own.upload("items", picture(), "a.png")
    own.upload("answers", "image,worker,x,y,width,height,label\na.png,w,1,1,9,9,good\n")
    limited = with_token(owner, project=own.pk)
    assert [each["id"] for each in limited.get("/api/v1/projects/").json()["results"]] == [own.pk]
    assert limited.get("/api/v1/work/").json()["results"] == [] != owner.call("get", "work/")["results"]
    for path in (f"{own.path}duplicate/", f"{own.path}actions/judge/", f"{other.path}pause/", "tokens/"):
        call = {
            "path": f"/api/v1/{path}",
            "data": {"name": "new"},
            "format": "json",
            "headers": {"Idempotency-Key": path},
        }
        assert owner.client.post(**call).status_code < 300
        assert limited.post(**call).json()["code"] == "token_limited"


def test_a_token_expires_and_never_outgrows_its_user(owner):
    expiring, stranger = with_token(owner, expires_at=TOMORROW), Person("requester")
    assert expiring.get("/api/v1/projects/").status_code == 200
    owner.user.tokens.exclude(expires_at=None).update(expires_at=timezone.now())
    refused = expiring.get("/api/v1/projects/")
    assert (refused.status_code, refused.json()["code"]) == (401, "token_expired")
    for limit in ({"expires_at": "2001-01-01T00:00Z"}, {"project": stranger.project().pk}):
        assert list(owner.send("post", "tokens/", {"name": "new", **limit}).json()["fields"]) == list(limit)


def test_the_account_page_makes_a_limited_token(owner, browser):
    project, form = owner.project(), open_form(browser, "/account/", "Make a token")
    page = form.send(browser, name="feed", project=project.pk, days=30, read_only="on").text
    token = ApiToken.objects.get(name="feed", project=project.pk, read_only=True)
    assert (token.expires_at - timezone.now()).days == 29 and "Until " in page
