"""Puts a figure's take on an armature of the user's, as plain keys."""

from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion

from ...engine.formats.joints.humanoids import RIGIFY_SETTINGS, Parents, find_humanoid, is_rigify
from ...engine.motion import quaternions as q
from ...engine.motion.retargeting import Retargeted, retarget
from .armatures import character
from .data import keyed_action, set_action
from .figure import Figure
from .posing import clock_of
from .staging import Staging

_STANDS_IN = "choreoscope_stands_in"
"""On an armature that takes a figure's place. It holds the figure's `pose_stamp` when the keys were made."""


def put_take_on(rig: bpy.types.Object, figure: Figure, staging: Staging, fps: float, stand_in: bool) -> None:
    """Give a humanoid armature a new action, in step with the figure. Its old action stays in the file.

    To `stand_in` is to take the figure's place and size.
    """
    if rig.mode == "EDIT":
        bpy.ops.object.mode_set(mode="OBJECT")
    old = rig.animation_data and rig.animation_data.action
    to_stage = _key(rig, figure, staging, fps)
    if old:
        old.use_fake_user = True
    for each in {rig, *filter(None, [stand_in and stand_in_of(figure)])}:
        stand_down(each)
    if stand_in:
        bpy.context.view_layer.update()
        placing = Matrix(to_stage) @ rig.matrix_world.inverted_safe()
        for root in _roots(rig):
            root.parent, root.matrix_parent_inverse = figure.rig, placing
        rig[_STANDS_IN] = figure.pose_stamp


def stand_in_of(figure: Figure) -> bpy.types.Object | None:
    """Return the armature that has taken a figure's place."""
    found = (item for item in figure.rig.users_scene[0].objects if _STANDS_IN in item)
    return next((rig for rig in found if any(root.parent == figure.rig for root in _roots(rig))), None)


def update_stand_ins(everyone: Sequence[Figure], shown: Sequence[Figure], staging: Staging, fps: float) -> None:
    """Show each character in place of its figure's mannequin, and key it again if the figure's timing has changed."""
    for figure in everyone if any(_STANDS_IN in item for item in bpy.data.objects) else ():
        if rig := stand_in_of(figure):
            figure.body.hide_viewport = figure.body.hide_render = True
            for item in character(rig):
                item.hide_viewport = item.hide_render = figure not in shown
            if figure in shown and rig[_STANDS_IN] != figure.pose_stamp:
                _key(rig, figure, staging, fps)
                rig[_STANDS_IN] = figure.pose_stamp


def _roots(rig: bpy.types.Object) -> set[bpy.types.Object]:
    """Return the topmost of the user's own objects above an armature and its skins."""
    roots = set()
    for item in character(rig):
        while item.parent and "choreoscope" not in item.parent:
            item = item.parent
        roots.add(item)
    return roots


def stand_down(rig: bpy.types.Object) -> None:
    """Send a character that stands in for a figure back to where it was."""
    if rig.pop(_STANDS_IN, None) is not None:
        for root in _roots(rig):
            root.parent = None


def _key(rig: bpy.types.Object, figure: Figure, staging: Staging, fps: float) -> np.ndarray:
    """Key an armature, and return the matrix that would put it in the figure's place."""
    bones, clock = rig.data.bones, clock_of(figure, staging, fps)
    heads = {bone.name: np.array(bone.head_local) for bone in bones}
    humanoid, parents = find_humanoid(rig.name, heads, {b.name: b.parent and b.parent.name for b in bones})
    moved = retarget(figure.take(), humanoid, clock.times)
    root = rig.pose.bones[humanoid.spine[0]]
    channels = {(root.name, root.path_from_id("location")): moved.travel @ _axes(root)}
    for name in moved.turns:
        bone = rig.pose.bones[name]
        for each in (bone, *bone.parent_recursive):
            each.matrix_basis = Matrix()
        turns = q.product(q.inverse(_inherited(bone, moved, parents)), moved.turns[name])
        channels |= _rotation_channel(bone, q.continuous(np.c_[turns[:, 0], turns[:, 1:] @ _axes(bone)]))
    for name, settings in RIGIFY_SETTINGS.items() if is_rigify(heads) else ():
        for key in settings.keys() & rig.pose.bones[name].keys():
            channels[name, f'pose.bones["{name}"]["{key}"]'] = np.full((len(clock.times), 1), settings[key])
    set_action(rig, keyed_action(f"{rig.name} dance", clock.frames, channels))
    rig.data.pose_position = "POSE"
    return moved.to_stage


def _axes(bone: bpy.types.PoseBone) -> np.ndarray:
    return np.array(bone.bone.matrix_local)[:3, :3]


def _inherited(bone: bpy.types.PoseBone, moved: Retargeted, parents: Parents) -> np.ndarray:
    """Return the rotation that a bone has from those above it."""
    if not bone.bone.use_inherit_rotation or not (parent := parents[bone.name]):
        return q.IDENTITY
    return moved.turns[parent] if parent in moved.turns else _inherited(bone.id_data.pose.bones[parent], moved, parents)


def _rotation_channel(bone: bpy.types.PoseBone, turns: np.ndarray) -> dict[tuple[str, str], np.ndarray]:
    """Keep a bone's kind of rotation, on which the user's other actions depend."""
    if bone.rotation_mode == "QUATERNION":
        return {(bone.name, bone.path_from_id("rotation_quaternion")): turns}
    if bone.rotation_mode == "AXIS_ANGLE":
        values = [(angle, *axis) for axis, angle in (Quaternion(turn).to_axis_angle() for turn in turns)]
        return {(bone.name, bone.path_from_id("rotation_axis_angle")): np.array(values)}
    angles = [Euler((0, 0, 0), bone.rotation_mode)]
    for turn in turns:
        angles.append(Quaternion(turn).to_euler(bone.rotation_mode, angles[-1]))
    return {(bone.name, bone.path_from_id("rotation_euler")): np.array(angles[1:])}
