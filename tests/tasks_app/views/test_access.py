"""Every route, as every sort of person."""

import re

import pytest
from django.core import signing
from django.core.files.base import ContentFile
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver

from tasks_app.services.ops.files import store_upload
from tasks_app.services.ops.webhooks.signing import make_encrypted_secret
from tasks_app.services.people.access import Rule
from tests.tasks_app.chatting import add_idle_model
from tests.tasks_app.doing import Person, picture, work_off

MANAGERS = {"owner", "admin"}
MEMBERS = {"worker", "other worker", "other requester", "collaborator", *MANAGERS}
ALLOWED = {
    Rule.ANYONE: {"anonymous", "guest", *MEMBERS},
    Rule.SIGNED_IN: {"guest", *MEMBERS},
    Rule.MEMBER: MEMBERS,
    Rule.REQUESTER: {"other requester", *MANAGERS},
    Rule.ADMIN: {"admin"},
    Rule.WORKS: {"worker", *MANAGERS},
    Rule.REVIEWS: {"collaborator", *MANAGERS},
    Rule.MANAGES: MANAGERS,
    Rule.PAYS: MANAGERS,
}
OWNERS = {
    "/next/": {"worker", *MANAGERS},
    "assignments/": {"worker"},
    "jobs/": MANAGERS,
    "tokens/": {"owner"},
    "pictures/": {"worker", "collaborator", *MANAGERS},
    "media/": {"worker", "collaborator", *MANAGERS},
    "/restore/": MANAGERS,
    "/study/": set(),
}


