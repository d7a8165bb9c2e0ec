import numpy as np

from tasks_app.models import Project
from tasks_app.services.results.worker_records import load_records
from tests.tasks_app.doing import Person, work_off

SKILLS = {"ann": 0.97, "bob": 0.52, "cat": 0.9, "dan": 0.55, "eve": 0.85}


def crowd_project(owner):
    """Simulated workers, of whom Ann is right far more often than Bob."""
    random, project, lines = np.random.default_rng(0), owner.project(), ["task,worker,label"]
    for task in range(150):
        truth, other = ("yes", "no") if task % 2 else ("no", "yes")
        lines += [f"t{task},{name},{truth if random.random() < skill else other}" for name, skill in SKILLS.items()]
    project.upload("answers", "\n".join(lines))
    project.infer()
    return project


def test_a_dispute_goes_to_the_worker_with_the_better_record_in_a_copy_or_a_chosen_project(owner):
    source, related = crowd_project(owner), owner.project()
    copy = type(source)(owner, source.call("post", "duplicate/")["id"])
    work_off()
    for project in (copy, related):
        project.upload("answers", "task,worker,label\na,ann,yes\na,bob,no\nb,ann,no\nb,bob,yes\n")
        project.infer()
    assert related.table("labels")["confidence"].astype(float).max() < 0.6
    related.call("put", "worker-records/", {"project": source.pk})
    assert related.send("get", "export/labels.csv")["Crowdloom-Labels-Behind"] == "true"
    related.infer()
    for project in (copy, related):
        labels = project.table("labels")
        assert labels["label"].tolist() == ["yes", "no"] and labels["confidence"].astype(float).min() > 0.6


def test_an_account_is_not_taken_for_its_imported_namesake_nor_an_anonymised_worker_for_anyone(owner):
    source, project = crowd_project(owner), owner.project(1)
    Person(name="ann").answer_all(project)
    project.upload("answers", "task,worker,label\ni0,bob,yes\ni0,cat,yes\n")
    source.call("post", f"workers/{source.row.workers.get(name='cat').pk}/anonymise/")
    project.call("put", "worker-records/", {"project": source.pk})
    records = load_records(project.row)
    assert len(records) == 5 and set(records["worker"]) & {"ann", "bob", "cat"} == {"bob"}
    source.call("delete", "")
    assert load_records(project.row) is None


def test_the_records_go_with_the_source_when_it_changes_hands(owner):
    source, project = crowd_project(owner), owner.project()
    project.call("put", "worker-records/", {"project": source.pk})
    assert len(load_records(project.row)) == 5
    Project.objects.filter(pk=source.pk).update(owner=Person("requester").user)
    assert load_records(project.row) is None


def test_only_a_project_of_one_s_own_can_be_chosen(owner):
    project = owner.project()
    for other in (Person("requester").project(), project):
        assert project.send("put", "worker-records/", {"project": other.pk}).status_code == 400
    assert project.call("get", "worker-records/") == {"project": None}


def test_an_anonymised_worker_who_came_back_brings_no_record(owner):
    source, project, ann = owner.project(2), owner.project(1), Person(name="ann")
    ann.answer_all(project)
    ann.submit(ann.next(source))
    source.call("post", f"workers/{source.row.workers.get().pk}/anonymise/")
    ann.answer_all(source)
    source.infer("majority")
    project.call("put", "worker-records/", {"project": source.pk})
    (name,) = load_records(project.row)["worker"]
    assert name != "ann"
