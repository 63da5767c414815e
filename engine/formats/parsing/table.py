"""Lines of text as a table of numbers, whatever their separators, decimal marks and headers."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from ...messages import Message
from ...motion.damage import CUT_OFF_ROW
from ...progress import Progress, silent
from ..candidate import Unreadable, require_cell_limit
from ..joints.names import point_from_name
from .cells import is_number, parse_cell
from .dialect import find_separator, normalise_numbers, sample_lines, split_cells, unpack_points
from .headings import FEWEST_JOINTS, parse_heading
from .widths import ragged_rows, usual_width

_LONGEST_LINE = 100_000
_CHUNK = 2000
_TWO_FRACTIONS = re.compile(r"\d\.\d.*\d\.\d")
_ONE_FIELD = re.compile(r"[\s-]*\w+ ?[:=] ?\S*\s*")
_WORDS = re.compile(r"[^\W\d]{3,}(?:[ -][^\W\d]+)*")
_NUMBERS = re.compile(r"\d+")


@dataclass(frozen=True, eq=False)
class Table:
    """A file's cells as numbers, with its header."""

    header: tuple[str, ...]
    values: np.ndarray
    """(rows, columns), NaN where a cell is empty or only a word."""
    labels: dict[int, np.ndarray] = field(default_factory=dict)
    """The text of the columns that hold words."""
    widths: np.ndarray | None = None
    """How many cells each line had."""
    notes: tuple[str, ...] = ()

    def metadata(self, columns: Iterable[int], rows: np.ndarray | slice = slice(None)) -> dict[str, np.ndarray]:
        """Return columns by their headings. Words that stand for no number, such as people's names, are numbered."""
        metadata = {}
        for column in columns:
            values = self.values[rows, column]
            if column in self.labels and np.isnan(values).all():
                values = np.unique(self.labels[column][rows].astype(str), return_inverse=True)[1].astype(float)
            metadata[self.header[column] if column < len(self.header) else f"#{column}"] = values
        return metadata

    def without_ragged_rows(self, rows: np.ndarray | slice = slice(None)) -> "Table":
        """Empty each of `rows` that has lost or gained cells. It stays in the table, to keep its place in time."""
        if self.widths is None or not np.ptp(widths := self.widths[rows]):
            return self
        odd, indices = ragged_rows(self.values[rows], widths, len(self.header)), np.arange(len(self.values))[rows]
        return self.emptied(indices[odd], usual_width(widths, len(self.header)))

    def emptied(self, rows: np.ndarray, width: int) -> "Table":
        """Give some ragged rows `width` empty cells, and note how many there were."""
        if self.widths is None or not len(rows):
            return self
        values, mended = self.values.copy(), self.widths.copy()
        values[rows], mended[rows] = np.nan, width
        labels = {column: texts for column, texts in self.labels.items() if column < mended.max()}
        note = Message("Left out {count} row(s) with too few or too many cells.", count=len(rows))
        return replace(self, values=values[:, : mended.max()], labels=labels, widths=mended, notes=(*self.notes, note))


def parse_table(lines: list[str], progress: Progress = silent) -> Table:
    """Parse lines, none of them blank, as a table."""
    if np.mean([bool(_ONE_FIELD.fullmatch(line[:200])) for line in sample_lines(lines)]) > 0.7:
        lines = _join_fields(lines)
    if max(map(len, lines)) > _LONGEST_LINE:
        raise Unreadable(
            "it has a line of over {limit:,} characters. Save it with a line for each frame.", limit=_LONGEST_LINE
        )
    separator = find_separator(sample_lines(lines))
    header, lines = _split_header(lines, separator)
    if not lines:
        raise Unreadable("it has a header but no frames. Check that the sensor sees the dancer, and record again.")
    if not header and _is_prose(sample_lines(lines, 100)):
        raise Unreadable("it holds text but no joint positions. Choose a skeleton recording.")
    header, lines, separator = unpack_points(header, lines, separator)
    lines, separator = normalise_numbers(lines, separator, header)
    wordy = [line for line in sample_lines(lines) if re.search("[a-zA-Z]{4}", line)]
    if any(sum(map(_is_joint, split_cells(line, separator))) >= FEWEST_JOINTS for line in wordy):
        header, lines = _split_at_joints(header, lines, separator)
        separator = "\t"
    values, labels, widths = _parse_rows(lines, separator, progress)
    if len(widths) > 1 and widths[-1] < widths[-2] and widths[-1] not in widths[:-1] and np.isfinite(values[-1]).any():
        labels = {column: texts[:-1] for column, texts in labels.items()}
        return Table(header, values[:-1], labels, widths[:-1], (CUT_OFF_ROW,))
    return Table(header, values, labels, widths)


def _is_joint(cell: str) -> bool:
    return point_from_name(cell) is not None


def _is_prose(sample: list[str]) -> bool:
    """Tell whether words outnumber numbers, and are not the names of joints."""
    text = "\n".join(line[:400] for line in sample)
    phrases = _WORDS.findall(text)
    wordy = sum(len(phrase.split()) for phrase in phrases) >= len(_NUMBERS.findall(text))
    return wordy and len({point_from_name(name) for name in (*phrases, *text.split())}) <= FEWEST_JOINTS


def _join_fields(lines: list[str]) -> list[str]:
    """Join each joint's lines, in logs with one "label: value" to a line, as ROS prints them."""
    starts = [row for row, line in enumerate(lines) if any(map(_is_joint, re.split("[:=]", line)))]
    size = min(np.diff(starts), default=0)
    return [", ".join(lines[start : start + size]) for start in starts] if 1 < size < 30 else lines


