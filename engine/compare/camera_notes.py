"""What a dancer should know about how their video was filmed."""

from collections.abc import Iterator

import numpy as np

from ..messages import Message, comma_list
from ..motion.series import dot, rotate_z
from ..motion.skeleton import PARTS
from .judge.shape import Shape
from .poses import PART_MEANS
from .words.wording import body_words

_FURTHEST_ROUND = 40.0
"""Degrees between two cameras' lines of sight. Opposite cameras see the same plane."""
_MOSTLY, _MOVES = 0.5, np.radians(8) ** 2


def camera_notes(shape: Shape, mirrored: bool) -> Iterator[Message]:
    """Yield a note for a picture that may be a mirror image, and for parts that the two cameras' angles hide."""
    take, standard, weights = shape.differences.take, shape.differences.standard, shape.differences.frame_weights
    if not take.sight:
        return
    if mirrored:
        yield Message("If a selfie camera mirrored this video, tick Mirror under Turn or Level, or give --mirror.")
    if not standard.sight:
        return
    sights = rotate_z(take.sight.direction, -shape.differences.facing), standard.sight.direction
    degrees = float(np.degrees(np.arccos(min(abs(sights[0] @ sights[1]), 1))))
    movement = standard.directions - np.average(standard.directions, axis=0, weights=weights)
    movement = rotate_z(movement, standard.heading[:, None])
    total, *in_depth = (
        np.average(each, axis=0, weights=weights) @ PART_MEANS
        for each in (dot(movement, movement), *((movement @ sight) ** 2 for sight in sights))
    )
    hidden = (sum(in_depth) > _MOSTLY * total) & (total > _MOVES) & shape.matters
    if degrees > _FURTHEST_ROUND and hidden.any():
        yield Message(
            "The camera is {degrees:.0f}° round from the standard's, too far to judge these well: {parts}. "
            "Film from the same side.",
            degrees=degrees,
            parts=comma_list(body_words(PARTS[index]) for index in np.flatnonzero(hidden)),
        )
