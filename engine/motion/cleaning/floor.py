"""The floor that a recording states or shows."""

from typing import NamedTuple

import numpy as np


class Floor(NamedTuple):
    """A plane, in metres."""

    up: np.ndarray
    """Its unit normal."""
    height: float
    """How far it is from the origin, along `up`."""
