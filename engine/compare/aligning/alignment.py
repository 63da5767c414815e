"""Aligns a take to a standard: at a steady tempo where that fits, and otherwise by dynamic time warping (DTW)."""

from dataclasses import dataclass

import numpy as np

from ...motion.series import interpolate_at, moving_mean, true_spans
from ..poses import RATE, Poses, remembered
from .costs import Features, cost_matrix, costs_between, count_swings, feature_costs, motion_features, motion_scale
from .dtw import Penalties, accumulate, cheapest_end, least_cost, trace
from .steady import band_columns, matching_span, moving_span, steady_path

_QUICK_SIDE, _LARGEST_SIDE = 450, 1200
_COARSEST_FINAL_STEP = 4
_CHUNK = 450
_SMOOTHING = 3
_EDGE = 8
# DTW penalties, as shares of `motion_scale`: for each frame, and for the last two in seconds of such frames.
WARP, _WAIT, _SKIP = 0.12, 0.4, 0.15
_JUMP, _REPEAT = 0.7, 0.1
_STILL_COST = 0.2
_MIRROR_GAIN = 0.12
"""The share of its own cost by which the mirror image must fit better."""
_STEADY_PACES = (0.5, 2.0)
ONE_GESTURE = 8
"""A single gesture has no beat to hold. This is the least path that does, as a multiple of `motion_scale`."""
_STEADY_COST, _STEADY_COST_IF_SLOW, _SLOW_SWINGS = 1.35, 1.2, 1.0
"""How much worse than free DTW a steady tempo may fit, and still be preferred. Movement with fewer swings a second
than the last is too slow to be on a beat."""
_STEADY_COST_AT_OWN_PACE = 1.1
"""The same in a drill. Its repetitions drift, and a steady tempo would turn the drift into faults of shape."""
SHORTEST_PIECE = 0.6 * RATE


@dataclass(frozen=True, eq=False)
class Alignment:
    """Maps a take's frames to the standard's, both at `RATE`."""

    moments: np.ndarray
    """(take frames,): the standard's fractional frame number, or NaN while the dancer waits."""
    passes: list[tuple[int, int]]
    """The take's unbroken runs through the standard, as first and exclusive last frames."""
    mirrored: bool
    """The take follows the standard's mirror image."""

    def frame_weights(self) -> np.ndarray:
        """Say how much each of the take's frames counts. Holding still or rushing past a hard part gains nothing."""
        weights = np.zeros(len(self.moments))
        for start, end in self.passes:
            weights[start:end] = np.clip(np.gradient(self.moments[start:end]), 0.2, 4) if end - start > 1 else 1
        return weights

    def within(self, first: int, last: int) -> "Alignment":
        """Count as waiting whatever lies outside some of the standard's frames, unless that is everything."""
        return self._only((self.moments >= first) & (self.moments < last))

    def without(self, frames: np.ndarray) -> "Alignment":
        """Count as waiting whatever dances the standard's frames that are true in a mask, unless that is everything."""
        marked = frames[np.nan_to_num(self.moments).round().astype(int)]
        return self._only(np.isfinite(self.moments) & ~marked) if frames.any() else self

    def _only(self, kept: np.ndarray) -> "Alignment":
        passes = [(start + a, start + b) for start, end in self.passes for a, b in true_spans(kept[start:end])]
        return Alignment(np.where(kept, self.moments, np.nan), passes, self.mirrored) if kept.sum() > _EDGE else self

    def take_frames(self, length: int) -> np.ndarray:
        """Return the take's fractional frame at each of the standard's, from its longest pass there; else NaN."""
        frames = np.full(length, np.nan)
        for start, end in sorted(self.passes, key=lambda span: np.ptp(self.moments[slice(*span)])):
            moments = self.moments[start:end]
            covered = np.arange(round(moments[0]), round(moments[-1]) + 1)
            frames[covered] = np.interp(covered, moments, np.arange(start, end))
        return frames


_mirror_image = remembered(Poses.mirrored)


def block_size(rows: int, columns: int) -> int:
    """Choose how many frames to average together, so that a cost matrix never outgrows a fixed size."""
    side = np.sqrt(rows * columns)
    return int(max(min(np.ceil(side / _QUICK_SIDE), _COARSEST_FINAL_STEP), np.ceil(side / _LARGEST_SIDE)))


