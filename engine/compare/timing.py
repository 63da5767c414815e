"""Measures how early or late an aligned take is."""

import numpy as np

from ..motion.series import length, moving_mean
from .alignment import Alignment
from .differences import weighted_moving_mean
from .poses import RATE, Poses

_SLOWEST = 0.008
"""Radians a frame, as a mean over the segments: about twice a sensor's jitter."""
_HELD = 0.25
_NEAR_PACE = 0.15
_MOST_POINTS = 120
_ON_TIME = 4
"""Frames within which a moment counts as fitting a steady pace."""


def measure_timing(
    standard: Poses, alignment: Alignment, start: float | None = None
) -> tuple[np.ndarray, np.ndarray, float]:
    """Return the seconds late at each frame, how clearly each frame shows it (0 to 1), and the pace.

    The pace is the time taken against the standard's.
    Lateness counts from the dancer's own steady pace, which is fitted to each pass. Where the take's `start` on the
    standard's clock is known, in seconds, the first pass counts from that instead.
    """
    clarity, frame_weights = _clarity(standard), alignment.frame_weights()
    lags, clear = np.zeros((2, len(frame_weights)))
    paces: list[float] = []
    for first, last in alignment.passes:
        moments, frames = alignment.moments[first:last], np.arange(first, last)
        advancing = frame_weights[first:last] > _HELD
        clear[first:last] = np.interp(moments, np.arange(len(standard)), clarity) * advancing + 1e-3
        pace, offset = _fit_pace(moments, frames, (clear * frame_weights)[first:last])
        expected = moments - start * RATE if start is not None and not paces else offset + pace * moments
        lags[first:last] = weighted_moving_mean(frames - expected, clear[first:last], 4) / RATE
        paces.append(np.log(pace))
    return lags, clear, float(np.exp(np.average(paces, weights=np.diff(alignment.passes).ravel())))


def _clarity(standard: Poses) -> np.ndarray:
    """Say how clearly each frame shows timing. In a held pose there is no telling early from late."""
    speed = length(np.gradient(moving_mean(standard.directions, 2), axis=0)).mean(axis=1)
    speed += np.abs(np.gradient(moving_mean(standard.heading, 4))) / 2
    return np.clip(speed / max(np.percentile(speed, 60), _SLOWEST), 0, 1) ** 2


def _fit_pace(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """Fit a slope and offset by repeated medians, so that one late phrase shows as late and does not tilt the line."""
    picks = np.unique(np.searchsorted(np.cumsum(weights) / weights.sum(), np.linspace(0.02, 0.98, _MOST_POINTS)))
    x, y = x[picks], y[picks]
    runs, rises = x[:, None] - x, y[:, None] - y
    slopes = np.divide(rises, runs, out=np.ones(runs.shape), where=np.abs(runs) > 1e-6)
    fitted = float(np.clip(np.median(np.median(slopes, axis=1)), 0.1, 10))
    # Where two lines fit about equally, the dancer kept the standard's pace, and started on time.
    early_weights = np.linspace(1.6, 0.4, len(x))
    lines = []
    for slope, penalty in [(fitted, 1.25), (1.0, 1.0)] if abs(np.log(fitted)) < _NEAR_PACE else [(fitted, 1.25)]:
        offsets = y - slope * x
        misfit = np.minimum(np.abs(offsets[:, None] - offsets), _ON_TIME) @ early_weights
        lines.append((misfit.min() * penalty, slope, float(offsets[misfit.argmin()])))
    return min(lines)[1:]
