"""Everything that differs between Blender 4.5 and 5.2."""

from typing import Any

import bpy

_IS_5 = bpy.app.version >= (5, 0)


def set_modifier_input(modifier: bpy.types.NodesModifier, *values: Any) -> None:
    """Set the inputs that follow the geometry."""
    inputs = [item.identifier for item in modifier.node_group.interface.items_tree if item.in_out == "INPUT"]
    for identifier, value in zip(inputs[1:], values, strict=True):
        if _IS_5:
            getattr(modifier.properties.inputs, identifier).value = value
        else:
            modifier[identifier] = value


def shader_nodes(owner: bpy.types.Material | bpy.types.World) -> bpy.types.NodeTree:
    """Return the node tree of a material or world."""
    if not _IS_5:
        owner.use_nodes = True
    return owner.node_tree


def hide_timeline_tools(space: bpy.types.SpaceDopeSheetEditor) -> None:
    """Hide the playback controls, which Blender 5 can show under a timeline as well as in its header."""
    if _IS_5:
        space.show_region_footer = False


def set_output_format(scene: bpy.types.Scene, file_format: str) -> None:
    """Choose what renders are written as, such as PNG or FFMPEG."""
    settings = scene.render.image_settings
    if _IS_5:
        settings.media_type = "VIDEO" if file_format == "FFMPEG" else "IMAGE"
    settings.file_format = file_format
