"""A comparison frame by frame, as a tidy table."""

import math

import numpy as np

from ..formats.sheet import spreadsheet_bytes
from ..motion.segments import SEGMENTS, segment_directions
from ..motion.take import Take
from ..motion.visibility import trusted_segments
from ..video.lifting.flat import with_depth
from .angles import ANGLES, joint_angle
from .result import Comparison
from .template import Template


def frame_table(take: Take, template: Template, comparison: Comparison, start: float = 0.0) -> bytes:
    """Return a CSV file with a row for each frame, and nothing in a cell that is not known.

    Times are seconds of the two recordings as they were given, so `start` is what was trimmed from the take.
    """
    take = with_depth(take)
    directions = np.where(trusted_segments(take)[..., None] > 0, segment_directions(take.positions), np.nan)
    columns = {"time": take.times + start, "standard_time": comparison.moments + template.origin}
    columns["lag"] = np.where(np.isnan(comparison.moments), np.nan, comparison.lags)
    columns |= {f"{joint}_angle": joint_angle(directions, joint) for joint in ANGLES}
    columns |= {f"{each.name}_deviation": degrees for each, degrees in zip(SEGMENTS, comparison.degrees.T, strict=True)}
    values = np.column_stack(list(columns.values())).round(4)
    rows = ([None if math.isnan(cell) else cell for cell in row] for row in values.tolist())
    return spreadsheet_bytes([list(columns), *rows])
