"""A site on which every form and call has something to act on, and a way to see what each of them writes."""

import re
from contextlib import contextmanager
from dataclasses import dataclass

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction

from inference.grouping.simulate import simulate_grouping
from tasks_app.models import AuditEvent
from tasks_app.services.ops import audit
from tasks_app.services.ops.webhooks.signing import make_encrypted_secret
from tasks_app.services.people import accounts
from tests.tasks_app.chatting import add_idle_model
from tests.tasks_app.doing import Managed, Person, picture, work_off
from tests.tasks_app.paying import approve_all, give_bonus, open_copy
from tests.tasks_app.teaming import add_team

PASSWORD = "a long enough phrase"
ANSWERS = "task,worker,label\ni0,w1,yes\ni1,w1,no\n"
BOXES = "image,worker,x,y,width,height,label\na.png,w,1,1,9,9,good\n"
GIVEN_BOXES = "image,x,y,width,height,label,refdes\na.png,1,1,9,9,good,R1\n"
_BOOKKEEPING = ("django_session", "tasks_app_storedreply", "tasks_app_auditevent", "axes_")


def as_file(contents, name="a.csv"):
    return SimpleUploadedFile(name, contents.encode() if isinstance(contents, str) else contents)


@dataclass
class Site:
    admin: Person
    worker: Person
    collaborator: Person
    outsider: Person
    live: Managed
    """With gold, a verdict, a report, a question, a bonus, an open payout, and answers that wait."""
    unpaid: Managed
    copy: Managed
    """Of `unpaid`, from an archive."""
    draft: Managed
    deleted: Managed
    keyphrase: Managed


def build_site():
    admin, worker, collaborator, outsider = Person("admin", "ada"), Person(), Person(), Person(name="outsider")
    Person("admin")
    accounts.set_password(admin.user, PASSWORD, revokes_tokens=False)
    accounts.create_token(admin.user, "spare")
    live, unpaid = admin.project(4, reward="0.1"), admin.project(1, reward="0.1")
    worker.answer_all(unpaid)
    approve_all(unpaid)
    unpaid.call("post", "pause/")
    worker.answer_all(live)
    collaborator.call("post", f"assignments/{collaborator.next(live)['id']}/skip/", {"flag": "Unreadable"})
    asked_about = live.row.assignments.filter(worker__user=worker.user).first()
    worker.call("post", f"assignments/{asked_about.pk}/questions/", {"text": "Does irony count?"})
    live.call("post", "collaborators/", {"username": collaborator.user.username})
    give_bonus(live, worker, "1")
    live.call("post", "payouts/")
    give_bonus(live, worker, "2")
    live.call("put", f"items/{live.item('i1')['number']}/verdict/", {"value": {"label": "no"}})
    live.call("put", f"items/{live.item('i2')['number']}/gold/", {"value": {"label": "yes"}})
    live.infer()
    admin.finished(live.send("post", "certificates/", {"accuracy": 0.01}))  # So low that it needs no review.
    draft, deleted = admin.project(), admin.project()
    draft.add([{"data": {"text": "one"}}])
    deleted.call("delete", "")
    live.call("post", f"models/{add_idle_model(live, 'Busy').pk}/start/")
    add_idle_model(live)
    webhook = live.row.webhooks.create(url="http://127.0.0.1:9/", encrypted_secret=make_encrypted_secret())
    webhook.deliveries.create(event="run.done", body="{}", state="failed")
    add_team(live, worker)
    keyphrase = _build_projects_with_actions(admin, worker)
    return Site(admin, worker, collaborator, outsider, live, unpaid, open_copy(unpaid), draft, deleted, keyphrase)


def _build_projects_with_actions(admin, worker):
    """Projects that show every kind's actions. Returns the one for keyphrases."""
    keyphrase = admin.project(1, kind="keyphrase")
    worker.answer_all(keyphrase, lambda item: {"phrases": [{"phrase": "text", "rating": 2}]})
    keyphrase.infer()
    admin.project(1, kind="spans")
    pairwise = admin.project(2, kind="pairwise")
    worker.answer_all(pairwise, lambda item: {"winner": item["id"]})
    pairwise.infer()
    choice = admin.project(2, settings={"options": ["a", "b"], "other": True})
    worker.answer_all(choice, lambda item: {"other": item["data"]["text"]})
    choice.call("post", "actions/promote/", {"texts": ["text 0"], "option": "a"})
    choice.infer("majority")
    pcb, grouping = admin.project(kind="pcb"), admin.project(kind="grouping")
    pcb.upload("items", picture(), "a.png")
    pcb.upload("answers", BOXES)
    judged = admin.project(kind="pcb", settings={"mode": "judge"})
    judged.upload("items", picture(), "a.png")
    admin.upload(f"{pcb.path}actions/boxes/", "boxes.csv", GIVEN_BOXES, prefill="true")
    admin.upload(f"{judged.path}actions/boxes/", "boxes.csv", GIVEN_BOXES)
    work_off()
    grouping.upload("answers", simulate_grouping(40)[0].to_csv(index=False))
    grouping.call("post", "actions/merge/", {"cluster": "1", "into": "2"})
    return keyphrase


@contextmanager
def undone_afterwards():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@contextmanager
def watch_writes():
    """Yields a set that fills with each (verb, table) by which a row was changed."""
    writes = set()

    def watch(execute, sql, parameters, many, context):
        result = execute(sql, parameters, many, context)
        found = re.match(r'\s*(INSERT|UPDATE|DELETE)(?: OR IGNORE)?(?: INTO| FROM)? "?(\w+)', sql)
        # SQLite counts the rows of a statement with RETURNING only once they are fetched.
        if found and not found[2].startswith(_BOOKKEEPING) and (context["cursor"].rowcount or "RETURNING" in sql):
            writes.add((found[1], found[2].removeprefix("tasks_app_")))
        return result

    with connection.execute_wrapper(watch):
        yield writes


def last_event():
    return AuditEvent.objects.order_by("pk").last().pk


def check_logged(after, user):
    """Say what is wrong with the audit events that came after one, or return a blank."""
    events = AuditEvent.objects.filter(pk__gt=after)
    if not events.exists():
        work_off()
    if not events.filter(user=user).exists():
        return "leaves no event in its user's name"
    for event in events:
        if not audit.is_declared(event.action) or "Performed the action" in audit.describe(event):
            return f"has no sentence for “{event.action}”"
        if "“–”" in (sentence := audit.describe(event)) or " –" in sentence:
            return f"lacks a detail: {sentence}"
    return ""
