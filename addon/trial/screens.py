"""Draws each of the participant's screens, and handles their clicks and keys. It needs no window."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from ...engine.classroom.languages import NAMES
from ...engine.film.look import FAINT, INK
from ...engine.messages import Message
from ...engine.trials.plan import REASON_ASPECTS, REASON_PARTS
from ...engine.trials.protocol import Protocol
from ...engine.trials.reveal import Reveal
from ...engine.trials.session import Screen, Session
from ..language import choose_language, current_language, translated
from ..scene.overlays.drawing import Box
from .canvas import HEIGHT, WIDTH, Canvas
from .controls import ALARM, BACKDROP, CELL, DIM, button, button_row, notice
from .round import LETTERS, draw_round

_REASON_LABELS = {
    **{"head": "Head", "shoulders": "Shoulders", "arms": "Arms", "hands": "Hands", "trunk": "Trunk"},
    **{"hips": "Hips", "knees": "Knees", "feet": "Feet", "whole body": "Whole body"},
    **{"shape": "Shape: angles and positions", "movement": "Movement: speed and timing"},
}
_VIEW_NOTES = {"mirror": "You see them as in a mirror.", "back": "You see them from behind."}
_PLAYS_NOTES = {1: "The figures are shown once, and then vanish.", 2: "The figures are shown twice, and then vanish."}
_TYPED_LINES = 4


@dataclass
class Screens:
    """A session's screens, with the window's size and the pointer's place."""

    session: Session
    size: tuple[int, int] = (WIDTH, HEIGHT)
    pointer: tuple[float, float] = (-1, -1)
    """Like `size`, it is in pixels."""
    closed: bool = False

    def draw(self) -> Canvas:
        """Draw the current screen."""
        session, scale = self.session, min(self.size[0] / WIDTH, self.size[1] / HEIGHT)
        (width, height), (x, y) = self.size, self.pointer
        canvas = Canvas(width / scale, height / scale, scale, (x / scale, y / scale))
        canvas.box(Box(0, 0, canvas.width, canvas.height), BACKDROP)
        if session.problem:
            buttons = [("Close", self._close), ("Try again", session.proceed)]
            notice(canvas, "Please call the researcher", [session.problem], buttons, ALARM)
        elif session.paused:
            lines = ["Every round that you have finished is saved.", "If you stop now, you can carry on another time."]
            notice(canvas, "Paused", lines, [("Stop for now", self._close), ("Carry on", self._resume)])
        elif session.screen == Screen.ROUND:
            draw_round(canvas, session)
        elif session.screen == Screen.WELCOME:
            title = Message("Welcome back, {name}" if session.index else "Welcome, {name}", name=session.name)
            notice(canvas, title, [*_instructions(session)], [("Start", session.proceed)])
            _draw_languages(canvas)
        elif session.screen == Screen.READY:
            lines = ["Time ran out. The picks that you had made are saved."] if session.seconds_left == 0 else []
            lines += ["This round begins when you press Start.", *_limits(session.plan.protocol)]
            notice(canvas, session.title, lines, [("Start", session.proceed)])
        elif session.screen == Screen.REASONS:
            _draw_reasons(canvas, session)
        else:
            lines = [] if isinstance(session, Reveal) else ["Your answers are saved. Please tell the researcher."]
            notice(canvas, "Thank you", lines, [("Close", self._close)])
        return canvas

    def click(self, right: bool = False) -> None:
        """Click whatever is under the pointer."""
        canvas = self.draw()
        if (target := canvas.target_at(canvas.pointer)) and (act := target.right_click if right else target.click):
            act()

    def press(self, key: str, typed: str = "", shift: bool = False) -> None:
        """Handle a key. `key` is Blender's name for it, and `typed` is the text that it gives."""
        session = self.session
        if key in ("RET", "NUMPAD_ENTER"):
            self._enter()
        elif session.problem or session.screen == Screen.THANKS:
            return
        elif key == "ESC" and session.screen == Screen.ROUND and session.state.enlarged is not None:
            session.enlarge(None)
        elif key == "ESC":
            session.paused = not session.paused
        elif self.is_typing:
            session.set_words(session.words[:-1] if key == "BACK_SPACE" else session.words + typed)
        elif session.screen == Screen.ROUND and not session.paused:
            on_letter = session.enlarge if shift else self._pick
            keys = {letter: partial(on_letter, place) for place, letter in enumerate(LETTERS)}
            if action := (keys | {"SPACE": session.replay, "BACK_SPACE": session.undo_pick}).get(key):
                action()

    @property
    def is_typing(self) -> bool:
        """Whether keys go into the participant's own words."""
        return self.session.screen == Screen.REASONS and not self.session.paused

    def _pick(self, place: int) -> None:
        if place != self.session.state.enlarged:
            self.session.enlarge(None)  # Or the pick would be made out of sight.
        self.session.pick(place)

    def _enter(self) -> None:
        if self.session.paused:
            self._resume()
        elif self.session.screen == Screen.THANKS:
            self._close()
        elif self.is_typing and not self.session.problem:
            self.session.set_words(f"{self.session.words} ")  # Someone who wants a new line has not finished.
        else:
            self.session.proceed()

    def _resume(self) -> None:
        self.session.paused = False

    def _close(self) -> None:
        self.closed = True


