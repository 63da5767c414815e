"""Puts a figure's take on an armature of the user's, as plain keys."""

from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion

from ...engine.formats.joints.humanoids import RIGIFY_SETTINGS, SKINNED, Parents, find_humanoid, is_rigify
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
        tallest = max((_top(item, placing @ item.matrix_world) for item in character(rig)[1:]), default=0)
        figure.stature = max(tallest / _top(figure.body, Matrix()), 1)
        for root in _roots(rig):
            root.parent, root.matrix_parent_inverse = figure.rig, placing
        rig[_STANDS_IN] = figure.pose_stamp


def _top(item: bpy.types.Object, matrix: Matrix) -> float:
    """Return how high a mesh reaches at rest."""
    points = np.empty((len(item.data.vertices), 3), np.float32)
    item.data.vertices.foreach_get("co", points.ravel())
    return float((points @ matrix[2][:3] + matrix[2][3]).max(initial=0))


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
            if root.parent and "choreoscope" in root.parent:
                Figure(root.parent).stature = None
            root.parent = None


def _key(rig: bpy.types.Object, figure: Figure, staging: Staging, fps: float) -> np.ndarray:
    """Key an armature, and return the matrix that would put it in the figure's place."""
    bones, clock = rig.data.bones, clock_of(figure, staging, fps)
    heads = {bone.name: np.array(bone.head_local) for bone in bones}
    own_parents = {bone.name: bone.parent and bone.parent.name for bone in bones}
    is_constrained = any(bone.constraints for bone in rig.pose.bones if bone.name.startswith(SKINNED))
    humanoid, parents = find_humanoid(rig.name, heads, own_parents, is_constrained)
    has_controls = is_constrained and is_rigify(heads)
    moved = retarget(figure.take(), humanoid, clock.times)
    root = rig.pose.bones[humanoid.spine[0]]
    channels = {(root.name, root.path_from_id("location")): moved.travel @ _axes(root)}
    loose = [] if has_controls else [name for name in heads if parents[name] != own_parents[name]]
    for name in dict.fromkeys([*moved.turns, *loose]):
        bone = rig.pose.bones[name]
        for each in (bone, *bone.parent_recursive):
            each.matrix_basis = Matrix()
        turns = _turn_of(bone, moved, parents)
        if name in loose:
            channels[name, bone.path_from_id("location")] = _travel_of(bone, moved, parents, root) @ _axes(bone)
        else:
            turns = q.product(q.inverse(_inherited(bone, moved, parents)), turns)
        channels |= _rotation_channel(bone, q.continuous(np.c_[turns[:, 0], turns[:, 1:] @ _axes(bone)]))
    for name, settings in RIGIFY_SETTINGS.items() if has_controls else ():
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
    return _turn_of(bone.id_data.pose.bones[parent], moved, parents)


def _turn_of(bone: bpy.types.PoseBone, moved: Retargeted, parents: Parents) -> np.ndarray:
    """Return a bone's whole rotation from its rest."""
    return moved.turns[bone.name] if bone.name in moved.turns else _inherited(bone, moved, parents)


def _travel_of(bone: bpy.types.PoseBone, moved: Retargeted, parents: Parents, root: bpy.types.PoseBone) -> np.ndarray:
    """Return how far a bone's head is carried from its rest."""
    if bone == root:
        return moved.travel
    parent = bone.id_data.pose.bones[parents[bone.name]]
    arm = np.array(bone.bone.head_local - parent.bone.head_local)
    return _travel_of(parent, moved, parents, root) + q.rotate(_turn_of(parent, moved, parents), arm) - arm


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
