"""The look of the stage's buttons, and of a screen that is only words and buttons."""

from collections.abc import Callable, Sequence

from ..scene.overlays.drawing import FAINT, INK, Box
from .picture import Picture, Target, holds

BACKDROP, CELL, LIT_CELL = "#11141b", "#1d222d", "#272e3c"
ACCENT, ON_ACCENT, DIM, ALARM = "#ffc857", "#1a1500", "#737c8e", "#ff9b8a"
_FILLS = {False: ("#333b4d", "#434d64"), True: (ACCENT, "#ffd985")}

Choice = tuple[str, Callable[[], None]]


def button(picture: Picture, box: Box, label: str, click: Callable[[], None] | None, strong: bool = False) -> None:
    """Without `click` it is greyed out."""
    picture.box(box, _FILLS[strong][holds(box, picture.pointer)] if click else CELL)
    ink = DIM if not click else ON_ACCENT if strong else INK
    picture.text(label, box.middle, (box.bottom + box.top) / 2, 18, ink)
    if click:
        picture.targets.append(Target(label, box, click))


def button_row(picture: Picture, top: float, choices: Sequence[Choice]) -> None:
    """Centred. The last is the one that Enter presses."""
    left = picture.width / 2 - 120 * len(choices)
    for index, (label, click) in enumerate(choices):
        box = Box(left + 240 * index + 10, top - 52, left + 240 * index + 230, top)
        button(picture, box, label, click, strong=index == len(choices) - 1)


def notice(picture: Picture, title: str, lines: Sequence[str], choices: Sequence[Choice], colour: str = FAINT) -> None:
    top = picture.paragraph(title, picture.height / 2 + 90 + 22 * len(lines), 38) - 22
    for line in lines:
        top = picture.paragraph(line, top, 21, colour) - 12
    button_row(picture, top - 26, choices)
