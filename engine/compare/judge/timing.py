"""Measures how early or late an aligned take is, and finds its faults of timing and tempo."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...motion.series import dot, length, moving_mean, true_spans
from ..aligning.alignment import Alignment
from ..poses import RATE, SEGMENT_WEIGHTS, SEGMENTS_OF_PART, Poses, remembered
from ..settings import SETTINGS
from ..template import STRICTNESS, Template
from .differences import Differences, weighted_moving_mean
from .faults import Fault, correction_at

_WINDOW = 9
_OWN_UNEVENNESS = 2.5
"""Without a beat, a passage is late only if it stands out by this much from the dancer's usual unevenness."""
_SLOWEST = 0.008
"""Radians a frame, as a mean over the segments: about twice a sensor's jitter."""
_HELD = 0.25
_NEAR_PACE = 0.15
_MOST_POINTS = 120
_ON_TIME = 4
"""Frames within which a moment counts as fitting a steady pace."""


@dataclass(frozen=True, eq=False)
class Timing:
    """A take's lateness, frame by frame at `RATE`, and its pace."""

    lags: np.ndarray
    """Seconds late."""
    clarity: np.ndarray
    """How clearly each frame shows it, from 0 to 1."""
    pace: float
    """Time taken, against the standard's."""
    lag_tolerance: np.ndarray | float = 1.0
    tempo_tolerance: float = 1.0
    behind: np.ndarray | None = None
    """In a team: the tolerances by which this dancer trails it. The rest is then the timing of the team as one."""

    @property
    def nearness(self) -> np.ndarray:
        """How nearly each frame is on time and at the right tempo, from 0 to 1."""
        on_time = nearness_of(np.abs(self.lags) / self.lag_tolerance)
        on_time = on_time if self.behind is None else on_time * nearness_of(np.abs(self.behind))
        return on_time * nearness_of(np.abs(np.log(self.pace)) / self.tempo_tolerance)

    def mark(self, weights: np.ndarray) -> float:
        """Average the nearness over some frames."""
        return float(np.average(self.nearness, weights=weights * self.clarity + 1e-12))

    def of_part(self, differences: Differences, part: int) -> "Timing":
        """Add the seconds by which one part trails the rest: the shift in time that best explains its error."""
        within = SEGMENTS_OF_PART[part]
        take, standard = differences.take.directions[:, within], differences.standard.directions[:, within]
        velocity = np.gradient(standard, axis=0) * RATE
        weighted = velocity * (differences.confidence[:, within] * SEGMENT_WEIGHTS[within])[..., None]
        along, speed = (moving_mean(dot(v, weighted).sum(axis=1), 2 * _WINDOW) for v in (standard - take, velocity))
        return replace(self, lags=self.lags + along / (speed + 0.3))


def measure_timing(
    standard: Poses,
    alignment: Alignment,
    restarts: Sequence[int] = (),
    start: float | None = None,
    holds: Sequence[tuple[int, int]] = (),
) -> Timing:
    """Measure lateness from the dancer's own steady pace, which is fitted afresh to each pass and after `restarts`.

    Those are frames of the standard. Where the take's `start` on the standard's clock is known, in seconds, the first
    pass counts from that instead.
    """
    clarity, frame_weights = timing_clarity(standard).copy(), alignment.frame_weights()
    for first, last in holds:  # How long a pose is held says nothing about the pace of the rest.
        clarity[first:last] = 0
    lags, clear = np.zeros((2, len(frame_weights)))
    paces, shares = [], []
    for begin, end in alignment.passes:
        cuts = np.searchsorted(alignment.moments[begin:end], restarts if start is None else []) + begin
        for first, last in pairwise(sorted({begin, *cuts, end})):
            moments, frames = alignment.moments[first:last], np.arange(first, last)
            advancing = frame_weights[first:last] > _HELD
            clear[first:last] = np.interp(moments, np.arange(len(standard)), clarity) * advancing + 1e-3
            pace, offset = _fit_pace(moments, frames, (clear * frame_weights)[first:last])
            expected = offset + pace * moments if start is None else moments - start * RATE
            lags[first:last] = weighted_moving_mean(frames - expected, clear[first:last], 4) / RATE
            paces.append(np.log(pace))
            shares.append(clear[first:last].sum())
        start = None
    return Timing(lags, clear, float(np.exp(np.average(paces, weights=shares))))


