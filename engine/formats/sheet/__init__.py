"""Sheets: a row for each take, saved as CSV or .xlsx by a person or by a studio.

A file is first read as a `Grid` of text, which keeps all that it holds, and `rows` then says what the cells mean.
"""

from pathlib import Path

from ..candidate import Unreadable, naming_file
from .grid import MAX_BYTES, Grid, read_csv, spreadsheet_bytes
from .rows import Sheet, SheetRow, parse_sheet
from .workbook import read_workbook

__all__ = ["Grid", "Sheet", "SheetRow", "read_grid", "read_sheet", "spreadsheet_bytes"]


def read_sheet(path: Path | str, encoding: str | None = None) -> Sheet:
    """Read a CSV or .xlsx sheet. Title rows, empty rows, letter case and the separator make no difference.

    A row with a bad cell is still listed, with a `problem` that names the cell.
    """
    return parse_sheet(Path(path), read_grid(Path(path), encoding))


def read_grid(path: Path, encoding: str | None = None) -> Grid:
    """Read a sheet's cells as text, whatever they hold."""
    with naming_file(path.name):
        if path.stat().st_size > MAX_BYTES:
            raise Unreadable("a sheet can be up to {limit} MB. Is this a recording?", limit=MAX_BYTES >> 20)
        return read_workbook(path.read_bytes()) if path.suffix.lower() == ".xlsx" else read_csv(path, encoding)
