"""Finds the moment of the standard that each frame of a take is dancing."""

from dataclasses import dataclass

import numpy as np

from ..motion.series import interpolate_gaps, moving_mean, true_spans
from .dtw import Penalties, accumulate, cheapest_end, subsequence_dtw, trace
from .poses import RATE, Poses, apart_from, cost_matrix, motion_scale

_QUICK_SIDE, _LARGEST_SIDE = 450, 1200
_COARSEST_FINAL_STEP = 4
_CHUNK = 450
_SMOOTHING = 3
_EDGE = 8
_WINDOW = 45
# Penalties, as shares of the standard's liveliness: for each frame, and for the last two in seconds of such frames.
_WARP, _WAIT, _SKIP = 0.12, 0.4, 0.15
_JUMP, _REPEAT = 0.7, 0.1
_SAME_AGAIN, _STILL = 0.35, 0.2
_SHORTEST_PIECE = 0.6 * RATE


@dataclass(frozen=True, eq=False)
class Alignment:
    moments: np.ndarray
    """(take frames,): the standard's fractional frame number, or NaN while the dancer waits."""
    passes: list[tuple[int, int]]
    """The take's unbroken runs through the standard, as first and exclusive last frames."""
    mirrored: bool
    """The take follows the standard's mirror image."""

    def effort(self) -> np.ndarray:
        """(take frames,): how much each frame counts. Holding still or rushing past a hard part gains nothing."""
        weights = np.zeros(len(self.moments))
        for start, end in self.passes:
            weights[start:end] = np.clip(np.gradient(self.moments[start:end]), 0.2, 4) if end - start > 1 else 1
        return weights

    def first_frames(self, length: int) -> np.ndarray:
        """(standard frames,): the take's fractional frame at each moment, from its longest pass there; else NaN."""
        frames = np.full(length, np.nan)
        for start, end in sorted(self.passes, key=lambda span: np.ptp(self.moments[slice(*span)])):
            moments = self.moments[start:end]
            covered = np.arange(round(moments[0]), round(moments[-1]) + 1)
            frames[covered] = np.interp(covered, moments, np.arange(start, end))
        return frames


def block_size(rows: int, columns: int) -> int:
    """How many frames to average together, so that a cost matrix never outgrows a fixed size."""
    side = np.sqrt(rows * columns)
    return int(max(min(np.ceil(side / _QUICK_SIDE), _COARSEST_FINAL_STEP), np.ceil(side / _LARGEST_SIDE)))


def align(take: Poses, standard: Poses) -> Alignment:
    """Allows for waiting, repeats, parts left out, and a take done with the other side."""
    step, scale = block_size(len(take), len(standard)), motion_scale(standard)
    sides = (standard, standard.mirrored())
    costs = np.stack([cost_matrix(take, side, step) for side in sides], axis=1)
    # What no moment of either side explains is the dancer's own difference, and says nothing about time.
    unexplained = costs.min(axis=(1, 2), keepdims=True)
    second = scale * RATE / step
    penalties = Penalties(_WARP * scale, _WAIT * scale, _JUMP * second, _SKIP * scale, _REPEAT * second)
    totals = accumulate(costs - unexplained, penalties)
    plain, other = (cheapest_end(totals[:, side], penalties)[0] for side in (0, 1))
    mirrored = bool(plain - other > 0.12 * (unexplained.sum() + other))

    moments, passes, moving = np.full(len(take), np.nan), [], _moving_span(standard, scale)
    for path in _real_passes(trace(totals[:, int(mirrored)], penalties), costs[:, int(mirrored)], step):
        start, end = path[0, 0] * step, min((path[-1, 0] + 1) * step, len(take))
        course = _course(path, step, np.arange(start, end))
        if step > _COARSEST_FINAL_STEP:
            course = _refined(take[start:end], sides[mirrored], course, step, Penalties(penalties.warp))
        course = np.clip(_smoothed(course), 0, len(standard) - 1)
        first, last = _without_lingering(course, moving)
        moments[start + first : start + last] = course[first:last]
        passes.append((int(start + first), int(start + last)))
    return Alignment(moments, passes, mirrored)


def left_out(take: Poses, standard: Poses, alignment: Alignment) -> np.ndarray:
    """(standard frames,): true where it was not danced. Doing a repeated movement fewer times leaves nothing out."""
    spent = np.gradient(alignment.first_frames(len(standard))) if len(standard) > 1 else np.ones(1)
    missing = ~(spent > 0.22)
    if not take.confidence.any(axis=1).all():
        missing &= ~_while_unseen(take, alignment, len(standard))
    return _unlike_the_rest(standard, missing, ~missing)


def _while_unseen(take: Poses, alignment: Alignment, length: int) -> np.ndarray:
    """(standard frames,): what the dancer had time to do while the sensor had lost them."""
    unseen, moments = np.zeros(length, bool), interpolate_gaps(alignment.moments)
    for start, end in true_spans(~take.confidence.any(axis=1)):
        first = round(moments[max(start - 1, 0)]) if start else round(moments[end]) - end
        unseen[max(first, 0) : max(first + round(1.2 * (end - start)), 0)] = True
    return unseen


