"""Making a take from the bones of an animated rig."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..errors import Refusal
from ..formats import from_arrays
from ..formats.joints.rigs import points_from_names
from ..messages import Message, comma_list
from ..motion.series import dot, rotate_z, unit
from ..motion.take import Take

_MOST_VALUES = 30_000_000
_MOST_LISTED = 5
_UPRIGHT = np.cos(np.radians(1))
_TRUNK_AND_LEG = (("upper_arm", "shoulder"), ("thigh", "hip"), ("ankle", "foot"))
"""What rigs call the shoulder, the hip and the ankle, the surest name first."""


def check_rig(name: str, bones: Sequence[str], frames: int) -> None:
    """Refuse a rig that is no human or is too long, before any time is spent on playing it."""
    points = set(points_from_names(tuple(bones)))
    if not any({f"left_{middle}", f"right_{middle}"} <= points for middle in ("elbow", "knee")):
        raise Refusal(
            "its bones, such as {names}, are not named as a human's. "
            "Use a rig named as in Mixamo, VRM, Unreal or Rigify.",
            names=comma_list(bones[:_MOST_LISTED]),
        ).about(name)
    if frames > (limit := _MOST_VALUES // (3 * len(bones))):
        raise Refusal(
            "its animation has {count} frames, and the limit for this rig is {limit}. "
            "Give its action a shorter Manual Frame Range.",
            count=frames,
            limit=limit,
        ).about(name)


def take_from_rig(
    name: str, rest: Mapping[str, Sequence[float]], positions: np.ndarray, axes: np.ndarray, fps: float
) -> Take:
    """Make a take from where each bone starts, at `rest` and in each frame. "BONE end" names where that bone ends.

    `axes` has a row for each of the rig's own axes in the world. A rig that is tilted is levelled as a sensor is.
    """
    if (positions == positions[0]).all():
        raise Refusal(
            "its bones never move. Give it an action with keys, and check that it is not in Rest Position."
        ).about(name)
    if all(_is_four_legged(list(rest), poses) for poses in (np.array([list(rest.values())]), positions)):
        raise Refusal("its back lies across its legs, as an animal's does. Use a human's rig.").about(name)
    heights = np.abs(unit(axes)[:, 2])
    # A rig that came in on its side has one of these axes for up, so they are turned onto the world's.
    x, y, _ = axes[heights.argmin()]
    squared = rotate_z(positions, -np.arctan2(y, x))
    take = from_arrays(squared, list(rest), name=name, fps=fps, calibrated=bool(heights.max() > _UPRIGHT))
    return replace(take, layout=Message("Blender armature, {count} joints", count=len(take.joints)))


def _is_four_legged(bones: Sequence[str], positions: np.ndarray) -> bool:
    """Say whether the trunk is usually square to the legs. Animals' bones are often named as ours are."""
    points, places = points_from_names(tuple(bones)), []
    for spellings in _TRUNK_AND_LEG:
        pairs = (
            [index for index, point in enumerate(points) if point in (f"left_{name}", f"right_{name}")]
            for name in spellings
        )
        if not (pair := next(filter(None, pairs), None)):
            return False
        places.append(positions[:, pair].mean(axis=1))
    shoulders, hips, ankles = places
    return bool(np.median(np.abs(dot(unit(shoulders - hips), unit(ankles - hips)))) < 0.55)
