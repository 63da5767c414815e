"""Judges a dancer against a standard while they dance, with the code that judges files."""

from collections import deque

import numpy as np

from ..compare.aligning.alignment import WARP, Alignment
from ..compare.aligning.costs import cost_matrix, motion_scale
from ..compare.aligning.dtw import subsequence_dtw
from ..compare.judge.differences import measure_differences
from ..compare.judge.shape import judge_shape
from ..compare.poses import RATE, Poses, poses_of
from ..compare.template import Template
from ..motion.take import Take

_FURTHEST_LAG = 0.8 * RATE
_REMEMBERED = 4 * RATE
"""Frames of the dance so far from which the present is judged."""
_REVISED = 12
"""The latest frames, which are taken afresh each time. A camera's newest poses shake, and would all be doubted."""
_CLEARLY_CHEAPER = 0.8
"""The mirror image is followed once it has cost under this share of the own side, over the dance so far."""


def take_of(positions: np.ndarray, confidence: np.ndarray, one_camera: bool) -> Take:
    """Wrap some live frames, at `RATE` and with the sensor at the origin, as a take."""
    times = np.arange(len(positions)) / RATE
    return Take("live", times, positions, confidence, viewpoint=np.zeros(3), one_camera=one_camera)


class LiveJudge:
    """Keeps a live dancer's place in a standard, and judges each new frame."""

    def __init__(self, template: Template) -> None:
        self._warp = WARP * motion_scale(template.poses)
        self._sides = [template] if template.sides == "fixed" else [template, template.mirror_image]
        self._costs = np.zeros(len(self._sides))
        self._danced: deque[tuple[np.ndarray, np.ndarray, np.ndarray]] = deque(maxlen=_REMEMBERED)
        """Positions, confidence, and the frame that they match on each of the standard's sides."""
        self._frames = 0

    def excess(self, recent: Take, seconds: float) -> np.ndarray:
        """Return each segment's degrees of fault in the last frame, `seconds` in; NaN where it is not judged."""
        latest, due = poses_of(recent), round(seconds * RATE) + 1
        matched, costs = np.transpose([self._match_moment(latest, side.poses, seconds) for side in self._sides])
        self._costs += costs
        mirrored = bool(self._costs[-1] < _CLEARLY_CHEAPER * self._costs[0])
        # A slow laptop asks less often than frames come, and the model reads every one.
        for back in reversed(range(np.clip(due - self._frames, 1, len(recent)))):
            frames = np.maximum(matched - back, 0)
            self._danced.append((recent.positions[-1 - back], recent.confidence[-1 - back], frames))
        self._frames = due
        for back in range(-min(_REVISED, len(self._danced), len(recent)), 0):
            self._danced[back] = recent.positions[back], recent.confidence[back], self._danced[back][2]
        positions, confidence, moments = map(np.array, zip(self._danced[0], *self._danced, strict=True))
        alignment = Alignment(moments[:, int(mirrored)], [(0, len(moments))], mirrored)
        poses, side = poses_of(take_of(positions, confidence, recent.one_camera)), self._sides[mirrored]
        return judge_shape(measure_differences(poses, side.poses, alignment), side).excess()[-1]

    def _match_moment(self, recent: Poses, standard: Poses, seconds: float) -> tuple[int, float]:
        """Find the frame that the dancer has reached, by DTW, and its cost. Being a little late colours nothing."""
        due = min(seconds * RATE, len(standard) - 1)
        frames = np.arange(round(due - _FURTHEST_LAG) - len(recent), round(due + _FURTHEST_LAG) + 1)
        frames = np.clip(frames, 0, len(standard) - 1)
        costs, _ = subsequence_dtw(cost_matrix(standard[frames], recent), self._warp)
        best = len(recent) + costs[len(recent) :].argmin()
        return int(frames[best]), float(costs[best])