def judge_timing(template: Template, alignment: Alignment, start: float | None) -> Timing:
    """Measure a take's timing, and set its tolerances. Without a beat, the dancer may rest between repetitions."""
    cycles, holds = template.cycles, template.holds
    rests = [] if template.beat or len(cycles) < 2 else [frame for cycle in cycles for frame in cycle]
    timing = measure_timing(template.poses, alignment, [*np.ravel(holds), *rests], start, holds)
    tolerance = np.interp(np.nan_to_num(alignment.moments), np.arange(len(template.take)), template.lag_tolerance)
    if not template.beat and start is None:
        unevenness = np.median(np.abs(timing.lags[timing.clarity >= 0.5 * timing.clarity.max()]))
        tolerance = np.hypot(tolerance * max(timing.pace, 1), _OWN_UNEVENNESS * unevenness)
    slack = STRICTNESS[template.strictness]
    tempo = SETTINGS.tempo_tolerance_with_beat if template.beat else template.tempo_tolerance
    return replace(timing, lag_tolerance=tolerance * slack, tempo_tolerance=tempo * slack)


def timing_faults(differences: Differences, template: Template, timing: Timing) -> Iterator[Fault]:
    """Yield a wrong tempo, and each stretch that is late or early. A clear fault of shape comes before them."""
    pace, threshold = timing.pace, SETTINGS.timing_threshold
    if (error := abs(np.log(pace)) / timing.tempo_tolerance) > threshold:
        dancing, way = np.flatnonzero(differences.frame_weights), "slow" if pace > 1 else "fast"
        whole = correction_at(differences, template, (dancing[0], dancing[-1] + 1), "tempo", way)
        whole = replace(whole, phrase="", size=round(pace - 1, 3), stated_size=abs(1 / pace - 1))
        yield Fault(whole, 0.8 * (error / threshold) ** 0.3, 0)
    if not template.keeps_time:
        return
    lateness = weighted_moving_mean(timing.lags / timing.lag_tolerance, timing.clarity, _WINDOW)
    lateness *= np.minimum(moving_mean(timing.clarity, _WINDOW) / 0.25, 1)
    for sign, direction in ((1, "late"), (-1, "early")):
        for start, end in true_spans(sign * lateness > 1):
            if (peak := float((sign * lateness[start:end]).max())) > threshold and end - start >= _WINDOW:
                seconds, beat = float(np.percentile(sign * timing.lags[start:end], 65)), template.beat
                found = correction_at(differences, template, (start, end), "timing", direction)
                stated = seconds * beat.tempo / 60 if beat else seconds
                found = replace(found, size=round(sign * seconds, 3), stated_size=stated, in_beats=bool(beat))
                yield Fault(found, 0.8 * (peak / threshold) ** 0.3, 0)


def nearness_of(tolerances: np.ndarray) -> np.ndarray:
    """Return 1 well within tolerance, a half at 1.8 tolerances, and on toward 0."""
    return 1 / (1 + (np.maximum(tolerances - 0.6, 0) / 1.2) ** 2)


@remembered
def timing_clarity(standard: Poses) -> np.ndarray:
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
        # Somebody who stops for a while is late afterwards, however soon they stop. They were not early before.
        misfit[offsets > np.median(offsets[: len(x) // 10 + 1]) + RATE] = np.inf
        lines.append((misfit.min() * penalty, slope, float(offsets[misfit.argmin()])))
    return min(lines)[1:]
