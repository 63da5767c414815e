"""Reads and writes a grid as an Excel workbook, whose cells have types and so leave nothing to guess."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import Any

from ..candidate import Unreadable
from .grid import MAX_BYTES, NO_HEADER, Grid, Line, find_grid
from .rows import COLUMNS

MAX_COLUMNS = 256
"""Those further right are not read. A formatted cell in the last column would otherwise cost 16,384 for each row."""
_LAST_ROW = 2**20
_TEXT, _DATE, _GENERAL = "@", "yyyy-mm-dd", "General"
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,9})(\.[0-9]{0,4}[1-9])?")
"""One that a spreadsheet shows just as it is spelt."""
_FORMULA_TAG = re.compile(rb"<(\w+:)?f[ >/]")


@contextmanager
def _opened(content: bytes, data_only: bool = True) -> Iterator[Any]:
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > 4 * MAX_BYTES:
                raise Unreadable("the workbook is too large. Save the list of takes on its own.")
        yield openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        LookupError,
        TypeError,
        ValueError,
        SyntaxError,
    ) as error:
        raise Unreadable("this is not an Excel workbook, or it is damaged. Save it again.") from error


def read_workbook(content: bytes) -> Grid:
    """Read the first page that has a header."""
    with _opened(content) as workbook:
        for page in workbook:
            page.reset_dimensions()  # Excel often claims a million empty rows.
            if grid := find_grid(_lines(page)):
                grid.header += [""] * (len(grid.columns) - len(grid.header))
                _fill_in_formulas(grid, content, page)
                return grid
    raise Unreadable(NO_HEADER)


def _fill_in_formulas(grid: Grid, content: bytes, page: Any) -> None:
    """Find the formulas that were saved without a result. One in a column that is used is refused; others are text."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if not any(_FORMULA_TAG.search(archive.read(name)) for name in archive.namelist() if name.endswith(".xml")):
            return
    headings, first = [name for name, _ in grid.columns], grid.row_number(0)
    with _opened(content, data_only=False) as typed:
        typed[page.title].reset_dimensions()
        rows = (each.iter_rows(min_row=first, max_col=len(headings)) for each in (page, typed[page.title]))
        for line, results, cells in zip(chain(grid.lines, [[]]), *rows, strict=False):
            for place, (result, cell) in enumerate(zip(results, cells, strict=True)):
                # A result of "" is read as None too, but has the type of text.
                if cell.data_type == "f" and result.value is None and result.data_type == "n":
                    if headings[place] in COLUMNS:
                        raise Unreadable(
                            "cell {cell} has a formula that was saved without its result. "
                            "Open the workbook in Excel or LibreOffice, and save it again.",
                            cell=cell.coordinate,
                        )
                    line += [""] * (place + 1 - len(line))
                    line[place] = str(getattr(cell.value, "text", cell.value))


def count_pages(content: bytes) -> int:
    """Count a workbook's pages."""
    with _opened(content) as workbook:
        return len(workbook.sheetnames)


def _lines(page: Any) -> Iterator[Line]:
    blank = None
    for row in islice(page.iter_rows(max_col=MAX_COLUMNS), _LAST_ROW):
        line: Line = []
        # Every row that the file leaves out is the same object, and there may be a million.
        for cell in () if row is blank else [each for each in row if each.value is not None]:
            line += [*[""] * (cell.column - 1 - len(line)), _text(cell)]
        blank = blank if line else row
        yield line


def _text(cell: Any) -> str:
    """Spell a cell as it is shown, so that 85% is not 0.85."""
    if isinstance(value := cell.value, bool) or not isinstance(value, int | float):
        return str(value).strip().removesuffix(" 00:00:00")
    is_share = "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format or "")
    return f"{value * 100:.13g}%" if is_share else f"{value:.15g}" if isinstance(value, float) else str(value)


def workbook_bytes(grid: Grid, typed_as_text: Collection[str]) -> bytes:
    """Write a grid as a workbook. What is typed in the named columns stays text, so that 8/10 never becomes a date."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    workbook = Workbook()
    page, header_row = workbook.worksheets[0], len(grid.titles) + 1
    formats = [_DATE if name == "date" else _TEXT if name in typed_as_text else _GENERAL for name, _ in grid.columns]
    for row, line in enumerate([*grid.titles, grid.header, *grid.lines], 1):
        for place, text in enumerate(line + [""] * (len(formats) - len(line))):
            kind = formats[place] if row > header_row else _GENERAL
            cell = page.cell(row, place + 1, _value(ILLEGAL_CHARACTERS_RE.sub("", text), kind))
            cell.number_format = kind
            if isinstance(cell.value, str):
                cell.data_type = "s"  # Never a formula.
                cell.number_format = _TEXT if kind == _GENERAL else kind
            if row == header_row:
                cell.font = Font(name="Calibri", size=11, bold=True)
    for place, kind in enumerate(formats):
        column = page.column_dimensions[get_column_letter(place + 1)]
        longest = max(len(line[place]) for line in (grid.header, *grid.lines, [""] * len(formats)) if place < len(line))
        column.width, column.number_format = min(max(longest + 3, 12), 60), kind
    page.title, page.freeze_panes = "takes", f"A{header_row + 1}"
    # Sorting from the header's buttons keeps each row whole.
    page.auto_filter.ref = f"A{header_row}:{get_column_letter(len(formats))}{header_row + len(grid.lines)}"
    workbook.save(out := io.BytesIO())
    return out.getvalue()


def _value(text: str, kind: str) -> object:
    if kind == _DATE:
        with suppress(ValueError):
            if (day := datetime.date.fromisoformat(text)).isoformat() == text and day.year > 1900:
                return day
    elif _PLAIN_NUMBER.fullmatch(text):
        return float(text)
    return text or None
