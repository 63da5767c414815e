"""A take as comparison sees it: the same for any body size, place, facing, sensor and frame rate."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from ..motion.segments import (
    MIRRORED_SEGMENTS,
    PART_OF_SEGMENT,
    SEGMENT,
    SEGMENTS,
    heading,
    mirrored_directions,
    segment_directions,
)
from ..motion.series import interpolate_at, interpolate_gaps, length, rotate_z, subsample, unit
from ..motion.skeleton import JOINT, PARTS, SIDES
from ..motion.take import Take
from ..motion.visibility import trusted_segments
from ..video.lifting.flat import with_depth

RATE = 30
"""Frames a second at which all takes are compared."""

SEGMENT_WEIGHTS = np.array([0.1 if segment.name.endswith("foot") else 1.0 for segment in SEGMENTS])
"""A depth sensor hardly sees which way a foot points."""

IN_PART = np.eye(len(PARTS))[PART_OF_SEGMENT] * SEGMENT_WEIGHTS[:, None]
"""(segments, parts): each segment's weight in its own part."""
PART_MEANS = IN_PART / IN_PART.sum(axis=0)
"""Multiplying (..., segments) by it gives each part's mean."""
IMPORTANCE = np.array([1, 1, 2, 2, 2, 2])
"""How much each part counts toward the share of a dance that was seen."""
SEGMENTS_OF_PART = [np.flatnonzero(weights) for weights in IN_PART.T]

_LEGS = np.array([[JOINT[f"{side}_{joint}"] for side in SIDES] for joint in ("hip", "knee", "ankle")])
_SHINS = [SEGMENT[f"{side}_shin"] for side in SIDES]
_USUAL_LEG = 0.82
_Result = TypeVar("_Result")


class Sight(NamedTuple):
    """How a single camera saw a dancer."""

    direction: np.ndarray
    """(3,): from the camera to the dancer, in the room."""
    flat: bool
    """Only keypoints in the picture were kept, so its depth is a far poorer guess."""


@dataclass(frozen=True, eq=False)
class Poses:
    """The directions of a take's segments and the path of its body, at `RATE`."""

    directions: np.ndarray
    """(frames, segments, 3), each frame turned to face front. Gaps are interpolated, so there is no NaN."""
    confidence: np.ndarray
    """(frames, segments), 0 in those gaps and wherever the tracker cannot be believed."""
    heading: np.ndarray
    """(frames,) radians turned to the left."""
    path: np.ndarray
    """(frames, 4) in leg lengths: X, Y and Z of the hips, and Z of the lower ankle. NaN where untracked."""
    leg_length: float = _USUAL_LEG
    """Metres."""
    sight: Sight | None = None
    """None where depth was measured."""

    def __len__(self) -> int:
        return len(self.heading)

    def __getitem__(self, frames: slice | np.ndarray | list[Any]) -> "Poses":
        directions, confidence = self.directions[frames], self.confidence[frames]
        return Poses(directions, confidence, self.heading[frames], self.path[frames], self.leg_length, self.sight)

    def at(self, frames: np.ndarray) -> "Poses":
        """Interpolate at fractional frame numbers."""
        directions, heading, path = (
            interpolate_at(each, frames) for each in (self.directions, self.heading, self.path)
        )
        confidence = interpolate_confidence(self.confidence, frames)
        return Poses(unit(directions), confidence, heading, path, self.leg_length, self.sight)

    def mirrored(self) -> "Poses":
        """Return the same poses done with the other side."""
        directions, confidence = mirrored_directions(self.directions), self.confidence[:, MIRRORED_SEGMENTS]
        sight = self.sight and self.sight._replace(direction=self.sight.direction * (-1, 1, 1))
        return Poses(directions, confidence, -self.heading, self.path * (-1, 1, 1, 1), self.leg_length, sight)

    def mirrored_during(self, frames: np.ndarray) -> "Poses":
        """Return the same poses, done with the other side in the frames that are true in a mask. The path is kept."""
        other, own = self.mirrored(), (self.directions.copy(), self.confidence.copy(), self.heading.copy())
        for values, mirrored in zip(own, (other.directions, other.confidence, other.heading), strict=True):
            values[frames] = mirrored[frames]
        return Poses(*own, self.path, self.leg_length, self.sight)

    def of_parts(self, parts: tuple[str, ...]) -> "Poses":
        """Return the same poses with every other part untracked."""
        if set(PARTS) <= set(parts):
            return self
        return replace(self, confidence=self.confidence * np.isin(PARTS, parts)[PART_OF_SEGMENT])


def remembered(measure: Callable[..., _Result]) -> Callable[..., _Result]:
    """Keep what a function makes of some `Poses` for as long as they last, as a whole class meets one standard."""
    results: WeakKeyDictionary[Poses, dict[tuple[int, ...], _Result]] = WeakKeyDictionary()

    @wraps(measure)
    def recall(poses: Poses, *settings: int) -> _Result:
        known = results.setdefault(poses, {})
        if settings not in known:
            known[settings] = measure(poses, *settings)
        return known[settings]

    return recall


def interpolate_confidence(confidence: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Interpolate at fractional frame numbers. Next to an untracked frame it is 0."""
    return np.nan_to_num(interpolate_at(np.where(confidence > 0, confidence, np.nan), frames))


def frames_at_rate(take: Take) -> np.ndarray:
    """Return the take's own fractional frame number at each frame of `RATE`."""
    return np.arange(round(take.seconds * RATE) + 1) * take.fps / RATE


def _line_of_sight(take: Take) -> Sight | None:
    if not take.one_camera or take.viewpoint is None or not take.confidence.any():
        return None
    dancer = np.median(subsample(take.positions[take.confidence > 0], 1000), axis=0)
    return Sight(unit(dancer - take.viewpoint), take.flat)


def poses_of(take: Take) -> Poses:
    """Turn each frame of a take to face front, and resample it to `RATE`."""
    take = with_depth(take)
    directions = segment_directions(take.positions)
    facing = heading(directions)
    confidence = trusted_segments(take)
    directions[(confidence == 0) & confidence.any(axis=0)] = np.nan  # Or a tracker's invention would steer alignment.
    front = unit(interpolate_gaps(rotate_z(directions, -facing[:, None])))
    hips, knees, ankles = (take.positions[:, joints] for joints in _LEGS)
    legs = subsample(length(hips - knees) + length(knees - ankles), 100)
    leg_length = float(np.nanmedian(legs)) if np.isfinite(legs).any() else _USUAL_LEG
    lower_ankle = np.where(confidence[:, _SHINS] > 0, ankles[..., 2], np.nan).min(axis=1)
    path = np.c_[(hips[:, 0] + hips[:, 1]) / 2, lower_ankle] / max(leg_length, 1e-3)
    if take.hip_centred:
        path[:] = np.nan
    elif take.flat:
        path[:, :2] = np.nan  # Travel toward the camera does not show, and would be called missing.
    poses = Poses(front, confidence, facing, path, leg_length, _line_of_sight(take))
    return poses if abs(take.fps - RATE) < 1e-6 else poses.at(frames_at_rate(take))
