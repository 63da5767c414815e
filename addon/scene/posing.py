"""Keys a figure for the current staging. The take's own action is always kept, so switching loses nothing."""

from dataclasses import replace
from itertools import product

import bpy
import numpy as np

from ...engine.compare.poses import RATE
from ...engine.compare.template import Template
from ...engine.motion.kinematics import COMMON_REST, Animation
from ...engine.motion.planting import animate_planted, lay_over
from ...engine.motion.series import interpolate_gaps
from ...engine.motion.skeleton import JOINT, SIDES
from ...engine.motion.take import Take
from .body.nodes import FIRST_FRAME
from .body.rig import action_for, new_rig, shape_rig
from .body.skin import new_body, shape_body
from .data import set_action
from .figure import Figure
from .staging import Staging
from .timeline import Clock

_OUTER_JOINTS = [0, JOINT["head"], *(JOINT[f"{s}_{j}"] for s in SIDES for j in ("elbow", "wrist", "ankle"))]
_DIRECTIONS = np.array([*product((-1, -0.4, 0.4, 1), (-1, -0.4, 0.4, 1), (0,)), *product((-1, 0, 1), (-1, 1), (-3, 3))])


def clock_of(figure: Figure, staging: Staging, fps: float) -> Clock:
    """Work out which moment of the figure's take each frame of the scene shows."""
    step = staging.speed / fps
    if staging.aligned and (comparison := figure.comparison()):
        return Clock.following(comparison.aligned_times, RATE, step)
    return Clock.steady(figure.summary("take")["seconds"], step)


def shown_animation(figure: Figure, staging: Staging, fps: float) -> Animation:
    """Return the figure's movement as it is shown, with a pose for each frame of the scene."""
    take = figure.take()
    animation = animate_planted(take, COMMON_REST if staging.common_body else None)
    if staging.common_body:  # Another build takes longer or shorter steps, but from the same place among partners.
        start = interpolate_gaps(take.positions[:, 0])[0]
        animation = replace(animation, pelvis=animation.pelvis + (start - animation.pelvis[0]) * (1, 1, 0))
    return animation.at(clock_of(figure, staging, fps).times * take.fps)


def key_own_motion(figure: Figure, take: Take, animation: Animation, fps: float) -> None:
    """Key each recorded frame at its true time, whatever the scene's frame rate."""
    figure.own_action = action_for(figure.rig, animation, FIRST_FRAME + take.times * fps)
    figure.own_outline = _outline(animation.positions())
    figure.own_fps = fps


def update_pose(figure: Figure, staging: Staging, fps: float) -> None:
    """Play the figure's own action, or one derived from it for this staging."""
    revision = staging.aligned and figure.has("comparison") and figure.revision
    changes = (staging.speed - 1, revision, staging.common_body)
    own = not any(changes) and fps == figure.own_fps
    stamp = "own" if own else f"{changes} {fps}"
    if figure.pose_stamp == stamp:
        return
    if figure.on_common_body != staging.common_body:
        rest = COMMON_REST if staging.common_body else animate_planted(figure.take()).rest
        shape_rig(figure.rig, rest)
        shape_body(figure.body, rest)
        figure.on_common_body = staging.common_body
    if derived := figure.derived_action:
        figure.derived_action = None
        bpy.data.actions.remove(derived)
    clock = clock_of(figure, staging, fps)
    if own and figure.own_action:
        figure.outline = list(figure.own_outline)
    else:
        animation = shown_animation(figure, staging, fps)
        figure.derived_action = action_for(figure.rig, animation, clock.frames)
        figure.outline = _outline(animation.positions())
    set_action(figure.rig, figure.derived_action or figure.own_action)
    figure.pose_stamp, figure.last_frame = stamp, int(clock.frames[-1])


def _outline(positions: np.ndarray) -> list[float]:
    """Find the few points that bound a whole take, from any side."""
    points = positions[:, _OUTER_JOINTS].reshape(-1, 3).astype(np.float32)
    return outline_of(np.r_[points[~np.isnan(points[:, 0])], [(*interpolate_gaps(positions[:, 0])[0, :2], 0)]])


def outline_of(points: np.ndarray) -> list[float]:
    """Pick the few of some (points, 3) that bound them all, as a flat list."""
    return points[(_DIRECTIONS.astype(np.float32) @ points.T).argmax(axis=1)].astype(float).ravel().tolist()


def update_ghost(figure: Figure, template: Template | None, staging: Staging, fps: float) -> None:
    """Lay the standard over a compared figure, on the dancer's own build and spot; or with None, take it away."""
    stamp = f"{figure.pose_stamp} {figure.revision} {bool(staging.part)}"
    if template and figure.ghosts and figure.ghost_stamp == stamp:
        return
    figure.remove_ghosts()
    if not template or not (comparison := figure.comparison()):
        return
    template = figure.own_role(template)
    dancer, clock = shown_animation(figure, staging, fps), clock_of(figure, staging, fps)
    if staging.aligned:
        moments = np.arange(len(clock.times)) * staging.speed / fps
    else:
        # A fault of shape is shown against the pose that it was judged by, however late the dancer is.
        due = interpolate_gaps(comparison.moments + (0 if staging.part else comparison.lags / comparison.pace))
        moments = np.interp(clock.times, figure.take().times, due)
    standard = animate_planted(template.mirror_image.take if comparison.mirrored else template.take, dancer.rest)
    animation = lay_over(standard.at(moments * RATE).rotated_z(comparison.facing), dancer, fps / staging.speed)
    ghost = new_rig("Standard ghost", dancer.rest, figure.rig.users_collection[0])
    ghost.parent, ghost["choreoscope"] = figure.rig, "ghost"
    new_body(ghost, dancer.rest, None).hide_select = True
    set_action(ghost, action_for(ghost, animation, clock.frames))
    ghost.hide_set(True)
    figure.ghost_stamp, figure.ghost_outline = stamp, _outline(animation.positions())
