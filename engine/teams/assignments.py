"""What each member of a team is held to: the outcome of aligning it, with a standard or without."""

from typing import NamedTuple

import numpy as np

from ..compare.aligning.alignment import Alignment
from ..compare.template import Template
from .lags import Lag
from .result import Wave


class Assignment(NamedTuple):
    """What one member is to dance, and when."""

    template: Template | None
    """Their role, or the others' average. None where the others are no model for them."""
    on_time: Alignment
    """Where in it they would be if they kept with the team."""
    lag: Lag
    wrong_side: bool = False
    role: int | None = None
    bend: np.ndarray | float = 0.0
    """(frames,): radians a metre by which the standard's facing changes from this role to its neighbours."""


class AlignedTeam(NamedTuple):
    """A team on one clock."""

    assignments: dict[int, Assignment]
    """By member. Somebody with no part in the dance has none."""
    clock: Alignment
    wave: Wave | None
    marks: np.ndarray | None = None
    """(frames, assigned): the standard's places, on its own floor, at the moment that each member has reached."""
    turns: np.ndarray | None = None
    """(assigned,): how each member's facing is turned from the standard's, as a mean of unit complex numbers."""
