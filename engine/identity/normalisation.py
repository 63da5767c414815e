"""A take with the dancer's build and place taken away, which is all that identification and style search see."""

from dataclasses import dataclass

import numpy as np

from ..motion.segments import heading, segment_directions
from ..motion.series import dot, interpolate_at, interpolate_gaps, length, moving_mean, rotate_z, unit
from ..motion.skeleton import BONE, BONE_HEADS, BONES, REST_LENGTHS, bone_vectors, join_bones
from ..motion.take import Take

FPS = 30.0
VISIBLE_HERTZ, ALL_HERTZ = 6.0, FPS
"""Where movement is cut off. What is quicker than a person can see is mostly the tracker's noise."""
TAPER_HERTZ = 1.5
_MAX_SECONDS, _STRETCH_SECONDS = 600, 30
"""A longer take is read in stretches spread evenly through it, so that memory stays small."""
# Sensors track fingers and thumbs too badly for them to add anything.
USED_BONES = [index for index, bone in enumerate(BONES) if not bone.name.startswith(("fingers", "thumb"))]
_ACROSS_THE_BODY = [
    *((f"{bone}.L", f"{bone}.R") for bone in ("pelvis", "shoulder", "upper_arm", "thigh", "foot")),
    *((f"{bone}.{side}", middle) for bone, middle in (("pelvis", "hips"), ("shoulder", "neck")) for side in "LR"),
]
_JOINED = [(bone, BONE_HEADS[bone] - 1) for bone in USED_BONES if BONE_HEADS[bone]]
JOINT_PAIRS = np.vectorize(USED_BONES.index)(_JOINED + [(BONE[a], BONE[b]) for a, b in _ACROSS_THE_BODY]).T


@dataclass(frozen=True, eq=False)
class NormalisedTake:
    """A take's motion at `FPS` frames a second, with empty frames left out and other gaps interpolated."""

    directions: np.ndarray
    """(frames, bones, 3) unit vectors, turned once so that the usual heading is to the front. NaN for a bone that
    is never tracked."""
    heading: np.ndarray
    """(frames,) radians from the usual heading."""
    travel: np.ndarray
    """(frames, 3) the pelvis's velocity as the dancer faces, as a share of its usual speed, which has no size."""

    def __len__(self) -> int:
        return len(self.heading)

    @property
    def angles(self) -> np.ndarray:
        """(frames, pairs) radians at each joint, and between the two sides."""
        return np.arccos(np.clip(dot(*(self.directions[:, bones] for bones in JOINT_PAIRS)), -1, 1))


def normalise(take: Take, max_hertz: float = VISIBLE_HERTZ) -> NormalisedTake:
    """Remove the dancer's build, place and usual heading from a take, and all movement from `max_hertz` up."""
    take.require_analysable()
    tracked = np.flatnonzero(take.confidence.any(axis=1))
    stretches = np.arange(len(tracked)) // (_STRETCH_SECONDS * take.fps)
    positions = take.positions[tracked[stretches % np.ceil(len(tracked) / take.fps / _MAX_SECONDS) == 0]]
    bones = unit(bone_vectors(positions))
    # On one common body, so that not even the heading can depend on a bone's length.
    facing = heading(segment_directions(join_bones(np.zeros(3), bones * REST_LENGTHS[:, None])))
    mean_heading = np.arctan2(np.sin(facing).mean(), np.cos(facing).mean())
    bones = rotate_z(interpolate_gaps(bones[:, USED_BONES], np.nan), -mean_heading)
    pelvis = interpolate_gaps(positions[:, 0])
    directions, facing, pelvis = (low_pass(resample(values, take.fps), max_hertz) for values in (bones, facing, pelvis))
    travel = rotate_z(np.gradient(moving_mean(pelvis, 1), axis=0), -facing)
    return NormalisedTake(unit(directions), facing - mean_heading, travel / (length(travel).mean() + 1e-9))


def low_pass(values: np.ndarray, max_hertz: float) -> np.ndarray:
    """Filter values at `FPS`, with no delay. The gain falls from 1 to 0 over the `TAPER_HERTZ` below `max_hertz`."""
    if max_hertz >= ALL_HERTZ:
        return values
    there_and_back = np.concatenate([values, values[::-1]])  # So that the end does not jump to the start.
    falling = np.clip((max_hertz - np.fft.rfftfreq(len(there_and_back), 1 / FPS)) / TAPER_HERTZ, 0, 1)
    spectrum = np.fft.rfft(there_and_back, axis=0).T * np.sin(falling * np.pi / 2) ** 2
    return np.fft.irfft(spectrum.T, axis=0)[: len(values)]


def resample(values: np.ndarray, fps: float) -> np.ndarray:
    """Resample values from `fps` to `FPS`."""
    frames = max(4, round((len(values) - 1) * FPS / fps) + 1)
    return interpolate_at(values, np.linspace(0, len(values) - 1, frames))
