"""The armature and its keys."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np

from ....engine.motion.kinematics import PARENT_BONES, Animation
from ....engine.motion.skeleton import BONE_HEADS, BONES
from ..data import keyed_action

_ROOT = BONES[0].name


def new_rig(name: str, rest: np.ndarray, collection: bpy.types.Collection) -> bpy.types.Object:
    """Add an armature whose bones join these T-pose joints."""
    armature = bpy.data.armatures.new(name)
    armature.display_type = "STICK"
    rig = bpy.data.objects.new(name, armature)
    collection.objects.link(rig)
    shape_rig(rig, rest)
    return rig


@contextmanager
def editing_bones(rig: bpy.types.Object) -> Iterator[bpy.types.ArmatureEditBones]:
    """Open a rig's bones for editing. It becomes the active object, and is left in Object mode."""
    layer = bpy.context.view_layer
    if layer.objects.active and layer.objects.active.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for other in list(layer.objects.selected):
        if other:
            other.select_set(False)
    rig.hide_viewport = False
    rig.hide_set(False)
    layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    yield rig.data.edit_bones
    bpy.ops.object.mode_set(mode="OBJECT")


def shape_rig(rig: bpy.types.Object, rest: np.ndarray) -> None:
    """Give a rig bones that join these T-pose joints."""
    with editing_bones(rig) as edited:
        bones = [edited.get(bone.name) or edited.new(bone.name) for bone in BONES]
        for index, (bone, head) in enumerate(zip(bones, BONE_HEADS, strict=True)):
            bone.head, bone.tail = rest[head], rest[index + 1]
            # With Z forward, every elbow and knee hinges on its bone's X.
            bone.align_roll((0, 0, 1) if bone.name.startswith(("foot", "thumb")) else (0, -1, 0))
            if index:
                bone.parent, bone.use_connect = bones[PARENT_BONES[index]], bool(head)


def _in_bone_space(rig: bpy.types.Object, animation: Animation) -> tuple[np.ndarray, list[np.ndarray]]:
    """Return the root's location and each bone's rotation, along the bones' own axes as Blender wants them."""
    axes = np.array([rig.data.bones[bone.name].matrix_local for bone in BONES])[:, :3, :3]
    turns = np.moveaxis(animation.rotations, 1, 0)
    rotations = [np.c_[turn[:, 0], turn[:, 1:] @ own] for turn, own in zip(turns, axes, strict=True)]
    return (animation.pelvis - animation.rest[0]) @ axes[0], rotations


def action_for(rig: bpy.types.Object, animation: Animation, frames: np.ndarray) -> bpy.types.Action:
    """Make an action with root motion, and rotation keys for each bone that ever turns."""
    location, rotations = _in_bone_space(rig, animation)
    channels = {(_ROOT, f'pose.bones["{_ROOT}"].location'): location}
    for bone, turns in zip(BONES, rotations, strict=True):
        if bone.name == _ROOT or turns[:, 1:].any():
            channels[bone.name, f'pose.bones["{bone.name}"].rotation_quaternion'] = turns
    return keyed_action(rig.name, frames, channels)


def set_pose(rig: bpy.types.Object, animation: Animation) -> None:
    """Pose a rig as in the animation's first frame, with no keys."""
    location, rotations = _in_bone_space(rig, animation)
    rig.pose.bones[_ROOT].location = location[0]
    for bone, turns in zip(BONES, rotations, strict=True):
        rig.pose.bones[bone.name].rotation_quaternion = turns[0]
