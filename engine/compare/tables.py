"""A comparison frame by frame, as a tidy table."""

import math
from pathlib import Path

import numpy as np

from ..errors import Refusal
from ..formats.sheet import spreadsheet_bytes
from ..motion.segments import SEGMENTS, segment_directions
from ..motion.take import Take
from ..motion.visibility import trusted_segments
from ..storage import write_atomically
from .angles import ANGLES, joint_angle
from .result import Comparison
from .template import Template

_OPENING = "time,standard_time,lag,".encode("utf-8-sig")


def write_frame_table(path: Path, take: Take, template: Template, comparison: Comparison, start: float = 0.0) -> None:
    """Write a row for each frame, with nothing in a cell that is not known. Only an earlier table is ever replaced.

    Times are seconds of the two recordings as they were given, so `start` is what was trimmed from the take.
    """
    if path.exists():
        with path.open("rb") as file:
            if file.read(len(_OPENING)) != _OPENING:
                raise Refusal(
                    "{file}: this is not a Choreoscope table, and would be lost. Choose another folder.", file=path
                )
    directions = np.where(trusted_segments(take)[..., None] > 0, segment_directions(take.positions), np.nan)
    columns = {"time": take.times + start, "standard_time": comparison.moments + template.origin}
    columns["lag"] = np.where(np.isnan(comparison.moments), np.nan, comparison.lags)
    columns |= {f"{joint}_angle": joint_angle(directions, joint) for joint in ANGLES}
    columns |= {f"{each.name}_deviation": degrees for each, degrees in zip(SEGMENTS, comparison.degrees.T, strict=True)}
    values = np.column_stack(list(columns.values())).round(4)
    rows = ([None if math.isnan(cell) else cell for cell in row] for row in values.tolist())
    write_atomically(path, spreadsheet_bytes([list(columns), *rows]))
