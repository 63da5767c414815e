"""Marks the landmarks that are behind somebody else. The model places those with confidence, on the wrong body."""

from itertools import permutations

import numpy as np

from ...motion.series import dot, length, moving_mean
from ..keypoints import Keypoints
from .sightings import HIPS, SHOULDERS

_SOLIDS = (
    (SHOULDERS, HIPS, 0.28),
    (SHOULDERS, [7, 8], 0.17),
    *(([hip] * 2, [hip + 2] * 2, 0.14) for hip in HIPS),
    *(([hip + 2] * 2, [hip + 4] * 2, 0.09) for hip in HIPS),
)
"""The trunk, head and legs as capsules: two landmarks for each end, and the radius in lengths of the trunk."""
_STARTS, _ENDS, _RADII = map(np.array, zip(*_SOLIDS, strict=True))
_ANKLES = [27, 28]
_LIMBS = np.arange(13, 23).reshape(-1, 2).T, np.arange(25, 33).reshape(-1, 2).T
"""The landmarks of each arm from the elbow, and of each leg from the knee."""
_HIDDEN, _SAME_LIMB = 0.1, 0.15
_MIXED_SECONDS = 0.07


def on_body(body: np.ndarray, points: np.ndarray, stoutness: float = 1.0) -> np.ndarray:
    """Tell which (..., points, 2) lie on the body that has these (..., 33, 2) landmarks."""
    starts, ends = (body[..., None, each, :].mean(axis=-2) for each in (_STARTS, _ENDS))
    bones, offsets = ends - starts, points[..., None, :] - starts
    along = np.clip(dot(offsets, bones) / (dot(bones, bones) + 1e-6), 0, 1)
    return (length(offsets - along[..., None] * bones) < stoutness * _RADII * length(bones[..., :1, :])).any(axis=-1)


def hide_the_hidden(people: list[Keypoints]) -> None:
    """Lower, in place, the visibility of whatever is behind another person, whose feet are then clearly lower.

    A forearm or a shin that two people both claim counts for neither. The last look at somebody who vanishes behind
    another, and the first as they come out, mix the two bodies, and become unseen.
    """
    feet = [each.points[:, _ANKLES, 1].max(axis=1) for each in people]
    trunks = [length(each.points[:, SHOULDERS].mean(axis=1) - each.points[:, HIPS].mean(axis=1)) for each in people]
    spans = [(each.points[..., 0].min(axis=1), each.points[..., 0].max(axis=1)) for each in people]
    fading = list(map(_is_beside_a_gap, people))
    mixed = np.zeros_like(fading)
    for front, back in permutations(range(len(people)), 2):
        overlap = (spans[front][0] < spans[back][1]) & (spans[back][0] < spans[front][1])
        frames = np.flatnonzero(overlap)
        for part in np.array_split(frames, len(frames) // 5000 + 1):
            body, points, trunk = people[front].points[part], people[back].points[part], trunks[front][part, None]
            is_behind = (feet[front] - feet[back])[part, None] > 0.15 * trunk
            hidden = on_body(body, points) & is_behind
            mixed[back, part] |= fading[back][part] & is_behind[:, 0]
            for limbs in _LIMBS:
                apart = length(points[:, limbs[:, None, :2]] - body[:, limbs[None, :, :2]]).max(axis=3).min(axis=2)
                hidden[:, limbs] |= (apart < _SAME_LIMB * trunk)[..., None]
            people[back].visibility[part] *= np.where(hidden, _HIDDEN, 1)
    for person, lost in zip(people, mixed, strict=True):
        person.points[lost], person.world[lost], person.visibility[lost] = np.nan, np.nan, 0


def _is_beside_a_gap(person: Keypoints) -> np.ndarray:
    radius = max(int(np.searchsorted(person.times, person.times[0] + _MIXED_SECONDS)) - 1, 1)
    return moving_mean(np.isnan(person.points[:, 0, 0]).astype(float), radius) > 1e-6