def _draw_languages(canvas: Canvas) -> None:
    for index, (language, name) in enumerate(NAMES.items()):
        left = canvas.width - 16 - 130 * (len(NAMES) - index)
        box = Box(left + 10, canvas.height - 60, left + 130, canvas.height - 16)
        button(canvas, box, name, partial(choose_language, language), language == current_language(), translate=False)


def _limits(protocol: Protocol) -> Iterator[str]:
    if protocol.time_limit:
        yield Message("You have {number} seconds for each round.", number=protocol.time_limit)
    if plays := protocol.plays:
        yield _PLAYS_NOTES.get(plays, Message("The figures are shown {number} times, and then vanish.", number=plays))


def _instructions(session: Session) -> Iterator[str]:
    protocol, figures, ranks = session.plan.protocol, len(session.state.figures), len(session.state.picks)
    if isinstance(session, Reveal):
        yield "You will now see which figure was you in each round."
        return
    if not figures:
        yield "One last question is left."
        return
    yield Message("You will see {number} figures, and one of them is you.", number=figures)
    yield "All have the same body, and they change places in every round."
    if protocol.view in _VIEW_NOTES:
        yield _VIEW_NOTES[protocol.view]
    if "still" in protocol.conditions:
        yield "Some rounds show still poses."
    several = Message("Pick the {number} that are most like you, the closest first.", number=ranks)
    yield several if ranks > 1 else "Pick the one most like you."
    yield from _limits(protocol)
    yield _rounds_ahead(session)
    yield "Press Esc at any time to pause or stop."


def _rounds_ahead(session: Session) -> str:
    total, practice = session.scored_rounds, session.plan.protocol.practice
    if session.index:
        return Message("You go on from round {number} of {total}.", number=session.round_number, total=total)
    if total == 1:
        return "There is one round, after one for practice." if practice else "There is one round."
    if practice:
        return Message("There are {total} rounds, after one for practice.", total=total)
    return Message("There are {total} rounds.", total=total)


def _draw_reasons(canvas: Canvas, session: Session) -> None:
    left, top = canvas.width / 2 - 440, canvas.height / 2 + 320
    top = canvas.paragraph("What did you judge by?", top, 34)
    top = canvas.paragraph("Click all that you used.", top, 19, FAINT) - 10
    for heading, reasons, columns in (("Parts of the body", REASON_PARTS, 5), ("What about them", REASON_ASPECTS, 2)):
        canvas.text(heading, left, top - 16, 18, FAINT, anchor=0)
        width, top = 890 / columns, top - 36
        for index, reason in enumerate(reasons):
            x, y = left + width * (index % columns), top - 54 * (index // columns)
            label, chosen = _REASON_LABELS[reason], reason in session.judged_by
            button(canvas, Box(x, y - 44, x + width - 10, y), label, partial(session.toggle_reason, reason), chosen)
        top -= 54 * math.ceil(len(reasons) / columns) + 6
    canvas.text("In your own words, if you like", left, top - 16, 18, FAINT, anchor=0)
    field = Box(left, top - 36 - 26 * _TYPED_LINES - 16, left + 880, top - 36)
    canvas.box(field, CELL)
    lines = canvas.wrapped(f"{session.words}|", 18, field.width - 24)[-_TYPED_LINES:]
    for index, line in enumerate(lines if session.words else [f"| {translated('Just start typing')}"]):
        ink = INK if session.words else DIM
        canvas.text(line, left + 12, field.top - 21 - 26 * index, 18, ink, anchor=0, translate=False)
    button_row(canvas, field.bottom - 26, [("Finish", session.proceed)])
