"""Operators that compare the dancers on stage with a standard, and loop what was found."""

import bpy
from bpy.props import IntProperty

from ....engine.jobs.comparing import find_in_takes
from ...scene import stage
from ...scene.figure import dancers, find_figure
from ...scene.reviews import feedback_on
from ..framework import listing, refreshing
from ..framework.steps import action_of, compare_with_staged_standard, set_playing
from ..framework.task import HIDDEN, BaseOperator, Steps, Task, in_worker


class CHOREOSCOPE_OT_compare(Task, bpy.types.Operator):
    """Score everyone on stage against the selected standard, and colour where they differ from it"""

    bl_idname, bl_label = "choreoscope.compare", "Compare"

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        return listing.needs_dancers(scene) or listing.needs_standard(scene)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        stage.set_standard(scene, template := listing.chosen_template(scene))
        yield from compare_with_staged_standard(scene, map(action_of, dancers(scene)))
        refreshing.update_scene(scene, colouring="DEVIATION", focus="")
        figure = listing.active_figure(scene)
        others = [each for each in dancers(scene) if not stage.is_the_standard(each, template)]
        if (wanted := [each for each in others if feedback_on(each).advice] or others) and figure not in wanted:
            listing.select_take(scene, figure=wanted[0].uid)


class CHOREOSCOPE_OT_loop_correction(BaseOperator, bpy.types.Operator):
    """Loop this moment, from the side that shows it best, with the standard as a ghost"""

    bl_idname, bl_label = "choreoscope.loop_correction", "Loop Correction"

    index: IntProperty(min=0, options=HIDDEN)

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        figure = listing.active_figure(scene)
        return (
            ""
            if figure and (figure.has("comparison") or feedback_on(figure).listed)
            else "Select a take that has been compared"
        )

    def run(self, scene: bpy.types.Scene) -> None:
        figure = listing.required_figure(scene)
        for advice in feedback_on(figure).listed[self.index : self.index + 1]:
            stage.focus_on_span(scene, figure, advice.start, advice.end, advice.caption, advice.view, advice.part)
            set_playing(True)


class CHOREOSCOPE_OT_end_loop(BaseOperator, bpy.types.Operator):
    """Stop looping, and bring everyone back on stage"""

    bl_idname, bl_label = "choreoscope.end_loop", "Back to Everyone"

    def run(self, scene: bpy.types.Scene) -> None:
        stage.end_focus(scene)


class CHOREOSCOPE_OT_find_actions(Task, bpy.types.Operator):
    """Search a long take for the library's standards, and mark them on the timeline"""

    bl_idname, bl_label = "choreoscope.find_actions", "Find Actions"

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        return listing.needs_figure(scene) or listing.needs_standard(scene)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        uid, take = listing.required_figure(scene).uid, listing.required_figure(scene).packed("take")
        (outcome,) = yield from in_worker(find_in_takes, [take], [listing.studio_of(scene).library.folder])
        if figure := find_figure(scene, uid):
            occurrences, left_out, _ = outcome.result()
            keys = ("standard", "start", "end", "score", "mirrored")
            found = [{key: getattr(each, key) for key in keys} for each in occurrences]
            figure.store("search", None, {"found": found, "left_out": left_out})
            stage.arrange(scene, active=uid)
