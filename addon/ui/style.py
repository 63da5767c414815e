"""What makes a dance someone's own: signatures, style search and average skeletons."""

import bpy
from bpy.props import BoolProperty

from ...engine.identity.signature import Signature
from ...engine.motion.take import Take
from ..language import translated
from ..scene import stage
from ..scene.figure import dancers, find_figure
from ..scene.overlays.charts import keep_style_map
from ..scene.staging import update_staging
from . import listing
from .comparing import compare_with_staged_standard, needs_dancers
from .sidebar import Panel, button, paragraph
from .takes import put_on_stage
from .task import STATUS, Job, Steps, Task, values_of

_STAGED, _LISTED = 3, 5


def _needs_studio_take(scene: bpy.types.Scene) -> str:
    entry = listing.active_take(scene)
    return "" if entry and entry.key else "Select a take that is in the studio"


class CHOREOSCOPE_OT_signatures(Task, bpy.types.Operator):
    """Colour the parts and moments that set each dancer on stage apart from the others who danced the same"""

    bl_idname, bl_label = "choreoscope.signatures", "Show Signatures"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return needs_dancers(context.scene)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        subjects = {
            e.figure: {"source": listing.source_of(scene, e), "key": e.key, "dancer": e.dancer, "action": e.action}
            for e in scene.choreoscope.takes
            if e.figure
        }
        outcomes = yield Job("signatures", folder=listing.studio_of(scene).folder, subjects=list(subjects.values()))
        for uid, packed in zip(subjects, values_of(outcomes), strict=True):
            if packed and (figure := find_figure(scene, uid)):
                signature = Signature.unpack(packed)
                figure.store("signature", signature, {"sentences": signature.sentences})
        stage.arrange(scene, colouring="SIGNATURE")


class CHOREOSCOPE_OT_find_style(Task, bpy.types.Operator):
    """Rank the studio by how alike they move, whatever their build or dance, and stage the nearest side by side"""

    bl_idname, bl_label = "choreoscope.find_style", "Find Similar"

    by_dancer: BoolProperty(description="Go by all of each dancer's takes, not by single ones", options={"SKIP_SAVE"})

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return _needs_studio_take(context.scene)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        key = listing.active_take(scene).key
        search = yield Job("style", folder=listing.studio_of(scene).folder, key=key, by_dancer=self.by_dancer)
        STATUS.problems += search["problems"]
        for figure in dancers(scene):
            if figure.facts["source"]:
                figure.remove()
        stage.set_standard(scene, None)
        keep_style_map(scene, search["map"])
        update_staging(scene, style_map=True, charts=False)
        yield from put_on_stage(scene, [key, *(each["key"] for each in search["nearest"][:_STAGED])])
        if query := listing.active_figure(scene):
            query.store("style", None, {"nearest": search["nearest"][:_LISTED]})


class CHOREOSCOPE_OT_average_skeleton(Task, bpy.types.Operator):
    """Put on stage the time-aligned average of this dancer's takes of this action"""

    bl_idname, bl_label = "choreoscope.average_skeleton", "Average Skeleton"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return listing.needs_named_take(context.scene)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        chosen = listing.active_take(scene)
        theirs = [
            each for each in scene.choreoscope.takes if (each.dancer, each.action) == (chosen.dancer, chosen.action)
        ]
        name = translated(f"{chosen.dancer}, average of {len(theirs)}")
        packed = yield Job("average", sources=[listing.source_of(scene, entry) for entry in theirs], name=name)
        uid = stage.add_take(scene, Take.unpack(packed)).uid
        yield from compare_with_staged_standard(scene)
        listing.settle(scene, focus="")
        listing.select_take(scene, figure=uid)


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


CLASSES = (CHOREOSCOPE_OT_signatures, CHOREOSCOPE_OT_find_style, CHOREOSCOPE_OT_average_skeleton, CHOREOSCOPE_PT_style)