def routes(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        elif endpoint := getattr(pattern.callback, "cls", None):
            methods = [name for name in ("get", "post", "put", "patch", "delete") if hasattr(endpoint, name)]
            yield from ((prefix + str(pattern.pattern), m, endpoint.rule_for(m.upper())) for m in methods)
        else:
            methods = [method.lower() for method in pattern.callback.methods if method != "HEAD"]
            yield from ((prefix + str(pattern.pattern), method, pattern.callback.rule) for method in methods)


@pytest.fixture
def world(db):
    roles = {"owner": "requester", "admin": "admin", "other requester": "requester", "guest": "guest"}
    people = {name: Person(roles.get(name, "worker")) for name in ALLOWED[Rule.SIGNED_IN]}
    owner, elsewhere = people["owner"], people["other requester"].project(1)
    people["other worker"].next(elsewhere)
    project, gone = owner.project(kind="pcb", access="invite"), owner.project()
    project.upload("items", picture(), "a.png")
    project.upload("answers", "image,worker,x,y,width,height,label\na.png,w,1,1,9,9,good\n")
    owner.upload(f"{project.path}actions/example/", "e.png", picture(), label="good")
    project.call("post", "publish/")
    gone.call("delete", "")
    invite = project.row.invites.get()
    people["worker"].call("post", f"invites/{invite.token}/join/")
    collaborator = project.call("post", "collaborators/", {"username": people["collaborator"].user.username})
    job = project.call("post", "exports/", {"name": "labels.csv"})
    work_off()
    item, run = project.row.items.get(), project.row.runs.get()
    bonus = project.call("post", f"workers/{project.row.workers.first().pk}/bonuses/", {"amount": "1"})
    model = add_idle_model(owner.project())
    certificate = project.row.certificates.create(
        state="given_up", accuracy=0.9, assurance=0.9, answers_until=run.started_at
    )
    webhook = project.row.webhooks.create(url="https://receiver.invalid/", encrypted_secret=make_encrypted_secret())
    ids = {
        "webhook_id": webhook.pk, "delivery_id": webhook.deliveries.create(event="run.done", body="{}").pk,
        "certificate_id": certificate.pk,
        "model_id": model.pk, "endpoint_id": model.endpoint_id,
        "entry_id": bonus["id"], "payout_id": project.call("post", "payouts/")["id"],
        "project_id": project.pk, "item_id": item.pk, "worker_id": project.row.workers.first().pk, "job_id": job["id"],
        "assignment_id": people["worker"].next(project)["id"], "run_id": run.pk, "other_id": run.pk, "number": 0,
        "invite_id": invite.pk, "user_id": collaborator["id"], "token_id": owner.user.tokens.get().pk, "queue": "audit",
        "code": item.get_file_code("image"),
    }  # fmt: skip

    def fill(route):
        names = {"export/": "labels.csv", "new/": "choice", "actions/": "judge", "files/": "payout.csv"}
        own = {"token": item.token if re.search("pictures|media", route) else invite.token} | (
            {"project_id": gone.pk} if "restore" in route else {}
        )
        own |= {"project_id": model.project_id} if "model_id" in route else {}
        own["name"] = next((name for part, name in names.items() if part in route), "")
        return re.sub(r"<\w+:(\w+)>", lambda match: str((ids | own)[match[1]]), route)

    return people, fill


def test_every_route_states_a_rule_and_keeps_it(world):
    people, fill = world
    wrong, walked = [], 0
    for name in ALLOWED[Rule.ANYONE]:
        client = Client()
        if name != "anonymous":
            client.force_login(people[name].user)
        for route, method, rule in routes():
            if rule == Rule.ANYONE:
                continue
            (allowed,) = [ALLOWED[rule]] if rule in ALLOWED else [who for part, who in OWNERS.items() if part in route]
            path = fill(route)
            if re.search(r"add/(items|answers)/|import/read/", route) and name in people:
                path += f"?upload={ticket(people[name].user)}"
            with transaction.atomic():
                data = {"upload": path.partition("=")[2]} if "?" in path else {}
                options = {"content_type": "application/json"} if "/api/" in route and method != "get" else {}
                response = getattr(client, method)(path, data, **options)
                transaction.set_rollback(True)
            refused = response.status_code in (401, 403, 404) or response.get("Location", "").startswith("/login/")
            walked += 1
            if refused == (name in allowed):
                wrong.append((name, method, route, response.status_code))
    assert not wrong and walked > 800


def ticket(user):
    upload = store_upload(ContentFile(b"task,worker,label\n1,a,b\n", "a.csv"))
    return signing.dumps(upload, salt=f"upload {user.pk}")


def test_the_routes_that_are_open_to_anyone_are_these():
    assert {route.split("/<")[0].strip("/") for route, _method, rule in routes() if rule == Rule.ANYONE} == {
        "healthz", "readyz", "login", "logout", "setup", "join", "study", "password", "language", "messages.js",
        "api/v1/schema", "api/v1/docs",
    }  # fmt: skip


def test_script_in_any_text_stays_text_on_every_page(db):
    evil, admin = '"></script><img src=x onerror=alert(1)>', Person("admin")
    for kind, settings, answer in (
        ("choice", {"question": evil, "options": [evil, "b"]}, {"label": evil}),
        ("keyphrase", {}, {"phrases": [{"phrase": evil, "rating": 1}]}),
        ("pcb", {"labels": ["good", evil]}, {"boxes": [{"x": 1, "y": 1, "width": 9, "height": 9, "label": evil}]}),
    ):
        project = admin.project(
            kind=kind, title=evil, instructions=f"{evil} [x](javascript:alert(1))", settings=settings
        )
        project.add([{"id": evil, "data": {"text": evil, evil: evil, "image": "a.png"}}])
        project.upload("items", picture(), "a.png")
        project.call("post", "publish/")
        admin.answer_all(project, lambda item, answer=answer: answer)
        project.infer()
        worker, client = project.row.workers.get(), Client()
        project.call("post", f"workers/{worker.pk}/status/", {"status": "paused", "reason": evil})
        project.row.workers.update(name=evil)
        client.force_login(admin.user)
        ids = {"project_id": project.pk, "item_id": project.row.items.get().pk, "worker_id": worker.pk}
        shown = 0
        for route, method, _rule in routes():
            if method == "get" and "/api/" not in route and set(re.findall(r":(\w+)>", route)) <= set(ids):
                response = client.get(re.sub(r"<\w+:(\w+)>", lambda match, ids=ids: str(ids[match[1]]), route))
                assert "<img src=x" not in response.text and 'href="javascript' not in response.text, route
                assert "default-src 'self'" in response["Content-Security-Policy"]
                shown += "onerror" in response.text
        assert shown > 15
