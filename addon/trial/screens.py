"""The participant's stage: each screen, and what each click and key does. It needs no window."""

from dataclasses import dataclass
from functools import partial

from ...engine.trials.plan import CUES, PARTS
from ...engine.trials.session import Screen, Session
from ..language import translated
from ..scene.overlays.drawing import FAINT, INK, Box
from .controls import ALARM, BACKDROP, CELL, DIM, button, button_row, notice
from .picture import HEIGHT, WIDTH, Picture
from .round import LETTERS, draw_round

_CUE_LABELS = {"shape": "Shape: angles and positions", "movement": "Movement: speed and timing"}
_SEEN = {"mirror": " You see them as in a mirror.", "back": " You see them from behind."}
_TYPED_LINES = 4


@dataclass
class Screens:
    sitting: Session
    size: tuple[int, int] = (WIDTH, HEIGHT)
    pointer: tuple[float, float] = (-1, -1)
    """Both in pixels."""
    closed: bool = False

    def picture(self) -> Picture:
        sitting, scale = self.sitting, min(self.size[0] / WIDTH, self.size[1] / HEIGHT)
        (width, height), (x, y) = self.size, self.pointer
        picture = Picture(width / scale, height / scale, scale, (x / scale, y / scale))
        picture.box(Box(0, 0, picture.width, picture.height), BACKDROP)
        if sitting.problem:
            choices = [("Close", self._close), ("Try again", sitting.proceed)]
            notice(picture, "Please call the researcher", [sitting.problem], choices, ALARM)
        elif sitting.paused:
            lines = ["Every round that you have finished is saved.", "If you stop now, you can carry on another time."]
            notice(picture, "Paused", lines, [("Stop for now", self._close), ("Carry on", self._resume)])
        elif sitting.screen == Screen.ROUND:
            draw_round(picture, sitting)
        elif sitting.screen == Screen.WELCOME:
            self._welcome(picture)
        elif sitting.screen == Screen.READY:
            lines = ["Time ran out. The picks that you had made are saved."] * (sitting.seconds_left == 0)
            lines += ["This round begins when you press Start.", *self._limits()]
            notice(picture, sitting.title, lines, [("Start", sitting.proceed)])
        elif sitting.screen == Screen.REASONS:
            self._reasons(picture)
        else:
            notice(
                picture, "Thank you", ["Your answers are saved. Please tell the researcher."], [("Close", self._close)]
            )
        return picture

    def click(self, right: bool = False) -> None:
        picture = self.picture()
        if (target := picture.target_at(picture.pointer)) and (act := target.right_click if right else target.click):
            act()

    def press(self, key: str, typed: str = "", shift: bool = False) -> None:
        """`key` is Blender's name for it, and `typed` is the text that it gives."""
        sitting = self.sitting
        if key in ("RET", "NUMPAD_ENTER"):
            self._enter()
        elif sitting.problem or sitting.screen == Screen.THANKS:
            return
        elif key == "ESC" and sitting.screen == Screen.ROUND and sitting.attempt.enlarged is not None:
            sitting.enlarge(None)
        elif key == "ESC":
            sitting.paused = not sitting.paused
        elif self.is_typing:
            sitting.write(sitting.words[:-1] if key == "BACK_SPACE" else sitting.words + typed)
        elif sitting.screen == Screen.ROUND and not sitting.paused:
            keys = {
                letter: partial(sitting.enlarge if shift else self._pick, LETTERS.index(letter)) for letter in LETTERS
            }
            if act := (keys | {"SPACE": sitting.replay, "BACK_SPACE": sitting.take_back}).get(key):
                act()

    @property
    def is_typing(self) -> bool:
        return self.sitting.screen == Screen.REASONS and not self.sitting.paused

    def _pick(self, place: int) -> None:
        if place != self.sitting.attempt.enlarged:
            self.sitting.enlarge(None)  # Or the pick would be made out of sight.
        self.sitting.pick(place)

    def _enter(self) -> None:
        if self.sitting.paused:
            self._resume()
        elif self.sitting.screen == Screen.THANKS:
            self._close()
        elif self.is_typing and not self.sitting.problem:
            self.sitting.write(f"{self.sitting.words} ")  # Someone who wants a new line has not finished.
        else:
            self.sitting.proceed()

    def _resume(self) -> None:
        self.sitting.paused = False

    def _close(self) -> None:
        self.closed = True

    def _limits(self) -> list[str]:
        protocol = self.sitting.plan.protocol
        plays = {1: "once", 2: "twice"}.get(protocol.plays, f"{protocol.plays} times")
        limits = [f"You have {protocol.time_limit} seconds for each round."] * bool(protocol.time_limit)
        limits += [f"The figures are shown {plays}, and then vanish."] * bool(protocol.plays)
        return [" ".join(limits)] * bool(limits)

    def _welcome(self, picture: Picture) -> None:
        sitting, protocol = self.sitting, self.sitting.plan.protocol
        figures, ranks = len(sitting.attempt.figures), len(sitting.attempt.picks)
        task = (
            f"Pick the {ranks} that are most like you, the closest first."
            if ranks > 1
            else "Pick the one most like you."
        )
        rounds = len(sitting.rounds) - protocol.practice
        extent = f"There are {rounds} rounds" if rounds > 1 else "There is one round"
        extent += ", after one for practice." if protocol.practice else "."
        lines = [
            f"You will see {figures} figures, and one of them is you.",
            f"All have the same body, and they change places in every round.{_SEEN.get(protocol.view, '')}",
            task,
            *self._limits(),
            f"You go on from {sitting.title.lower()}." if sitting.index and figures else extent,
            "Press Esc at any time to pause or stop.",
        ]
        title = f"Welcome{' back' * bool(sitting.index)}, {sitting.plan.dancers[sitting.code].name}"
        notice(picture, title, lines if figures else ["One last question is left."], [("Start", sitting.proceed)])

    def _reasons(self, picture: Picture) -> None:
        sitting, left, top = self.sitting, picture.width / 2 - 440, picture.height / 2 + 320
        top = picture.paragraph("What did you judge by?", top, 34)
        top = picture.paragraph("Click all that you used.", top, 19, FAINT) - 10
        for heading, reasons, columns in (("Parts of the body", PARTS, 5), ("What about them", CUES, 2)):
            picture.text(heading, left, top - 16, 18, FAINT, anchor=0)
            width, top = 890 / columns, top - 36
            for index, reason in enumerate(reasons):
                x, y = left + width * (index % columns), top - 54 * (index // columns)
                label, chosen = _CUE_LABELS.get(reason, reason.capitalize()), reason in sitting.judged_by
                button(picture, Box(x, y - 44, x + width - 10, y), label, partial(sitting.toggle, reason), chosen)
            top -= 54 * -(-len(reasons) // columns) + 6
        picture.text("In your own words, if you like", left, top - 16, 18, FAINT, anchor=0)
        field = Box(left, top - 36 - 26 * _TYPED_LINES - 16, left + 880, top - 36)
        picture.box(field, CELL)
        lines = picture.wrapped(f"{sitting.words}|", 18, field.width - 24)[-_TYPED_LINES:]
        for index, line in enumerate(lines if sitting.words else [f"| {translated('Just start typing')}"]):
            ink = INK if sitting.words else DIM
            picture.text(line, left + 12, field.top - 21 - 26 * index, 18, ink, anchor=0, translate=False)
        button_row(picture, field.bottom - 26, [("Finish", sitting.proceed)])
