"""Plays a dancer's footage on stage, under their skeleton.

Solid view shows textures or colour attributes but never both, and the figures need the attributes. So a screen is a
grid with a vertex for each pixel, which Geometry Nodes colours from the proxy.
"""

from pathlib import Path

import bpy
import numpy as np

from ....engine.film.strokes import seen_joints, skeleton_lines
from ....engine.motion.series import unit
from ..body.nodes import COLUMN, FRAME, SKELETON_VERTICES, colour_tree, material, screen_tree, skeleton_tree
from ..compat import set_modifier_input
from ..data import move_vertices, quad_mesh, set_colours, set_int_attribute
from ..footage import Screen
from ..staging import Staging
from ..timeline import Clock
from .drawing import FACING_CAMERA, SCREEN_AXES, Box, Drawing
from .pointers import add_ring

_LINE_RADIUS, _CACHED_SECONDS = 0.006, 2.0


def draw_screen(drawing: Drawing, screen: Screen, box: Box, clock: Clock, staging: Staging) -> None:
    """Fill a box with a figure's footage, keeping the figure's own clock."""
    footage, (width, height) = screen.proxy.footage, screen.proxy.size
    samples = footage.samples_at(clock.times)
    points = screen.proxy.points(samples) / (width, -height) + (0, 1)
    lines = skeleton_lines(np.where(seen_joints(screen.figure.take(), clock.times)[..., None], points, np.nan))
    table = drawing.link(bpy.data.objects.new("Footage frames", _table(samples, lines, screen.aspect)))
    table.hide_viewport = table.hide_render = True
    picture = drawing.link(bpy.data.objects.new("Footage", pixel_grid(width, height)))
    _modify(picture, screen_tree(), table, _movie(screen))
    skeleton = drawing.link(bpy.data.objects.new("Skeleton", _skeleton()))
    _modify(skeleton, skeleton_tree(), table)
    _modify(skeleton, colour_tree(), screen.figure.table)
    side = -1 if footage.mirrored != staging.mirror else 1
    corner = box.left if side > 0 else box.right, box.bottom
    for item, across, ahead in ((picture, box.width, 0.05), (skeleton, box.height, 0.1)):
        item.location = SCREEN_AXES @ (*corner, drawing.depth + ahead)
        item.rotation_euler, item.scale = FACING_CAMERA, (side * across, box.height, box.height)
    if staging.part:
        add_ring(
            drawing.collection, points * (side * box.width, box.height) + corner, staging.part, drawing.depth + 0.2
        )


def pixel_grid(width: int, height: int) -> bpy.types.Mesh:
    """Make a unit square, whose vertices are also their places in the picture."""
    x, y = np.meshgrid((np.arange(width) + 0.5) / width, (np.arange(height) + 0.5) / height)
    index = np.arange(x.size).reshape(x.shape)
    quads = np.stack([index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]], axis=-1).reshape(-1, 4)
    mesh = quad_mesh("Footage", np.c_[x.ravel(), y.ravel(), np.zeros(x.size)], quads)
    mesh.shade_smooth()
    set_colours(mesh, np.zeros((x.size, 4), np.float32))
    mesh.materials.append(material("Paper"))
    return mesh


def _skeleton() -> bpy.types.Mesh:
    index = np.arange(SKELETON_VERTICES)
    mesh = quad_mesh("Skeleton", np.zeros((len(index), 3)), index.reshape(-1, 4))
    set_int_attribute(mesh, COLUMN, index // 4)
    set_colours(mesh, np.ones((len(index), 4), np.float32))
    mesh.materials.append(material("Paper"))
    return mesh


def _table(samples: np.ndarray, lines: np.ndarray, aspect: float) -> bpy.types.Mesh:
    """Tabulate each frame's picture and skeleton, given its (frames, segments, 2, 2) lines in shares of the picture."""
    inside = (np.abs(lines - 0.5) < 0.53).all(axis=(2, 3), keepdims=True)
    start, end = np.moveaxis(np.where(inside, lines * (aspect, 1), 0), 2, 0)
    along = unit(end - start) * _LINE_RADIUS
    aside = along[..., ::-1] * (-1, 1)
    start, end = start - along / 2, end + along / 2
    corners = np.stack([start - aside, end - aside, end + aside, start + aside], axis=2).reshape(-1, 2)
    mesh = bpy.data.meshes.new("Footage frames")
    mesh.vertices.add(len(corners))
    # Each segment lies a little in front of the last, so that those which cross do not flicker.
    move_vertices(mesh, np.c_[corners, np.arange(len(corners)) % SKELETON_VERTICES // 4 * 1e-3])
    set_int_attribute(mesh, FRAME, np.repeat(samples + 1, SKELETON_VERTICES))
    return mesh


def _movie(screen: Screen) -> bpy.types.Image:
    movie = bpy.data.images.load(str(screen.path), check_existing=True)
    if movie.source != "MOVIE":  # Its ending does not say so.
        movie.source, movie.colorspace_settings.name = "MOVIE", "sRGB"
    movie["choreoscope"] = "proxy"
    return movie


def _modify(item: bpy.types.Object, tree: bpy.types.NodeTree, *inputs: object) -> None:
    modifier = item.modifiers.new(tree.name, "NODES")
    modifier.node_group = tree
    set_modifier_input(modifier, *inputs)


def release_unused_movies() -> None:
    """Close the proxies that no screen plays, which lets Windows delete their files, and any that have been deleted."""
    if unused := [each for each in _movies() if not each.users or not Path(bpy.path.abspath(each.filepath)).exists()]:
        bpy.data.batch_remove(unused)


def free_played_frames() -> float:
    """Empty Blender's cache of the proxies' frames, which grows by a megabyte for each. This is a timer."""
    for movie in () if bpy.app.is_job_running("RENDER") else _movies():
        movie.buffers_free()
    return _CACHED_SECONDS


def _movies() -> list[bpy.types.Image]:
    return [each for each in bpy.data.images if each.get("choreoscope") == "proxy"]
