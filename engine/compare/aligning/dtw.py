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
    """Return the cost of the cheapest path to each cell of (rows, columns)."""
    warp, wait, jump, skip, repeat = penalties
    ramp = (skip * np.arange(costs.shape[1])).astype(costs.dtype)
    entry = np.where(np.arange(len(ramp)) > 0, jump + ramp, 0).astype(costs.dtype)
    along = np.cumsum(costs + warp, axis=1, dtype=costs.dtype)
    totals = costs - along
    # The loop's time goes on calls and not on arithmetic, so its arrays and views are made once.
    above, best = np.full((2, len(ramp)), np.inf, costs.dtype)
    diagonal, running_minimum = best[1:], np.fmin.accumulate
    for row, (own, sideways) in enumerate(zip(totals, along, strict=True)):
        np.add(above, warp, out=best)
        np.minimum(diagonal, above[:-1], out=diagonal)
        np.minimum(best, entry + (wait * row if row else 0), out=best)
        best[0] = min(best.item(0), above.item(-1) + repeat)
        if jump < np.inf and row % _JUMP_ROWS == 0:
            jumps = np.minimum(running_minimum(above - ramp) + ramp, running_minimum(above[::-1])[::-1])
            np.minimum(best, jumps + jump, out=best)
        # A running minimum finds the best run of sideways steps to every column at once.
        best += own
        above = np.add(running_minimum(best), sideways, out=own)
    return totals


def least_cost(costs: np.ndarray, penalties: Penalties) -> float:
    """Return a cost that no path can be under, since each row is either danced or waited through."""
    return float(np.minimum(costs.min(axis=1), penalties.wait).sum())


def cheapest_end(totals: np.ndarray, penalties: Penalties) -> tuple[float, int, int]:
    """Return the whole cost of the best path, and its last row and column."""
    rows, columns = totals.shape
    leaving = np.r_[penalties.jump + penalties.skip * np.arange(columns - 1, 0, -1), 0]
    waiting = np.r_[penalties.wait * np.arange(rows - 1, 0, -1), 0]
    last_columns = (totals + leaving.astype(totals.dtype)).argmin(axis=1)
    whole = totals[np.arange(rows), last_columns] + leaving[last_columns] + waiting
    row = int(whole.argmin())
    return float(whole[row]), row, int(last_columns[row])


def trace(totals: np.ndarray, penalties: Penalties) -> list[np.ndarray]:
    """Trace the best path back through the accumulated costs, as unbroken runs of (row, column) cells."""
    warp, wait, jump, skip, repeat = penalties
    columns, total, lowest = np.arange(totals.shape[1]), totals.item, totals.min(axis=1).tolist()
    _, row, column = cheapest_end(totals, penalties)
    paths: list[list[tuple[int, int]]] = [[]]
    while row >= 0:
        paths[-1].append((row, column))
        waited = wait * row if row else 0
        steps = [(waited + (jump + skip * column if column else 0), -1, 0, False)]
        if column:
            steps.append((total(row, column - 1) + warp, row, column - 1, False))
        if row:
            steps.append((total(row - 1, column) + warp, row - 1, column, False))
            if column:
                steps.append((total(row - 1, column - 1), row - 1, column - 1, False))
            else:
                steps.append((total(row - 1, -1) + repeat, row - 1, len(columns) - 1, True))
            if row % _JUMP_ROWS == 0 and lowest[row - 1] + jump < min(steps)[0]:
                jumps = totals[row - 1] + jump + skip * np.maximum(column - columns, 0)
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
