"""Simulates filming windows of movement: random bodies before random cameras, with the errors of a pose estimator."""

import numpy as np
from poses import ARMS, FEET, HIPS, OUTWARD, SHINS, SHOULDERS, THIGHS, TORSO, chest_axes
from scipy.spatial.transform import Rotation

from choreoscope.engine.motion.series import cross, length, unit
from choreoscope.engine.motion.skeleton import other_side
from choreoscope.engine.video.lifting.network import LENGTHS, WINDOW, features, observations
from choreoscope.engine.video.lifting.points import POINT, POINTS, from_segments, least_of_ends, pair, to_segments

_LOOKING_AT_FRONT = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]])
_SIZING = [TORSO, *THIGHS, *SHINS]
_KIND = np.r_[:4, 4:9, 4:9]
_BUILDS = np.array([0.1, 0.04, 0.06, 0.08, 0.04, 0.04, 0.03, 0.03, 0.08])
"""How much each kind of segment's length differs between people."""
_STRAYING = np.r_[1, np.repeat([0.8, 1.1, 1.3, 0.8, 1.1, 1.1, 1.5], 2)].astype(np.float32)
_SLOW = np.linalg.cholesky(np.exp(-np.abs(WINDOW - WINDOW[:, None]) / 0.3)).astype(np.float32)
"""Makes errors that last for about a third of a second."""


