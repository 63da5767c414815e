"""Foot-skate clean-up, for display only: a standing foot lies flat and stays put, and no foot sinks.

Arrays about the feet are (frames, 2, ...), left then right.
"""

from .ghosts import lay_over
from .pinning import animate_planted

__all__ = ["animate_planted", "lay_over"]
