"""Renaming a dancer, and deleting one with everything that was made from them."""

import json
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from ....engine.errors import Refusal
from ....engine.formats.sheet.grid import normalise
from ....engine.jobs.erasure import ORIGINALS_REMAIN, erase_dancer, plan_erasure
from ....engine.jobs.people import rename_dancer
from ....engine.messages import Message
from ....engine.studio.origins import register_imports
from ...language import translated
from ...scene.figure import find_figure
from ..framework import listing, refreshing
from ..framework.footage import footage_closed
from ..framework.sidebar import paragraph
from ..framework.task import ONCE, STATUS, Dialog, Steps, Task, in_worker


def _needs_dancer(scene: bpy.types.Scene) -> str:
    named = json.loads(scene.choreoscope.people) or any(entry.dancer for entry in scene.choreoscope.takes)
    return "" if named else "Name the dancer of a take first"


def _entries_of(scene: bpy.types.Scene, dancer: str) -> list[Any]:
    return [entry for entry in scene.choreoscope.takes if normalise(entry.dancer) == normalise(dancer)]


def _chosen(scene: bpy.types.Scene, dancer: str) -> str:
    """Return the dancer who was named, or else the selected take's. The studio is told of their imported takes."""
    if not (dancer := dancer or getattr(listing.active_take(scene), "dancer", "")):
        raise Refusal("Select a take that has a dancer's name, or choose the dancer from the list's menu.")
    if imports := {entry.take_id: dancer for entry in _entries_of(scene, dancer) if not entry.key}:
        register_imports(listing.studio_of(scene), imports)
    return dancer


class CHOREOSCOPE_OT_rename_dancer(Dialog, bpy.types.Operator):
    """Give the selected take's dancer another name, in all of their takes and trials"""

    bl_idname, bl_label = "choreoscope.rename_dancer", "Rename Dancer"
    verb, waits_for_background = "Rename", True

    name: StringProperty(name="New Name", description="What they are to be called", options={*ONCE, "TEXTEDIT_UPDATE"})
    merge: BoolProperty(name="They Are One Person", description="Put the two dancers' takes together", options=ONCE)

    disabled_reason = staticmethod(listing.needs_named_take)

    def prepare(self, scene: bpy.types.Scene) -> None:
        self.name = listing.active_take(scene).dancer

    def _is_taken(self, scene: bpy.types.Scene) -> bool:
        others = set(map(normalise, json.loads(scene.choreoscope.people))) - {
            normalise(listing.active_take(scene).dancer)
        }
        return normalise(self.name) in others

    def draw(self, context: bpy.types.Context) -> None:
        field = self.layout.row()
        field.activate_init = True
        field.prop(self, "name")
        if self._is_taken(context.scene):
            words = "There is already a dancer called {name}. Making the two one person cannot be undone."
            paragraph(self.layout, Message(words, name=self.name.strip()), "ERROR")
            self.layout.prop(self, "merge")

    def run(self, scene: bpy.types.Scene) -> None:
        if self._is_taken(scene) and not self.merge:
            words = "There is already a dancer called {name}. Choose another name, or tick They Are One Person."
            raise Refusal(words, name=self.name.strip())
        old = _chosen(scene, "")
        rename_dancer(listing.studio_of(scene), old, self.name, self.merge)
        for entry in _entries_of(scene, old):
            if not entry.key and (figure := find_figure(scene, entry.figure)):
                figure.labels |= {"dancer": self.name.strip()}
        scene.choreoscope.grids = ""
        refreshing.update_scene(scene)


class CHOREOSCOPE_OT_delete_dancer(Dialog, Task, bpy.types.Operator):
    """Delete all of this dancer's takes, and what was made from them"""

    bl_idname, bl_label = "choreoscope.delete_dancer", "Delete Dancer"
    verb, waits_for_background = "Delete", True

    dancer: StringProperty(description="By default, the selected take's", options=ONCE)

    disabled_reason = staticmethod(_needs_dancer)

    def prepare(self, scene: bpy.types.Scene) -> None:
        self.dancer = _chosen(scene, self.dancer)
        self._erasure = plan_erasure(listing.studio_of(scene), self.dancer)

    def draw(self, context: bpy.types.Context) -> None:
        for line in self._erasure.shared_warning():
            paragraph(self.layout, line, "COMMUNITY")
            self.layout.separator()
        paragraph(self.layout, "This cannot be undone. It deletes:", "ERROR")
        for line in self._erasure.summary():
            paragraph(self.layout, line, "DOT")
        for line in (*self._erasure.left, ORIGINALS_REMAIN):
            self.layout.separator()
            paragraph(self.layout, line, "INFO")

    def steps(self, scene: bpy.types.Scene) -> Steps:
        dancer = _chosen(scene, self.dancer)
        refreshing.refresh(scene)  # So that the scene knows the studio as it was, and sees who has gone.
        with footage_closed(scene):
            erasure = yield from in_worker(erase_dancer, listing.studio_of(scene), dancer)
        STATUS.problems += erasure.left
        refreshing.update_scene(scene)
        self.inform(Message("Deleted {name}", name=erasure.dancer))


class CHOREOSCOPE_MT_delete_dancer(bpy.types.Menu):
    bl_label = "Delete Dancer"
    bl_description = "Delete anyone who has danced here, even if their takes have already been deleted"

    def draw(self, context: bpy.types.Context) -> None:
        listed = {entry.dancer for entry in context.scene.choreoscope.takes} - {""}
        names = sorted({*listed, *json.loads(context.scene.choreoscope.people)}, key=str.casefold)
        self.layout.operator_context = "INVOKE_DEFAULT"
        flow = self.layout.column_flow(columns=1 + (len(names) - 1) // 24)
        for name in names:
            text = name if name in listed else translated(Message("{name} (no takes left)", name=name))
            flow.operator(CHOREOSCOPE_OT_delete_dancer.bl_idname, text=text, translate=False).dancer = name
