"""Works out a recording's units, which way is up, and whether it is a mirror image."""

from typing import NamedTuple

import numpy as np

from ...messages import Message
from ...motion.cleaning.floor import SUPPORTED, Floor, supported_share
from ...motion.cleaning.levelling import UP
from ...motion.cleaning.measures import chest_direction, forwardness, limb_forwardness, midpoint
from ...motion.series import length, nan_quantile, nan_to_zero, unit
from ...motion.skeleton import JOINT
from ..candidate import FLOOR_COLUMNS, Metadata
from ..joints.anatomy import NOSE
from ..joints.proportions import body_sizes
from ..options import UNITS, UP_AXES, ReadOptions

_HUMAN_SIZES = (0.5, 1.45)
"""Of an average adult."""
_UP_ODDS = dict(zip(UP_AXES, (4.0, 2.0, 3.0, 1.0, 1.0, 1.0), strict=True))
_NEAREST_TO_SENSOR = 0.7
_USUALLY_RIGHT_HANDED, _UNCLEAR = 0.25, 0.5
_MIRROR_NOTE = Message("It is unclear whether this is a mirror image. Check a one-sided movement, and mirror it if so.")


class Space(NamedTuple):
    """The transform from a file's coordinates to ours, and what it assumes."""

    matrix: np.ndarray
    """A file's points times this are in metres, have Z up, and are no mirror image."""
    notes: list[str]


def find_space(joints: np.ndarray, options: ReadOptions) -> Space:
    """Find the units and axes that `options` does not give, from one person's joints."""
    metres, notes = find_scale(joints, options.units)
    axes = _find_axes(joints * metres, options.up)
    return Space(axes.matrix * metres, notes + axes.notes)


def stated_floor(calibrated: bool, metadata: Metadata, space: Space) -> Floor | None:
    """Return the floor that a file states, in our axes: motion capture's ground, or the plane that a Kinect saw."""
    if calibrated:
        return Floor(UP, 0.0)
    if len(space.matrix) == 2 or not set(FLOOR_COLUMNS) <= set(metadata):
        return None
    planes = np.stack([metadata[column] for column in FLOOR_COLUMNS], axis=1)
    planes = planes[np.abs(length(planes[:, :3]) - 1) < 0.05]  # A Kinect that sees no floor writes zeros.
    if not len(planes):
        return None
    plane = np.median(planes, axis=0)
    return Floor(unit(plane[:3] @ space.matrix), -float(plane[3]))


def find_scale(joints: np.ndarray, units: str | None) -> tuple[float, list[str]]:
    """Return the metres in one of the file's units, and what was assumed."""
    flat = joints.shape[2] == 2
    if units and not flat:
        return UNITS[units], []
    size = float(nan_quantile(body_sizes(joints), 0.8 if flat else 0.5))
    for name in () if flat else ("m", "cm", "mm"):
        if _HUMAN_SIZES[0] < size * UNITS[name] < _HUMAN_SIZES[1]:
            note = Message("Took the units as {units}, from the body's size.", units=name)
            return UNITS[name], [] if name == "m" else [note]
    note = Message("Scaled the body to an average adult's size, as its units are unknown.")
    return 1 / size if size > 0 else 1.0, [note]


def _direction(axis: str) -> np.ndarray:
    return np.eye(3)["xyz".index(axis[1])] * float(f"{axis[0]}1")


def _body_lines(joints: np.ndarray) -> np.ndarray:
    """Return each detection's way up the whole body and up the trunk. One of them holds in a seat or a bow."""
    chain = [midpoint(joints, joint) for joint in ("ankle", "knee", "hip", "shoulder")]
    lines = nan_to_zero(np.diff(chain, axis=0)).sum(axis=0)
    lines = np.where(lines.any(axis=1)[:, None], lines, nan_to_zero(joints[:, JOINT["head"]] - chain[-1]))
    return unit(np.concatenate([lines, nan_to_zero(chain[-1] - chain[-2])]))


