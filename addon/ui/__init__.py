"""Operators, panels and preferences: thin, over `scene` and the worker."""

import bpy

from ..scene.camera import follow_undo
from ..worker import WORKER
from . import (
    capture,
    comparing,
    deleting,
    identity,
    importing,
    listing,
    network,
    preferences,
    properties,
    sharing,
    sidebar,
    standards,
    standards_panel,
    style,
    takes,
    takes_panel,
    task,
    translations,
    trials,
    viewing,
)

# Panels appear in the sidebar in this order.
_MODULES = (preferences, properties, task, sidebar, importing, takes, deleting, standards)
_PANELS = (takes_panel, viewing, standards_panel, comparing, network, identity, style, sharing, trials, capture)
CLASSES = [each for module in (*_MODULES, *_PANELS) for each in module.CLASSES]
_MENU_ITEMS = {
    "TOPBAR_MT_file_import": importing.draw_import_item,
    "TOPBAR_MT_file_export": importing.draw_export_item,
    "VIEW3D_MT_editor_menus": sidebar.draw_header_button,
}
_HANDLERS = dict.fromkeys(("undo_pre", "redo_pre"), task.cancel_before_undo)
_HANDLERS |= dict.fromkeys(("undo_post", "redo_post"), follow_undo)


def register() -> None:
    translations.register()
    for each in CLASSES:
        translations.claim_labels(each)
        bpy.utils.register_class(each)
    bpy.types.Scene.choreoscope = bpy.props.PointerProperty(type=properties.Lists)
    for module in _PANELS:
        getattr(module, "register", lambda: None)()
    for menu, draw in _MENU_ITEMS.items():
        getattr(bpy.types, menu).append(draw)
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).append(handler)
    if not bpy.app.background:
        bpy.app.timers.register(listing.watch, first_interval=1, persistent=True)


def unregister() -> None:
    WORKER.stop()
    task.STATUS.task = ""
    for timer in filter(bpy.app.timers.is_registered, (listing.watch, sidebar.choose_tab)):
        bpy.app.timers.unregister(timer)
    for event, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, event).remove(handler)
    for menu, draw in _MENU_ITEMS.items():
        getattr(bpy.types, menu).remove(draw)
    for module in _PANELS:
        getattr(module, "unregister", lambda: None)()
    del bpy.types.Scene.choreoscope
    for each in reversed(CLASSES):
        bpy.utils.unregister_class(each)
    translations.unregister()
