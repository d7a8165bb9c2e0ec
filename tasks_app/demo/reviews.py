"""Generated customer messages to sort, and product reviews to rate."""

from decimal import Decimal
from itertools import product
from random import Random

import pandas as pd

from inference.simulation import simulate_crowd
from tasks_app.demo.building import Builder

THINGS = ("kettle", "desk lamp", "rucksack", "keyboard", "bicycle pump", "rain jacket")
MESSAGES = {
    "Delivery": (
        "My {} was due on Monday and has still not arrived.",
        "The courier left the {} at the wrong door.",
        "Can you send the {} to my office instead?",
        "The tracking page for my {} has not changed in a week.",
    ),
    "Billing": (
        "I was charged twice for the {}.",
        "Please send me an invoice for the {} with my company's name.",
        "My discount code was not taken off the price of the {}.",
        "When will the refund for the {} reach my card?",
    ),
    "Faulty product": (
        "The {} broke after two days.",
        "A part of the {} was missing from the box.",
        "My new {} has a crack down one side.",
        "The {} makes a strange noise whenever I use it.",
    ),
    "Praise": (
        "The {} is even better than I hoped. Thank you!",
        "I have told all my friends about this {}.",
        "Lovely {}, and beautifully packed.",
        "Best {} I have ever owned.",
    ),
}
OPINIONS = {
    -2: ("The {} fell apart at once. A waste of money.", "Dreadful {}. I want my money back."),
    -1: ("The {} works, but it feels cheap.", "I expected more from a {} at this price."),
    0: ("It is a {}. It does what it says.", "The {} is neither better nor worse than my old one."),
    1: ("A solid {} for the price.", "I like the {}, apart from the colour."),
    2: ("I cannot imagine a better {}.", "This {} is superb in every way."),
}


def make_items(texts: dict, prefix: str) -> pd.DataFrame:
    rows = [(text.format(thing), label) for label, each in texts.items() for text, thing in product(each, THINGS)]
    Random(0).shuffle(rows)
    return pd.DataFrame(rows, [f"{prefix}-{n + 1:03}" for n in range(len(rows))], ["text", "truth"]).rename_axis("id")


def build_topics(builder: Builder) -> None:
    builder.start(
        "choice",
        "what is the customer writing about?",
        "Read the message and choose its **main** topic.",
        settings={"question": "What is this message about?", "options": list(MESSAGES)},
        answers_per_task=7,
        adaptive=True,
        reward=Decimal("0.02"),
    )
    items = make_items(MESSAGES, "message")
    builder.add_table(items[["text"]].reset_index())
    crowd = simulate_crowd(items["truth"][:76], n_workers=10, answers_per_task=3, accuracy=(0.7, 0.95), spammers=0.2)
    builder.finish(crowd.answers)


def build_ratings(builder: Builder) -> None:
    points = ["Very negative", "Negative", "Neutral", "Positive", "Very positive"]
    builder.start(
        "rating",
        "how positive is the review?",
        "Rate how the writer feels about the product, not how well they write.",
        settings={"question": "How does the writer feel?", "points": points},
        answers_per_task=5,
        reward=Decimal("0.02"),
    )
    items, random = make_items(OPINIONS, "review"), Random(1)
    builder.add_table(items[["text"]].reset_index())
    habits = {worker: (random.gauss(0, 0.3), random.uniform(0.3, 0.8)) for worker in range(9)}
    rows = [
        (key, worker, max(-2, min(2, round(random.gauss(truth + habits[worker][0], habits[worker][1])))))
        for key, truth in items["truth"][:48].items()
        for worker in random.sample(list(habits), 5)
    ]
    builder.finish(pd.DataFrame(rows, columns=["task", "worker", "label"]))