def _find_axes(joints: np.ndarray, up: str | None) -> Space:
    """Find the rotation, and any reflection, to our axes. `joints` are in metres."""
    lines = _body_lines(joints)
    if joints.shape[2] == 2:
        # Some estimators list the row before the column.
        axis = "xyz".index(up[1]) if up and up[1] != "z" else int((np.abs(lines[:, 0]) > 0.8).mean() < 0.8)
        down = up[0] == "-" if up and up[1] != "z" else lines[:, axis].sum() <= 0
        matrix = np.array([[1.0, 0, 0], [0, 0, -1 if down else 1]])
        return Space(matrix, []) if axis else Space(matrix[::-1], [Message("Took the first coordinate as the height.")])
    up, notes = _up_axis(joints, lines) if up is None else (up, [])
    z = _direction(up)
    x = _direction("+y" if up[1] == "x" else "+x")
    matrix = np.stack([x, np.cross(z, x), z], axis=1)
    if abs(evidence := _right_handedness(joints)) < _UNCLEAR:
        notes.append(_MIRROR_NOTE)
    if evidence < 0:
        matrix[:, 0] *= -1
        notes.append(Message("Took the axes as left-handed, since the body would otherwise bend backwards."))
    return Space(matrix, notes)


def _up_axis(joints: np.ndarray, lines: np.ndarray) -> tuple[str, list[str]]:
    """Choose the axis along which the body stands, unless it rests on a floor that the file's own axes give."""
    lowest = {axis: nan_quantile(np.fmin.reduce(joints @ _direction(axis), axis=1)) for axis in UP_AXES}
    odds = _UP_ODDS | ({"+z": 1.0} if lowest["+z"] > 0.3 else {})
    upright = {axis: (lines @ _direction(axis)).reshape(2, -1) > 0.57 for axis in UP_AXES}
    # Dancers begin and end on their feet, whatever they do in between.
    shares = {axis: (each.mean() + each[:, [0, -1]].mean() / 2) * odds[axis] for axis, each in upright.items()}
    up = max(shares, key=lambda axis: shares[axis])
    before_a_sensor = lowest["+z"] > 1.0 and lowest["-z"] > -8
    for axis in () if up[1] == "y" else ("+y", "+z"):
        has_floor = -0.05 < lowest[axis] < 0.15 and lowest[f"-{axis[1]}"] > -0.9 and abs(lowest[up]) > 0.15
        if axis[1] != up[1] and (has_floor or (before_a_sensor and axis == "+y" and _is_lying(joints))):
            note = "Took {axis} as up, with the dancer lying down. If they stood, choose the up axis."
            return axis, [Message(note, axis=axis)]
    return up, [] if up == "+y" else [Message("Took {axis} as up, from the way the body stands.", axis=up)]


def _is_lying(joints: np.ndarray) -> bool:
    """Tell a dancer who lies before a level sensor from one who stands before a sensor on its side."""
    return supported_share(joints, _direction("+y")) > SUPPORTED


def _right_handedness(joints: np.ndarray) -> float:
    """Weigh the evidence for right-handed axes: the nose, toes, forearms and knees are then on the body's front."""
    forward, chest = chest_direction(joints), midpoint(joints, "shoulder")
    nose = forwardness(joints[:, NOSE] - joints[:, JOINT["head"]], forward, 0.05)
    # Dancers mostly face the sensor, and Kinect v1 and v2 believe that they always do.
    before_a_sensor = nan_quantile(np.abs(chest[:, 2])) > max(_NEAREST_TO_SENSOR, nan_quantile(length(chest[:, :2])))
    facing = forwardness(-unit(chest), forward, 0.5) if before_a_sensor else 0
    return limb_forwardness(joints, toes=1.5) + 2 * nose + facing * (1.8 if facing > 0 else 0.8) + _USUALLY_RIGHT_HANDED
