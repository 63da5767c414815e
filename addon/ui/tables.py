"""Getting the numbers behind the stage's colours out, as spreadsheets."""

import bpy

from ...engine.jobs.tables import save_stage_tables
from ..scene.figure import find_figure, staged_template
from .framework import listing
from .framework.sidebar import Panel, button, open_button, paragraph
from .framework.task import Steps, Task, in_worker

_RESULTS = ("comparison", "assessment", "signature")


class CHOREOSCOPE_OT_save_tables(Task, bpy.types.Operator):
    """Write a spreadsheet for each dancer on stage, with a row for each frame"""

    bl_idname, bl_label = "choreoscope.save_tables", "Save Tables"
    bl_options: set[str] = set()

    disabled_reason = staticmethod(listing.needs_dancers)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        staged = [(each, figure) for each in scene.choreoscope.takes if (figure := find_figure(scene, each.figure))]
        takes, standard = listing.labelled_takes(scene, (entry for entry, _ in staged)), staged_template(scene)
        results = [{name: figure.packed(name) for name in _RESULTS if figure.has(name)} for _, figure in staged]
        start = standard.origin if standard else 0.0
        yield from in_worker(save_stage_tables, listing.studio_of(scene), takes, results, start)


class CHOREOSCOPE_PT_tables(Panel, bpy.types.Panel):
    bl_label, bl_options, step = "Numbers", {"DEFAULT_CLOSED"}, "STAGE"

    def draw(self, context: bpy.types.Context) -> None:
        words = "Joint angles for each frame, with deviation, lag, attention and signature once they are worked out."
        paragraph(self.layout, words, faint=True)
        button(self.layout, CHOREOSCOPE_OT_save_tables, icon="SPREADSHEET")
        if (folder := listing.studio_of(context.scene).tables).is_dir():
            open_button(self.layout, folder, "Open the folder of tables", "Open the Tables", "FILE_FOLDER")
