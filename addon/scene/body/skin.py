"""The skinned mannequin, and the table that colours it frame by frame."""

import bpy
import numpy as np

from ....engine.film.look import DARK, GHOST, PLAIN
from ....engine.film.mannequin import ACCENT, mannequin
from ....engine.motion.skeleton import BONES
from ....engine.reports.palette import rgb
from ..compat import set_modifier_input
from ..data import move_vertices, quad_mesh, set_colours, set_int_attribute, srgb_to_linear
from .nodes import COLOUR_TREE, COLUMN, COLUMNS, colour_tree, material

_GHOST_OPACITY, _GHOST_GIRTH = 0.6, 0.9
_LONG_TABLE = 2700
"""Frames from which a lookup for each column is quicker than one for all."""


def new_body(rig: bpy.types.Object, rest: np.ndarray, table: bpy.types.Object | None) -> bpy.types.Object:
    """Skin a mannequin to a rig. Without a colour table it is a ghost: pale, see-through and a little thinner."""
    shape = mannequin(rest, 1 if table else _GHOST_GIRTH)
    mesh = quad_mesh(f"{rig.name} body", np.concatenate(shape.vertices), np.concatenate(shape.quads))
    mesh.shade_smooth()
    mesh.materials.append(material("Body" if table else "Ghost"))
    body = bpy.data.objects.new(mesh.name, mesh)
    body.parent = rig
    rig.users_collection[0].objects.link(body)
    for bone, weights in zip(BONES, np.concatenate(shape.weights).T, strict=True):
        for weight in np.unique(weights[weights > 0]):
            group = body.vertex_groups.get(bone.name) or body.vertex_groups.new(name=bone.name)
            group.add(np.flatnonzero(weights == weight).tolist(), weight, "REPLACE")
    if table:
        columns = np.concatenate(shape.columns)
        set_int_attribute(mesh, COLUMN, columns)
        set_colours(mesh, srgb_to_linear(np.where((columns == ACCENT)[:, None], rgb(DARK), rgb(PLAIN))))
        if table.data.vertices:
            _read_colours_from(table, body)
    else:
        set_colours(mesh, srgb_to_linear(np.tile(rgb(GHOST), (len(mesh.vertices), 1))))
        body.color = (*srgb_to_linear(rgb(GHOST))[:3], _GHOST_OPACITY)
    body.modifiers.new("Armature", "ARMATURE").object = rig
    return body


def _read_colours_from(table: bpy.types.Object, body: bpy.types.Object) -> None:
    """Give a body its colouring modifier, once. A plain body has none, so it is quicker to import and to play."""
    trees = (each for each in body.modifiers if each.type == "NODES" and each.node_group)
    colouring = next((each for each in trees if each.node_group.get("choreoscope", "").startswith(COLOUR_TREE)), None)
    if not colouring:
        colouring = body.modifiers.new("Colour", "NODES")
        body.modifiers.move(len(body.modifiers) - 1, 0)
    if colouring.node_group != (tree := colour_tree(len(table.data.vertices) > _LONG_TABLE * COLUMNS)):
        colouring.node_group = tree
        set_modifier_input(colouring, table)


def shape_body(body: bpy.types.Object, rest: np.ndarray) -> None:
    """Reshape a body to other T-pose joints."""
    vertices = np.concatenate(mannequin(rest).vertices)
    if len(vertices) == len(body.data.vertices):  # A body that the user has remodelled is left as it is.
        move_vertices(body.data, vertices)


def fill_table(table: bpy.types.Object, colours: np.ndarray | None) -> None:
    """Store sRGB (frames, segments, 3) colours from the first frame on. None leaves the body plain."""
    rows = np.empty((1 if colours is None else len(colours), COLUMNS, 3))
    rows[:, :ACCENT], rows[:, ACCENT] = rgb(PLAIN) if colours is None else colours, rgb(DARK)
    table.data.clear_geometry()
    table.data.vertices.add(len(rows) * COLUMNS)
    set_colours(table.data, srgb_to_linear(rows))
    for child in () if colours is None else table.parent.children:
        if child.type == "MESH" and COLUMN in child.data.attributes:
            _read_colours_from(table, child)
