"""The colours and the camera's tilt, which the stage and the videos share."""

import numpy as np

BACKDROP, PANEL, FLOOR = "#171b24", "#2b3140", "#323949"
INK, FAINT, HIGHLIGHT = "#ffffff", "#c3cad8", "#ffe9a8"
PLAIN, DARK, GHOST = "#ddd2c2", "#3d4352", "#bfe8d9"
"""A body with no colouring, its face and joints, and the standard laid over a dancer."""
TILT = np.radians(9)
"""How far the camera looks down."""
