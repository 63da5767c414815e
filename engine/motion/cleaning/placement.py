"""Levels takes, and places them on the floor at the origin, facing the audience."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...messages import Message
from ..series import degrees_between, length, nan_to_zero, rotate_z, subsample, unit
from ..take import Take
from .floor import NEAR_FLOOR, Floor, floor_height, is_hip_centred, stand_on_floor
from .levelling import UP, find_up, rotation_to_z
from .measures import right_to_left
from .repairs import REPAIRED

_LOWEST_SENSOR, _NEAREST_SENSOR, _FURTHEST_SENSOR = 0.25, 1.0, 10.0
_CALIBRATED_TILT = 12.0
"""A recording whose floor is already at 0 was calibrated, and is trusted up to this tilt."""
_SAMPLES = 600


def level_and_place(takes: Sequence[Take], level: bool, floor: Floor | None = None) -> list[Take]:
    """Move all takes as one, so that partners stay together. The first decides the facing and the origin.

    `floor` is the one that their file states, which is kept.
    """
    rotation, notes = np.eye(3), []
    centred = [level and not take.flat and is_hip_centred(take.positions) for take in takes]
    if not takes[0].flat:
        if level:
            rotation = rotation_to_z(floor.up if floor else _up(takes, footprints=not any(centred)))
            if (tilt := degrees_between(rotation[2], UP)) >= 1:
                notes.append(Message("Levelled a sensor tilt of {degrees:.0f}°.", degrees=tilt))
        rotation = rotate_z(rotation.T, -_facing(subsample(takes[0].positions, _SAMPLES) @ rotation.T)).T
    takes = [take.rotated(rotation) for take in takes]
    takes = [_grounded(take) if is_centred else take for take, is_centred in zip(takes, centred, strict=True)]
    main = takes[0]
    anchor = np.argmax(main.confidence.any(axis=0))  # The pelvis, or the first joint above it that is seen.
    origin = main.positions[np.argmax(main.confidence[:, anchor] > 0), anchor].copy()
    heights = np.concatenate([subsample(take.positions[..., 2], _SAMPLES) for take in takes])
    origin[2] = floor_height(heights, floor.height if floor else None)
    # A camera's coordinates start at its lens, off the floor and away from the dancer. Motion capture's do not.
    is_camera = (
        not (main.flat or main.hip_centred)
        and -origin[2] > _LOWEST_SENSOR
        and _NEAREST_SENSOR < length(origin[:2]) < _FURTHEST_SENSOR
    )
    viewpoint = -origin if is_camera else None
    if main.viewpoint is not None:
        viewpoint = main.viewpoint - origin
    return [replace(take, positions=take.positions - origin, viewpoint=viewpoint).with_notes(*notes) for take in takes]


def _up(takes: Sequence[Take], footprints: bool) -> np.ndarray:
    """Find up from everybody's tracked joints. Legs that the sensor only guessed say nothing about it."""
    step = sum(map(len, takes)) // _SAMPLES + 1
    tracked = [np.where(take.confidence[::step, :, None] > REPAIRED, take.positions[::step], np.nan) for take in takes]
    up = find_up(positions := np.concatenate(tracked), takes[0].fps / step, footprints)
    calibrated = degrees_between(up, UP) < _CALIBRATED_TILT and abs(floor_height(positions[..., 2])) < NEAR_FLOOR
    return UP if calibrated else up


def _grounded(take: Take) -> Take:
    note = Message("The positions are centred on the hips, so the feet were put on the floor. Jumps are not judged.")
    return replace(take, positions=stand_on_floor(take.positions, take.fps), hip_centred=True).with_notes(note)


def _facing(positions: np.ndarray) -> float:
    """Return the usual heading in radians. The opening settles it for a dancer who faces every way equally."""
    left = unit(nan_to_zero(right_to_left(positions, "shoulder")) + nan_to_zero(right_to_left(positions, "hip")))[:, :2]
    x, y = left.mean(axis=0) + 0.1 * left[np.argmax(left.any(axis=1))]
    return float(np.arctan2(y, x))
