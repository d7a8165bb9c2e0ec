"""Asking about a task, and instructions that change, while the task page stays open."""

import secrets

import pytest
from playwright.sync_api import expect

from benchmarks.client import Client
from tests.browser.devices import PHONE
from tests.browser.driving import keep_screenshot, press, sign_up, submit


@pytest.fixture
def started(site, admin, visitor):
    """A worker on a phone, who has chosen “no” on their first task. Also the requester's API and the project's path."""
    (token,) = site.tokens("requester", f"requester-{secrets.token_hex(3)}")
    with Client(site.url, token) as api:
        path, page = api.new_project(4, instructions="反讽的评论算作好评。"), visitor(**PHONE)
        sign_up(page, site.url + api.call("GET", f"{path}invites/")["results"][0]["path"])
        with page.expect_response("**/news/read/"):
            press(page, "Start")
        page.get_by_role("radio", name="no").check()
        yield page, api, path


def come_back_to(page):
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def test_a_worker_asks_and_reads_the_reply_without_losing_their_answer(site, admin, started):
    page, api, path = started
    press(page, "Ask a question")
    page.get_by_label("What is unclear").fill("Does irony count?")
    page.context.set_offline(True)
    press(page, "Send the question")
    expect(page.get_by_role("dialog")).to_contain_text("cannot be reached")
    page.context.set_offline(False)
    page.reload()
    press(page, "Ask a question")
    expect(page.get_by_label("What is unclear")).to_have_value("Does irony count?")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("Your question is sent")
    assert api.call("GET", f"{path}answers/")["count"] == 0

    admin.goto(f"{site.url}/{path}")
    press(admin, "Questions (1)")
    admin.get_by_label("Your reply").fill("It does.")
    keep_screenshot(admin, "questions")
    admin.get_by_role("button", name="Send the reply").dblclick()
    expect(admin.get_by_text("Not read yet")).to_be_visible()

    come_back_to(page)
    press(page, "Show me")
    expect(page.get_by_text("It does.")).to_be_visible()
    keep_screenshot(page, "reply")
    with page.expect_response("**/news/read/"):
        press(page, "Mark as read")
    submit(page)
    assert api.table(path, "answers").label.tolist() == ["no"]
    assert api.call("GET", f"{path}questions/")["results"][0]["read_at"]


def test_an_open_page_shows_what_changed_and_answers_record_what_was_on_it(started):
    page, api, path = started
    api.call("PATCH", path, {"instructions": "反讽的评论算作差评。"})
    come_back_to(page)
    expect(page.get_by_text("The instructions have changed.")).to_be_visible()
    with page.expect_event("load"):
        press(page, "Submit")
    expect(page.locator(".changes ins")).to_have_text("差")
    keep_screenshot(page, "changes")
    press(page, "I have read the changes")

    page.get_by_role("radio", name="yes").check()
    api.call("PATCH", path, {"instructions": "反讽的评论算作差评。\n\nSkip adverts."})
    come_back_to(page)
    press(page, "Show me")
    expect(page.locator(".changes ins")).to_have_text("Skip adverts.")
    submit(page)
    assert api.table(path, "answers")[["label", "instructions_version"]].to_numpy().tolist() == [
        ["no", "1"],
        ["yes", "3"],
    ]
