"""Make every call of the API that writes. Each leaves a sentence in the audit log, and each POST takes a key."""

import re

from tasks_app.models import LedgerEntry, Payout
from tasks_app.services.people.access import Rule
from tests.tasks_app.busy_site import (
    ANSWERS,
    as_file,
    build_site,
    check_logged,
    last_event,
    undone_afterwards,
    watch_writes,
)
from tests.tasks_app.doing import OPTIONS
from tests.tasks_app.teaming import list_team_calls, list_team_ids
from tests.tasks_app.views.test_access import routes

WORKERS_CALLS = ("assignments/", "/next/", "/study/", "/join/", "/news/")
"""Work is its own record, and would drown the log."""
ONLY_READS = ("options/read/",)


def list_calls(site):
    """What a call needs in order to succeed, by the end of its route: a body, and ids other than the usual."""
    item = {key: {"item_id": site.live.item(key)["number"]} for key in ("i0", "i1", "i2")}
    busy, idle = site.live.row.model_workers.order_by("pk")
    return {
        "post v1/projects/": ({"title": "New", "kind": "choice", "settings": OPTIONS}, {}),
        "patch <project_id>/": ({"title": "Other"}, {}),
        "post actions/<name>/": ({"item": "i0", "candidates": ["other"]}, {"project_id": site.keyphrase.pk}),
        "post <project_id>/answers/": ({"file": (ANSWERS,)}, {}),
        "post from-results/": ({"file": (ANSWERS,)}, {}),
        "post from-archive/": ({"file": (site.draft.export("archive.zip"), "a.zip")}, {}),
        "post reject/": ({"worker": site.live.row.workers.get(user=site.worker.user).pk, "reason": "Careless"}, {}),
        "post collaborators/": ({"username": "outsider"}, {}),
        **list_team_calls(),
        "post exports/": ({"name": "labels.csv"}, {}),
        "post items/": ([{"data": {"text": "new"}}], {}),
        "post items/remove/": ({"ids": ["i0"]}, {}),
        "patch <item_id>/": ({"data": {"text": "other"}}, {}),
        "post options/": ({"add": ["maybe"]}, {}),
        "delete flags/": (None, {"item_id": site.live.row.assignments.exclude(flag="").get().task.item_id}),
        "put gold/": ({"value": {"label": "no"}}, {}),
        "delete gold/": (None, item["i2"]),
        "put verdict/": ({"value": {"label": "no"}}, {}),
        "delete verdict/": (None, item["i1"]),
        "put reply/": ({"text": "It does."}, {}),
        "post reverse/": ({"reason": "A mistake"}, {}),
        "post take-over/": (None, {"project_id": site.copy.pk}),
        "post payouts/": (None, {"project_id": site.unpaid.pk}),
        "post certificates/": ({}, {"project_id": site.unpaid.pk}),
        "put queue/<item_id>/": ({"value": {"label": "no"}}, {}),
        "post publish/": (None, {"project_id": site.draft.pk}),
        "post restore/": (None, {"project_id": site.deleted.pk}),
        "post bonuses/": ({"amount": "1"}, {}),
        "post status/": ({"status": "paused"}, {}),
        "post model-endpoints/": ({"name": "New", "url": "http://127.0.0.1/v1", "model": "new"}, {}),
        "post models/": ({"endpoint": idle.endpoint_id}, {"project_id": site.draft.pk}),
        "post stop/": (None, {"model_id": busy.pk}),
        **{f"post <model_id>/{step}/": (None, {"model_id": idle.pk}) for step in ("try", "start")},
        "put worker-records/": ({"project": site.unpaid.pk}, {}),
        "post webhooks/": ({"url": "http://127.0.0.1:9/new"}, {}),
        "patch <webhook_id>/": ({"events": ["run.done"]}, {}),
        "post tokens/": ({"name": "new"}, {}),
        "post users/": ({"username": "new", "role": "worker"}, {}),
        "patch users/<user_id>/": ({"role": "requester"}, {}),
    }


def list_usual_ids(site):
    live = site.live.row
    return {
        "project_id": live.pk,
        "item_id": site.live.item("i0")["number"],
        "worker_id": live.workers.get(user=site.worker.user).pk,
        "user_id": site.collaborator.user.pk,
        "invite_id": live.invites.get().pk,
        "token_id": site.admin.user.tokens.get(name="spare").pk,
        "entry_id": LedgerEntry.objects.filter(worker__project=live, type="bonus").latest("pk").pk,
        "certificate_id": live.certificates.get().pk,
        "question_id": live.worker_questions.get().pk,
        "payout_id": Payout.objects.get(project=live).pk,
        "endpoint_id": live.model_workers.first().endpoint_id,
        "webhook_id": live.webhooks.get().pk,
        "delivery_id": live.webhooks.get().deliveries.get().pk,
        "name": "candidates",
        **list_team_ids(live, site.worker),
    }


def send(person, method, path, body):
    is_upload = isinstance(body, dict) and "file" in body
    body = {"file": as_file(*body["file"])} if is_upload else body
    options = {"format": "multipart" if is_upload else "json", "headers": {"Idempotency-Key": "key"}}
    return getattr(person.client, method)(path, body, **options)


def test_every_call_that_writes_is_logged_and_every_post_is_done_once_under_a_key(db, settings):
    settings.ALLOWED_TARGETS = ["127.0.0.1"]  # For registering a model. Nothing is called.
    site, faults, made = build_site(), [], 0
    calls, usual = list_calls(site), list_usual_ids(site)
    for route, method, rule in routes():
        if route.endswith(ONLY_READS):
            continue
        if method == "get" or "/api/" not in route or rule == Rule.ANYONE or any(p in route for p in WORKERS_CALLS):
            continue
        route = re.sub(r"<\w+:", "<", route)
        fitting = [call for end, call in calls.items() if f"{method} " in end and route.endswith(end.split()[1])]
        body, ids = fitting[0] if fitting else ({}, {})
        path = route.replace("<", "{").replace(">", "}").format(**usual | ids)
        with undone_afterwards():
            before, first = last_event(), send(site.admin, method, path, body)
            assert first.status_code < 300, f"Say in list_calls what {method} {route} needs: {first.content}"
            if method == "post":
                with watch_writes() as writes:
                    second = send(site.admin, method, path, body)
                if writes or (second.status_code, second.content) != (first.status_code, first.content):
                    faults.append(f"{method} {route} is done again")
            if fault := check_logged(before, site.admin.user):
                faults.append(f"{method} {route} {fault}")
        made += 1
    assert not faults and made > 35, "\n".join(faults)
