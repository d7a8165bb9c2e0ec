"""Forms, spans and pairs under the changes that any project meets: every page and export must keep working."""

import pytest

from tasks_app.models import Project
from tasks_app.services.results.runs import start_automatic_run
from tests.tasks_app.doing import Managed, Person, work_off
from tests.tasks_app.kinds.form.reviewing import GOOD, POOR, QUESTIONS

TREE = {"name": "place", "type": "choice", "tree": True, "options": ["Home > Hall", "Home > Loft", "Work"]}
SPAN = {"start": 0, "end": 3, "label": "PERSON"}
KINDS = {
    "pairwise": {
        "settings": {},
        "answer": lambda lease, side: {"winner": lease["items"][side]["id"]},
        "known": {"better_than": "i3"},
        "model": "worker,left,right,label\nnet,i1,i4,i1\n",
    },
    "spans": {
        "settings": {},
        "answer": lambda lease, side: {"spans": [SPAN] * side},
        "known": {"spans": [SPAN]},
        "model": "id,start,end,label\ni1,0,3,PERSON\n",
        "rename": {"PERSON": "PLACE"},
    },
    "form": {
        "settings": {"questions": [*QUESTIONS, TREE]},
        "answer": lambda lease, side: {"answers": (GOOD, POOR)[side] | {"place": TREE["options"][side]}},
        "known": {"answers": {"quality": 1, "faults": ["wrong"], "place": "Home > Hall"}},
        "model": "task,worker,question,label\ni1,net,topic,money\n",
        "rename": {"faults: wrong": "faults: untrue", "place: Home": "place: House"},
    },
}
PAGES = ["", "items/", "items/?order=doubt", "results/", "review/", "runs/", "export/", "pay/", "preview/"]
CALLS = ["dashboard/", "items/", "answers/", "workers/", "review/doubtful/", "review/audit/"]


def look_everywhere(project, browser):
    row = project.row
    own = [f"items/{pk}/" for pk in row.items.order_by("pk").values_list("pk", flat=True)[:3]]
    own += [f"workers/{pk}/" for pk in row.workers.values_list("pk", flat=True)[:1]]
    for path in PAGES + own:
        assert browser.get(f"/{project.path}{path}").status_code == 200, path
    for path in CALLS:
        assert project.send("get", path).status_code < 500, path
    for name in project.distinct_exports():
        project.export(name)
        project.export(f"{name}?min_confidence=0.6&all=true&unlabelled=true")


@pytest.mark.parametrize("kind", KINDS)
def test_pages_and_exports_outlast_the_usual_changes(owner, browser, kind):
    case, people = KINDS[kind], [Person(), Person()]
    project = owner.project(kind=kind, settings=case["settings"], amend_minutes=5, budget=50)
    project.add([{"id": f"i{n}", "data": {"text": f"Ann has {n}"}} for n in range(6)])
    project.call("post", "publish/")
    path = {key: f"items/{pk}/" for key, pk in project.row.items.values_list("key", "pk")}
    project.call("patch", "", {"adaptive": True, "least_answers": 2})
    for side, person in enumerate(people):
        while lease := person.next(project):
            last = lease
            assert person.submit(lease, case["answer"](lease, side)).status_code == 200
    people[1].call("post", f"assignments/{last['id']}/amend/", {"answer": case["answer"](last, 0)})
    project.call("put", f"{path['i0']}gold/", {"value": case["known"]})
    project.call("put", f"{path['i1']}verdict/", {"value": case["known"]})
    job = project.upload("answers", case["model"], "net.csv", model="true")
    assert job["state"] == "done", job["error"]
    project.call("patch", "", {"least_answers": 0})
    project.infer()

    if "rename" in case:
        project.call("post", "options/", {"rename": case["rename"]})
    project.call("patch", path["i2"], {"data": {"text": "Bob"}, "answers": "set_aside"})
    project.call("delete", path["i3"])
    first, second = project.row.workers.filter(origin="account").order_by("pk").values_list("pk", flat=True)
    project.call("post", f"workers/{first}/anonymise/")
    work_off()
    look_everywhere(project, browser)

    project.infer()
    job = owner.finished(owner.upload("projects/from-archive/", "archive.zip", project.export("archive.zip")))
    assert job["state"] == "done", job["error"]
    assert Managed(owner, job["project"]).table("answer-history").equals(project.table("answer-history"))
    copy = project.call("post", "duplicate/")
    work_off()
    assert Project.objects.get(pk=copy["id"]).kind == kind

    project.call("post", "answers/reject/", {"worker": second, "reason": "No"})
    project.call("post", f"workers/{first}/status/", {"status": "excluded"})
    project.infer()  # Only the model's answer is left.
    model = project.row.workers.get(origin="model").pk
    project.call("post", f"workers/{model}/status/", {"status": "excluded"})
    start_automatic_run(project.row)
    work_off()
    assert not project.row.jobs.filter(state="failed").exists()
    look_everywhere(project, browser)
