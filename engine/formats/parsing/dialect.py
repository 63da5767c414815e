"""How a text file separates its cells and spells its numbers."""

import csv
import math
import re
from collections.abc import Sequence

from .cells import DECIMAL_COMMA, is_number, parse_cell
from .headings import parse_heading

_WITH_COMMAS = re.compile(r"[-+]?\d[\d. \u00a0\u202f]*(?:,\d{3})*,\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
_COMMAS_IN_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_OTHER_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:[. \u00a0\u202f]\d{3})+(?:,\d+)?")
_SPLIT_DECIMAL = re.compile(r"(?<![^,])(-?\d{1,4}),(\d{2,}|\d+(?=E))(E-?\d+)?(?![^,])")
_PACKED = re.compile(r"\d[)\]]$|[(\[{<=] ?['\"]?-?\d|: ?-?\d+\.\d+ *[a-zA-Z,]|[a-zA-Z]: ?-?\d|\.\d+[ ,;|]+-?\d+\.\d")
_PUNCTUATION = re.compile(r"""(?:\b[xyzwXYZW] ?[=:]|[,;|\t()\[\]{}<>="']|(?<!\d):|:(?!\d)|(?<=\d) | (?=-?\d))[ ]*""")


def sample_lines(lines: list[str], count: int = 5) -> list[str]:
    """Take lines from all through the file, in pairs so that no rhythm in it hides one kind."""
    step = len(lines) // count + 1
    return [line for start in range(step // 2, len(lines), step) for line in lines[start : start + 2]]


def split_cells(line: str, separator: str | None) -> list[str]:
    """Split a line into cells. A separator of None splits at any white space."""
    if '"' not in line:
        return line.split(separator)
    return next(csv.reader([line.strip(" ")], delimiter=separator or " ", skipinitialspace=True))


def find_separator(sample: list[str]) -> str | None:
    """Find the rarest mark that most lines share, since commas and spaces also stand inside cells."""
    for mark in "\t;|,":
        if sum(line.count(mark) > 1 for line in sample) > len(sample) / 3:
            spaced = sum(bool(DECIMAL_COMMA.fullmatch(cell)) for line in sample for cell in line.split()[:30])
            return None if mark == "," and spaced >= 1.5 * len(sample) else mark
    return None


def normalise_numbers(lines: list[str], separator: str | None, header: Sequence[str]) -> tuple[list[str], str | None]:
    """Rewrite lines with decimal points, and a cell for each number that was in brackets or behind a label."""
    sample = sample_lines(lines)
    cells = [cell.strip() for line in sample for cell in split_cells(line, separator)[:40]]
    unusual = [cell for cell in cells if not is_number(cell)]
    points = sum("." in cell and is_number(cell) for cell in cells)
    if commas := [cell for cell in unusual if _WITH_COMMAS.fullmatch(cell)]:
        if all(map(_COMMAS_IN_THOUSANDS.fullmatch, commas)) and (points or any("." in cell for cell in commas)):
            return _respell(lines, separator, _COMMAS_IN_THOUSANDS, str.maketrans("", "", ","))
        if len(commas) > len(sample) / 2:
            if any(map(_OTHER_THOUSANDS.fullmatch, cells)) and len(commas) > points:
                lines, separator = _respell(lines, separator, _OTHER_THOUSANDS, str.maketrans("", "", ". \u00a0\u202f"))
            if separator == ",":
                return _respell(lines, separator, DECIMAL_COMMA, str.maketrans(",", "."))
            return [line.replace(",", ".") for line in lines], separator
    packed = sum(bool(_PACKED.search(cell)) and math.isnan(parse_cell(cell)) for cell in unusual)
    if packed > len(sample) * (1 if header else 0.5):
        return ["\t".join(filter(None, map(str.strip, _PUNCTUATION.split(line)))) or "-" for line in lines], "\t"
    # Whole numbers never start with a zero, so where some do, the comma is the decimal mark too.
    lacks_points = separator == "," and points <= len(sample)
    if lacks_points and sum(len(re.findall(r"\d,0\d\d", line)) for line in sample_lines(lines, 50)) > 2:
        lead = next((column for column, text in enumerate(header) if parse_heading(text).measure == "x"), 0)
        parts = (line.split(",", lead) for line in lines)
        return [",".join([*part[:-1], _SPLIT_DECIMAL.sub(r"\1.\2\3", part[-1])]) for part in parts], separator
    return lines, separator


def _respell(lines: list[str], separator: str | None, form: re.Pattern[str], changes: dict) -> tuple[list[str], str]:
    rows = (split_cells(line, separator) for line in lines)
    respelt = ([cell.translate(changes) if form.fullmatch(cell) else cell for cell in row] for row in rows)
    return ["\t".join(row) or "-" for row in respelt], "\t"
