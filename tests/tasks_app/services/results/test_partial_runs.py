from datetime import timedelta

import pytest
from django.utils import timezone

from inference import simulate_crowd
from tasks_app.kinds.base import ExportFilters
from tasks_app.models import Job, Label, Run
from tasks_app.services.results import partial_runs, runs
from tasks_app.services.results.exports import Export
from tasks_app.services.work import freshness
from tests.tasks_app.doing import Person, work_off


@pytest.fixture
def project(owner, monkeypatch):
    """It counts as large, and has a full run over 200 items. Three more, with no answer, are in the queue."""
    monkeypatch.setattr(partial_runs, "FEWEST_ANSWERS", 1)
    monkeypatch.setattr(runs, "_is_resting", lambda *_: False)
    monkeypatch.setattr(freshness, "COMMIT_DELAY", timedelta(0))
    project = owner.project(3, settings={"options": ["c0", "c1"]}, answers_per_task=2)
    project.upload("answers", simulate_crowd(200, n_classes=2, n_workers=10).answers.to_csv(index=False))
    return project


def answer(project, count=1, label="c1"):
    worker = Person()
    for _answer in range(count):
        assert worker.submit(worker.next(project), {"label": label}).status_code == 200


def tick(project):
    runs.start_due_runs()
    work_off()
    return project.row.runs.succeeded().first()


def test_only_the_items_with_new_answers_are_labelled_again_and_earlier_runs_stay_as_they_were(project):
    full, first_table = tick(project), project.table("labels").set_index("task")
    cursor = project.call("get", "labels/?page_size=1000")["cursor"]
    answer(project, 2)
    one = tick(project)
    export = Export(project.row, ExportFilters(one)).stream("labels.csv", None)
    for label in ("c0", "c0", "c1"):
        answer(project, label=label)
        latest = tick(project)
    assert (latest.base, latest.step, latest.answer_count) == (full, 4, full.answer_count + 5)
    assert Run.objects.count() == 3 and Label.objects.count() == 200 + 5
    table = project.table("labels").set_index("task")
    assert table.loc[["i0", "i1", "i2"], "answers"].tolist() == ["2", "2", "1"]
    assert table.loc[first_table.index, "confidence"].equals(first_table["confidence"])
    assert [row.split(b",")[:2] for row in b"".join(export).split() if row.startswith(b"i")] == [
        [b"i0", b"c1"],
        [b"i1", b"c1"],
    ]
    assert {row["task"] for row in project.call("get", f"labels/?since={cursor}")["results"]} == {"i0", "i1", "i2"}
    assert (full.labels.count(), latest.statistics["items"], sum(latest.statistics["confidences"])) == (200, 203, 203)
    assert latest.worker_scores.count() == 10 and "provisional" in Export(project.row).notices("labels.csv")[0]
    copy = project.owner.finished(
        project.owner.upload("projects/from-archive/", "a.zip", project.export("archive.zip"))
    )
    copied = type(project)(project.owner, copy["project"]).table("labels").set_index("task")
    assert copied[["label", "confidence"]].equals(table[["label", "confidence"]])


@pytest.mark.parametrize("cause", ["verdict", "growth", "time", "end"])
def test_a_full_run_follows(project, monkeypatch, cause):
    tick(project)
    answer(project)
    assert tick(project).step == tick(project).step == 1
    if cause == "verdict":
        project.call("put", f"items/{project.item('i0')['number']}/verdict/", {"value": {"label": "c0"}})
    elif cause == "growth":
        monkeypatch.setattr(partial_runs, "MOST_GROWTH", 0.001)
        answer(project)
    elif cause == "time":
        Run.objects.filter(step=1).update(full_run_due=timezone.now())
    else:
        project.call("post", "close/")
        assert not project.call("get", "dashboard/")["finished"]
    latest = tick(project)
    assert (latest.step, latest.full_run_due, "provisional" in str(latest.notices)) == (0, None, False)
    assert tick(project) == latest
    assert project.call("get", "dashboard/")["finished"] == (cause == "end")


def test_a_partial_run_that_fails_changes_nothing_and_the_next_makes_up_for_it(project, monkeypatch):
    tick(project)
    answer(project)
    tick(project)
    before = project.export("labels.csv")
    answer(project, 2)
    with monkeypatch.context() as patch:
        patch.setattr(runs.outbox, "announce", lambda _project, messages: 1 / ("run" not in messages[0].data))
        tick(project)
    assert Job.objects.last().state == "failed" and project.export("labels.csv") == before
    answer(project)
    assert tick(project).step == 2 and project.table("labels").set_index("task").loc["i0", "answers"] == "2"


def test_a_run_that_finds_only_answers_that_were_seen_leaves_the_labels_final(project, monkeypatch):
    monkeypatch.setattr(freshness, "COMMIT_DELAY", timedelta(hours=1))
    answer(project)
    runs.start_automatic_run(project.row, full=True)
    work_off()
    latest = tick(project)
    assert (latest.step, latest.full_run_due, latest.labels.count()) == (1, None, 201)
    assert not latest.labels.filter(first_step=1).exists()


def test_a_partial_run_reopens_its_doubtful_tasks(project):
    project.call("patch", "", {"adaptive": True, "least_answers": 1, "target_confidence": 0.999})
    project.add([{"id": "late", "data": {"text": "late"}}])
    tick(project)
    Person().answer_all(project, lambda _item: {"label": "c1"})
    assert tick(project).step == 1 and project.row.tasks.get(item__key="late").cap == 2
