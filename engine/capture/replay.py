"""Plays a recording at its own speed in the sensor's place."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..messages import Message
from ..motion.cleaning.levelling import UP
from ..motion.take import DEFAULT_FPS, Take
from .frames import TICKS_PER_SECOND, Body, Frame, SensorTraits

_SENSOR_POSITION = np.array([0, -2.8, 0.9])
"""Where a sensor would have stood, in metres."""
_MOST_AT_ONCE = 90
"""Frames in one read, which bounds the memory however far behind the reader is."""


class Playback:
    """A `Sensor` that gives each frame at its time. From when it is cued until the cue, it repeats the latest one."""

    def __init__(self, frames: Iterable[tuple[float, Frame]], one_camera: bool) -> None:
        self.traits = SensorTraits(Message("The recording"), one_camera=one_camera, replayed=True)
        self._opened, self._schedule = time.time(), self._due_frames(frames)
        self._cue: float | None = None
        self._next: tuple[float, Frame] | None = None

    def _due_frames(self, frames: Iterable[tuple[float, Frame]]) -> Iterator[tuple[float, Frame]]:
        """Turn each frame's seconds in the recording into the time at which it is due."""
        start = -np.inf
        for seconds, frame in frames:
            if self._cue is None:
                start = max(start, time.time() - seconds)  # Nothing is recorded yet, so it waits for a slow reader.
                yield (due := start + seconds), frame
                if self._cue is None:
                    continue
                while (due := due + 1 / DEFAULT_FPS) < self._cue - 1e-3:
                    yield due, frame
                start = max(due, self._cue) - seconds
            yield start + seconds, frame

    def read(self) -> list[Frame]:
        frames: list[Frame] = []
        while len(frames) < _MOST_AT_ONCE and (upcoming := self._next or next(self._schedule, None)):
            self._next, (due, frame) = upcoming, upcoming
            if (wait := due - time.time()) > 0 and frames:
                break
            time.sleep(max(wait, 0))
            frames.append(replace(frame, ticks=round((due - self._opened) * TICKS_PER_SECOND), arrived=due))
            self._next = None
            if self._cue is None:  # The recorder may cue on seeing this frame, so the next is not planned yet.
                break
        return frames

    def cue(self, start: float) -> None:
        self._cue = start

    def close(self) -> None:
        self._schedule, self._next = iter(()), None


class Replay(Playback):
    """Plays takes which share a clock, the main performer's first, from the frame in which that one appears."""

    def __init__(self, takes: Sequence[Take]) -> None:
        (main := takes[0]).require_analysable()
        indices = range(int(main.confidence.any(axis=1).argmax()), len(main))
        super().__init__(((float(main.times[index]), _frame(takes, index)) for index in indices), main.one_camera)


def _frame(takes: Sequence[Take], index: int) -> Frame:
    bodies = (_body(number, take, index) for number, take in enumerate(takes, 1) if take.confidence[index].any())
    return Frame(0, 0, tuple(bodies), UP, float(_SENSOR_POSITION[2]))


def _body(number: int, take: Take, index: int) -> Body:
    left, right = (0, 0) if take.hand_states is None else (int(s) + 1 if s else 0 for s in take.hand_states[index])
    return Body(number, take.positions[index] - _SENSOR_POSITION, take.confidence[index], (left, right))
