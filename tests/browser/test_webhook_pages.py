"""A webhook from its form to a delivery that fails and is sent again. A stand-in plays the receiver."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.client import Client
from tests.browser.driving import keep_screenshot, press
from tests.browser.test_every_page import RULES
from tests.tasks_app.following import verify
from tests.tasks_app.stand_in import serve


def test_a_webhook_is_added_tested_and_resent(site, admin):
    page, api = admin, Client(site.url, *site.tokens("requester", "hooked"))
    project = api.new_project(items=2)
    with serve() as receiver:
        page.goto(f"{site.url}/{project}webhooks/")
        page.get_by_label("Address").fill(receiver.url.replace("//", "//name:secret@"))
        press(page, "Add")
        expect(page.get_by_text("must not hold a user name")).to_be_visible()
        page.get_by_label("Address").fill(receiver.url)
        keep_screenshot(page, "webhooks")
        page.get_by_role("button", name="Add", exact=True).dblclick()
        secret = page.get_by_label("Text to copy").input_value()
        assert len(api.call("GET", f"{project}webhooks/")["results"]) == 1
        press(page, "Send a test")
        expect(page.get_by_role("row").filter(has_text="webhook.test").get_by_text("Delivered")).to_be_visible(
            timeout=20_000
        )

        receiver.respond = lambda request: (503, b"", {"Retry-After": 600})
        number = api.call("GET", f"{project}items/")["results"][0]["number"]
        api.call("PUT", f"{project}items/{number}/verdict/", {"value": {"label": "no"}})
        api.call("GET", f"{project}labels/")
        page.reload()
        expect(page.get_by_text("answered with status 503")).to_be_visible(timeout=20_000)
        page.get_by_text("item.settled 0").click()
        keep_screenshot(page, "webhook-failing")
        page.set_viewport_size({"width": 390, "height": 800})
        page.emulate_media(color_scheme="dark")
        keep_screenshot(page, "webhook-phone")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert not Axe().run(page, options=RULES).response["violations"]

        receiver.respond = lambda request: (200, b"")
        page.get_by_role("button", name="Resend").first.click()
        expect(page.get_by_role("row").filter(has_text="item.settled").get_by_text("Delivered")).to_be_visible(
            timeout=20_000
        )
    assert [each["type"] for each in verify(receiver.requests, secret)] == ["webhook.test", *["item.settled"] * 2]
