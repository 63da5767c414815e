"""Aligns each time through a standard by itself, when a take dances it several times."""

from collections.abc import Callable, Iterator

import numpy as np

from ..motion.series import moving_mean, unit
from ..motion.skeleton import PARTS
from .aligning.alignment import Alignment, align
from .aligning.costs import costs_between, speeds
from .aligning.pieces import extent, with_pieces
from .aligning.repetitions import find_repetitions
from .poses import Poses

_SHORTEST_ATTEMPT, _LONGEST_ATTEMPT, _LONGEST_STRETCH = 0.4, 1.8, 20
"""As shares of a usual repetition's length."""
_SMALLEST_ATTEMPT, _SMALLEST_SWING, _COMES_BACK = 0.15, 0.12, 0.55
"""As shares of the furthest that a repetition goes from its first pose."""
_SAME_PARTS = 0.6
"""The least cosine between how far each part moves in an attempt, and in a repetition."""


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
            is_sized = _SHORTEST_ATTEMPT < len(piece) / usual < _LONGEST_ATTEMPT and extent(piece) > least
            # Getting into place, or out of it, passes through the right poses too, but ends somewhere else.
            comes_back = _reach(piece, piece)[-1] < _reach(cycle, cycle)[-1] + _COMES_BACK
            if is_sized and comes_back and _moves_same_parts(piece, cycle) and is_attempt(piece, own):
                found.append((at, own))
                moved += speeds(piece).sum()
        return found if moved > 0.5 * speeds(take[start:end]).sum() else []

    is_gesture = len(cycles) == 1
    if is_gesture and _reach(cycle, cycle)[-1] < _COMES_BACK and _largest_swing(cycle, cycle) == (0, len(cycle)):
        spans = [(start + a, start + b) for start, end in spans for a, b in [_largest_swing(take[start:end], cycle)]]
    usual, least, pieces = np.median(np.diff(spans)), _SMALLEST_ATTEMPT * extent(cycle), []
    for start, end in np.r_[0, np.ravel(spans), len(take)].reshape(-1, 2).tolist():
        may_hide_one = _SHORTEST_ATTEMPT < (end - start) / usual < _LONGEST_STRETCH
        if may_hide_one and (is_gesture or np.isnan(whole.moments[start:end]).mean() > 0.5):
            pieces += attempts_in(start, end) if extent(take[start:end]) > least else []
    if is_gesture and len(spans) + len(pieces) > 1:
        pieces += [each[0] for span in spans if len(each := list(repetitions_in(*span))) == 1]
    return with_pieces(whole, pieces)


def _moves_same_parts(piece: Poses, cycle: Poses) -> bool:
    """Say whether the movement is shared among the parts roughly as a repetition's is. A wave is no poor squat."""
    own, wanted = (unit(np.array([extent(each.of_parts((part,))) for part in PARTS])) for each in (piece, cycle))
    return bool(own @ wanted > _SAME_PARTS)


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
