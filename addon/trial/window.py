"""The participant's window, in a Blender of its own.

It paints over an empty file, and keeps every key and click from Blender, so there is nothing to find in it and
nothing to spoil.
"""

import tempfile
from functools import partial

import bpy  # First: under the wheel, it is what provides blf and gpu.

# isort: split
import blf
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ...engine.reports.palette import rgb
from ...engine.trials.folder import Trial
from ...engine.trials.reveal import Reveal
from ...engine.trials.session import Session
from .screens import Screens

_TICK_SECONDS = 1 / 60
_MIDDLE_OF_LETTERS = 0.36
_scratch: list[tempfile.TemporaryDirectory[str]] = []


class CHOREOSCOPE_OT_trial_stage(bpy.types.Operator):
    """Take all of the window's events until the participant closes it"""

    bl_idname, bl_label, bl_options = "choreoscope.trial_stage", "Trial Stage", {"INTERNAL"}

    screens: Screens

    def execute(self, context: bpy.types.Context) -> set[str]:
        bpy.types.SpaceTextEditor.draw_handler_add(partial(_draw, self.screens), (), "WINDOW", "POST_PIXEL")
        context.window_manager.event_timer_add(_TICK_SECONDS, window=context.window)
        context.window_manager.modal_handler_add(self)
        context.window.cursor_modal_set("DEFAULT")
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        area = context.window.screen.areas[0]
        region = next(region for region in area.regions if region.type == "WINDOW")
        self.screens.pointer = (event.mouse_x - region.x, event.mouse_y - region.y)
        if event.type != "TIMER" or self.screens.session.is_running:
            area.tag_redraw()
        handle_event(self.screens, event)
        if self.screens.closed:
            bpy.ops.wm.quit_blender()
        return {"RUNNING_MODAL"}


def handle_event(screens: Screens, event: bpy.types.Event) -> None:
    """Advance the session's clock, and pass a key or a click to its screens."""
    # A key that is held down would otherwise pick and unpick, or run through a screen.
    pressed = event.value == "PRESS" and (screens.is_typing or not event.is_repeat)
    command = (event.ctrl and not event.alt) or event.oskey
    before = screens.session.index, screens.session.screen
    screens.session.tick()
    if not pressed or before != (screens.session.index, screens.session.screen):
        return
    if event.type in ("LEFTMOUSE", "RIGHTMOUSE"):
        screens.click(right=event.type == "RIGHTMOUSE")
    elif not command:
        screens.press(event.type, event.unicode, event.shift)
    elif event.type == "V" and screens.is_typing:
        screens.press("", bpy.context.window_manager.clipboard)


def _draw(screens: Screens) -> None:
    screens.size = (bpy.context.region.width, bpy.context.region.height)
    canvas, shader = screens.draw(), gpu.shader.from_builtin("SMOOTH_COLOR")
    # The GPU reads these as raw memory, whatever their strides.
    corners, colours = (np.concatenate(each).astype(np.float32, "C") for each in (canvas.corners, canvas.colours))
    gpu.state.blend_set("ALPHA")
    batch_for_shader(shader, "TRIS", {"pos": corners * np.float32(canvas.scale), "color": colours}).draw(shader)
    for label in canvas.labels:
        blf.size(0, label.size * canvas.scale)
        blf.color(0, *rgb(label.colour), 1)
        x, y = label.x, label.y - label.size * _MIDDLE_OF_LETTERS
        blf.position(0, round(x * canvas.scale), round(y * canvas.scale), 0)
        blf.draw(0, label.text)
    gpu.state.blend_set("NONE")
    if screens.session.shows_figures:
        screens.session.state.draws += 1


def open_window(trial: Trial, code: str, reveal: bool = False) -> Screens:
    """Take over this Blender, which must have been started for the purpose."""
    screens = CHOREOSCOPE_OT_trial_stage.screens = Screens((Reveal if reveal else Session)(trial, code))
    bpy.data.batch_remove(list(bpy.data.objects))
    if bpy.app.background:
        return screens
    preferences = bpy.context.preferences
    preferences.use_preferences_save = preferences.view.show_splash = preferences.view.use_save_prompt = False
    preferences.filepaths.use_auto_save_temporary_files = False
    # Blender saves its session as it quits, over the one that the user may need to recover.
    _scratch.append(tempfile.TemporaryDirectory(prefix="choreoscope-", ignore_cleanup_errors=True))
    preferences.filepaths.temporary_directory = _scratch[-1].name
    bpy.utils.register_class(CHOREOSCOPE_OT_trial_stage)
    bpy.app.timers.register(_fill_window, first_interval=0.05)
    return screens


def _fill_window() -> None:
    window = bpy.context.window_manager.windows[0]
    area = max(window.screen.areas, key=lambda each: each.width * each.height)
    area.type = "TEXT_EDITOR"  # With no text, it is the editor that costs least to draw.
    with bpy.context.temp_override(window=window, area=area):
        bpy.ops.screen.screen_full_area(use_hide_panels=True)
    with bpy.context.temp_override(window=window):
        bpy.ops.choreoscope.trial_stage()
