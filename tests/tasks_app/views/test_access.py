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
from tests.tasks_app.doing import Managed, Person, picture, work_off
from tests.tasks_app.teaming import TOMORROW, attach, make_group, make_qualification, with_token

MANAGERS = {"owner", "co-owner", "admin"}
WORKERS = {"worker", "group member", *MANAGERS}
MEMBERS = {"worker", "group member", "other worker", "other requester", "collaborator", *MANAGERS}
ALLOWED = {
    Rule.ANYONE: {"anonymous", "guest", *MEMBERS},
    Rule.SIGNED_IN: {"guest", *MEMBERS},
    Rule.MEMBER: MEMBERS,
    Rule.REQUESTER: {"other requester", *MANAGERS},
    Rule.ADMIN: {"admin"},
    Rule.WORKS: WORKERS,
    Rule.REVIEWS: {"collaborator", *MANAGERS},
    Rule.MANAGES: MANAGERS,
    Rule.OWNS: {"owner", "admin"},
    Rule.PAYS: MANAGERS,
}
OWNERS = {
    "/next/": WORKERS,
    "assignments/": {"worker"},
    "jobs/": MANAGERS,
    "tokens/": {"owner"},
    "pictures/": {"worker", "collaborator", *MANAGERS},
    "media/": {"worker", "collaborator", *MANAGERS},
    "/restore/": MANAGERS,
    "/study/": set(),
    "people/": {"collaborator", *MANAGERS},
    "groups/": {"owner", "admin"},
    "qualifications/": {"owner", "admin"},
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
    roles["co-owner"] = "requester"
    people = {name: Person(roles.get(name, "worker")) for name in ALLOWED[Rule.SIGNED_IN]}
    owner, elsewhere = people["owner"], people["other requester"].project(1)
    people["other worker"].next(elsewhere)
    project, gone = owner.project(kind="pcb", access="invite"), owner.project()
    project.upload("items", picture(), "a.png")
    project.upload("answers", "image,worker,x,y,width,height,label\na.png,w,1,1,9,9,good\n")
    owner.upload(f"{project.path}actions/example/", "e.png", picture(), label="good")
    project.call("post", "publish/")
    for each in (project, gone):
        each.call("post", "co-owners/", {"username": people["co-owner"].user.username})
    gone.call("delete", "")
    group = make_group(owner, people["worker"], people["group member"])
    project.call("post", "groups/", {"group": group})
    qualification = make_qualification(owner, people["worker"], people["group member"])
    attach(project, qualification, "required")
    invite = project.row.invites.get()
    people["worker"].call("post", f"invites/{invite.token}/join/")
    collaborator = project.call("post", "collaborators/", {"username": people["collaborator"].user.username})
    job = project.call("post", "exports/", {"name": "labels.csv"})
    work_off()
    item, run = project.row.items.get(), project.row.runs.get()
    bonus = project.call("post", f"workers/{project.row.workers.first().pk}/bonuses/", {"amount": "1"})
    model = add_idle_model(with_model := owner.project())
    with_model.call("post", "co-owners/", {"username": people["co-owner"].user.username})
    certificate = project.row.certificates.create(
        state="given_up", accuracy=0.9, assurance=0.9, answers_until=run.started_at
    )
    webhook = project.row.webhooks.create(url="https://receiver.invalid/", encrypted_secret=make_encrypted_secret())
    lease = people["worker"].next(project)
    question = people["worker"].call("post", f"assignments/{lease['id']}/questions/", {"text": "Which part?"})
    ids = {
        "webhook_id": webhook.pk, "delivery_id": webhook.deliveries.create(event="run.done", body="{}").pk,
        "certificate_id": certificate.pk,
        "model_id": model.pk, "endpoint_id": model.endpoint_id,
        "entry_id": bonus["id"], "payout_id": project.call("post", "payouts/")["id"],
        "project_id": project.pk, "item_id": item.pk, "worker_id": project.row.workers.first().pk, "job_id": job["id"],
        "assignment_id": lease["id"], "question_id": question["id"], "run_id": run.pk, "other_id": run.pk, "number": 0,
        "invite_id": invite.pk, "user_id": collaborator["id"], "token_id": owner.user.tokens.get().pk, "queue": "audit",
        "code": item.get_file_code("image"), "group_id": group, "qualification_id": qualification,
        "person_id": people["worker"].user.pk, "co_owner_id": people["co-owner"].user.pk,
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


def walk_api(client, fill):
    """The reply to every call of the API. Each is undone before the next."""
    for route, method, _rule in routes():
        if (route.startswith("/api/") and not route.endswith(("v1/schema/", "v1/docs/"))) or route == "/metrics":
            with transaction.atomic():
                response = getattr(client, method)(fill(route))
                transaction.set_rollback(True)
            yield f"{method} {route.removeprefix('/api/v1/')}", response


def list_allowed_calls(client, fill):
    return {call for call, response in walk_api(client, fill) if response.status_code not in (401, 403, 404)}


def test_a_limited_token_reaches_what_its_limit_allows_and_no_more(world):
    people, fill = world
    admin, worker, elsewhere = people["admin"], people["worker"], people["other requester"].user.projects.get()
    own = int(fill("<int:project_id>"))
    whole = list_allowed_calls(admin.client, fill)
    lists = {"get projects/", "get work/", "get kinds/"}
    lasting = {call for call in whole if re.match(r"(?!get)\w+ (tokens|users|\S+/(co-owners|owner))/", call)}
    inside = {
        call for call in whole if re.search("<int:(project|job)_id>", call) and not re.search("restore|model_id", call)
    }
    assert len(whole) > 100 and len(lasting) > 5

    assert list_allowed_calls(with_token(admin, expires_at=TOMORROW), fill) == whole - lasting
    reading = {call for call in whole if call.startswith("get ") and not call.endswith("/invites/")}
    assert list_allowed_calls(with_token(admin, read_only=True), fill) == reading
    making = {call for call in inside if re.search("/duplicate/|/actions/", call)}  # The action is `judge`.
    assert list_allowed_calls(with_token(admin, project=own), fill) == (inside | lists) - lasting - making
    assert list_allowed_calls(with_token(admin, project=elsewhere.pk), fill) == lists

    assert "post assignments/<int:assignment_id>/skip/" in list_allowed_calls(with_token(worker, project=own), fill)
    assert list_allowed_calls(with_token(worker, project=elsewhere.pk), fill) == lists


def test_a_reviewer_is_shown_no_pay_by_any_route(world):
    people, fill = world
    project = Managed(people["owner"], int(fill("<int:project_id>")))
    project.call("patch", "", {"reward": "7.3197", "currency": "XPAY", "budget": 86423, "adaptive": True})
    project.row.assignments.update(reward="7.3197", currency="XPAY")
    assert people["worker"].submit(people["worker"].next(project), {"boxes": []}).status_code == 200
    project.call("post", "answers/approve/", {})
    project.infer()
    # As if they had made it while they were a co-owner.
    project.row.jobs.update(user=people["collaborator"].user)

    def list_showing_pay(person):
        client, showing = Client(), set()
        client.force_login(person.user)
        for route in (route for route, method, rule in routes() if method == "get" and rule != Rule.ANYONE):
            response = client.get(fill(route))
            is_export = response.streaming and "attachment" in response.get("Content-Disposition", "")
            if is_export or (not response.streaming and re.search(r"XPAY|7\.3197|86,?423", response.text)):
                showing.add(route)
        return showing

    assert not list_showing_pay(people["collaborator"])
    assert len(list_showing_pay(people["co-owner"])) > 15


def ticket(user):
    upload = store_upload(ContentFile(b"task,worker,label\n1,a,b\n", "a.csv"))
    return signing.dumps(upload, salt=f"upload {user.pk}")


def test_the_routes_that_are_open_to_anyone_are_these():
    assert {route.split("/<")[0].strip("/") for route, _method, rule in routes() if rule == Rule.ANYONE} == {
        "healthz", "readyz", "login", "logout", "setup", "join", "study", "password", "language", "messages.js",
        "api/v1/schema", "api/v1/docs", "login/provider", "login/provider/return",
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
        ids |= {"person_id": admin.user.pk, "group_id": make_group(admin, admin, name=kind + evil)}
        ids["qualification_id"] = make_qualification(admin, admin, name=kind + evil)
        project.call("post", "groups/", {"group": ids["group_id"]})
        attach(project, ids["qualification_id"], "required")
        shown = 0
        for route, method, _rule in routes():
            if method == "get" and "/api/" not in route and set(re.findall(r":(\w+)>", route)) <= set(ids):
                response = client.get(re.sub(r"<\w+:(\w+)>", lambda match, ids=ids: str(ids[match[1]]), route))
                assert "<img src=x" not in response.text and 'href="javascript' not in response.text, route
                assert "default-src 'self'" in response["Content-Security-Policy"]
                shown += "onerror" in response.text
        assert shown > 15