def film(windows: np.ndarray, travel: np.ndarray, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return the network's inputs for these windows, and the answers that it should give."""
    count = len(windows)
    sizes = np.exp(random.normal(0, _BUILDS, (count, len(_BUILDS))))[:, _KIND]
    sizes = (sizes / np.average(sizes[:, _SIZING], 1, LENGTHS[_SIZING])[:, None]).astype(np.float32)
    cameras = _cameras(count, random)
    windows = (windows.reshape(count, -1, 3) @ cameras).reshape(windows.shape)
    vectors = windows * (sizes * LENGTHS.astype(np.float32))[:, None, :, None]
    points = _as_labelled(from_segments(vectors), windows, random)
    distances = np.exp(random.uniform(np.log(1.8), np.log(9), (count, 1))) + (travel @ cameras)[..., 2].clip(-0.5, 1)
    distances = distances[..., None, None].astype(np.float32)
    visibility = _visibility(points[:, 0], random)
    picture = (points[..., :2] + _errors(visibility, random)) / (points[..., 2:] + distances)
    zoom = np.exp(0.25 * _normal(random, count, 1, 1, 1))  # The focal length is only a guess.
    visibility = least_of_ends(visibility)
    seen = observations(to_segments(picture * zoom), _estimated_depths(windows, visibility, random), visibility)
    return features(seen), np.concatenate([windows[:, 0] * sizes[..., None], cameras[:, 2:]], axis=1)


def _normal(random: np.random.Generator, *shape: int) -> np.ndarray:
    return random.standard_normal(shape, np.float32)


def _cameras(count: int, random: np.random.Generator) -> np.ndarray:
    """Return (count, 3, 3) matrices that take rows from the dancer's axes to the camera's."""
    yaw = np.where(random.random(count) < 0.5, random.normal(0, 30, count), random.uniform(-180, 180, count))
    roll = random.normal(0, np.where(random.random(count) < 0.75, 2, 15))
    # A phone often stands on the floor.
    elevation = np.where(random.random(count) < 0.2, random.normal(-18, 7, count), random.normal(8, 13, count))
    turns = Rotation.from_euler("zxy", np.c_[yaw, elevation, roll], degrees=True)
    return (_LOOKING_AT_FRONT @ turns.as_matrix()).swapaxes(1, 2).astype(np.float32)


def _as_labelled(points: np.ndarray, windows: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Move the joints to where a pose estimator marks them: near, but differently for each person and costume."""
    count, axes = len(points), chest_axes(windows)
    shifts = np.zeros((count, len(POINTS), 3), np.float32)
    shifts[:, POINT["head"]] = random.normal((0, -0.015, -0.02), (0.003, 0.015, 0.015), (count, 3))
    for joint, usual, spread in (("shoulder", 0, (0.012, 0.012, 0.015)), ("hip", (0.01, 0, 0), (0.012, 0.015, 0.025))):
        shifts[:, pair(joint)] = random.normal(usual, spread, (count, 1, 3))
        shifts[:, pair(joint), 0] *= OUTWARD
    moves = shifts[:, None] @ axes
    # The estimator marks the tip of the toes, and the skeleton has the ball of the foot.
    moves[:, :, pair("foot")] += windows[:, :, FEET] * random.uniform(0, 0.06, (count, 1, 1, 1)).astype(np.float32)
    return points + moves


def _visibility(body: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return (count, WINDOW, points), with some limbs doubtful and some beyond the edge of the picture."""
    count, twins = len(body), body[:, [POINT[other_side(name)] for name in POINTS]]
    covered = (body[..., 2] > twins[..., 2] + 0.15) & (length((body - twins)[..., :2]) < 0.3)
    covered |= (body[..., 2] > 0.05) & (length(body[..., :2] * (1, 0.5)) < 0.22)
    doubtful = random.random(covered.shape) < np.where(covered, 0.65, 0.1)
    doubt = np.where(doubtful, random.random(covered.shape), 0.02)[:, None]
    doubt[..., [POINT["head"], *pair("shoulder"), *pair("hip")]] = 0.01
    visibility = 1 - (doubt * random.uniform(0.7, 1, (count, len(WINDOW), 1))).astype(np.float32)
    cut = random.random((count, 1, 1))
    for joint, share in (("foot", 0.12), ("ankle", 0.09), ("knee", 0.05)):
        visibility[..., pair(joint)] *= cut >= share
    for limb in (*zip(pair("wrist"), strict=True), *zip(pair("wrist"), pair("elbow"), strict=True), [POINT["head"]]):
        gone = (random.random((count, 1)) < 0.03) & (random.random((count, len(WINDOW))) < 0.7)
        visibility[..., limb] *= ~gone[..., None]
    return visibility


def _errors(visibility: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return (count, WINDOW, points, 2) metres: a lasting error, a wandering one, and now and then a blunder."""
    count, moments, points = visibility.shape
    wandering = (_SLOW @ _normal(random, count, moments, 2 * points)).reshape(count, moments, points, 2)
    size = 0.011 * np.exp(0.4 * _normal(random, count, 1, 1)) * _STRAYING * (3 - 2 * visibility)
    size *= np.where(random.random(size.shape, np.float32) < 0.01, np.float32(5), np.float32(1))
    return wandering * size[..., None] + 0.011 * _normal(random, count, 1, points, 2)


def _estimated_depths(windows: np.ndarray, visibility: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Imitate the estimator's own depths: flattened, tilted as a whole, biased, wandering, and sometimes reversed."""
    count, moments, segments, _ = windows.shape
    tilt = _normal(random, count, 1, 1, 3) * np.array([0.13, 0.08, 0], np.float32)
    angles = np.arcsin(unit(windows + cross(tilt, windows))[..., 2].clip(-1, 1))
    angles *= random.uniform(0.55, 1.1, (count, 1, segments)).astype(np.float32)
    spread = np.ones(segments, np.float32)
    spread[ARMS], spread[FEET], spread[SHOULDERS], spread[HIPS] = 1.2, 1.8, 0.6, 0.9
    bias = _normal(random, count, 1, segments)
    bias = 0.7 * bias + 0.7 * _normal(random, count, 1, len(_BUILDS))[..., _KIND]
    errors = 0.2 * bias + 0.16 * (_SLOW @ _normal(random, count, moments, segments))
    angles *= np.where(random.random((count, 1, segments)) < 0.03, np.float32(-0.5), np.float32(1))
    angles += errors * spread * np.exp(0.3 * _normal(random, count, 1, 1)) * (1.7 - 0.7 * visibility)
    angles[..., SHINS] += 0.15  # It bends the knees, and leans the trunk towards the camera.
    angles[..., TORSO] -= 0.1
    angles[random.random(count) < 0.08] = np.nan
    return np.sin(angles.clip(-np.pi / 2, np.pi / 2))
