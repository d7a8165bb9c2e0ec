"""Short texts written for the demo, with model-labelled keyphrases that steer the simulated workers."""

from decimal import Decimal

import pandas as pd

from inference.keyphrase.simulation import simulate_answers
from tasks_app.demo.building import Builder

DOCUMENTS = (
    (
        "Keeping bees on city roofs",
        "Rooftop hives face strong wind and summer heat, yet urban beekeeping often yields more honey than farms "
        "do. Parks and balconies give a long flowering season. The main threat to a colony is still the varroa "
        "mite, and too many rooftop hives can starve wild pollinators.",
        "urban beekeeping; rooftop hives; varroa mite; wild pollinators; honey",
    ),
    (
        "Why sourdough rises slowly",
        "A sourdough starter holds wild yeast and lactic acid bacteria. The yeast makes carbon dioxide, which the "
        "gluten network traps, while the bacteria sour the dough. Cold fermentation slows the wild yeast more "
        "than the bacteria, so a night in the fridge deepens the flavour.",
        "sourdough starter; wild yeast; lactic acid bacteria; cold fermentation; gluten network",
    ),
    (
        "Heat pumps in old houses",
        "A heat pump works best at a low flow temperature. Old houses with small radiators need hot water, which "
        "lowers its efficiency. Loft insulation and larger radiators cut the flow temperature, and with it the "
        "running cost of the heat pump.",
        "heat pump; flow temperature; loft insulation; radiators; running cost",
    ),
    (
        "Reading the age of a tree",
        "Each year a tree adds one growth ring, wide in wet years and narrow in a drought. By matching ring "
        "patterns between living trees and old roof beams, tree ring dating reaches back thousands of years. "
        "The same growth rings serve as a climate record.",
        "tree ring dating; growth ring; climate record; ring patterns; drought",
    ),
    (
        "Cold solder joints",
        "A cold joint forms when solder cools before it has wetted the copper pad. It looks dull and cracks under "
        "thermal cycling. A correct reflow profile and fresh flux prevent most cold joints, and optical "
        "inspection finds the rest before the circuit board ships.",
        "cold joint; reflow profile; optical inspection; thermal cycling; circuit board",
    ),
    (
        "How tides make electricity",
        "A tidal turbine stands on the sea bed where a narrow channel speeds up the current. Unlike wind, tidal "
        "power can be forecast years ahead. Salt water corrosion and costly maintenance still keep tidal power "
        "dearer than offshore wind.",
        "tidal power; tidal turbine; salt water corrosion; offshore wind; maintenance",
    ),
    (
        "Spaced repetition",
        "Memory fades along a forgetting curve, and each successful recall flattens it. Spaced repetition shows a "
        "flash card just before it would be forgotten. Language learners use spaced repetition to keep a large "
        "vocabulary with a few minutes of daily review.",
        "spaced repetition; forgetting curve; flash card; vocabulary; language learners",
    ),
    (
        "Night trains return",
        "Night trains lost their passengers to budget airlines, but concern about carbon emissions has brought "
        "them back. A sleeper carriage holds few people and runs once a day, so track access charges decide "
        "whether night trains can pay their way.",
        "night trains; sleeper carriage; track access charges; carbon emissions; budget airlines",
    ),
)


def build(builder: Builder) -> None:
    builder.start(
        "keyphrase",
        "keyphrases for short articles",
        "Choose the phrases that you would search for to find this article.",
        reward=Decimal("0.10"),
    )
    items = pd.DataFrame(DOCUMENTS, columns=["title", "text", "gold"])
    items.insert(0, "id", [f"article-{number + 1}" for number in items.index])
    builder.add_table(items.assign(gold=items["gold"].where(items.index < 3)))
    candidates = {item.key: item.prepared["candidates"] for item in builder.project.items.order_by("pk")[:6]}
    gold = dict(zip(items["id"], items["gold"].str.split("; "), strict=True))
    builder.finish(simulate_answers(candidates, gold))
