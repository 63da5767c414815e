"""What a sheet's cells say about each take."""

import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import cache, partial
from pathlib import Path, PurePosixPath
from typing import Any

from ...errors import Refusal
from ...messages import Message, comma_list
from ...motion.take import Take
from .. import load_take
from ..options import ReadOptions
from ..parsing.dates import iso_dates
from .grid import Grid, column_name, is_present, normalise

ID_COLUMN = "choreoscope_id"
LABELS = (
    *("dancer", "action", "date", "standard", "score", "note"),
    *("class", "language", "experience", "routine", "step", "body", "together", "role"),
)
"""The columns that people fill in themselves."""
_NUMBERS = ("experience", "step", "music_start", "trim_start")
_READING = {"body": "body"} | {
    f"read_{name}": name for name in ("joint_order", "units", "up", "fps", "mirror", "clean", "level", "encoding")
}
"""The field of `ReadOptions` that each column holds. A class may well have a column of its own called level."""
COLUMNS = tuple(dict.fromkeys(("file", *LABELS, *_NUMBERS, "untrimmed", *_READING, ID_COLUMN)))
_RATER = re.compile(r"rater[_\d].*")
"""The `column_name` of one rater's column."""
_AUTOMATIC = ReadOptions()
_YES = {"1", "1.0", "1,0", "yes", "y", "true", "x", "standard", "✓", "✔", "○", "〇", "はい", "是", "wahr", "vrai"}
_NO = {"0", "0.0", "0,0", "no", "n", "false", "×", "いいえ", "否", "falsch", "faux"}
_BLANK = {"", "-", "–", "—", "na", "n/a", "#n/a", "#div/0!", "nan", "null", "none"}
"""The average of no marks is #DIV/0!."""
_FORMULA_ERROR = re.compile(r"#\w+[!?]")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9]\d{0,2},\d{3}")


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
    """The teacher's grade, where it is a number."""
    experience: float | None = None
    routine: str = ""
    step: float | None = None
    note: str = ""
    """The teacher's, for the report."""
    music_start: float | None = None
    """Seconds into the standard's music at which the take began."""
    others: dict[str, str] = field(default_factory=dict)
    """Columns that mean nothing to Choreoscope, by their heading, and the raters' cells as they were typed."""
    worded_grade: str = ""
    """The teacher's grade, where it is not a number, such as B+."""
    reading: ReadOptions = _AUTOMATIC
    """How its recording is read, and which body in it is followed."""
    original: Path | None = None
    """The recording, where `file` is a trimmed or turned copy of it."""
    trim_start: float | None = None
    """Seconds into the original at which that copy starts."""
    class_name: str = ""
    """The column headed "class"."""
    language: str = ""
    """The student's, as it was typed."""
    together: str = ""
    """The same text in each row of one group's take."""
    role: str = ""
    """The dancer's in a team's standard. Left empty, it is matched."""
    ratings: dict[str, float] = field(default_factory=dict)
    """Each rater's number, by the heading of their column."""
    take_id: str = ""
    person_id: str = ""
    """A studio gives these two, and they outlast any change of name or file."""
    problem: str = ""
    """Names a bad cell, which keeps the take from being analysed."""
    line: int = field(default=-1, compare=False)
    """Its index among the grid's lines."""
    studio: Path | None = field(default=None, compare=False)
    """The folder of the studio that gave it its ids."""

    @property
    def grade(self) -> str:
        """The teacher's grade as text, whether it is a number or not."""
        return self.worded_grade if self.score is None else _spelt(self.score)

    @property
    def files(self) -> list[Path]:
        """Its file, and the original if that is a copy."""
        return [self.file, self.original] if self.original else [self.file]

    def options(self, given: ReadOptions = _AUTOMATIC) -> ReadOptions:
        """Return how to read its file: by its own settings, under any that are `given` now."""
        # A copy was made with the settings, and must not be mirrored or retimed a second time.
        own = ReadOptions(clean=self.reading.clean) if self.original else self.reading
        changed = (each.name for each in fields(given) if getattr(given, each.name) != each.default)
        return replace(own, **{name: getattr(given, name) for name in changed})

    def load(self, given: ReadOptions = _AUTOMATIC) -> Take:
        """Load its take, or refuse if the row has a bad cell."""
        if self.problem:
            raise Refusal(self.problem)
        return load_take(self.file, self.options(given))

    def cells(self, spell_path: Callable[[Path], str]) -> dict[str, str]:
        """Spell it as cells, by heading."""
        cells = {name: _spelt(getattr(self, name)) for name in ("dancer", "action", "date", "routine", "note")}
        cells |= {"class": self.class_name, "language": self.language, "together": self.together, "role": self.role}
        cells |= {"file": spell_path(self.file), "standard": "yes" if self.standard else "", "score": self.grade}
        cells |= {name: _spelt(getattr(self, name)) for name in _NUMBERS}
        cells |= {"untrimmed": spell_path(self.original) if self.original else "", ID_COLUMN: self.take_id}
        for column, name in _READING.items():
            value = getattr(self.reading, name)
            cells[column] = "" if value == getattr(_AUTOMATIC, name) else _spelt(value)
        return cells | self.others


