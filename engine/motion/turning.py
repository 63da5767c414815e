"""Turns a take by hand, where the sensor's tilt was not found or was found wrongly."""

from dataclasses import replace

import numpy as np

from ..errors import Refusal
from ..messages import Message
from .cleaning import level_and_place
from .cleaning.levelling import UP, rotation_to_z
from .cleaning.measures import midpoint
from .series import degrees_between, unit
from .take import Take

_X, _Y, _Z = range(3)
_STEADYING_SECONDS = 0.1


def turn_take(take: Take, tip: float = 0.0, roll: float = 0.0, turn: float = 0.0) -> Take:
    """Tip a dancer forward, roll them to their left, and turn them to their left, each by so many degrees.

    After a tip or a roll they are put back on the floor, facing front, and `turn` counts from there.
    """
    if take.flat and (tip or turn):
        raise Refusal("this take is flat (2D), so it can only be rolled sideways.").about(take.name)
    if tip or roll:
        take = _placed(take, _about(_Y, roll) @ _about(_X, tip))
    words = "Tipped {tip:.0f}°, rolled {roll:.0f}° and turned {turn:.0f}°, as asked."
    return take.rotated(_about(_Z, turn)).with_notes(Message(words, tip=tip, roll=roll, turn=turn))


def level_take_at(take: Take, seconds: float) -> Take:
    """Level a take whose dancer stands upright at this time, by the line from their ankles to their shoulders."""
    positions = take.positions[
        np.abs(take.times - min(seconds, take.times[-1])) <= max(_STEADYING_SECONDS, 1 / take.fps)
    ]
    for base in ("ankle", "hip"):
        lines = midpoint(positions, "shoulder") - midpoint(positions, base)
        if len(lines := lines[np.isfinite(lines).all(axis=1)]):
            up = unit(lines.mean(axis=0))
            # The shortest rotation from straight down is undefined.
            upright = _about(_Y, 180 if up[_Z] < 0 else 0)
            words = "Levelled by {degrees:.0f}°, from the dancer's stance at {seconds:.1f} s."
            note = Message(words, degrees=float(degrees_between(up, UP)), seconds=seconds)
            return _placed(take, rotation_to_z(upright @ up) @ upright).with_notes(note)
    raise Refusal("the dancer is not tracked at this frame. Move to one where they stand upright.").about(take.name)


def _about(axis: int, degrees: float) -> np.ndarray:
    """Return the right-handed rotation about an axis, as a matrix."""
    skew, angle = np.cross(np.eye(3), np.eye(3)[axis]), np.radians(degrees)
    return np.eye(3) + np.sin(angle) * skew + (1 - np.cos(angle)) * skew @ skew


def _placed(take: Take, rotation: np.ndarray) -> Take:
    (placed,) = level_and_place([take.rotated(rotation)], level=False)
    # Placing guesses a sensor at the origin, but this take's origin is no longer its file's.
    return replace(placed, viewpoint=None) if take.viewpoint is None else placed


def moved_with(partner: Take, before: Take, after: Take) -> Take:
    """Turn and shift a partner exactly as another take was, so that the two keep their places to each other."""
    old, new = (each.positions[before.confidence > 0] for each in (before, after))
    left, _, right = np.linalg.svd((new - new.mean(axis=0)).T @ (old - old.mean(axis=0)))
    rotation = left @ np.diag([1, 1, np.linalg.det(left @ right)]) @ right
    turned, shift = partner.rotated(rotation), new.mean(axis=0) - rotation @ old.mean(axis=0)
    viewpoint = None if turned.viewpoint is None else turned.viewpoint + shift
    moved = replace(turned, positions=turned.positions + shift, viewpoint=viewpoint)
    return moved.with_notes(*after.notes[len(before.notes) :])
