"""Crops a moving dancer steadily. Points are (frames, joints, 2) in a picture, with Y downward and NaN if unseen."""

from dataclasses import dataclass

import numpy as np

from ..motion.footage import Footage
from ..motion.series import interpolate_gaps, length, moving_mean
from ..motion.skeleton import JOINT, SIDES

_MARGINS = np.array([[0.08, 0.13], [0.08, 0.08]])
"""Room to the left and above, then to the right and below, in body heights."""
_MOST_SLACK = 1.1
"""A crop grows by up to this much in order to stand still."""
_SMOOTHING_SECONDS = (1.0, 0.7, 0.5, 0.3, 0.3, 0.2, 0.2)
_CHAINS = [[JOINT[f"{side}_{joint}"] for joint in ("shoulder", "hip", "knee", "ankle")] for side in SIDES]


def body_heights(points: np.ndarray) -> np.ndarray:
    """Estimate how tall the dancer would stand in each frame, from whichever of the trunk and legs is seen longest."""
    heights = length(np.diff(points[:, _CHAINS], axis=2)) / (0.31, 0.26, 0.26)
    return np.fmax.reduce(heights.reshape(len(points), -1), axis=1)


def body_height(points: np.ndarray, fallback: float) -> float:
    """Estimate how tall the dancer usually stands."""
    return max(float(np.median(interpolate_gaps(body_heights(points), fallback))), fallback / 100)


@dataclass(frozen=True, eq=False)
class Extent:
    """The room that a dancer needs in each frame, as (frames, 2) corners."""

    low: np.ndarray
    high: np.ndarray
    body_height: float

    @staticmethod
    def of(points: np.ndarray, height: float, middle: tuple[float, float] = (0, 0)) -> "Extent":
        """Measure round the points. Somebody who is never seen is taken to stand at `middle`."""
        low = interpolate_gaps(np.fmin.reduce(points, axis=1), np.subtract(middle, height / 2))
        high = interpolate_gaps(np.fmax.reduce(points, axis=1), np.add(middle, height / 2))
        return Extent(low - _MARGINS[0] * height, high + _MARGINS[1] * height, height)

    @property
    def size(self) -> np.ndarray:
        """The width and height of a crop that holds the dancer, in body heights."""
        pose, path = np.percentile(self.high - self.low, 99, axis=0), self.high.max(axis=0) - self.low.min(axis=0)
        return np.minimum(path, _MOST_SLACK * pose) / self.body_height

    def crops(
        self, size: np.ndarray, fps: float, picture: tuple[int, int] | None = None, tallest: float = 0.0
    ) -> np.ndarray:
        """Return each frame's left, top, right and bottom, for a crop of `size` body heights.

        It moves only when the dancer would leave it, and goes above or below the `picture` only if it is the taller.
        It does pass the picture's sides, or somebody at the end of a row would be shown beside all the others.
        Dancers who are given the same `tallest`, in body heights, stand level with each other.
        """
        half = size * self.body_height / 2
        centres = np.zeros_like(self.low) + (self.low.min(axis=0) + self.high.max(axis=0)) / 2
        centres[:, 1] -= max(tallest - self.size[1], 0) * self.body_height / 2
        for seconds in _SMOOTHING_SECONDS:
            centres = _smooth(np.clip(centres, self.high - half, self.low + half), round(seconds * fps / 1.5))
        if picture:
            margin = min(half[1], picture[1] / 2)
            centres[:, 1] = np.clip(centres[:, 1], margin, picture[1] - margin)
        return np.c_[centres - half, centres + half]


def _smooth(path: np.ndarray, radius: int) -> np.ndarray:
    """Smooth twice, so that the speed has no steps, and keep the slope at both ends."""
    padded = np.pad(path, [(2 * radius, 2 * radius), (0, 0)], "reflect", reflect_type="odd")
    return moving_mean(moving_mean(padded, radius), radius)[2 * radius : 2 * radius + len(path)]


def footage_extent(footage: Footage, samples: np.ndarray) -> Extent:
    """Measure the room that the dancer needs at some of the footage's samples."""
    points = np.clip(footage.points[samples], 0, footage.size)
    height = body_height(footage.points[samples], min(footage.size))
    return Extent.of(points, height, (footage.size[0] / 2, footage.size[1] / 2))


def into_crop(points: np.ndarray, crop: np.ndarray, width: float) -> np.ndarray:
    """Carry points into a crop that is drawn `width` wide."""
    return (points - crop[..., None, :2]) * (width / (crop[..., 2] - crop[..., 0]))[..., None, None]
