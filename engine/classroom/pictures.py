"""A correction as a small picture of its worst moment: the dancer's footage beside the standard, or else a drawing."""

import base64
import io
from dataclasses import replace

import numpy as np

from ..compare.poses import RATE
from ..compare.result import Correction
from ..film.page import still
from ..film.source import with_footage_at_hand
from ..motion.kinematics import COMMON_REST, animate
from ..motion.series import interpolate_gaps, rotate_z
from ..motion.skeleton import BONE_HEADS, BONES, JOINT
from ..reports.page import Markup, tag
from .key_frames import worst_frame
from .pacing import replay_of
from .results import StudentResult
from .scripts import Feedback, Performer

_DRAWN = [index for index, bone in enumerate(BONES) if not bone.name.startswith(("thumb", "fingers"))]
_STANDARD, _DANCER, _FAULT = "#c9ced8", "#2f6fd0", "#e8590c"
_PANE_SIZE = (270, 340)


def is_filmed(result: StudentResult) -> bool:
    """Say whether the pictures of a student's corrections are of their footage."""
    return with_footage_at_hand(result.take).footage is not None


def correction_picture(result: StudentResult, correction: Correction, title: str) -> Markup:
    """Show a correction's worst moment. `title` is for those who cannot see it."""
    return (_photograph if is_filmed(result) else _drawing)(result, correction, title)


def _photograph(result: StudentResult, correction: Correction, title: str) -> Markup:
    """Show the frame at which a feedback video stops, as a JPEG within the page."""
    take, comparison = result.take, result.comparison
    template = replace(result.template, take=with_footage_at_hand(result.template.take))
    feedback = Feedback(dancer := Performer("", take, comparison), comparison, template, take.fps)
    panes = feedback.replay_panes(correction, replay_of(take, template, comparison, correction, take.fps).key_moment())
    still(panes, dancer.scale, _PANE_SIZE).save(jpeg := io.BytesIO(), "JPEG", quality=75, optimize=True)
    source = "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()
    return tag("img", src=source, alt=title, style="width:100%;border-radius:4px")


def _drawing(result: StudentResult, correction: Correction, title: str) -> Markup:
    """Draw the dancer over the standard as SVG, with the part to correct picked out."""
    take, comparison = result.take, result.comparison
    frame = np.array([worst_frame(take, result.template, comparison, correction)])
    late = comparison.lags[frame] if correction.kind == "timing" else 0
    template = result.template.mirror_image if comparison.mirrored else result.template
    moment = interpolate_gaps(comparison.moments)[frame] + late
    poses = animate(template.take).at(moment * RATE).rotated_z(comparison.facing), animate(take).at(frame)
    standard, dancer = (each.retargeted(COMMON_REST).positions()[0] for each in poses)
    wrong = correction.part if correction.kind == "shape" else ""
    figures = [_figure(standard, correction.view, _STANDARD, ""), _figure(dancer, correction.view, _DANCER, wrong)]
    floor = tag("line", x1=-80, x2=80, y1=0, y2=0, stroke="#8a93a3", stroke_width=1)
    style = {"width": 150, "viewBox": "-105 -215 210 220", "stroke_linecap": "round", "role": "img"}
    return tag("svg", tag("title", title), floor, *figures, **style)


def _figure(joints: np.ndarray, view: float, colour: str, wrong_part: str) -> Markup:
    points = (rotate_z(joints - joints[0] * (1, 1, 0), -np.radians(view))[:, ::2] * (100, -100)).round()
    lines, width = [], 9 if colour == _STANDARD else 6
    for index in sorted(_DRAWN, key=lambda index: BONES[index].part == wrong_part):
        (x1, y1), (x2, y2) = points[BONE_HEADS[index]], points[index + 1]
        stroke = _FAULT if BONES[index].part == wrong_part else colour
        lines.append(tag("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=stroke, stroke_width=width))
    x, y = points[JOINT["head"]]
    return tag("g", *lines, tag("circle", cx=x, cy=y, r=10, fill=_FAULT if wrong_part == "head" else colour))
