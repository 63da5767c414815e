"""Which of the bodies in view is the dancer, and whether the sensor sees all of them."""

import numpy as np

from ..motion.series import length
from .frames import EDGE_BOTTOM, EDGE_LEFT, EDGE_RIGHT, EDGE_TOP, LOST, Body, Frame

OUT_OF_VIEW = "Nobody in view"
_BEST_SPOT = np.array([0.0, 0.0, 2.5])
_FURTHEST = 4.2
"""Metres. The sensor loses people at 4.5."""
_EDGE_ADVICE = (
    (EDGE_LEFT | EDGE_RIGHT, "Move to the middle"),
    (EDGE_BOTTOM, "Step back: feet out of view"),
    (EDGE_TOP, "Step back: head or hands out of view"),
)


def place_of(body: Body) -> np.ndarray:
    return np.median(body.positions[body.states != LOST], axis=0)


class Watcher:
    """Starts with whoever stands most central, and never passes to someone who was seen beside the dancer."""

    def __init__(self) -> None:
        self._dancer: int | None = None
        self._bystanders: set[int] = set()

    def dancer_in(self, frame: Frame, settled: bool) -> Body | None:
        """Until it is `settled`, the choice is made afresh in each frame."""
        if not settled:
            self._dancer, self._bystanders = None, set()
        bodies = [b for b in frame.bodies if b.tracking_id not in self._bystanders and (b.states != LOST).any()]
        if not bodies:
            return None
        # The sensor gives a new id to a dancer whom it has lost and found again.
        dancer = min(bodies, key=lambda b: (b.tracking_id != self._dancer, length((place_of(b) - _BEST_SPOT)[::2])))
        self._dancer = dancer.tracking_id
        self._bystanders |= {body.tracking_id for body in bodies if body is not dancer}
        return dancer


def warning_for(dancer: Body | None) -> str:
    """A few words, to be read from across the room; or none."""
    if dancer is None:
        return OUT_OF_VIEW
    advice = next((words for edges, words in _EDGE_ADVICE if dancer.clipped & edges), "")
    return advice or ("Come closer" if place_of(dancer)[2] > _FURTHEST else "")