def _split_header(lines: list[str], separator: str | None) -> tuple[tuple[str, ...], list[str]]:
    """Skip titles, and join a header of several rows, in which a joint's name spans the empty cells after it."""
    rows: list[list[str]] = []
    run = 0
    for index, line in enumerate(lines[:100]):
        cells = [cell.strip() for cell in split_cells(line.lstrip("#% "), separator)]
        filled = [cell for cell in cells if cell]
        numbers = sum(is_number(cell.replace(",", ".")) for cell in filled[:40])
        wordy = numbers < 0.2 * len(filled[:40]) and not _TWO_FRACTIONS.search(line, 0, 500)
        if not index and len(filled) > 20 and filled == [str(count) for count in range(len(filled))]:
            return (), lines[1:]
        if rows and not wordy:
            break
        if wordy and (rows or sum(parse_heading(cell)[:2] != (None, None) for cell in filled[:60]) >= 2):
            # A sentence may mention joints too.
            rows = [row for row in rows if len(row) > len(cells) / 4] + [cells]
            start = index + 1
        run = run + 1 if numbers > 20 else 0
        if run > 2:
            break
    if not rows:
        return (), lines
    width = max(map(len, rows))
    rows = [row + [""] * (width - len(row)) for row in rows]
    for row in rows[:-1]:
        for column in range(1, width):
            row[column] = row[column] or (row[column - 1] if rows[-1][column] else "")
    headings = set(lines[start - len(rows) : start])
    header = tuple(" ".join(parts).strip() for parts in zip(*rows, strict=True))
    return header, [line for line in lines[start:] if line not in headings]


def _split_at_joints(
    header: tuple[str, ...], lines: list[str], separator: str | None
) -> tuple[tuple[str, ...], list[str]]:
    """Break lines that name their joints as they go into a line for each, which repeats the line's opening."""
    broken, lead, width = [], 0, 0
    for line in lines:
        cells = split_cells(line, separator)
        starts = [index for index, cell in enumerate(cells) if cell[-1:].isalpha() and point_from_name(cell)]
        if len(starts) > 1:
            lead, width = starts[0], starts[1]
            ends = [*starts[1:], starts[-1] + width - lead]
            broken += ["\t".join(cells[:lead] + cells[start:end]) for start, end in zip(starts, ends, strict=True)]
    named_axes = {parse_heading(text)[:2] for text in header[lead:width]} >= {(None, "x"), (None, "y")}
    return header[: width if named_axes else lead], broken or lines


def _parse_rows(
    lines: list[str], separator: str | None, progress: Progress
) -> tuple[np.ndarray, dict[int, np.ndarray], np.ndarray]:
    sample = [split_cells(line, separator) for line in sample_lines(lines, 20) if re.search(r"[^-\d.,;\s]", line)]
    counts = Counter(
        column
        for cells in sample
        for column, cell in enumerate(cells)
        if cell and not is_number(cell) and cell.strip().lower() not in ("", "nan")
    )
    wordy = sorted(counts)[:64]
    blocks, texts, widths = [], [], []
    for start in range(0, len(lines), _CHUNK):
        progress(start / len(lines), Message("Reading"))
        chunk = lines[start : start + _CHUNK]
        try:
            block, text = _regular_block(chunk, separator, wordy)
            widths.append(np.full(len(block), block.shape[1]))
        except ValueError:
            rows = [split_cells(line, separator) for line in chunk]
            widths.append(np.array([len(row) for row in rows]))
            require_cell_limit(len(lines) * int(widths[-1].max()))
            block = np.full((len(rows), widths[-1].max()), np.nan)
            for values, row in zip(block, rows, strict=True):
                values[: len(row)] = [parse_cell(cell) for cell in row]
            text = np.array([[row[c] if c < len(row) else "" for c in wordy] for row in rows], dtype=object)
        require_cell_limit(len(lines) * block.shape[1])
        blocks.append(block)
        texts.append(text)
    values = np.full((sum(map(len, blocks)), max(block.shape[1] for block in blocks)), np.nan)
    for end, block in zip(np.cumsum([len(block) for block in blocks]), blocks, strict=True):
        values[end - len(block) : end, : block.shape[1]] = block
    return values, dict(zip(wordy, np.concatenate(texts).T, strict=True)), np.concatenate(widths)


def _regular_block(lines: list[str], separator: str | None, wordy: list[int]) -> tuple[np.ndarray, np.ndarray]:
    """Parse with NumPy's fast reader, which raises ValueError at rows of unequal length and at stray words."""
    if separator:
        empty, filled = separator * 2, f"{separator}nan{separator}"
        lines = [
            f"{separator}{line}{separator}".replace(empty, filled).replace(empty, filled)[1:-1]
            if empty in line or separator in (line[0], line[-1])
            else line
            for line in lines
        ]
    form: dict = {"delimiter": separator, "comments": None, "quotechar": '"', "ndmin": 2}
    block = np.loadtxt(lines, converters=dict.fromkeys(wordy, parse_cell), encoding=None, **form)
    if len(block) != len(lines):
        raise ValueError("A quotation mark is left open.")
    return block, np.loadtxt(lines, dtype=object, usecols=wordy, **form) if wordy else np.empty((len(lines), 0), object)
