"""Deleting a take, or a dancer with everything that was made from them."""

import bpy

from ....engine.jobs.erasure import erase_dancer, plan_erasure
from ....engine.messages import Message, comma_list
from ...scene import stage
from ...scene.figure import dancers, staged_template
from ...scene.overlays.charts import keep_style_map
from ..framework import listing
from ..framework.sidebar import paragraph
from ..framework.task import STATUS, BaseOperator, Dialog
from ..recording.settings import forget_dancer


class CHOREOSCOPE_OT_delete_take(BaseOperator, bpy.types.Operator):
    """Delete the selected take, and the studio's copy of its recording"""

    bl_idname, bl_label = "choreoscope.delete_take", "Delete Take"

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        return "" if listing.active_take(scene) else "Select a take in the list"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        entry = listing.active_take(context.scene)
        if not entry.key:
            return self.execute(context)
        return self.confirm(context, event, Message("Delete {name} from the studio?", name=entry.name))

    def run(self, scene: bpy.types.Scene) -> None:
        entry = listing.active_take(scene)
        if entry.key:
            listing.studio_of(scene).remove([entry.key])
        listing.remove_figures(scene, [entry])
        listing.update_scene(scene)


class CHOREOSCOPE_OT_delete_dancer(Dialog, bpy.types.Operator):
    """Delete all of this dancer's takes, and what was made from them"""

    bl_idname, bl_label = "choreoscope.delete_dancer", "Delete Dancer"
    verb = "Delete"

    disabled_reason = staticmethod(listing.needs_named_take)

    def prepare(self, scene: bpy.types.Scene) -> None:
        studio, dancer = listing.studio_of(scene), listing.active_take(scene).dancer
        plan = plan_erasure(studio, dancer)
        self._deleted = [
            Message("{number} takes by {name}", number=len(plan.takes), name=dancer),
            *plan.deleted.values(),
        ]
        if studio.trials.exists():
            self._deleted.append("their part in any trial")
        self._warning = _rebuild_warning(plan.to_rebuild)

    def draw(self, context: bpy.types.Context) -> None:
        paragraph(self.layout, "This cannot be undone. It deletes:", "ERROR")
        for each in self._deleted:
            paragraph(self.layout, each, "DOT")
        paragraph(self.layout, self._warning)

    def run(self, scene: bpy.types.Scene) -> None:
        dancer = listing.active_take(scene).dancer
        plan = erase_dancer(listing.studio_of(scene), dancer)
        listing.remove_figures(scene, (entry for entry in scene.choreoscope.takes if entry.dancer == dancer))
        template = staged_template(scene)
        if template and dancer in [source.dancer for source in template.sources]:
            stage.set_standard(scene, None)
        scene.choreoscope.grids = ""
        forget_dancer(scene, dancer)
        keep_style_map(scene, {})
        for figure in dancers(scene):
            figure.store("style", None)
        STATUS.problems = [_rebuild_warning(plan.to_rebuild)] if plan.to_rebuild else []
        listing.update_scene(scene)


def _rebuild_warning(names: list[str]) -> str:
    warning = Message("These standards include their takes, so make them again: {names}.", names=comma_list(names))
    return warning if names else ""
