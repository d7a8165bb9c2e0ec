"""What people do again and again in the browser tests."""

import io
import os
import re
import secrets
import shutil
from pathlib import Path

import pandas as pd
from playwright.sync_api import expect

PASSWORD = "a long enough phrase"
expect.set_options(timeout=30_000)


def chromium_path():
    """The headless shell comes first: it opens a page with a quarter of the work."""
    installed = filter(None, map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser")))
    return os.getenv("CHROMIUM") or next(installed, None)


def launch(playwright):
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
    # A test answers for Prolific itself, so the browser is not even to look the name up.
    quiet.append("--host-resolver-rules=MAP app.prolific.com ~NOTFOUND")
    return playwright.chromium.launch(executable_path=chromium_path(), args=quiet)


def keep_screenshot(page, name):
    """If SCREENSHOTS names a folder."""
    if folder := os.getenv("SCREENSHOTS"):
        page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).or_(page.get_by_role("link", name=name, exact=True)).first.click()


def sign_up(page, link, name=None):
    page.goto(link)
    page.get_by_label("User name").fill(name or f"worker-{secrets.token_hex(3)}")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name=re.compile("^Create")).click()


def unfold(page):
    page.locator("details").evaluate_all("all => all.forEach(each => { each.open = true })")


def create_project(page, url, kind, title, fields=None):
    """Returns the project's address. Overlap is fixed at three unless `fields` says otherwise."""
    page.goto(url)
    press(page, "New project")
    page.get_by_role("heading", name=kind).click()
    page.wait_for_url("**/projects/new/*/*")
    unfold(page)
    usual = {"Title": title, "Answers per task": "3", "Stop early when a task is settled": False}
    for label, value in (usual | (fields or {})).items():
        field = page.get_by_label(label, exact=True)
        if isinstance(value, bool):
            field.set_checked(value)
        elif field.evaluate("node => node.tagName") == "SELECT":
            field.select_option(value)
        else:
            field.fill(value)
    press(page, "Create and add items")
    page.wait_for_url("**/add/")
    return page.url.removesuffix("add/")


def upload(page, files):
    page.get_by_label("A table, pictures").set_input_files(files)
    press(page, "Upload")


def as_file(name, contents):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": contents}


def png(picture):
    picture.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def publish(page, project):
    """Returns the invite link."""
    expect(page.get_by_text(re.compile(r"^\s*Publish [1-9]"))).to_be_visible(timeout=120_000)
    press(page, "Publish")
    page.goto(f"{project}share/")
    return page.get_by_label("Text to copy").first.input_value()


def start_work(page, invite):
    sign_up(page, invite)
    press(page, "Start")
    expect(page.get_by_role("timer")).to_contain_text("left")


def submit(page):
    """By the Enter key, waiting until the answer is acknowledged."""
    done = int((page.locator("[data-part=count]").text_content() or "0").split()[0])
    page.keyboard.press("Enter")
    expect(page.locator("[data-part=count]")).to_have_text(f"{done + 1} done")


def download(page, project, name):
    page.goto(f"{project}export/")
    with page.expect_download() as started:
        page.get_by_role("button", name=name, exact=True).click()
    return started.value.path()


def table(page, project, name="Labels"):
    return pd.read_csv(download(page, project, f"{name}: CSV"), dtype=str, keep_default_na=False)


def await_labels(page, project, answers):
    """Until an automatic run has seen so many answers."""
    path = project.replace("/projects/", "/api/v1/projects/") + "runs/"
    for _try in range(400):
        if [run["answer_count"] for run in page.request.get(path).json()["results"][:1]] == [answers]:
            return
        page.wait_for_timeout(250)
    raise TimeoutError(f"No run saw {answers} answers")


def open_preview(page, url, kind, items):
    """Make a project through the API, and show its first task: the quickest way to an answer form."""
    page.goto(url)
    token = next(cookie["value"] for cookie in page.context.cookies() if cookie["name"] == "csrftoken")
    api, headers = f"{url.rstrip('/')}/api/v1/projects/", {"X-CSRFToken": token}
    pk = page.request.post(api, data={"title": "Trial", "kind": kind}, headers=headers).json()["id"]
    page.request.post(f"{api}{pk}/items/", data=items, headers=headers)
    page.goto(api.replace("/api/v1", "") + f"{pk}/")
    press(page, "Preview")
    expect(page.locator("#answer > *")).to_be_visible()