def _spelt(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else f"{value:.12g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Sheet:
    """A list of takes, as read from a file."""

    path: Path
    columns: tuple[str, ...]
    """Those of `COLUMNS` that it has."""
    rows: tuple[SheetRow, ...]
    notes: tuple[str, ...] = ()
    """What was assumed or passed over, such as a row that names no recording."""
    unused: tuple[str, ...] = ()
    """The headings that mean nothing to Choreoscope."""

    def problems(self) -> list[str]:
        """List all that wants mending: the notes, each bad cell, and each recording that is not there."""
        found = list(self.notes)
        for row in self.rows:
            if row.problem:
                found.append(row.problem)
            elif not is_present(row.file):
                words = "{sheet} lists {file}, which is not there. Correct its name, or delete its row."
                found.append(Message(words, sheet=self.path.name, file=row.file.name))
        return found

    def unused_note(self) -> list[str]:
        """Make the note, if any is needed, that names the columns which are not used."""
        words = "{file}: these columns are not used: {unused}. Those that are used include {known}."
        known = ", ".join(LABELS[:6])
        return [Message(words, file=self.path.name, unused=comma_list(self.unused), known=known)] if self.unused else []


def parse_grade(text: str) -> tuple[float | None, str]:
    """Read a grade as a `score`, or else as a `worded_grade`."""
    try:
        return _number(text), ""
    except Refusal:
        if _THOUSANDS_OR_DECIMALS.fullmatch(normalise(text)) or _FORMULA_ERROR.fullmatch(text):
            raise
        return None, text


def _number(cell: str) -> float | None:
    text = normalise(cell).replace("−", "-")
    if text in _BLANK:
        return None
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        raise Refusal("Its comma could mark thousands or decimals. Write it with a point, or without.")
    text = re.sub(r"(?<=\d)[ ,.'](?=\d{3}[.,]\d)| (?!\d)", "", text)  # Thousands, which the decimal mark gives away.
    try:
        value = float(text.replace(",", ".").removesuffix("%"))
    except ValueError:
        value = math.inf
    if not math.isfinite(value):
        raise Refusal("Write a number, or leave it blank.")
    return value


def _switch(cell: str) -> bool | None:
    if (text := normalise(cell)) not in _YES | _NO | _BLANK:
        raise Refusal("Write yes or no, or leave it blank.")
    return None if text in _BLANK else text in _YES


def _setting(name: str, cell: str) -> Any:
    value: Any = cell if name == "joint_order" else normalise(cell)
    if name in ("fps", "body"):
        value = _number(cell)
    elif isinstance(getattr(_AUTOMATIC, name), bool):
        value = _switch(cell)
    if name == "body" and value is not None:
        if not value.is_integer():
            raise Refusal("Write a whole number, or leave it blank.")
        value = int(value)
    if value in (None, ""):
        return getattr(_AUTOMATIC, name)
    return getattr(replace(_AUTOMATIC, **{name: value}), name)  # It refuses a value that cannot be used.


def _is_used(column: str) -> bool:
    return column in COLUMNS or bool(_RATER.fullmatch(column))


def parse_sheet(path: Path, grid: Grid) -> Sheet:
    """Read a grid's lines as rows. `path` is the sheet's own, to which its files are relative."""
    if twice := [name for name, repeat in grid.columns if repeat and _is_used(name)]:
        refusal = Refusal("two columns are headed '{column}'. Rename or remove one.", column=twice[0])
        raise refusal.about(path.name)
    parser, notes, rows = _Parser(path, grid), list(grid.notes), []
    for index, line in enumerate(grid.lines):
        if not (file := grid.get(line, "file")) or "\0" in file:
            if any(line):
                words = "{file}, row {row}: it names no recording, so it was passed over."
                notes.append(Message(words, file=path.name, row=grid.row_number(index)))
        elif normalise(file) != "file":  # Or it is the header again, as when two sheets are pasted together.
            rows.append(parser.row(index))
    dates = iso_dates(row.date for row in rows)
    rows = [row if dates[row.date] == row.date else replace(row, date=dates[row.date]) for row in rows]
    columns = tuple(name for name in COLUMNS if (name, 0) in grid.columns)
    unused = (heading for heading in grid.header if heading and not _is_used(column_name(heading)))
    return Sheet(path, columns, tuple(rows), tuple(notes), tuple(unused))


class _Parser:
    """Reads the lines of one grid."""

    def __init__(self, path: Path, grid: Grid) -> None:
        self.path, self.grid = path, grid
        self._spellings: dict[tuple[str, str], str] = {}
        self._listing = cache(_listing)
        self._raters = [heading for heading in grid.header if _RATER.fullmatch(column_name(heading))]
        self._others = {
            place: heading if heading and not repeat else f"{heading or 'column'} {place + 1}"
            for ((name, repeat), place), heading in zip(grid.columns.items(), grid.header, strict=False)
            if name not in COLUMNS
        }

    def row(self, index: int) -> SheetRow:
        line, problems = self.grid.lines[index], list[str]()

        def read(column: str, parse: Callable[[str], Any], otherwise: Any = None) -> Any:
            try:
                return parse(text) if (text := self.grid.get(line, column)) else otherwise
            except Refusal as cure:
                cell = f"{_letters(self.grid.columns[column, 0])}{self.grid.row_number(index)}"
                words = "{file}, cell {cell}: '{text}' is not a usable {column}. {cure}"
                problems.append(
                    Message(words, file=self.path.name, cell=cell, text=text, column=column, cure=cure.message)
                )
                return otherwise

        if any(line[len(self.grid.header) :]):
            # An unquoted decimal comma shifts the rest of its row, and would be read as another number.
            words = "{file}, row {row}: it has more cells than the header. Quote any that hold a comma."
            problems.append(Message(words, file=self.path.name, row=self.grid.row_number(index)))
        values: dict[str, Any] = {name: self.grid.get(line, name) for name in ("date", "note", "language")}
        values |= {
            name: self._name(name, self.grid.get(line, name))
            for name in ("dancer", "action", "routine", "together", "role")
        }
        values |= {name: read(name, _number) for name in _NUMBERS}
        score, worded_grade = read("score", parse_grade, (None, ""))
        ratings = {rater: read(column_name(rater), _number) for rater in self._raters}
        settings = {name: read(column, partial(_setting, name)) for column, name in _READING.items()}
        settings = {name: value for name, value in settings.items() if value is not None}
        return SheetRow(
            file=read("file", self._file),
            standard=bool(read("standard", _switch)),
            class_name=self._name("class", self.grid.get(line, "class")),
            score=score,
            ratings={rater: rating for rater, rating in ratings.items() if rating is not None},
            worded_grade=worded_grade,
            others={name: line[at] for at, name in self._others.items() if at < len(line) and line[at]},
            reading=ReadOptions(**settings) if settings else _AUTOMATIC,
            original=read("untrimmed", self._file),
            take_id=self.grid.get(line, ID_COLUMN),
            line=index,
            problem=problems[0] if problems else "",
            **values,
        )

    def _name(self, column: str, cell: str) -> str:
        """Spell a name as it first was, since "Horse stance" and "horse  stance" are one action."""
        text = unicodedata.normalize("NFC", cell).replace("\xa0", " ")
        return self._spellings.setdefault((column, normalise(text)), text)

    def _file(self, cell: str) -> Path:
        """Find the file that a cell names. A Mac stores accents apart from their letters, and Windows ignores case."""
        name, found = PurePosixPath(cell.replace("\\", "/").replace("\0", "")), self.path.parent
        if is_present(found / name):
            return found / name
        for part in name.parts:
            alike = self._listing(found).get(_folded(part), [])
            found /= alike[0] if len(alike) == 1 else part
        return found if is_present(found) else self.path.parent / name


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _listing(folder: Path) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for path in folder.glob("*") if is_present(folder) else ():
        names.setdefault(_folded(path.name), []).append(path.name)
    return names


def _letters(place: int) -> str:
    return (_letters(place // 26 - 1) if place > 25 else "") + chr(ord("A") + place % 26)
