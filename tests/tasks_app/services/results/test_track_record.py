from datetime import date, timedelta

from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.utils.timezone import localdate

from tests.tasks_app.doing import Person
from tests.tasks_app.paying import approve_all
from tests.tasks_app.teaming import make_group


def test_a_persons_record_covers_the_viewers_projects_and_pay_only_the_managed(owner, browser):
    ann, bo, other = Person(name="ann"), Person(), Person("requester")
    own = owner.project(3, reward="0.5", title="Own")
    own.call("put", f"items/{own.item('i0')['number']}/gold/", {"value": {"label": "yes"}})
    reviewed, hidden = other.project(1, reward="7", currency="XPAY"), other.project(1, title="Hidden")
    reviewed.call("post", "collaborators/", {"username": owner.user.username})
    bo.answer_all(own)
    ann.answer_all(own, lambda item: {"label": "no" if item["data"]["text"] == "text 2" else "yes"})
    own.row.assignments.update(submitted_at=F("submitted_at") - timedelta(weeks=2), seconds=4)
    for project in (reviewed, hidden):
        ann.answer_all(project)
    reviewed.row.assignments.update(seconds=8)
    for project in (own, reviewed):
        approve_all(project)
        project.infer("majority")

    record = owner.call("get", f"people/{ann.user.pk}/")
    assert (record["projects"], record["answers"], record["mean_seconds"]) == (2, 4, 5)
    assert record["pay"] == [{"currency": "USD", "earned": "1.50", "waiting": "0.00", "paid": "0.00", "owed": "1.50"}]
    weeks = [(week["answers"], week["gold_score"], week["agreement"]) for week in record["weeks"]]
    assert weeks == [(3, 1, 2 / 3), (1, None, None)]
    earlier, later = (date.fromisoformat(week["start"]) for week in record["weeks"])
    assert later.weekday() == 0 and 0 <= (localdate() - later).days <= 7 and (later - earlier).days == 14
    last, first = owner.call("get", f"people/{ann.user.pk}/projects/")["results"]
    scored = next(each for each in own.call("get", "workers/")["results"] if each["name"] == "ann")
    assert last["pay"] is None and first["pay"] == record["pay"] and first["quality"] == scored["quality"] is not None
    page = browser.get(f"/people/{ann.user.pk}/").text
    assert "1.50 USD" in page and "XPAY" not in page and "Hidden" not in page
    assert other.send("get", f"people/{bo.user.pk}/").status_code == 404


def test_the_pages_take_no_more_queries_for_more_people_and_projects(owner, browser):
    ann = Person()
    group = make_group(owner, ann)

    def grow_and_count():
        project, newcomer = owner.project(1, reward="1"), Person()
        project.call("post", "groups/", {"group": group})
        owner.call("post", f"groups/{group}/members/", {"usernames": [newcomer.user.username]})
        make_group(owner, name=newcomer.user.username)
        for person in (ann, newcomer):
            person.answer_all(project)
        with CaptureQueriesContext(connection) as queries:
            for path in ("people/", f"people/{ann.user.pk}/", "groups/", f"groups/{group}/"):
                assert browser.get(f"/{path}").status_code == 200
        return len(queries)

    assert grow_and_count() == grow_and_count()


def test_nothing_leads_from_an_anonymised_worker_who_came_back_to_their_account(owner, browser):
    project, other, ann = owner.project(2, reward="1"), owner.project(1), Person()
    ann.answer_all(other)
    ann.submit(ann.next(project))
    worker = project.call("post", f"workers/{project.row.workers.get().pk}/anonymise/")
    ann.answer_all(project)
    approve_all(project)
    assert [each["project"] for each in owner.call("get", f"people/{ann.user.pk}/projects/")["results"]] == [other.pk]
    assert {each["earned"] for each in owner.call("get", f"people/{ann.user.pk}/")["pay"]} <= {"0.00"}
    page = browser.get(f"/projects/{project.pk}/workers/{worker['id']}/").text
    assert worker["name"] in page and f"/people/{ann.user.pk}/" not in page


def test_a_persons_accuracy_still_shows_after_a_partial_run(owner):
    project, ann = owner.project(2), Person()
    ann.answer_all(project)
    project.infer("majority")
    full = project.row.runs.succeeded().first()
    project.row.runs.create(base=full, step=1, finished_at=full.finished_at + timedelta(seconds=1))
    (record,) = owner.call("get", f"people/{ann.user.pk}/projects/")["results"]
    assert record["quality"] == full.worker_scores.get().quality is not None
