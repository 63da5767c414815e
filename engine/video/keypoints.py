"""What tracking keeps of one person in a video, and lifting makes a take from."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Keypoints:
    """One person's `Landmarks` at evenly spaced times. NaN, with a visibility of 0, while they are not seen."""

    times: np.ndarray
    """(frames,) seconds from the video's first picture, the same for everybody in it."""
    points: np.ndarray
    """(frames, 33, 2) pixels of the upright picture."""
    world: np.ndarray
    """(frames, 33, 3) metres from the hips."""
    visibility: np.ndarray
    """(frames, 33)."""
    size: tuple[int, int]
    """The upright picture's width and height."""
