"""Finds and plays the user's own armatures, such as those that Blender imports from FBX, glTF or VRM."""

import math
import time

import bpy
import numpy as np

from ...engine.errors import Refusal
from ...engine.formats.joints.names import point_from_name
from ...engine.messages import comma_list
from .figure import figures
from .live import objects_by_role
from .props.holding import props_on

_MOST_LISTED = 5
_SLICE_SECONDS = 0.1
_EXTREMITY_SHARE = 0.35
"""The length of a foot or a hand, as a share of the shin or forearm."""


def users_armatures(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """List the armatures in view, apart from those that the stage made."""
    ours = {rig for figure in figures(scene) for rig in (figure.rig, *figure.ghosts)} | {
        *objects_by_role(scene).values(),
        *(prop.rig for prop in props_on(scene)),
    }
    return [item for item in bpy.context.view_layer.objects if item and item.type == "ARMATURE" and item not in ours]


def _own_and_selected(scene: bpy.types.Scene) -> tuple[list[bpy.types.Object], list[bpy.types.Object]]:
    if not (rigs := users_armatures(scene)):
        raise Refusal("This scene has no armature. Bring one in with File > Import, from FBX, glTF or BVH.")
    return rigs, [rig for rig in rigs if any(item and item.select_get() for item in (rig.parent, *character(rig)))]


def likeliest_character(scene: bpy.types.Scene) -> bpy.types.Object:
    """Return the armature that carries most meshes, among the selected ones if there are any."""
    rigs, selected = _own_and_selected(scene)
    return max(selected or rigs, key=lambda rig: (len(character(rig)), len(rig.data.bones)))


def chosen_armatures(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    """Return the armatures that are selected, or whose skin or parent is; or else the only animated one."""
    rigs, selected = _own_and_selected(scene)
    if selected:
        return [rig for rig in selected if frames_of(rig)] or selected
    candidates = [rig for rig in rigs if frames_of(rig)] or rigs[:1]
    if len(candidates) > 1:
        names = comma_list(rig.name for rig in candidates[:_MOST_LISTED])
        raise Refusal("Several armatures are animated, such as {names}. Select the one to use.", names=names)
    return candidates


def character(rig: bpy.types.Object) -> list[bpy.types.Object]:
    """List an armature and the meshes in view that it carries."""
    meshes = (item for item in bpy.context.view_layer.objects if item and item.type == "MESH")
    return [rig, *(mesh for mesh in meshes if rig in (mesh.parent, mesh.find_armature()))]


def imported_objects(scene: bpy.types.Scene) -> set[bpy.types.Object]:
    """Return the user's armatures with all that came with them: skins, parents, children and bone shapes."""
    found = set()
    for rig in users_armatures(scene):
        root = rig
        while root.parent:
            root = root.parent
        found |= {root, *root.children_recursive, *character(rig), *(bone.custom_shape for bone in rig.pose.bones)}
    return found


def frames_of(rig: bpy.types.Object) -> range:
    """Return the frames of an armature's own animation, or of whatever it is constrained to follow. It may be empty."""
    leaders = {getattr(each, "target", None) for bone in rig.pose.bones for each in bone.constraints} - {None, rig}
    spans = _spans(rig) or [span for leader in leaders for span in _spans(leader)]
    if not spans:
        return range(0)
    # Keys that were converted from seconds fall a hair off whole frames.
    return range(math.floor(np.min(spans) + 0.01), math.floor(np.max(spans) + 0.01) + 1)


def _spans(item: bpy.types.Object) -> list[tuple[float, float]]:
    if not (animation := item.animation_data):
        return []
    if animation.action:
        return [tuple(map(animation.nla_tweak_strip_time_to_scene, animation.action.frame_range))]
    tracks = [track for track in animation.nla_tracks if animation.use_nla and not track.mute]
    tracks = [track for track in tracks if track.is_solo] or tracks
    return [(strip.frame_start, strip.frame_end) for track in tracks for strip in track.strips if not strip.mute]


def rest_points(rig: bpy.types.Object) -> dict[str, tuple[float, ...]]:
    """Name and place at rest what `sample` measures: each bone's head, and then the tails of the end bones."""
    if rig.mode == "EDIT":
        bpy.ops.object.mode_set(mode="OBJECT")
    bones = [each.bone for each in rig.pose.bones]
    ends = (bone for bone, share in zip(bones, _end_shares(rig), strict=True) if share)
    return {bone.name: bone.head_local[:] for bone in bones} | {f"{bone.name} end": bone.tail_local[:] for bone in ends}


def _end_shares(rig: bpy.types.Object) -> np.ndarray:
    """Say how far along each bone lies a joint that no child marks, or give 0."""
    bones = [each.bone for each in rig.pose.bones]
    parents = {bone.parent for bone in bones}
    return np.array(
        [0 if bone in parents or f"{bone.name} end" in rig.data.bones else _end_share(bone) for bone in bones]
    )


def _end_share(bone: bpy.types.Bone) -> float:
    """FBX and glTF store no tails, so Blender makes an end bone as long as its parent, and may aim it anywhere."""
    if not bone.parent or not math.isclose(bone.length, bone.parent.length, rel_tol=1e-3):
        return 1
    if (bone.parent.tail_local - bone.head_local).length > 0.1 * bone.length:
        return 0  # This rig's bones do not point along its limbs.
    return _EXTREMITY_SHARE if (point_from_name(f"{bone.name} end") or "").endswith(("foot_end", "knuckle")) else 1


def sample(scene: bpy.types.Scene, rig: bpy.types.Object, frames: range) -> list[np.ndarray]:
    """Return (points, 3) in the world for as many of `frames` as take a moment. The scene is left as it was found."""
    shares = _end_shares(rig)
    heads, tails = np.empty((2, len(shares), 3), np.float32)
    shown_frame, shown_subframe, hidden = scene.frame_current, scene.frame_subframe, rig.hide_viewport
    poses, until = [], time.monotonic() + _SLICE_SECONDS
    try:
        if hidden:  # Blender does not pose what is disabled.
            rig.hide_viewport = False
        for frame in frames:
            scene.frame_set(frame)
            posed = rig.evaluated_get(bpy.context.evaluated_depsgraph_get())
            posed.pose.bones.foreach_get("head", heads.ravel())
            posed.pose.bones.foreach_get("tail", tails.ravel())
            matrix = np.array(posed.matrix_world)
            ends = (heads + (tails - heads) * shares[:, None])[shares > 0]
            poses.append(np.r_[heads, ends] @ matrix[:3, :3].T + matrix[:3, 3])
            if time.monotonic() > until:
                break
    finally:
        scene.frame_set(shown_frame, subframe=shown_subframe)
        if hidden:
            rig.hide_viewport = True
    return poses
