"""The ways of setting dancers side by side."""

import bpy

from ...engine.jobs.comparing import compare_all_pairs
from ..scene import stage
from ..scene.camera import look_at_stage, show_colours
from ..scene.colouring import NEEDS
from ..scene.figure import figures
from ..scene.footage import has_footage
from ..scene.overlays.charts import keep_similarity
from .framework.sidebar import Panel, button, paragraph
from .framework.steps import prepare_staged_footage
from .framework.task import Steps, Task, in_worker

_HOW_TO_GET = {
    "ATTENTION": "Press Network, then Score, to get these colours.",
    "SIGNATURE": "Press Who, then Show Signatures, to get these colours.",
    "CONFIDENCE": "Put a take on stage to get these colours.",
}


class CHOREOSCOPE_OT_frame_stage(bpy.types.Operator):
    """Bring the whole stage back into view"""

    bl_idname, bl_label = "choreoscope.frame_stage", "See Whole Stage"

    def execute(self, context: bpy.types.Context) -> set[str]:
        show_colours(context.scene)
        look_at_stage(context.scene)
        return {"FINISHED"}


class CHOREOSCOPE_OT_similarity(Task, bpy.types.Operator):
    """Score everyone on stage against everyone else, and show it as a chart"""

    bl_idname, bl_label = "choreoscope.similarity", "Similarity Matrix"

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        return "" if len(figures(scene)) > 1 else "Put two or more takes on stage"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        takes = {figure.uid: figure.packed("take") for figure in figures(scene) if figure.summary("take")["analysable"]}
        scores = yield from in_worker(compare_all_pairs, list(takes.values()))
        keep_similarity(scene, list(takes), scores)
        stage.arrange(scene, charts=True, focus="")


class CHOREOSCOPE_OT_reload_footage(Task, bpy.types.Operator):
    """Look again for the videos of the takes on stage, after one has been put back"""

    bl_idname, bl_label = "choreoscope.reload_footage", "Reload Videos"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        yield from prepare_staged_footage(scene)
        stage.arrange(scene, footage=True)


def _draw_view(layout: bpy.types.UILayout, scene: bpy.types.Scene) -> None:
    lists = scene.choreoscope
    for name in ("layout", "view", "speed"):
        layout.row().prop(lists, name, expand=True)
    switches = layout.grid_flow(row_major=True, columns=2)
    for name in ("aligned", "common_body", "mirror", "trails", "charts"):
        switches.prop(lists, name)
    if lists.charts:
        switches.prop(lists, "joint", text="")
    if any(map(has_footage, figures(scene))):
        row = layout.row()
        row.prop(lists, "footage")
        row.operator(CHOREOSCOPE_OT_reload_footage.bl_idname, icon="FILE_REFRESH")
    is_compared = any(figure.has("comparison") for figure in figures(scene))
    if (lists.aligned or lists.charts or lists.layout == "GHOST") and not is_compared:
        paragraph(layout, "Ghost, In Step and Charts show once you have pressed Compare.", "INFO")
    layout.prop(lists, "colouring", text="Colour")
    if lists.colouring != "DEVIATION" and not any(figure.has(NEEDS[lists.colouring]) for figure in figures(scene)):
        paragraph(layout, _HOW_TO_GET[lists.colouring], "INFO")


class CHOREOSCOPE_PT_view(bpy.types.Panel):
    bl_label, bl_description = "View", "Set dancers side by side: ghosts, views, slow motion and charts"
    bl_space_type, bl_region_type, bl_ui_units_x = "VIEW_3D", "HEADER", 19  # It opens from a button, in any step.

    def draw(self, context: bpy.types.Context) -> None:
        _draw_view(self.layout, context.scene)


class CHOREOSCOPE_PT_side_by_side(Panel, bpy.types.Panel):
    bl_label, step = "Side by Side", "STAGE"

    def draw(self, context: bpy.types.Context) -> None:
        _draw_view(self.layout, context.scene)
        button(self.layout, CHOREOSCOPE_OT_similarity, icon="MESH_GRID")
