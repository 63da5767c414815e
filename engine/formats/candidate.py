"""What every reader makes: candidates, each of which is one way of finding bodies in a file's numbers."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from ..errors import Refusal
from ..messages import Message

MAX_CELLS = 80_000_000
NATIVE_VERSION = "choreoscope_format"
FLOOR_COLUMNS = ("floor_x", "floor_y", "floor_z", "floor_w")
"""The metadata that hold a Kinect's floor plane: its normal, and the sensor's height above it in metres."""
NOBODY_TRACKED = Message("nobody is tracked in it. Check that the sensor sees the whole dancer, and record again.")
Metadata = Mapping[str, np.ndarray]
"""Columns that are not coordinates, by their headings."""


class Unreadable(Refusal):
    """A refusal that does not name its file yet. Whoever opened the file adds that, with `naming_file`."""


@contextmanager
def naming_file(name: str) -> Iterator[None]:
    """Open every `Unreadable` from the block with the file's name."""
    try:
        yield
    except Unreadable as refusal:
        raise refusal.about(name) from refusal


def require_cell_limit(cells: float) -> None:
    """Refuse more numbers than are safe to hold in memory."""
    if cells > MAX_CELLS:
        raise Unreadable(
            "it holds more than the limit of {limit} million values. Split it into parts.", limit=MAX_CELLS // 10**6
        )


@dataclass(frozen=True, eq=False)
class Candidate:
    """One interpretation of a file's numbers. A file has many, so each only indexes numbers that they share."""

    values: np.ndarray
    """(rows, columns), with all of a body's joints in one row."""
    columns: np.ndarray
    """(bodies in a row, slots, 2 or 3): where each coordinate is."""
    names: tuple[str, ...] | None = None
    """The file's own name for each slot."""
    confidences: Sequence[np.ndarray] = ()
    """Columns (bodies, slots) that may say how well each joint was tracked, the likeliest first."""
    metadata: Metadata = field(default_factory=dict)
    """The other numbers of each row by name, such as its time. A name with # in it is ours, not the file's."""
    frames: np.ndarray | None = None
    """The frame of each row, where the layout shows it."""
    penalty: float = 0.0
    """Counts against a candidate that the file gives less reason for."""
    rigged: bool = False
    """The joints come from a rig, or their losses are marked otherwise, so a position of zero is a place."""
    calibrated: bool = False
    """The format is motion capture's, whose axes are set square to the floor."""
    kind: str = ""
    """The kind of file, for people to read."""
    notes: tuple[str, ...] = ()

    @property
    def is_native(self) -> bool:
        """Whether Choreoscope wrote the file."""
        return NATIVE_VERSION in self.metadata and self.names is not None

    def points(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Return (detections, slots, 2 or 3), with NaN where untracked. A detection is one body in one frame."""
        points = self.values[rows].take(self.columns.ravel(), axis=1).reshape(-1, *self.columns.shape[1:])
        x, y, z = points[..., 0], points[..., 1], points[..., -1]
        lost = ~(np.abs(x) + np.abs(y) + np.abs(z) < 1e7)
        if not self.rigged:
            lost |= (x == y) & (y == z) & ((x == 0) | (x == -1) | (np.abs(x) >= 999))
        points[lost] = np.nan
        return points
