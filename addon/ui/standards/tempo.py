"""Tapping the standard's tempo."""

import time
from dataclasses import replace

import bpy

from ....engine.batch import attempt
from ....engine.compare.tapping import FEWEST_TAPS, Taps
from ....engine.messages import Message
from ...language import translated
from ...scene.staging import staging_of
from ..framework import listing
from ..framework.sidebar import Panel, paragraph
from ..framework.task import BaseOperator
from .phrases import OnPhrase, needs_standard_in_view, save_quickly, standard_playhead

TAPS = Taps()


class CHOREOSCOPE_OT_tap_tempo(OnPhrase, BaseOperator, bpy.types.Operator):
    """Click on each beat. If the standard is playing, that also sets where its beats fall"""

    bl_idname, bl_label = "choreoscope.tap_tempo", "Tap"

    def run(self, scene: bpy.types.Scene) -> None:
        is_playing = bpy.context.screen and bpy.context.screen.is_animation_playing
        if is_playing and not needs_standard_in_view(scene):
            TAPS.tap(time.monotonic(), standard_playhead(scene), staging_of(scene).speed)
        else:
            TAPS.tap(time.monotonic())


class CHOREOSCOPE_OT_use_tempo(OnPhrase, BaseOperator, bpy.types.Operator):
    """Give the standard the tempo that you tapped. Dancers are then held to its beat"""

    bl_idname, bl_label = "choreoscope.use_tempo", "Use This Tempo"

    def run(self, scene: bpy.types.Scene) -> None:
        template = listing.chosen_template(scene)
        save_quickly(scene, replace(template, beat=TAPS.beat(template.beat)))
        TAPS.clear()


class CHOREOSCOPE_PT_tempo(Panel, bpy.types.Panel):
    bl_label, bl_options, step = "Tempo", {"DEFAULT_CLOSED"}, "STANDARD"

    def draw(self, context: bpy.types.Context) -> None:
        if lack := listing.lacks_standard(context.scene):
            paragraph(self.layout, lack, faint=True)
            return
        row = self.layout.row()
        row.scale_y = 1.6
        row.operator(CHOREOSCOPE_OT_tap_tempo.bl_idname, icon="MOUSE_LMB")
        if beat := attempt(TAPS.beat).value:
            words = translated(Message("Use {tempo:.0f} Beats a Minute", tempo=beat.tempo))
            self.layout.operator(CHOREOSCOPE_OT_use_tempo.bl_idname, text=words, icon="CHECKMARK")
        else:
            words = Message("Play the standard, and click Tap on {count} or more beats in a row.", count=FEWEST_TAPS)
            paragraph(self.layout, words, faint=True)
