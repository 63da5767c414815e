"""Finds which of the bodies in view is the dancer, and warns when the sensor cannot see all of them."""

import numpy as np

from ..messages import Message
from ..motion.series import length
from .frames import Body, Edge, Frame

_IDEAL_POSITION = np.array([0.0, 2.5, 0.0])
_EDGE_WARNINGS = (
    (Edge.LEFT | Edge.RIGHT, Message("Move to the middle")),
    (Edge.BOTTOM, Message("Step back: feet out of view")),
    (Edge.TOP, Message("Step back: head or hands out of view")),
)


def _centre(body: Body) -> np.ndarray:
    return np.median(body.positions[body.confidence > 0], axis=0)


class DancerTracker:
    """Follows whoever stands most central at first, and never switches to someone who was seen beside them."""

    def __init__(self) -> None:
        self._dancer: int | None = None
        self._bystanders: set[int] = set()

    def find_dancer(self, frame: Frame, locked: bool) -> Body | None:
        """Return the dancer's body, if it is in view. Until it is `locked`, the choice is made afresh in each frame."""
        if not locked:
            self._dancer, self._bystanders = None, set()
        bodies = [b for b in frame.bodies if b.tracking_id not in self._bystanders and b.confidence.any()]
        if not bodies:
            return None
        # The sensor gives a new id to a dancer whom it has lost and found again.
        dancer = min(bodies, key=lambda b: (b.tracking_id != self._dancer, length((_centre(b) - _IDEAL_POSITION)[:2])))
        self._dancer = dancer.tracking_id
        self._bystanders |= {body.tracking_id for body in bodies if body is not dancer}
        return dancer


def warning_for(dancer: Body | None, reach: float) -> str:
    """Word a warning short enough to read from across the room; empty if the dancer is well placed."""
    if dancer is None:
        return Message("Nobody in view")
    warning = next((text for edges, text in _EDGE_WARNINGS if dancer.clipped & edges), "")
    return warning or (Message("Come closer") if _centre(dancer)[1] > reach else "")
