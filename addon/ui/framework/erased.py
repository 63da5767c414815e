"""Keeps deleted dancers out of the scene, although an undo or a saved file can bring them back."""

import json
from pathlib import Path

import bpy

from ....engine.studio.class_list import names_in
from ....engine.studio.names import name_key
from ....engine.studio.origins import source_id
from ....engine.studio.register import Register
from ....engine.studio.studio import Studio
from ...scene import stage
from ...scene.figure import dancers, staged_template
from ...scene.overlays.charts import keep_style_map


def forget_erased(studio: Studio, register: Register) -> None:
    """Take out of every scene whatever holds somebody whom this studio has deleted, or their name."""
    for scene in bpy.data.scenes if register.erased else ():
        removed = False
        for figure in dancers(scene):
            if any(map(register.is_erased, figure.labels.get("made_from", [figure.labels.get("take_id", "")]))):
                figure.remove()
                removed = True
        seen = scene.choreoscope.erasures
        is_behind = seen != erasures_stamp(register) and seen.partition(" ")[2] == register.identity
        if template := staged_template(scene):
            sources = list(map(source_id, template.sources))
            # Some standards name their takes without ids, and then all that shows is that they are now nobody's.
            is_orphan = is_behind and not all(map(register.owners, sources))
            # Or it has lost a video that showed them, and so that video's sound.
            is_unfilmed = is_behind and template.take.footage and not Path(template.take.footage.path).exists()
            if (is_orphan or is_unfilmed or any(map(register.is_erased, sources))) and all(
                each.pack() != template.pack() for each in studio.library.contents().values()
            ):
                stage.set_standard(scene, None)
                removed = True
        if is_behind:
            _forget_names(scene, register)
        if removed or (is_behind and scene.get(stage.IS_SET_UP)):
            stage.arrange(scene, move_view=False)


def erasures_stamp(register: Register) -> str:
    """Make a text that changes whenever a studio deletes a dancer."""
    return f"{len(register.erased)} {register.identity}"


def _forget_names(scene: bpy.types.Scene, register: Register) -> None:
    lists, settings = scene.choreoscope, scene.choreoscope_capture
    listed = {*json.loads(lists.people), *(entry.dancer for entry in lists.takes if register.is_erased(entry.take_id))}
    gone = set(map(name_key, listed)) - {name_key(name) for each in register.people.values() for name in each.names}
    settings.class_list = ", ".join(name for name in names_in(settings.class_list) if name_key(name) not in gone)
    settings.dancer = "" if name_key(settings.dancer) in gone else settings.dancer
    for figure in dancers(scene):
        figure.store("style", None)
    for entry in lists.takes:
        entry.suggestion = ""
    lists.grids = ""
    keep_style_map(scene, {})
