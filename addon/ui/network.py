"""Training the network, and scoring with it."""

import bpy
from bpy.props import EnumProperty, FloatProperty

from ...engine.network.assessment import Assessment
from ..scene import stage
from ..scene.figure import dancers, find_figure
from . import listing
from .comparing import needs_dancers
from .preferences import has_torch
from .sidebar import Panel, button, open_button, paragraph
from .task import STATUS, Job, Steps, Task, values_of

_NO_TORCH = (
    "This light edition has no PyTorch. Install the full edition, or choose a Python that has it in Edit > "
    "Preferences > Add-ons > Choreoscope"
)


class CHOREOSCOPE_OT_train(Task, bpy.types.Operator):
    """Teach the network from the starred takes, your grades and the library. After Cancel it goes on where it was"""

    bl_idname, bl_label = "choreoscope.train", "Train"
    bl_options: set[str] = set()

    preset: EnumProperty(
        name="Size",
        description="How large a network to train",
        items=[("default", "Default", "Trains in minutes"), ("paper", "Paper", "The published size. It wants a GPU")],
        options={"SKIP_SAVE"},
    )
    effort: FloatProperty(
        name="Effort", description="How much to train, against the usual", default=1, min=0.01, options={"SKIP_SAVE"}
    )

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        lists = context.scene.choreoscope
        taught = lists.standards or any(entry.key and (entry.standard or entry.grade) for entry in lists.takes)
        return _NO_TORCH if not has_torch() else "" if taught else "Make a standard, or star takes in the studio"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        STATUS.problems += yield Job(
            "train", folder=listing.studio_of(scene).folder, effort=self.effort, preset=self.preset
        )
        listing.refresh(scene)


class CHOREOSCOPE_OT_score(Task, bpy.types.Operator):
    """Have the network name each dancer's action and score it, and colour what its score rests on"""

    bl_idname, bl_label = "choreoscope.score", "Score"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if not has_torch():
            return "Scoring needs PyTorch too"
        return needs_dancers(context.scene) if context.scene.choreoscope.has_network else "Train the network first"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        takes = {figure.uid: figure.packed("take") for figure in dancers(scene)}
        outcomes = yield Job("score", model=listing.studio_of(scene).network, sources=list(takes.values()))
        for uid, packed in zip(takes, values_of(outcomes), strict=True):
            if packed and (figure := find_figure(scene, uid)):
                stage.keep_assessment(figure, Assessment.unpack(packed))
        stage.arrange(scene, colouring="ATTENTION")


class CHOREOSCOPE_PT_network(Panel, bpy.types.Panel):
    bl_label, step = "Network", "NETWORK"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        button(layout, CHOREOSCOPE_OT_train, "Train Again" if context.scene.choreoscope.has_network else "", "NODETREE")
        button(layout, CHOREOSCOPE_OT_score, icon="LIGHT")
        if context.scene.choreoscope.has_network:
            row, page = layout.row(), listing.studio_of(context.scene).training_page
            row.prop(context.scene.choreoscope, "charts")
            open_button(row, page, "See how training went, in your browser", "Training Curves")
        figure = listing.active_figure(context.scene)
        if not figure or not (found := figure.summary("assessment")):
            return
        paragraph(layout, figure.label, "USER", translate=False)
        if not found["familiar"]:
            paragraph(layout, "This take is unlike anything that the network was trained on.", "ERROR")
            return
        part = max(found["parts"], key=found["parts"].get)
        lines = ["{action}: {score:.0f} ± {uncertainty:.0f}".format_map(found)]
        lines.append(f"Most attention: {part.replace('_', ' ')} ({found['parts'][part]:.0%})")
        paragraph(layout, "\n".join(lines + [f"Likely next: {found['next_action']}"] * bool(found["next_action"])))


CLASSES = (CHOREOSCOPE_OT_train, CHOREOSCOPE_OT_score, CHOREOSCOPE_PT_network)
