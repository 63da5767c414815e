"""Drawing a line on a dancer with the mouse."""

from typing import Any

import bpy
import numpy as np
from bpy.props import FloatVectorProperty
from bpy_extras.view3d_utils import region_2d_to_location_3d

from ....engine.film.look import PEN
from ....engine.reports.palette import rgb
from ....engine.studio.review.lines import straightened, tie_line
from ...language import translated
from ...scene import camera
from ...scene.body.nodes import FIRST_FRAME
from ...scene.overlays.drawing import SCREEN_AXES, Box
from ...scene.overlays.pins import pictures_of, shown_view
from ...scene.reviews import editor_of
from ...scene.staging import staging_of
from ..framework import listing
from ..framework.task import HIDDEN, BaseOperator, redraw
from .editing import OnReview, save_change
from .moments import playhead_in, stop_at

_SHORTEST_DRAG = 8
"""Pixels. Anything less was a click."""
DRAWING: list[np.ndarray] = []
"""While a line is being drawn: its (ends, 2) pixels in the stage's region, of which there are none before the press."""


def _draw_preview() -> None:
    import gpu
    from gpu_extras.batch import batch_for_shader

    if DRAWING and len(DRAWING[0]):
        shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
        shader.uniform_float("lineWidth", 4 * bpy.context.preferences.system.ui_scale)
        shader.uniform_float("color", (*rgb(PEN), 1))
        batch_for_shader(shader, "LINES", {"pos": [(*end, 0) for end in DRAWING[0].tolist()]}).draw(shader)


def _pixel_in(region: bpy.types.Region, event: bpy.types.Event) -> np.ndarray:
    return np.array([event.mouse_x - region.x, event.mouse_y - region.y], float)


def _is_over_stage(area: bpy.types.Area, event: bpy.types.Event) -> bool:
    """Say whether the mouse is on the stage, and not on the sidebar or a header that lies over it."""
    under = (r for r in area.regions if Box(0, 0, r.width, r.height).holds(*_pixel_in(r, event)))
    return {region.type for region in under} == {"WINDOW"}


class CHOREOSCOPE_OT_draw_line(OnReview, BaseOperator, bpy.types.Operator):
    """Drag a line across the dancer or their video, at the moment that the stage is showing"""

    bl_idname, bl_label = "choreoscope.draw_line", "Draw Line"

    ends: FloatVectorProperty(description="Both ends, in metres across and up the stage", size=4, options=HIDDEN)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if DRAWING or not context.area or context.area.type != "VIEW_3D":
            return {"CANCELLED"}
        scene, figure = context.scene, listing.required_figure(context.scene)
        time = playhead_in(scene, figure)
        pin = editor_of(figure).pin_near(time)
        stop_at(scene, figure, pin.time if pin else time, shown_view(figure, staging_of(scene)))
        camera.look_at_stage(scene)  # The user may have orbited, and a line lies flat to the stage's own camera.
        DRAWING.append(np.zeros((0, 2)))
        self._preview = bpy.types.SpaceView3D.draw_handler_add(_draw_preview, (), "WINDOW", "POST_PIXEL")
        context.window.cursor_modal_set("CROSSHAIR")
        context.workspace.status_text_set(translated("Drag on the dancer to draw a line. Esc stops."))
        context.window_manager.modal_handler_add(self)
        redraw()
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        area, is_press = context.area, (event.type, event.value) == ("LEFTMOUSE", "PRESS")
        if not area or event.type in ("ESC", "RIGHTMOUSE") or (is_press and not _is_over_stage(area, event)):
            self.cancel(context)
            return {"CANCELLED"}
        region = next(each for each in area.regions if each.type == "WINDOW")
        if is_press or len(DRAWING[0]):
            here = _pixel_in(region, event)
            DRAWING[0] = straightened(np.array([here if is_press else DRAWING[0][0], here]))
            region.tag_redraw()
        if (event.type, event.value) == ("LEFTMOUSE", "RELEASE") and len(pixels := DRAWING[0]):
            DRAWING[0] = pixels[:0]
            if np.hypot(*pixels[1] - pixels[0]) >= _SHORTEST_DRAG:
                places: Any = [region_2d_to_location_3d(region, region.data, end, (0, 0, 0)) for end in pixels]
                self.ends = (np.array(places) @ SCREEN_AXES[:, :2]).ravel()
                self.cancel(context)
                return self.execute(context)
        return {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        """Give the mouse back."""
        DRAWING.clear()
        bpy.types.SpaceView3D.draw_handler_remove(self._preview, "WINDOW")
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        redraw()

    def run(self, scene: bpy.types.Scene) -> None:
        figure, ends = listing.required_figure(scene), np.reshape(self.ends, (2, 2))
        of_figure, *of_footage = pictures_of(scene, figure)
        picture = next((each for each in of_footage if each.box and each.box.holds(*ends.mean(axis=0))), of_figure)
        joints = picture.joints[np.clip(scene.frame_current - FIRST_FRAME, 0, len(picture.joints) - 1)]
        line, time = tie_line(ends * picture.axes, joints), playhead_in(scene, figure)
        view = 0.0 if picture.box else shown_view(figure, staging_of(scene))
        save_change(scene, lambda editor: editor.draw(line, time, view, on_footage=bool(picture.box)))
