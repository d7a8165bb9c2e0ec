"""Each page of the demo, in light and dark, wide and narrow. SCREENSHOTS names a folder to keep pictures in."""

import os
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe

from benchmarks.stack import Stack
from tests.browser.driving import sign_up

SHARED = [
    "",
    "projects/new/",
    "projects/new/choice/",
    "projects/new/form/",
    "projects/import/",
    "work/",
    "earnings/",
    "account/",
    "people/",
    "people/1/",
    "groups/",
    "qualifications/",
    "users/",
    "models/",
    "audit-log/",
    "login/",
    "password/",
    "nowhere/",
]
OF_ONE_PROJECT = ["add/", "workers/", "pay/", "pay/ledger/", "runs/", "share/", "export/", "settings/", "delete/"]
OF_ONE_PROJECT += ["certificates/", "webhooks/", "questions/"]
OF_THE_FINISHED_PROJECT = ["", "certificates/", "pay/", "models/"]
OF_EACH_KIND = ["", "items/", "results/", "review/", "preview/"]
STANDARDS = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]
RULES = {"runOnly": STANDARDS, "resultTypes": ["violations"], "reporter": "no-passes"}
LIST_CLIPPED = """() => {
  const pen = document.createElement("canvas").getContext("2d");
  return [...document.querySelectorAll("select:not([multiple]), input:placeholder-shown")].flatMap((field) => {
    const style = getComputedStyle(field), text = field.placeholder ?? field.selectedOptions[0]?.label ?? "";
    const room = field.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
    pen.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    return field.clientWidth && pen.measureText(text).width > room + 1 ? [text] : [];
  });
}"""


def await_certificate(page, project):
    """The demo's last project is made while the server runs."""
    for _try in range(300):
        if "Certified:" in page.request.get(project).text():
            return
        page.wait_for_timeout(1000)
    raise TimeoutError("The demo's certificate was not issued")


@pytest.fixture(scope="module")
def demo(browser, tmp_path_factory):
    with Stack(tmp_path_factory.mktemp("demo")) as stack:
        page = browser.new_page()
        sign_up(page, stack.start("--demo").setup_link(), "ada")
        paths = [*SHARED, "work/5/", "work/5/tasks/", *(f"projects/5/{path}" for path in OF_ONE_PROJECT)]
        for number in range(1, 6):
            api = f"{stack.url}/api/v1/projects/{number}"
            item, worker = (page.request.get(f"{api}/{name}/").json()["results"][0] for name in ("items", "workers"))
            own = [*OF_EACH_KIND, f"items/{item['number']}/", *[f"workers/{worker['id']}/"] * (number in (1, 5))]
            own += [f"items/{item['number']}/edit/", "items/remove/", "options/"] * (number == 5)
            paths += [f"projects/{number}/{path}" for path in own if number < 4 or path != "results/"]
        paths += [f"projects/{number}/{path}" for number in (6, 7, 8) for path in ("results/", "review/")]
        await_certificate(page, f"{stack.url}/projects/9/")
        paths += [f"projects/9/{path}" for path in OF_THE_FINISHED_PROJECT]
        yield stack, paths, page.context.storage_state()
        assert "Traceback" not in stack.log("web")


@pytest.mark.parametrize(("scheme", "width", "locale"), [("light", 1280, "en"), ("dark", 390, "zh-CN")])
def test_no_page_has_a_serious_accessibility_fault_clips_a_field_or_scrolls_sideways(
    demo, visitor, scheme, width, locale
):
    stack, paths, cookies = demo
    page = visitor(storage_state=cookies, color_scheme=scheme, viewport={"width": width, "height": 800}, locale=locale)
    faults = []
    for path in paths:
        assert page.goto(f"{stack.url}/{path}").status == (404 if path == "nowhere/" else 200), path
        if path.endswith(("tasks/", "preview/", "review/")):
            page.wait_for_selector("#answer > *")
        if folder := os.getenv("SCREENSHOTS"):
            page.wait_for_load_state("networkidle")
            page.screenshot(path=Path(folder, f"{scheme}-{path.replace('/', '-')}.png"), full_page=True)
        if page.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((path, "scrolls sideways"))
        faults += [(path, "is clipped", text) for text in page.evaluate(LIST_CLIPPED)]
        for fault in Axe().run(page, options=RULES).response["violations"]:
            if fault["impact"] in ("serious", "critical"):
                faults.append((path, fault["id"], fault["nodes"][0]["html"][:120]))
    assert not faults


def test_the_demo_recovers_its_four_clusters(demo, visitor):
    stack, _paths, cookies = demo
    (page := visitor(storage_state=cookies)).goto(f"{stack.url}/projects/1/results/")
    names = {hint.locator(".badge").first.inner_text() for hint in page.get_by_text("Workers called it").all()}
    assert names == {"tall red", "tall blue", "short red", "short blue"}


def test_the_demo_has_a_project_with_pay_a_model_and_a_certificate(demo, visitor):
    stack, _paths, cookies = demo
    (page := visitor(storage_state=cookies)).goto(f"{stack.url}/projects/9/")
    assert "Certified: at least 9" in page.locator("#label-quality").inner_text()
    assert page.locator("#cost .figure").inner_text() == "8.68 USD"
    workers = page.request.get(f"{stack.url}/api/v1/projects/9/workers/").json()["results"]
    assert {worker["origin"] for worker in workers} == {"simulated", "model"}
    assert all(worker["name"].startswith("simulated-") for worker in workers)
