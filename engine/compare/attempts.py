"""Aligns each time through a standard by itself, when a take dances it several times."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

import numpy as np

from .aligning.alignment import Alignment, align
from .aligning.costs import motion_scale
from .aligning.repetitions import find_repetitions
from .poses import Poses

_SHORTEST_ATTEMPT, _LONGEST_ATTEMPT, _SMALLEST_ATTEMPT = 0.4, 1.6, 0.3
"""As shares of a usual repetition's length, and the last of the standard's `motion_scale`."""


def align_attempts(
    take: Poses, standard: Poses, whole: Alignment, is_attempt: Callable[[Poses, Alignment], bool]
) -> Alignment:
    """Refine an alignment of the `whole` take, in which the good repetitions set the range that the rest are fitted to.

    A poor repetition is then rushed through, and a very poor one is taken for a rest. So the movement between two
    repetitions counts as another, if `is_attempt` says so.
    """
    once = [(0, len(standard))]
    spans = find_repetitions(whole, once)
    if len(spans) < 2:
        return whole
    side, moments, passes = standard.mirrored() if whole.mirrored else standard, whole.moments.copy(), whole.passes
    usual = np.median(np.diff(spans))
    gaps = [(a, b) for (_, a), (b, _) in pairwise(spans) if _SHORTEST_ATTEMPT < (b - a) / usual < _LONGEST_ATTEMPT]
    least = _SMALLEST_ATTEMPT * motion_scale(standard)
    gaps = [(start, end) for start, end in gaps if motion_scale(take[start:end]) > least]
    for start, end in sorted(spans + gaps):
        piece = take[start:end]
        own = replace(align(piece, side, may_mirror=False), mirrored=whole.mirrored)
        if len(find_repetitions(own, once)) == 1 and ((start, end) not in gaps or is_attempt(piece, own)):
            moments[start:end] = own.moments
            outside = [span for a, b in passes for span in ((a, min(b, start)), (max(a, end), b)) if span[0] < span[1]]
            passes = sorted(outside + [(start + a, start + b) for a, b in own.passes])
    return Alignment(moments, passes, whole.mirrored)
