"""Making takes from the animated armatures in the scene."""

from collections.abc import Generator
from typing import Any

import bpy
import numpy as np

from ....engine.errors import Refusal
from ....engine.jobs.arrays import check_rig, take_from_rig
from ....engine.messages import Message
from ....engine.motion.take import Take
from ...scene import armatures, stage
from ...scene.timeline import frame_rate
from ..framework import listing, refreshing
from ..framework.sidebar import open_sidebar
from ..framework.task import STATUS, Step, Steps, Task


class CHOREOSCOPE_OT_take_from_armature(Task, bpy.types.Operator):
    """Make a take from the selected armature's animation, such as one imported from FBX, glTF or VRM"""

    bl_idname, bl_label = "choreoscope.take_from_armature", "Take from Armature"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        newest = ""
        for name in [rig.name for rig in armatures.chosen_armatures(scene)]:
            try:
                take = yield from _read(scene, name)
            except Refusal as refusal:
                STATUS.note(refusal.message)
                continue
            stage.prepare_scene(scene, take, armatures.imported_objects(scene))
            newest = stage.add_take(scene, take).uid
            for item in armatures.character(scene.objects[name]):
                item.hide_set(True)
                item.hide_render = True
        if not newest:
            raise Refusal(STATUS.problems.pop(0))
        open_sidebar()
        refreshing.update_scene(scene, active=newest, focus="")
        listing.select_take(scene, figure=newest)
        self.inform("The take is on stage. Its armature is unchanged, and hidden in the Outliner")


def _read(scene: bpy.types.Scene, name: str) -> Generator[Step, Any, Take]:
    rig = _still_there(scene, name)
    frames, rest = armatures.frames_of(rig), armatures.rest_points(rig)
    if len(frames) < 2:
        raise Refusal("this armature has no animation. Import the file with its motion, or give it an action.").about(
            name
        )
    axes = np.array(rig.matrix_world.to_3x3()).T
    check_rig(name, list(rest), len(frames))
    poses: list[np.ndarray] = []
    while len(poses) < len(frames):
        yield len(poses) / len(frames), Message("Importing {name}", name=name)
        poses += armatures.sample(scene, _still_there(scene, name, list(rest)), frames[len(poses) :])
    return take_from_rig(name, rest, np.array(poses), axes, frame_rate(scene))


def _still_there(scene: bpy.types.Scene, name: str, bones: list[str] | None = None) -> bpy.types.Object:
    """Find the armature again, because the user may edit the scene between steps."""
    rig = scene.objects.get(name)
    if not rig or rig.type != "ARMATURE" or bones not in (None, list(armatures.rest_points(rig))):
        raise Refusal("this armature was changed while it was being read. Try again.").about(name)
    return rig
