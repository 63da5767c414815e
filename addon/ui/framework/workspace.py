"""The Choreoscope workspace: the list, the stage with its sidebar, and a timeline, with no other tools."""

from collections.abc import Iterator

import bpy

from ...scene import camera
from ...scene.compat import hide_timeline_tools
from .sidebar import TAB, open_sidebar

LIST_EDITOR = "CLIP_EDITOR"
"""No editor is only panels. This one's sidebar is empty without a clip, and fills an area that is narrow enough."""
_LIST_WIDTH, _TIMELINE_HEIGHT = 250, 112
_DRAW_SECONDS = 0.05
_building: list[Iterator[None]] = []


def in_workspace(context: bpy.types.Context) -> bool:
    """Say whether our workspace is the one on show."""
    return bool(context.workspace) and context.workspace == camera.own_workspace()


def has_list_column(context: bpy.types.Context) -> bool:
    """Say whether the list has its own column, which the user may have closed."""
    columns = (area for area in context.screen.areas if area.type == LIST_EDITOR)
    return in_workspace(context) and any(area.spaces[0].show_region_ui for area in columns)


def open_workspace(window: bpy.types.Window) -> None:
    """Go to our workspace. The first time, it is made from a copy of the one on show, which is left as it is."""
    if _building:
        return
    if workspace := camera.own_workspace():
        window.workspace = workspace
        open_sidebar()
    else:
        _building.append(_build(window))
        bpy.app.timers.register(build_further)


def build_further() -> float | None:
    """Take the next step. This is a timer, because Blender changes workspace and measures areas only as it draws."""
    steps = _building.pop()
    for _ in steps:
        _building.append(steps)
        return _DRAW_SECONDS
    return None


def _build(window: bpy.types.Window) -> Iterator[None]:
    if window.screen.show_fullscreen:
        with bpy.context.temp_override(window=window, area=window.screen.areas[0]):
            bpy.ops.screen.back_to_previous()
        yield
    before = set(bpy.data.workspaces)
    with bpy.context.temp_override(window=window):
        bpy.ops.workspace.duplicate()
    (workspace,) = set(bpy.data.workspaces) - before
    workspace.name, workspace[camera.OWN], workspace.object_mode = TAB, True, "OBJECT"
    workspace.use_filter_by_owner = False  # It could hide our panels.
    yield
    if window.workspace != workspace:  # Whatever is on show instead is the user's, and must not be taken apart.
        bpy.data.batch_remove([workspace])
        return
    yield from _lay_out(window)
    with bpy.context.temp_override(window=window):
        bpy.ops.workspace.reorder_to_front()
    camera.set_up_scene(window.scene)
    camera.show_colours(window.scene)
    open_sidebar()


def _lay_out(window: bpy.types.Window) -> Iterator[None]:
    """Turn the screen on show into ours, pausing wherever Blender must draw."""
    screen, scale = window.screen, bpy.context.preferences.system.ui_scale or 1
    for _ in range(len(screen.areas) - 1):
        with bpy.context.temp_override(
            window=window, area=min(screen.areas, key=lambda area: area.width * area.height)
        ):
            bpy.ops.screen.area_close()
        yield
    (whole,) = screen.areas
    whole.type = "VIEW_3D"
    with bpy.context.temp_override(window=window, area=whole):
        bpy.ops.screen.area_split(direction="VERTICAL", factor=min(_LIST_WIDTH * scale / whole.width, 0.3))
    yield
    column, rest = sorted(screen.areas, key=lambda area: area.x)
    with bpy.context.temp_override(window=window, area=rest):
        bpy.ops.screen.area_split(direction="HORIZONTAL", factor=min(_TIMELINE_HEIGHT * scale / rest.height, 0.3))
    yield
    timeline, stage = sorted((area for area in screen.areas if area != column), key=lambda area: area.y)
    column.type, timeline.ui_type = LIST_EDITOR, "TIMELINE"
    screen.use_play_clip_editors = False
    hide_tools(column.spaces[0], timeline.spaces[0], stage.spaces[0])
    yield
    # A sidebar that fills its area is laid out rightly only when the editor is opened afresh.
    column.type = "CONSOLE"
    column.type = LIST_EDITOR
    yield


def hide_tools(column: bpy.types.Space, timeline: bpy.types.Space, stage: bpy.types.Space) -> None:
    """Take Blender's headers, tools and gizmos out of the three editors."""
    column.show_region_header = timeline.show_region_header = stage.show_region_header = False
    column.show_region_toolbar, column.show_region_ui, column.show_gizmo = False, True, False
    timeline.show_seconds, timeline.show_markers, timeline.show_region_channels = True, False, False
    hide_timeline_tools(timeline)
    stage.show_region_toolbar = stage.show_region_tool_header = stage.show_gizmo = False
    stage.overlay.show_overlays, stage.shading.type, stage.shading.light = False, "SOLID", "STUDIO"
    stage.shading.show_xray = stage.shading.show_cavity = False
    stage.shading.background_type, stage.shading.background_color = "VIEWPORT", camera.BACKDROP_COLOUR[:3]


class CHOREOSCOPE_OT_open(bpy.types.Operator):
    """Go to the Choreoscope workspace. Your other workspaces stay as they are, in the tabs at the top"""

    bl_idname, bl_label = "choreoscope.open", "Choreoscope"

    def execute(self, context: bpy.types.Context) -> set[str]:
        if not bpy.app.background:
            open_workspace(context.window)
        return {"FINISHED"}


def draw_header_button(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    """Add our button to the 3D view's header."""
    menu.layout.operator(CHOREOSCOPE_OT_open.bl_idname, icon="ARMATURE_DATA", emboss=True)
