"""Judges a dancer against a standard while they dance, with the code that judges files."""

from dataclasses import replace

import numpy as np

from ..compare.alignment import WARP, Alignment
from ..compare.dtw import subsequence_dtw
from ..compare.judging import judge
from ..compare.poses import RATE, cost_matrix, motion_scale, poses_of
from ..compare.template import Template
from ..motion.take import Take

_FURTHEST_LAG = 0.8 * RATE
_LATEST, _EARLIER = 3, 20


def take_of(positions: np.ndarray, confidence: np.ndarray) -> Take:
    """Wrap some live frames, at `RATE`, as a take."""
    return Take("live", np.arange(len(positions)) / RATE, positions, confidence)


class Follower:
    """Keeps a live dancer's place in a standard, and judges each new frame."""

    def __init__(self, template: Template) -> None:
        self._template, self._warp = template, WARP * motion_scale(template.poses)
        self._danced: list[tuple[np.ndarray, np.ndarray, int]] = []
        """Positions, confidence, and the standard's frame that they match."""

    def excess(self, recent: Take, seconds: float) -> np.ndarray:
        """Return each segment's degrees beyond tolerance in the last frame, `seconds` in; NaN where untracked."""
        self._danced.append((recent.positions[-1], recent.confidence[-1], self._match_moment(recent, seconds)))
        # A judgement takes the dancer's facing from the whole take, and their offsets from its two ends. So it
        # is given a sample of the dance so far, forward and then backward, with the present in the middle.
        now = len(self._danced) - 1
        picks = np.r_[np.linspace(0, max(now - _LATEST, 0), _EARLIER), np.arange(now - _LATEST, now) + 1]
        picks = np.maximum(np.r_[picks, picks[-2::-1]], 0).astype(int)
        positions, confidence, moments = map(np.array, zip(*(self._danced[pick] for pick in picks), strict=True))
        whole = self._template
        matched = replace(
            whole,
            take=take_of(whole.take.positions[moments], whole.take.confidence[moments]),
            tolerance=whole.tolerance[moments],
            lag_tolerance=whole.lag_tolerance[moments],
        )
        alignment = Alignment(np.arange(len(picks), dtype=float), [(0, len(picks))], mirrored=False)
        judgement = judge(poses_of(take_of(positions, confidence)), matched, alignment)
        return np.where(judgement.differences.confidence > 0, judgement.excess(), np.nan)[len(picks) // 2]

    def _match_moment(self, recent: Take, seconds: float) -> int:
        """Find the standard's frame that the dancer has reached, by DTW. Being a little late colours nothing."""
        standard = self._template.poses
        due = min(seconds * RATE, len(standard) - 1)
        frames = np.arange(round(due - _FURTHEST_LAG) - len(recent), round(due + _FURTHEST_LAG) + 1)
        frames = np.clip(frames, 0, len(standard) - 1)
        costs, _ = subsequence_dtw(cost_matrix(standard[frames], poses_of(recent)), self._warp)
        return int(frames[len(recent) + costs[len(recent) :].argmin()])
