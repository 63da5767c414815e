"""Finds a standard's repetitions and holds, and the repetitions in a take that is aligned to it."""

import numpy as np

from ...motion.series import moving_mean, true_spans
from ..poses import RATE, Poses
from ..settings import SETTINGS
from .alignment import Alignment, align
from .costs import block_means, cost_matrix, costs_between, motion_scale, segment_weights
from .steady import moving_span

_SHORTEST_CYCLE = round(0.8 * RATE)
_LEAST_CORRELATION, _NEAR_BEST = 0.3, 0.75
_SAME_AGAIN = 0.6
"""As a share of `motion_scale`: the most that a repetition may cost against the first."""
_STILL_SHARE, _STILL_RADIUS = 0.12, 10
_WITHOUT_ARMS = ("head", "trunk", "left_leg", "right_leg")
_LONGEST_BOW, _UNLIKE = 8 * RATE, 0.6
_WHOLE = 0.6
"""The share of a cycle that must be danced for it to count as a repetition."""


def find_cycles(standard: Poses) -> list[tuple[int, int]]:
    """Return the first and exclusive last frame of each repetition; or of the whole, if it is not one thing repeated.

    A bow before the first or after the last belongs to none of them.
    """
    # Arms are tracked worst, and may hide a rhythm that the rest of the body shows.
    found = _cycles_by(standard, standard) or _cycles_by(standard.of_parts(_WITHOUT_ARMS), standard)
    return found or [(0, len(standard))]


def _cycles_by(guide: Poses, standard: Poses) -> list[tuple[int, int]]:
    """Find repetitions by the parts that are tracked in `guide`, and keep them if the whole `standard` repeats too."""
    start, end = moving_span(standard)
    if not guide.confidence.any() or not (period := _period(guide[start : end + 1])):
        return []
    # The pattern is cut from the middle. It starts and ends in the pose most like the standard's first or last.
    starts = np.arange(period) + max((start + end) // 2 - period, 0)
    first = starts[cost_matrix(guide[starts], guide[[0, -1]]).min(axis=1).argmin()]
    ends = np.minimum(np.arange(round(0.75 * period), round(1.25 * period)) + first, len(standard) - 1)
    cycle = standard[first : ends[cost_matrix(guide[ends], guide[[first]]).argmin()]]
    alignment, most, spans = align(guide, guide[first : first + len(cycle)]), _SAME_AGAIN * motion_scale(standard), []
    for span in alignment.passes:
        frames = np.linspace(span[0], span[1] - 1, 30).astype(int)
        matched = (cycle.mirrored() if alignment.mirrored else cycle).at(alignment.moments[frames])
        is_whole = np.ptp(alignment.moments[frames]) > _WHOLE * len(cycle)
        if is_whole and np.median(costs_between(standard[frames], matched)) < most:
            spans.append(span)
    return spans if len(spans) > 1 and np.diff(spans).sum() > 0.5 * (end - start) else []


def _period(poses: Poses) -> int:
    """Return the frames after which the movement first repeats, by autocorrelation; or 0 if it never does."""
    step = len(poses) // 600 + 2
    values = block_means(poses.directions, step) * np.sqrt(segment_weights(poses))[:, None]
    turning = 0.7 * np.c_[np.sin(poses.heading), np.cos(poses.heading)] * np.sqrt(segment_weights(poses).sum())
    values = np.c_[values.reshape(len(values), -1), block_means(turning, step)]
    # Only the signs count for much, so that one large gesture does not drown many small ones.
    values -= np.median(values, axis=0)
    values /= np.sqrt((sizes := (values**2).sum(axis=1, keepdims=True)) + np.median(sizes) + 1e-9)
    values -= values.mean(axis=0)
    power = np.abs(np.fft.rfft(values, 2 * len(values), axis=0)) ** 2
    correlation = np.fft.irfft(power.sum(axis=1))[: len(values)] / np.arange(len(values), 0, -1)
    correlation /= correlation[0] + 1e-9
    lags = np.arange(max(_SHORTEST_CYCLE // step, 1), int(0.6 * len(values)))
    peaks = lags[(correlation[lags] > correlation[lags - 1]) & (correlation[lags] >= correlation[lags + 1])]
    least = max(_LEAST_CORRELATION, _NEAR_BEST * correlation[peaks].max(initial=0))
    return int(next((lag * step for lag in peaks if correlation[lag] >= least), 0))


def find_repetitions(alignment: Alignment, cycles: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the first and exclusive last frame of each time that a take dances one of the standard's `cycles`."""
    starts, ends = np.array(cycles).T
    frames = np.flatnonzero((alignment.moments >= starts[0]) & (alignment.moments <= ends[-1]))
    cycle = np.searchsorted(starts, alignment.moments[frames], side="right") - 1
    phase = np.minimum((alignment.moments[frames] - starts[cycle]) / (ends - starts)[cycle], 1)
    # A jump to the same place in another cycle is the same repetition going on.
    pieces = np.split(np.arange(len(frames)), np.flatnonzero(np.diff(phase) < -0.4) + 1)
    # But what a jump passes over was not danced.
    passes = np.searchsorted([start for start, _ in alignment.passes], frames, side="right")
    skipped = np.maximum(np.diff(phase, prepend=0), 0) * (np.diff(passes, prepend=0) > 0)
    return [
        (int(frames[each[0]]), int(frames[each[-1]]) + 1)
        for each in pieces
        if len(each) and np.ptp(phase[each]) - skipped[each[1:]].sum() > _WHOLE
    ]


def between_bows(standard: Poses, cycles: list[tuple[int, int]]) -> tuple[int, int]:
    """Return a standard's frames without any brief gesture, unlike its `cycles`, that comes before or after them."""
    (first, _), (_, last) = cycles[0], cycles[-1]
    repeated, most = standard[first : last : (last - first) // 300 + 1], _UNLIKE * motion_scale(standard)

    def is_bow(poses: Poses) -> bool:
        return RATE < len(poses) < _LONGEST_BOW and np.percentile(cost_matrix(poses, repeated).min(axis=1), 80) > most

    return first if is_bow(standard[:first]) else 0, last if is_bow(standard[last:]) else len(standard)


def find_holds(standard: Poses) -> list[tuple[int, int]]:
    """Return the frames in which a standard holds a pose. Standing as it began or ends is only a rest."""
    frames = np.arange(len(standard))
    before, after = (standard[np.clip(frames + shift, 0, len(frames) - 1)] for shift in (-_STILL_RADIUS, _STILL_RADIUS))
    from_rest = np.minimum(*(costs_between(standard, standard[[end]]) for end in (0, -1)))
    still = (costs_between(before, after) < _STILL_SHARE * from_rest.max()) & (from_rest > 0.3 * from_rest.max())
    spans = [
        (max(start - _STILL_RADIUS // 2, 0), end + _STILL_RADIUS // 2)
        for start, end in true_spans(moving_mean(still, 5) > 0.4)
    ]
    return [(start, end) for start, end in spans if end - start >= SETTINGS.shortest_hold * RATE]
