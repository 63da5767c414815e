"""Charts as inline SVG, each with links that save it and its numbers. They go into a `page`."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ..formats.sheet import spreadsheet_bytes
from ..messages import ENGLISH, Message, translate
from .page import Markup, embedded, tag
from .palette import SERIES, Scale

_CHARACTER, _TITLE_CHARACTER = 6.8, 8.6
_INK, _GRID = "#1c2330", "#d9dde4"
_BLUES = Scale("", ((0, "#f7fbff"), (0.5, "#6baed6"), (1, "#08306b")))


def line_chart(title: str, series: Mapping[str, Sequence[float]], x_label: str, y_label: str) -> Markup:
    """Plot each series against 1, 2, 3 and so on. The vertical axis covers the values, and need not reach zero."""
    values = np.concatenate([np.asarray(line, float) for line in series.values()])
    low, high = np.nanmin(values), np.nanmax(values)
    # A level line has no range of its own, and room above a share of 1 would mean nothing.
    ticks = _ticks(low, high) if low < high else _ticks(min(low, 0), max(high, 0))
    steps = max(2, *map(len, series.values()))

    def x(step: float) -> float:
        return round(62 + 250 * (step - 1) / (steps - 1), 1)

    def y(value: float) -> float:
        return round(220 - 180 * (value - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    marks = [_text(187, 256, x_label, "middle")]
    marks.append(_upright(12, 130, y_label))
    for tick in ticks:
        marks += [_line(x(1), y(tick), x(steps), y(tick), _GRID), _text(56, y(tick) + 4, f"{tick:g}", "end")]
    for step in np.unique(np.clip(_ticks(0, steps), 1, None).astype(int)):
        marks += [_text(x(step), 239, step, "middle"), _line(x(step), 220, x(step), 225, _INK)] if step <= steps else []
    marks += [_line(x(1), 40, x(1), 220, _INK), _line(x(1), 220, x(steps), 220, _INK)]
    for index, (name, line) in enumerate(series.items()):
        colour, row = SERIES[index % len(SERIES)], 46 + 18 * index
        points = " ".join(f"{x(step)},{y(value)}" for step, value in enumerate(line, 1) if np.isfinite(value))
        marks.append(tag("polyline", points=points, fill="none", stroke=colour, stroke_width=2))
        marks += [tag("circle", cx=x(1), cy=y(line[0]), r=3.5, fill=colour)] if len(line) == 1 else []
        marks += [_line(324, row - 4, 342, row - 4, colour, 3), _text(348, row, name)]
    numbers = [[name, step, value] for name, line in series.items() for step, value in enumerate(line, 1)]
    return saveable(title, _svg(title, 358 + _widest(series), 264, marks), [["series", x_label, y_label], *numbers])


def bar_chart(
    title: str,
    bars: Mapping[str, float],
    intervals: Mapping[str, tuple[float, float]] | None = None,
    digits: int = 3,
    top: float = 0,
    axis: str = "",
) -> Markup:
    """Draw horizontal bars from zero, with their values and any intervals. The `axis` reaches at least `top`."""
    return saveable(title, *_bars(title, list(bars.items()), intervals or {}, digits, top, axis))


def bar_links(title: str, bars: Sequence[tuple[str, float]], top: float, axis: str, language: str) -> Markup:
    """Make only the links that save a bar chart, for a page that draws the bars in its own way."""
    return _save_links(title, *_bars(title, bars, {}, 0, top, axis), language)


def _bars(
    title: str,
    bars: Sequence[tuple[str, float]],
    intervals: Mapping[str, tuple[float, float]],
    digits: int,
    top: float,
    axis: str,
) -> tuple[Markup, list[Sequence[object]]]:
    """Return a bar chart's picture and its numbers."""
    values = [0.0, top, *(value for _, value in bars), *(end for interval in intervals.values() for end in interval)]
    ticks, left, bottom = _ticks(np.nanmin(values), np.nanmax(values)), 12 + _widest(dict(bars)), 32 + 26 * len(bars)

    def x(value: float) -> float:
        return round(left + 260 * (np.nan_to_num(value) - ticks[0]) / (ticks[-1] - ticks[0]), 1)

    marks = [_line(left, bottom, left + 260, bottom, _INK)]
    for tick in ticks:
        marks += [_line(x(tick), 30, x(tick), bottom, _GRID), _text(x(tick), bottom + 15, f"{tick:g}", "middle")]
    for index, (name, value) in enumerate(bars):
        y, ends = 34 + 26 * index, sorted((x(0), x(value)))
        marks += [_text(left - 6, y + 13, name, "end"), _text(left + 268, y + 13, f"{value:.{digits}f}")]
        marks.append(tag("rect", x=ends[0], y=y, width=ends[1] - ends[0], height=18, fill=SERIES[4]))
        if name in intervals:
            marks.append(_line(x(intervals[name][0]), y + 9, x(intervals[name][1]), y + 9, _INK, 1.5))
    marks.append(_text(left + 130, bottom + 32, axis, "middle"))
    numbers = [[name, value, *intervals.get(name, (None, None))] for name, value in bars]
    chart = _svg(title, left + 330, bottom + (38 if axis else 22), marks)
    return chart, [["name", axis or "value", "low", "high"], *numbers]


