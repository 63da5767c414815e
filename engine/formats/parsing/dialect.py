"""How a text file separates its cells and spells its numbers."""

import csv
import math
import re
from collections.abc import Sequence

from .cells import DECIMAL_COMMA, NUMBER, is_number, parse_cell
from .columns import is_time
from .headings import AXES, FEWEST_JOINTS, parse_heading

_WITH_COMMAS = re.compile(r"[-+]?\d[\d. \u00a0\u202f]*(?:,\d{3})*,\d+(?:\.\d+)?(?:[eE][-+]?\d+)?")
_COMMAS_IN_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?")
_OTHER_THOUSANDS = re.compile(r"-?[1-9]\d{0,2}(?:[. \u00a0\u202f]\d{3})+(?:,\d+)?")
_SPLIT_DECIMAL = re.compile(r"(?<![^,])(-?\d{1,4}),(\d{2,}|\d+(?=E))(E-?\d+)?(?![^,])")
_PACKED = re.compile(r"\d[)\]]$|[(\[{<=] ?['\"]?-?\d|: ?-?\d+\.\d+ *[a-zA-Z,]|[a-zA-Z]: ?-?\d|\.\d+[ ,;|]+-?\d+\.\d")
_POINT = re.compile(r"[ (\[]*-?\d+\.[-\deE]+(?:[ ,;]+-?\d+\.[-\deE]+){1,3}[ )\]]*")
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
        clocks = [column for column in range(lead) if is_time(header[column])] or [lead - 1][:lead]
        return [_join_decimals(line, lead, clocks, len(header)) for line in lines], separator
    return lines, separator


def _join_decimals(line: str, lead: int, clocks: list[int], width: int) -> str:
    """Rejoin numbers that a comma split. Of the `lead` cells only `clocks` can be, if that gives the header's width."""
    readings = []
    for split in range(len(clocks) + 1):
        *cells, rest = line.split(",", lead + split)
        for column in clocks[len(clocks) - split :]:
            cells[column : column + 2] = [".".join(cells[column : column + 2])]
        readings.append(",".join([*cells, _SPLIT_DECIMAL.sub(r"\1.\2\3", rest)]))
        if readings[-1].count(",") + 1 == width:
            return readings[-1]
    return readings[0]


def unpack_points(
    header: tuple[str, ...], lines: list[str], separator: str | None
) -> tuple[tuple[str, ...], list[str], str | None]:
    """Give each coordinate its own column and heading, where a headed cell holds a whole point such as "0.5,0.3"."""
    sizes: dict[int, int] = {}
    for line in sample_lines(lines, 10):
        if len(cells := split_cells(line, separator)) == len(header):
            sizes |= {column: len(NUMBER.findall(cell)) for column, cell in enumerate(cells) if _POINT.fullmatch(cell)}
    if len(sizes) < FEWEST_JOINTS:
        return header, lines, separator
    # A point that was never seen has an empty column, which is headed as the others are but for its number.
    shapes = [re.sub(r"\d+", "0", text) for text in header]
    by_shape = {shapes[column]: size for column, size in sizes.items()}
    sizes = {column: by_shape[shape] for column, shape in enumerate(shapes) if shape in by_shape} | sizes

    def spread(column: int, cell: str) -> list[str]:
        if column not in sizes:
            return [cell.replace("\t", " ")]
        return numbers if len(numbers := NUMBER.findall(cell)) == sizes[column] else [""] * sizes[column]

    measures = {column: [f" {each}" for each in (*AXES, "score")[:size]] for column, size in sizes.items()}
    header = tuple(text + measure for column, text in enumerate(header) for measure in measures.get(column, [""]))
    rows = ([part for each in enumerate(split_cells(line, separator)) for part in spread(*each)] for line in lines)
    return header, ["\t".join(row) or "-" for row in rows], "\t"


def _respell(lines: list[str], separator: str | None, form: re.Pattern[str], changes: dict) -> tuple[list[str], str]:
    rows = (split_cells(line, separator) for line in lines)
    respelt = ([cell.translate(changes) if form.fullmatch(cell) else cell for cell in row] for row in rows)
    return ["\t".join(row) or "-" for row in respelt], "\t"
