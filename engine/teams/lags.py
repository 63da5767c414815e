"""Measures how far one dancer trails a movement that is on the same clock. Lags here are in frames at `RATE`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..compare.aligning.alignment import Alignment, align
from ..compare.aligning.costs import motion_features
from ..compare.aligning.steady import offset_posterior
from ..compare.poses import IN_PART, SEGMENT_WEIGHTS, Poses
from ..motion.segments import PART_OF_SEGMENT
from ..motion.series import dot, interpolate_gaps, moving_mean
from ..motion.skeleton import PARTS
from .settings import TEAM_SETTINGS

REACH = 20
"""The most by which a dancer is looked for on either side of the team."""
_NEARER = 0.06
"""The share by which a lag of `REACH` must fit better than none. A step that repeats fits again a beat later."""
_EARLY_IS_RARER = 2
"""So many times that share for being early. Those who copy others can only be late."""
_TEMPERATURE, _STIFFNESS, _PULL = 1.0, 1.2, 0.012
"""Of the model of each frame's lag: the scale of its costs, the price of a change, and of leaving the usual lag."""
_LEAST_CONTRAST = 0.06
_VARYING_GAINS = 0.06
"""The correlation that a lag gains by chance, where it may change from frame to frame."""
_BODY_HALVES = np.repeat([[PARTS[each].endswith(end) for each in PART_OF_SEGMENT] for end in ("", "leg", "arm")], 3, 1)
"""Which of a movement vector's values belong to the whole body, the legs and the arms."""
_HALF_SHARES = (1, 0.75, 0.75)
TOGETHER = 3.5
"""How far from the middle of a team its good dancers usually are."""
PLAIN_GAIN = 0.2
"""The correlation by which another side, or a moment far off, must fit better to be believed for that alone."""
_AS_WELL, _FAR_NEARER = 1.25, 8
"""The other side is also believed if it misfits no more than so many times as much, so many frames nearer."""


class Lag(NamedTuple):
    """How far a dancer trails."""

    usual: float
    frames: np.ndarray
    """(frames,)."""
    clear: bool
    """Whether any lag fits plainly better than the rest. If not, the others are 0."""
    correlation: float = 0.0
    """The correlation of the two movements, once the lag is taken out."""
    mirrored: bool = False

    def relative_to(self, usual: float, frames: np.ndarray) -> "Lag":
        """Count from a clock that itself trails by so much."""
        return self._replace(usual=self.usual - usual, frames=self.frames - frames) if self.clear else self


def movement_vectors(poses: Poses) -> np.ndarray:
    """Return each frame's departure from the mean pose as one vector. What is untracked has none."""
    weights = ((poses.confidence > 0) * SEGMENT_WEIGHTS)[..., None]
    mean = (poses.directions * weights).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-6)
    return ((poses.directions - mean) * weights).reshape(len(poses), -1).astype(np.float32)


def correlate_vectors(
    first: np.ndarray, second: np.ndarray, at: np.ndarray | slice = slice(None), weights: np.ndarray | float = 1.0
) -> float:
    """Correlate `movement_vectors`, with the second's taken `at` some frames. Frames that are left out count against.

    It goes by the whole body, or by the legs or the arms where they agree far better. Free arms swing much further
    than any step, and would drown it.
    """
    shared = _BODY_HALVES @ (np.broadcast_to(weights, len(first)) @ (first * second[at]))
    own, other = (np.sqrt(_BODY_HALVES @ (each**2).sum(axis=0)) for each in (first, second))
    return float((shared / (own * other + 1e-3) * _HALF_SHARES).max())


def correlate_all(members: Sequence[Poses], lags: Iterable[int], by_halves: bool = True) -> np.ndarray:
    """Return the (lags, sides, members, members) correlations of each with every other, as `correlate_vectors` would.

    The first of each two trails by the lag, and the second is on their own side and then on the other.
    """
    vectors, count = np.array([*map(movement_vectors, [*members, *map(Poses.mirrored, members)])]), len(members)
    lags, found = list(lags), []
    for values, share in zip(_BODY_HALVES, _HALF_SHARES[: None if by_halves else 1], strict=False):
        flat, width = vectors[..., values].reshape(2 * count, -1), values.sum()
        flat = flat / (np.linalg.norm(flat, axis=1, keepdims=True) + 0.03)
        found.append([share * (flat[:count, lag * width :] @ flat[:, : flat.shape[1] - lag * width].T) for lag in lags])
    return np.max(found, axis=0).reshape(len(lags), count, 2, count).swapaxes(1, 2)


