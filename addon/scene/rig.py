"""The armature and its keys."""

import bpy
import numpy as np

from ...engine.motion.kinematics import PARENT_BONES, Animation
from ...engine.motion.skeleton import BONE_HEADS, BONES
from .data import keyed_action


def new_rig(name: str, rest: np.ndarray, home: bpy.types.Collection) -> bpy.types.Object:
    armature = bpy.data.armatures.new(name)
    armature.display_type = "STICK"
    rig = bpy.data.objects.new(name, armature)
    home.objects.link(rig)
    shape_rig(rig, rest)
    return rig


def shape_rig(rig: bpy.types.Object, rest: np.ndarray) -> None:
    """Give it bones that join these T-pose joints. It becomes the active object, in Object mode."""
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
    edited = rig.data.edit_bones
    bones = [edited.get(bone.name) or edited.new(bone.name) for bone in BONES]
    for index, (bone, head) in enumerate(zip(bones, BONE_HEADS, strict=True)):
        bone.head, bone.tail = rest[head], rest[index + 1]
        # With Z forward, every elbow and knee hinges on its bone's X.
        bone.align_roll((0, 0, 1) if bone.name.startswith(("foot", "thumb")) else (0, -1, 0))
        if index:
            bone.parent, bone.use_connect = bones[PARENT_BONES[index]], bool(head)
    bpy.ops.object.mode_set(mode="OBJECT")


def action_for(rig: bpy.types.Object, animation: Animation, frames: np.ndarray) -> bpy.types.Action:
    """Root motion, and rotation keys for each bone that ever turns."""
    axes = np.array([rig.data.bones[bone.name].matrix_local for bone in BONES])[:, :3, :3]
    root = BONES[0].name
    channels = {(root, f'pose.bones["{root}"].location'): (animation.pelvis - animation.rest[0]) @ axes[0]}
    for index, bone in enumerate(BONES):
        turns = animation.rotations[:, index]
        if index == 0 or turns[:, 1:].any():
            path = f'pose.bones["{bone.name}"].rotation_quaternion'
            channels[bone.name, path] = np.c_[turns[:, 0], turns[:, 1:] @ axes[index]]
    return keyed_action(rig.name, frames, channels)
