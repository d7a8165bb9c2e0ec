"""What every form does in a browser: it keeps its input, and a double click counts once."""

import re
import secrets

import pytest
from playwright.sync_api import expect

from tests.browser.driving import keep_screenshot, press
from tests.tasks_app.views.test_access import routes

KEPT = "What you entered is still here"
LIST_FIELDS = """[...document.forms].filter((form) => form.getAttribute("method") === "post")
  .flatMap((form) => [...form.elements]).filter((field) => field.name && !field.readOnly && !field.disabled
    && !["hidden", "password", "file", "submit"].includes(field.type))"""
READ_FIELDS = f"() => {LIST_FIELDS}.map((field) => [field.name, field.value, field.checked])"
CHANGE_FIELDS = f"""() => {LIST_FIELDS}.forEach((field, place) => {{
  if (field.options) field.selectedIndex = (field.selectedIndex + 1) % field.options.length;
  else if (["checkbox", "radio"].includes(field.type)) field.checked = !field.checked;
  else field.value = field.type === "number" ? place + 11 : `typed ${{place}}`;
  field.dispatchEvent(new Event("input", {{ bubbles: true }}));
}})"""


def call(page, site, method, path, body=None):
    token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "csrftoken")
    reply = page.request.fetch(f"{site.url}/api/v1/{path}", method=method, data=body, headers={"X-CSRFToken": token})
    assert reply.ok, reply.text()
    return reply.json()


@pytest.fixture
def project(site, admin):
    """The path of a published project with one item, which the admin has answered."""
    fields = {"title": "Forms", "kind": "keyphrase", "answers_per_task": 1}
    path = f"projects/{call(admin, site, 'POST', 'projects/', fields)['id']}/"
    job = call(admin, site, "POST", f"{path}items/", [{"id": "a", "data": {"text": "Solder joints on a board."}}])
    admin.goto(f"{site.url}/jobs/{job['id']}/?open")
    admin.wait_for_url(f"**/{path}")
    call(admin, site, "POST", f"{path}publish/")
    lease = call(admin, site, "POST", f"{path}next/")
    answer = {"phrases": [{"phrase": "solder joints", "rating": 2}]}
    call(admin, site, "POST", f"assignments/{lease['id']}/submit/", {"answer": answer})
    return path


def test_every_form_keeps_its_input_when_the_language_is_switched(site, admin, project):
    item, worker = (call(admin, site, "GET", f"{project}{rows}/")["results"][0] for rows in ("items", "workers"))
    ids = {"project_id": project.split("/")[1], "item_id": item["number"], "worker_id": worker["id"], "name": "choice"}
    lost, fields, language = [], 0, "en"
    for route, method, _rule in routes():
        if method != "get" or "/api/" in route or not set(re.findall(r":(\w+)>", route)) <= set(ids):
            continue
        address = site.url + re.sub(r"<\w+:(\w+)>", lambda match: str(ids[match[1]]), route)
        if not re.search("<(textarea|select|input(?! type=.hidden))", admin.request.get(address).text()):
            continue
        admin.goto(address)
        admin.evaluate(CHANGE_FIELDS)
        if typed := admin.evaluate(READ_FIELDS):
            language = "zh-hans" if language == "en" else "en"
            with admin.expect_navigation():
                admin.locator(f"button[name=language][value={language}]").click()
            fields += len(typed)
            lost += [route] * (admin.evaluate(READ_FIELDS) != typed)
    assert not lost and fields > 60


def test_a_stale_form_says_what_changed_and_lays_the_input_over_it(site, admin, project):
    admin.goto(f"{site.url}/{project}settings/")
    admin.get_by_label("Title", exact=True).fill("Mine")
    call(admin, site, "PATCH", project, {"time_limit_seconds": 77})
    press(admin, "Save")
    expect(admin.get_by_role("alert")).to_contain_text("Time limit in seconds: was “300”, is now “77”.")
    expect(admin.get_by_label("Title", exact=True)).to_have_value("Mine")
    keep_screenshot(admin, "stale-settings")
    press(admin, "Save")
    expect(admin.get_by_role("heading", level=1)).to_have_text("Mine")
    assert call(admin, site, "GET", project)["time_limit_seconds"] == 77


def test_input_outlasts_an_error_page_until_it_is_discarded(site, admin, project):
    admin.goto(f"{site.url}/{project}settings/")
    admin.get_by_label("Title", exact=True).fill("Mine")
    admin.get_by_label("Answers per task", exact=True).fill("0")
    press(admin, "Save")
    expect(admin.get_by_text("Nothing was saved")).to_be_visible()
    admin.goto(f"{site.url}/{project}settings/")
    expect(admin.get_by_label("Title", exact=True)).to_have_value("Mine")
    press(admin, "Discard")
    admin.reload()
    expect(admin.get_by_label("Title", exact=True)).to_have_value("Forms")


def test_saving_one_user_keeps_the_other_rows_and_clears_only_its_own_draft(site, admin):
    prefix = secrets.token_hex(3)
    for name in "ab":
        call(admin, site, "POST", "users/", {"username": prefix + name, "role": "worker"})
    admin.goto(f"{site.url}/users/?q={prefix}")
    first, second = (admin.get_by_role("row").filter(has_text=prefix + name) for name in "ab")
    first.get_by_label("Role").select_option("requester")
    second.get_by_label("Role").select_option("admin")
    admin.get_by_label("User name").fill(f"{prefix}c")
    first.get_by_role("button", name="Save").click()
    expect(admin.get_by_text(KEPT)).to_have_count(2)
    expect(second.get_by_label("Role")).to_have_value("admin")
    keep_screenshot(admin, "users-drafts")
    press(admin, "Add")
    expect(admin.get_by_text("Send this link")).to_be_visible()
    expect(admin.get_by_label("User name")).to_have_value("")


def test_the_second_click_of_a_double_click_does_not_press_the_next_page(site, admin, project):
    admin.goto(f"{site.url}/{project}")
    press(admin, "Pause")
    reopen = admin.get_by_role("button", name="Reopen")
    reopen.hover()
    admin.wait_for_load_state()
    admin.evaluate("addEventListener('submit', () => { window.wasSent = true; })")
    admin.mouse.down(click_count=2)
    admin.mouse.up(click_count=2)
    assert admin.evaluate("window.wasSent ?? false") is False
    expect(reopen).to_be_visible()
    assert call(admin, site, "GET", project)["state"] == "paused"


def test_on_a_phone_each_menu_opens_with_the_current_page_in_view(site, admin, project):
    admin.set_viewport_size({"width": 360, "height": 700})
    for path, menu in ((f"{project}settings/", "project-menu"), ("audit-log/", "site-menu")):
        admin.goto(f"{site.url}/{path}")
        admin.locator(f"[popovertarget={menu}]").click()
        expect(admin.locator(f"#{menu} [aria-current=page]")).to_be_in_viewport(ratio=0.9)
    admin.goto(f"{site.url}/users/")
    keep_screenshot(admin, "users-phone")
