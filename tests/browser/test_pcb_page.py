import io
import json

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser.driving import (
    as_file,
    await_labels,
    create_project,
    download,
    press,
    publish,
    start_work,
    submit,
    table,
    upload,
)


def on_screen(page, x, y, width):
    """Where a pixel of the upright picture is now."""
    page.wait_for_timeout(60)
    box = page.locator(".stage img").bounding_box()
    return box["x"] + x * box["width"] / width, box["y"] + y * box["width"] / width


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=4)
    page.mouse.up()


def turned_jpeg():
    """Stored as 1200 × 800, shown as 800 × 1200."""
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (1200, 800), "darkgreen").save(buffer := io.BytesIO(), "JPEG", exif=exif)
    return buffer.getvalue()


def test_boxes_drawn_zoomed_on_a_turned_photo_are_judged_and_exported(site, admin, visitor):
    project = create_project(admin, site.url, "PCB", "Boards")
    upload(admin, [as_file("board.jpg", turned_jpeg()), as_file("broken.png", b"not a picture")])
    expect(admin.get_by_text("broken.png: This is not")).to_be_visible()
    start_work(page := visitor(device_scale_factor=2), publish(admin, project))

    page.mouse.move(*on_screen(page, 350, 950, 800))
    page.mouse.wheel(0, -700)
    page.wait_for_timeout(200)
    drag(page, on_screen(page, 300, 900, 800), on_screen(page, 340, 950, 800))
    drag(page, on_screen(page, 340, 950, 800), on_screen(page, 360, 980, 800))
    page.keyboard.press("d")
    page.keyboard.press("2")
    page.keyboard.press("Delete")
    page.keyboard.press("Control+z")
    page.reload()
    expect(page.get_by_text("2 boxes")).to_be_visible()
    submit(page)
    await_labels(admin, project, 1)
    drawn = table(admin, project)
    assert drawn.label.tolist() == ["good", "defective"]
    places = drawn[["x", "y", "width", "height"]].astype(float).to_numpy().ravel()
    assert places == pytest.approx([300, 900, 60, 80, 372, 900, 60, 80], abs=1.5)

    press(admin, "Results")
    press(admin, "Have these joints judged in a new project")
    second = admin.url
    start_work(page := visitor(), publish(admin, second))
    page.keyboard.press("2")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("This joint has no verdict yet.")
    page.keyboard.press("2")
    submit(page)
    await_labels(admin, second, 1)
    coco = json.loads(download(admin, second, "COCO").read_text())
    assert (coco["images"][0]["width"], coco["images"][0]["height"]) == (800, 1200)
    assert [each["category_id"] for each in coco["annotations"]] == [2, 2]


def test_a_board_is_answered_by_keyboard_alone_or_called_empty(site, admin, visitor):
    project = create_project(admin, site.url, "PCB", "Keys")
    upload(admin, [as_file("one.jpg", turned_jpeg()), as_file("two.jpg", turned_jpeg())])
    start_work(page := visitor(), publish(admin, project))
    for key in ("n", "ArrowRight", "Shift+ArrowDown", "2"):
        page.keyboard.press(key)
    submit(page)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("No joints here")
    page.get_by_label("No joints here").press("Space")
    submit(page)
    box, nothing = table(admin, project, "Answers").itertuples()
    assert (box.label, nothing.x) == ("defective", "") and float(box.height) > float(box.width)
