"""Works out one person's pose in three dimensions as the camera saw it: X to the right, Y down and Z ahead."""

from dataclasses import dataclass

import numpy as np

from ...motion.cleaning.repairs import LONGEST_FILLED_GAP, REPAIRED
from ...motion.segments import MIRRORED_SEGMENTS
from ...motion.series import cross, dot, interpolate_gaps, length, moving_mean, nan_quantile, true_spans, unit
from ...motion.visibility import GUESSED
from ..keypoints import Keypoints
from . import network
from .points import POINTS, TRUNK, from_landmarks, from_segments, least_of_ends, pair, to_segments
from .reversals import mend_reversals

FOCAL_LENGTH = 0.75
"""As a share of the picture's longer side: a phone's main camera or a webcam, which see about 67° across it."""
_HIDDEN, _CLEAR = 0.35, 0.7
"""BlazePose's visibility below which a joint is only a guess, and above which it is tracked."""
_STEADYING_SECONDS = 0.07
_HANDS, _WRISTS, _ELBOWS = (
    tuple(f"{side}_{name}" for side in ("left", "right")) for name in ("hand", "wrist", "elbow")
)


@dataclass(frozen=True, eq=False)
class Pose:
    """One person on the camera's axes, at an adult's size. All but `confidence` is NaN while they are not seen."""

    points: np.ndarray
    """(frames, points, 3) metres from the middle of the trunk."""
    sight: np.ndarray
    """(frames, 3): the unit vector from the camera to the middle of the trunk."""
    distances: np.ndarray
    """(frames,) metres along it, going by their size in the picture alone."""
    rays: np.ndarray
    """(frames, points, 3): the unit vector from the camera to each point."""
    up: np.ndarray
    """(frames, 3): the vertical, going by how they stand."""
    wrist_bends: np.ndarray
    """(frames, 2, 3): each hand's direction less its forearm's."""
    confidence: np.ndarray
    """(frames, points)."""
    reversed_frames: int
    """In how many frames front and back were put right."""


def estimate_pose(keypoints: Keypoints, fps: float) -> Pose:
    """Take each segment's direction across the picture from the keypoints, and its depth from the network."""
    keypoints, reversed_, unsure = mend_reversals(keypoints, fps)
    pixels, visibility = from_landmarks(keypoints.points, POINTS), from_landmarks(keypoints.visibility, POINTS)
    present = np.isfinite(pixels[:, 0, 0])
    inside = ((pixels >= 0) & (pixels <= keypoints.size)).all(axis=2)
    radius = round(_STEADYING_SECONDS * fps)
    visibility = moving_mean(visibility, radius) / np.maximum(moving_mean(present, radius), 1e-9)[:, None]
    confidence = np.select([~inside, visibility < _HIDDEN, visibility < _CLEAR], [0, GUESSED, REPAIRED], 1.0)
    confidence[reversed_] = np.minimum(confidence[reversed_], REPAIRED)
    confidence = np.where(from_landmarks(unsure, POINTS) > 0, np.minimum(confidence, GUESSED), confidence)
    # Everything hangs from the trunk, so it is drawn even where the picture cuts it off.
    confidence[:, TRUNK] = np.maximum(confidence[:, TRUNK], GUESSED * present[:, None])
    visibility = np.maximum(visibility, 0.01) * (confidence > 0)
    visibility[:, TRUNK] = 1

    across = (pixels - np.divide(keypoints.size, 2)) / (FOCAL_LENGTH * max(keypoints.size))
    rays = unit(np.dstack([across, np.ones(across.shape[:2])]))
    sight = unit(rays[:, TRUNK].mean(axis=1))
    axes = _looking_along(sight)
    picture = rays @ axes.swapaxes(1, 2)
    picture = picture[..., :2] / np.maximum(picture[..., 2:], 0.1)
    depths = unit(to_segments(from_landmarks(keypoints.world, POINTS)))[..., 2]
    seen = network.observations(to_segments(picture), depths, least_of_ends(visibility))
    seen[~present] = np.nan

    vectors, up = np.full((*depths.shape, 3), np.nan), np.full(sight.shape, np.nan)
    for start, end in unbroken_spans(present, fps):
        vectors[start:end], up[start:end] = network.estimate(interpolate_gaps(seen[start:end]), fps)
        vectors[start:end, :, 2] = _steadied(vectors[start:end, :, 2], radius)
    lengths = nan_quantile(length(vectors))
    points = from_segments(unit(vectors) * ((lengths + lengths[MIRRORED_SEGMENTS]) / 2)[:, None])
    points[~present] = np.nan
    hands, wrists, elbows = (from_landmarks(keypoints.world, names) for names in (_HANDS, _WRISTS, _ELBOWS))
    return Pose(
        points @ axes,
        sight,
        _distances(points, picture, visibility),
        rays,
        (up[:, None] @ axes)[:, 0],
        (unit(hands - wrists) - unit(wrists - elbows)) @ axes,
        confidence,
        int(reversed_.sum()),
    )


def unbroken_spans(present: np.ndarray, fps: float) -> list[tuple[int, int]]:
    """Return the stretches in which somebody is never lost for long. Nothing is carried from one to the next."""
    bridged = present.copy()
    for start, end in true_spans(~present):
        bridged[start:end] = start > 0 and end < len(present) and end - start <= LONGEST_FILLED_GAP * fps
    return true_spans(bridged)


def _looking_along(sight: np.ndarray) -> np.ndarray:
    """Return (frames, 3, 3) rows: the axes of the camera, had it been turned to look along each line of sight."""
    right = unit(cross(np.array([0.0, 1, 0]), sight))
    return np.stack([right, cross(sight, right), sight], axis=1)


def _steadied(values: np.ndarray, radius: int) -> np.ndarray:
    """Smooth twice over, which takes out jitter and leaves the height of a quick movement's peak."""
    smooth = moving_mean(moving_mean(values, (radius + 1) // 2), radius // 2)
    return smooth + moving_mean(moving_mean(values - smooth, radius), radius)


def _distances(points: np.ndarray, picture: np.ndarray, visibility: np.ndarray) -> np.ndarray:
    """Return the distance at which each frame's points look as big as they do in the picture."""
    weights = visibility.copy()
    weights[:, pair("elbow", "wrist", "foot")] *= 0.2
    flat = points[..., :2] - picture * points[..., 2:]
    picture = picture - (weights[:, None] @ picture) / weights.sum(axis=1)[:, None, None]
    return dot(weights, dot(flat, picture)) / np.maximum(dot(weights, dot(picture, picture)), 1e-12)
