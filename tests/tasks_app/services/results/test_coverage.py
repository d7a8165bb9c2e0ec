"""An export includes every answer, or says that it is behind and offers to wait."""

import io

import pytest
from django.core.management import call_command

from tasks_app.models import Job
from tests.tasks_app.doing import Person, work_off


@pytest.fixture
def behind(owner):
    """Of six items, two have answers and labels, two only answers, and two nothing."""
    project, worker = owner.project(6, answers_per_task=1), Person()
    for number in range(4):
        worker.submit(worker.next(project))
        if number == 1:
            project.infer()
    return project


def coverage_of(response):
    return {name[10:]: value for name, value in response.headers.items() if name.startswith("Crowdloom-")}


def export_command(project, *options):
    call_command("export", str(project.pk), "labels.csv", *options, stderr=(told := io.StringIO()))
    return told.getvalue()


def test_the_api_says_how_far_the_labels_are_behind(behind):
    assert coverage_of(behind.send("get", "export/labels.csv")) == {
        "Labels-Behind": "true", "Answers": "4", "Answers-In-Labels": "2", "Items": "6", "Unlabelled": "4",
    }  # fmt: skip
    assert coverage_of(behind.send("get", "export/answers.csv")) == {}
    assert behind.call("get", "exports/")["notices"] == [
        "The labels are behind: they rest on 2 answers, and there are 4.",
        "Items without a label: 4 of 6.",
    ]
    behind.infer()
    assert behind.call("get", "exports/")["labels_behind"] is False


def test_new_gold_puts_the_labels_behind_and_a_new_title_does_not(behind):
    behind.infer()
    behind.call("patch", "", {"title": "Another"})
    assert behind.call("get", "exports/")["labels_behind"] is False
    behind.call("put", f"items/{behind.item('i5')['number']}/gold/", {"value": {"label": "no"}})
    assert behind.call("get", "exports/")["notices"] == [
        "The labels are behind: the project has changed since they were inferred.",
        "Items without a label: 1 of 6.",
    ]


@pytest.mark.parametrize(("wait", "rows"), [(True, 4), (False, 2)])
def test_a_background_export_waits_or_says_that_it_did_not(behind, wait, rows):
    job = behind.owner.finished(behind.send("post", "exports/", {"name": "labels.jsonl", "wait": wait}))
    file = behind.owner.send("get", f"jobs/{job['id']}/file/")
    assert b"".join(file.streaming_content).count(b"\n") == rows
    assert ("behind" in " ".join(job["notices"])) != wait


def test_a_download_can_wait_for_the_labels(behind, monkeypatch):
    monkeypatch.setattr("tasks_app.services.results.coverage.sleep", lambda seconds: work_off())
    assert len(behind.table("labels", "?wait=true")) == 4


def test_a_download_that_waits_in_vain_gets_no_stale_file(behind, monkeypatch):
    monkeypatch.setattr("tasks_app.services.results.coverage.LONGEST_WAIT_SECONDS", 0)
    refusal = behind.send("get", "export/labels.csv?wait=true")
    assert (refusal.status_code, refusal.json()["code"]) == (503, "labels_behind")


def test_an_export_that_waits_for_a_run_fails_with_it(behind):
    job = behind.send("post", "exports/", {"name": "labels.csv", "wait": True})
    Job.objects.filter(state="queued", run__isnull=False).update(state="failed", error="Out of memory.")
    assert behind.owner.finished(job)["error"] == "The labels could not be updated. Out of memory."


def test_the_page_says_so_and_waits_unless_told_not_to(behind, browser):
    page, fields = browser.get(f"/{behind.path}export/"), {"name": "labels.csv", "least": 0}
    assert "they rest on 2 answers, and there are 4" in page.text and page.context["form"]["wait"].value()
    assert browser.post(f"/{behind.path}export/", fields).streaming
    waiting = browser.post(f"/{behind.path}export/", fields | {"wait": "on"})
    work_off()
    assert "data-starts-download" in browser.get(waiting.url).text
    assert "The labels include them all" in browser.get(f"/{behind.path}export/").text


def test_the_command_says_so_and_can_wait(behind, tmp_path):
    file = tmp_path / "labels.csv"
    told = export_command(behind, "-o", file)
    assert "they rest on 2 answers" in told and "--wait" in told and "--unlabelled" in told
    assert "behind" not in export_command(behind, "-o", file, "--wait", "--unlabelled")
    assert (file.read_text().count(",inferred,"), file.read_text().count(",unlabelled,")) == (4, 2)


def test_an_export_that_waits_includes_the_answers_that_are_still_being_imported(owner):
    project = owner.project()
    for name in "ab":
        owner.upload(f"{project.path}answers/", "a.csv", f"task,worker,label\n{name},w,yes\n")
        job = project.send("post", "exports/", {"name": "labels.csv", "wait": True})
    assert owner.finished(job)["notices"] == []
    file = owner.send("get", f"jobs/{job.json()['id']}/file/")
    assert [line[:5] for line in file.getvalue().splitlines()[1:]] == [b"a,yes", b"b,yes"]


def test_an_export_waits_for_no_run_where_only_items_are_on_their_way(owner):
    project = owner.project()
    owner.upload(f"{project.path}items/", "a.csv", "text\nOne\n")
    job = owner.finished(project.send("post", "exports/", {"name": "labels.csv", "wait": True}))
    assert (job["state"], job["notices"]) == ("done", ["Items without a label: 1 of 1."])


def test_an_export_that_waited_for_an_import_outlives_its_failure(owner):
    project = owner.project(1)
    owner.upload(f"{project.path}answers/", "a.csv", "task,worker,label\ni0,w,no such option\n")
    job = owner.finished(project.send("post", "exports/", {"name": "labels.csv", "wait": True}))
    assert job["state"] == "done" and list(project.row.jobs.filter(state="failed").values_list("run")) == [(None,)]


def test_a_waiting_export_does_not_fail_with_a_run_that_had_no_answers_to_add(owner):
    project = owner.project(1)
    owner.upload(f"{project.path}answers/", "faulty.csv", "task,worker,label\ni0,w,no such option\n")
    run = project.call("post", "runs/", {"method": "majority"})
    export = owner.finished(project.send("post", "exports/", {"name": "labels.csv", "wait": True}))
    assert (owner.call("get", f"jobs/{run['id']}/")["state"], export["state"]) == ("failed", "done")
