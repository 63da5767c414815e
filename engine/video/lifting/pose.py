"""Works out one person's pose in three dimensions, on the camera's axes."""

from dataclasses import dataclass

import numpy as np

from ...motion.segments import MIRRORED_SEGMENTS
from ...motion.series import dot, interpolate_gaps, length, unit
from . import network
from .points import finite_quantile, from_segments, least_of_ends, pair, to_segments
from .sighting import Sighting

_BLUR_SECONDS = (0.025, 0.025, 0.05)


@dataclass(frozen=True, eq=False)
class Pose:
    """One person at an adult's size. NaN while they are not seen."""

    sighting: Sighting
    points: np.ndarray
    """(frames, points, 3) metres from the middle of the trunk."""
    distances: np.ndarray
    """(frames,) metres from the camera, going by their size in the picture alone."""
    up: np.ndarray
    """(frames, 3): the vertical, going by how they stand."""


def estimate_pose(sighting: Sighting) -> Pose:
    """Take each segment's direction across the picture from the keypoints, and its depth from the network."""
    axes, absent, fps = sighting.axes, ~sighting.present, sighting.fps
    picture = sighting.rays @ axes.swapaxes(1, 2)
    picture = picture[..., :2] / np.maximum(picture[..., 2:], 0.1)
    seen = network.observations(to_segments(picture), sighting.depths, least_of_ends(sighting.visibility))
    seen[absent] = np.nan
    vectors, ups = np.full((*sighting.depths.shape, 3), np.nan), np.full((len(seen), 1, 3), np.nan)
    for span in sighting.spans:
        vectors[span], ups[span, 0] = network.estimate(interpolate_gaps(seen[span]), fps)
        vectors[span] = _steadied(vectors[span], fps)
    lengths = np.array([finite_quantile(each) for each in length(vectors).T])
    points = from_segments(unit(vectors) * ((lengths + lengths[MIRRORED_SEGMENTS]) / 2)[:, None])
    return Pose(sighting, points @ axes, _distances(points, picture, sighting.visibility), (ups @ axes)[:, 0])


def _steadied(vectors: np.ndarray, fps: float) -> np.ndarray:
    """Take out jitter: just the very quickest across the picture, and more in depth, where there is more."""
    from scipy.ndimage import gaussian_filter1d

    margin = round(0.25 * fps) + 1  # Carrying the movement on past the ends keeps a webcam's newest pose from lagging.
    vectors = np.pad(vectors, ((margin, margin), (0, 0), (0, 0)), "reflect", reflect_type="odd")
    steadied = np.empty_like(vectors)
    for axis, seconds in enumerate(_BLUR_SECONDS):
        smooth = gaussian_filter1d(vectors[..., axis], seconds * fps, axis=0)
        # Adding back the smooth part of what was lost lets a quick movement keep its peak.
        steadied[..., axis] = smooth + gaussian_filter1d(vectors[..., axis] - smooth, seconds * fps, axis=0)
    return steadied[margin:-margin]


def _distances(points: np.ndarray, picture: np.ndarray, visibility: np.ndarray) -> np.ndarray:
    """Return the distance at which each frame's points look as big as they do in the picture."""
    weights = visibility.copy()
    weights[:, pair("elbow", "wrist", "foot")] *= 0.2
    flat = points[..., :2] - picture * points[..., 2:]
    picture = picture - (weights[:, None] @ picture) / weights.sum(axis=1)[:, None, None]
    return dot(weights, dot(flat, picture)) / np.maximum(dot(weights, dot(picture, picture)), 1e-12)
