"""The node trees and materials that colour bodies, and play trails and footage. They need no Python to do so."""

from collections.abc import Callable
from typing import Any

import bpy

from ....engine.film.mannequin import ACCENT
from ....engine.reports.palette import rgb
from ..compat import shader_nodes
from ..data import COLOUR, srgb_to_linear

COLUMNS = ACCENT + 1
COLUMN, FRAME = "colour_column", "frame"
COLOUR_TREE = "Choreoscope Colour"
FIRST_FRAME = 1
SKELETON_VERTICES = 4 * ACCENT
"""A quad for each segment."""


def _node(tree: bpy.types.NodeTree, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
    """Add a node, and return its outputs. Each of `inputs` is a socket to link or a value to set."""
    node = tree.nodes.new(kind)
    for name, value in settings.items():
        setattr(node, name, value)
    for name, value in (inputs or {}).items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, node.inputs[name])
        else:
            node.inputs[name].default_value = value
    return node.outputs


def _spread_out(tree: bpy.types.NodeTree) -> None:
    """Lay the nodes out in a zigzag. It is done at once, because Blender goes over the whole tree at each edit."""
    tree.nodes.foreach_set("location", [at for n in range(len(tree.nodes)) for at in (200 * n, -160 * (n % 2))])


def _math(tree: bpy.types.NodeTree, operation: str, *values: Any) -> bpy.types.NodeSocket:
    return _node(tree, "ShaderNodeMath", dict(enumerate(values)), operation=operation)[0]


def _find_or_make(blocks: Any, name: str, make: Callable[[], Any]) -> Any:
    """Keep one of each data-block in a file, whatever the user has renamed it to."""
    found = next((each for each in blocks if each.get("choreoscope") == name and not each.library), None) or make()
    found["choreoscope"] = name
    return found


def _modifier_tree(name: str, inputs: dict[str, str], wire: Callable[..., bpy.types.NodeSocket]) -> bpy.types.NodeTree:
    def make() -> bpy.types.NodeTree:
        tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
        for direction in ("OUTPUT", "INPUT"):
            tree.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
        for label, kind in inputs.items():
            tree.interface.new_socket(label, socket_type=kind)
        _node(tree, "NodeGroupOutput", {0: wire(tree, *_node(tree, "NodeGroupInput")[: 1 + len(inputs)])})
        _spread_out(tree)
        return tree

    return _find_or_make(bpy.data.node_groups, name, make)


def colour_tree(is_long: bool = True) -> bpy.types.NodeTree:
    """Return the tree that looks each vertex's colour up in a table: a mesh with `COLUMNS` points for each frame.

    One lookup for all the vertices is quickest, but copies the whole table each frame. So a table that `is_long` has a
    lookup for each column, which reads only that point.
    """

    def wire(tree: bpy.types.NodeTree, body: Any, table_object: Any) -> bpy.types.NodeSocket:
        table, row = _row(tree, table_object, COLUMNS)
        column = _node(tree, "GeometryNodeInputNamedAttribute", {"Name": COLUMN}, data_type="INT")[0]
        stored = _node(tree, "GeometryNodeInputNamedAttribute", {"Name": COLOUR}, data_type="FLOAT_COLOR")[0]

        def look_up(offset: Any) -> bpy.types.NodeSocket:
            index = _node(tree, "FunctionNodeIntegerMath", {0: row, 1: offset}, operation="ADD")[0]
            lookup = {"Geometry": table, "Value": stored, "Index": index}
            return _node(tree, "GeometryNodeSampleIndex", lookup, data_type="FLOAT_COLOR")[0]

        colour = _switch(tree, column, list(map(look_up, range(COLUMNS)))) if is_long else look_up(column)
        inputs = {"Geometry": body, "Name": COLOUR, "Value": colour}
        return _node(tree, "GeometryNodeStoreNamedAttribute", inputs, data_type="FLOAT_COLOR")[0]

    return _modifier_tree(COLOUR_TREE if is_long else f"{COLOUR_TREE} Short", {"Table": "NodeSocketObject"}, wire)


def _switch(tree: bpy.types.NodeTree, index: Any, colours: list[Any]) -> bpy.types.NodeSocket:
    chosen = _node(tree, "GeometryNodeIndexSwitch", data_type="RGBA")[0]
    while len(chosen.node.index_switch_items) < len(colours):
        chosen.node.index_switch_items.new()
    for each, socket in zip((index, *colours), chosen.node.inputs, strict=False):
        tree.links.new(each, socket)
    return chosen


def trail_tree() -> bpy.types.NodeTree:
    """Return the tree that shows the last few frames of a joint's path as a tapering tube."""

    def wire(tree: bpy.types.NodeTree, path: Any, frames: Any) -> bpy.types.NodeSocket:
        keyed = _node(tree, "GeometryNodeInputNamedAttribute", {"Name": FRAME}, data_type="INT")[0]
        now = _node(tree, "GeometryNodeInputSceneTime")[1]
        age = _math(tree, "DIVIDE", _math(tree, "SUBTRACT", now, keyed), frames)
        is_recent = _math(tree, "COMPARE", age, 0.5, 0.5)
        recent = _node(tree, "GeometryNodeMeshToCurve", {0: path, "Selection": is_recent})[0]
        ring = _node(tree, "GeometryNodeCurvePrimitiveCircle", {"Resolution": 5, "Radius": 0.013})[0]
        tube = _node(tree, "GeometryNodeCurveToMesh", {0: recent, 1: ring, "Scale": _math(tree, "SUBTRACT", 1, age)})[0]
        return _node(tree, "GeometryNodeSetMaterial", {0: tube, "Material": material("Ink")})[0]

    return _modifier_tree("Choreoscope Trail", {"Frames": "NodeSocketFloat"}, wire)


