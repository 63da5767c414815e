"""The sidebar. Its operators gather choices, call a job or a scene function, and show the result."""

from itertools import product

import bpy

from ..scene.camera import follow_undo
from ..scene.overlays.screens import free_played_frames
from ..worker import WORKER
from . import lanes, lesson, network, picking, props, tables, viewing
from .framework import background, preferences, properties, refreshing, sidebar, task, translations, workspace
from .identity import naming, style
from .recording import operators as recording_operators
from .recording import panel as recording_panel
from .recording import settings
from .review import comparing, details, drawing, editing, marking
from .review import panel as review_panel
from .sharing import panel as sharing_panel
from .sharing import player, report, sending, videos
from .standards import operators as standard_operators
from .standards import panel as standard_panel
from .standards import phrases, tempo
from .takes import armature, class_list, importing, people, revising, who_is_who
from .takes import operators as take_operators
from .takes import panel as take_panel
from .teams import gathering, judging
from .teams import panel as team_panel
from .trials import choice, planning
from .trials import panel as trial_panel

# Panels appear in the sidebar in this order.
_MODULES = (
    *(preferences, properties, task, background, sidebar, workspace, lesson, picking),
    *(importing, armature, take_operators, revising, people, who_is_who, class_list, take_panel),
    *(gathering, judging, team_panel),
    *(standard_operators, standard_panel, phrases, tempo),
    *(comparing, editing, drawing, review_panel, marking, details, viewing, props, tables),
    *(network, naming, style),
    *(player, videos, sending, report, sharing_panel),
    *(choice, planning, trial_panel, settings, recording_operators, recording_panel),
)
CLASSES = [
    each
    for module in _MODULES
    for each in vars(module).values()
    if isinstance(each, type) and issubclass(each, bpy.types.bpy_struct) and each.__module__ == module.__name__
]
"""Every Blender class that those modules define, in the order written."""
_PROPERTIES = (
    (bpy.types.Scene, "choreoscope", properties.Lists),
    (bpy.types.Scene, "choreoscope_capture", settings.CaptureSettings),
    (bpy.types.WindowManager, "choreoscope_trial", choice.TrialChoice),
)
_MENU_ITEMS = {
    "TOPBAR_MT_file_import": importing.draw_import_item,
    "TOPBAR_MT_file_export": importing.draw_export_item,
    "VIEW3D_MT_editor_menus": workspace.draw_header_button,
}
_HANDLERS = [
    *product(("undo_pre", "redo_pre"), [task.cancel_before_undo]),
    *product(("undo_post", "redo_post"), [refreshing.after_undo, follow_undo]),
]
_WATCHERS = (refreshing.watch, choice.watch, free_played_frames)


def register() -> None:
    """Add the sidebar to Blender."""
    translations.register()
    for each in CLASSES:
        translations.claim_labels(each)
        bpy.utils.register_class(each)
    for owner, name, group in _PROPERTIES:
        setattr(owner, name, bpy.props.PointerProperty(type=group))
    for menu, draw in _MENU_ITEMS.items():
        getattr(bpy.types, menu).append(draw)
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).append(handler)
    for watcher in () if bpy.app.background else _WATCHERS:
        bpy.app.timers.register(watcher, first_interval=1, persistent=True)
    picking.add_keys()
    lanes.start_drawing()


def unregister() -> None:
    """Remove every trace of the sidebar. A trial's open window is left to its participant."""
    lanes.stop_drawing()
    picking.remove_keys()
    WORKER.stop()
    background.BACKGROUND.stop()
    task.STATUS.task = ""
    trial_panel.OPEN_WINDOWS.clear()
    who_is_who.PORTRAITS.drop()
    player.PLAYER.close()
    timers = (*_WATCHERS, sidebar.choose_tab, trial_panel.watch_window, background.watch, workspace.build_further)
    for timer in filter(bpy.app.timers.is_registered, timers):
        bpy.app.timers.unregister(timer)
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).remove(handler)
    for menu, draw in _MENU_ITEMS.items():
        getattr(bpy.types, menu).remove(draw)
    for owner, name, _ in _PROPERTIES:
        delattr(owner, name)
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
    translations.unregister()
