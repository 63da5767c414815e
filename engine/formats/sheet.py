"""Sheets: a row for each take, saved as CSV or .xlsx by a person or by a studio."""

import csv
import io
import math
import re
import unicodedata
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from ..errors import Refusal
from ..messages import Message
from .candidate import Unreadable, naming_file
from .parsing.dates import iso_dates
from .parsing.text import read_text

COLUMNS = (
    "file",
    "dancer",
    "action",
    "date",
    "standard",
    "score",
    "experience",
    "routine",
    "step",
    "note",
    "music_start",
)
MAX_ROWS = 100_000
MAX_BYTES = 50 * 2**20
_TITLE_ROWS = 50
_YES = {"1", "1.0", "1,0", "yes", "y", "true", "x", "standard", "✓", "✔", "○", "〇", "はい", "是", "wahr", "vrai"}
_NO = {"", "0", "0.0", "0,0", "no", "n", "false", "-", "×", "いいえ", "否", "falsch", "faux"}
_BLANK = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"}
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


@dataclass(frozen=True)
class SheetRow:
    """What a sheet says about one take."""

    file: Path
    dancer: str = ""
    action: str = ""
    date: str = ""
    """As 2026-03-31 where the spelling allows only one reading; otherwise as typed."""
    standard: bool = False
    score: float | None = None
    experience: float | None = None
    routine: str = ""
    step: float | None = None
    note: str = ""
    """The teacher's, for the report."""
    music_start: float | None = None
    """Seconds into the standard's music at which the take began."""
    others: dict[str, str] = field(default_factory=dict)
    """Columns that mean nothing to Choreoscope, by their heading."""


@dataclass(frozen=True)
class Sheet:
    """A list of takes, as read from a file."""

    path: Path
    columns: tuple[str, ...]
    """Those of `COLUMNS` that it has."""
    rows: tuple[SheetRow, ...]


def read_sheet(path: Path, encoding: str | None = None) -> Sheet:
    """Read a CSV or .xlsx sheet. Title rows, empty rows, letter case and the separator make no difference."""
    with naming_file(path.name):
        if path.stat().st_size > MAX_BYTES:
            raise Unreadable("a sheet can be up to {limit} MB. Is this a recording?", limit=MAX_BYTES >> 20)
        for table in _workbook_tables(path) if path.suffix.lower() == ".xlsx" else _text_tables(path, encoding):
            for line, cells in enumerate(table[:_TITLE_ROWS]):
                if "file" in map(_normalise, cells):
                    return _parse_sheet(path, table, line)
        raise Unreadable("no column is headed 'file'. Add one that names each take's recording.")


def spreadsheet_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """Write rows as CSV that Excel opens as Unicode, in which no text can become a formula."""
    out = io.StringIO()
    csv.writer(out).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row] for row in rows
    )
    return out.getvalue().encode("utf-8-sig")


def _normalise(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _text_tables(path: Path, encoding: str | None) -> Iterable[list[list[str]]]:
    text = read_text(path, encoding)
    try:
        for separator in ",;\t|":
            yield list(csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise Unreadable("this is not a table ({cause}). Save it as CSV or .xlsx.", cause=str(error)) from error


def _workbook_tables(path: Path) -> Iterable[list[list[str]]]:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > 4 * MAX_BYTES:
                raise Unreadable("the workbook is too large. Save the list of takes on its own.")
        workbook = openpyxl.load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
        for page in workbook:
            page.reset_dimensions()  # Excel often claims a million empty rows.
            yield [["" if cell is None else str(cell) for cell in row] for row in page.iter_rows(values_only=True)]
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise Unreadable("this is not an Excel workbook, or it is damaged. Save it again.") from error


def _parse_sheet(path: Path, table: list[list[str]], header_line: int) -> Sheet:
    header = [_normalise(cell) if _normalise(cell) in COLUMNS else cell.strip() for cell in table[header_line]]
    if twice := [name for name in COLUMNS if header.count(name) > 1]:
        raise Unreadable("two columns are headed '{column}'. Rename or remove one.", column=twice[0])
    for line, cells in enumerate(table[header_line:], header_line + 1):
        # An unquoted decimal comma shifts the rest of its row, and would be read as another number.
        if "".join(cells[len(header) :]).strip() and path.suffix.lower() != ".xlsx":
            refusal = Refusal("it has more cells than the header. Quote any that hold a comma.")
            raise refusal.about(_row_label(path, line))
    header = [
        name if name and header.index(name) == index else f"{name or 'column'} {index + 1}"
        for index, name in enumerate(header + [""] * (max(map(len, table)) - len(header)))
    ]
    filled = [(line, cells) for line, cells in enumerate(table, 1) if line > header_line + 1 and "".join(cells).strip()]
    if len(filled) > MAX_ROWS:
        raise Unreadable("a sheet can list up to {limit:,} takes. Split it.", limit=MAX_ROWS)
    spellings: dict[tuple[str, str], str] = {}
    rows = []
    for line, cells in filled:
        texts = [cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell for cell in map(str.strip, cells)]
        values = dict(zip(header, texts, strict=False))
        if _normalise(values.get("file", "")) == "file":
            continue  # The header again, as when two sheets are pasted together.
        for column in ("dancer", "action", "routine"):
            # "Horse stance" and "horse  stance" are one action, spelled as it first was.
            text = unicodedata.normalize("NFC", values.get(column, "")).replace("\xa0", " ")
            values[column] = spellings.setdefault((column, _normalise(text)), text)
        rows.append(_parse_row(path, line, values))
    dates = iso_dates(row.date for row in rows)
    rows = [replace(row, date=dates[row.date]) for row in rows]
    return Sheet(path, tuple(name for name in COLUMNS if name in header), tuple(rows))


def _row_label(path: Path, line: int) -> Message:
    return Message("{file}, row {row}", file=path.name, row=line)


def _parse_row(path: Path, line: int, values: dict[str, str]) -> SheetRow:
    def refusal(column: str, cure: Message) -> Refusal:
        text, place = values.get(column, ""), _row_label(path, line)
        return Refusal("'{text}' is not a usable {column}. {cure}", text=text, column=column, cure=cure).about(place)

    def number(column: str) -> float | None:
        text = _normalise(values.get(column, "")).replace("−", "-")
        if text in _BLANK:
            return None
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            raise refusal(
                column, Message("Its comma could mark thousands or decimals. Write it with a point, or without.")
            )
        text = re.sub(r"(?<=\d)[ ,.'](?=\d{3}[.,]\d)| ", "", text)  # Thousands, which the decimal mark gives away.
        try:
            value = float(text.replace(",", ".").removesuffix("%"))
        except ValueError:
            value = math.inf
        if not math.isfinite(value):
            raise refusal(column, Message("Write a number, or leave it blank."))
        return value

    if not values.get("file") or "\0" in values["file"]:
        raise refusal("file", Message("Name the row's recording, or delete the row."))
    if (standard := _normalise(values.get("standard", ""))) not in _YES | _NO | _BLANK:
        raise refusal("standard", Message("Write yes or no, or leave it blank."))
    return SheetRow(
        file=path.parent / values["file"].replace("\\", "/"),
        dancer=values["dancer"],
        action=values["action"],
        date=values.get("date", ""),
        standard=standard in _YES,
        score=number("score"),
        experience=number("experience"),
        routine=values["routine"],
        step=number("step"),
        note=values.get("note", ""),
        music_start=number("music_start"),
        others={name: text for name, text in values.items() if name not in COLUMNS and text},
    )
