"""Pieces that all the panels share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import blf
import bpy
from bpy.props import StringProperty

from ....engine.film.wrapping import wrap_text
from ....engine.messages import Message
from ...language import translated
from ...scene.camera import look_at_stage
from .task import ONCE, STATUS, open_areas

TAB = "Choreoscope"
_ROOMY = 380


class Panel:
    """A panel of our tab. It has no `bl_context`, so that the tab is there in every mode."""

    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", TAB

    step = ""
    """The one step of the work that it belongs to, so that the sidebar fits a small laptop; or empty for all."""

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        lists = context.scene.choreoscope
        return bool(lists.takes) and cls.step in ("", lists.step)


def lines_of(text: str, margin: int = 0) -> list[str]:
    """Wrap text to the width of the sidebar or of a dialog, less `margin` pixels."""
    region, preferences = bpy.context.region_popup or bpy.context.region, bpy.context.preferences
    room = (region.width / preferences.system.ui_scale if region and region.type == "UI" else _ROOMY) - 62 - margin
    blf.size(0, preferences.ui_styles[0].widget.points)
    return wrap_text(text, room, lambda line: blf.dimensions(0, line)[0])


def paragraph(
    layout: bpy.types.UILayout,
    text: str,
    icon: str = "NONE",
    faint: bool = False,
    translate: bool = True,
    margin: int = 0,
) -> None:
    """Draw wrapped text, which Blender's labels cannot. A user's own words are shown without `translate`."""
    column = layout.column(align=True)
    column.scale_y, column.active = 0.8, not faint
    for index, line in enumerate(lines_of(translated(text) if translate else text, margin if icon == "NONE" else 26)):
        column.label(text=line, icon=icon if icon == "NONE" or not index else "BLANK1", translate=False)


def as_sentence(reason: str) -> Message:
    """Add the full stop that a disabled button's reason lacks, because Blender adds its own in the tooltip."""
    return Message("{sentence}.", sentence=Message(reason))


def button(layout: bpy.types.UILayout, operator: Any, text: str = "", icon: str = "NONE", big: bool = False) -> Any:
    """Draw an operator's button, with the reason under it while it cannot be pressed."""
    row = layout.row()
    row.scale_y = 1.4 if big else 1
    settings = row.operator(operator.bl_idname, text=translated(text or operator.bl_label), icon=icon)
    if not STATUS.task and (reason := operator.disabled_reason(bpy.context.scene)):
        paragraph(layout, as_sentence(reason), faint=True)
    return settings


def suggestions(known: Iterable[str], typed: str) -> list[str]:
    """List the choices of a field that also takes a new name. Enter picks the first, so that is what was typed."""
    return list(dict.fromkeys(filter(None, (typed.strip(), *known))))


def menu_items(layout: bpy.types.UILayout, *operators: str) -> None:
    """Add a line to a menu for each of our operators. Each opens its dialog first, which a menu would skip."""
    layout.operator_context = "INVOKE_DEFAULT"
    for name in operators:
        layout.operator(f"choreoscope.{name}")


def open_button(layout: bpy.types.UILayout, path: Path, tip: str, text: str = "", icon: str = "NONE") -> None:
    """Draw a button that opens a file or folder in the system's own program."""
    settings = layout.operator(CHOREOSCOPE_OT_open_path.bl_idname, text=text, icon=icon)
    settings.path, settings.tip = str(path), tip


def open_sidebar() -> None:
    """Show our tab, and then fit the stage beside it. The tab exists only once the sidebar has been drawn."""
    if bpy.app.background:
        return
    for area in (area for area in open_areas() if area.type == "VIEW_3D"):
        area.spaces[0].show_region_ui = True
    if not bpy.app.timers.is_registered(choose_tab):
        bpy.app.timers.register(choose_tab, first_interval=0.4)


def choose_tab() -> None:
    """Bring our tab to the front of each open sidebar."""
    for area in open_areas():
        for region in area.regions if area.type == "VIEW_3D" else ():
            closed = region.type != "UI" or region.is_property_readonly("active_panel_category")
            if not closed and region.active_panel_category != TAB:
                region.active_panel_category = TAB
                look_at_stage(bpy.context.scene)
                region.tag_redraw()


class CHOREOSCOPE_OT_open_path(bpy.types.Operator):
    bl_idname, bl_label, bl_options = "choreoscope.open_path", "Open", {"INTERNAL"}

    path: StringProperty(options=ONCE)
    tip: StringProperty(options=ONCE)

    @classmethod
    def description(cls, context: bpy.types.Context, properties: Any) -> str:
        return translated(properties.tip)

    def execute(self, context: bpy.types.Context) -> set[str]:
        if not Path(self.path).exists():
            self.report(
                {"ERROR"}, translated(Message("{file}: it has been moved or deleted. Make it again.", file=self.path))
            )
            return {"CANCELLED"}
        return set(bpy.ops.wm.path_open(filepath=self.path))
