"""Plays a video's preview over the stage. It is no Blender data, so it is never saved and leaves no step to undo."""

import time
from bisect import bisect_right
from dataclasses import dataclass
from typing import Any

import bpy  # First: under the wheel, it is what provides gpu.

# isort: split
import gpu
import numpy as np
from bpy.props import EnumProperty
from gpu_extras.batch import batch_for_shader

from ....engine.film.look import BACKDROP, HIGHLIGHT, PANEL
from ....engine.film.preview import Preview
from ....engine.messages import Message
from ...language import translated
from ..framework.painting import corners, fill
from ..framework.task import ONCE, open_areas

_MARGIN, _BAR = 12, 5
_CONTROLS = [
    ("BACK", "Back", "Go to the part before", "REW", 0),
    ("PLAY", "Play", "Play or pause", "PLAY", 1),
    ("NEXT", "Next", "Go to the next part", "FF", 2),
    ("CLOSE", "Close", "Close the preview, and show the stage", "X", 3),
]


@dataclass
class Player:
    """The preview that is open, if one is."""

    preview: Preview | None = None
    frame: int = 0
    began: float | None = None
    """When the first frame would have been shown; None while it is paused."""
    opened_on: object = None
    _handler: Any = None

    def open(self, preview: Preview) -> None:
        """Start playing."""
        self.close()
        self.preview, self.opened_on = preview, _place()
        self.go_to(0, playing=True)
        if not bpy.app.background:
            self._handler = bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL")
            bpy.app.timers.register(advance, persistent=True)

    def close(self) -> None:
        """Show the stage again."""
        if self._handler:
            bpy.types.SpaceView3D.draw_handler_remove(self._handler, "WINDOW")
        if bpy.app.timers.is_registered(advance):
            bpy.app.timers.unregister(advance)
        self.preview = self._handler = None

    @property
    def part(self) -> int:
        """The index of the shot that is showing."""
        return bisect_right(self.preview.starts, self.frame) - 1 if self.preview else 0

    def go_to(self, frame: int, playing: bool) -> None:
        """Show a frame, and play on from it or stay there."""
        self.frame = frame
        self.began = time.monotonic() - frame / self.preview.fps if self.preview and playing else None


PLAYER = Player()


def _place() -> object:
    """Return what changes when the teacher turns to something else, after which the preview may be out of date."""
    lists = bpy.context.scene.choreoscope
    return lists.studio, lists.step, lists.take_index, len(lists.takes)


def _redraw() -> None:
    for area in open_areas():
        if area.type == "VIEW_3D":
            area.tag_redraw()


def advance() -> float | None:
    """Move on with the clock, and stop at the end. This is a timer."""
    if not (preview := PLAYER.preview) or _place() != PLAYER.opened_on:
        PLAYER.close()
        _redraw()
        return None
    if PLAYER.began is not None:
        last = len(preview.frames) - 1
        PLAYER.frame = min(int((time.monotonic() - PLAYER.began) * preview.fps), last)
        PLAYER.began = None if PLAYER.frame == last else PLAYER.began
        _redraw()
    return min(1 / preview.fps, 0.25)


def _draw() -> None:
    if not (preview := PLAYER.preview):
        return
    region, others = bpy.context.region, bpy.context.area.regions
    fill(BACKDROP, 0, 0, region.width, region.height)
    # The sidebar and the header may lie over the region.
    right = min([region.width, *(each.x - region.x for each in others if each.type == "UI" and each.width > 1)])
    top = min(
        [region.height, *(e.y - region.y for e in others if "HEADER" in e.type and e.height > 1 and e.y > region.y)]
    )
    scale = min((right - 2 * _MARGIN) / preview.size[0], (top - 3 * _MARGIN) / preview.size[1])
    width, height = (scale * side for side in preview.size)
    left, bottom = (right - width) / 2, (top - height + _MARGIN) / 2
    fill(PANEL, left - 1, bottom - 1, width + 2, height + 2)
    colours = np.pad(preview.pixels(PLAYER.frame)[::-1] / np.float32(255), ((0, 0), (0, 0), (0, 1)), constant_values=1)
    texture = gpu.types.GPUTexture(
        preview.size, format="RGBA8", data=gpu.types.Buffer("FLOAT", colours.size, colours.ravel())
    )
    shader = gpu.shader.from_builtin("IMAGE")
    shader.uniform_sampler("image", texture)
    places = {"pos": corners(left, bottom, width, height), "texCoord": corners(0, 0, 1, 1)}
    batch_for_shader(shader, "TRI_STRIP", places).draw(shader)
    step = width / len(preview.frames)
    fill(PANEL, left, bottom - _MARGIN, width, _BAR)
    fill(HIGHLIGHT, left, bottom - _MARGIN, step * (PLAYER.frame + 1), _BAR)
    for start in preview.starts[1:]:
        fill(BACKDROP, left + step * start - 1, bottom - _MARGIN, 2, _BAR)


class CHOREOSCOPE_OT_control_preview(bpy.types.Operator):
    bl_idname, bl_label, bl_options = "choreoscope.control_preview", "Preview", {"INTERNAL"}

    control: EnumProperty(name="Preview", description="Play or pause", items=_CONTROLS, options=ONCE)

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        return translated(next(tip for key, _, tip, *_ in _CONTROLS if key == properties.control))

    def execute(self, context: bpy.types.Context) -> set[str]:
        preview, playing = PLAYER.preview, PLAYER.began is not None
        if not preview or self.control == "CLOSE":
            PLAYER.close()
        elif self.control == "PLAY":
            PLAYER.go_to(PLAYER.frame % max(len(preview.frames) - 1, 1), not playing)
        else:
            part = PLAYER.part + (1 if self.control == "NEXT" else -1)
            PLAYER.go_to(preview.starts[min(max(part, 0), len(preview.starts) - 1)], playing)
        _redraw()
        return {"FINISHED"}


def draw_controls(layout: bpy.types.UILayout) -> None:
    """Draw the buttons of the preview that is open."""
    if not (preview := PLAYER.preview):
        return
    minutes, seconds = divmod(round(len(preview.frames) / preview.fps), 60)
    words = "Part {number} of {total}, {length} in all"
    where = Message(words, number=PLAYER.part + 1, total=len(preview.starts), length=f"{minutes}:{seconds:02}")
    row = layout.row(align=True)
    row.label(text=translated(where), translate=False)
    for key, _, _, icon, _ in _CONTROLS:
        shown = "PAUSE" if key == "PLAY" and PLAYER.began is not None else icon
        row.operator(CHOREOSCOPE_OT_control_preview.bl_idname, text="", icon=shown).control = key
