"""Finds the plainest account of a fault of shape: which joint, limb or bone is out, which way, and by how much."""

from typing import NamedTuple

import numpy as np

from ...motion.segments import SEGMENT
from ...motion.series import cross, degrees_between, length, unit
from ...motion.skeleton import PARTS
from ..angles import HINGES, joint_angle
from ..poses import SEGMENT_WEIGHTS, SEGMENTS_OF_PART
from ..words.wording import LIMB_SUBJECTS

_ONE_WAY, _MARKED = 0.6, 0.65
_PREFERENCE = 1.2
"""A bend or a whole limb is easier to act on than one bone, so it wins a close call."""


class Misplacement(NamedTuple):
    """What is out of place within one part. `subject` and `direction` are as in a `Correction`."""

    subject: str
    direction: str
    degrees: float
    axis: np.ndarray
    """What it turns about, in the dancer's own frame: the best direction to look along."""


def find_misplacement(
    part: str, take: np.ndarray, standard: np.ndarray, confidence: np.ndarray, worst: np.ndarray, span: slice
) -> Misplacement:
    """Say how `part` differs during a `span` of frames, from its `worst` ones. Directions are (frames, segments, 3)."""
    standard, worst = standard[span], worst - (span.start or 0)
    take = np.where(confidence[span, :, None] > 0, take[span], standard)  # What is not tracked is not out of place.
    found = _plainest(part, take[worst], standard[worst])
    within = [segment for segment in SEGMENTS_OF_PART[PARTS.index(part)] if SEGMENT_WEIGHTS[segment] == 1]
    take, standard = take[:, within], standard[:, within]
    ranges = [np.sqrt(each.var(axis=0).sum()) + 1e-6 for each in (take, standard)]
    # Too small a swing is worst at one end or the other, so it takes the whole span to see that it errs both ways.
    errors = (take - standard)[slice(None) if ranges[0] < _MARKED * ranges[1] else worst]
    if length(errors.mean(axis=0)).sum() > _ONE_WAY * length(errors).mean(axis=0).sum():
        return found
    # It is out now one way and now the other, so the fault is in its movement and not in its place.
    direction = "small" if ranges[0] < 0.75 * ranges[1] else "large" if ranges[1] < 0.75 * ranges[0] else "path"
    degrees = float(np.median(degrees_between(take[worst], standard[worst]), axis=0).max())
    return Misplacement("body" if part == "trunk" else part.rpartition("_")[2], direction, degrees, found.axis)


def knee_errors(take: np.ndarray, standard: np.ndarray) -> np.ndarray:
    """Return the degrees by which the left and the right knee are too bent, over some frames."""
    knees = ("left_knee", "right_knee")
    return np.median([joint_angle(take, knee) - joint_angle(standard, knee) for knee in knees], axis=1)


def _plainest(part: str, take: np.ndarray, standard: np.ndarray) -> Misplacement:
    if part in HINGES:
        candidates = _limb_candidates(part, take, standard)
    else:
        subject, segment = ("head", SEGMENT["head"]) if part == "head" else ("body", SEGMENT["torso"])
        directions = (("right", "left"), ("forward", "back"))
        candidates = [(_PREFERENCE, _displacement(subject, take[:, segment], standard[:, segment], directions))]
    if part == "trunk":
        directions = (("turned_right", "turned_left"), ("tilted_left", "tilted_right"))
        for line in ("shoulders", "hips"):
            found = _displacement(line, take[:, SEGMENT[line]], standard[:, SEGMENT[line]], directions, first_axis=1)
            candidates.append((1.0, found))
    return max(candidates, key=lambda candidate: candidate[0] * candidate[1].degrees)[1]


def _limb_candidates(part: str, take: np.ndarray, standard: np.ndarray) -> list[tuple[float, Misplacement]]:
    """List the accounts by the bend, the whole limb and each bone, each with the weight that it is given."""
    side, limb = part.split("_")
    (upper, lower), (hinge, *bones) = HINGES[part], LIMB_SUBJECTS[limb]
    directions: tuple[tuple[str, str], ...]
    directions = (("in", "out") if side == "left" else ("out", "in"), ("forward", "back"), ("low", "high"))
    bends = [degrees_between(each[:, upper], each[:, lower]) for each in (take, standard)]
    bend = float(np.median(bends[0] - bends[1]))
    axis = (cross(take[:, upper], take[:, lower]) + cross(standard[:, upper], standard[:, lower])).mean(axis=0)
    # When only the upper bone is out of place the joint bends differently too, but bending it is not the cure.
    upper_off, lower_off = (np.median(degrees_between(take[:, each], standard[:, each])) for each in (upper, lower))
    bend_weight = _PREFERENCE if lower_off > 0.5 * upper_off else 1 / _PREFERENCE
    whole = [unit(each[:, upper] + each[:, lower]) for each in (take, standard)]
    if limb == "leg" and max(np.median(each[:, 2]) for each in whole) < -0.8:
        directions = directions[:2]  # A leg that is stood on is neither too high nor too low.
    return [
        (bend_weight, Misplacement(hinge, "bent" if bend > 0 else "straight", abs(bend), axis)),
        (_PREFERENCE, _displacement(limb, whole[0], whole[1], directions)),
        (1.0, _displacement(bones[0], take[:, upper], standard[:, upper], directions)),
        (1.0, _displacement(bones[1], take[:, lower], standard[:, lower], directions)),
    ]


def _displacement(
    subject: str, take: np.ndarray, standard: np.ndarray, directions: tuple[tuple[str, str], ...], first_axis: int = 0
) -> Misplacement:
    """Measure one line's error. `directions` names a step down and up each of X, Y and Z, from `first_axis` on."""
    step = (take - standard).mean(axis=0)[first_axis : first_axis + len(directions)]
    if len(directions) == 3 and length(take[:, :2] + standard[:, :2]).mean() > 1:
        step = step * (1, 1, 1.5)  # A limb held well out is corrected by its height first.
    axis = int(np.abs(step).argmax())
    degrees = float(np.median(degrees_between(take, standard)))
    return Misplacement(subject, directions[axis][int(step[axis] > 0)], degrees, cross(standard, take).mean(axis=0))
