"""The frames that any sensor gives the recorder. Axes are a take's, from the sensor: Y is ahead of it, and Z up."""

from dataclasses import dataclass, field
from enum import IntFlag
from typing import TYPE_CHECKING, Protocol

import numpy as np

if TYPE_CHECKING:
    from av import VideoFrame

TICKS_PER_SECOND = 10_000_000


class Edge(IntFlag):
    """The edges of a sensor's view, numbered as a recorded file has them."""

    NONE, RIGHT, LEFT, TOP, BOTTOM = 0, 1, 2, 4, 8


@dataclass(frozen=True, eq=False)
class Body:
    """One person in one frame."""

    tracking_id: int
    positions: np.ndarray
    """(joints, 3) metres, in the order of `JOINTS`. Anything at all where the confidence is 0."""
    confidence: np.ndarray
    """(joints,), as in a `Take`."""
    hands: tuple[int, int] = (0, 0)
    """Left, then right, as a recorded file has them: 0 unknown, 1 not tracked, 2 open, 3 closed, 4 pointing."""
    clipped: Edge = Edge.NONE
    """The edges that cut the body off."""
    hindsight: tuple["Body", ...] = ()
    """The poses just before this one, 30 to a second, from a sensor that knows them better now than it did then."""


@dataclass(frozen=True, eq=False)
class Frame:
    """Everybody whom the sensor tracked at one time."""

    ticks: int
    """The time on the sensor's clock."""
    arrived: float
    """The time on the computer's clock, `time.time`, which Blender and its worker share."""
    bodies: tuple[Body, ...] = ()
    up: np.ndarray = field(default_factory=lambda: np.zeros(3))
    """The floor's normal; all 0 while it is not known."""
    height: float = 0.0
    """The sensor's metres above the floor; 0 unless it has measured that."""
    picture: "VideoFrame | None" = None
    """What a camera saw, upright."""
    waiting: str = ""
    """What to tell the dancer, if this only marks the time while the sensor sends nothing."""


@dataclass(frozen=True)
class SensorTraits:
    """What sets one kind of sensor apart."""

    name: str
    """As a sentence begins with it."""
    reach: float = 4.2
    """The metres beyond which a dancer should come closer. A Kinect loses people at 4.5."""
    one_camera: bool = False
    """Depth is only estimated."""
    replayed: bool = False
    needs_framing: bool = False
    """It sees whoever pressed the button, so being seen does not mean being ready."""


class Sensor(Protocol):
    """A source of frames. They wait in it until they are read, so a slow reader loses none."""

    traits: SensorTraits

    def read(self) -> list[Frame]:
        """Wait for a frame, and return all since the last call; none at the end. Refuses once the sensor is lost."""

    def cue(self, start: float) -> None:
        """Tell the sensor when the take will begin, on the computer's clock."""

    def close(self) -> None:
        """Release the sensor."""