def heat_map(
    title: str,
    values: np.ndarray,
    rows: Sequence[str],
    columns: Sequence[str],
    digits: int = 2,
    most: float = 0,
    axes: tuple[str, str] = ("", ""),
) -> Markup:
    """Draw a matrix, darker up to `most` or the largest value. `axes` say what the rows and the columns are.

    Cells show their values where there is room.
    """
    roomy = len(columns) <= 24
    width, height = (38, 24) if roomy else (max(4, 860 // len(columns)), 14)
    left, top = 30 + _widest(rows), 58 + _widest(columns)
    right, bottom, most = left + width * len(columns), top + height * len(rows), most or np.nanmax(values) or 1
    shares = values / most
    colours = (_BLUES.colours(shares) * 255).round().astype(np.uint8)
    marks = [_text(left - 6, top + height * (i + 0.5) + 4, name, "end") for i, name in enumerate(rows)]
    for j, name in enumerate(columns):
        marks.append(tag("text", name, transform=f"translate({left + width * (j + 0.5) + 4},{top - 6}) rotate(-90)"))
    for (i, j), value in np.ndenumerate(values):
        x, y, label = left + width * j, top + height * i, "" if np.isnan(value) else f"{value:z.{digits}f}"
        fill = "#" + colours[i, j].tobytes().hex()
        marks.append(tag("rect", tag("title", label), x=x, y=y, width=width, height=height, fill=fill))
        if roomy:
            marks.append(_text(x + width / 2, y + 16, label, "middle", "#fff" if shares[i, j] > 0.6 else _INK))
    marks += [_upright(12, (top + bottom) / 2, axes[0]), _text((left + right) / 2, 42, axes[1], "middle")]
    marks += _colour_key(left, bottom + 10, f"{0:.{digits}f}", f"{most:.{digits}f}")
    numbers = [[rows[i], columns[j], value] for (i, j), value in np.ndenumerate(values)]
    chart = _svg(title, max(right, left + 150) + 8, bottom + 40, marks)
    return saveable(title, chart, [[axes[0] or "row", axes[1] or "column", "value"], *numbers])


def saveable(title: str, chart: Markup, numbers: Iterable[Sequence[object]], language: str = ENGLISH) -> Markup:
    """Put links under an `svg` element that save it, and its `numbers` under their header, with no script."""
    return tag("div", chart, _save_links(title, chart, numbers, language), class_="chart")


def _save_links(title: str, chart: Markup, numbers: Iterable[Sequence[object]], language: str) -> Markup:
    name = "-".join(re.findall(r"\w+", title.lower()))[:60] or "chart"
    alone = chart.replace("<svg", '<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif"', 1)
    rows = ([None if isinstance(cell, float) and np.isnan(cell) else cell for cell in row] for row in numbers)
    files = (
        (Message("Save the chart (SVG)"), embedded(alone.encode(), "image/svg+xml"), f"{name}.svg"),
        (Message("Save its numbers (CSV)"), embedded(spreadsheet_bytes(rows), "text/csv"), f"{name}.csv"),
    )
    picture, sheet = (tag("a", translate(words, language), href=data, download=file) for words, data, file in files)
    return tag("small", picture, " · ", sheet, class_="save")


def sparkline(values: Sequence[float], width: int = 10) -> str:
    """Draw a curve in block characters, for where there is only a line of text."""
    few = np.interp(np.linspace(0, len(values) - 1, min(len(values), width)), np.arange(len(values)), values)
    return "".join(
        "▁▂▃▄▅▆▇█"[level] for level in np.nan_to_num(7.99 * (few - few.min()) / (np.ptp(few) or 1)).astype(int)
    )


def _widest(texts: Iterable[str], character: float = _CHARACTER) -> float:
    """Estimate the pixels that the longest text needs. A Japanese or Chinese character counts as two."""
    return character * max(sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text) for text in texts)


def _ticks(low: float, high: float) -> np.ndarray:
    rough = (high - low or 1) / 5
    step = min(size for size in np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough)) if size >= rough)
    first = np.floor(low / step)
    return (np.arange(first, max(np.ceil(high / step - 1e-9), first + 1) + 1) * step).round(12)


def _text(x: float, y: float, text: object, anchor: str = "start", fill: str = _INK) -> Markup:
    return tag("text", text, x=round(x, 1), y=round(y, 1), text_anchor=anchor, fill=fill)


def _upright(x: float, y: float, text: str) -> Markup:
    return tag("text", text, transform=f"translate({x},{y}) rotate(-90)", text_anchor="middle", fill=_INK)


def _colour_key(x: float, y: float, least: str, most: str) -> list[Markup]:
    colours = (_BLUES.colours(np.linspace(0, 1, 15)) * 255).round().astype(np.uint8)
    steps = [
        tag("rect", x=x + 10 * step, y=y, width=10, height=10, fill="#" + colour.tobytes().hex())
        for step, colour in enumerate(colours)
    ]
    return [*steps, _text(x, y + 24, least), _text(x + 150, y + 24, most, "end")]


def _line(x1: float, y1: float, x2: float, y2: float, colour: str, width: float = 1) -> Markup:
    return tag("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, stroke_width=width)


def _svg(title: str, width: float, height: float, marks: Sequence[Markup]) -> Markup:
    width = round(max(width, _widest([title], _TITLE_CHARACTER)))
    heading = tag("text", title, x=0, y=18, font_weight=600, font_size=14)
    return tag("svg", heading, *marks, width=width, viewBox=f"0 0 {width} {height}", font_size=12, role="img")
