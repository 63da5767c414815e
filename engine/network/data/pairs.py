"""What the ready-trained network reads: each segment's movement in a take, beside the same in the aligned standard.

The weights depend on every value here. After any change, fit them again and raise their file's version.
"""

from typing import NamedTuple

import numpy as np

from ...compare.aligning.alignment import Alignment
from ...compare.judge.differences import measure_differences, weighted_moving_mean
from ...compare.poses import Poses
from ...compare.template import Template
from ...motion.segments import ACROSS, PART_OF_SEGMENT, SEGMENT
from ...motion.series import cross, dot, interpolate_at, unit
from ...motion.skeleton import PARTS
from ..abstaining import share_seen
from ..hypergraph import PARENTS

STEP = 8
"""Frames at `RATE` for which the network gives one loss for each segment."""
VECTORS = 4
"""The first channels are this many vectors, which a mirror turns round. It leaves the rest alone."""
CHANNELS = 3 * VECTORS + 44
_LEAST_SEEN = 1 / 3
"""A segment that was seen for this share of the take answers for all of it."""
_RADII = (0, 2, 40)
"""In steps: windows of 0.3 s, 1.3 s and 22 s."""
_ON_TORSO = np.isin(PARENTS, ACROSS)
_CARRIERS = np.eye(len(PARENTS), dtype=np.float32)[np.where(_ON_TORSO, SEGMENT["torso"], PARENTS)]
"""(segments, segments): those whose error each one inherits. The torso stands on both thighs."""
_CARRIERS[SEGMENT["torso"]] = [name.endswith("thigh") for name in SEGMENT]


class Pair(NamedTuple):
    """A take beside its standard. Each array has a row for each step in which the take was danced."""

    channels: np.ndarray
    """(steps, segments, `CHANNELS`)."""
    degrees: np.ndarray
    """(steps, segments) between the two, over about a second."""
    seen: np.ndarray
    """(steps, segments): the share of the step in which both were tracked."""
    wanted: np.ndarray
    """(steps, segments): the share of the step in which the standard is tracked and judged."""
    weights: np.ndarray
    """(steps,): how much of the standard the step covers."""
    steps: np.ndarray
    """(steps,): each one's place among all of the take's, waiting included."""

    def without_gaps(self) -> np.ndarray:
        """Return the channels, with each hidden step like the last seen. A gap would make its neighbours look right."""
        seen = self.seen > 0
        last = np.maximum.accumulate(np.where(seen, np.arange(len(seen))[:, None], seen.argmax(axis=0)))
        return np.take_along_axis(self.channels, last[..., None], axis=0)

    def shares(self) -> np.ndarray:
        """Say how much each of the (steps, segments) counts. What was hidden is charged at the rate of the rest."""
        weights = self.weights / self.weights.sum()
        seen, wanted = weights @ self.seen, weights @ self.wanted
        shares = weights[:, None] * self.seen * wanted / np.maximum(np.maximum(seen, _LEAST_SEEN * wanted), 1e-9)
        return shares / max(share_seen(shares.sum(axis=0), wanted), _LEAST_SEEN)


def by_step(values: np.ndarray) -> np.ndarray:
    """Average the frames of each step."""
    padded = values[np.minimum(np.arange(-(-len(values) // STEP) * STEP), len(values) - 1)]
    return padded.reshape(-1, STEP, *values.shape[1:]).mean(axis=1)


def pair_up(poses: Poses, standard: Template, alignment: Alignment) -> Pair:
    """Lay an aligned take beside a standard, which is already mirrored if the take is."""
    differences = measure_differences(poses, standard.poses, alignment)
    take, matched = (each.directions.astype(np.float32) for each in (differences.take, differences.standard))
    judged = (np.isin(PARTS, standard.parts) & ~standard.unjudged_at(differences.moments))[:, PART_OF_SEGMENT]
    tracked = ((differences.confidence > 0) & judged).astype(np.float32)
    seen = by_step(tracked)

    def means(values: np.ndarray) -> list[np.ndarray]:
        """Average (frames, segments, values) over the tracked frames of each window."""
        steps = by_step(values * tracked[..., None]) / np.maximum(seen, 1e-6)[..., None]
        return [weighted_moving_mean(steps, seen[..., None], radius) if radius else steps for radius in _RADII]

    wanted, errors = means(matched), means(take - matched)
    columns = [wanted[0], wanted[2], np.arcsinh(3 * errors[0]), np.arcsinh(3 * errors[2])]
    for own in (take, _without_inherited_error(take, matched)):
        for window in zip(means(own), wanted, means(_squares(own - matched)), strict=True):
            columns += _window_channels(*window)
    speeds = [4 * np.diff(each, axis=0, append=each[-1:]) for each in (take, matched)]
    undoubted = differences.as_tracked[0] - differences.as_tracked[1]
    spread = np.radians(interpolate_at(standard.spread, differences.moments))[..., None] ** 2
    others = means(np.dstack([*map(_squares, (*speeds, speeds[0] - speeds[1], undoubted)), spread]))
    columns += [_log_angle(others[1]), _log_angle(others[2][..., :4]), seen[..., None]]
    whole = [bool(poses.sight), bool(standard.poses.sight), differences.is_flat, 1 / standard.take_count]
    columns.append(np.broadcast_to(np.array(whole, np.float32), (*seen.shape, len(whole))))

    weights = by_step(differences.frame_weights)
    steps = np.flatnonzero(weights)
    channels = np.dstack(columns) * (seen > 0)[..., None]
    degrees = np.degrees(np.sqrt(np.maximum(means(_squares(take - matched))[1][..., 0], 0)))
    asked = by_step((differences.standard.confidence > 0) & judged & (differences.frame_weights > 0)[:, None])
    return Pair._make([*(each[steps].astype(np.float32) for each in (channels, degrees, seen, asked, weights)), steps])


def _without_inherited_error(take: np.ndarray, standard: np.ndarray) -> np.ndarray:
    """Turn each segment by the shortest rotation that would put its carrier right."""
    start, end = unit(_CARRIERS @ take), unit(_CARRIERS @ standard)
    axis = cross(start, end)
    turned = cross(axis, take)
    return take + turned + cross(axis, turned) / (1 + np.maximum(dot(start, end), -0.9)[..., None])


def _window_channels(take: np.ndarray, standard: np.ndarray, error: np.ndarray) -> list[np.ndarray]:
    """Describe one window, from its two mean directions and its mean squared error."""
    offset = _squares(take - standard)
    take_range, standard_range = (np.maximum(1 - _squares(each), 0) for each in (take, standard))
    followed = (take_range + standard_range - (error - offset)) / 2 / (standard_range + 0.002)
    return [*map(_log_angle, (error, offset, take_range, standard_range)), np.clip(followed, -1, 2)]


def _squares(vectors: np.ndarray) -> np.ndarray:
    return dot(vectors, vectors)[..., None]


def _log_angle(squares: np.ndarray) -> np.ndarray:
    """Take logarithms, so that a layer can form any ratio. Angles under about 2° are all alike."""
    return np.log1p(25 * np.sqrt(np.maximum(squares, 0))) - 1.5
