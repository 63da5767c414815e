"""Chooses which seconds of a take and of its standard are shown together."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..compare.result import Comparison, Correction
from ..compare.template import Template
from ..film.shots import Sound
from ..motion.series import interpolate_at, interpolate_gaps, moving_mean, true_spans
from ..motion.take import Take
from .key_frames import seen_frames, worst_frame

_JUMP = 0.5
"""Seconds by which an alignment leaps in one frame where it skips or starts again."""
_SMOOTHING_SECONDS, _MARGIN = 0.1, 0.4
_SHORTEST, _BRIEF, _LONGEST, _LONGEST_AT_TRUE_SPEED = 0.6, 1.2, 2.6, 8.0
_FREEZE_SECONDS = 2.0
_OWN_PACE = ("tempo", "hold", "left_out", "order")
"""The kinds of fault that show only if the standard goes its own way."""


def steady_seconds(start: float, end: float, step: float) -> np.ndarray:
    """Return the second that each frame shows, going `step` a frame until `end` has been shown."""
    return start + np.arange(max(int(np.ceil((end - start) / step - 0.1)), 0) + 1) * step


def _runs(seconds: np.ndarray) -> list[slice]:
    steps = np.diff(seconds)
    cuts = np.flatnonzero((steps < -_JUMP / 2) | (steps > _JUMP)) + 1
    return [slice(*ends) for ends in pairwise([0, *cuts.tolist(), len(seconds)])]


def playable(seconds: np.ndarray, fps: float) -> np.ndarray:
    """Turn an alignment's seconds into a clock that neither stutters nor plays backwards.

    Where they are NaN it moves on evenly, or else waits to start again.
    """
    filled = interpolate_gaps(seconds).copy()
    for start, end in true_spans(np.isnan(seconds)):
        if start > 0 and end < len(seconds) and seconds[end] < seconds[start - 1]:
            filled[start:end] = np.where(np.arange(start, end) < (start + end) / 2, seconds[start - 1], seconds[end])
    for run in _runs(filled):
        filled[run] = np.maximum.accumulate(moving_mean(filled[run], round(_SMOOTHING_SECONDS * fps)))
    return filled


def seconds_at(seconds: np.ndarray, fps: float, times: np.ndarray) -> np.ndarray:
    """Read an alignment's `playable` clock at any times, without passing through what it leaps over."""
    clock = playable(seconds, fps)
    between, nearest = interpolate_at(clock, times * fps), interpolate_at(clock, np.round(times * fps))
    return np.where(np.abs(between - nearest) < 2 / fps, between, nearest)


def in_step(take: Take, comparison: Comparison, times: np.ndarray) -> np.ndarray:
    """Return the seconds of the standard that the dancer was dancing at some seconds of their take.

    Beside another movement it goes at its own pace.
    """
    return seconds_at(comparison.moments, take.fps, times) if comparison.same_movement else times


def _frames(take: Take, times: np.ndarray) -> np.ndarray:
    return np.clip(np.round(times * take.fps), 0, len(take) - 1).astype(int)


def danced_span(take: Take, comparison: Comparison) -> tuple[float, float]:
    """Return the seconds of a take without the waiting at either end."""
    danced = take.times[~np.isnan(comparison.moments)]
    if not (len(danced) and comparison.same_movement):
        return 0.0, take.seconds
    return max(float(danced[0]) - _MARGIN, 0), min(float(danced[-1]) + _MARGIN, take.seconds)


def music_under(take: Take, comparison: Comparison, start: float, end: float) -> list[Sound]:
    """Place the music under some seconds of a take, on the steady beat that its lateness was measured from."""
    sounds = []
    for run in _runs(playable(comparison.moments, take.fps)):
        times, moments = take.times[run], comparison.moments[run]
        due, danced = times - comparison.lags[run], ~np.isnan(moments + comparison.lags[run])
        first, last = max(float(times[0]), start), min(float(times[-1]) + 1 / take.fps, end)
        if danced.sum() < 2 or np.ptp(moments[danced]) < _JUMP or last <= first:
            continue
        pace = float(np.polyfit(moments[danced], due[danced], 1)[0])
        pace = 1.0 if abs(pace - 1) < 0.015 else pace
        if 0.5 <= pace <= 2:
            offset = float(np.median((due - pace * moments)[danced]))
            sounds.append(Sound(first - start, last - start, (first - offset) / pace, 1 / pace))
    return sounds


