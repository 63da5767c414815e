"""The shape of the body: an artist's mannequin, lathed around a T-pose's bones."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from ..motion.kinematics import body_scale
from ..motion.segments import SEGMENT, SEGMENTS
from ..motion.series import cross, length, unit
from ..motion.skeleton import ANKLE_HEIGHT, BONE, BONES, JOINT

ACCENT = len(SEGMENTS)
"""The colour column of the dark face and joints, after one for each segment."""

_X, _Y, _Z = np.eye(3)
Profile = Sequence[tuple[float, ...]]
"""Rings as (share of the way along, half width[, half depth[, shift forward]]), in metres on an average adult."""

_BALL = [(0.5 - np.cos(angle) / 2, np.sin(angle)) for angle in np.linspace(0, np.pi, 6)]
_UPPER_ARM = [(-0.2, 0), (-0.15, 0.038), (-0.03, 0.056), (0.15, 0.054), (0.5, 0.045), (0.88, 0.035), (0.96, 0.02)]
_FOREARM = [(0.04, 0.02), (0.11, 0.035), (0.3, 0.04), (0.65, 0.031), (0.95, 0.023), (1.02, 0)]
_HAND = [(0, 0), (0.06, 0.016, 0.024), (0.35, 0.019, 0.042), (0.7, 0.014, 0.04), (0.93, 0.009, 0.026), (1, 0)]
_THUMB = [(0, 0), (0.2, 0.016), (0.85, 0.011), (1, 0)]
_THIGH = [(-0.16, 0), (-0.1, 0.055), (0.05, 0.08), (0.28, 0.08), (0.62, 0.066), (0.92, 0.049), (0.97, 0.03)]
_SHIN = [(0.03, 0.03), (0.08, 0.047), (0.28, 0.055, 0.058, -0.008), (0.6, 0.041), (0.93, 0.029), (1.04, 0.027)]
_FOOT = [
    (0, 0),
    (0.06, 0.028, 0.03),
    (0.28, 0.038, 0.042),
    (0.62, 0.046, 0.03, -0.01),
    (0.92, 0.036, 0.018, -0.02),
    (1, 0, 0, -0.024),
]
_NECK = [(0, 0.05), (0.5, 0.04), (1, 0.04)]
_HEAD = [
    (0, 0, 0, 0.035),
    (0.06, 0.035, 0.04, 0.03),
    (0.22, 0.062, 0.075, 0.015),
    (0.45, 0.079, 0.094, 0.004),
    (0.66, 0.082, 0.098),
    (0.84, 0.066, 0.08),
    (0.96, 0.034, 0.042),
    (1, 0),
]
_TORSO = [
    (-0.2, 0),
    (-0.16, 0.07, 0.055),
    (-0.04, 0.14, 0.095, -0.008),
    (0.1, 0.15, 0.1, -0.008),
    (0.24, 0.132, 0.088),
    (0.36, 0.118, 0.08),
    (0.42, 0.12, 0.083),
    (0.56, 0.134, 0.096, 0.006),
    (0.74, 0.154, 0.11, 0.012),
    (0.9, 0.162, 0.098, 0.006),
    (1.03, 0.15, 0.068),
    (1.11, 0.08, 0.052),
    (1.15, 0),
]


@dataclass
class Shape:
    """A skinned mesh under construction, with an entry in each list for each piece."""

    vertices: list[np.ndarray] = field(default_factory=list)
    quads: list[np.ndarray] = field(default_factory=list)
    columns: list[np.ndarray] = field(default_factory=list)
    """Which colour each vertex takes."""
    weights: list[np.ndarray] = field(default_factory=list)
    """(vertices, bones)."""
    girth: float = 1.0
    detail: float = 1.0
    """Multiplies the number of sides of each piece."""

    def add(
        self, start: np.ndarray, end: np.ndarray, profile: Profile, bone: str, column: int, sides: int = 10
    ) -> np.ndarray:
        """Add a lathed piece that moves with one bone, and return each vertex's share of the way along it."""
        points, quads = _lathe(tuple(profile), round(sides * self.detail))
        along = unit(end - start)
        across = unit(cross(_Z if abs(along[1]) > 0.9 else -_Y, along))
        self.quads.append(quads + sum(map(len, self.vertices)))
        self.vertices.append(start + points @ [end - start, across * self.girth, cross(along, across) * self.girth])
        self.columns.append(np.full(len(points), column))
        self.weights.append(np.zeros((len(points), len(BONES))))
        self.weights[-1][:, BONE[bone]] = 1
        return points[:, 0]

    def add_ball(self, centre: np.ndarray, radii: Sequence[float], bone: str, column: int = ACCENT) -> None:
        """Add an ellipsoid that moves with one bone."""
        width, depth, height = radii
        profile = [(share, width * size, depth * size) for share, size in _BALL]
        self.add(centre - _Z * height * self.girth, centre + _Z * height * self.girth, profile, bone, column, 8)


