"""What makes a dance someone's own: signatures, style search and average skeletons."""

import bpy
from bpy.props import BoolProperty

from ....engine.jobs.comparing import average_takes
from ....engine.jobs.identity import find_signatures
from ....engine.jobs.styles import search_studio
from ....engine.messages import Message
from ...language import translated
from ...scene import stage
from ...scene.figure import dancers
from ...scene.overlays.charts import keep_style_map
from ...scene.staging import update_staging
from ..framework import listing
from ..framework.sidebar import Panel, button, paragraph
from ..framework.steps import figure_results, put_on_stage, show_new_dancers
from ..framework.task import ONCE, Steps, Task, in_worker

_STAGED, _LISTED = 3, 5


def _needs_studio_take(scene: bpy.types.Scene) -> str:
    entry = listing.active_take(scene)
    return "" if entry and entry.key else "Select a take that is in the studio"


class CHOREOSCOPE_OT_signatures(Task, bpy.types.Operator):
    """Colour the parts and moments that set each dancer on stage apart from the others who danced the same"""

    bl_idname, bl_label = "choreoscope.signatures", "Show Signatures"

    disabled_reason = staticmethod(listing.needs_dancers)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        staged = [entry for entry in scene.choreoscope.takes if entry.figure]
        takes = dict(zip((entry.figure for entry in staged), listing.labelled_takes(scene, staged), strict=True))
        outcomes = yield from in_worker(find_signatures, list(takes.values()), listing.studio_of(scene))
        for figure, signature in figure_results(scene, takes, outcomes):
            figure.store("signature", signature, {"sentences": signature.sentences})
        stage.arrange(scene, colouring="SIGNATURE")


class CHOREOSCOPE_OT_find_style(Task, bpy.types.Operator):
    """Rank the studio by how alike they move, whatever their build or dance, and stage the nearest side by side"""

    bl_idname, bl_label = "choreoscope.find_style", "Find Similar"

    by_dancer: BoolProperty(description="Go by all of each dancer's takes, not by single ones", options=ONCE)

    disabled_reason = staticmethod(_needs_studio_take)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        take_id = listing.active_take(scene).take_id
        search = yield from in_worker(search_studio, listing.studio_of(scene), take_id, self.by_dancer)
        keys = {entry.take_id: entry.key for entry in scene.choreoscope.takes if entry.key}
        shown = [take_id, *(each.row.take_id for each in search.nearest[:_STAGED])]
        for figure in dancers(scene):
            if figure.source:
                figure.remove()
        stage.set_standard(scene, None)
        keep_style_map(scene, search.map)
        update_staging(scene, style_map=True, charts=False)
        yield from put_on_stage(scene, [keys[each] for each in shown if each in keys], alone=True)
        if query := listing.active_figure(scene):
            nearest = [{"name": m.row.dancer or m.row.file.stem, "likeness": m.likeness} for m in search.nearest]
            query.store("style", None, {"nearest": nearest[:_LISTED]})


class CHOREOSCOPE_OT_average_skeleton(Task, bpy.types.Operator):
    """Put on stage the time-aligned average of this dancer's takes of this action"""

    bl_idname, bl_label = "choreoscope.average_skeleton", "Average Skeleton"

    disabled_reason = staticmethod(listing.needs_named_take)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        chosen = listing.active_take(scene)
        same = [e for e in scene.choreoscope.takes if (e.dancer, e.action) == (chosen.dancer, chosen.action)]
        name = translated(Message("{name}, average of {number}", name=chosen.dancer, number=len(same)))
        takes = listing.labelled_takes(scene, same)
        figure = stage.add_take(scene, (yield from in_worker(average_takes, [each.ref for each in takes], str(name))))
        figure.labels = {"made_from": [each.take_id for each in takes]}
        yield from show_new_dancers(scene, figure.uid)


class CHOREOSCOPE_PT_style(Panel, bpy.types.Panel):
    bl_label, step = "What Makes It Theirs", "IDENTITY"

    def draw(self, context: bpy.types.Context) -> None:
        layout, figure = self.layout, listing.active_figure(context.scene)
        button(layout, CHOREOSCOPE_OT_signatures, icon="USER")
        if figure and (signature := figure.summary("signature")):
            for sentence in signature["sentences"]:
                paragraph(layout, sentence, "DOT")
        row = layout.row(align=True)
        row.operator(CHOREOSCOPE_OT_find_style.bl_idname, text="Similar Takes")
        row.operator(CHOREOSCOPE_OT_find_style.bl_idname, text="Similar Dancers").by_dancer = True
        if figure and (search := figure.summary("style")):
            ranking = "\n".join("{likeness:+.2f}  {name}".format_map(each) for each in search["nearest"])
            paragraph(layout, ranking, translate=False)
            paragraph(layout, "1 is the same, and 0 is as alike as any two.", faint=True)
        if context.scene.choreoscope.style_map or (figure and figure.summary("style")):
            layout.prop(context.scene.choreoscope, "style_map")
        button(layout, CHOREOSCOPE_OT_average_skeleton, icon="ARMATURE_DATA")
