"""Fault injection: faults of known place and size, from which the network learns what a standard take is not."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...motion.segments import SEGMENT
from ...motion.series import cross, degrees_between, interpolate_at, unit
from ..hypergraph import PART_SEGMENTS
from .augment import rotation_matrices
from .clips import STANDING, Clip

FaultFunction = Callable[[np.ndarray, list[int], np.ndarray, np.random.Generator], np.ndarray]
"""Puts a fault into some segments' directions, given their indices and its size in each frame, from 0 to 1."""


def _offset(motion: np.ndarray, segments: list[int], size: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    axis = unit(rng.normal(size=3))
    if rng.random() < 0.5:
        # Off to one side of wherever the limb points, and not about one fixed axis.
        axis = unit(cross(motion[:, 0], axis))
    return motion @ rotation_matrices(axis * (size[:, None] * np.radians(55)))


def _towards(motion: np.ndarray, pose: np.ndarray, share: np.ndarray) -> np.ndarray:
    return motion + share[:, None, None] * (pose - motion)


def _small(motion: np.ndarray, segments: list[int], size: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return _towards(motion, motion[0] if rng.random() < 0.5 else motion.mean(axis=0), 0.8 * size)


def _late(motion: np.ndarray, segments: list[int], size: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    early = rng.random() < 0.3
    return interpolate_at(motion, np.arange(len(motion)) + size * (12 if early else -12))


def _frozen(motion: np.ndarray, segments: list[int], size: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return _towards(motion, motion[np.argmax(size > 0)], np.minimum(1.5 * size, 1))


def _shaky(motion: np.ndarray, segments: list[int], size: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    tremor = np.sin(np.arange(len(motion))[:, None] * rng.uniform(0.6, 2, 3) + rng.uniform(0, 7, 3))
    return motion @ rotation_matrices(tremor * (size[:, None] * np.radians(20)))


def _left_out(motion: np.ndarray, segments: list[int], size: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return _towards(motion, STANDING[segments], np.minimum(1.5 * size, 1))


FAULTS: dict[str, FaultFunction] = {
    "offset": _offset,
    "small": _small,
    "late": _late,
    "frozen": _frozen,
    "shaky": _shaky,
    "left out": _left_out,
}
_KIND_CHANCES = np.array([0.55, 0.12, 0.1, 0.08, 0.07, 0.08])
_PART_CHANCES = np.array([0.06, 0.06, 0.23, 0.23, 0.21, 0.21])
_LEAN_CHANCE, _BOTH_SIDES_CHANCE, _END_OF_PART_CHANCE = 0.08, 0.14, 0.2
_TRUNK = [SEGMENT["torso"], SEGMENT["shoulders"]]
_ARMS, _LEGS = (PART_SEGMENTS[f"left_{limb}"] + PART_SEGMENTS[f"right_{limb}"] for limb in ("arm", "leg"))


def inject_fault(clip: Clip, kind: str, segments: list[int], size: np.ndarray, rng: np.random.Generator) -> Clip:
    """Return the clip with one fault, whose `size` in each frame runs from 0 to 1."""
    directions = clip.directions.copy()
    directions[:, segments] = unit(FAULTS[kind](directions[:, segments], segments, size, rng))
    return replace(clip, directions=directions).masked()


def inject_random_faults(clip: Clip, rng: np.random.Generator) -> tuple[Clip, np.ndarray]:
    """Return the clip with one or more random faults, and by how many degrees each (frame, segment) is to blame."""
    degrees, time = np.zeros(clip.directions.shape[:2]), np.linspace(0, 1, len(clip.directions))
    for _ in range(rng.geometric(0.7)):
        middle, half, ramp = rng.uniform((0.1, 0.08, 0.03), (0.9, 0.55, 0.25))
        size = np.clip((half - np.abs(time - middle)) / ramp + 0.5, 0, 1) * rng.uniform(0.2, 1)
        kind, moved, blamed = _random_fault(rng)
        faulty = inject_fault(clip, kind, moved, size * (1 if moved == blamed else 0.6), rng)
        degrees[:, blamed] += degrees_between(clip.directions[:, blamed], faulty.directions[:, blamed])
        clip = faulty
    return clip, degrees


def _random_fault(rng: np.random.Generator) -> tuple[str, list[int], list[int]]:
    """Choose a kind of fault, the segments that it moves, and those that are to blame."""
    scope = rng.random()
    if scope < _LEAN_CHANCE:
        # The head and the arms go with the trunk, through no fault of their own.
        return "offset", _TRUNK + PART_SEGMENTS["head"] + _ARMS, _TRUNK
    if scope < _LEAN_CHANCE + _BOTH_SIDES_CHANCE:
        segments = (_ARMS, _LEGS, _LEGS, _ARMS + _LEGS)[rng.integers(4)]
        return ("small", "small", "late", "frozen")[rng.integers(4)], segments, segments
    segments = list(PART_SEGMENTS.values())[rng.choice(len(PART_SEGMENTS), p=_PART_CHANCES)]
    if rng.random() < _END_OF_PART_CHANCE:
        segments = segments[rng.integers(len(segments)) :]
    return list(FAULTS)[rng.choice(len(FAULTS), p=_KIND_CHANCES)], segments, segments
