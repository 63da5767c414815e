"""The frames of bodies that a sensor gives the recorder, in the Kinect v2's own space and codes."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

TICKS_PER_SECOND = 10_000_000
LOST, INFERRED, TRACKED = range(3)
EDGE_RIGHT, EDGE_LEFT, EDGE_TOP, EDGE_BOTTOM = 1, 2, 4, 8


def swap_axes(points: np.ndarray) -> np.ndarray:
    """Convert points from the sensor's axes (Y up, Z away from it) to a take's, or back."""
    return points[..., [0, 2, 1]] * (-1, 1, 1)


@dataclass(frozen=True, eq=False)
class Body:
    """One person in one frame."""

    tracking_id: int
    positions: np.ndarray
    """(joints, 3) metres from the sensor, in the order of `JOINTS`."""
    states: np.ndarray
    """(joints,): `LOST`, `INFERRED` or `TRACKED`."""
    hands: tuple[int, int] = (0, 0)
    """Left, then right: 0 unknown, 1 not tracked, 2 open, 3 closed, 4 pointing."""
    clipped: int = 0
    """The sum of the view's edges that cut the body off."""


@dataclass(frozen=True, eq=False)
class Frame:
    """Everybody whom the sensor tracked at one time."""

    ticks: int
    """The time on the sensor's clock."""
    arrived: float
    """The time on the computer's clock, `time.time`, which Blender and its worker share."""
    bodies: tuple[Body, ...]
    floor: tuple[float, ...]
    """The floor's normal and the sensor's height above it; all 0 while the sensor cannot see the floor."""
    silent: bool = False
    """Whether this only marks the time while the sensor sends nothing, as when it reconnects."""


class Sensor(Protocol):
    """A source of frames. They wait in it until they are read, so a slow reader loses none."""

    replayed: bool

    def read(self) -> list[Frame]:
        """Wait for a frame, and return all since the last call; none at the end. Refuses once the sensor is lost."""

    def cue(self, start: float) -> None:
        """Tell the sensor when the take will begin, on the computer's clock."""

    def close(self) -> None:
        """Release the sensor."""
