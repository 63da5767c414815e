"""A team's video: the whole dance, its dearest cues again slowly, and a list of them to end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..film.lettering import Lettering
from ..film.look import BACKDROP, FAINT, HIGHLIGHT, INK
from ..film.shots import Sound
from ..film.team.floor import TeamFloor, best_view
from ..film.team.plan import TeamPlan
from ..film.team.strip import NAMES_SHARE, paint_strip
from ..messages import Message
from ..motion.group import Group
from ..motion.series import moving_mean
from ..studio.review.feedback import Feedback
from ..studio.review.marking import Marking
from ..teams.cues import MOST
from ..teams.result import MOST_REPLAYED, Cue, TeamComparison
from ..teams.words import STRIP_TITLE, key_to, plan_title, scores_of

if TYPE_CHECKING:
    from PIL.Image import Image

FPS = 30
_REPLAY_SECONDS, _SLOW, _LAST_SECONDS = 2.4, 0.5, 4
_IN_STEP = 0.15
"""Seconds within which a team must keep a steady pace through the standard, for its music to be played."""


@dataclass(frozen=True, eq=False)
class TeamLesson:
    """A judged team, as its page and its video show it."""

    title: str
    group: Group
    result: TeamComparison
    """With its cues as the teacher has left them."""
    feedback: Sequence[Feedback]
    """Each member's."""
    marking: Marking
    lettering: Lettering

    @cached_property
    def view(self) -> float:
        """The degrees round from which it is seen."""
        return best_view(self.group, self.result)

    @cached_property
    def floor(self) -> TeamFloor:
        return TeamFloor(self.group, self.result, self.view, self.lettering)

    def worst_frame(self, cue: Cue) -> int:
        """Find the frame in which a cue's fault shows best."""
        result, who = self.result, list(cue.who or range(len(self.group)))
        if cue.kind == "formation":
            sizes = result.off_mark[:, who]
        elif cue.kind in ("timing", "wave"):
            steps = [np.abs(np.gradient(self.group.members[each].positions, axis=0)) for each in who]
            sizes = np.abs(result.lags[:, who]) * np.nansum(steps, axis=(2, 3)).T
        else:
            found = [np.fmax.reduce(c.excess, axis=1) for each in who if (c := result.members[each].comparison)]
            sizes = np.transpose(found or [np.zeros(len(result.times))])
        middle, half = (cue.start + cue.end) / 2, (cue.end - cue.start) / 2
        off_middle = np.abs(result.times - middle)
        merit = moving_mean(np.nansum(sizes, axis=1), 3) - 1e-6 * off_middle
        return int(np.where(off_middle <= max(half, off_middle.min()), merit, -np.inf).argmax())

    def frames_round(self, frame: int, seconds: float) -> slice:
        """Return so many seconds of frames about one, as far as the take allows."""
        count = round(seconds * self.group.members[0].fps)
        first = max(min(frame - count // 2, len(self.result.times) - count), 0)
        return slice(first, min(first + count, len(self.result.times)))

    def company(self, cue: Cue, frame: int) -> list[int]:
        """List those whom a cue calls, and the two who stand nearest, against whom the fault shows."""
        places = self.result.paths[frame]
        apart = np.nan_to_num(np.linalg.norm(places[:, None] - places[list(cue.who)], axis=2), nan=np.inf)
        return np.argsort(apart.min(axis=1))[: len(cue.who) + 2].tolist() if cue.who else []


class _Passage(NamedTuple):
    frames: slice
    speed: float
    cue: Cue | None = None
    company: tuple[int, ...] = ()


class TeamVideo:
    """Draws a lesson's frames at `FPS`, in a landscape `size`."""

    def __init__(self, lesson: TeamLesson, size: tuple[int, int]) -> None:
        self._lesson, self._size, self._unit = lesson, size, size[1] / 720
        self._passages = [_Passage(slice(0, len(lesson.result.times)), 1)]
        for cue in lesson.result.cues[:MOST_REPLAYED]:
            frames = lesson.frames_round(worst := lesson.worst_frame(cue), _REPLAY_SECONDS)
            self._passages.append(_Passage(frames, _SLOW, cue, tuple(lesson.company(cue, worst))))

    def __len__(self) -> int:
        return sum(len(self._frames_of(each)) for each in self._passages) + _LAST_SECONDS * FPS

    def _frames_of(self, passage: _Passage) -> np.ndarray:
        step = passage.speed * self._lesson.group.members[0].fps / FPS
        return np.arange(passage.frames.start, passage.frames.stop - 0.5, step).round().astype(int)

    def sounds(self) -> list[Sound]:
        """Say where the standard's music goes with the dance, if the team kept steadily to it."""
        times, moments = self._lesson.result.times, self._lesson.result.moments
        if (danced := ~np.isnan(moments)).sum() < FPS:
            return []
        tempo, offset = np.polyfit(times := times[danced], moments[danced], 1)
        is_steady = 0.5 <= tempo <= 2 and np.median(np.abs(offset + tempo * times - moments[danced])) < _IN_STEP
        return [Sound(times[0], times[-1], offset + tempo * times[0], float(tempo))] if is_steady else []

    def _box(self, left: float, top: float, right: float, bottom: float) -> tuple[tuple[int, int], tuple[int, int]]:
        """Return a corner and a size, from shares of the width and from lines out of 720."""
        x0, x1, y0, y1 = (
            *(round(x * self._size[0]) for x in (left, right)),
            *(round(y * self._unit) for y in (top, bottom)),
        )
        return (x0, y0), (x1 - x0, y1 - y0)

    def _write(self, picture: "Image", text: str, x: float, y: float, size: float, colour: str, room: float) -> None:
        width, unit = self._size[0], self._unit
        self._lesson.lettering.write(picture, text, x * width, y * unit, size * unit, colour, room * width, size > 24)

    def _headed(self) -> "Image":
        from PIL import Image

        picture, lesson = Image.new("RGB", self._size, BACKDROP), self._lesson
        marks = [
            Message("{what} {mark}", what=what, mark=lesson.marking.mark(s).text)
            for what, s in scores_of(lesson.result)
        ]
        self._write(picture, lesson.title, 0.25, 27, 26, INK, 0.46)
        for index, mark in enumerate(reversed(marks)):
            self._write(picture, mark, 0.91 - 0.16 * index, 27, 22, FAINT, 0.15)
        return picture

    def pictures(self) -> Iterator["Image | None"]:
        """Yield each frame, or None for one that repeats the last."""
        from PIL import ImageDraw

        lesson, result, page = self._lesson, self._lesson.result, self._headed()
        floor_at, floor_size = self._box(0, 54, 1, 424)
        (plan_at, plan_size), (strip_at, strip_size) = (
            self._box(0.015, 526, 0.38, 708),
            self._box(0.39, 526, 0.985, 708),
        )
        plan = TeamPlan(result, lesson.view, plan_size, lesson.lettering)
        page.paste(paint_strip(result, lesson.group.dancers, strip_size, lesson.lettering), strip_at)
        self._write(page, plan_title(result), 0.197, 512, 16, FAINT, 0.36)
        self._write(page, STRIP_TITLE, 0.745, 512, 16, FAINT, 0.47)
        pages = {None: page} | {cue: self._captioned(page, cue) for cue in result.cues}
        # Or one cue that lasts throughout would hide all the others.
        briefest = sorted(result.cues, key=lambda each: each.end - each.start)
        for passage in self._passages:
            crops, last = (
                lesson.floor.crops(floor_size[0] / floor_size[1], passage.frames, passage.company, passage.cue),
                -1,
            )
            for frame in self._frames_of(passage).tolist():
                if frame == last:
                    yield None
                    continue
                last, time = frame, result.times[frame]
                cue = passage.cue or next((each for each in briefest if each.start <= time <= each.end), None)
                picture, crop = pages[cue].copy(), crops[frame - passage.frames.start]
                picture.paste(lesson.floor.paint(frame, crop, floor_size, passage.cue), floor_at)
                picture.paste(plan.paint(frame), plan_at)
                x = strip_at[0] + strip_size[0] * (NAMES_SHARE + (1 - NAMES_SHARE) * time / max(result.times[-1], 1e-6))
                ImageDraw.Draw(picture).line(
                    [x, strip_at[1], x, strip_at[1] + strip_size[1]], INK, round(2 * self._unit)
                )
                if passage.cue:
                    self._write(picture, Message("Half speed"), 0.07, 76, 18, FAINT, 0.12)
                    for key in key_to(passage.cue):
                        self._write(picture, key, 0.8, 76, 18, FAINT, 0.38)
                yield picture
        yield self._last()
        yield from [None] * (_LAST_SECONDS * FPS - 1)

    def _captioned(self, page: "Image", cue: Cue) -> "Image":
        picture = page.copy()
        self._write(picture, cue.called(self._lesson.group.dancers), 0.5, 448, 30, HIGHLIGHT, 0.96)
        self._write(picture, cue.measured, 0.5, 480, 19, FAINT, 0.96)
        return picture

    def _last(self) -> "Image":
        picture, cues = self._headed(), self._lesson.result.cues[:MOST]
        top = 360 - 42 * len(cues)
        if cues or self._lesson.result.is_faultless:
            self._write(picture, Message("To work on" if cues else "Nothing to correct"), 0.5, top, 40, INK, 0.9)
        else:
            self._write(picture, self._lesson.result.notes[0], 0.5, top, 24, INK, 0.94)
        for index, cue in enumerate(cues, 1):
            self._write(picture, cue.called(self._lesson.group.dancers), 0.5, top + 84 * index, 30, HIGHLIGHT, 0.94)
            self._write(picture, cue.measured, 0.5, top + 84 * index + 33, 19, FAINT, 0.94)
        return picture