def screen_tree() -> bpy.types.NodeTree:
    """Return the tree that colours a unit square from a movie, at the frame that a `_row` of the table names."""

    def wire(tree: bpy.types.NodeTree, grid: Any, table_object: Any, movie: Any) -> bpy.types.NodeSocket:
        table, row = _row(tree, table_object)
        stored = _node(tree, "GeometryNodeInputNamedAttribute", {"Name": FRAME}, data_type="INT")[0]
        lookup = {"Geometry": table, "Value": stored, "Index": row}
        frame = _node(tree, "GeometryNodeSampleIndex", lookup, data_type="INT")[0]
        inputs = {"Image": movie, "Vector": _node(tree, "GeometryNodeInputPosition")[0], "Frame": frame}
        colour = _node(tree, "GeometryNodeImageTexture", inputs, interpolation="Closest")[0]
        inputs = {"Geometry": grid, "Name": COLOUR, "Value": colour}
        return _node(tree, "GeometryNodeStoreNamedAttribute", inputs, data_type="FLOAT_COLOR")[0]

    return _modifier_tree("Choreoscope Screen", {"Table": "NodeSocketObject", "Movie": "NodeSocketImage"}, wire)


def skeleton_tree() -> bpy.types.NodeTree:
    """Return the tree that moves a skeleton's vertices to the points of a `_row` of the table."""

    def wire(tree: bpy.types.NodeTree, skeleton: Any, table_object: Any) -> bpy.types.NodeSocket:
        table, row = _row(tree, table_object)
        index = _math(tree, "ADD", row, _node(tree, "GeometryNodeInputIndex")[0])
        lookup = {"Geometry": table, "Value": _node(tree, "GeometryNodeInputPosition")[0], "Index": index}
        place = _node(tree, "GeometryNodeSampleIndex", lookup, data_type="FLOAT_VECTOR")[0]
        return _node(tree, "GeometryNodeSetPosition", {0: skeleton, "Position": place})[0]

    return _modifier_tree("Choreoscope Skeleton", {"Table": "NodeSocketObject"}, wire)


def _row(tree: bpy.types.NodeTree, table_object: Any, width: int = SKELETON_VERTICES) -> tuple[Any, Any]:
    """Return a table that has `width` points for each frame, and the first of this frame's. It holds at both ends."""
    table = _node(tree, "GeometryNodeObjectInfo", {"Object": table_object})["Geometry"]
    points = _node(tree, "GeometryNodeAttributeDomainSize", {0: table})["Point Count"]
    frame = _math(tree, "ROUND", _node(tree, "GeometryNodeInputSceneTime")["Frame"])
    row = _math(tree, "MULTIPLY_ADD", frame, width, -FIRST_FRAME * width)
    return table, _node(tree, "ShaderNodeClamp", {0: row, 1: 0, 2: _math(tree, "SUBTRACT", points, width)})[0]


def material(kind: str) -> bpy.types.Material:
    """Return a material. Body (lit) and Paper show the colour attribute; Ghost (lit) and Ink, the object's colour.

    Prop is glossier than Body, and as opaque as the object's colour.
    """

    def make() -> bpy.types.Material:
        made = bpy.data.materials.new(f"Choreoscope {kind}")
        tree = shader_nodes(made)
        tree.nodes.clear()
        if kind in ("Body", "Paper", "Prop"):
            colour = _node(tree, "ShaderNodeAttribute", attribute_name=COLOUR)["Color"]
            alpha = _node(tree, "ShaderNodeObjectInfo")["Alpha"] if kind == "Prop" else 1.0
        else:
            colour, alpha = map(_node(tree, "ShaderNodeObjectInfo").get, ("Color", "Alpha"))
        if kind in ("Body", "Ghost", "Prop"):
            inputs = {"Base Color": colour, "Roughness": 0.38 if kind == "Prop" else 0.6, "Alpha": alpha}
            surface = _node(tree, "ShaderNodeBsdfPrincipled", inputs)
        else:
            surface = _node(tree, "ShaderNodeEmission", {"Color": colour})
        _node(tree, "ShaderNodeOutputMaterial", {"Surface": surface[0]})
        _spread_out(tree)
        return made

    return _find_or_make(bpy.data.materials, kind, make)


def ink(colour: str) -> bpy.types.Material:
    """Return the Ink for an object of this colour. Blender 5's Solid view shows the material's, not the object's."""

    def make() -> bpy.types.Material:
        made = material("Ink").copy()
        made.name, made.diffuse_color = f"Choreoscope Ink {colour}", srgb_to_linear(rgb(colour))
        return made

    return _find_or_make(bpy.data.materials, f"Ink {colour}", make)
