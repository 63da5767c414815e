"""Setting a scene up, and reading back what Blender shows."""

import bpy
import numpy as np
from bpy_extras.object_utils import world_to_camera_view
from PIL import Image

from choreoscope.addon.render.picture import render_picture
from choreoscope.addon.scene import stage
from choreoscope.engine.compare.comparison import compare
from choreoscope.engine.motion.skeleton import BONES
from support import standard


def new_scene(home, monkeypatch):
    """Blender's startup file, with the default studio under `home`."""
    from choreoscope.addon.ui.framework.task import STATUS

    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setattr("choreoscope.addon.ui.framework.preferences.documents_folder", lambda: None)
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    STATUS.problems = []
    return bpy.context.scene


def joints(rig, frame):
    """In the world, in the order of JOINTS."""
    bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
    bones = rig.pose.bones
    return np.array([rig.matrix_world @ point for point in (bones["hips"].head, *(bones[b.name].tail for b in BONES))])


def staged(scene, dance, *takes, **staging):
    figures = [stage.add_take(scene, take) for take in takes]
    stage.set_standard(scene, standard(dance))
    for figure, take in zip(figures, takes, strict=True):
        stage.keep_comparison(figure, compare(take, standard(dance)))
    stage.arrange(scene, **staging)
    return figures


def bone_colours(scene, rig, frame, path, *bones):
    """The rendered RGB at the middle of each bone."""
    scene.frame_set(frame)
    scene.render.resolution_percentage = 50
    render_picture(scene, path)
    pixels = np.asarray(Image.open(path).convert("RGB"), float)
    spots = [
        world_to_camera_view(scene, scene.camera, rig.matrix_world @ rig.pose.bones[name].center) for name in bones
    ]
    return [pixels[int((1 - spot.y) * pixels.shape[0]), int(spot.x * pixels.shape[1])] for spot in spots]


def is_warm(colour):
    return colour[0] > 1.4 * colour[2]


def is_blue(colour):
    return colour[2] > 1.8 * colour[0]
