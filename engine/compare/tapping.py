"""Works out a beat from the teacher's taps."""

from dataclasses import dataclass, field

import numpy as np

from ..errors import Refusal
from .template import Beat

FEWEST_TAPS = 4
_LONGEST_GAP = 3.0
"""Seconds without a tap, after which the next one starts afresh."""
_SAME_RUN = 0.4
"""Seconds by which the playhead may stray from the clock. More means that it has looped or been moved."""


@dataclass
class Taps:
    """The latest run of taps. They are timed by a clock, since a slow laptop's playhead moves in jumps."""

    _times: list[float] = field(default_factory=list)
    _offsets: list[float] = field(default_factory=list)
    """The standard's seconds less the clock's, at each tap that was made while it played."""
    _speed: float = 1.0

    def tap(self, clock: float, playhead: float | None = None, speed: float = 1.0) -> None:
        """Add a tap, with the seconds into the standard if it is playing, and how fast that is."""
        if speed != self._speed or (self._times and clock * speed - self._times[-1] > _LONGEST_GAP):
            self.clear()
        self._times.append(clock * speed)
        self._speed = speed
        if playhead is not None:
            self._offsets.append(playhead - clock * speed)

    def clear(self) -> None:
        """Forget the taps."""
        self._times, self._offsets = [], []

    def beat(self, old: Beat | None = None) -> Beat:
        """Fit a steady beat, of which some may be missed or tapped twice. Without a playhead the `old` start stays."""
        gaps = np.diff(self._times)
        if len(self._times) < FEWEST_TAPS or not (usual := np.quantile(gaps, 0.5, method="lower")) > 0:
            raise Refusal("Tap at least {count} beats first.", count=FEWEST_TAPS)
        offsets, counts = np.array(self._offsets), np.r_[0, np.round(gaps / usual).cumsum()]
        period, start = np.polyfit(counts, np.subtract(self._times, self._times[0]), 1)
        first = old.first if old else 0.0
        if len(offsets):
            start += self._times[0] + np.median(offsets[np.abs(offsets - offsets[0]) < _SAME_RUN])
            first = round(float(start % period), 3)
        return Beat(round(float(60 / period), 1), first)
