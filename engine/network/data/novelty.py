"""A coarse outline of every take that was learnt from. It tells which side a take is danced on, and if it is new."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .clips import Clip

_WAVES = 4
_OTHER_SIDE = 0.8
"""A take counts as mirrored when its mirror image is nearer than this share of its own distance."""
_MARGIN, _LEAST_LIMIT = 1.3, 1.5
_EITHER_SIDE, _SIDES_CHECKED = 1.2, 50
_MOST_OUTLINES = 3000


def outline(clip: Clip) -> np.ndarray:
    """(segments, values): each segment's mean direction, its range, and the slowest waves of its course."""
    frames = len(clip.directions)
    waves = np.cos(np.outer(np.arange(_WAVES + 1), (np.arange(frames) + 0.5) * np.pi / frames)) * 1.4 / frames
    waves[0] *= 0.35
    course = clip.directions.reshape(frames, -1)
    values = np.vstack([waves.astype(np.float32) @ course, 2 * course.std(axis=0)])
    return values.T.reshape(len(clip.seen), -1)


def on_the_usual_side(clips: Sequence[Clip], actions: np.ndarray) -> list[Clip]:
    """Each clip, or its mirror image where most takes of its action use the other side."""
    mirrors = [clip.mirrored() for clip in clips]
    plain, other = (np.array([outline(clip).ravel() for clip in side]) for side in (clips, mirrors))
    usual = np.array([np.median(plain[actions == action], axis=0) for action in range(actions.max() + 1)])[actions]
    turned = np.linalg.norm(other - usual, axis=1) < _OTHER_SIDE * np.linalg.norm(plain - usual, axis=1)
    return [mirror if turn else clip for clip, mirror, turn in zip(clips, mirrors, turned, strict=True)]


def two_sided(clips: Sequence[Clip], dancers: np.ndarray) -> bool:
    """Whether mirror images of these takes of one action are about as like other dancers' takes as they are."""
    outlines = np.array([outline(clip) for clip in clips])
    ratios = [
        _nearest(outlines[others], outline(clip.mirrored()), clip.seen)
        / (_nearest(outlines[others], own, clip.seen) + 1e-6)
        for clip, own, dancer in zip(clips[:_SIDES_CHECKED], outlines, dancers, strict=False)
        if (others := dancers != dancer).any()
    ]
    return bool(ratios and np.median(ratios) < _EITHER_SIDE)


@dataclass(frozen=True, eq=False)
class Repertoire:
    outlines: np.ndarray
    """(takes, segments, values)."""
    limit: float
    """A take further than this from all of them is unfamiliar."""

    @staticmethod
    def of(clips: Sequence[Clip], actions: np.ndarray, dancers: np.ndarray) -> "Repertoire":
        kept = np.argsort(actions, kind="stable")[:: len(clips) // _MOST_OUTLINES + 1]
        outlines, actions, dancers = np.array([outline(clips[index]) for index in kept]), actions[kept], dancers[kept]
        gaps = [
            _nearest(outlines[peers], own, clips[index].seen)
            for index, own, action, dancer in zip(kept, outlines, actions, dancers, strict=True)
            if (peers := (actions == action) & (dancers != dancer)).any()
        ]
        return Repertoire(outlines, max(_MARGIN * float(np.percentile(gaps or [0], 95)), _LEAST_LIMIT))

    def place(self, clip: Clip) -> tuple[bool, float]:
        """Whether the clip is danced with the other side, and its distance as a share of the limit."""
        plain, other = (_nearest(self.outlines, outline(side), side.seen) for side in (clip, clip.mirrored()))
        mirrored = other < _OTHER_SIDE * plain and other < self.limit
        return mirrored, (other if mirrored else plain) / self.limit


def _nearest(outlines: np.ndarray, own: np.ndarray, seen: np.ndarray) -> float:
    gaps = outlines - own
    return float(np.sqrt((np.einsum("nsv,nsv->ns", gaps, gaps) @ seen.astype(np.float32)).min() / seen.mean()))
