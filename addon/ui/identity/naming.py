"""Who is dancing: suggested names for takes that have none."""

import json
from typing import Any

import bpy
from bpy.props import IntProperty, StringProperty

from ....engine.batch import successes
from ....engine.jobs.identity import enrol_dancers, identify_takes
from ....engine.messages import Message
from ..framework import listing, refreshing
from ..framework.sidebar import Panel, button, paragraph
from ..framework.task import ONCE, STATUS, BaseOperator, Steps, Task, in_worker

_MOST_LISTED = 8
_SUGGESTION_KEYS = ("dancer", "probability", "known", "probabilities")


def _names(scene: bpy.types.Scene) -> list[str]:
    return sorted({entry.dancer for entry in scene.choreoscope.takes if entry.key and entry.dancer})


def _unknown(scene: bpy.types.Scene) -> list[Any]:
    """List the takes with no enrolled name, such as one whose name was read from a recorder's file name."""
    enrolled = set(json.loads(scene.choreoscope.enrolled))
    return [entry for entry in scene.choreoscope.takes if entry.dancer not in enrolled]


class CHOREOSCOPE_OT_enrol(Task, bpy.types.Operator):
    """Learn how each dancer moves, from the studio's takes that have a name"""

    bl_idname, bl_label = "choreoscope.enrol", "Enrol Dancers"
    bl_options: set[str] = set()

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        return "" if len(_names(scene)) > 1 else "Name the takes of two or more dancers in the studio"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        studio = listing.studio_of(scene)
        yield from in_worker(enrol_dancers, studio.sheet, studio.roster, overwrite=True)
        refreshing.refresh(scene)


class CHOREOSCOPE_OT_identify(Task, bpy.types.Operator):
    """Suggest who is dancing in each take that has no enrolled name"""

    bl_idname, bl_label = "choreoscope.identify", "Suggest Names"

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        lists = scene.choreoscope
        if not lists.has_roster:
            return "Enrol the dancers first"
        return "" if _unknown(scene) else "Every take has an enrolled name already"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        unnamed = {each.take_id: each.ref for each in listing.labelled_takes(scene, _unknown(scene))}
        outcomes = yield from in_worker(identify_takes, list(unnamed.values()), listing.studio_of(scene).roster)
        guesses = dict(successes(unnamed, outcomes, STATUS.note))
        for entry in scene.choreoscope.takes:
            if guess := guesses.get(entry.take_id):
                entry.suggestion = json.dumps({key: getattr(guess, key) for key in _SUGGESTION_KEYS})


class CHOREOSCOPE_OT_name_take(BaseOperator, bpy.types.Operator):
    """Give the take this name"""

    bl_idname, bl_label, bl_options = "choreoscope.name_take", "Name Take", {"UNDO", "INTERNAL"}

    index: IntProperty(options=ONCE)
    dancer: StringProperty(options=ONCE)

    def run(self, scene: bpy.types.Scene) -> None:
        scene.choreoscope.takes[self.index].dancer = self.dancer
        refreshing.update_scene(scene)


class CHOREOSCOPE_MT_other_names(bpy.types.Menu):
    bl_label, bl_description = "Someone Else", "Choose another name, the likeliest first"

    def draw(self, context: bpy.types.Context) -> None:
        entry, takes = context.unnamed_take, context.scene.choreoscope.takes
        chances = json.loads(entry.suggestion)["probabilities"]
        for dancer in sorted(chances, key=chances.get, reverse=True):
            _name_button(self.layout, list(takes).index(entry), dancer, chances[dancer])
        self.layout.separator()
        self.layout.prop(entry, "dancer", text="", placeholder="A new dancer")


def _name_button(layout: bpy.types.UILayout, index: int, dancer: str, chance: float, **style: Any) -> None:
    text = f"{min(chance, 0.99):.0%}  {dancer}"
    settings = layout.operator(CHOREOSCOPE_OT_name_take.bl_idname, text=text, translate=False, **style)
    settings.index, settings.dancer = index, dancer


class CHOREOSCOPE_PT_identity(Panel, bpy.types.Panel):
    bl_label, step = "Who Is Dancing", "IDENTITY"

    def draw(self, context: bpy.types.Context) -> None:
        layout, lists = self.layout, context.scene.choreoscope
        button(layout, CHOREOSCOPE_OT_enrol, "Enrol Again" if lists.has_roster else "", "COMMUNITY")
        button(layout, CHOREOSCOPE_OT_identify, icon="QUESTION")
        waiting = [(index, entry) for index, entry in enumerate(lists.takes) if entry.suggestion]
        for index, entry in waiting[:_MOST_LISTED]:
            guess, column = json.loads(entry.suggestion), layout.column(align=True)
            column.label(text=entry.name, translate=False)
            row = column.row(align=True)
            row.context_pointer_set("unnamed_take", entry)
            if guess["known"]:
                _name_button(row, index, guess["dancer"], guess["probability"], icon="CHECKMARK")
            row.menu(
                "CHOREOSCOPE_MT_other_names", text="" if guess["known"] else "Not recognised", icon="DOWNARROW_HLT"
            )
        if more := waiting[_MOST_LISTED:]:
            paragraph(layout, Message("{number} more follow as you name these.", number=len(more)), faint=True)
