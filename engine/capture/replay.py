"""Plays a recording at its own speed in the sensor's place."""

import math
import time
from collections.abc import Iterator, Sequence

import numpy as np

from ..motion.take import DEFAULT_FPS, Take
from .frames import INFERRED, LOST, TICKS_PER_SECOND, TRACKED, Body, Frame, swap_axes

_SENSOR_POSITION = np.array([0, -2.8, 0.9])
"""Where a sensor would have stood, in metres."""
_FLOOR = (0.0, 1.0, 0.0, float(_SENSOR_POSITION[2]))
_TRACKED_CONFIDENCE = 0.75


class Replay:
    """A `Sensor` that plays takes which share a clock, the main performer's first.

    Everybody holds their first pose until the cue.
    """

    replayed = True

    def __init__(self, takes: Sequence[Take]) -> None:
        takes[0].require_analysable()
        self._takes, self._opened, self._cue = takes, time.time(), math.inf
        self._schedule = self._due_frames()
        self._next: tuple[float, int] | None = None

    def _due_frames(self) -> Iterator[tuple[float, int]]:
        """Yield the time at which each frame is due, and its index in the recording."""
        times, first = self._takes[0].times, int(self._takes[0].confidence.any(axis=1).argmax())
        due = self._opened
        while due < self._cue - 1e-3:
            yield due, first
            due += 1 / DEFAULT_FPS
        start = max(due, self._cue)
        for index in range(first, len(times)):
            yield start + float(times[index] - times[first]), index

    def read(self) -> list[Frame]:
        frames: list[Frame] = []
        while upcoming := self._next or next(self._schedule, None):
            self._next, wait = upcoming, upcoming[0] - time.time()
            if wait > 0 and frames:
                break
            time.sleep(max(wait, 0))
            frames.append(self._frame(*upcoming))
            self._next = None
            if self._cue == math.inf:  # The recorder may cue on seeing this frame, so the next is not planned yet.
                break
        return frames

    def _frame(self, due: float, index: int) -> Frame:
        present = [(number, take) for number, take in enumerate(self._takes, 1) if take.confidence[index].any()]
        bodies = tuple(_body(number, take, index) for number, take in present)
        return Frame(round((due - self._opened) * TICKS_PER_SECOND), due, bodies, _FLOOR)

    def cue(self, start: float) -> None:
        self._cue = start

    def close(self) -> None:
        self._schedule, self._next = iter(()), None


def _body(number: int, take: Take, index: int) -> Body:
    confidence = take.confidence[index]
    states = np.where(confidence > _TRACKED_CONFIDENCE, TRACKED, np.where(confidence > 0, INFERRED, LOST))
    left, right = (0, 0) if take.hand_states is None else (int(s) + 1 if s else 0 for s in take.hand_states[index])
    return Body(number, swap_axes(take.positions[index] - _SENSOR_POSITION), states, (left, right))
