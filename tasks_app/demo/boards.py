"""Circuit boards that the project draws itself, with a few bad joints."""

from decimal import Decimal
from random import Random

import pandas as pd
from PIL import Image, ImageDraw, ImageFilter

from inference.boxes.simulate import simulate_boxes
from tasks_app.demo.building import Builder

SIZE, RADIUS = (960, 600), 24


def draw_board(random: Random) -> tuple[Image.Image, list[tuple]]:
    """The picture, and each joint's x, y, width, height and label."""
    picture, joints = Image.new("RGB", SIZE, (16, 92, 58)), []
    pen = ImageDraw.Draw(picture)
    for top in (150, 450):
        left = random.randint(130, 260)
        for x in range(left, left + 600, 100):
            pen.line(
                [(x, top), (x, top + (-70 if top < 300 else 70)), (x + 60, 0 if top < 300 else 600)], (34, 128, 82), 9
            )
            is_good = random.random() > 0.17
            _draw_joint(pen, x, top, is_good, random)
            joints.append((x - RADIUS, top - RADIUS, 2 * RADIUS, 2 * RADIUS, "good" if is_good else "defective"))
    pen.rounded_rectangle((110, 215, 850, 385), 10, (28, 29, 33), (225, 228, 220), 2)
    pen.text((480, 300), f"U{random.randint(1, 40)}", (170, 172, 176), anchor="mm", font_size=44)
    return picture.filter(ImageFilter.GaussianBlur(0.8)), joints


def _draw_joint(pen: ImageDraw.ImageDraw, x: int, y: int, is_good: bool, random: Random) -> None:
    pen.circle((x, y), RADIUS, (190, 140, 70))
    if is_good:
        for radius in range(RADIUS - 2, 2, -2):
            pen.circle((x - (RADIUS - radius) / 5, y - (RADIUS - radius) / 5), radius, (250 - 5 * radius,) * 3)
    else:
        pen.circle((x, y), 8, (20, 20, 20))
        for _blob in range(5):
            pen.circle((x + random.randint(-12, 4), y + random.randint(-12, 12)), 7, (random.randint(95, 140),) * 3)


def build(builder: Builder) -> None:
    builder.start(
        "pcb",
        "solder joints",
        "Draw a tight box round each round joint. A **good** one is a shiny cone; a **defective** one is dull or "
        "leaves copper bare.",
        reward=Decimal("0.15"),
        answers_per_task=4,
    )
    random = Random(3)
    boards = {f"board-{number + 1:02}.png": draw_board(random) for number in range(10)}
    builder.add_pictures({name: picture for name, (picture, _joints) in boards.items()})
    rows = [(name, *joint) for name, (_picture, joints) in list(boards.items())[:7] for joint in joints]
    truth = pd.DataFrame(rows, columns=["image", "x", "y", "width", "height", "label"])
    builder.finish(simulate_boxes(truth, workers=6, per_image=4, accuracy=(0.8, 0.97), error=(0.02, 0.06)))
