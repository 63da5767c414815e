"""The colour switch, and the ways of setting dancers side by side."""

import bpy
import numpy as np

from ..scene import stage
from ..scene.charts import keep_similarity
from ..scene.figure import figures
from ..scene.painting import NEEDS, SCALES
from ..scene.viewing import look_at_stage, show_colours
from .sidebar import Panel, button, legend, paragraph
from .task import Job, Steps, Task

_HOW_TO_GET = {
    "DEVIATION": "Press Compare to get these colours.",
    "ATTENTION": "Press Score in the Network panel to get these colours.",
    "SIGNATURE": "Press Show Signatures in Who Is Dancing to get these colours.",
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

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if len(figures(context.scene)) > 1 else "Put two or more takes on stage"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        takes = {figure.uid: figure.packed("take") for figure in figures(scene)}
        scores = yield Job("similarity", sources=list(takes.values()))
        keep_similarity(scene, list(takes), np.array(scores))
        stage.arrange(scene, charts=True, focus="")


class CHOREOSCOPE_PT_colour(Panel, bpy.types.Panel):
    bl_label = "Colour"

    def draw(self, context: bpy.types.Context) -> None:
        lists = context.scene.choreoscope
        self.layout.grid_flow(row_major=True, columns=2, align=True).prop(lists, "colouring", expand=True)
        if any(figure.has(NEEDS[lists.colouring]) for figure in figures(context.scene)):
            legend(self.layout, SCALES[lists.colouring])
        else:
            paragraph(self.layout, _HOW_TO_GET[lists.colouring], "INFO")


class CHOREOSCOPE_PT_side_by_side(Panel, bpy.types.Panel):
    bl_label, bl_options = "Side by Side", {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, lists = self.layout, context.scene.choreoscope
        for name in ("layout", "view", "speed"):
            layout.row().prop(lists, name, expand=True)
        switches = layout.grid_flow(row_major=True, columns=2)
        for name in ("aligned", "common_body", "mirror", "trails", "charts"):
            switches.prop(lists, name)
        if lists.charts:
            switches.prop(lists, "joint", text="")
        if (lists.aligned or lists.charts or lists.layout == "GHOST") and not any(each.score for each in lists.takes):
            paragraph(layout, "Ghost, In Step and Charts show once you have pressed Compare.", "INFO")
        button(layout, CHOREOSCOPE_OT_similarity, icon="MESH_GRID")


CLASSES = (CHOREOSCOPE_OT_frame_stage, CHOREOSCOPE_OT_similarity, CHOREOSCOPE_PT_colour, CHOREOSCOPE_PT_side_by_side)
