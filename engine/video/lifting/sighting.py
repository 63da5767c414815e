"""Turns one person's keypoints into directions from the camera, whose X is to the right, Y down and Z ahead."""

from dataclasses import dataclass

import numpy as np

from ...motion.cleaning.repairs import LONGEST_FILLED_GAP, REPAIRED
from ...motion.series import cross, moving_mean, true_spans, unit
from ...motion.skeleton import SIDES
from ...motion.visibility import GUESSED
from ..keypoints import Keypoints
from .points import POINTS, TRUNK, from_landmarks, to_segments
from .reversals import mend_reversals

FOCAL_LENGTH = 0.75
"""As a share of the picture's longer side: a phone's main camera or a webcam, which see about 67° across it."""
_HIDDEN, _CLEAR = 0.3, 0.5
"""BlazePose's visibility below which a joint is only a guess, and above which it is tracked."""
_OWN_DEPTH = 0.8
"""BlazePose guesses depth partly from the same outline as the network, which would otherwise count that twice."""
_FLICKER_SECONDS = 0.07
_ARM_JOINTS = [tuple(f"{side}_{name}" for side in SIDES) for name in ("elbow", "wrist", "hand")]


@dataclass(frozen=True, eq=False)
class Sighting:
    """What the camera saw of one person. Directions are NaN while they are not seen."""

    fps: float
    rays: np.ndarray
    """(frames, points, 3): the unit vector to each point."""
    axes: np.ndarray
    """(frames, 3, 3) rows: the camera's own axes, had it been turned to look at the middle of the trunk."""
    depths: np.ndarray
    """(frames, segments): how steeply BlazePose thinks that each points away: a sine, discounted."""
    wrist_bends: np.ndarray
    """(frames, 2, 3): each hand's direction less its forearm's."""
    visibility: np.ndarray
    """(frames, points), and 0 beyond the picture."""
    confidence: np.ndarray
    """(frames, points), as in a `Take`."""
    reversed_frames: int
    """In how many frames front and back were put right."""

    @property
    def present(self) -> np.ndarray:
        """(frames,): whether they are seen."""
        return np.isfinite(self.axes[:, 0, 0])

    @property
    def spans(self) -> list[slice]:
        """The stretches in which they are never lost for long. Nothing is carried from one to the next."""
        bridged = self.present
        for start, end in true_spans(~bridged):
            bridged[start:end] = start > 0 and end < len(bridged) and end - start <= LONGEST_FILLED_GAP * self.fps
        return [slice(*span) for span in true_spans(bridged)]


def sight(keypoints: Keypoints, fps: float) -> Sighting:
    """Mend a person's keypoints, and decide how far each can be trusted."""
    keypoints, reversed_, unsure = mend_reversals(keypoints, fps)
    pixels, visibility = from_landmarks(keypoints.points, POINTS), from_landmarks(keypoints.visibility, POINTS)
    present, inside = np.isfinite(pixels[:, 0, 0]), ((pixels >= 0) & (pixels <= keypoints.size)).all(axis=2)
    radius = round(_FLICKER_SECONDS * fps)
    visibility = moving_mean(visibility, radius) / np.maximum(moving_mean(present, radius), 1e-9)[:, None]
    confidence = np.select([~inside, visibility < _HIDDEN, visibility < _CLEAR], [0, GUESSED, REPAIRED], 1.0)
    confidence[reversed_] = np.minimum(confidence[reversed_], REPAIRED)
    confidence = np.where(from_landmarks(unsure, POINTS) > 0, np.minimum(confidence, GUESSED), confidence)
    # Everything hangs from the trunk, so it is drawn even where the picture cuts it off.
    confidence[:, TRUNK] = np.maximum(confidence[:, TRUNK], GUESSED * present[:, None])
    visibility = np.maximum(visibility, 0.01) * inside
    visibility[:, TRUNK] = 1

    across = (pixels - np.divide(keypoints.size, 2)) / (FOCAL_LENGTH * max(keypoints.size))
    rays = unit(np.dstack([across, np.ones(across.shape[:2])]))
    ahead = unit(rays[:, TRUNK].mean(axis=1))
    right = unit(cross(np.array([0.0, 1, 0]), ahead))
    axes = np.stack([right, cross(ahead, right), ahead], axis=1)
    # BlazePose sees only a crop, so its own 3D landmarks are on those turned axes.
    depths = _OWN_DEPTH * unit(to_segments(from_landmarks(keypoints.world, POINTS)))[..., 2]
    elbows, wrists, hands = (from_landmarks(keypoints.world, joints) for joints in _ARM_JOINTS)
    wrist_bends = (unit(hands - wrists) - unit(wrists - elbows)) @ axes
    return Sighting(fps, rays, axes, depths, wrist_bends, visibility, confidence, int(reversed_.sum()))
