"""Builds a prop's armature and meshes, and keys it. Every bone lies along +Y, so its axes are the prop's own."""

import bpy
import numpy as np

from ....engine.film.props.paints import PALE_GOLD
from ....engine.film.props.parts import prop_parts
from ....engine.film.props.shapes import Shape, Y
from ....engine.props import PropPath
from ....engine.reports.palette import rgb
from ..body.nodes import FIRST_FRAME, material
from ..body.rig import editing_bones
from ..data import COLOUR, keyed_action, quad_mesh, set_action, set_colours, srgb_to_linear

MARK = "prop"
"""The `choreoscope` property of a prop's armature and meshes."""
_BONE_LENGTH = 0.2
_WEIGHT_STEPS = 32
_SEE_THROUGH_OPACITY = 0.04


def bone_name(track: str, index: int = 0) -> str:
    """Name the bone that follows one part of a path's track."""
    return f"{track}.{index:02}"


def new_prop_rig(name: str, prop: str, path: PropPath, holder: bpy.types.Object) -> bpy.types.Object:
    """Add a prop that goes wherever the stage puts its first `holder`. For an object of the user's it has no mesh."""
    rig = _new_object(name, bpy.data.armatures.new(name), holder)
    rig.data.display_type = "STICK"
    with editing_bones(rig) as bones:
        for track, (places, _) in path.tracks.items():
            for index in range(places.shape[1]):
                bone = bones.new(bone_name(track, index))
                bone.head = Y * index * path.link * path.size * (track == "body")
                bone.tail = np.add(bone.head, Y * _BONE_LENGTH)
    rig.hide_set(True)
    for track, link, shape in prop_parts(prop, path):
        if track == "body":
            _add_skinned(rig, shape.scaled(path.size), path.tracks[track].places.shape[1] - 1, path.link * path.size)
        else:
            _add_rigid(rig, bone_name(track, link), shape.scaled(path.size))
    return rig


def _new_object(name: str, data: bpy.types.ID, parent: bpy.types.Object) -> bpy.types.Object:
    item = bpy.data.objects.new(name, data)
    item.parent, item["choreoscope"] = parent, MARK
    parent.users_collection[0].objects.link(item)
    return item


def _add_mesh(rig: bpy.types.Object, part: str, shape: Shape) -> bpy.types.Object:
    mesh = quad_mesh(f"{rig.name} {part}", shape.vertices, shape.quads)
    mesh.shade_smooth()
    mesh.materials.append(material("Prop"))
    set_colours(mesh, srgb_to_linear(shape.colours))
    return _new_object(mesh.name, mesh, rig)


def _add_rigid(rig: bpy.types.Object, bone: str, shape: Shape) -> None:
    """Hang a mesh on a bone. It is never deformed, so its detail costs nothing while playing."""
    item = _add_mesh(rig, bone, shape)
    item.parent_type, item.parent_bone, item.location = "BONE", bone, -Y * _BONE_LENGTH


def _add_skinned(rig: bpy.types.Object, shape: Shape, links: int, link: float) -> None:
    """Share each vertex between the two bones of the body that it lies between."""
    item = _add_mesh(rig, "body", shape)
    groups = [item.vertex_groups.new(name=bone_name("body", index)) for index in range(links + 1)]
    steps = ((shape.vertices[:, 1] / link).clip(0, links) * _WEIGHT_STEPS).round().astype(int)
    order = np.argsort(steps)
    values, starts = np.unique(steps[order], return_index=True)
    for step, vertices in zip(values, np.split(order, starts[1:]), strict=True):
        index, share = divmod(step, _WEIGHT_STEPS)
        groups[index].add(vertices.tolist(), 1 - share / _WEIGHT_STEPS, "REPLACE")
        if share:
            groups[index + 1].add(vertices.tolist(), share / _WEIGHT_STEPS, "REPLACE")
    item.modifiers.new("Armature", "ARMATURE").object = rig


def set_see_through(item: bpy.types.Object, see_through: bool) -> None:
    """Let the dancers show through one of a prop's meshes, or make it solid again.

    Solid view draws anything with a colour attribute as opaque. So meanwhile the colours are kept as vectors, which
    a material reads just as well, and Solid view shows a pale veil.
    """
    mesh, stored = item.data, item.data.attributes.get(COLOUR)
    if not stored or (stored.data_type == "FLOAT_VECTOR") == see_through:
        return
    values = np.empty((len(mesh.vertices), 4 if see_through else 3), np.float32)
    stored.data.foreach_get("color" if see_through else "vector", values.ravel())
    mesh.attributes.remove(stored)
    if see_through:
        mesh.attributes.new(COLOUR, "FLOAT_VECTOR", "POINT").data.foreach_set("vector", values[:, :3].ravel())
    else:
        set_colours(mesh, np.c_[values, np.ones_like(values[:, 0])])
    item.color = (*srgb_to_linear(rgb(PALE_GOLD))[:3], _SEE_THROUGH_OPACITY if see_through else 1)
    material("Prop").diffuse_color = item.color  # Which is what Blender 5 shows.


def key_prop(rig: bpy.types.Object, path: PropPath, built_size: float) -> None:
    """Replace a prop's keys with a path that has a pose for each frame of the scene."""
    channels = {}
    for track, (places, rotations) in path.tracks.items():
        for index in range(places.shape[1]):
            bone = rig.pose.bones[bone_name(track, index)]
            bone.scale = [path.size / built_size] * 3
            channels[bone.name, bone.path_from_id("location")] = places[:, index] * path.size - bone.bone.head_local
            channels[bone.name, bone.path_from_id("rotation_quaternion")] = rotations[:, index]
    if old := rig.animation_data and rig.animation_data.action:
        bpy.data.actions.remove(old)
    set_action(rig, keyed_action(rig.name, np.arange(len(places)) + FIRST_FRAME, channels))
