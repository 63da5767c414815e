"""Finds the passages of a standard that a take leaves out, or dances in the wrong order."""

from collections.abc import Iterator

import numpy as np

from ...motion.series import interpolate_gaps, true_spans
from ..aligning.alignment import SHORTEST_PIECE, Alignment
from ..aligning.costs import cost_matrix, motion_scale
from ..aligning.dtw import subsequence_dtw
from ..aligning.repetitions import find_repetitions
from ..poses import RATE, Poses
from ..result import Correction
from ..template import Template
from .differences import Differences
from .faults import Fault

_WINDOW = 45
_REPEAT_COST = 0.35
"""As a share of `motion_scale`: a passage that costs less than this against another is the same again."""


def find_left_out(take: Poses, template: Template, alignment: Alignment, follows: bool) -> np.ndarray:
    """Mark the standard's frames that were not danced.

    Doing a repeated movement fewer times leaves nothing out, so long as the take `follows` that movement.
    """
    standard, cycles = template.poses.of_parts(template.parts), template.cycles
    if not take.confidence.any():
        return np.zeros(len(standard), bool)
    time_spent = np.gradient(alignment.take_frames(len(standard))) if len(standard) > 1 else np.ones(1)
    left_out = ~(time_spent > 0.22)
    if not take.confidence.any(axis=1).all():
        left_out &= ~_untracked_moments(take, alignment, len(standard))
    for first, last in template.holds:  # Cutting a hold short is a fault of its own.
        left_out[first:last] &= np.isnan(time_spent[first:last]).all()
    if follows and len(cycles) > 1 and find_repetitions(alignment, cycles):
        first, last = template.required_frames
        left_out[:first] = left_out[cycles[0][0] : cycles[-1][1]] = left_out[last:] = False
    left_out[: template.without_bows[0]] = left_out[template.without_bows[1] :] = False
    return _drop_repeats(standard, left_out & ~template.unscored & ~template.rests, ~left_out)


def sequence_faults(
    differences: Differences, template: Template, alignment: Alignment, left_out: np.ndarray, repeats: bool
) -> Iterator[Fault]:
    """Yield the passages of the standard that were left out, or danced out of order where it has an order."""
    dancing, count = np.flatnonzero(differences.frame_weights), len(left_out)
    passages = {"left_out": left_out}
    if not repeats:
        passages["order"] = _find_out_of_order(template.poses.of_parts(template.parts), alignment) & ~template.unscored
    for kind, frames in passages.items():
        # Leaving out a fifth of the dance costs a fifth of the score, and dancing it out of order half as much.
        loss = -np.log(1 - min(frames.mean(), 0.99) * (1 if kind == "left_out" else 0.5))
        for start, end in true_spans(frames):
            first, last = start / RATE, end / RATE
            names = tuple(name for name, a, b, _ in template.phrases if min(b, last) - max(a, first) > 0.6 * (b - a))
            moments = differences.moments[dancing]
            at = dancing[np.minimum(np.abs(moments - start), np.abs(moments - end)).argmin()] / RATE
            span = round(max(at - 0.5, 0), 2), round(min(at + 0.5, (len(differences.moments) - 1) / RATE), 2)
            phrase, size = template.phrase_at((first + last) / 2), round(last - first, 2)
            found = Correction("trunk", *span, kind, size=size, phrase=phrase, names=names, standard_span=(first, last))
            share = (end - start) / frames.sum()
            yield Fault(found, 1 + 15 * (end - start) / count, float(loss * share), template.parts)


def _untracked_moments(take: Poses, alignment: Alignment, length: int) -> np.ndarray:
    """Mark the standard's frames that the dancer had time to do while the sensor had lost them."""
    untracked, moments = np.zeros(length, bool), interpolate_gaps(alignment.moments)
    for start, end in true_spans(~take.confidence.any(axis=1)):
        first = round(moments[max(start - 1, 0)]) if start else round(moments[end]) - end
        untracked[max(first, 0) : max(first + round(1.2 * (end - start)), 0)] = True
    return untracked


def _find_out_of_order(standard: Poses, alignment: Alignment) -> np.ndarray:
    """Mark the standard's frames that were first danced only after a later part of it."""
    out_of_order, danced = np.zeros((2, len(standard)), bool)
    for start, end in alignment.passes:
        first, last = alignment.moments[[start, end - 1]].round().astype(int)
        behind = np.zeros(len(standard), bool)
        behind[first : min(last + 1, len(danced) - danced[::-1].argmax() if danced.any() else 0)] = True
        out_of_order |= _drop_repeats(standard, behind & ~danced, danced)
        danced[first : last + 1] = True
    return out_of_order


def _drop_repeats(standard: Poses, stretches: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """Keep those of the marked frames that last a while, and do not repeat something in the `rest`."""
    if not stretches.any():
        return stretches
    stretches, others, scale = stretches.copy(), standard[rest], motion_scale(standard)
    for start, end in true_spans(stretches):
        for window in np.array_split(np.arange(start, end), max(1, (end - start) // _WINDOW)):
            stretches[window] = len(others) < 2 or _best_match_cost(standard[window], others) > _REPEAT_COST * scale
    for start, end in true_spans(stretches):
        # Where the standard is badly tracked, alignment skips a moment that nobody could have danced.
        nearby = (standard.confidence[max(start - _WINDOW, 0) : end + _WINDOW] > 0).mean(axis=0)
        unsteady = (nearby < 0.75)[standard.confidence.any(axis=0)].any()
        at_an_end = start == 0 or end == len(standard)  # A recording is often started a second late, or stopped early.
        shortest = 2 * _WINDOW if unsteady else RATE if at_an_end else SHORTEST_PIECE
        stretches[start:end] = end - start >= min(shortest, 0.4 * len(standard))
    return stretches


def _best_match_cost(piece: Poses, reference: Poses) -> float:
    return float(subsequence_dtw(cost_matrix(reference, piece, 2), 0.0)[0].min())
