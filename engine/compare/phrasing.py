"""Suggests where a standard's phrases begin, from its movement and any beat."""

from dataclasses import replace

import numpy as np

from ..motion.series import interpolate_at, length, moving_mean
from .aligning.costs import segment_weights, speeds
from .poses import RATE, Poses
from .template import Template

_USUAL_SECONDS, _MOST_PHRASES = 3.0, 16
_SHORTEST, _LONGEST = 0.4, 3.0
"""As shares of the usual length."""
_STEP = 6
"""Frames between the places at which a phrase may begin, where there is no beat."""
_LENGTH_PRICE, _MOVING_PRICE, _OFF_BAR_PRICE = 0.3, 0.25, 0.08
"""For an unusual length, for beginning in mid-movement, and for not lasting whole bars. A phrase of the usual
length that is as varied as the whole dance costs 1."""
_BAR = 4
_LEAD_IN, _QUICK_BEAT = RATE // 2, 0.7 * RATE
"""Frames: of the move into a new pose, and of a beat that is too quick to begin a phrase on each."""


def suggest_boundaries(template: Template) -> list[float]:
    """Return the seconds at which each suggested phrase begins, and at which the last one ends.

    A movement that repeats is divided between its repetitions. Any other is divided where it changes its character,
    and on a beat if it has one. What a dancer may leave out, such as a bow before a drill, gets no phrase.
    """
    first, last = replace(template, phrases=()).required_frames
    usual = max(_USUAL_SECONDS * RATE, (last - first) / _MOST_PHRASES)
    beat = 60 / template.beat.tempo * RATE if template.beat else 0.0
    grid = np.arange(template.beat.first * RATE % beat, last, beat) if template.beat else np.arange(first, last, _STEP)

    def with_ends(places: np.ndarray) -> np.ndarray:
        return np.r_[first, places[(places > first + _SHORTEST * usual) & (places < last - _SHORTEST * usual)], last]

    if len(cycles := template.cycles) > 1:
        together = max(round(usual / np.diff(cycles).mean()), 1)
        starts = np.array([*(start for start, _ in cycles[::together]), cycles[-1][1]])
        chosen = with_ends(np.unique(grid[np.abs(grid - starts[:, None]).argmin(axis=1)]) if beat else starts)
    else:
        if 0 < beat < _QUICK_BEAT:  # A phrase begins on an odd count, and the dance on the first.
            grid = grid[int(grid[0] > beat / 2) :: 2]
        chosen = _cheapest_division(template.poses.of_parts(template.parts), with_ends(grid), usual, beat)
    return [round(min(float(frame) / RATE, template.take.seconds), 3) for frame in chosen]


def _character(poses: Poses) -> np.ndarray:
    """Describe each frame by its pose, by which segments move, and by its turning, with a total variance of 1."""
    weights = np.sqrt(segment_weights(poses))
    directions = moving_mean(poses.directions, 3)
    moving = moving_mean(length(np.diff(directions, axis=0, prepend=directions[:1])), RATE // 3) * weights
    turning = moving_mean(np.abs(np.diff(poses.heading, prepend=poses.heading[0])), RATE // 3) * length(weights)
    pose, movement = (directions * weights[:, None]).reshape(len(poses), -1), np.c_[moving, turning]
    return np.hstack(
        [(each - each.mean(axis=0)) / np.sqrt(2 * each.var(axis=0).sum() + 1e-9) for each in (pose, movement)]
    )


def _cheapest_division(poses: Poses, places: np.ndarray, usual: float, beat: float) -> np.ndarray:
    """Choose among rising frame numbers, by dynamic programming, so that each stretch varies little within itself."""
    # The move into a new pose belongs with that pose.
    frames, character = (
        places.round().astype(int),
        _character(poses[np.minimum(np.arange(len(poses)) + _LEAD_IN, len(poses) - 1)]),
    )
    sums = np.r_[np.zeros((1, character.shape[1])), character.cumsum(axis=0)][frames]
    speed = speeds(poses)
    speed = np.minimum(speed / (speed.mean() + 1e-9), 2)
    moving = interpolate_at(speed, places - 2) - 0.5 * interpolate_at(speed, places + _LEAD_IN / 1.5)
    totals, previous = np.zeros(len(places)), np.zeros(len(places), int)
    for end in range(1, len(places)):
        starts = np.arange(min(int(np.searchsorted(places, places[end] - _LONGEST * usual)), end - 1), end)
        spans = np.maximum(places[end] - places[starts], 1)
        # The total variance is fixed, so the least within the stretches is the most between them.
        costs = -((sums[end] - sums[starts]) ** 2).sum(axis=1) / spans / usual + _MOVING_PRICE * moving[end]
        costs += _LENGTH_PRICE * (1 / 3 + np.log(spans / usual) ** 2) + 10 * (spans < _SHORTEST * usual)
        if beat:
            costs += _OFF_BAR_PRICE * ((spans / beat).round() % _BAR != 0)
        best = int((totals[starts] + costs).argmin())
        totals[end], previous[end] = totals[starts[best]] + costs[best], starts[best]
    chosen = [len(places) - 1]
    while chosen[-1]:
        chosen.append(int(previous[chosen[-1]]))
    return places[chosen[::-1]]
