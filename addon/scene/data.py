"""Makes and removes Blender data in bulk, and keeps JSON in custom properties."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import bpy
import numpy as np

from ...engine.messages import Message, from_json, to_json

COLOUR = "Colour"
"""The colour attribute that Solid view and every material read."""
_LINEAR_KEY = 1
_MOST_KEYS = 36_000
"""Past this a curve is stored as samples, which cannot be edited but take a quarter of the memory."""


def dump_json(value: Any) -> str:
    """Write a value as JSON for a custom property, keeping what each `Message` in it was made from."""

    def encode(item: Any) -> Any:
        if isinstance(item, dict):
            return {key: encode(each) for key, each in item.items()}
        if isinstance(item, list | tuple):
            return [encode(each) for each in item]
        return to_json(item) if isinstance(item, Message) else item

    return json.dumps(encode(value))


def load_json(text: str) -> Any:
    """Read what `dump_json` wrote."""
    return json.loads(text, object_hook=lambda item: from_json(item) if item.keys() == {"template", "values"} else item)


def srgb_to_linear(srgb: np.ndarray) -> np.ndarray:
    """Convert sRGB (..., 3) to Blender's linear RGBA."""
    light = np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    return np.concatenate([light, np.ones((*light.shape[:-1], 1))], axis=-1).astype(np.float32)


def quad_mesh(name: str, vertices: np.ndarray, quads: np.ndarray) -> bpy.types.Mesh:
    """Make a mesh from (n, 3) vertices and (n, 4) indices into them."""
    mesh = bpy.data.meshes.new(name)
    mesh.vertices.add(len(vertices))
    mesh.loops.add(quads.size)
    mesh.polygons.add(len(quads))
    move_vertices(mesh, vertices)
    mesh.loops.foreach_set("vertex_index", quads.astype(np.int32).ravel())
    mesh.polygons.foreach_set("loop_start", np.arange(0, quads.size, 4, dtype=np.int32))
    mesh.update(calc_edges=True)
    return mesh


def move_vertices(mesh: bpy.types.Mesh, vertices: np.ndarray) -> None:
    """Set the position of every vertex."""
    mesh.attributes["position"].data.foreach_set("vector", vertices.astype(np.float32).ravel())
    mesh.update_tag()


def set_colours(mesh: bpy.types.Mesh, colours: np.ndarray) -> None:
    """Give each vertex a linear RGBA colour."""
    attribute = mesh.attributes.get(COLOUR) or mesh.attributes.new(COLOUR, "FLOAT_COLOR", "POINT")
    attribute.data.foreach_set("color", colours.ravel())
    mesh.attributes.active_color_name = mesh.attributes.default_color_name = COLOUR
    mesh.update_tag()


def set_int_attribute(mesh: bpy.types.Mesh, name: str, values: np.ndarray) -> None:
    """Add an integer attribute with a value for each vertex."""
    mesh.attributes.new(name, "INT", "POINT").data.foreach_set("value", values.astype(np.int32))


def keyed_action(name: str, frames: np.ndarray, channels: Mapping[tuple[str, str], np.ndarray]) -> bpy.types.Action:
    """Make linear keys at `frames`. `channels` maps a group's name and a data path to (frames, components) values."""
    action = bpy.data.actions.new(name)
    slot = action.slots.new("OBJECT", "Take")
    bag = action.layers.new("Layer").strips.new(type="KEYFRAME").channelbag(slot, ensure=True)
    # Blender copies bytes straight into the keys, and converts any other integers one by one.
    points, kinds = np.empty((len(frames), 2), np.float32), np.full(len(frames), _LINEAR_KEY, np.uint8)
    points[:, 0] = frames
    for (group_name, path), values in channels.items():
        group = bag.groups.get(group_name) or bag.groups.new(group_name)
        for index, column in enumerate(values.T):
            curve = bag.fcurves.new(path, index=index)
            curve.group = group
            points[:, 1] = column
            curve.keyframe_points.add(len(frames))
            curve.keyframe_points.foreach_set("co", points.ravel())
            curve.keyframe_points.foreach_set("interpolation", kinds)
            if len(frames) > _MOST_KEYS:
                curve.convert_to_samples(int(frames[0]), int(frames[-1]) + 1)
    return action


def set_action(target: bpy.types.Object, action: bpy.types.Action) -> None:
    """Make an object play an action."""
    animation = target.animation_data or target.animation_data_create()
    animation.action = action
    animation.action_slot = action.slots[0]


def ensure_collection(scene: bpy.types.Scene, name: str) -> bpy.types.Collection:
    """Find or make one of our collections in this scene. It is found again even if the user renames it."""
    for child in scene.collection.children_recursive:
        if child.get("choreoscope") == name:
            return child
    child = bpy.data.collections.new(name)
    child["choreoscope"] = name
    scene.collection.children.link(child)
    return child


def remove_objects(objects: Iterable[bpy.types.Object], also: Sequence[bpy.types.ID] = ()) -> None:
    """Remove objects, with the data and actions that only they use."""
    objects = list(objects)
    actions = [each.animation_data.action for each in objects if each.animation_data]
    owned = [data for data in (*(each.data for each in objects), *actions) if data and data.users == 1]
    if objects:
        bpy.data.batch_remove({*objects, *owned, *also})
