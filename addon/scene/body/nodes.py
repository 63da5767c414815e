"""The node trees and materials that colour and trail the bodies. A saved file needs no Python to play them."""

from collections.abc import Callable
from typing import Any

import bpy

from ..compat import shader_nodes
from ..data import COLOUR
from .mannequin import ACCENT

COLUMNS = ACCENT + 1
COLUMN, FRAME = "colour_column", "frame"
FIRST_FRAME = 1


def _add(tree: bpy.types.NodeTree, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
    """A node's outputs. Each of `inputs` is a socket to link or a value to set."""
    node = tree.nodes.new(kind)
    node.location = 200 * len(tree.nodes), -160 * (len(tree.nodes) % 2)
    for name, value in settings.items():
        setattr(node, name, value)
    for name, value in (inputs or {}).items():
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, node.inputs[name])
        else:
            node.inputs[name].default_value = value
    return node.outputs


def _math(tree: bpy.types.NodeTree, operation: str, *values: Any) -> bpy.types.NodeSocket:
    return _add(tree, "ShaderNodeMath", dict(enumerate(values)), operation=operation)[0]


def _shared(store: Any, name: str, make: Callable[[], Any]) -> Any:
    """One of each in a file, whatever the user has renamed it to."""
    found = next((each for each in store if each.get("choreoscope") == name and not each.library), None) or make()
    found["choreoscope"] = name
    return found


def _modifier_tree(name: str, extra: tuple[str, str], wire: Callable[..., bpy.types.NodeSocket]) -> bpy.types.NodeTree:
    def make() -> bpy.types.NodeTree:
        tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
        for direction in ("OUTPUT", "INPUT"):
            tree.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
        tree.interface.new_socket(extra[0], socket_type=extra[1])
        _add(tree, "NodeGroupOutput", {0: wire(tree, *_add(tree, "NodeGroupInput")[:2])})
        return tree

    return _shared(bpy.data.node_groups, name, make)


def colour_tree() -> bpy.types.NodeTree:
    """Looks each vertex's colour up in a table: a mesh with `COLUMNS` points for each frame."""

    def wire(tree: bpy.types.NodeTree, body: Any, table_object: Any) -> bpy.types.NodeSocket:
        table = _add(tree, "GeometryNodeObjectInfo", {"Object": table_object})["Geometry"]
        points = _add(tree, "GeometryNodeAttributeDomainSize", {0: table})["Point Count"]
        frame = _math(tree, "ROUND", _add(tree, "GeometryNodeInputSceneTime")["Frame"])
        row = _math(tree, "MULTIPLY_ADD", frame, COLUMNS, -FIRST_FRAME * COLUMNS)
        row = _add(tree, "ShaderNodeClamp", {0: row, 1: 0, 2: _math(tree, "SUBTRACT", points, COLUMNS)})[0]
        column = _add(tree, "GeometryNodeInputNamedAttribute", {"Name": COLUMN}, data_type="INT")[0]
        stored = _add(tree, "GeometryNodeInputNamedAttribute", {"Name": COLOUR}, data_type="FLOAT_COLOR")[0]
        # A lookup for every vertex copies the whole table each frame; one for a single index reads only that.
        lookups = ({"Geometry": table, "Value": stored, "Index": _math(tree, "ADD", row, i)} for i in range(COLUMNS))
        colours = [_add(tree, "GeometryNodeSampleIndex", each, data_type="FLOAT_COLOR")[0] for each in lookups]
        colour = _add(tree, "GeometryNodeIndexSwitch", {0: column}, data_type="RGBA")[0]
        for index, each in enumerate(colours):
            if index >= len(colour.node.index_switch_items):
                colour.node.index_switch_items.new()
            tree.links.new(each, colour.node.inputs[index + 1])
        store = {"Geometry": body, "Name": COLOUR, "Value": colour}
        return _add(tree, "GeometryNodeStoreNamedAttribute", store, data_type="FLOAT_COLOR")[0]

    return _modifier_tree("Choreoscope Colour", ("Table", "NodeSocketObject"), wire)


def trail_tree() -> bpy.types.NodeTree:
    """Shows the last few frames of a joint's path as a tapering tube."""

    def wire(tree: bpy.types.NodeTree, path: Any, frames: Any) -> bpy.types.NodeSocket:
        keyed = _add(tree, "GeometryNodeInputNamedAttribute", {"Name": FRAME}, data_type="INT")[0]
        age = _math(tree, "DIVIDE", _math(tree, "SUBTRACT", _add(tree, "GeometryNodeInputSceneTime")[1], keyed), frames)
        recent = _add(tree, "GeometryNodeMeshToCurve", {0: path, "Selection": _math(tree, "COMPARE", age, 0.5, 0.5)})[0]
        ring = _add(tree, "GeometryNodeCurvePrimitiveCircle", {"Resolution": 5, "Radius": 0.013})[0]
        tube = _add(tree, "GeometryNodeCurveToMesh", {0: recent, 1: ring, "Scale": _math(tree, "SUBTRACT", 1, age)})[0]
        return _add(tree, "GeometryNodeSetMaterial", {0: tube, "Material": material("Ink")})[0]

    return _modifier_tree("Choreoscope Trail", ("Frames", "NodeSocketFloat"), wire)


def material(kind: str) -> bpy.types.Material:
    """Body is lit and Paper is not, and both show the colour attribute. Ghost and Ink show the object's colour."""

    def make() -> bpy.types.Material:
        made = bpy.data.materials.new(f"Choreoscope {kind}")
        tree = shader_nodes(made)
        tree.nodes.clear()
        if kind in ("Body", "Paper"):
            colour, alpha = _add(tree, "ShaderNodeAttribute", attribute_name=COLOUR)["Color"], 1.0
        else:
            colour, alpha = map(_add(tree, "ShaderNodeObjectInfo").get, ("Color", "Alpha"))
        if kind in ("Body", "Ghost"):
            surface = _add(tree, "ShaderNodeBsdfPrincipled", {"Base Color": colour, "Roughness": 0.6, "Alpha": alpha})
        else:
            surface = _add(tree, "ShaderNodeEmission", {"Color": colour})
        _add(tree, "ShaderNodeOutputMaterial", {"Surface": surface[0]})
        return made

    return _shared(bpy.data.materials, kind, make)
