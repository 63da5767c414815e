"""Puts right what one alignment of a whole take counts as waiting, and what it counts as dancing."""

from dataclasses import replace

import numpy as np

from ...motion.series import true_spans
from ..poses import RATE, Poses
from .alignment import Alignment, align
from .costs import cost_matrix, costs_between
from .pieces import extent, with_pieces
from .repetitions import find_repetitions

_IN_PLACE = 0.25
"""As a share of a repetition's `extent`: how near to its opening pose a dancer is in place."""
_SHORTEST_WAIT = 1.2 * RATE
_SHORTEST_SET = 0.4
"""As a share of one repetition."""
_PLAINLY_MIRRORED = 0.6
"""The cost against a passage's mirror image, as a share of that against the passage."""


def align_in_place(take: Poses, standard: Poses, cycles: list[tuple[int, int]], whole: Alignment) -> Alignment:
    """Align a gesture or a drill again, without the time before the dancer is in its opening pose and after they leave.

    Standing with the arms down, where it starts with them raised, is otherwise taken for a very poor repetition.
    """
    if not (spans := find_repetitions(whole, cycles)):
        return whole
    cycle = (standard.mirrored() if whole.mirrored else standard)[slice(*cycles[len(cycles) // 2])]
    near, limits = _IN_PLACE * extent(cycle), []
    for own, wanted, step in (([a for a, _ in spans[1:]], 0, 1), ([b - 1 for _, b in spans[:-1]], -1, -1)):
        # The dancer's own pose between repetitions is a surer guide than the standard's.
        poses = [take[[frame]] for frame in own[:: len(own) // 5 + 1]] or [cycle[[wanted]]]
        costs = np.median([costs_between(take, pose) for pose in poses], axis=0)[::step]
        outside = int(np.argmax(costs < costs.min() + near))
        limits.append(outside)
    inner = take[limits[0] : len(take) - limits[1]]
    if len(inner) < _SHORTEST_SET * len(cycle):
        return whole
    inner = inner[:: len(inner) // 200 + 1]

    def is_elsewhere(poses: Poses) -> bool:
        if len(poses) < _SHORTEST_WAIT:
            return False
        return bool(np.median(cost_matrix(poses[:: len(poses) // 50 + 1], inner).min(axis=1)) > near / 2)

    start = limits[0] if is_elsewhere(take[: limits[0]]) else 0
    end = len(take) - limits[1] if is_elsewhere(take[len(take) - limits[1] :]) else len(take)
    if (start, end) == (0, len(take)):
        return whole
    inside = align(take[start:end], standard, keeps_time=False)
    if np.isnan(inside.take_frames(len(standard))).mean() > np.isnan(whole.take_frames(len(standard))).mean() + 0.1:
        return whole
    return with_pieces(Alignment(np.full(len(take), np.nan), [], inside.mirrored), [(start, inside)])


def align_other_side(take: Poses, standard: Poses, whole: Alignment) -> Alignment:
    """Find the passages that seem left out while the dancer waits, but were danced on the other side."""
    side, pieces = standard.mirrored() if whole.mirrored else standard, []
    for start, end in true_spans(np.isnan(whole.moments)):
        first = round(whole.moments[start - 1]) if start else 0
        last = round(whole.moments[end]) if end < len(take) else len(standard)
        if min(last - first, 2 * (end - start)) < RATE or end - start < 0.5 * (last - first):
            continue
        piece, passage = take[start:end], side[first:last].mirrored()
        own = align(piece, passage, may_mirror=False)
        danced = ~np.isnan(own.moments)
        matched = passage.at(own.moments[danced])
        mirrored, same = (costs_between(piece[danced], each).mean() for each in (matched, matched.mirrored()))
        if np.ptp(own.moments[danced]) > 0.6 * len(passage) and mirrored < _PLAINLY_MIRRORED * same:
            pieces.append((start, replace(own, moments=own.moments + first)))
    return with_pieces(whole, pieces)