@dataclass(frozen=True, eq=False)
class Replay:
    """The seconds of a take and of its standard that each frame of a correction's replay shows."""

    times: np.ndarray
    moments: np.ndarray
    seen: np.ndarray
    """Whether the part to correct is judged in each frame."""
    speed: float
    key_frame: int
    """The one that shows the fault best."""


def replay_of(take: Take, template: Template, comparison: Comparison, correction: Correction, fps: float) -> Replay:
    """Plan a correction's replay. One of shape is slow, keeps to where its part is seen, and stops at its worst."""
    worst, seen = worst_frame(take, template, comparison, correction), seen_frames(comparison, correction)
    at, (first, last) = float(take.times[worst]), correction.standard_span
    start, end, speed = max(correction.start - _MARGIN, 0), correction.end + _MARGIN, 1.0
    if correction.kind == "shape":
        # Within one pass, so that the standard does not leap.
        spans = true_spans(seen) + [(run.start, run.stop) for run in _runs(playable(comparison.moments, take.fps))]
        for low, high in (span for span in spans if span[0] <= worst < span[1]):
            start, end = max(start, float(take.times[low])), min(end, float(take.times[high - 1]))
    if correction.kind in ("shape", "timing"):
        start, end = _round(at, start, end, min(max(end - start, _SHORTEST), _LONGEST))
        speed = 0.25 if end - start < _BRIEF else 0.5
    elif correction.kind in _OWN_PACE:
        end = min(max(end, correction.start + last - first + _MARGIN), start + _LONGEST_AT_TRUE_SPEED)
    else:
        start, end = _round(at, start, end, min(end - start, _LONGEST_AT_TRUE_SPEED))
    times, key = _played(start, end, speed, fps, at, stops=correction.kind == "shape")
    moments = in_step(take, comparison, times)
    if correction.kind == "timing":
        moments = seconds_at(comparison.moments + comparison.lags / comparison.pace, take.fps, times)
    elif correction.kind in _OWN_PACE:
        moments = np.maximum(first + times - correction.start, 0)
    return Replay(np.minimum(times, take.seconds), moments, seen[_frames(take, times)], speed, key)


def replay_at(take: Take, comparison: Comparison, start: float, end: float, fps: float) -> Replay:
    """Plan the replay of seconds that the teacher chose. A short one is slow, and stops in the middle."""
    at, is_short = (start + end) / 2, end - start <= _LONGEST
    start, end = _round(at, 0, take.seconds, min(max(end - start, _BRIEF), _LONGEST_AT_TRUE_SPEED, take.seconds))
    times, key = _played(start, end, speed := 0.5 if is_short else 1.0, fps, at, stops=is_short)
    return Replay(times, in_step(take, comparison, times), np.ones(len(times), bool), speed, key)


def _played(start: float, end: float, speed: float, fps: float, at: float, stops: bool) -> tuple[np.ndarray, int]:
    """Return the second that each frame shows, and the frame that shows `at`, where it may stop for a while."""
    times = np.arange(max(start, 0), end + 1e-6, speed / fps)
    key = int(np.abs(times - at).argmin())
    return np.r_[times[:key], np.full(round(_FREEZE_SECONDS * fps), at), times[key + 1 :]] if stops else times, key


def _round(at: float, start: float, end: float, seconds: float) -> tuple[float, float]:
    """Place so many seconds round a moment, between `start` and `end` if they fit."""
    first = min(max(at - seconds / 2, start), end - seconds) if seconds <= end - start else (start + end - seconds) / 2
    return first, first + seconds
