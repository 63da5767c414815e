"""Finds where BlazePose takes a dancer's back for their front, or one leg for the other, and puts it right.

Either mistake exchanges left and right from one picture to the next, which no body can do.
"""

from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ...motion.segments import SEGMENT
from ...motion.series import length, moving_mean, true_spans
from ..blazepose import OTHER_SIDE
from ..keypoints import Keypoints
from .network import LENGTHS
from .points import POINTS, finite_quantile, from_landmarks, to_segments

_OTHER_LEG = np.r_[:25, OTHER_SIDE[25:]]
_BODY, _LEGS = np.array([11, 11, 23, 23, 13, 15]), np.array([25, 27])
"""The left landmarks that show each mistake. The trunk's count double."""
_COLLAPSED = 0.55
"""A share of the shoulders' usual width. Halfway between front and back, the model draws both sides as one."""
_LONGEST_GAP = 0.25
"""Seconds. In any longer, a dancer can really have turned."""
_LEAP = 0.12
"""Metres by which an exchange must explain a step better than movement does."""
_BODY_SECONDS, _LEG_SECONDS = 30.0, 1.0
"""A mistake that lasts this long is as unlikely as a leap of one metre."""
_CLOSE_CALL = 0.08
"""Metres of leap by which one explanation must beat the other."""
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
    lost = ~(widths > _COLLAPSED * finite_quantile(widths)) | ~np.isfinite(points).all(axis=(1, 2))
    points[lost], world[lost], visibility[lost] = np.nan, np.nan, 0
    unsure, found = np.zeros(visibility.shape, bool), []
    for left, other, seconds in ((_BODY, OTHER_SIDE, _BODY_SECONDS), (_LEGS, _OTHER_LEG, _LEG_SECONDS)):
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
    rent = 1 / min(seconds * fps, 2 * len(frames))  # However short the video is, most of it is probably right.
    margins = _margins(np.where(leaps > 0, -leaps - _LEAP, np.maximum(changed - kept, 0) + _LEAP), rent)
    states = margins < 0
    switches = states[1:] != states[:-1]
    exchanged[frames] = states
    explained = np.r_[True, leaps > 0, True] | np.r_[True, ~near, True]
    for start, end in true_spans(states):
        doubted[frames[start:end]] = not (explained[start] and explained[end])
    doubted[frames] |= np.abs(margins) < _CLOSE_CALL
    unmended = np.zeros(len(exchanged), bool)
    unmended[frames[1:][(leaps > 0) & ~switches]] = True
    return exchanged, doubted | (moving_mean(unmended, round(_DOUBT_SECONDS * fps)) > 0)


def _margins(switch_costs: np.ndarray, rent: float) -> np.ndarray:
    """Return how much more the cheapest explanation costs if each frame is exchanged than if it is not.

    These are the min-marginals of a chain with two states, of which the exchanged one costs `rent` in every frame.
    """

    def sweep(costs: np.ndarray) -> np.ndarray:
        def step(margin: float, cost: float) -> float:
            return min(margin, cost) - min(0, margin + cost) + rent

        return np.array(list(accumulate(costs.tolist(), step, initial=_LEAP + rent)))

    return sweep(switch_costs) + sweep(switch_costs[::-1])[::-1] - rent
