"""Tells rows that have lost or gained cells from rows that are only shorter or longer than the rest."""

import numpy as np

from ...motion.series import nan_to_zero

_SMALLEST_BODY = 30
"""Cells. A row may be longer or shorter by this much because somebody has come or gone."""
_COMPARED_CELLS = 12


def usual_width(widths: np.ndarray, headings: int) -> int:
    """Return how many cells a whole row has: one for each heading, unless few rows do."""
    return headings if (widths == headings).mean() >= 0.2 else int(np.bincount(widths).argmax())


def ragged_rows(values: np.ndarray, widths: np.ndarray, headings: int) -> np.ndarray:
    """Mark the rows whose numbers have slid into other columns, and those whose length nothing explains.

    A row may leave out empty cells at its end, or add another person's, if it does so often or for a stretch.
    """
    usual, finite = usual_width(widths, headings), np.isfinite(values)
    filled, ends = finite.any(axis=1), finite[:, ::-1].argmax(axis=1)
    whole = np.flatnonzero((widths == usual) & filled)
    if not len(whole):
        return np.zeros(len(widths), bool)
    # Words before the first frame or after the last are a title or a footer.
    inside = np.logical_or.accumulate(filled) & np.logical_or.accumulate(filled[::-1])[::-1]
    odd = (widths != usual) & (widths != headings) & inside & (~filled | (ends != np.median(ends[whole])))
    runs = np.cumsum(np.diff(widths, prepend=0) != 0)
    lengths, rare = np.bincount(runs)[runs], np.bincount(widths)[widths] <= 0.1 * len(widths)
    near = np.abs(widths - usual) < _SMALLEST_BODY
    overlong = (widths > usual) & (lengths <= 2) & (rare | near | (usual == headings))
    ragged = odd & (overlong | (rare & (lengths == 1)))
    unsure = np.flatnonzero(odd & near & ~ragged)
    ragged[unsure] = _have_slid(values, unsure, widths[unsure], whole, usual)
    return ragged


def _have_slid(values: np.ndarray, rows: np.ndarray, widths: np.ndarray, whole: np.ndarray, usual: int) -> np.ndarray:
    """Tell which `rows` end as the nearest `whole` row ends, and not as it goes on in the same columns."""
    nearest = whole[np.searchsorted((whole[1:] + whole[:-1]) / 2, rows)][:, None]
    shifts = (widths - usual)[:, None]
    columns = np.maximum(widths[:, None] - 1 - np.arange(_COMPARED_CELLS), np.maximum(shifts, 0))
    cells = values[rows[:, None], columns]
    in_place, slid = np.abs(cells - values[nearest, columns]), np.abs(cells - values[nearest, columns - shifts])
    return nan_to_zero(in_place / 2 - slid).sum(axis=1) > 0
