"""The Send step's panel."""

import json

import bpy

from ....engine.classroom.languages import NAMES, language_code
from ....engine.jobs.sending import sending_folder
from ....engine.messages import Message
from ...language import translated
from ...scene.reviews import staged_marking
from ..framework import listing
from ..framework.sidebar import Panel, button, open_button, paragraph
from .choices import chosen_takes
from .player import PLAYER, draw_controls
from .report import CHOREOSCOPE_OT_make_report, draw_grid
from .sending import CHOREOSCOPE_OT_send, CHOREOSCOPE_OT_set_language
from .videos import CHOREOSCOPE_OT_make_videos, CHOREOSCOPE_OT_preview_video


def _draw_student(layout: bpy.types.UILayout, scene: bpy.types.Scene) -> None:
    if PLAYER.preview:
        draw_controls(layout)
    elif (entry := listing.active_take(scene)) and not entry.standard:
        row = layout.row(align=True)
        row.operator(CHOREOSCOPE_OT_preview_video.bl_idname, icon="PLAY")
        cells = [each.language for each in scene.choreoscope.takes if each.dancer == entry.dancer and each.language]
        name = NAMES.get(language_code(cells[-1] if cells else "")) or translated("Language")
        row.operator_menu_enum(
            CHOREOSCOPE_OT_set_language.bl_idname, "language", text=name, icon="WORLD", translate=False
        )


class CHOREOSCOPE_PT_share(Panel, bpy.types.Panel):
    bl_label, step = "Send", "SHARE"

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = self.layout, context.scene
        lists, studio = scene.choreoscope, listing.studio_of(scene)
        _draw_student(layout, scene)
        if (standard := listing.active_standard(scene)) and standard.synthetic and not listing.is_sample(scene):
            paragraph(
                layout,
                Message("{name} is a synthetic standard. Make your own before you send.", name=standard.name),
                "ERROR",
            )
        button(layout, CHOREOSCOPE_OT_send, icon="EXPORT", big=True)
        if (folder := sending_folder(studio, chosen_takes(scene))).is_dir():
            open_button(
                layout, folder, "Open the folder that has a file for each student", "Open the Pages", "FILE_FOLDER"
            )
        layout.separator()
        row = layout.row(align=True)
        row.operator(CHOREOSCOPE_OT_make_videos.bl_idname, text=translated("Other Videos"), icon="RENDER_ANIMATION")
        if lists.has_videos:
            open_button(row, studio.videos, "Open the folder of videos", icon="FILE_FOLDER")
        layout.operator(CHOREOSCOPE_OT_make_report.bl_idname, icon="SPREADSHEET")
        if lists.grids:
            row = layout.row(align=True)
            open_button(row, studio.report / "index.html", "Read the report in your browser", "Open Page", "URL")
            open_button(row, studio.report, "Open the folder of pages and spreadsheets", icon="FILE_FOLDER")
            for name, rows in json.loads(lists.grids).items():
                draw_grid(layout, name, rows, staged_marking(scene))