@cache
def _lathe(profile: Profile, sides: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a piece's vertices as (share of the way along, across, forward), and its quads."""
    rings = np.array([(*ring, ring[1], 0)[:4] if len(ring) == 2 else (*ring, 0)[:4] for ring in profile])
    (share, width, depth, shift), angles = rings.T[..., None], np.arange(sides) * 2 * np.pi / sides
    points = np.stack([share + 0 * angles, width * np.cos(angles), depth * np.sin(angles) + shift], axis=-1)
    grid = np.arange(len(rings) * sides).reshape(-1, sides)
    beside = np.roll(grid, -1, axis=1)
    return points.reshape(-1, 3), np.stack([grid[:-1], beside[:-1], beside[1:], grid[1:]], axis=-1).reshape(-1, 4)


def mannequin(rest: np.ndarray, girth: float = 1.0, detail: float = 1.0) -> Shape:
    """Shape a body for these T-pose joints. Every build gives the same vertices in the same order."""
    size = body_scale(rest)
    shape, at = Shape(girth=girth * size, detail=detail), dict(zip(JOINT, rest, strict=True))
    hips, shoulders = ((at[f"left_{name}"] + at[f"right_{name}"]) / 2 for name in ("hip", "shoulder"))
    _add_torso(shape, hips, shoulders)
    # Sensors put the head joint anywhere from the jaw to the brow, so the skull keeps a neck's length clear.
    skull = shoulders + unit(at["head"] - shoulders) * np.clip(length(at["head"] - shoulders), 0.22 * size, 0.27 * size)
    shape.add(shoulders, skull, _NECK, "neck", SEGMENT["head"])
    shape.add(skull - _Z * 0.115 * shape.girth, skull + _Z * 0.115 * shape.girth, _HEAD, "head", SEGMENT["head"], 14)
    shape.add_ball(skull + np.array([0, -0.058, 0.012]) * shape.girth, (0.074, 0.054, 0.034), "head")
    shape.add_ball(skull + np.array([0, -0.095, -0.028]) * shape.girth, (0.014, 0.02, 0.024), "head", SEGMENT["head"])
    for side, suffix in (("left", ".L"), ("right", ".R")):
        shoulder, elbow, wrist, hip, knee, ankle = (
            at[f"{side}_{name}"] for name in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
        )
        out, sole = unit(wrist - elbow) * size, ankle - _Z * (ANKLE_HEIGHT - 0.042 * size)
        for start, end, profile, bone, segment, sides in (
            (shoulder, elbow, _UPPER_ARM, "upper_arm", "upper_arm", 10),
            (elbow, wrist, _FOREARM, "forearm", "forearm", 10),
            (wrist - out * 0.01, wrist + out * 0.16, _HAND, "hand", "forearm", 8),
            (wrist + out * 0.025, wrist + out * 0.085 - _Y * 0.07 * size, _THUMB, "hand", "forearm", 5),
            (hip, knee, _THIGH, "thigh", "thigh", 10),
            (knee, ankle, _SHIN, "shin", "shin", 10),
            (sole + _Y * 0.06 * size, sole - _Y * 0.18 * size, _FOOT, "foot", "foot", 8),
        ):
            shape.add(start, end, profile, bone + suffix, SEGMENT[f"{side}_{segment}"], sides)
        shape.add_ball(elbow, (0.036,) * 3, "forearm" + suffix)
        shape.add_ball(knee, (0.049,) * 3, "shin" + suffix)
    return shape


def _add_torso(shape: Shape, hips: np.ndarray, shoulders: np.ndarray) -> None:
    share = shape.add(hips, shoulders, _TORSO, "spine", SEGMENT["torso"], 16)
    shape.columns[-1][share < 0.2] = SEGMENT["hips"]
    shape.columns[-1][share > 0.95] = SEGMENT["shoulders"]
    # The short bones of the pelvis are noisy one by one, and steady together.
    upper = np.clip((share - 0.1) / 0.5, 0, 1).round(1)
    shape.weights[-1] *= upper[:, None]
    shape.weights[-1][:, [BONE[name] for name in ("hips", "pelvis.L", "pelvis.R")]] = (1 - upper[:, None]) / 3
    badge = hips + (shoulders - hips) * 0.76 - _Y * 0.113 * shape.girth
    shape.add_ball(badge, (0.032, 0.016, 0.032), "spine")
