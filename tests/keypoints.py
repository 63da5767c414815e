"""Synthetic keypoints: what a perfect BlazePose, or a noisy one, would report of a take before a known camera."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from choreoscope.engine.motion.series import unit
from choreoscope.engine.motion.skeleton import JOINT
from choreoscope.engine.video.blazepose import OTHER_SIDE
from choreoscope.engine.video.keypoints import Keypoints

SIZE = (1280, 720)
_PAIRS = ("shoulder", "elbow", "wrist", "hand", "hand", "hand", "hip", "knee", "ankle", "ankle", "foot")
_JOINTS = [JOINT["head"]] * 11 + [JOINT[f"{side}_{name}"] for name in _PAIRS for side in ("left", "right")]


def _looking(ahead, down):
    right = unit(np.cross(down, ahead))
    return np.stack([right, np.cross(ahead, right), ahead], axis=-2)


def filmed(take, camera=(0, -3.5, 1.2), target=(0, 0, 1), roll=0, noise=1, seed=0, focal=0.75):
    """`target` is where the camera looks, in every frame or in each. `noise` 1 is about as bad as real video."""
    random, frames = np.random.default_rng(seed), len(take)
    axes = _looking(unit(np.subtract(target, camera) + np.zeros((frames, 3))), (0, 0, -1))
    axes = Rotation.from_euler("z", roll, degrees=True).as_matrix() @ axes
    seen = (take.positions[:, _JOINTS] - camera) @ axes.swapaxes(1, 2)

    def errors(size, axes):
        wandering = gaussian_filter1d(random.normal(size=(frames, 33, axes)), take.fps / 10, axis=0)
        wandering *= np.sqrt(0.35 * take.fps)
        return (
            noise * size * (wandering + 0.7 * random.normal(size=(33, axes)) + random.normal(0, 0.5, wandering.shape))
        )

    points = (seen[..., :2] + errors(0.01, 2)) / seen[..., 2:] * focal * max(SIZE) + np.divide(SIZE, 2)
    hips = seen[:, 23:25].mean(axis=1)
    world = (seen - hips[:, None]) @ _looking(unit(hips), (0, 1, 0)).swapaxes(1, 2)
    world[..., 2:] += errors(0.035, 1)
    return Keypoints(take.times, points, world, np.isfinite(points[..., 0]).astype(float), SIZE)


def changed(keypoints, frames, change):
    """Apply `change(points, world, visibility)` to some frames."""
    arrays = [each.copy() for each in (keypoints.points, keypoints.world, keypoints.visibility)]
    for array, new in zip(arrays, change(*(each[frames] for each in arrays)), strict=True):
        array[frames] = new
    return replace(keypoints, points=arrays[0], world=arrays[1], visibility=arrays[2])


def unseen(points, world, visibility):
    return np.nan, np.nan, 0


def back_to_front(points, world, visibility):
    return points[:, OTHER_SIDE], world[:, OTHER_SIDE] * (1, 1, -1), visibility[:, OTHER_SIDE]