def align(take: Poses, standard: Poses, may_mirror: bool = True, keeps_time: bool = True) -> Alignment:
    """Align a take, allowing for waiting, repeats, parts left out, and dancing with the other side.

    Where the standard `keeps_time`, a steady tempo is preferred. Elsewhere it must fit nearly as well as any warping.
    """
    step, scale = block_size(len(take), len(standard)), motion_scale(standard)
    sides, spans = [standard, _mirror_image(standard)], (moving_span(take), moving_span(standard))
    pace = max(np.ptp(spans[0]), 1) / max(np.ptp(spans[1]), 1)
    may_be_steady = _STEADY_PACES[0] < pace < _STEADY_PACES[1] and step <= _COARSEST_FINAL_STEP
    may_be_steady = may_be_steady and (swings := count_swings(standard)) > ONE_GESTURE
    features = motion_features(take, sides, step, pace if may_be_steady else 1)
    costs = [feature_costs(*pair) for pair in features]
    one_second = scale * RATE / step
    penalties = Penalties(WARP * scale, _WAIT * scale, _JUMP * one_second, _SKIP * scale, _REPEAT * one_second)
    mirrored, totals = _choose_side(costs, penalties, may_mirror)
    paths = _drop_spurious_paths(trace(totals, penalties), costs[mirrored], step)

    if may_be_steady:
        # A step that alternates its sides is its own mirror image half a bar later, so its own side is tried first.
        slack = _STEADY_COST if swings > _SLOW_SWINGS * len(standard) / RATE else _STEADY_COST_IF_SLOW
        slack = slack if keeps_time else _STEADY_COST_AT_OWN_PACE
        tracked = features[0][0].weights.any(axis=1)
        most = slack * _mean_cost(costs[mirrored], np.concatenate(paths), tracked)
        for side in range(1 + mirrored):
            ends = matching_span(costs[side], tracked, spans, step), spans[1]
            moments = _steady_moments(*features[side], costs[side], ends, step, len(take), most)
            if moments is not None:
                danced = np.flatnonzero((moments > -1) & (moments < len(standard)))
                moments = np.where(
                    (moments > -1) & (moments < len(standard)), moments.clip(0, len(standard) - 1), np.nan
                )
                return Alignment(moments, [(int(danced[0]), int(danced[-1]) + 1)], bool(side))

    moments, passes, moving = np.full(len(take), np.nan), [], _active_span(standard)
    for path in paths:
        start, end = path[0, 0] * step, min((path[-1, 0] + 1) * step, len(take))
        estimate = _path_moments(path, step, np.arange(start, end))
        if step > _COARSEST_FINAL_STEP:
            estimate = _refine(take[start:end], sides[mirrored], estimate, step, Penalties(penalties.warp))
        estimate = np.clip(_smooth(estimate), 0, len(standard) - 1)
        first, last = _trim_waiting(estimate, moving)
        moments[start + first : start + last] = estimate[first:last]
        passes.append((int(start + first), int(start + last)))
    return Alignment(moments, passes, mirrored)


def _choose_side(costs: list[np.ndarray], penalties: Penalties, may_mirror: bool) -> tuple[bool, np.ndarray]:
    """Say whether the second of two sides' costs fits clearly better, and return that side's accumulated costs."""
    # What no moment of either side explains is the dancer's own difference, and says nothing about time.
    unexplained = np.minimum(*(each.min(axis=1, keepdims=True) for each in costs))
    same = accumulate(costs[0] - unexplained, penalties)
    to_beat = (cheapest_end(same, penalties)[0] - _MIRROR_GAIN * unexplained.sum()) / (1 + _MIRROR_GAIN)
    if may_mirror and least_cost(other_costs := costs[1] - unexplained, penalties) < to_beat:
        other = accumulate(other_costs, penalties)
        if cheapest_end(other, penalties)[0] < to_beat:
            return True, other
    return False, same


