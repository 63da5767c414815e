"""Finds where BlazePose takes a dancer's back for their front, or one leg for the other, and puts it right.

Either mistake exchanges left and right from one picture to the next, which no body can do.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...motion.segments import SEGMENT
from ...motion.series import length, moving_mean, nan_quantile, true_spans
from ..keypoints import Keypoints
from .network import LENGTHS
from .points import POINTS, from_landmarks, to_segments

_OTHER_SIDE = np.r_[0, 4, 5, 6, 1, 2, 3, np.arange(7, 33).reshape(-1, 2)[:, ::-1].ravel()]
_OTHER_LEG = np.r_[:25, _OTHER_SIDE[25:]]
_BODY, _LEGS = np.array([11, 11, 23, 23, 13, 15]), np.array([25, 27])
"""The left landmarks that show each mistake. The trunk's count double."""
_COLLAPSED = 0.55
"""A share of the shoulders' usual width. Halfway between front and back, the model draws both sides as one."""
_LONGEST_GAP = 0.25
"""Seconds. In any longer, a dancer can really have turned."""
_LEAP = 0.12
"""Metres by which an exchange must explain a step better than movement does."""
_BODY_SECONDS, _LEG_SECONDS = 30.0, 1.0
"""About how long a mistake can last and still be thought likelier than two impossible leaps."""
_DOUBT_SECONDS = 0.25


class Mended(NamedTuple):
    keypoints: Keypoints
    """Their `world` is NaN where front and back were reversed, since its depths are then wrong too."""
    reversed: np.ndarray
    """(frames,): front and back were put right."""
    unsure: np.ndarray
    """(frames, 33): there was a mistake, and it is not clear where it began or ended."""


def mend_reversals(keypoints: Keypoints, fps: float) -> Mended:
    """Give left and right the labels that make the movement continuous, and are most often BlazePose's own."""
    points, world, visibility = (
        np.array(each, float) for each in (keypoints.points, keypoints.world, keypoints.visibility)
    )
    extents = length(to_segments(from_landmarks(points, POINTS)))
    metres = LENGTHS.sum() / np.maximum(extents.sum(axis=1), 1e-9)
    widths = np.hypot(extents[:, SEGMENT["shoulders"]] * metres, world[:, 11, 2] - world[:, 12, 2])
    lost = ~(widths > _COLLAPSED * nan_quantile(widths)) | ~np.isfinite(points).all(axis=(1, 2))
    points[lost], world[lost], visibility[lost] = np.nan, np.nan, 0
    unsure, found = np.zeros(visibility.shape, bool), []
    for left, other, seconds in ((_BODY, _OTHER_SIDE, _BODY_SECONDS), (_LEGS, _OTHER_LEG, _LEG_SECONDS)):
        lines = (points[:, left] - points[:, left + 1]) * metres[:, None, None]
        exchanged, doubted = _exchanges(lines, fps, seconds)
        for values in (points, world, visibility):
            values[exchanged] = values[exchanged][:, other]
        unsure[np.ix_(doubted, other != np.arange(len(other)))] = True
        found.append(exchanged)
    world[found[0]] = np.nan
    return Mended(replace(keypoints, points=points, world=world, visibility=visibility), found[0], unsure)


def _exchanges(lines: np.ndarray, fps: float, seconds: float) -> tuple[np.ndarray, np.ndarray]:
    """Mark the frames in which (frames, pairs, 2) lines from right to left are exchanged, and those in doubt."""
    exchanged, doubted = np.zeros((2, len(lines)), bool)
    frames = np.flatnonzero(np.isfinite(lines).all(axis=(1, 2)))
    if len(frames) < 2:
        return exchanged, doubted
    lines, near = lines[frames], np.diff(frames) <= max(1, _LONGEST_GAP * fps)
    kept, changed = (length(lines[1:] + sign * lines[:-1]).mean(axis=1) * near for sign in (-1, 1))
    # A spin also carries left past right, but it moves as fast just before and just after.
    beside = np.pad(np.minimum(kept, changed) / np.diff(frames), 1, "reflect")
    leaps = kept - changed - np.minimum(beside[:-2], beside[2:]) * np.diff(frames) - _LEAP
    states = _cheapest_states(np.where(leaps > 0, -leaps - _LEAP, np.maximum(changed - kept, 0) + _LEAP), seconds * fps)
    switches = states[1:] != states[:-1]
    exchanged[frames] = states
    explained = np.r_[True, leaps > 0, True] | np.r_[True, ~near, True]
    for start, end in true_spans(states):
        doubted[frames[start:end]] = not (explained[start] and explained[end])
    unmended = np.zeros(len(exchanged), bool)
    unmended[frames[1:][(leaps > 0) & ~switches]] = True
    return exchanged, doubted | (moving_mean(unmended, round(_DOUBT_SECONDS * fps)) > 0)


def _cheapest_states(switch_costs: np.ndarray, frames_for_a_metre: float) -> np.ndarray:
    """Run the Viterbi algorithm on two states, of which the second costs a little in every frame."""
    states = np.zeros(len(switch_costs) + 1, bool)
    if switch_costs.min() >= 0:
        return states
    rent = 1 / frames_for_a_metre
    first, second, choices = 0.0, rent, []
    for cost in switch_costs.tolist():
        choices.append((second + cost < first, second <= first + cost))
        first, second = min(first, second + cost), min(second, first + cost) + rent
    states[-1] = second < first
    for frame in reversed(range(len(choices))):
        states[frame] = choices[frame][int(states[frame + 1])]
    return states
