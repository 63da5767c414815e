"""Draws one frame of some stimuli, in an orthographic view, as sticks, point lights or bodies."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...engine.film.look import PLAIN
from ...engine.film.mannequin import mannequin
from ...engine.motion import quaternions as q
from ...engine.motion.kinematics import COMMON_REST, PARENT_BONES, Animation
from ...engine.motion.series import cross, unit
from ...engine.motion.skeleton import BONE_HEADS, BONES, bone_vectors, join_bones
from ...engine.reports.palette import rgb
from ...engine.trials.plan import Plan
from ...engine.trials.stimuli import POINTS, STICKS
from ...engine.trials.view import LIGHT, POINT_RADIUS, STICK_WIDTH, cell_size, project, view_matrix
from ..scene.overlays.drawing import Box
from .canvas import Canvas

_LAMP = unit(np.array([0.35, -0.8, 0.5]))


class _Mesh(NamedTuple):
    vertices: np.ndarray
    normals: np.ndarray
    weights: np.ndarray
    triangles: np.ndarray


def draw_figures(
    canvas: Canvas, figures: list[Animation], cells: list[Box], frame: int, plan: Plan, upside_down: bool
) -> None:
    """Draw each figure in the middle of its cell. The cells are of one size, so all figures are at one scale."""
    protocol, (width, height) = plan.protocol, cell_size(plan)
    scale = min(cells[0].width / width, cells[0].height / height)
    rotations = np.array([figure.rotations[frame] for figure in figures])
    for bone in range(1, len(BONES)):
        rotations[:, bone] = q.product(rotations[:, PARENT_BONES[bone]], rotations[:, bone])
    pelvises = np.array([figure.pelvis[frame] for figure in figures])
    joints = join_bones(pelvises, q.rotate(rotations, bone_vectors(COMMON_REST)))
    view = view_matrix(plan)
    middles = np.array([(cell.middle, (cell.bottom + cell.top) / 2) for cell in cells])[:, None]

    def on_screen(points: np.ndarray) -> np.ndarray:
        return middles + project(points, plan, upside_down) * scale

    if protocol.look == "body":
        vertices, normals = _skin(rotations, joints)
        _draw_bodies(canvas, on_screen(vertices), (vertices @ view)[..., 1], normals @ view)
        return
    points = on_screen(joints)
    if protocol.look == "stick":
        starts, ends = (points[:, end].reshape(-1, 2) for end in STICKS.T)
        canvas.lines(starts, ends, max(STICK_WIDTH * scale, 1.5), LIGHT)
    canvas.dots(points[:, POINTS].reshape(-1, 2), max(POINT_RADIUS * scale, 2), LIGHT)


@cache
def _mannequin_mesh() -> _Mesh:
    shape = mannequin(COMMON_REST)
    vertices, quads = np.concatenate(shape.vertices), np.concatenate(shape.quads)
    a, b, c, d = vertices[quads.T]
    normals = np.zeros_like(vertices)
    np.add.at(normals, quads, cross(c - a, d - b)[:, None])
    triangles = np.concatenate([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])
    return _Mesh(vertices, unit(normals), np.concatenate(shape.weights), triangles)


def _skin(rotations: np.ndarray, joints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each figure's vertices and normals, by linear blend skinning."""
    body = _mannequin_mesh()
    axes = q.rotate(rotations[:, :, None], np.eye(3))
    shifts = joints[:, BONE_HEADS] - q.rotate(rotations, COMMON_REST[BONE_HEADS])
    blended = (body.weights @ axes.reshape(*rotations.shape[:2], 9)).reshape(len(rotations), -1, 3, 3)
    vertices, normals = (np.einsum("vi,fvij->fvj", each, blended) for each in (body.vertices, body.normals))
    return vertices + body.weights @ shifts, normals


def _draw_bodies(canvas: Canvas, points: np.ndarray, depths: np.ndarray, normals: np.ndarray) -> None:
    """Draw the triangles that face the viewer, farthest first."""
    body = _mannequin_mesh()
    shaded = rgb(PLAIN) * (0.4 + 0.6 * np.maximum(normals @ _LAMP, 0))[..., None]
    colours = np.dstack([shaded, np.ones(depths.shape)])
    for flat, depth, normal, colour in zip(points, depths, normals, colours, strict=True):
        facing = body.triangles[(normal[body.triangles, 1] < 0.1).any(axis=1)]
        ordered = facing[np.argsort(-depth[facing].sum(axis=1))]
        canvas.triangles(flat[ordered], colour[ordered])
