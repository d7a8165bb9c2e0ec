"""How much a file may hold. docs/formats.md states the same figures."""

FILE_BYTES = 2 * 1024**3
ROWS = 20_000_000
COLUMNS = 10_000
CELL_CHARACTERS = 1_000_000
RECORD_CHARACTERS = 16_000_000
"""One line of text, or one record of a JSON list."""
NESTING = 32
WORKBOOK_BYTES = 1024**3
"""Unpacked. Unlike the other formats, a sheet is held in memory while it is read."""
WORKBOOK_CELLS = 30_000_000
