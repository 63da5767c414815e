"""Aligns again, each by itself, the stretches of a take that one alignment of the whole does not do justice to."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ..motion.series import moving_mean, true_spans
from .aligning.alignment import Alignment, align
from .aligning.costs import cost_matrix, costs_between, speeds
from .aligning.repetitions import find_repetitions
from .poses import RATE, Poses

_SHORTEST_ATTEMPT, _LONGEST_ATTEMPT, _LONGEST_STRETCH = 0.4, 1.8, 20
"""As shares of a usual repetition's length."""
_SMALLEST_ATTEMPT, _SMALLEST_SWING, _COMES_BACK = 0.15, 0.12, 0.55
"""As shares of the furthest that a repetition goes from its first pose."""
_IN_PLACE = 0.25
"""The same, for being in the opening pose."""
_SHORTEST_WAIT = 1.2 * RATE
_PLAINLY_MIRRORED = 0.6
"""The cost against a passage's mirror image, as a share of that against the passage."""


def align_attempts(
    take: Poses,
    standard: Poses,
    cycles: list[tuple[int, int]],
    whole: Alignment,
    is_attempt: Callable[[Poses, Alignment], bool],
) -> Alignment:
    """Refine an alignment of the `whole` take, in which the good repetitions set the range that the rest are fitted to.

    A poor repetition is then rushed through, and a very poor one is taken for a rest. So movement before, between or
    after the repetitions is aligned again by itself, and counts wherever `is_attempt` says so.
    """
    if not (spans := find_repetitions(whole, cycles)):
        return whole
    first, last = cycles[len(cycles) // 2]
    cycle = (standard.mirrored() if whole.mirrored else standard)[first:last]

    def repetitions_in(start: int, end: int) -> Iterator[tuple[int, Alignment]]:
        """Yield the first frame of each repetition that a stretch holds when it is aligned alone, and its alignment."""
        own = align(take[start:end], cycle, may_mirror=False)
        for a, b in find_repetitions(own, [(0, len(cycle))]):
            passes = [(max(p, a) - a, min(q, b) - a) for p, q in own.passes if p < b and q > a]
            yield start + a, Alignment(own.moments[a:b] + first, passes, whole.mirrored)

    def attempts_in(start: int, end: int) -> list[tuple[int, Alignment]]:
        """Return those repetitions, if they are of this movement and are most of what happens in the stretch."""
        found, moved = [], 0.0
        for at, own in repetitions_in(start, end):
            piece = take[at : at + len(own.moments)]
            is_sized = _SHORTEST_ATTEMPT < len(piece) / usual < _LONGEST_ATTEMPT and _extent(piece) > least
            # Getting into place, or out of it, passes through the right poses too, but ends somewhere else.
            comes_back = _reach(piece, piece)[-1] < _reach(cycle, cycle)[-1] + _COMES_BACK
            if is_sized and comes_back and is_attempt(piece, own):
                found.append((at, own))
                moved += speeds(piece).sum()
        return found if moved > 0.5 * speeds(take[start:end]).sum() else []

    is_gesture = len(cycles) == 1
    if is_gesture and _reach(cycle, cycle)[-1] < _COMES_BACK and _largest_swing(cycle, cycle) == (0, len(cycle)):
        spans = [(start + a, start + b) for start, end in spans for a, b in [_largest_swing(take[start:end], cycle)]]
    usual, least, pieces = np.median(np.diff(spans)), _SMALLEST_ATTEMPT * _extent(cycle), []
    for start, end in np.r_[0, np.ravel(spans), len(take)].reshape(-1, 2).tolist():
        may_hide_one = _SHORTEST_ATTEMPT < (end - start) / usual < _LONGEST_STRETCH
        if may_hide_one and (is_gesture or np.isnan(whole.moments[start:end]).mean() > 0.5):
            pieces += attempts_in(start, end) if _extent(take[start:end]) > least else []
    if is_gesture and len(spans) + len(pieces) > 1:
        pieces += [each[0] for span in spans if len(each := list(repetitions_in(*span))) == 1]
    return _with_pieces(whole, pieces)


def align_in_place(take: Poses, standard: Poses, cycles: list[tuple[int, int]], whole: Alignment) -> Alignment:
    """Align a gesture or a drill again, without the time before the dancer is in its opening pose and after they leave.

    Standing with the arms down, where it starts with them raised, is otherwise taken for a very poor repetition.
    """
    if not (spans := find_repetitions(whole, cycles)):
        return whole
    cycle = (standard.mirrored() if whole.mirrored else standard)[slice(*cycles[len(cycles) // 2])]
    near, limits = _IN_PLACE * _extent(cycle), []
    for own, wanted, step in (([a for a, _ in spans[1:]], 0, 1), ([b - 1 for _, b in spans[:-1]], -1, -1)):
        # The dancer's own pose between repetitions is a surer guide than the standard's.
        poses = [take[[frame]] for frame in own[:: len(own) // 5 + 1]] or [cycle[[wanted]]]
        costs = np.median([costs_between(take, pose) for pose in poses], axis=0)[::step]
        outside = int(np.argmax(costs < costs.min() + near))
        limits.append(outside)
    inner = take[limits[0] : len(take) - limits[1]]
    if len(inner) < _SHORTEST_ATTEMPT * len(cycle):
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
    inside = align(take[start:end], standard)
    if np.isnan(inside.take_frames(len(standard))).mean() > np.isnan(whole.take_frames(len(standard))).mean() + 0.1:
        return whole
    return _with_pieces(Alignment(np.full(len(take), np.nan), [], inside.mirrored), [(start, inside)])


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
    return _with_pieces(whole, pieces)


def _extent(poses: Poses) -> float:
    return float(moving_mean(costs_between(poses, poses[[0]]), 3).max())


def _reach(poses: Poses, reference: Poses) -> np.ndarray:
    """Return how far each frame is from the first pose of `reference`, from 0 at the nearest to 1 at the furthest."""
    costs = moving_mean(costs_between(poses, reference[[0]]), 3)
    return (costs - costs.min()) / (np.ptp(costs) + 1e-9)


def _largest_swing(poses: Poses, cycle: Poses) -> tuple[int, int]:
    """Return the frames of the largest swing out and back, without any smaller one before or after it."""
    reach = _reach(poses, cycle)
    peak, lengths = int(reach.argmax()), []
    for outward in (reach[peak::-1], reach[peak:]):
        lowest = np.minimum.accumulate(outward)
        again = np.flatnonzero((outward - lowest > _SMALLEST_SWING) & (outward[0] - lowest > 0.5))
        lengths.append(int(outward[: again[0]].argmin()) + 1 if len(again) else len(outward))
    return peak + 1 - lengths[0], peak + lengths[1]


def _with_pieces(whole: Alignment, pieces: list[tuple[int, Alignment]]) -> Alignment:
    """Put the alignments of some stretches, each given with its first frame, in place of the whole's."""
    moments, passes = whole.moments.copy(), whole.passes
    for start, own in pieces:
        end = start + len(own.moments)
        moments[start:end] = own.moments
        outside = [span for a, b in passes for span in ((a, min(b, start)), (max(a, end), b)) if span[0] < span[1]]
        passes = sorted(outside + [(start + a, start + b) for a, b in own.passes])
    return replace(whole, moments=moments, passes=passes)
