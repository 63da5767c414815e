"""How the takes are shown. It is kept on the scene as plain text, so it survives undo, saving and a missing add-on."""

from dataclasses import dataclass, replace
from typing import Any

import bpy

from .data import dump_json, load_json

LONGEST_ROW = 7
"""More dancers than this are easier to see in a grid."""
_KEY = "choreoscope_staging"
_STORED_KEYS = (
    *("colouring", "layout", "aligned", "common_body", "mirror", "view", "speed", "trails", "charts", "style_map"),
    *("joint", "active", "focus", "part", "focus_view", "footage", "caption"),
    *("see_through", "plan", "unison"),
)


@dataclass(frozen=True)
class Staging:
    """Every choice of how the stage shows its takes. The `caption` may be a message."""

    colouring: str = "DEVIATION"
    """A key of `colouring.SCALES`."""
    layout: str = "ROW"
    """ROW, GRID, or GHOST: the standard laid over each dancer."""
    aligned: bool = False
    """Everyone keeps the standard's time instead of their own."""
    common_body: bool = False
    mirror: bool = False
    view: float = 0.0
    """Degrees round from the front, toward the dancers' left."""
    speed: float = 1.0
    trails: bool = False
    charts: bool = False
    style_map: bool = False
    joint: str = "left_knee"
    """Whose angle is charted."""
    active: str = ""
    """The figure that the charts are about."""
    focus: str = ""
    """A figure to show alone, under the standard's ghost."""
    part: str = ""
    """The focused figure's part to ring."""
    focus_view: float = 0.0
    footage: bool = True
    """Play the video of a take that has one, beside its figure."""
    caption: str = ""
    see_through: bool = False
    """Props let the dancers' colours show."""
    plan: bool = True
    unison: bool = True
    """Under a judged team go a view from above, and a strip of its unison."""

    @property
    def ghosts(self) -> bool:
        """Whether the standard is laid over the dancers."""
        return bool(self.focus) or self.layout == "GHOST"


def staging_of(scene: bpy.types.Scene) -> Staging:
    """Read a scene's staging."""
    stored = load_json(scene.get(_KEY, "{}"))
    return Staging(**{key: stored[key] for key in _STORED_KEYS if key in stored})


def update_staging(scene: bpy.types.Scene, **changes: Any) -> Staging:
    """Store changes to a scene's staging, without showing them yet."""
    staging = replace(staging_of(scene), **changes)
    scene[_KEY] = dump_json({key: getattr(staging, key) for key in _STORED_KEYS})
    return staging
