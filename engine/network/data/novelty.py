"""Novelty detection by nearest neighbours, which also tells on which side a take is danced."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .clips import Clip

_DCT_TERMS = 4
_MIRROR_RATIO = 0.8
"""A take counts as mirrored when its mirror image is nearer than this share of its own distance."""
_MARGIN, _MIN_THRESHOLD = 1.3, 1.5
_SYMMETRY_RATIO, _SYMMETRY_CLIPS = 1.2, 50
_MAX_DESCRIPTORS = 3000


def describe_clip(clip: Clip) -> np.ndarray:
    """Return a coarse descriptor (segments, values): each segment's mean direction, first DCT terms and range."""
    frames = len(clip.directions)
    basis = np.cos(np.outer(np.arange(_DCT_TERMS + 1), (np.arange(frames) + 0.5) * np.pi / frames)) * 1.4 / frames
    basis[0] *= 0.35
    series = clip.directions.reshape(frames, -1)
    values = np.vstack([basis.astype(np.float32) @ series, 2 * series.std(axis=0)])
    return values.T.reshape(len(clip.tracked), -1)


def mirror_to_usual_side(clips: Sequence[Clip], actions: np.ndarray) -> list[Clip]:
    """Return each clip, or its mirror image where most takes of its action use the other side."""
    mirrors = [clip.mirrored() for clip in clips]
    plain, flipped = (np.array([describe_clip(clip).ravel() for clip in side]) for side in (clips, mirrors))
    usual = np.array([np.median(plain[actions == action], axis=0) for action in range(actions.max() + 1)])[actions]
    flips = np.linalg.norm(flipped - usual, axis=1) < _MIRROR_RATIO * np.linalg.norm(plain - usual, axis=1)
    return [mirror if flip else clip for clip, mirror, flip in zip(clips, mirrors, flips, strict=True)]


def is_symmetric(clips: Sequence[Clip], dancers: np.ndarray) -> bool:
    """Tell whether mirror images of these takes of one action are about as like other dancers' takes as they are."""
    descriptors = np.array([describe_clip(clip) for clip in clips])
    ratios = [
        _nearest_distance(descriptors[others], clip.mirrored()) / (_nearest_distance(descriptors[others], clip) + 1e-6)
        for clip, dancer in zip(clips[:_SYMMETRY_CLIPS], dancers, strict=False)
        if (others := dancers != dancer).any()
    ]
    return bool(ratios and np.median(ratios) < _SYMMETRY_RATIO)


@dataclass(frozen=True, eq=False)
class NoveltyDetector:
    """The descriptors of the training takes, against which a new take is familiar or not."""

    descriptors: np.ndarray
    """(takes, segments, values)."""
    threshold: float
    """A take further than this from all of them is unfamiliar."""

    @staticmethod
    def fit(clips: Sequence[Clip], actions: np.ndarray, dancers: np.ndarray) -> "NoveltyDetector":
        """Describe the clips, and set the threshold from how far each lies from other dancers' takes of its action."""
        kept = np.argsort(actions, kind="stable")[:: len(clips) // _MAX_DESCRIPTORS + 1]
        descriptors = np.array([describe_clip(clips[index]) for index in kept])
        actions, dancers = actions[kept], dancers[kept]
        distances = [
            _nearest_distance(descriptors[peers], clips[index])
            for index, action, dancer in zip(kept, actions, dancers, strict=True)
            if (peers := (actions == action) & (dancers != dancer)).any()
        ]
        return NoveltyDetector(descriptors, max(_MARGIN * float(np.percentile(distances or [0], 95)), _MIN_THRESHOLD))

    def detect(self, clip: Clip) -> tuple[bool, float]:
        """Return whether the clip is danced with the other side, and its distance as a share of the threshold."""
        plain, flipped = (_nearest_distance(self.descriptors, side) for side in (clip, clip.mirrored()))
        mirrored = flipped < _MIRROR_RATIO * plain and flipped < self.threshold
        return mirrored, (flipped if mirrored else plain) / self.threshold


def _nearest_distance(descriptors: np.ndarray, clip: Clip) -> float:
    """Return how far a clip is from the nearest of the descriptors, over the segments that it tracks."""
    differences = descriptors - describe_clip(clip)
    squares = np.einsum("nsv,nsv->ns", differences, differences) @ clip.tracked.astype(np.float32)
    return float(np.sqrt(squares.min() / clip.tracked.mean()))