def correlate(first: Poses, second: Poses) -> float:
    """Return the correlation of two movements, over the frames in which both are tracked."""
    both = first.confidence.any(axis=1) & second.confidence.any(axis=1)
    return correlate_vectors(movement_vectors(first[both]), movement_vectors(second[both]))


def measure_lag(dancer: Poses, reference: Poses, may_mirror: bool = True) -> Lag:
    """Measure a dancer against poses of the same length, or against their mirror image if that is likelier.

    In a step that alternates its sides, half a step late is the same as in time on the other foot, which is commoner.
    """
    lag = _lag_on_side(dancer, reference)
    if may_mirror and (lag.correlation < 1 - 2 * PLAIN_GAIN or abs(lag.usual) > _FAR_NEARER):
        other = _lag_on_side(dancer, reference.mirrored())._replace(mirrored=True)
        is_nearer = other.clear and abs(lag.usual) - abs(other.usual) > _FAR_NEARER
        fits_as_well = 1 - other.correlation < _AS_WELL * (1 - lag.correlation) and not _is_chance(other)
        if (is_nearer and fits_as_well) or other.correlation > max(lag.correlation, PLAIN_GAIN) + PLAIN_GAIN:
            lag = other
    return lag._replace(usual=0.0, frames=np.zeros(len(dancer)), clear=False) if _is_chance(lag) else lag


def _is_chance(lag: Lag) -> bool:
    """Say whether a correlation is too poor to call anybody late by. Far off, there is more room for chance."""
    return lag.correlation < TEAM_SETTINGS.least_correlation * (1 + min(abs(lag.usual) / (2 * TOGETHER), 1)) / 2


def _lag_on_side(dancer: Poses, reference: Poses) -> Lag:
    ((own, other),) = motion_features(dancer, [reference], 1)
    earlier, tracked = _earlier_frames(dancer, reference)
    in_part, parts = (IN_PART > 0).astype(np.float32), []
    for frames in earlier.T:
        steps = own.vectors - other.vectors[frames]
        parts.append(np.sqrt((dot(steps, steps) * own.weights * other.weights.any(axis=0)) @ in_part))
    by_part = np.stack(parts, axis=1)
    # A part that matches poorly at every lag, such as a free arm, says little about time.
    usual = by_part.min(axis=1).mean(axis=0)
    lag = _lag_from_costs(by_part @ (1 / (usual + 0.2 * usual.mean() + 1e-3)), tracked)
    # Somebody who is late for only a part of the dance fits at no one lag.
    steady, varying = (correlate(dancer, reference.at(np.arange(len(dancer)) - by)) for by in (lag.usual, lag.frames))
    return lag._replace(correlation=max(steady, varying - _VARYING_GAINS))


def measure_distant_lag(dancer: Poses, role: Poses, clock: Alignment) -> Lag:
    """Measure a lag that may be beyond `REACH` of the team's `clock`, by first aligning the dancer alone."""
    role = role.mirrored() if clock.mirrored else role
    offsets = align(dancer, role, may_mirror=False).take_frames(len(role)) - clock.take_frames(len(role))
    if np.isnan(offsets).all():
        return unclear_lag(len(dancer))
    offset = float(np.nanmedian(offsets))
    shifted = delay_alignment(clock, frames := np.full(len(dancer), offset), clock.mirrored)
    return measure_lag(dancer, expected_poses(role, shifted), may_mirror=False).relative_to(-offset, -frames)


def unclear_lag(frames: int) -> Lag:
    """Make the lag of somebody whose timing does not show."""
    return Lag(0.0, np.zeros(frames), False)


def _earlier_frames(dancer: Poses, reference: Poses) -> tuple[np.ndarray, np.ndarray]:
    """Return the reference's frame at each of (frames, lags), and whether both are tracked there."""
    earlier = np.arange(len(dancer))[:, None] - np.arange(-REACH, REACH + 1)
    inside = np.clip(earlier, 0, len(dancer) - 1)
    tracked = dancer.confidence.any(axis=1)[:, None] & reference.confidence.any(axis=1)[inside]
    return inside, tracked & (earlier == inside)


