"""The screen of a round. Letters label the places, which never move; nothing labels a dancer."""

import math
from functools import partial
from string import ascii_uppercase

import numpy as np

from ...engine.trials.plan import PRACTICE
from ...engine.trials.session import Session
from ..scene.overlays.drawing import FAINT, INK, Box
from .controls import ACCENT, ALARM, CELL, DIM, LIT_CELL, ON_ACCENT, button
from .figures import cell_shape, draw_figures
from .picture import Picture, Target, holds, inset

LETTERS = ascii_uppercase
_MARGIN, _GAP, _HEADER, _FOOTER = 16, 4, 58, 66


def ordinal(number: int) -> str:
    return f"{number}{'th' if 10 < number < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"


def grid(count: int, room: Box, shape: tuple[float, float]) -> list[Box]:
    """Across and then down. The columns suit a wide screen and depend on nothing else, so a place means the same
    on every computer."""

    def size(columns: int) -> float:
        rows = math.ceil(count / columns)
        return min(16 / columns / shape[0], 7.6 / rows / shape[1]) * (count / (rows * columns)) ** 0.5

    columns = max(range(1, count + 1), key=size)
    width, height = room.width / columns, room.height / math.ceil(count / columns)
    corners = ((room.left + width * (i % columns), room.top - height * (i // columns)) for i in range(count))
    return [inset(Box(left, top - height, left + width, top), _GAP) for left, top in corners]


def draw_round(picture: Picture, sitting: Session) -> None:
    attempt = sitting.attempt
    room = Box(_MARGIN - _GAP, _FOOTER, picture.width - _MARGIN + _GAP, picture.height - _HEADER)
    cells = dict(enumerate(grid(len(attempt.figures), room, cell_shape(sitting.plan))))
    if attempt.enlarged is not None:
        half = min(room.width, room.height * 1.3) / 2
        cells = {attempt.enlarged: inset(Box(room.middle - half, room.bottom, room.middle + half, room.top), _GAP)}
    for place, cell in cells.items():
        _draw_cell(picture, sitting, place, cell)
    if (frame := sitting.frame) is not None:
        figures, boxes = [attempt.figures[place] for place in cells], [inset(cell, 3) for cell in cells.values()]
        draw_figures(picture, figures, boxes, frame, sitting.plan, sitting.condition == "upside-down")
    _draw_header(picture, sitting)
    _draw_footer(picture, sitting)


def _draw_cell(picture: Picture, sitting: Session, place: int, cell: Box) -> None:
    picks, enlarge = sitting.attempt.picks, partial(sitting.enlarge, place)
    if place in picks:
        picture.box(cell, ACCENT)
    picture.box(inset(cell, 3 * (place in picks)), LIT_CELL if holds(cell, picture.pointer) else CELL)
    picture.text(LETTERS[place], cell.left + 20, cell.top - 20, 18, FAINT)
    picture.targets.append(Target(LETTERS[place], cell, partial(sitting.pick, place), enlarge))
    if place in picks:
        badge = Box(cell.left, cell.bottom, cell.left + 64, cell.bottom + 30)
        picture.box(badge, ACCENT)
        picture.text(ordinal(picks.index(place) + 1), badge.middle, badge.bottom + 15, 19, ON_ACCENT)

    corner = Box(cell.right - 40, cell.top - 40, cell.right, cell.top)
    lens, colour = np.array([corner.middle - 2, corner.top - 18]), INK if holds(corner, picture.pointer) else DIM
    angles = np.linspace(0, 2 * np.pi, 13)
    rim = lens + 7.5 * np.c_[np.cos(angles), np.sin(angles)]
    strokes = np.array([[(5.5, -5.5), (11, -11)], [(-3.5, 0), (3.5, 0)], [(0, -3.5), (0, 3.5)]])
    strokes = lens + strokes[: 3 if sitting.attempt.enlarged is None else 2]
    picture.lines(np.r_[rim[:-1], strokes[:, 0]], np.r_[rim[1:], strokes[:, 1]], 1.6, colour)
    picture.targets.append(Target(f"Enlarge {LETTERS[place]}", corner, enlarge, enlarge))


def _draw_header(picture: Picture, sitting: Session) -> None:
    picks, y = sitting.attempt.picks, picture.height - _HEADER / 2 - 2
    if None not in picks:
        asked = "Press Next, or click a pick to take it back."
    elif sitting.condition == PRACTICE:
        asked = f"These dancers are made up. Pick any figure as your {ordinal(picks.index(None) + 1)} choice."
    elif rank := picks.index(None):
        asked = f"Which is your {ordinal(rank + 1)} choice?"
    else:
        asked = f"Which figure {'looks' if sitting.condition == 'still' else 'moves'} most like you?"
    picture.text(sitting.title, _MARGIN, y, 18, FAINT, anchor=0)
    picture.text(asked, picture.width / 2, y, 24)
    if (left := sitting.seconds_left) is not None:
        picture.text(
            f"{math.ceil(left)} s left", picture.width - _MARGIN, y, 20, ALARM if left <= 5 else FAINT, anchor=1
        )


def _draw_footer(picture: Picture, sitting: Session) -> None:
    enlarged = sitting.attempt.enlarged is not None
    hint = "Click the figure to pick it.   Esc: show all" if enlarged else _hint(sitting)
    picture.text(hint, _MARGIN, _FOOTER / 2, 16, FAINT, anchor=0)
    buttons = [("Next (Enter)", sitting.proceed if sitting.can_proceed else None)]
    buttons += [("Replay (Space)", sitting.replay)] * sitting.can_replay
    buttons += [("Show all", partial(sitting.enlarge, None))] * enlarged
    for index, (label, click) in enumerate(buttons):
        right = picture.width - _MARGIN - 170 * index
        button(picture, Box(right - 160, 12, right, _FOOTER - 10), label, click, strong=not index)


def _hint(sitting: Session) -> str:
    if sitting.has_played_out:
        return "The figures will not be shown again. Pick by where they were."
    return (
        "Click or type a letter: pick      Again: take back      Right-click or Shift+letter: enlarge      Esc: pause"
    )
