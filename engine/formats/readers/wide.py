"""Tables with all of a body's joints in one row."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ...motion.series import subsample
from ..candidate import Candidate
from ..parsing.headings import FEWEST_JOINTS, find_channels, parse_heading
from ..parsing.table import Table

_MOST_OTHER_COLUMNS = 14
_WIDEST_JOINT = 16
_MOST_SHIFT = 3


def headed_candidates(table: Table) -> Iterator[Candidate]:
    """Yield the columns that the header gives to named or numbered joints."""
    yield from _headed(table, 0)
    # A header that is a little too short or too long may be out at its start, as when R numbers the rows.
    filled = np.flatnonzero(np.isfinite(subsample(table.values, 50)).any(axis=0))
    shift = filled.max(initial=0) - max((column for column, text in enumerate(table.header) if text), default=0)
    if table.widths is not None and 0 < abs(shift) <= _MOST_SHIFT:
        header = (*(f"#{column}" for column in range(shift)), *table.header[max(-shift, 0) :])
        yield from _headed(replace(table, header=header), 0.1)


def _headed(table: Table, extra_penalty: float) -> Iterator[Candidate]:
    values = table.values
    if (lacking := len(table.header) - values.shape[1]) > 0:
        values = np.pad(values, ((0, 0), (0, lacking)), constant_values=np.nan)
    for channel in find_channels(table.header):
        if len(channel.joints) < FEWEST_JOINTS:
            continue
        used = set(np.concatenate([channel.columns, *channel.confidences], axis=None).tolist())
        metadata = table.metadata(column for column in range(table.values.shape[1]) if column not in used)
        names = tuple(map(str, channel.joints)) if isinstance(channel.joints[0], str) else None
        penalty = channel.penalty + extra_penalty
        yield Candidate(values, channel.columns, names, channel.confidences, metadata, penalty=penalty)


def unheaded_candidates(table: Table, sizes: Sequence[int], fills_row: bool) -> Iterator[Candidate]:
    """Yield every even spacing of a known number of joints that fills the row, or else that leaves much over."""
    values, width = table.values, table.values.shape[1]
    if table.widths is not None and len(table.header):
        # With a header that does not fit, a short row is one whose empty cells have closed up.
        values = np.where((table.widths == table.widths.max())[:, None], values, np.nan)
    named = tuple(dict.fromkeys(j for text in table.header if isinstance(j := parse_heading(text).joint, str)))
    varied = _coordinate_like(values)
    edges = [column for column in range(width) if min(column, width - column) <= _MOST_OTHER_COLUMNS]
    metadata = table.metadata(edges)
    for size in [len(named)] if len(named) >= FEWEST_JOINTS else sizes:
        names = named if len(named) == size else None
        for columns, stride, spare in _spacings(width, size, fills_row):
            if varied[columns[varied[columns].any(axis=(1, 2))]].sum(axis=(0, 1)).min() < 0.6 * size:
                continue
            offsets = [*range(columns.shape[2], stride), *range(-1, columns.shape[2] - stride - 1, -1)]
            beside = [columns[..., 0] + offset for offset in offsets]
            confidences = [each for each in beside if each.min() >= 0 and each.max() < width]
            used = range(columns.min(), columns.max() + 1)
            others = {name: metadata[name] for column, name in zip(edges, metadata, strict=False) if column not in used}
            penalty = 0.02 * min(spare, 30) + (0.5 if columns.shape[2] == 2 else 0)
            yield Candidate(values, columns, names, confidences, others, penalty=penalty)


def _coordinate_like(values: np.ndarray) -> np.ndarray:
    """Mark the columns that could be coordinates: not empty, and not just small whole numbers such as states."""
    sample = subsample(values, 200)
    return ((sample != np.round(sample)) & np.isfinite(sample) | (np.abs(sample) > 40)).any(axis=0)


def _spacings(width: int, size: int, fills_row: bool) -> Iterator[tuple[np.ndarray, int, int]]:
    """Yield the columns (bodies, joints, axes), the step from joint to joint, and how many columns are left over."""
    joints = np.arange(size)[:, None]
    if fills_row and size == 15 and width in (171, 172):
        # OpenNI as the Cornell recorder logs it: only the first 11 joints have a rotation matrix before them.
        yield (1 + 4 * joints + 10 * np.minimum(joints + 1, 11) + np.arange(3))[None], 4, 0
    for bodies in (1, 2, 6) if fills_row else (1,):
        for stride in range(2, _WIDEST_JOINT + 1) if fills_row else (3, 4, 7, 8):
            spare = width - bodies * size * stride
            if spare < 0 or fills_row != (spare <= _MOST_OTHER_COLUMNS):
                continue
            axes = np.arange(min(stride, 3))
            for padding in range(spare // bodies + 1 if bodies > 1 else 1):
                blocks = np.arange(bodies)[:, None, None] * (size * stride + padding)
                for start in range(min(spare - padding * (bodies - 1), _MOST_OTHER_COLUMNS) + stride - len(axes) + 1):
                    yield start + blocks + joints * stride + axes, stride, spare
                    if stride == 3 and bodies == 1 and fills_row:
                        yield start + blocks + joints + axes * size, 0, spare
