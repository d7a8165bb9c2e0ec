from random import Random

from playwright.sync_api import expect

from tasks_app.demo.shapes import draw_bottle
from tests.browser.driving import (
    as_file,
    await_labels,
    create_project,
    png,
    press,
    publish,
    start_work,
    submit,
    table,
    upload,
)

IS_RED = """tile => { const pen = new OffscreenCanvas(10, 10).getContext("2d");
    return tile.firstChild.decode().then(() => { pen.drawImage(tile.firstChild, 0, 0, 10, 10);
    const [red, , blue] = pen.getImageData(5, 8, 1, 1).data; return red > blue; }); }"""


def test_pictures_are_sorted_by_dragging_and_by_keys_then_renamed_and_reused(site, admin, visitor):
    project = create_project(admin, site.url, "Image grouping", "Bottles")
    names = [f"{colour}-{number}.png" for colour in ("red", "blue") for number in range(4)]
    upload(admin, [as_file(name, png(draw_bottle("tall", name.split("-")[0], Random(name)))) for name in names])
    invite = publish(admin, project)

    start_work(page := visitor(), invite)
    waiting, piles = page.locator("[data-part=unsorted] .tile"), {}
    while waiting.count():
        place = piles.setdefault(waiting.first.evaluate(IS_RED), len(piles))
        waiting.first.drag_to(page.locator(f"[data-group='{place}']"), steps=3)
    page.get_by_label("Name of group").nth(piles[True]).fill("reds")
    page.reload()
    expect(page.get_by_text("All placed")).to_be_visible()
    submit(page)

    for _worker in range(2):
        start_work(page := visitor(), invite)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_have_text("Left to place: 8")
        page.keyboard.press("n")
        page.keyboard.press("Control+z")
        piles = {}
        for _picture in names:
            page.keyboard.press(str(piles.setdefault(page.locator(".tile:focus").evaluate(IS_RED), len(piles) + 1)))
        submit(page)

    await_labels(admin, project, 3)
    admin.goto(f"{project}results/")
    reds = admin.locator("section", has_text="reds")
    reds.get_by_label("A new name").fill("Red")
    reds.get_by_role("button", name="Rename or merge").click()
    clusters = table(admin, project).groupby("cluster")["item"].agg(sorted)
    assert len(clusters) == 2 and clusters["Red"] == names[:4]
    press(admin, "Results")
    press(admin, "Make a multiple-choice project of these clusters")
    expect(admin.get_by_text("Publish 8 tasks")).to_be_visible()
    press(admin, "Preview")
    expect(admin.get_by_role("radio", name="Red")).to_be_visible()
