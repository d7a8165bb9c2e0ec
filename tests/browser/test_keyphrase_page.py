import json

from playwright.sync_api import expect

from tests.browser.driving import (
    as_file,
    await_labels,
    create_project,
    press,
    publish,
    start_work,
    submit,
    table,
    upload,
)

DOCUMENT = {
    "id": "d1",
    "title": "😀 Rooftop hives",
    "abstract": "A rooftop hive yields honey. The varroa mite harms colonies.",
    "candidates": ["rooftop hive", "honey", "<b>bold</b>"],
}


def test_phrases_are_ticked_rated_selected_and_merged(site, admin, visitor):
    project = create_project(admin, site.url, "Keyphrases", "Bees")
    upload(admin, as_file("documents.jsonl", json.dumps(DOCUMENT).encode()))
    press(admin, "Import")
    start_work(page := visitor(), publish(admin, project))

    page.keyboard.press("ArrowDown")
    expect(page.locator("mark")).to_have_text(["Rooftop hives", "rooftop hive"])
    page.keyboard.press("5")
    page.keyboard.press("a")
    page.keyboard.type("HONEYS")
    page.keyboard.press("Enter")
    expect(page.get_by_text("in the list already, as “honey”")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Rate this phrase").filter(visible=True)).to_have_count(1)
    page.keyboard.press("1")

    start, end, height = page.locator(".document span").last.evaluate(
        """node => { const range = new Range(), at = node.textContent.indexOf("varroa");
           range.setStart(node.firstChild, at); range.setEnd(node.firstChild, at + 11);
           const box = range.getBoundingClientRect(); return [box.left, box.right, box.top + 8]; }"""
    )
    page.mouse.move(start, height)
    page.mouse.down()
    page.mouse.move(end, height, steps=3)
    page.mouse.up()
    page.keyboard.press("4")
    page.reload()
    expect(page.get_by_role("checkbox", name="varroa mite")).to_be_checked()
    submit(page)

    await_labels(admin, project, 1)
    assert table(admin, project)[["phrase", "importance", "found_by"]].to_numpy().tolist() == [
        ["rooftop hive", "2.0", "machine"],
        ["varroa mite", "1.0", "worker"],
        ["honey", "-2.0", "machine"],
    ]
