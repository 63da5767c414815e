"""Draws the screen of a round. Letters label the places, which never move; nothing labels a dancer."""

import math
from functools import partial
from string import ascii_uppercase

import numpy as np

from ...engine.film.look import FAINT, INK
from ...engine.messages import Message
from ...engine.trials.plan import PRACTICE
from ...engine.trials.session import Session
from ...engine.trials.view import cell_size, grid_columns
from ..scene.overlays.drawing import Box
from .canvas import Canvas, ClickTarget, contains, inset
from .controls import ACCENT, ALARM, CELL, DIM, LIT_CELL, ON_ACCENT, OWN, button
from .figures import draw_figures

LETTERS = ascii_uppercase
_MARGIN, _GAP, _HEADER, _FOOTER = 16, 4, 58, 66
_KEYS_HINT = (
    "Click or type a letter: pick      Again: take back      Right-click or Shift+letter: enlarge      Esc: pause"
)


def ordinal(number: int) -> str:
    """Word a rank, as in "2nd"."""
    last_digit = 0 if 10 < number < 14 else number % 10
    return Message({1: "{number}st", 2: "{number}nd", 3: "{number}rd"}.get(last_digit, "{number}th"), number=number)


def grid(count: int, area: Box, figure_size: tuple[float, float]) -> list[Box]:
    """Divide an area into cells, across and then down."""
    columns = grid_columns(count, figure_size)
    width, height = area.width / columns, area.height / math.ceil(count / columns)
    corners = ((area.left + width * (i % columns), area.top - height * (i // columns)) for i in range(count))
    return [inset(Box(left, top - height, left + width, top), _GAP) for left, top in corners]


def draw_round(canvas: Canvas, session: Session) -> None:
    """Draw the figures in their cells, or the one that is enlarged, with the question and the buttons."""
    state = session.state
    area = Box(_MARGIN - _GAP, _FOOTER, canvas.width - _MARGIN + _GAP, canvas.height - _HEADER)
    cells = dict(enumerate(grid(len(state.figures), area, cell_size(session.plan))))
    if state.enlarged is not None:
        half = min(area.width, area.height * 1.3) / 2
        cells = {state.enlarged: inset(Box(area.middle - half, area.bottom, area.middle + half, area.top), _GAP)}
    for place, cell in cells.items():
        _draw_cell(canvas, session, place, cell)
    if (frame := session.frame) is not None:
        figures, boxes = [state.figures[place] for place in cells], [inset(cell, 3) for cell in cells.values()]
        draw_figures(canvas, figures, boxes, frame, session.plan, session.condition == "upside-down")
    _draw_header(canvas, session)
    _draw_footer(canvas, session)


def _draw_cell(canvas: Canvas, session: Session, place: int, cell: Box) -> None:
    picks, enlarge = session.state.picks, partial(session.enlarge, place)
    if edge := OWN if place == session.own_place else ACCENT if place in picks else "":
        canvas.box(cell, edge)
    canvas.box(inset(cell, 3) if edge else cell, LIT_CELL if contains(cell, canvas.pointer) else CELL)
    canvas.text(LETTERS[place], cell.left + 20, cell.top - 20, 18, FAINT)
    canvas.targets.append(ClickTarget(LETTERS[place], cell, partial(session.pick, place), enlarge))
    if place in picks:
        badge = Box(cell.left, cell.bottom, cell.left + 64, cell.bottom + 30)
        canvas.box(badge, ACCENT)
        canvas.text(ordinal(picks.index(place) + 1), badge.middle, badge.bottom + 15, 19, ON_ACCENT)
    if place == session.own_place:
        badge = Box(cell.right - 84, cell.bottom, cell.right, cell.bottom + 30)
        canvas.box(badge, OWN)
        canvas.text("You", badge.middle, badge.bottom + 15, 19, ON_ACCENT)

    corner = Box(cell.right - 40, cell.top - 40, cell.right, cell.top)
    lens, colour = np.array([corner.middle - 2, corner.top - 18]), INK if contains(corner, canvas.pointer) else DIM
    angles = np.linspace(0, 2 * np.pi, 13)
    rim = lens + 7.5 * np.c_[np.cos(angles), np.sin(angles)]
    strokes = np.array([[(5.5, -5.5), (11, -11)], [(-3.5, 0), (3.5, 0)], [(0, -3.5), (0, 3.5)]])
    strokes = lens + strokes[: 3 if session.state.enlarged is None else 2]
    canvas.lines(np.r_[rim[:-1], strokes[:, 0]], np.r_[rim[1:], strokes[:, 1]], 1.6, colour)
    canvas.targets.append(ClickTarget(f"Enlarge {LETTERS[place]}", corner, enlarge, enlarge))


def _draw_header(canvas: Canvas, session: Session) -> None:
    y = canvas.height - _HEADER / 2 - 2
    canvas.text(session.title, _MARGIN, y, 18, FAINT, anchor=0)
    canvas.text(_question(session), canvas.width / 2, y, 24)
    if (left := session.seconds_left) is not None:
        countdown = Message("{number} s left", number=math.ceil(left))
        canvas.text(countdown, canvas.width - _MARGIN, y, 20, ALARM if left <= 5 else FAINT, anchor=1)


def _question(session: Session) -> str:
    if (own := session.own_place) is not None:
        if own not in session.state.picks:
            return Message("You were {letter}.", letter=LETTERS[own])
        choice = ordinal(session.state.picks.index(own) + 1)
        return Message("You were {letter}, which was your {rank} choice.", letter=LETTERS[own], rank=choice)
    if None not in session.state.picks:
        return "Press Next, or click a pick to take it back."
    rank = session.state.picks.index(None) + 1
    if session.condition == PRACTICE:
        return Message("These dancers are made up. Pick any figure as your {rank} choice.", rank=ordinal(rank))
    if rank > 1:
        return Message("Which is your {rank} choice?", rank=ordinal(rank))
    return "Which figure looks most like you?" if session.condition == "still" else "Which figure moves most like you?"


def _draw_footer(canvas: Canvas, session: Session) -> None:
    hint = "The figures will not be shown again. Pick by where they were." if session.has_played_out else _KEYS_HINT
    buttons = [("Next (Enter)", session.proceed if session.can_proceed else None)]
    if session.can_replay:
        buttons.append(("Replay (Space)", session.replay))
    if session.state.enlarged is not None:
        hint = "Click the figure to pick it.   Esc: show all"
        buttons.append(("Show all", partial(session.enlarge, None)))
    if session.own_place is not None:
        hint = "Please keep this to yourself until everyone has taken part."
    canvas.text(hint, _MARGIN, _FOOTER / 2, 16, FAINT, anchor=0)
    for index, (label, click) in enumerate(buttons):
        right = canvas.width - _MARGIN - 170 * index
        button(canvas, Box(right - 160, 12, right, _FOOTER - 10), label, click, primary=not index)
