"""How early or late an aligned take is."""

import numpy as np

from ..motion.series import length, moving_mean
from .alignment import Alignment
from .differences import trusted_mean
from .poses import RATE, Poses

_SLOWEST = 0.008
"""Radians a frame, as a mean over the segments: about twice a sensor's jitter."""
_HELD = 0.25
_NEAR_PACE = 0.15
_MOST_POINTS = 120
_ON_TIME = 4
"""Frames within which a moment counts as fitting a steady pace."""


def timing(standard: Poses, alignment: Alignment, start: float | None = None) -> tuple[np.ndarray, np.ndarray, float]:
    """Seconds late at each frame, how clearly each frame shows it (0 to 1), and the time taken against the standard's.

    Lateness counts from the dancer's own steady pace, which is fitted to each pass. Where the take's `start` on the
    standard's clock is known, in seconds, the first pass counts from that instead.
    """
    clarity, effort = _clarity(standard), alignment.effort()
    lags, clear = np.zeros((2, len(effort)))
    paces: list[float] = []
    for first, last in alignment.passes:
        moments, frames = alignment.moments[first:last], np.arange(first, last)
        clear[first:last] = np.interp(moments, np.arange(len(standard)), clarity) * (effort[first:last] > _HELD) + 1e-3
        pace, offset = _steady_line(moments, frames, (clear * effort)[first:last])
        expected = moments - start * RATE if start is not None and not paces else offset + pace * moments
        lags[first:last] = trusted_mean(frames - expected, clear[first:last], 4) / RATE
        paces.append(np.log(pace))
    return lags, clear, float(np.exp(np.average(paces, weights=np.diff(alignment.passes).ravel())))


def _clarity(standard: Poses) -> np.ndarray:
    """In a held pose there is no telling early from late."""
    speed = length(np.gradient(moving_mean(standard.directions, 2), axis=0)).mean(axis=1)
    speed += np.abs(np.gradient(moving_mean(standard.heading, 4))) / 2
    return np.clip(speed / max(np.percentile(speed, 60), _SLOWEST), 0, 1) ** 2


def _steady_line(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Slope and offset by medians, so that one late phrase shows as late and does not tilt the line."""
    picks = np.unique(np.searchsorted(np.cumsum(weights) / weights.sum(), np.linspace(0.02, 0.98, _MOST_POINTS)))
    x, y = x[picks], y[picks]
    across, up = x[:, None] - x, y[:, None] - y
    slopes = np.divide(up, across, out=np.ones(across.shape), where=np.abs(across) > 1e-6)
    fitted = float(np.clip(np.median(np.median(slopes, axis=1)), 0.1, 10))
    # Where two readings fit about equally, the dancer kept the standard's pace, and started on time.
    early = np.linspace(1.6, 0.4, len(x))
    lines = []
    for slope, doubt in [(fitted, 1.25)] + [(1.0, 1.0)] * bool(abs(np.log(fitted)) < _NEAR_PACE):
        offsets = y - slope * x
        misfit = np.minimum(np.abs(offsets[:, None] - offsets), _ON_TIME) @ early
        lines.append((misfit.min() * doubt, slope, float(offsets[misfit.argmin()])))
    return min(lines)[1:]
