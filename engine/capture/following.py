"""Judges a dancer against a standard while they dance, with the code that judges files."""

from collections import deque

import numpy as np

from ..compare.aligning.alignment import WARP, Alignment
from ..compare.aligning.costs import cost_matrix, motion_scale
from ..compare.aligning.dtw import subsequence_dtw
from ..compare.judge.differences import measure_differences
from ..compare.judge.shape import judge_shape
from ..compare.poses import RATE, poses_of
from ..compare.template import Template
from ..motion.take import Take

_FURTHEST_LAG = 0.8 * RATE
_REMEMBERED = 4 * RATE
"""Frames of the dance so far from which the present is judged."""
_REVISED = 12
"""The latest frames, which are taken afresh each time. A camera's newest poses shake, and would all be doubted."""


def take_of(positions: np.ndarray, confidence: np.ndarray, one_camera: bool) -> Take:
    """Wrap some live frames, at `RATE` and with the sensor at the origin, as a take."""
    times = np.arange(len(positions)) / RATE
    return Take("live", times, positions, confidence, viewpoint=np.zeros(3), one_camera=one_camera)


class Follower:
    """Keeps a live dancer's place in a standard, and judges each new frame."""

    def __init__(self, template: Template) -> None:
        self._template, self._warp = template, WARP * motion_scale(template.poses)
        self._danced: deque[tuple[np.ndarray, np.ndarray, int]] = deque(maxlen=_REMEMBERED)
        """Positions, confidence, and the standard's frame that they match."""
        self._frames = 0

    def excess(self, recent: Take, seconds: float) -> np.ndarray:
        """Return each segment's degrees of fault in the last frame, `seconds` in; NaN where it is not judged."""
        moment, due = self._match_moment(recent, seconds), round(seconds * RATE) + 1
        # A slow laptop asks less often than frames come, and the model reads every one.
        for back in reversed(range(np.clip(due - self._frames, 1, len(recent)))):
            self._danced.append((recent.positions[-1 - back], recent.confidence[-1 - back], max(moment - back, 0)))
        self._frames = due
        for back in range(-min(_REVISED, len(self._danced), len(recent)), 0):
            self._danced[back] = recent.positions[back], recent.confidence[back], self._danced[back][2]
        positions, confidence, moments = map(np.array, zip(self._danced[0], *self._danced, strict=True))
        alignment = Alignment(moments.astype(float), [(0, len(moments))], mirrored=False)
        poses = poses_of(take_of(positions, confidence, recent.one_camera))
        return judge_shape(measure_differences(poses, self._template.poses, alignment), self._template).excess()[-1]

    def _match_moment(self, recent: Take, seconds: float) -> int:
        """Find the standard's frame that the dancer has reached, by DTW. Being a little late colours nothing."""
        standard = self._template.poses
        due = min(seconds * RATE, len(standard) - 1)
        frames = np.arange(round(due - _FURTHEST_LAG) - len(recent), round(due + _FURTHEST_LAG) + 1)
        frames = np.clip(frames, 0, len(standard) - 1)
        costs, _ = subsequence_dtw(cost_matrix(standard[frames], poses_of(recent)), self._warp)
        return int(frames[len(recent) + costs[len(recent) :].argmin()])
