"""For aligning some stretches of a take by themselves."""

from dataclasses import replace

from ...motion.series import moving_mean
from ..poses import Poses
from .alignment import Alignment
from .costs import costs_between


def extent(poses: Poses) -> float:
    """Return the cost between the first pose and the one that is furthest from it."""
    return float(moving_mean(costs_between(poses, poses[[0]]), 3).max())


def with_pieces(whole: Alignment, pieces: list[tuple[int, Alignment]]) -> Alignment:
    """Put the alignments of some stretches, each given with its first frame, in place of the whole's."""
    moments, passes = whole.moments.copy(), whole.passes
    for start, own in pieces:
        end = start + len(own.moments)
        moments[start:end] = own.moments
        outside = [span for a, b in passes for span in ((a, min(b, start)), (max(a, end), b)) if span[0] < span[1]]
        passes = sorted(outside + [(start + a, start + b) for a, b in own.passes])
    return replace(whole, moments=moments, passes=passes)
