"""Finding the header of a grid of cells, below any title and blank rows."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, dropwhile, islice

from django.utils.translation import gettext as _

from tasks_app.exchange.errors import BadFile
from tasks_app.exchange.source import NumberedRow, name_key

SAMPLE_ROWS = 200
TITLE_ROWS = 20


def filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def known_names(cells: list[str], expected: Collection[str]) -> int:
    return len({key for cell in cells if len(cell) < 60 and (key := name_key(cell)) in expected})


def find_header(sample: list[NumberedRow], expected: Collection[str], chosen: int | None) -> NumberedRow:
    """The first row that is about as wide as the table, or one above it that names more known columns."""
    rows = [row for row in sample if filled(row[1])]
    if chosen is not None or not rows:
        return chosen or 0, dict(sample).get(chosen or 0, [])
    widths = Counter(filled(cells) for _number, cells in rows)
    usual = max(widths, key=lambda width: (widths[width] * min(width, 2), width))
    top = rows[:TITLE_ROWS]
    first_wide = next((i for i, row in enumerate(top) if filled(row[1]) >= min(usual, 2)), 0)
    # One known word in a row of data is chance; two make it a header.
    candidates = top[: first_wide + 1] + [row for row in top if known_names(row[1], expected) > 1]
    return max(candidates, key=lambda row: (known_names(row[1], expected), row is top[first_wide]))


def split_header(
    rows: Iterator[NumberedRow], name: str, expected: Collection[str], chosen: int | None
) -> tuple[int, list[str], Iterator[NumberedRow]]:
    """The header's row number, its names, and the rows below it. Unnamed columns in use get a name."""
    rows = dropwhile(lambda row: row[0] < (chosen or 0) or not filled(row[1]), rows)
    sample = list(islice(rows, SAMPLE_ROWS))
    number, header = find_header(sample, expected, chosen)
    if chosen and not header:
        raise BadFile(name, _("This row is empty, so it cannot be the header."), chosen)
    below = [row for row in sample if row[0] > number]
    in_use = {i for _number, cells in below for i, cell in enumerate(cells) if cell.strip()}
    header = header or [""] * (max(in_use, default=-1) + 1)
    names = [cell.strip() or (f"column {i + 1}" if i in in_use else "") for i, cell in enumerate(header)]
    return number, names, chain(below, rows)
