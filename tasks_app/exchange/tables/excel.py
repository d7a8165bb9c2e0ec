"""Reading .xlsx, .xls and .ods workbooks, and writing .xlsx."""

import datetime
import re
import tempfile
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain, groupby, islice
from operator import attrgetter
from typing import IO, Any
from xml.etree.ElementTree import ParseError

from django.core.files import File
from django.utils.translation import gettext as _
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from tasks_app.exchange import limits
from tasks_app.exchange.errors import BadFile, excerpt, quote_names
from tasks_app.exchange.tables import open_document
from tasks_app.exchange.tables.header import TITLE_ROWS, count_filled, count_known_names, read_header
from tasks_app.exchange.tables.leading_zeros import find_padded_cells
from tasks_app.exchange.tables.source import NumberedRow, ReadOptions, Source

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# Excel's own limits, for the error message. XlsxWriter enforces them.
SHEET_ROWS = 1_048_576
CELL_CHARACTERS = 32_767


def read(file: IO[bytes], name: str, options: ReadOptions, expected: Collection[str]) -> Source:
    try:
        _check_size(file, name)
        file.seek(0)
        book = CalamineWorkbook.from_filelike(file)
        sheet = _choose_sheet(book, name, options.sheet, expected)
        _check_cells(name, *(sheet.end or (0, 0)))
    except PasswordError:
        raise BadFile(name, _("The workbook has a password. Save a copy without one.")) from None
    except BadFile:
        raise
    except (CalamineError, zipfile.BadZipFile, ParseError, ValueError):
        raise BadFile(
            name, _("This is not a workbook that can be opened. Save it as .xlsx or CSV; if it is a ZIP, unpack it.")
        ) from None
    notices = []
    try:
        padded = find_padded_cells(file, sheet.name)
    except Exception:  # These readers fail in many ways on files whose values have been read all the same.
        padded = {}
        notices.append(_("The number formats could not be read, so ids shown as 007 may have lost their zeros."))
    last_row = 0

    def track_rows() -> Iterator[NumberedRow]:
        nonlocal last_row
        for row in islice(_read_rows(sheet, padded), number, None):
            last_row = row[0]
            yield row

    number, header = read_header(_read_rows(sheet, padded), name, expected, options.header_row)
    used = ReadOptions(header_row=number, sheet=sheet.name)
    source = Source("Excel", header, track_rows, lambda: last_row / (sheet.total_height + 1), used, book.sheet_names)
    source.notices += notices
    if len(source.sheets) > 1 and not options.sheet:
        notice = _("Only the sheet “%(sheet)s” was read, out of %(sheets)s.")
        source.notices.append(notice % {"sheet": sheet.name, "sheets": quote_names(source.sheets)})
    return source


def _check_size(file: IO[bytes], name: str) -> None:
    """Refuse a workbook that would not fit in memory.

    A sheet is loaded as a full rectangle, so one stray cell far away can cost gigabytes. An .xls is small enough
    to be checked once it is loaded.
    """
    from xlsxwriter.utility import xl_cell_to_rowcol

    if not zipfile.is_zipfile(file):
        return
    with zipfile.ZipFile(file) as package:
        if sum(part.file_size for part in package.infolist()) > limits.WORKBOOK_BYTES:
            cause = _("Unpacked, the workbook is over the limit of %(limit)s MB. Save it as CSV.")
            raise BadFile(name, cause % {"limit": limits.WORKBOOK_BYTES // 1024**2})
        for part in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, package.namelist()):
            with package.open(part) as sheet:
                corner = re.search(rb'dimension ref="\w+:([A-Z]{1,3}\d{1,7})"', sheet.read(4096))
            if corner:
                _check_cells(name, *xl_cell_to_rowcol(corner[1].decode()))
        if open_document.CONTENT in package.namelist():
            for _sheet, blocks in groupby(open_document.read_blocks(package), attrgetter("sheet")):
                last_column = 0
                for block in blocks:
                    last_column = max(last_column, block.columns.stop - 1)
                    _check_cells(name, block.rows.stop - 1, last_column)


def _check_cells(name: str, last_row: int, last_column: int) -> None:
    if (last_row + 1) * (last_column + 1) > limits.WORKBOOK_CELLS:
        from xlsxwriter.utility import xl_rowcol_to_cell

        cause = _("A sheet reaches to cell %(cell)s, over the limit of %(limit)s cells. Save it as CSV.")
        last_cell = xl_rowcol_to_cell(last_row, last_column)
        raise BadFile(name, cause % {"cell": last_cell, "limit": f"{limits.WORKBOOK_CELLS:,}"})


def _choose_sheet(book: CalamineWorkbook, name: str, chosen: str | None, expected: Collection[str]) -> CalamineSheet:
    """Return the user's sheet, or else the visible one that looks most like the expected table."""
    if chosen and chosen not in book.sheet_names:
        cause = _("There is no sheet “%(sheet)s”. The workbook has %(sheets)s.")
        raise BadFile(name, cause % {"sheet": excerpt(chosen), "sheets": quote_names(book.sheet_names)})
    visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]

    def score_sheet(sheet: CalamineSheet) -> tuple[int, int]:
        top = [cells for _number, cells in islice(_read_rows(sheet, {}), TITLE_ROWS)] or [[]]
        known_names = max(count_known_names(cells, expected) for cells in top)
        width = max(count_filled(cells) for cells in top)
        return known_names, min(width, 2)

    names = [chosen] if chosen else visible or book.sheet_names
    if not names:
        raise BadFile(name, _("The file is empty."))
    return max((book.get_sheet_by_name(each, load_merged_cells=False) for each in names), key=score_sheet)


def _read_rows(sheet: CalamineSheet, shown: Mapping[tuple[int, int], str]) -> Iterator[NumberedRow]:
    """Yield the rows from the first filled column on. `shown` has texts that take the place of some values."""
    if not sheet.start:  # The sheet is empty.
        return
    for number, cells in enumerate(sheet.iter_rows(), 1):
        texts = [cell if isinstance(cell, str) else _cell_to_text(cell) for cell in cells]
        if shown:
            texts = [shown.get((number - 1, column), text) for column, text in enumerate(texts, sheet.start[1])]
        yield number, texts


def _cell_to_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e21 else f"{value:.15g}"
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)


def write(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    import xlsxwriter  # Slow to import, and seldom needed.

    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as file:
        with xlsxwriter.Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book:
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            sheet.set_row(0, None, book.add_format({"bold": True}))
            for number, row in enumerate(chain([columns], rows)):
                for position, value in enumerate(row):
                    if value is None or value == "":
                        continue
                    if _write_cell(sheet, number, position, value) != 0:
                        raise _too_big_error(number + 1)
        yield from File(file).chunks(1024**2)


def _write_cell(sheet: Any, row: int, column: int, value: Any) -> int:
    """Write a cell and return XlsxWriter's status, 0 if it fits. Text never becomes a formula or a link."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return sheet.write_number(row, column, value)
    text = str(value)
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup.
        return sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    return sheet.write_string(row, column, text)


def _too_big_error(row: int) -> BadFile:
    cause = _("Excel holds at most %(rows)s rows, and %(characters)s characters in a cell. Export as CSV.")
    return BadFile("Excel", cause % {"rows": f"{SHEET_ROWS:,}", "characters": f"{CELL_CHARACTERS:,}"}, row)
