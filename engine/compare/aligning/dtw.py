"""Dynamic time warping (DTW) over a matrix of costs, with rows for the take and columns for the standard."""

from typing import NamedTuple

import numpy as np

_JUMP_ROWS = 3
"""Jumps are the costly step to work out, and need not be placed to the row."""


class Penalties(NamedTuple):
    """What each kind of step costs, in the costs' own unit."""

    warp: float
    """For each step that holds back or hurries."""
    wait: float = np.inf
    """For each row before or after the dance."""
    jump: float = np.inf
    """For going on from somewhere else in the standard."""
    skip: float = 0.0
    """For each column that a jump passes over."""
    repeat: float = np.inf
    """For starting again after the end."""


def accumulate(costs: np.ndarray, penalties: Penalties) -> np.ndarray:
    """Return the cost of the cheapest path to each cell of (rows, ..., columns). Middle axes are done at once."""
    warp, wait, jump, skip, repeat = penalties
    ramp = skip * np.arange(costs.shape[-1])
    entry = np.r_[0, jump + ramp[1:]]
    along = np.cumsum(np.add(costs, warp, dtype=float), axis=-1)
    totals = costs - along
    above = np.full(costs.shape[1:], np.inf)
    for row in range(len(costs)):
        best = np.minimum(above + warp, entry + (wait * row if row else 0))
        np.minimum(best[..., 1:], above[..., :-1], out=best[..., 1:])
        np.minimum(best[..., 0], above[..., -1] + repeat, out=best[..., 0])
        if jump < np.inf and row % _JUMP_ROWS == 0:
            forward = np.minimum.accumulate(above - ramp, axis=-1) + ramp
            backward = np.minimum.accumulate(above[..., ::-1], axis=-1)[..., ::-1]
            np.minimum(best, np.minimum(forward, backward) + jump, out=best)
        # A running minimum finds the best run of sideways steps to every column at once.
        above = totals[row]
        above += best
        np.minimum.accumulate(above, axis=-1, out=above)
        above += along[row]
    return totals


def cheapest_end(totals: np.ndarray, penalties: Penalties) -> tuple[float, int, int]:
    """Return the whole cost of the best path, and its last row and column."""
    rows, columns = totals.shape
    leaving = np.r_[penalties.jump + penalties.skip * np.arange(columns - 1, 0, -1), 0]
    waiting = np.r_[penalties.wait * np.arange(rows - 1, 0, -1), 0]
    last_columns = (totals + leaving).argmin(axis=1)
    whole = totals[np.arange(rows), last_columns] + leaving[last_columns] + waiting
    row = int(whole.argmin())
    return float(whole[row]), row, int(last_columns[row])


def trace(totals: np.ndarray, penalties: Penalties) -> list[np.ndarray]:
    """Trace the best path back through the accumulated costs, as unbroken runs of (row, column) cells."""
    warp, wait, jump, skip, repeat = penalties
    columns = np.arange(totals.shape[1])
    _, row, column = cheapest_end(totals, penalties)
    paths: list[list[tuple[int, int]]] = [[]]
    while row >= 0:
        paths[-1].append((row, column))
        waited = wait * row if row else 0
        steps = [(waited + (jump + skip * column if column else 0), -1, 0, False)]
        if column:
            steps.append((totals[row, column - 1] + warp, row, column - 1, False))
        if row:
            above = totals[row - 1]
            steps.append((above[column] + warp, row - 1, column, False))
            if column:
                steps.append((above[column - 1], row - 1, column - 1, False))
            else:
                steps.append((above[-1] + repeat, row - 1, len(columns) - 1, True))
            if row % _JUMP_ROWS == 0 and above.min() + jump < min(steps)[0]:
                jumps = above + jump + skip * np.maximum(column - columns, 0)
                steps.append((jumps.min(), row - 1, int(jumps.argmin()), True))
        _, row, column, broken = min(steps)
        if broken:
            paths.append([])
    return [np.array(path[::-1]) for path in reversed(paths)]


def subsequence_dtw(costs: np.ndarray, warp: float) -> tuple[np.ndarray, np.ndarray]:
    """Return for each row the mean cost of dancing the whole standard so as to end there, and where that began."""
    rows = len(costs)
    totals, starts = costs[:, 0].astype(float), np.arange(rows)
    for column in np.ascontiguousarray(costs.T[1:]):
        best, began = totals + warp, starts.copy()
        for stride, penalty in ((1, 0.0), (2, warp)):
            advanced = totals[:-stride] + penalty
            better = advanced < best[stride:]
            np.copyto(best[stride:], advanced, where=better)
            np.copyto(began[stride:], starts[:-stride], where=better)
        totals, starts = best + column, began
    return totals / costs.shape[1], starts
