"""A sheet's cells as text, so that changing some leaves all the others as they were typed."""

import csv
import io
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice, takewhile
from pathlib import Path

from ...messages import Message
from ..candidate import Unreadable
from ..parsing.cells import is_number
from ..parsing.text import read_text
from ..readers.files import SUFFIXES

MAX_ROWS, MAX_BYTES = 100_000, 50 * 2**20
TITLE_ROWS = 50
NO_HEADER = Message("no column is headed 'file'. Add one that names each take's recording.")
_LONGEST_CELL_LINES = 200
_FORMULA = re.compile(r"'*[=+\-@\t\r]")

Line = list[str]
Column = tuple[str, int]
"""A `column_name`, and how many columns before it have the same one."""


def normalise(text: str) -> str:
    """Remove the differences of letter case, width and spacing, which do not make two names."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


@lru_cache(maxsize=1024)
def column_name(heading: str) -> str:
    """Normalise a heading. "Music Start" and "music-start" both name music_start."""
    return re.sub(r"[ -]", "_", normalise(heading))


def is_present(path: Path) -> bool:
    """Tell whether a file exists, without failing at a cell that is too long to be a name."""
    return os.path.exists(path)  # noqa: PTH110


@dataclass
class Grid:
    """A sheet's title rows, its header and the lines below it. A line may be shorter or longer than the header."""

    titles: list[Line]
    header: Line
    lines: list[Line]
    notes: list[str] = field(default_factory=list)
    """What was assumed in reading it."""
    columns: dict[Column, int] = field(init=False)
    """The place of each column, those with no heading included."""

    def __post_init__(self) -> None:
        width, seen = max(map(len, [self.header, *self.lines])), Counter[str]()
        self.columns = {}
        for place, heading in enumerate(map(column_name, self.header + [""] * (width - len(self.header)))):
            self.columns[heading, seen[heading]] = place
            seen[heading] += 1

    def row_number(self, index: int) -> int:
        """Return the number that a spreadsheet shows beside one of `lines`."""
        return len(self.titles) + 2 + index

    def get(self, line: Line, heading: str, repeat: int = 0) -> str:
        """Return a line's cell in the column of this heading, or nothing if there is none."""
        place = self.columns.get((column_name(heading), repeat), len(line))
        return line[place] if place < len(line) else ""

    def put(self, line: Line, heading: str, text: str, repeat: int = 0) -> None:
        """Change a cell of one of `lines`, adding its column if need be."""
        if text != self.get(line, heading, repeat):
            place = self.add_column(heading, repeat)
            line += [""] * (place + 1 - len(line))
            self.header += [""] * (place + 1 - len(self.header)) if text else []
            line[place] = text

    def add_column(self, heading: str, repeat: int = 0) -> int:
        """Return a column's place, having added it at the header's end if it was not there."""
        while (column := (column_name(heading), repeat)) not in self.columns:
            for line in self.lines:
                if len(line) > len(self.header):
                    line.insert(len(self.header), "")
            self.header.append(heading)
            self.__post_init__()
        return self.columns[column]

    def remove_column(self, column: Column) -> None:
        """Delete a column, if it is there."""
        if (place := self.columns.get(column)) is not None:
            for line in (self.header, *self.lines):
                del line[place : place + 1]
            self.__post_init__()

    def to_csv(self) -> bytes:
        """Return the bytes of a CSV file."""
        padded = (line + [""] * (len(self.header) - len(line)) for line in self.lines)
        return spreadsheet_bytes([*self.titles, self.header, *padded])


def spreadsheet_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """Write rows as CSV that Excel opens as Unicode, in which no text can become a formula."""
    out = io.StringIO()
    csv.writer(out).writerows([_escaped(cell) for cell in row] for row in rows)
    return out.getvalue().encode("utf-8-sig")


def _escaped(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) and not is_number(cell) else cell


def find_grid(lines: Iterable[Line], key: str = "file") -> Grid | None:
    """Make a grid of some lines, or return None if none of the first is a header, which has the cell `key`."""
    titles: list[Line] = []
    remaining = iter(lines)
    for header in islice(remaining, TITLE_ROWS):
        if key in map(normalise, header):
            break
        titles.append(_trimmed(header))
    else:
        return None
    below: list[Line] = []
    blanks = filled = 0
    for line in map(_trimmed, remaining):
        if not line:
            blanks += 1
            continue
        if (filled := filled + 1) > MAX_ROWS:
            raise Unreadable("a sheet can list up to {limit:,} takes. Split it.", limit=MAX_ROWS)
        below += [*([] for _ in range(blanks)), line]
        blanks = 0
    return Grid(titles, header[: max(map(len, [_trimmed(header), *below]))], below)


def _trimmed(line: Line) -> Line:
    return line[: max((place + 1 for place, cell in enumerate(line) if cell), default=0)]


def read_csv(path: Path, encoding: str | None, key: str = "file") -> Grid:
    """Read a text file's cells, by the first separator that gives it a header with the cell `key`."""
    lines = io.StringIO(read_text(path, encoding), newline="").readlines()
    try:
        for separator in ",;\t|":
            notes: list[str] = []
            if grid := find_grid(_records(path, lines, separator, notes.append), key):
                grid.notes = notes
                return grid
    except csv.Error as error:
        raise Unreadable("this is not a table ({cause}). Save it as CSV or .xlsx.", cause=str(error)) from error
    raise Unreadable(NO_HEADER)


def _records(path: Path, lines: list[str], separator: str, note: Callable[[str], None]) -> Iterator[Line]:
    """Split text into rows. A quote that is never closed is an ordinary letter, and swallows no other row."""
    file_place: int | None = None

    def first_record(source: Iterable[str], strict: bool = False) -> tuple[Line, int]:
        reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=strict)
        return next(reader), reader.line_num

    def starts_a_row(line: str) -> bool:
        cells = first_record([line])[0]
        if file_place is None or file_place >= len(cells):
            return False
        name = cells[file_place].strip()
        if '"' in name or line.replace(f'"{name}"', name).partition(name or "\n")[0].count('"') % 2:
            return False  # The quote closes before it, so it is the same row's file.
        return name.lower().endswith(SUFFIXES) or (bool(name.strip("./")) and is_present(path.parent / name))

    at = number = 0
    while at < len(lines):
        (cells, used), number = first_record([lines[at], ""]), number + 1
        if used > 1:
            cells, used = [*cells[:-1], *f'"{cells[-1]}'.split(separator)], 1
            following = takewhile(lambda line: not starts_a_row(line), lines[at + 1 : at + _LONGEST_CELL_LINES])
            with suppress(csv.Error):
                cells, used = first_record(chain([lines[at]], following), strict=True)
            if used == 1:
                words = "{file}, row {row}: a quote is never closed, so it was read as part of the text."
                note(Message(words, file=path.name, row=number))
        cells = [cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell for cell in map(str.strip, cells)]
        if file_place is None and "file" in (headings := list(map(normalise, cells))):
            file_place = headings.index("file")
        at += used
        yield cells
