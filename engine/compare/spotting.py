"""Finds which standard actions occur in a long recording, and when."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..motion.take import Take
from ..progress import Progress, silent, with_progress
from ..video.lifting.flat import with_depth
from .aligning.alignment import block_size
from .aligning.costs import cost_matrix, motion_scale
from .aligning.dtw import subsequence_dtw
from .comparison import compare
from .poses import RATE, Poses, poses_of
from .template import Template

_LEAST_SCORE = 25
_MOST_OVERLAP = 0.25
"""Two finds may overlap by this share of the shorter, because actions often start and end in the same pose."""


@dataclass(frozen=True)
class Occurrence:
    """One performance of a standard within a long take, from `start` to `end` in seconds."""

    standard: str
    start: float
    end: float
    score: float
    mirrored: bool


def find_actions(
    take: Take, templates: Sequence[Template], progress: Progress = silent
) -> tuple[list[Occurrence], list[str]]:
    """Return what was danced, in order of time, and the names of the standards that were not. Teams' are skipped."""
    templates = [each for each in templates if not each.roles]
    take = with_depth(take)
    take.require_analysable()
    poses, candidates = poses_of(take), []
    for template in with_progress(templates, progress, "Looking for action"):
        for start, end in _likely_spans(poses, template.poses):
            piece = take.trimmed(start, end)
            if piece.confidence.any(axis=1).mean() > 0.5 and (result := compare(piece, template)).same_movement:
                candidates.append(Occurrence(template.name, start, end, result.score or 0.0, result.mirrored))
    found: list[Occurrence] = []
    for candidate in sorted(candidates, key=lambda each: -each.score):
        spans = [(each.start, each.end) for each in found]
        if candidate.score >= _LEAST_SCORE and _is_clear((candidate.start, candidate.end), spans):
            found.append(candidate)
    names = {each.standard for each in found}
    return sorted(found, key=lambda each: each.start), [each.name for each in templates if each.name not in names]


def _is_clear(span: tuple[float, float], others: Sequence[tuple[float, float]]) -> bool:
    start, end = span
    return all(
        min(end, last) - max(start, first) <= _MOST_OVERLAP * min(end - start, last - first) for first, last in others
    )


def _likely_spans(take: Poses, standard: Poses) -> Iterator[tuple[float, float]]:
    """Yield the seconds that may hold the standard or its mirror image, best first, by subsequence DTW."""
    step, scale = max(2, block_size(len(take), len(standard))), motion_scale(standard)
    sides = [subsequence_dtw(cost_matrix(take, side, step), 0.15 * scale) for side in (standard, standard.mirrored())]
    costs, starts = (np.concatenate(values) for values in zip(*sides, strict=True))
    ends = np.tile(np.arange(len(costs) // 2), 2) + 1
    costs[(ends - starts) * step < max(0.4 * len(standard), 10)] = np.inf
    while costs[best := costs.argmin()] < 0.8 * scale + 6:
        yield round(float(starts[best] * step / RATE), 2), round(float(ends[best] * step / RATE), 2)
        overlap = np.minimum(ends, ends[best]) - np.maximum(starts, starts[best])
        costs[overlap > _MOST_OVERLAP * np.minimum(ends - starts, ends[best] - starts[best])] = np.inf
