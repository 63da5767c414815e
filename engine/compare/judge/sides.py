"""Finds the passages that are danced on the other side, in a take that is otherwise on the standard's."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...motion.series import degrees_between, moving_mean, rotate_z, true_spans
from ..aligning.alignment import Alignment
from ..poses import RATE, SEGMENT_WEIGHTS, Poses
from ..settings import SETTINGS
from ..template import Template
from .differences import Differences
from .faults import Fault, correction_at

_RADIUS = RATE // 3
_PLAINLY, _STILL = 0.55, 0.9
"""The mirror image's error as a share of the standard's: somewhere in a passage, and throughout it."""
_LEAST_GAIN, _TELLING = 20.0, 45.0
"""Degrees: gained on the average segment that tells, and between a segment's two sides for it to tell in full."""


def find_other_side(take: Poses, standard: Poses, differences: Differences, counted: np.ndarray) -> np.ndarray:
    """Mark the frames that fit the standard's mirror image far better, going by the segments that are `counted`."""
    in_room = rotate_z(take.directions, (take.heading - differences.facing)[:, None])
    sides = (matched := standard.at(differences.moments)), matched.mirrored()
    poses = [rotate_z(side.directions, side.heading[:, None]) for side in sides]
    # Segments that are the same on both sides would only drown the few that tell them apart.
    telling, errors = np.minimum(degrees_between(*poses) / _TELLING, 1) ** 2 + 0.1, []
    for side, directions in zip(sides, poses, strict=True):
        weights = np.minimum(take.confidence, side.confidence) * SEGMENT_WEIGHTS * counted * telling
        degrees = degrees_between(in_room, directions)
        total, count = (moving_mean(each.sum(axis=1), _RADIUS) for each in (degrees * weights, weights))
        errors.append(total / np.maximum(count, 1e-6))
    (own, mirrored), found, least = errors, np.zeros(len(take), bool), SETTINGS.shortest_other_side * RATE
    on_this_side, on_the_other = (
        (better < _PLAINLY * worse) & (worse - better > _LEAST_GAIN) for better, worse in (errors, errors[::-1])
    )
    # Unless some of it is plainly on this side, there is no change of side to point out.
    if on_this_side.sum() >= least:
        for start, end in true_spans((mirrored < _STILL * own) & (differences.frame_weights > 0)):
            found[start:end] = on_the_other[start:end].sum() >= least
    return found


def side_faults(differences: Differences, template: Template, other_side: np.ndarray) -> Iterator[Fault]:
    """Yield each of those passages. Half the dance on the wrong side costs as much as all of it."""
    total = differences.frame_weights.sum()
    share = differences.frame_weights[other_side].sum() / total
    for start, end in true_spans(other_side):
        own = differences.frame_weights[start:end].sum() / total
        found = correction_at(differences, template, (start, end), "side", "passage")
        yield Fault(found, 1 + 8 * own, float(SETTINGS.side_price * min(2 * share, 1) * own / share), template.parts)


def mirror_image_fault(differences: Differences, template: Template, alignment: Alignment) -> Fault:
    """Make the fault of a take that is on the wrong side throughout."""
    whole = correction_at(differences, template, (alignment.passes[0][0], alignment.passes[-1][1]), "side")
    return Fault(replace(whole, phrase=""), 100, SETTINGS.side_price, template.parts)