def _lag_from_costs(costs: np.ndarray, tracked: np.ndarray) -> Lag:
    """Find the usual lag from (frames, lags) costs, and then each frame's by a hidden Markov model about it."""
    lags = np.arange(costs.shape[1]) - costs.shape[1] // 2
    if not tracked.any(axis=0).all():
        return unclear_lag(len(costs))
    means = (costs * tracked).sum(axis=0) / tracked.sum(axis=0)
    if means.min() >= (1 - _LEAST_CONTRAST) * np.percentile(means, 75):
        return unclear_lag(len(costs))
    best = lags[(means + _NEARER * np.median(means) * np.maximum(lags, -_EARLY_IS_RARER * lags) / REACH).argmin()]
    # Where a lag cannot be tried, it is taken to fit as it usually does.
    costs = np.where(tracked, costs, means)
    energy = costs / (costs.min(axis=1).mean() + 0.1 * np.median(means)) / _TEMPERATURE + _PULL * np.abs(lags - best)
    frames = offset_posterior(energy, _STIFFNESS) @ lags
    telling = np.ptp(costs, axis=1) * tracked.any(axis=1)
    return Lag(float(weighted_median(frames, telling)), frames, True)


def weighted_median(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return the weighted median along the last axis. It is always one of the values."""
    order = np.argsort(values, axis=-1)
    totals = np.take_along_axis(np.broadcast_to(weights, values.shape), order, axis=-1).cumsum(axis=-1)
    middle = (totals < totals[..., -1:] / 2).sum(axis=-1, keepdims=True)
    return np.take_along_axis(values, np.take_along_axis(order, middle, axis=-1), axis=-1)[..., 0]


def team_lag(lags: Sequence[Lag], dancers: Sequence[Poses], leader: int) -> tuple[float, np.ndarray]:
    """Return the usual lag of most of a team, and each frame's. Where it is split evenly, the `leader` decides."""
    votes = np.array([each.clear + 0.01 * (index == leader) + 1e-6 for index, each in enumerate(lags)])
    usual = np.array([each.usual for each in lags])
    tracked = np.stack([each.confidence.any(axis=1) for each in dancers], axis=1) + 1e-3
    frames, weights = np.stack([each.frames for each in lags], axis=1), votes * tracked
    if (votes > 0.5).sum() > 2:
        return float(_middle(usual, votes)), moving_mean(_middle(frames, weights), 3)
    middle = float(weighted_median(usual, votes))
    return middle, middle + moving_mean(weighted_median(frames - usual, weights), 3)


def _middle(lags: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Average those who keep with the median, along the last axis. Each good dancer alone is a little off the beat."""
    middle = weighted_median(lags, weights)
    return np.average(lags, -1, weights / (1 + ((lags - middle[..., None]) / TOGETHER) ** 8))


def delay_alignment(alignment: Alignment, lags: np.ndarray, mirrored: bool) -> Alignment:
    """Return the alignment of somebody who trails another by `lags`, which has a value for each frame."""
    moments, passes, free = np.full(len(lags), np.nan), [], 0
    for start, end in alignment.passes:
        first, last = max(round(start + lags[start]), free), min(round(end + lags[end - 1]), len(lags))
        if last - first > 1:
            frames, free = np.arange(first, last), last
            own = np.interp(frames - lags[frames], np.arange(start, end), alignment.moments[start:end])
            moments[frames] = np.maximum.accumulate(own)
            passes.append((first, last))
    return Alignment(moments, passes, mirrored) if passes else Alignment(alignment.moments, alignment.passes, mirrored)


def shift_poses(poses: Poses, frames: np.ndarray) -> Poses:
    """Take poses at other frames. Beyond either end they are untracked."""
    moved = poses.at(frames)
    return replace(moved, confidence=moved.confidence * ((frames > -1) & (frames < len(poses)))[:, None])


def expected_poses(role: Poses, alignment: Alignment) -> Poses:
    """Return a role at each frame of an alignment. It is untracked while the team waits."""
    poses = role.at(interpolate_gaps(alignment.moments))
    return replace(poses, confidence=poses.confidence * ~np.isnan(alignment.moments)[:, None])
