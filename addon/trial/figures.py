"""One frame of a stimulus, in an orthographic view: sticks, point lights or a body."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ...engine.motion import quaternions as q
from ...engine.motion.kinematics import COMMON_REST, PARENT_BONES, Animation
from ...engine.motion.series import cross, rotate_z, unit
from ...engine.motion.skeleton import BONE_HEADS, BONES, bone_steps, join_bones
from ...engine.reports.palette import rgb
from ...engine.trials.plan import Plan
from ...engine.trials.stimuli import POINTS, STICKS
from ..scene.body.mannequin import mannequin
from ..scene.body.skin import PLAIN
from ..scene.overlays.drawing import Box
from .picture import Picture

_WHITE = "#f2f5fa"
_DEGREES = {"front": 0, "mirror": 0, "oblique": 45, "side": 90, "back": 180}
_BELOW_FLOOR, _FLESH = 0.08, 0.12
_LIGHT = unit(np.array([0.35, -0.8, 0.5]))


class _Body(NamedTuple):
    vertices: np.ndarray
    normals: np.ndarray
    weights: np.ndarray
    triangles: np.ndarray


def cell_shape(plan: Plan) -> tuple[float, float]:
    """The width and height, in metres, that hold every figure of the trial."""
    flesh = _FLESH if plan.protocol.look == "body" else 0
    return 2 * (plan.reach[0] + flesh), plan.reach[1] + flesh + _BELOW_FLOOR


def draw_figures(
    picture: Picture, figures: list[Animation], cells: list[Box], frame: int, plan: Plan, upside_down: bool
) -> None:
    """Each in the middle of its cell. The cells are of one size, so all figures are at one scale."""
    protocol, (width, height) = plan.protocol, cell_shape(plan)
    scale = min(cells[0].width / width, cells[0].height / height)
    turns = np.array([figure.rotations[frame] for figure in figures])
    for bone in range(1, len(BONES)):
        turns[:, bone] = q.product(turns[:, PARENT_BONES[bone]], turns[:, bone])
    joints = join_bones(
        np.array([figure.pelvis[frame] for figure in figures]), q.rotate(turns, bone_steps(COMMON_REST))
    )
    view = rotate_z(np.eye(3), -np.radians(_DEGREES[protocol.view])) * (-1 if protocol.view == "mirror" else 1, 1, 1)
    middles = np.array([(cell.middle, (cell.bottom + cell.top) / 2) for cell in cells])[:, None]

    def on_screen(points: np.ndarray) -> np.ndarray:
        flat = (points @ view)[..., ::2] - (0, height / 2 - _BELOW_FLOOR)
        return middles + flat * (-scale if upside_down else scale)

    if protocol.look == "body":
        vertices, normals = _skinned(turns, joints)
        _draw_bodies(picture, on_screen(vertices), (vertices @ view)[..., 1], normals @ view)
        return
    points = on_screen(joints)
    if protocol.look == "stick":
        starts, ends = (points[:, end].reshape(-1, 2) for end in STICKS.T)
        picture.lines(starts, ends, max(0.02 * scale, 1.5), _WHITE)
    picture.dots(points[:, POINTS].reshape(-1, 2), max(0.032 * scale, 2), _WHITE)


@cache
def _body() -> _Body:
    shape = mannequin(COMMON_REST)
    vertices, quads = np.concatenate(shape.vertices), np.concatenate(shape.quads)
    a, b, c, d = vertices[quads.T]
    normals = np.zeros_like(vertices)
    np.add.at(normals, quads, cross(c - a, d - b)[:, None])
    triangles = np.concatenate([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])
    return _Body(vertices, unit(normals), np.concatenate(shape.weights), triangles)


def _skinned(turns: np.ndarray, joints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each figure's vertices and normals."""
    body = _body()
    axes = q.rotate(turns[:, :, None], np.eye(3))
    shifts = joints[:, BONE_HEADS] - q.rotate(turns, COMMON_REST[BONE_HEADS])
    blended = (body.weights @ axes.reshape(*turns.shape[:2], 9)).reshape(len(turns), -1, 3, 3)
    vertices, normals = (np.einsum("vi,fvij->fvj", each, blended) for each in (body.vertices, body.normals))
    return vertices + body.weights @ shifts, normals


def _draw_bodies(picture: Picture, points: np.ndarray, depths: np.ndarray, normals: np.ndarray) -> None:
    """The triangles that face the viewer, farthest first."""
    body = _body()
    shaded = rgb(PLAIN) * (0.4 + 0.6 * np.maximum(normals @ _LIGHT, 0))[..., None]
    colours = np.dstack([shaded, np.ones(depths.shape)])
    for flat, depth, normal, colour in zip(points, depths, normals, colours, strict=True):
        facing = body.triangles[(normal[body.triangles, 1] < 0.1).any(axis=1)]
        ordered = facing[np.argsort(-depth[facing].sum(axis=1))]
        picture.triangles(flat[ordered], colour[ordered])
