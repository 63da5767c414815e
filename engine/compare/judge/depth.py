"""Gives a take from one camera the benefit of the doubt along its line of sight, where it is largely a guess."""

from dataclasses import replace

import numpy as np

from ...motion.segments import ACROSS
from ...motion.series import dot, length, rotate_z, unit
from ..poses import Poses, Sight
from ..settings import SETTINGS


def doubt_depth(take: Poses, standard: Poses, turns: np.ndarray, facing: float) -> tuple[np.ndarray, Poses]:
    """Return the take's directions, and its matching standard, with what one camera may have got wrong taken out.

    The take is `facing` radians round from the standard on the whole, and `turns` more at each frame.
    """
    take_doubt, standard_doubt = map(_doubt, (take.sight, standard.sight))
    # Which way a body faces is read from depth too, and an error there would swing every limb round.
    forgiven = turns - _beyond_doubt(turns, np.hypot(take_doubt, standard_doubt))
    directions = rotate_z(take.directions, forgiven[:, None])
    directions[:, ACROSS] = take.directions[:, ACROSS]
    if take.sight and standard.sight:
        # As far as two cameras look along one line, there is one doubt and not two.
        shared = (rotate_z(take.sight.direction, -facing) @ standard.sight.direction) ** 2
        take_doubt = np.sqrt(take_doubt**2 + shared * standard_doubt**2)
        standard_doubt *= np.sqrt(max(1 - shared, 1e-6))
    if take.sight:
        directions = _tipped(directions, standard.directions, take.sight, standard.heading + facing, take_doubt)
    if standard.sight:
        tipped = _tipped(standard.directions, directions, standard.sight, standard.heading, standard_doubt)
        standard = replace(standard, directions=tipped)
    return directions, standard


def degrees_in_picture(take: Poses, standard: Poses, facing: float) -> np.ndarray | None:
    """Return the (frames, segments) degrees by which two poses differ as a flat one shows them; None if neither is.

    Looking shorter counts half, since a bone's full length is only guessed.
    """
    for sight, turn in ((take.sight, facing), (standard.sight, 0)):
        if sight and sight.flat:
            along = rotate_z(sight.direction, -standard.heading - turn)[:, None]
            own, other = (each.directions - dot(each.directions, along)[..., None] * along for each in (take, standard))
            squared = length(own - other) ** 2 - 0.75 * (length(own) - length(other)) ** 2
            return np.degrees(2 * np.arcsin(np.minimum(np.sqrt(np.abs(squared)) / 2, 1)))
    return None


def _doubt(sight: Sight | None) -> float:
    return float(np.radians(SETTINGS.flat_depth_doubt if sight.flat else SETTINGS.depth_doubt)) if sight else 0.0


def _beyond_doubt(radians: np.ndarray, doubt: float) -> np.ndarray:
    """Return how much of a difference in depth is put down to the dancer."""
    return radians**3 / (radians**2 + doubt**2)


def _tipped(directions: np.ndarray, others: np.ndarray, sight: Sight, heading: np.ndarray, doubt: float) -> np.ndarray:
    """Tip front-facing directions toward `others` along the line of sight. Their angles across the picture stay."""
    along = rotate_z(sight.direction, -heading)[:, None]
    own, other = (np.arcsin(np.clip(dot(each, along), -1, 1))[..., None] for each in (directions, others))
    # A bone that points straight at the camera has no angle in the picture, and takes the other's.
    across = directions - np.sin(own) * along + 0.05 * np.sin(own) ** 2 * (others - np.sin(other) * along)
    depth = other + _beyond_doubt(own - other, doubt)
    return unit(across + 1e-9) * np.cos(depth) + along * np.sin(depth)