def out_of_order(standard: Poses, alignment: Alignment) -> np.ndarray:
    """(standard frames,): true where it was first danced only after a later part of the standard."""
    misplaced, danced = np.zeros((2, len(standard)), bool)
    for start, end in alignment.passes:
        first, last = alignment.moments[[start, end - 1]].round().astype(int)
        behind = np.zeros(len(standard), bool)
        behind[first : min(last + 1, len(danced) - danced[::-1].argmax() if danced.any() else 0)] = True
        misplaced |= _unlike_the_rest(standard, behind & ~danced, danced)
        danced[first : last + 1] = True
    return misplaced


def _unlike_the_rest(standard: Poses, stretches: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """Those of the marked frames that last a while, and do not repeat something in the `rest`."""
    if not stretches.any():
        return stretches
    stretches, others, scale = stretches.copy(), standard[rest], motion_scale(standard)
    for start, end in true_spans(stretches):
        for window in np.array_split(np.arange(start, end), max(1, (end - start) // _WINDOW)):
            stretches[window] = len(others) < 2 or _nearest(standard[window], others) > _SAME_AGAIN * scale
    for start, end in true_spans(stretches):
        stretches[start:end] = end - start >= min(_SHORTEST_PIECE, 0.3 * len(standard))
    return stretches


def _nearest(piece: Poses, among: Poses) -> float:
    return float(subsequence_dtw(cost_matrix(among, piece, 2), 0.0)[0].min())


def _real_passes(paths: list[np.ndarray], costs: np.ndarray, step: int) -> list[np.ndarray]:
    """Standing about or walking on can pass for a scrap of the dance; such scraps are waiting."""
    paths = sorted(paths, key=lambda path: -np.ptp(path[:, 1]))
    usual = costs[tuple(paths[0].T)].mean()
    kept: list[np.ndarray] = []
    covered = np.zeros(costs.shape[1], bool)
    for path in paths:
        long_enough = np.ptp(path[:, 1]) >= min(_SHORTEST_PIECE / step, 0.5 * costs.shape[1])
        is_new = covered[path[:, 1]].mean() < 0.5
        if not kept or (long_enough and (is_new or costs[tuple(path.T)].mean() < 2 * usual + 4)):
            kept.append(path)
            covered[path[:, 1]] = True
    return sorted(kept, key=lambda path: path[0, 0])


def _course(path: np.ndarray, step: int, frames: np.ndarray) -> np.ndarray:
    """The standard's frame at each of `frames`, from a path over blocks."""
    rows, places = np.unique(path[:, 0], return_inverse=True)
    columns = np.bincount(places, path[:, 1]) / np.bincount(places)
    # Each end runs out to its block's edge, so that a whole take reaches the whole standard.
    rows = np.r_[rows[0] - 0.5, rows, rows[-1] + 0.5]
    columns = np.r_[path[0, 1] - 0.5, columns, path[-1, 1] + 0.5]
    return np.interp((frames - (step - 1) / 2) / step, rows, columns) * step + (step - 1) / 2


def _refined(take: Poses, standard: Poses, course: np.ndarray, step: int, penalties: Penalties) -> np.ndarray:
    """Warps a chunk at a time along a coarse course, so that memory does not grow with the square of the length."""
    fine = course.copy()
    for start in range(0, len(take), _CHUNK):
        first, last = max(start - 4 * step, 0), min(start + _CHUNK + 4 * step, len(take))
        low, high = np.clip([round(course[first]), round(course[last - 1])], 0, len(standard) - 1)
        costs = cost_matrix(take[first:last], standard[low : high + 1], 2)
        (path,) = trace(accumulate(costs, penalties), penalties)
        frames = np.arange(start, min(start + _CHUNK, len(take)))
        fine[frames] = low + _course(path, 2, frames - first)
    return np.maximum.accumulate(fine)


def _smoothed(course: np.ndarray) -> np.ndarray:
    """A jagged path would hide faults by picking whichever frame fits best."""
    padded = np.pad(course, _SMOOTHING, mode="reflect", reflect_type="odd")
    return moving_mean(padded, _SMOOTHING)[_SMOOTHING:-_SMOOTHING]


def _moving_span(standard: Poses, scale: float) -> tuple[int, int]:
    """The frames at which the standard leaves its first pose, and settles into its last."""
    first, last = (apart_from(standard, frame) > _STILL * scale for frame in (0, -1))
    return int(first.argmax()), len(standard) - 1 - int(last[::-1].argmax())


def _without_lingering(course: np.ndarray, moving: tuple[int, int]) -> tuple[int, int]:
    """Time spent in the first or the last pose, beyond what the dancer's pace needs there, is waiting."""
    span = course[-1] - course[0]
    before, after = (min(max(edge, _EDGE), span / 3) for edge in (moving[0] - course[0], course[-1] - moving[1]))
    first, last = np.searchsorted(course, [course[0] + before, course[-1] - after])
    if span < 1 or last <= first:
        return 0, len(course)
    pace = 1.3 * (last - first) / (span - before - after)
    return int(max(first - before * pace - 2, 0)), int(min(last + after * pace + 2, len(course)))
