"""Bottles that are tall or short and red or blue. Simulated workers sort by height, by colour or by both."""

from decimal import Decimal
from random import Random

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from inference.grouping.simulate import two_attribute_crowd
from tasks_app.demo.building import Builder


def draw_bottle(height: str, colour: str, random: Random) -> Image.Image:
    picture = Image.new("RGB", (200, 200), (244, 241, 234))
    top, half = (random.randint(40, 55) if height == "tall" else random.randint(115, 130), random.randint(24, 38))
    strong, weak = random.randint(185, 225), random.randint(40, 80)
    fill = (strong, weak, 60) if colour == "red" else (45, weak + 40, strong)
    pen = ImageDraw.Draw(picture)
    pen.rounded_rectangle((89, top - 26, 111, top + 10), 4, fill)
    pen.rounded_rectangle((100 - half, top, 100 + half, 188), random.randint(8, 22), fill)
    return picture


def build(builder: Builder) -> None:
    builder.start(
        "grouping", "sort the bottles", "Group the bottles in whatever way seems natural to you.",
        reward=Decimal("0.05"), answers_per_task=5,
    )  # fmt: skip
    random, rng = Random(0), np.random.default_rng(0)
    kinds = {
        f"bottle-{n + 1:02}.png": (random.choice(["tall", "short"]), random.choice(["red", "blue"])) for n in range(72)
    }
    builder.add_pictures({name: draw_bottle(*looks, random) for name, looks in kinds.items()})
    crowd = two_attribute_crowd(honest=9, spammers=1)
    rows = [
        (task.key, worker, item, number, " ".join(looks) if crowd[worker].notices else "")
        for task in builder.project.tasks.order_by("pk")
        for worker in random.sample(range(len(crowd)), 4)
        for number, (looks, members) in enumerate(
            crowd[worker].sort({i.key: kinds[i.key] for i in task.items}, rng).items()
        )
        for item in members
    ]
    builder.finish(pd.DataFrame(rows, columns=["hit", "worker", "item", "group", "name"]))
