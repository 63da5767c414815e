"""A take as the network reads it: a fixed number of frames, free of the dancer's build, place and heading."""

from bisect import bisect
from dataclasses import dataclass, replace

import numpy as np

from ...motion.segments import ACROSS, MIRRORED_SEGMENTS, SEGMENTS, mirrored_directions, segment_directions
from ...motion.series import interpolate_at, interpolate_gaps, length, moving_mean, rotate_z, unit
from ...motion.skeleton import JOINT
from ...motion.take import Take

CLIP_FRAMES = (64, 128, 256)
_MAX_SECONDS = (6, 30)
"""Takes that usually last this long get the next of `CLIP_FRAMES`."""
MAX_STANDARDS = 5
"""How many standards of each action a clip is compared with."""
FRAMES_PER_STEP = 4
"""The network gives one evaluation for this many frames of a clip."""

_STANCE = {"head": (0, 0, 1), "torso": (0, 0, 1), "shoulders": (1, 0, 0), "hips": (1, 0, 0), "foot": (0, -0.8, -0.6)}
STANDING = np.array([_STANCE.get(segment.name.split("_")[-1], (0, 0, -1)) for segment in SEGMENTS], np.float32)
"""Segment directions at ease, with the arms hanging."""

_HIPS = [JOINT["left_hip"], JOINT["right_hip"]]
_SHOULDERS = [JOINT["left_shoulder"], JOINT["right_shoulder"]]


@dataclass(frozen=True, eq=False)
class Clip:
    """A take resampled to one of `CLIP_FRAMES`, and turned to face front."""

    directions: np.ndarray
    """(frames, segments, 3) unit vectors."""
    travel: np.ndarray
    """(frames, 3): the hips' distance from their mean place, in torso lengths."""
    seconds: float
    tracked: np.ndarray
    """(segments,) false for a segment that was never tracked, which is held as in `STANDING`."""

    @staticmethod
    def standing(frames: int) -> "Clip":
        """Return a clip of a dancer who stands still."""
        return Clip(np.tile(STANDING, (frames, 1, 1)), np.zeros((frames, 3)), 1.0, np.ones(len(SEGMENTS), bool))

    def masked(self, hidden: np.ndarray | bool = False) -> "Clip":
        """Return the clip with these segments untracked too, and every untracked one held as in `STANDING`."""
        tracked = self.tracked & ~np.asarray(hidden)
        if tracked.all():
            return self
        return replace(self, directions=np.where(tracked[:, None], self.directions, STANDING), tracked=tracked)

    def mirrored(self) -> "Clip":
        """Return the clip with left and right swapped."""
        directions = mirrored_directions(self.directions).astype(np.float32)
        travel = self.travel * np.array([-1, 1, 1], np.float32)
        return Clip(directions, travel, self.seconds, self.tracked[MIRRORED_SEGMENTS])


def clip_length(seconds: float) -> int:
    """Return the number of frames in a clip that suits takes of this usual duration."""
    return CLIP_FRAMES[bisect(_MAX_SECONDS, seconds)]


def make_clip(take: Take, frames: int) -> Clip:
    """Normalise a take, and resample it to this many frames."""
    take.require_analysable()
    directions = segment_directions(take.positions)
    tracked = np.isfinite(directions).all(axis=2).any(axis=0)
    hips = take.positions[:, _HIPS].mean(axis=1)
    torso = np.median(interpolate_gaps(length(take.positions[:, _SHOULDERS].mean(axis=1) - hips), 0.5))
    travel = interpolate_gaps(hips) / max(torso, 0.1)
    return resample_to_clip(interpolate_gaps(directions), travel, take.seconds, tracked, frames)


def resample_to_clip(
    directions: np.ndarray, hips: np.ndarray, seconds: float, tracked: np.ndarray, frames: int
) -> Clip:
    """Make a clip from directions and the hips' place in torso lengths, which are in the room and have no gaps."""
    motion = np.concatenate([directions, hips[:, None]], axis=1)
    if radius := len(motion) // (2 * frames):
        motion = moving_mean(motion, radius)
    motion = interpolate_at(motion, np.linspace(0, len(motion) - 1, frames))
    left = motion[:, ACROSS].sum(axis=(0, 1))
    motion = rotate_z(motion, -np.arctan2(left[1], left[0])).astype(np.float32)
    return Clip(unit(motion[:, :-1]), motion[:, -1] - motion[:, -1].mean(axis=0), seconds, tracked).masked()
