"""Draws the window's buttons, and screens that are only words and buttons."""

from collections.abc import Callable, Sequence

from ...engine.film.look import FAINT, INK
from ...engine.trials.view import GROUND
from ..scene.overlays.drawing import Box
from .canvas import Canvas, ClickTarget, contains

BACKDROP, CELL, LIT_CELL = "#11141b", GROUND, "#272e3c"
ACCENT, ON_ACCENT, DIM, ALARM = "#ffc857", "#1a1500", "#737c8e", "#ff9b8a"
OWN = "#6fe3b4"
_PLAIN_FILLS, _PRIMARY_FILLS = ("#333b4d", "#434d64"), (ACCENT, "#ffd985")
"""A button's colour, and its colour under the pointer."""

ButtonSpec = tuple[str, Callable[[], None]]


def button(
    canvas: Canvas,
    box: Box,
    label: str,
    click: Callable[[], None] | None,
    primary: bool = False,
    translate: bool = True,
) -> None:
    """Draw a button, which is greyed out if it has no `click`."""
    fill, ink = CELL, DIM
    if click:
        (usual, hovered), ink = (_PRIMARY_FILLS, ON_ACCENT) if primary else (_PLAIN_FILLS, INK)
        fill = hovered if contains(box, canvas.pointer) else usual
        canvas.targets.append(ClickTarget(label, box, click))
    canvas.box(box, fill)
    canvas.text(label, box.middle, (box.bottom + box.top) / 2, 18, ink, translate=translate)


def button_row(canvas: Canvas, top: float, buttons: Sequence[ButtonSpec]) -> None:
    """Draw a centred row of buttons. The last is the one that Enter presses."""
    left = canvas.width / 2 - 120 * len(buttons)
    for index, (label, click) in enumerate(buttons):
        box = Box(left + 240 * index + 10, top - 52, left + 240 * index + 230, top)
        button(canvas, box, label, click, primary=index == len(buttons) - 1)


def notice(
    canvas: Canvas, title: str, lines: Sequence[str], buttons: Sequence[ButtonSpec], colour: str = FAINT
) -> None:
    """Draw a screen of a title, some paragraphs and a row of buttons."""
    top = canvas.paragraph(title, canvas.height / 2 + 90 + 22 * len(lines), 38) - 22
    for line in lines:
        top = canvas.paragraph(line, top, 21, colour) - 12
    button_row(canvas, top - 26, buttons)
