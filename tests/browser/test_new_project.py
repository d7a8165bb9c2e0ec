from playwright.sync_api import expect

from tests.browser.devices import PHONE
from tests.browser.driving import press


def test_from_a_picture_to_a_published_project_on_a_phone(site, admin, visitor):
    page = visitor(storage_state=admin.context.storage_state(), **PHONE)
    page.goto(f"{site.url}/projects/new/")
    page.locator("a", has_text="Multiple choice").locator("svg").tap()
    page.get_by_label("Title").fill("Pets")
    page.get_by_label("Options", exact=True).fill("cat\ndog")
    expect(page.get_by_label("Time limit")).to_be_hidden()
    page.get_by_label("Reward per answer").fill("0.02")
    expect(page.locator("#cost-estimate")).to_contain_text("between 40.00 and 140.00 USD")
    press(page, "Create and add items")
    page.get_by_label("One item to a line").fill("It purrs\nIt barks")
    press(page, "Add these lines")
    expect(page.locator(".task-picture .subject")).to_contain_text("It purrs")
    expect(page.locator("#estimate .figure")).to_have_text("0.08–0.28 USD")
    # The picture of the task takes no keys, and is drawn once however often the page refreshes itself.
    page.keyboard.press("1")
    with page.expect_response(lambda reply: reply.request.headers.get("hx-request")):
        expect(page.locator(".task-picture :checked")).to_have_count(0)
    expect(page.locator(".task-picture .option")).to_have_count(2)
    press(page, "Publish")
    expect(page.get_by_text("Send this link")).to_be_visible()
    expect(page.get_by_role("link", name="Settings")).to_be_hidden()
    page.get_by_role("button", name="Overview").tap()
    press(page, "Settings")
    expect(page.get_by_label("Time limit")).to_be_visible()
