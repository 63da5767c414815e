"""Ranks the people in a recording. The main performer is whoever is in front and central for longest."""

import numpy as np

from ...motion.cleaning.measures import midpoint
from ...motion.series import length, nan_quantile, nan_to_zero, subsample
from ..joints.proportions import body_sizes

_NEAREST_STAGE = 2.0
"""Metres. A sensor cannot see a whole dancer who is nearer, so coming closer than this counts for nothing."""
_LEAST_SENSOR_DISTANCE = 1.2
_USUAL_DISTANCE = 3.0
_STAGE_ANGLE, _PICTURE_ANGLE = np.radians([19, 15])
"""How far from a sensor's line of sight a performer commonly stands. A camera is aimed with more care."""
_STAGE_RADIUS = 1.5
_PICTURES = ((1, 1), (640, 480), (1280, 720), (720, 1280), (1920, 1080), (1080, 1920), (3840, 2160))
_FOCAL_LENGTH = 0.7
"""Of a usual camera, in widths of its picture."""
_LEAST_MOVEMENT = 0.02
"""Metres. Somebody whose limbs move less is only watching, and to move more than this counts for nothing."""


def rank_people(
    people: list[np.ndarray], joints: np.ndarray, frames: np.ndarray, scale: float, calibrated: bool
) -> list[np.ndarray]:
    """Order people, each given as indices of detections. `joints` are in the file's axes, times `scale` for metres."""
    if len(people) == 1:
        return people
    trunks = nan_to_zero(np.abs(midpoint(joints, "shoulder") - midpoint(joints, "hip")))
    level = np.delete(np.arange(joints.shape[2]), np.argmax(trunks.sum(axis=0)))
    seen = np.isfinite(joints[..., 0]).sum(axis=1)
    places = nan_to_zero(joints[..., level]).sum(axis=1) / np.maximum(seen, 1)[:, None]
    if joints.shape[2] == 2:
        weights = _in_picture(people, joints, places[:, 0], scale, int(level[0]))
    else:
        weights = _in_space(places, calibrated)
    weights = weights * seen
    for person in people:
        weights[person] *= 0.5 + 0.5 * min(_movement(joints[person]) / _LEAST_MOVEMENT, 1)
    # Each frame has one leader, so that a passer-by wins only the moment in which they cross.
    numbers = np.unique(frames, return_inverse=True)[1]
    best = np.zeros(len(frames))
    for person in people:
        np.maximum.at(best, numbers[person], weights[person])
    return sorted(people, key=lambda p: (-np.count_nonzero(weights[p] == best[numbers[p]]), -weights[p].sum()))


def _before_a_sensor(depth: np.ndarray, across: np.ndarray, usual_angle: float) -> np.ndarray:
    off_centre = np.arctan2(across, depth) / usual_angle
    return np.exp(-(off_centre**2) / 2) / np.maximum(depth, _NEAREST_STAGE) ** 1.5


def _in_space(places: np.ndarray, calibrated: bool) -> np.ndarray:
    """Weigh places on the floor. The origin is a sensor if people keep well away from it, and else the middle."""
    distances = np.median(np.abs(places), axis=0)
    if calibrated or distances.max() < _LEAST_SENSOR_DISTANCE:
        return 1 / (1 + (length(places) / _STAGE_RADIUS) ** 2)
    # Nearly every sensor looks along its last axis; robots' look along their first.
    depth = 1 if distances[1] >= _LEAST_SENSOR_DISTANCE else 0
    return _before_a_sensor(np.abs(places[:, depth]), places[:, 1 - depth], _STAGE_ANGLE)


def _in_picture(
    people: list[np.ndarray], joints: np.ndarray, places: np.ndarray, scale: float, across: int
) -> np.ndarray:
    """Weigh places in a picture, in which somebody nearer is larger. It is the smallest usual one that holds them."""
    sizes = np.full(len(joints), np.nan)
    for person in people:
        sizes[person] = nan_quantile(body_sizes(subsample(joints[person], 300)), 0.8)
    right, bottom = nan_quantile(subsample(joints, 300).reshape(-1, 2)[:, [across, 1 - across]], 0.95) / scale
    fitting = (width for width, height in _PICTURES if right < 1.1 * width and 0.25 < bottom / height < 1.1)
    if width := next(fitting, 0) * scale:
        middle, focal_length = width / 2, _FOCAL_LENGTH * width
    else:
        middle, focal_length = (places.min() + places.max()) / 2, _USUAL_DISTANCE
    return nan_to_zero(_before_a_sensor(focal_length / sizes, (places - middle) / sizes, _PICTURE_ANGLE))


def _movement(joints: np.ndarray) -> float:
    """Measure how far a person's joints stray from their usual pose, in metres of an average adult."""
    sample = subsample(joints, 300)
    size = float(nan_to_zero(nan_quantile(body_sizes(sample))))
    pose = sample - nan_quantile(sample.swapaxes(0, 1))[:, None]
    return float(nan_to_zero(nan_quantile(length(pose - nan_quantile(pose)), 0.8)).mean() / max(size, 0.1))