def _steady_moments(
    take: Features,
    standard: Features,
    costs: np.ndarray,
    spans: tuple[tuple[int, int], ...],
    step: int,
    length: int,
    most: float,
) -> np.ndarray | None:
    """Return the standard's frame at each of the take's along a steady path, if its mean cost is under `most`."""
    (start, end), (first, last) = spans
    slope, middle = (last - first) / max(end - start, 1), (step - 1) / 2
    rows = np.arange(max(start, 0) // step, min(end, length - 1) // step + 1)
    line = (first + (rows * step + middle - start) * slope - middle) / step
    band, tracked = band_columns(line, step, costs.shape[1]), take.weights.any(axis=1)
    cheapest = band[np.arange(len(rows)), costs[rows[:, None], band].argmin(axis=1)]
    if _mean_cost(costs, np.c_[rows, cheapest], tracked) >= most:  # No path near the line can do.
        return None
    columns = steady_path(take, standard, rows, line, step)
    if _mean_cost(costs, np.c_[rows, columns.round().astype(int)], tracked) >= most:
        return None
    frames = np.arange(length)
    shifts = interpolate_at((columns - line) * step, (frames - middle) / step - rows[0])
    return np.maximum.accumulate(first + (frames - start) * slope + shifts)


def _mean_cost(costs: np.ndarray, cells: np.ndarray, tracked: np.ndarray) -> float:
    """Average a path's costs over the `tracked` rows that it passes, each counting once. The others fit anything."""
    rows = cells[:, 0]
    return float(np.average(costs[tuple(cells.T)], weights=(tracked[rows] + 1e-6) / np.bincount(rows)[rows]))


def _drop_spurious_paths(paths: list[np.ndarray], costs: np.ndarray, step: int) -> list[np.ndarray]:
    """Keep the real passes. Standing about or walking on can match a scrap of the dance, and is waiting."""
    paths = sorted(paths, key=lambda path: -np.ptp(path[:, 1]))
    usual_cost = costs[tuple(paths[0].T)].mean()
    kept: list[np.ndarray] = []
    covered = np.zeros(costs.shape[1], bool)
    for path in paths:
        long_enough = np.ptp(path[:, 1]) >= min(SHORTEST_PIECE / step, 0.5 * costs.shape[1])
        is_new = covered[path[:, 1]].mean() < 0.5
        if not kept or (long_enough and (is_new or costs[tuple(path.T)].mean() < 2 * usual_cost + 4)):
            kept.append(path)
            covered[path[:, 1]] = True
    return sorted(kept, key=lambda path: path[0, 0])


def _path_moments(path: np.ndarray, step: int, frames: np.ndarray) -> np.ndarray:
    """Return the standard's frame at each of `frames`, from a DTW path over blocks."""
    rows, places = np.unique(path[:, 0], return_inverse=True)
    columns = np.bincount(places, path[:, 1]) / np.bincount(places)
    # Each end runs out to its block's edge, so that a whole take reaches the whole standard.
    rows = np.r_[rows[0] - 0.5, rows, rows[-1] + 0.5]
    columns = np.r_[path[0, 1] - 0.5, columns, path[-1, 1] + 0.5]
    return np.interp((frames - (step - 1) / 2) / step, rows, columns) * step + (step - 1) / 2


def _refine(take: Poses, standard: Poses, estimate: np.ndarray, step: int, penalties: Penalties) -> np.ndarray:
    """Run DTW a chunk at a time along a coarse estimate, so that memory does not grow with the length squared."""
    fine = estimate.copy()
    for start in range(0, len(take), _CHUNK):
        first, last = max(start - 4 * step, 0), min(start + _CHUNK + 4 * step, len(take))
        low, high = np.clip([round(estimate[first]), round(estimate[last - 1])], 0, len(standard) - 1)
        costs = cost_matrix(take[first:last], standard[low : high + 1], 2)
        (path,) = trace(accumulate(costs, penalties), penalties)
        frames = np.arange(start, min(start + _CHUNK, len(take)))
        fine[frames] = low + _path_moments(path, 2, frames - first)
    return np.maximum.accumulate(fine)


def _smooth(estimate: np.ndarray) -> np.ndarray:
    """Smooth a path, since a jagged one would hide faults by picking whichever frame fits best."""
    padded = np.pad(estimate, _SMOOTHING, mode="reflect", reflect_type="odd")
    return moving_mean(padded, _SMOOTHING)[_SMOOTHING:-_SMOOTHING]


@remembered
def _active_span(standard: Poses) -> tuple[int, int]:
    """Find the frames at which the standard leaves its first pose, and settles into its last."""
    still = _STILL_COST * motion_scale(standard)
    first, last = (costs_between(standard, standard[[frame]]) > still for frame in (0, -1))
    return int(first.argmax()), len(standard) - 1 - int(last[::-1].argmax())


def _trim_waiting(estimate: np.ndarray, moving: tuple[int, int]) -> tuple[int, int]:
    """Find the frames to keep. Time in the first or last pose, beyond what the dancer's pace needs, is waiting."""
    span = estimate[-1] - estimate[0]
    before, after = (min(max(edge, _EDGE), span / 3) for edge in (moving[0] - estimate[0], estimate[-1] - moving[1]))
    first, last = np.searchsorted(estimate, [estimate[0] + before, estimate[-1] - after])
    if span < 1 or last <= first:
        return 0, len(estimate)
    pace = 1.3 * (last - first) / (span - before - after)
    return int(max(first - before * pace - 2, 0)), int(min(last + after * pace + 2, len(estimate)))
