"""A student's scores over the term, as a chart that can be read on a phone."""

from collections.abc import Sequence

import numpy as np

from ...reports.charts import saveable
from ...reports.page import Markup, tag
from ...studio.review.marking import Marking
from ..chronology import day_of
from ..results import StudentResult
from ..verdict import why_set_apart
from .style import AMBER, BLUE, FAINT, INK, RULE
from .writer import Writer

_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 340, 50, 314, 20, 150
_DATE_ROOM, _SCORE_ROOM = 42, 22


def progress_chart(
    writer: Writer, takes: Sequence[StudentResult], marking: Marking, with_links: bool = False
) -> list[Markup]:
    """Plot the measured scores by date, one for each day. Without dates they are spaced evenly. It needs two."""
    takes = [each for each in takes if not why_set_apart(each.comparison)]
    if len(takes) < 2:
        return []
    by_day = {day_of(each.row.date): each for each in takes}
    if len(days := sorted(filter(None, by_day))) == len(by_day) > 1:
        takes, places, labels = (
            [by_day[day] for day in days],
            [d.toordinal() for d in days],
            list(map(writer.day, days)),
        )
    else:
        places = list(range(len(takes)))
        labels = [_label(writer, each.row.date, number) for number, each in enumerate(takes, 1)]
    xs = np.interp(places, (places[0], places[-1]), (_LEFT, _RIGHT)).round(1).tolist()
    scores = [each.comparison.score or 0 for each in takes]
    line = " ".join(f"{x},{_y(score)}" for x, score in zip(xs, scores, strict=True))
    marks = [*_axes(writer, marking), tag("polyline", points=line, fill="none", stroke=BLUE, stroke_width=2.5)]
    marks += [tag("circle", cx=x, cy=_y(s), r=4, fill=BLUE, stroke="#fff") for x, s in zip(xs, scores, strict=True)]
    marks += [_text(xs[at], _BOTTOM + 18, labels[at], FAINT) for at in _uncrowded(xs, _DATE_ROOM)]
    numbers = [marking.mark(score).number for score in scores]
    marks += [_text(xs[at], _y(scores[at]) - 9, numbers[at], INK, 600) for at in _uncrowded(xs, _SCORE_ROOM)]
    title = writer.say("Progress, as measured")
    chart = tag("svg", *marks, viewBox=f"0 0 {_WIDTH} {_BOTTOM + 44}", font_size=12, role="img", aria_label=title)
    rows: list[Sequence[object]] = [("date", "score")]
    rows += [(each.row.date, each.comparison.score) for each in takes]
    return [tag("h3", title), saveable(title, chart, rows, writer.language) if with_links else chart]


def _label(writer: Writer, date: str, number: int) -> str:
    return writer.day(day) if (day := day_of(date)) else date[:9] or writer.say("Take {number}", number=number)


def _axes(writer: Writer, marking: Marking) -> list[Markup]:
    def rule(score: float, colour: str, **more: object) -> Markup:
        return tag("line", x1=28, x2=_WIDTH, y1=_y(score), y2=_y(score), stroke=colour, **more)

    marks = [rule(score, RULE) for score in (0, 50, 100)]
    marks += [] if marking.hide_numbers else [_text(12, _y(score) + 4, score, FAINT) for score in (0, 50, 100)]
    dashes, y = {"stroke_dasharray": "4 3"}, _BOTTOM + 36
    key = tag("line", x1=28, x2=50, y1=y, y2=y, stroke=AMBER, **dashes)
    words = tag("text", writer.say("Pass mark"), x=56, y=y + 4, fill=FAINT)
    return [*marks, rule(marking.pass_mark, AMBER, **dashes), key, words]


def _uncrowded(xs: Sequence[float], room: float) -> list[int]:
    """Choose the places that have room for a label, from the latest back."""
    kept: list[int] = []
    for index in reversed(range(len(xs))):
        if not kept or xs[kept[-1]] - xs[index] >= room:
            kept.append(index)
    return kept


def _y(score: float) -> float:
    return round(_BOTTOM - (_BOTTOM - _TOP) * score / 100, 1)


def _text(x: float, y: float, text: object, colour: str, weight: int = 400) -> Markup:
    halo = {"stroke": "#fff", "stroke_width": 3, "paint_order": "stroke"}
    return tag("text", text, x=x, y=round(y, 1), text_anchor="middle", fill=colour, font_weight=weight, **halo)
