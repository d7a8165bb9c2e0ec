from tasks_app.models import Job, Project
from tasks_app.services.results import runs
from tests.tasks_app.doing import Person, run_out, work_off


def why_finished(project):
    figures = project.call("get", "dashboard/")
    assert figures["finished"] == (figures["finished_because"] is not None)
    return figures["finished_because"]


def test_a_project_finishes_once_every_task_is_answered_and_the_labels_have_caught_up(owner):
    assert why_finished(owner.project()) is None
    project, worker = owner.project(1, answers_per_task=1), Person()
    assert why_finished(project) is None
    lease = worker.next(project)
    assert why_finished(project) is None
    worker.submit(lease)
    assert why_finished(project) is None
    project.infer()
    project.call("post", "exports/", {"name": "labels.csv"})
    assert why_finished(project) == "tasks_done"
    project.call("post", "items/", [{"id": "more", "data": {"text": "On its way"}}])
    assert why_finished(project) is None


def test_a_spent_budget_finishes_a_project_and_every_page_says_so(owner, browser):
    project, worker = owner.project(5, budget=2), Person()
    worker.answer_all(project)
    project.infer()
    assert why_finished(project) == "budget_spent"
    assert "The budget is spent." in browser.get(f"/{project.path}").text and "Budget spent" in browser.get("/").text
    assert [offer["left"] for offer in browser.get("/work/").context["offers"]] == [0]
    project.call("patch", "", {"budget": 3})
    project.infer()
    assert why_finished(project) is None


def test_a_lease_that_ran_out_leaves_its_part_of_the_budget_to_be_spent(owner):
    project = owner.project(5, budget=1)
    run_out(Person().next(project))
    assert why_finished(project) is None


def test_a_closed_project_finishes_with_its_last_lease_and_a_paused_one_does_not(owner):
    project = owner.project(1, answers_per_task=1)
    lease = Person().next(project)
    project.call("post", "close/")
    assert why_finished(project) is None
    run_out(lease)
    assert why_finished(project) == "closed"
    project.call("post", "pause/")
    assert why_finished(project) is None


def test_tasks_with_nothing_to_show_are_not_waited_for(owner):
    project = owner.project(1, answers_per_task=2)
    project.upload("answers", "task,worker,label\ni0,ann,yes\ni0,bo,yes\nblank,ann,no\n")
    project.infer()
    assert why_finished(project) == "blank_tasks"


def test_an_adaptive_project_waits_for_the_run_that_may_reopen_its_tasks(owner):
    project = owner.project(1, adaptive=True, least_answers=1, answers_per_task=1)
    Person().answer_all(project)
    job = project.infer()
    assert why_finished(project) == "tasks_done"
    Job.objects.filter(pk=job["id"]).update(state="running")
    assert why_finished(project) is None


def test_the_dashboard_tells_of_a_failed_run_so_that_nobody_waits_for_ever(owner):
    project = owner.project(1)
    assert project.call("get", "dashboard/")["run_error"] == ""
    Person().answer_all(project)
    Project.objects.update(method="withdrawn")
    runs.start_automatic_run(project.row)
    work_off()
    assert "no method “withdrawn”" in project.call("get", "dashboard/")["run_error"]
