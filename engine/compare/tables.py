"""What is known of a take frame by frame, as the columns of a tidy table."""

import math
from collections.abc import Mapping

import numpy as np

from ..formats.sheet import spreadsheet_bytes
from ..motion.segments import SEGMENTS, segment_directions
from ..motion.take import Take
from ..motion.visibility import trusted_segments
from ..video.lifting.flat import with_depth
from .angles import ANGLES, joint_angle
from .result import Comparison

Columns = Mapping[str, np.ndarray]
"""A value for each frame, by heading. NaN where it is not known."""


def comparison_columns(comparison: Comparison, standard_start: float) -> dict[str, np.ndarray]:
    """Return where each frame is in the standard's recording, its lag, and each segment's deviation."""
    lags = np.where(np.isnan(comparison.moments), np.nan, comparison.lags)
    timing = {"standard_time": comparison.moments + standard_start, "lag": lags}
    return timing | segment_columns(comparison.degrees, "deviation")


def segment_columns(values: np.ndarray, measure: str) -> dict[str, np.ndarray]:
    """Head (frames, segments) as in left_thigh_attention."""
    return {f"{segment.name}_{measure}": column for segment, column in zip(SEGMENTS, values.T, strict=True)}


def frame_table(take: Take, results: Columns, start: float = 0.0) -> bytes:
    """Return a CSV file with each frame's time, joint angles and `results`, and nothing in a cell that is not known.

    Times are seconds of the recording as it was given, so `start` is what was trimmed from the take.
    """
    take = with_depth(take)
    directions = np.where(trusted_segments(take)[..., None] > 0, segment_directions(take.positions), np.nan)
    angles = {f"{joint}_angle": joint_angle(directions, joint) for joint in ANGLES}
    columns = {"time": take.times + start, **angles, **results}
    values = np.column_stack(list(columns.values())).round(4)
    rows = ([None if math.isnan(cell) else cell for cell in row] for row in values.tolist())
    return spreadsheet_bytes([list(columns), *rows])
