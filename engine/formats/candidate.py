"""What every reader makes: one way of finding bodies in a file's numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..errors import Refusal

MAX_CELLS = 80_000_000
OUR_FORMAT = "choreoscope_format"
NOBODY = "nobody is tracked in it. Check that the sensor sees the whole dancer, and record again."
Facts = Mapping[str, np.ndarray]


class Unreadable(Refusal):
    """A refusal that does not name its file yet. Whoever opened the file adds that, with `about`."""


def require_room(cells: int) -> None:
    if cells > MAX_CELLS:
        raise Unreadable(f"it holds more than the limit of {MAX_CELLS // 10**6} million values. Split it into parts.")


@dataclass(frozen=True, eq=False)
class Reading:
    """A file has many possible readings, so each only points into numbers that they share."""

    kind: str
    values: np.ndarray
    """(rows, columns), with all of a body's joints in one row."""
    columns: np.ndarray
    """(bodies in a row, slots, 2 or 3): where each coordinate is."""
    names: tuple[str, ...] | None = None
    """The file's own name for each slot."""
    ratings: Sequence[np.ndarray] = ()
    """Columns (bodies, slots) that may say how well each joint was tracked, the likeliest first."""
    facts: Facts = field(default_factory=dict)
    """The other numbers of each row by name, such as its time. A name with # in it is ours, not the file's."""
    frames: np.ndarray | None = None
    """The frame of each row, where the layout shows it."""
    doubt: float = 0.0
    """Counts against a reading that the file gives less reason for."""
    rigged: bool = False
    """The joints come from a rig, so a position of zero is a place and not a loss."""
    notes: tuple[str, ...] = ()

    @property
    def ours(self) -> bool:
        """Whether Choreoscope wrote the file."""
        return OUR_FORMAT in self.facts and self.names is not None

    def points(self, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
        """(sightings, slots, 2 or 3), NaN where a joint was not seen. A sighting is one body in one frame."""
        points = self.values[rows].take(self.columns.ravel(), axis=1).reshape(-1, *self.columns.shape[1:])
        x, y, z = points[..., 0], points[..., 1], points[..., -1]
        lost = ~(np.abs(x) + np.abs(y) + np.abs(z) < 1e7)
        if not self.rigged:
            lost |= (x == y) & (y == z) & ((x == 0) | (x == -1) | (np.abs(x) >= 999))
        points[lost] = np.nan
        return points
