"""Finds takes that hold the same stretch of one recording, which an evaluation must not both train and test on.

A copy may be trimmed, retimed, rounded, moved, turned, resized or mirrored, so takes are compared by the angles between
their limbs. A k-d tree proposes places where two takes pass through the same poses at a steady pace. A
proposal stands only if the two never drift apart and their small wobbles agree, which no dancer can repeat.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..progress import Progress, silent, with_progress
from .segments import SEGMENT, segment_directions
from .series import interpolate_at, interpolate_gaps, moving_mean, true_spans, unit
from .skeleton import SIDES
from .take import DEFAULT_FPS, Take

_LIMBS = [SEGMENT[f"{side}_{name}"] for side in SIDES for name in ("upper_arm", "forearm", "thigh", "shin")]
_PROBE_FRAMES, _FEWEST_PROBES = 10, 6
_SEARCHED_AXES, _NEIGHBOURS = 8, 16
_REACH_DEGREES = 8.0
"""The root mean square difference of two poses that may be the same one, half a frame apart in a fast dance."""
_MAX_SLIP, _MAX_PACE = 2.5, 4.5
"""The frames by which a match may be off a steady pace, and how many times faster or slower a copy may run."""
_CHECKED_RADIUS, _SMOOTHING_RADIUS = 60, 3
_MIN_CORRELATION = 0.7


class _Match(NamedTuple):
    """Frame `frame` of the first take seems to be `other_frame` of the second, which runs `pace` frames to its one."""

    first: int
    second: int
    frame: float
    other_frame: float
    pace: float


def overlap_groups(takes: Sequence[Take], progress: Progress = silent) -> np.ndarray:
    """Return a number for each take, which it shares with those that overlap it, directly or through others.

    The number is the index of the group's first take. An overlap must last about a second, and hold some movement.
    """
    groups = np.arange(len(takes))
    if len(takes) < 2:
        return groups
    angles = [_limb_angles(take) for take in takes]
    for match in _proposals(angles, progress):
        kept, joined = sorted(groups[[match.first, match.second]])
        if kept != joined and _is_copy(angles[match.first], angles[match.second], match):
            groups[groups == joined] = kept
    return groups


def _limb_angles(take: Take) -> np.ndarray:
    """Return (frames, angles) in degrees at `DEFAULT_FPS`, the same for a take and its mirror image."""
    limbs = interpolate_gaps(segment_directions(take.positions)[:, _LIMBS])
    frames = np.minimum(np.arange(round(take.seconds * DEFAULT_FPS) + 1) * take.fps / DEFAULT_FPS, len(take) - 1)
    limbs = unit(moving_mean(interpolate_at(limbs, frames), 1)).astype(np.float32)
    table = np.degrees(np.arccos(np.clip(limbs @ limbs.swapaxes(1, 2), -1, 1)))
    left, right, across = table[:, :4, :4], table[:, 4:, 4:], table[:, :4, 4:]
    first, second = np.triu_indices(4, 1)
    one = np.hstack([left[:, first, second], across[:, first, second]])
    other = np.hstack([right[:, first, second], across[:, second, first]])
    return np.hstack([np.maximum(one, other), np.minimum(one, other), across.diagonal(axis1=1, axis2=2)])


def _proposals(angles: Sequence[np.ndarray], progress: Progress) -> Iterator[_Match]:
    """Look up a few poses a second of each take among every pose of the others."""
    from scipy.spatial import KDTree

    # A frozen pose would be found everywhere in its own take, and says nothing about where in a copy it lies.
    moving = [np.flatnonzero(np.diff(each, axis=0).any(axis=1)) for each in angles]
    owners, frames = np.repeat(np.arange(len(angles)), list(map(len, moving))), np.concatenate(moving)
    if len(frames) < 2:
        return
    poses = np.vstack([each[kept] for each, kept in zip(angles, moving, strict=True)])
    axes = np.linalg.eigh(np.cov(poses[:: len(poses) // 20_000 + 1], rowvar=False))[1][:, -_SEARCHED_AXES:]
    tree, reach = KDTree(poses @ axes.astype(np.float32)), _REACH_DEGREES * poses.shape[1] ** 0.5
    for index in with_progress(range(len(angles)), progress, "Looking for copies of take"):
        probes = moving[index][:: int(np.clip(len(moving[index]) // _FEWEST_PROBES, 1, _PROBE_FRAMES))]
        found = tree.query(angles[index][probes] @ axes, _NEIGHBOURS, eps=1, distance_upper_bound=reach)[1]
        probe, rank = np.nonzero(found < len(poses))
        points = found[probe, rank]
        distances = np.linalg.norm(poses[points] - angles[index][probes[probe]], axis=1)
        near = np.flatnonzero((owners[points] != index) & (distances < reach))
        nearest: dict[int, np.ndarray] = {}
        for each in near[np.argsort(-distances[near])]:  # The nearest is written last.
            matched = nearest.setdefault(owners[points[each]], np.full(len(probes), np.nan))
            matched[probe[each]] = frames[points[each]]
        for other, matched in nearest.items():
            yield from (_Match(index, other, *line) for line in _steady_runs(probes, matched))


def _steady_runs(frames: np.ndarray, matched: np.ndarray) -> Iterator[tuple[float, float, float]]:
    """Yield the middle and the pace of the longest runs of at least three matches that lie on a line."""
    if np.isfinite(matched).sum() < 3:
        return
    paces = np.diff(matched) / np.diff(frames)
    slips = np.abs(np.diff(paces)) * np.diff(frames)[1:]
    possible = (paces > 1 / _MAX_PACE) & (paces < _MAX_PACE)
    runs = true_spans((slips <= _MAX_SLIP * np.maximum(paces[1:], 1)) & possible[1:] & possible[:-1])
    for start, end in sorted(runs, key=lambda run: run[0] - run[1])[:3]:
        own, other = frames[start : end + 2], matched[start : end + 2]
        yield own.mean(), other.mean(), np.polyfit(own, other, 1)[0]


def _is_copy(first: np.ndarray, second: np.ndarray, match: _Match) -> bool:
    """Tell whether two takes' angles are the same around a match, once its timing has been refined."""
    frames = round(match.frame) + np.arange(-_CHECKED_RADIUS, _CHECKED_RADIUS)
    places = match.other_frame + match.pace * (frames - match.frame)
    inside = (frames >= 0) & (frames < len(first)) & (places >= 0) & (places <= len(second) - 1)
    frames, places = frames[inside], places[inside]
    if len(frames) < max(5, min(DEFAULT_FPS, 0.7 * len(first), 0.7 * len(second) / match.pace)):
        return False
    own, line = first[frames], np.c_[np.ones(len(frames)), frames - match.frame]
    for _ in range(3):  # Gauss-Newton steps on the offset and the pace.
        slopes = interpolate_at(second, places + 0.5) - interpolate_at(second, places - 0.5)
        curvature = line.T * (slopes**2).sum(axis=1) @ line + 1e-6 * np.eye(2)
        pull = line.T @ (slopes * (own - interpolate_at(second, places))).sum(axis=1)
        places = places + line @ np.linalg.solve(curvature, pull)
    other = interpolate_at(second, places)
    slow = moving_mean(moving_mean(own - other, _SMOOTHING_RADIUS), _SMOOTHING_RADIUS)
    drift, noise = (np.median(np.sqrt((each**2).mean(axis=1))) for each in (slow, own - other - slow))
    # Rounding and resampling add noise, of which a little outlasts smoothing. Two performances drift much further.
    if drift > min(0.1 + 2 * noise, 0.5 + noise / 2):
        return False
    # Clipped at about a degree, so that one big move, or one glitch, does not decide.
    a, b = (np.tanh(each - moving_mean(each, _SMOOTHING_RADIUS))[2:-2] for each in (own, other))
    sizes = np.sqrt((a**2).sum(axis=0) * (b**2).sum(axis=0))
    moving = sizes > 1e-6
    return bool(moving.any() and np.median((a * b).sum(axis=0)[moving] / sizes[moving]) >= _MIN_CORRELATION)
