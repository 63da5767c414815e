"""Deleting a take, or a dancer with everything that was made from them."""

import bpy

from ...engine.errors import Refusal
from ...engine.jobs.erasure import erase_dancer, plan_erasure
from ..scene import stage
from ..scene.figure import dancers, find_figure, standard_figure
from ..scene.overlays.charts import keep_style_map
from . import listing
from .capture_settings import forget_dancer
from .sidebar import paragraph
from .task import STATUS, Action


class CHOREOSCOPE_OT_delete_take(Action, bpy.types.Operator):
    """Delete the selected take, and the studio's copy of its recording"""

    bl_idname, bl_label = "choreoscope.delete_take", "Delete Take"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return "" if listing.active_take(context.scene) else "Select a take in the list"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        entry = listing.active_take(context.scene)
        if not entry.key:
            return self.execute(context)
        return self.confirm(context, event, f"Delete {entry.name} from the studio?")

    def act(self, context: bpy.types.Context) -> None:
        scene, entry = context.scene, listing.active_take(context.scene)
        if entry.key:
            listing.studio_of(scene).remove([entry.key])
        if figure := listing.active_figure(scene):
            figure.remove()
        listing.settle(scene)


class CHOREOSCOPE_OT_delete_dancer(Action, bpy.types.Operator):
    """Delete all of this dancer's takes, and what was made from them"""

    bl_idname, bl_label = "choreoscope.delete_dancer", "Delete Dancer"

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return listing.needs_named_take(context.scene)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        dancer = listing.active_take(context.scene).dancer
        try:
            plan = plan_erasure(listing.studio_of(context.scene), dancer)
        except (Refusal, OSError) as error:
            return self.refuse(error)
        self._going = [f"{len(plan.takes)} takes by {dancer}", *plan.deleted.values()]
        self._going += ["their part in any trial"] * listing.studio_of(context.scene).trials.exists()
        self._warning = _rebuilding(plan.to_rebuild)
        return self.ask(context, "Delete")

    def draw(self, context: bpy.types.Context) -> None:
        paragraph(self.layout, "This cannot be undone. It deletes:", "ERROR")
        for each in self._going:
            paragraph(self.layout, each, "DOT")
        paragraph(self.layout, self._warning)

    def act(self, context: bpy.types.Context) -> None:
        scene, dancer = context.scene, listing.active_take(context.scene).dancer
        plan = erase_dancer(listing.studio_of(scene), dancer)
        for entry in scene.choreoscope.takes:
            if entry.dancer == dancer and (figure := find_figure(scene, entry.figure)):
                figure.remove()
        template = standard.template() if (standard := standard_figure(scene)) else None
        if template and dancer in [source.dancer for source in template.sources]:
            stage.set_standard(scene, None)
        scene.choreoscope.grids = ""
        forget_dancer(scene, dancer)
        keep_style_map(scene, {})
        for figure in dancers(scene):
            figure.store("style", None)
        STATUS.problems = [_rebuilding(plan.to_rebuild)] * bool(plan.to_rebuild)
        listing.settle(scene)


def _rebuilding(names: list[str]) -> str:
    return f"These standards include their takes, so make them again: {', '.join(names)}." if names else ""


CLASSES = (CHOREOSCOPE_OT_delete_take, CHOREOSCOPE_OT_delete_dancer)
