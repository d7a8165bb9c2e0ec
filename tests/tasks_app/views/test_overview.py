"""What the overview and the list of projects say."""

import re

import pytest
from django.utils.html import strip_tags

from tasks_app.models import Project
from tasks_app.services.results import review
from tests.tasks_app.doing import Person
from tests.tasks_app.html_forms import open_form


def read(browser, path):
    return " ".join(strip_tags(browser.get(path, follow=True).text).split())


@pytest.mark.parametrize("change", ["pause", "close"])
def test_only_an_open_project_says_how_much_is_to_go(owner, browser, change):
    project = owner.project(3, reward="0.1")
    Person().answer_all(project)
    text = read(browser, f"/{project.path}")
    assert "to go" in text and "Still to come0.60 USD" in text and "3 of the 9 answers" in text
    project.call("post", f"{change}/")
    text = read(browser, f"/{project.path}")
    assert "to go" not in text and "Still to come" not in text and "No more tasks are handed out" in text


def test_an_imported_project_leads_to_its_export_and_counts_every_answer(owner, browser):
    rows = "".join(f"{task},w{worker},{'xy'[task % 2]}\n" for task in range(2) for worker in range(10))
    owner.finished(owner.upload("projects/from-results/", "a.csv", f"task,worker,label\n{rows}"))
    path = Project.objects.get().get_absolute_url()
    page = browser.get(path).text
    assert re.findall(r'primary"[^>]*>([^<]+)', page) == ["Export the labels"] and "Publish" not in page
    assert "Answers20 They give 2 labels." in read(browser, path)
    open_form(browser, f"{path}?collect", "Publish").send(browser)
    text = read(browser, path)
    assert "The labels rest on 20 answers in all." in text and "6 of" not in text


def test_one_of_a_thing_is_singular(owner, browser):
    project = owner.project(answers_per_task=1)
    project.add([{"data": {"text": "only"}}])
    assert "Publish 1 task: at most 1 answer to come" in read(browser, f"/{project.path}")
    project.call("post", "publish/")
    Person().answer_all(project)
    project.infer()
    assert "1 label from 1 answer," in read(browser, "/")


def test_publishing_is_refused_when_the_reward_has_changed_under_the_page(owner, browser):
    project = owner.project()
    project.add([{"data": {"text": "only"}}])
    form = open_form(browser, f"/{project.path}", "Publish")
    project.call("patch", "", {"reward": "5"})
    assert "Reward per answer: was" in form.send(browser, follow=True).text and project.row.is_draft


def test_pause_from_an_old_tab_does_not_undo_closing(owner, browser):
    project = owner.project(1)
    form = open_form(browser, f"/{project.path}", "Pause")
    project.call("post", "close/")
    assert "State: was “Open”, is now “Closed”." in form.send(browser, follow=True).text
    assert project.row.state == "closed"


def test_a_draft_that_still_wants_answers_offers_publish_beside_the_export(owner, browser):
    project = owner.project()
    project.upload("answers", "task,worker,label,text\na,bert,yes,Some text\n", model="true")
    text = read(browser, f"/{project.path}")
    assert "Export the labels" in text and "Publish 1 task" in text


def read_part(browser, path, name):
    section = re.search(rf'<(section|form)[^>]* id="{name}".*?</\1>', browser.get(path).text, re.DOTALL)
    return " ".join(strip_tags(section[0]).split()) if section else None


def test_an_estimate_is_called_one_until_an_audit_outranks_it(owner, browser):
    project = owner.project(3)
    Person().answer_all(project)
    project.infer()
    path = f"/{project.path}"
    assert re.search(r"≈ \d+% Estimated accuracy", read_part(browser, path, "label-quality"))
    assert "Audit a sample" in read_part(browser, path, "next-steps")
    item = project.row.items.first()
    review.give_verdict(project.row, owner.user, item, review.get_current_answer(project.row, item), audited=True)
    # One right item is no ground for “100%”.
    quality = read_part(browser, path, "label-quality")
    assert re.search(r"labels\? [23]%–100% Audited accuracy", quality) and "Estimated" not in quality


def test_a_reviewer_sees_no_money_and_no_step_that_is_not_theirs(owner, browser):
    project, reviewer = owner.project(3, reward="0.1", adaptive=True, answers_per_task=5, budget=50), Person()
    for _worker in range(2):
        Person().answer_all(project)
    project.infer()
    path = f"/{project.path}"
    assert "0.60 USD" in read_part(browser, path, "cost")
    project.call("post", "collaborators/", {"username": reviewer.user.username})
    browser.force_login(reviewer.user)
    text = read(browser, path)
    assert "How good are the labels?" in text and not re.search("USD|[Cc]ost|[Bb]udget|Export|Invite", text)


def test_a_draft_shows_its_first_task_and_the_range_of_its_cost(owner, browser):
    project = owner.project(reward="0.05", adaptive=True, least_answers=2, answers_per_task=7, gold_share=0.1)
    project.add([{"data": {"text": f"text {number}", "note": "kept back"}} for number in range(10)])
    path = f"/{project.path}"
    assert "1.00–3.50 USD" in read_part(browser, path, "estimate") and "on top" not in read(browser, path)
    assert "text 0" in browser.get(path).text and "kept back" not in browser.get(path).text
    project.add([{"data": {"text": "check"}, "gold": "yes"}])
    assert "paid on top" in read_part(browser, path, "estimate")
