"""Things that follow a dancer's joints: trails, and the ring round a part."""

import bpy
import numpy as np

from ....engine.film.look import HIGHLIGHT
from ....engine.film.strokes import ring_round
from ....engine.motion.skeleton import JOINT, SIDES
from ....engine.reports.palette import rgb
from ..body.nodes import FIRST_FRAME, FRAME, trail_tree
from ..compat import set_modifier_input
from ..data import keyed_action, set_action, set_int_attribute, srgb_to_linear
from .drawing import SCREEN_AXES, Drawing

_TRAILED = [JOINT[f"{side}_{joint}"] for side in SIDES for joint in ("wrist", "ankle")]
_TRAIL_COLOUR = "#8ef0e0"


def add_trails(collection: bpy.types.Collection, positions: np.ndarray, frames: float) -> None:
    """Trail the wrists and ankles over the last `frames`. `positions` is (scene frames, joints, 3) in the world."""
    paths = positions[:, _TRAILED]
    index = np.arange(paths.shape[0] * paths.shape[1]).reshape(paths.shape[:2])
    mesh = bpy.data.meshes.new("Trails")
    mesh.from_pydata(paths.reshape(-1, 3), np.stack([index[:-1], index[1:]], axis=-1).reshape(-1, 2).tolist(), [])
    set_int_attribute(mesh, FRAME, index.ravel() // len(_TRAILED) + FIRST_FRAME)
    trails = bpy.data.objects.new("Trails", mesh)
    trails.color, trails.hide_select = srgb_to_linear(rgb(_TRAIL_COLOUR)), True
    modifier = trails.modifiers.new("Trail", "NODES")
    modifier.node_group = trail_tree()
    set_modifier_input(modifier, float(frames))
    collection.objects.link(trails)


def add_ring(collection: bpy.types.Collection, points: np.ndarray, part: str, depth: float) -> None:
    """Circle one part of the body with a ring that follows it. `points` is (scene frames, joints, 2) on screen."""
    centres, radius = ring_round(points, [part], height=1.8)
    layer = Drawing(collection, depth)
    layer.ring(0, 0, radius, radius + 0.012, HIGHLIGHT)
    frames = np.arange(len(points)) + FIRST_FRAME
    locations = centres @ SCREEN_AXES[:, :2].T
    set_action(layer.finish("Ring"), keyed_action("Ring", frames, {("Ring", "location"): locations}))
