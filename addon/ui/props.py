"""Giving dancers a prop, and putting a take on a character of the user's."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty

from ...engine.errors import Refusal
from ...engine.messages import Message
from ...engine.props import HOLDERS
from ..language import translated
from ..scene import armatures, stage
from ..scene.character import put_take_on, stand_down, stand_in_of
from ..scene.props import holding
from ..scene.staging import staging_of
from ..scene.timeline import frame_rate
from .framework import listing
from .framework.sidebar import Panel, button, paragraph
from .framework.task import ONCE, BaseOperator, Dialog, Steps, Task
from .framework.teams import prepare_props

_PROPS = [
    ("pole", "Pole", "A pole for each dancer, through both hands"),
    ("lion", "Lion", "A southern lion's head and cloth, for one dancer or two"),
    ("dragon", "Dragon", "A dragon on poles, for three dancers or more"),
]
_HANDS = [
    ("both_hands", "Both Hands", "Its Z axis runs through both hands, as a pole does"),
    ("left_hand", "Left Hand", "Its Z axis runs along the forearm"),
    ("right_hand", "Right Hand", "Its Z axis runs along the forearm"),
]


class _OnFigure(BaseOperator):
    disabled_reason = staticmethod(listing.needs_figure)


class CHOREOSCOPE_OT_give_prop(_OnFigure, Task, bpy.types.Operator):
    """Have the selected dancer, and any who danced with them, carry this"""

    bl_idname, bl_label = "choreoscope.give_prop", "Give Prop"

    prop: EnumProperty(name="Prop", description="What they carry", items=_PROPS, options=ONCE)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        yield 0, Message("Making the prop")
        holding.give_prop(holding.in_file(figure := listing.required_figure(scene)), self.prop)
        try:
            yield from prepare_props(scene, figure)
        except GeneratorExit:  # It was cancelled.
            holding.take_props_away(figure)
            raise
        stage.arrange(scene, focus="")


class CHOREOSCOPE_OT_turn_prop_round(_OnFigure, Task, bpy.types.Operator):
    """Give the head to the dancer who has the tail"""

    bl_idname, bl_label = "choreoscope.turn_prop_round", "Swap Head and Tail"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        holding.turn_round(figure := listing.required_figure(scene))
        yield from prepare_props(scene, figure)
        stage.arrange(scene, focus="")


class CHOREOSCOPE_OT_put_props_down(_OnFigure, bpy.types.Operator):
    """Take away what the selected dancer carries. An object of your own goes back to where it was"""

    bl_idname, bl_label = "choreoscope.put_props_down", "Put Down"

    def run(self, scene: bpy.types.Scene) -> None:
        holding.take_props_away(listing.required_figure(scene))
        stage.arrange(scene)


def _object_names(self: Any, context: bpy.types.Context, text: str) -> list[str]:
    return [item.name for item in holding.holdable_objects(context.scene)]


class CHOREOSCOPE_OT_hold_object(_OnFigure, Dialog, bpy.types.Operator):
    """Put an object of your own in the selected dancer's hands"""

    bl_idname, bl_label, verb = "choreoscope.hold_object", "Hold My Object", "Hold"

    item: StringProperty(name="Object", description="It is held by its origin", search=_object_names, options=ONCE)
    hands: EnumProperty(name="Held In", description="Which hands hold it", items=_HANDS)

    def prepare(self, scene: bpy.types.Scene) -> None:
        if not (items := holding.holdable_objects(scene)):
            raise Refusal("This scene has no object of your own. Add one, or bring one in with File > Import.")
        self.item = max(items, key=lambda item: item.select_get()).name

    def run(self, scene: bpy.types.Scene) -> None:
        if (item := scene.objects.get(self.item)) not in holding.holdable_objects(scene):
            raise Refusal("Choose one of your own objects from the list.")
        holding.hold_object(listing.required_figure(scene), item, self.hands)
        stage.arrange(scene, focus="")


def _armature_names(self: Any, context: bpy.types.Context, text: str) -> list[str]:
    return [rig.name for rig in armatures.users_armatures(context.scene)]


class CHOREOSCOPE_OT_put_on_character(_OnFigure, Dialog, bpy.types.Operator):
    """Have a character of your own dance the selected take. Its bones are named as in Mixamo, Rigify or VRM"""

    bl_idname, bl_label, verb = "choreoscope.put_on_character", "Put Take on Character", "Put Take On"

    armature: StringProperty(name="Armature", description="The character's bones", search=_armature_names, options=ONCE)
    stand_in: BoolProperty(
        name="Take the Figure's Place",
        description="Stand where the figure does, at its size. Otherwise the character dances where it is",
        default=True,
    )

    def prepare(self, scene: bpy.types.Scene) -> None:
        self.armature = armatures.likeliest_character(scene).name

    def run(self, scene: bpy.types.Scene) -> None:
        rig = scene.objects.get(self.armature) if self.armature else armatures.likeliest_character(scene)
        if rig not in armatures.users_armatures(scene):
            raise Refusal("Choose one of your own objects from the list.")
        put_take_on(rig, listing.required_figure(scene), staging_of(scene), frame_rate(scene), self.stand_in)
        stage.arrange(scene)


class CHOREOSCOPE_OT_bring_figure_back(_OnFigure, bpy.types.Operator):
    """Show the figure again. Your character goes back to where it was, and keeps its keys"""

    bl_idname, bl_label = "choreoscope.bring_figure_back", "Bring Figure Back"

    def run(self, scene: bpy.types.Scene) -> None:
        if rig := stand_in_of(listing.required_figure(scene)):
            stand_down(rig)
        stage.arrange(scene)


class CHOREOSCOPE_PT_props(Panel, bpy.types.Panel):
    bl_label = "Props and Characters"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and context.scene.choreoscope.step in ("STAGE", "TEAM")

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = self.layout, context.scene
        if not (figure := listing.active_figure(scene)):
            paragraph(layout, listing.needs_figure(scene), faint=True)
            return
        carried, count, row = holding.props_of([figure]), len(holding.partners_of(figure)), layout.row(align=True)
        for kind, label, _ in _PROPS:
            cell, is_carried = row.row(align=True), any(prop.kind == kind for prop in carried)
            cell.enabled = count in HOLDERS[kind]
            cell.operator(CHOREOSCOPE_OT_give_prop.bl_idname, text=translated(label), depress=is_carried).prop = kind
        if carried:
            row = layout.row()
            row.prop(scene.choreoscope, "see_through")
            button(row, CHOREOSCOPE_OT_put_props_down)
        if any(prop.has_ends for prop in carried):
            button(layout, CHOREOSCOPE_OT_turn_prop_round, icon="ARROW_LEFTRIGHT")
        column = layout.column(align=True)
        button(column, CHOREOSCOPE_OT_hold_object, icon="OBJECT_DATA")
        change = CHOREOSCOPE_OT_bring_figure_back if stand_in_of(figure) else CHOREOSCOPE_OT_put_on_character
        button(column, change, icon="OUTLINER_OB_ARMATURE")
