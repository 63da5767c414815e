"""The colours and the camera's tilt, which the stage and the videos share."""

import numpy as np

BACKDROP, PANEL, FLOOR, WALL = "#171b24", "#2b3140", "#323949", "#202633"
INK, FAINT, HIGHLIGHT = "#ffffff", "#c3cad8", "#ffe9a8"
PLAIN, DARK, GHOST = "#ddd2c2", "#3d4352", "#bfe8d9"
PEN = "#5dffb0"
"""For what the teacher draws. No scale has it."""
"""A body with no colouring, its face and joints, and the standard laid over a dancer."""
TILT = np.radians(9)
"""How far the camera looks down."""
_MEMBERS = ("#ffb547", "#56b4e9", "#f08fb8", "#4fd1a5", "#f0e442", "#b39dff")


def member_colour(place: int) -> str:
    """Colour one of a team by their place in it. Neighbours differ, and each is light enough to carry a dark number."""
    return _MEMBERS[place % len(_MEMBERS)]
