"""Finds a recording's clock among its columns, and puts its frames at even times."""

import re
from typing import NamedTuple

import numpy as np

from ...messages import Message
from ...motion.cleaning.repairs import LONGEST_FILLED_GAP
from ...motion.series import interpolate_gaps
from ...motion.take import DEFAULT_FPS
from ..candidate import Metadata, Unreadable
from ..joints.names import compact_name
from ..parsing.columns import is_time, is_time_or_frame, stated_rate

MAX_FRAMES = 500_000
_TICKS = {
    1.0: r"(?<![a-z])(s|secs?|seconds)$",
    1e-3: r"ms$|msec|milli",
    1e-6: r"(?<![a-z])us$|usec|micro",
    1e-7: r"ticks",
    1e-9: r"(?<![a-z])ns$|nsec|nano",
}
"""The seconds in a clock's unit, and the headings that state it."""
_LONGEST_PAUSE = 60.0


class Timing(NamedTuple):
    """How to resample the recorded frames at even times."""

    kept: np.ndarray
    """The recorded frames that are used, in the order of time."""
    indices: np.ndarray
    """For each even time, its index among those: fractional between two, and NaN in a long gap."""
    fps: float
    notes: list[str]


def clock_columns(metadata: Metadata) -> dict[str, np.ndarray]:
    """Return the columns that could be clocks. Whole seconds and their fractions are joined, as ROS splits them."""
    for name, fraction in metadata.items():
        if part := re.fullmatch(r"(.*?)(n|nano|u|micro)(secs?)", compact_name(name)):
            for other, whole in metadata.items():
                if compact_name(other) == part[1] + part[3]:
                    return {"seconds": whole - np.nanmin(whole) + fraction * (1e-9 if part[2][0] == "n" else 1e-6)}
    return {
        name: values
        for index, (name, values) in enumerate(metadata.items())
        if (is_time(name) or "#" in name or (index < 2 and not is_time_or_frame(name)))
        and np.isfinite(values).mean() > 0.8
    }


def find_timing(metadata: Metadata, numbers: np.ndarray, fps: float | None) -> Timing:
    """Find the clock. `numbers` counts the frames that have somebody in them, and `metadata` has a value for each."""
    notes: list[str] = []
    if fps is None:
        found = []
        for name, values in clock_columns(metadata).items():
            values = interpolate_gaps(np.where(np.isfinite(values), values, np.nan))
            if (seconds := _as_seconds(name, values, numbers)) is not None:
                found.append(((is_time(name), len(np.unique(values)), -_rate_error(seconds)), seconds))
        if found:
            return _even_timing(max(found, key=lambda clock: clock[0])[1])
        if (fps := stated_rate(metadata)) is None:
            fps = DEFAULT_FPS
            notes.append(Message("Assumed {fps:g} frames a second, since the file gives no usable times.", fps=fps))
    _require_frame_limit(numbers[-1] - numbers[0])
    frames = np.full(numbers[-1] - numbers[0] + 1, np.nan)
    frames[numbers - numbers[0]] = np.arange(len(numbers))
    return Timing(np.arange(len(numbers)), frames, fps, notes)


def _rate_error(seconds: np.ndarray) -> float:
    """Measure how far a clock's rate is from a sensor's usual one."""
    return float(abs(np.log(np.ptp(seconds) / len(seconds) * DEFAULT_FPS)))


def _require_frame_limit(frames: float) -> None:
    if frames > MAX_FRAMES:
        raise Unreadable("it lasts for more than the limit of {limit:,} frames. Split it into parts.", limit=MAX_FRAMES)


def _usual_step(steps: np.ndarray) -> float:
    """Return the median step, taken over a few frames, since some loggers stamp frames in bursts."""
    span = 4 if len(steps) > 16 else 1
    return float(np.median(np.convolve(steps, np.ones(span) / span, "valid")))


def _as_seconds(name: str, values: np.ndarray, numbers: np.ndarray) -> np.ndarray | None:
    """Convert a column to seconds, if it advances as a clock does. One not called a time has to do so steadily."""
    steps, named = np.diff(values), is_time(name)
    if named and (steps < 0).sum() > 0.9 * len(steps):
        steps = -steps
    ticks = np.flatnonzero(steps > 0)
    if not len(ticks) or (steps < 0).sum() > (0.25 if named else 0.02) * len(ticks):
        return None
    step, median = _usual_step(steps[ticks]), float(np.median(steps[ticks]))
    if len(ticks) < 0.4 * len(steps) and named and 0.09 < median < 1.01:
        # The clock is coarser than the frames, so only the rate between its ticks is known.
        first, last = ticks[0] + 1, ticks[-1] + 1
        rate = (numbers[last] - numbers[first]) / (values[last] - values[first]) if last > first else 0
        return numbers / rate if 2 < rate < 250 else None
    is_counter = median < 5 and (steps == np.round(steps)).all()
    if is_counter or not (named or (len(ticks) >= max(4, 0.4 * len(steps)) and 0.5 < median / step < 2)):
        return None
    stated = [tick for tick, unit in _TICKS.items() if re.search(unit, name.lower().strip(" )]"))]
    likeliest = min(_TICKS, key=lambda tick: abs(np.log(step * tick * DEFAULT_FPS)))
    slowest, fastest = (0.5, 1001) if named else (4, 130)
    fits = [tick for tick in (*stated, likeliest) if slowest < 1 / (step * tick) < fastest]
    return (values - values[0]) * fits[0] if fits else None


def _even_timing(seconds: np.ndarray) -> Timing:
    notes: list[str] = []
    steps = np.diff(seconds)
    usual = float(np.median(np.abs(steps[steps != 0])))
    breaks = (steps < -max(1, 5 * usual)) | (steps > _LONGEST_PAUSE)
    if breaks.any():
        seconds = np.append(0, np.cumsum(np.where(breaks, usual, steps)))
        notes.append(Message("Closed up {count} jump(s) in the clock.", count=breaks.sum()))
    seconds, recorded = np.unique(seconds, return_index=True)
    if repeats := len(steps) + 1 - len(seconds):
        notes.append(Message("Left out {count} frame(s) with a repeated time.", count=repeats))
    steps = np.diff(seconds)
    if not len(steps):
        return Timing(recorded, np.zeros(1), DEFAULT_FPS, notes)
    usual = _usual_step(steps)
    step = float(steps[steps < 1.75 * min(usual, np.median(steps))].mean())
    step = step if step > 0.7 * usual else usual
    span = seconds[-1] - seconds[0]
    if np.abs(seconds - np.linspace(seconds[0], seconds[-1], len(seconds))).max() < 0.25 * step:
        return Timing(recorded, np.arange(len(recorded), dtype=float), len(steps) / span, notes)
    _require_frame_limit(span / step)
    times = np.linspace(seconds[0], seconds[-1], round(span / step) + 1)
    indices = np.interp(times, seconds, np.arange(len(seconds)))
    indices = np.where(np.abs(indices - np.round(indices)) < 0.02, np.round(indices), indices)
    before = np.minimum(indices.astype(int), len(steps) - 1)
    unseen = steps[before] > max(LONGEST_FILLED_GAP + step, 2.5 * step)
    near_a_frame = np.abs(times - seconds[np.round(indices).astype(int)]) < step / 2
    indices = np.where(unseen, np.where(near_a_frame, np.round(indices), np.nan), indices)
    least, most = 1000 * steps.min(), 1000 * steps.max()
    notes.append(Message("Evened out frames that were {least:.0f} to {most:.0f} ms apart.", least=least, most=most))
    return Timing(recorded, indices, (len(times) - 1) / span, notes)
