"""Draws a skeleton, rings and the teacher's lines with smooth edges. Lengths are shares of the dancer's height."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ..motion.segments import SEGMENT, segment_ends
from ..motion.series import interpolate_gaps, length, moving_mean, nan_to_zero
from ..motion.skeleton import BONES, JOINT
from ..motion.take import Take
from ..motion.visibility import GUESSED
from .look import HIGHLIGHT, PEN

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageDraw import ImageDraw

OVERSAMPLING = 2
"""Pillow's shapes have hard edges, so they are drawn this much larger and shrunk."""
LINE_RADIUS = 0.0055
_SHADOW, _OUTLINE, _WHITE = (10, 12, 20, 130), (10, 12, 20, 225), (255, 255, 255, 255)
_NECK = 0.4


def skeleton_lines(points: np.ndarray) -> np.ndarray:
    """Return the (..., segments, 2, 2) lines to draw over a dancer. That of the head stops short of the face."""
    lines = segment_ends(points)
    neck = lines[..., SEGMENT["head"], :, :]
    neck[..., 1, :] += (1 - _NECK) * (neck[..., 0, :] - neck[..., 1, :])
    return lines


def seen_joints(take: Take, seconds: np.ndarray) -> np.ndarray:
    """Mark the (seconds, joints) to draw over footage. A limb that was only guessed would lie on the empty floor."""
    return take.confidence[np.clip(np.round(seconds * take.fps), 0, len(take) - 1).astype(int)] > GUESSED


def ring_round(points: np.ndarray, parts: Sequence[str], height: float) -> tuple[np.ndarray, float]:
    """Return the (frames, 2) centres and the radius of a ring that follows some parts of the body."""
    joints = sorted({JOINT[name] for bone in BONES if bone.part in parts for name in (bone.head, bone.tail)})
    points = points[:, joints]
    centres = moving_mean(interpolate_gaps((np.fmin.reduce(points, 1) + np.fmax.reduce(points, 1)) / 2), 3)
    reach = interpolate_gaps(np.fmax.reduce(length(points - centres[:, None]), axis=1))
    return centres, float(np.percentile(reach, 80) + 0.05 * height)


def stroke(draw: "ImageDraw", ends: np.ndarray, radius: float, colour: Any) -> None:
    """Draw a line with round ends, unless one of them is NaN."""
    (x0, y0), (x1, y1) = ends.tolist()
    if abs(x0 + y0 + x1 + y1) < 1e6:
        if len(tips := {(x0, y0), (x1, y1)}) > 1:
            draw.line((x0, y0, x1, y1), colour, round(2 * radius))
        for x, y in tips:
            draw.ellipse((x - radius, y - radius, x + radius, y + radius), colour)


@contextmanager
def _layer(picture: "Image", points: np.ndarray, margin: float) -> Iterator[tuple["ImageDraw", np.ndarray]]:
    """Yield a large, clear layer round some points, and their places on it. It is then laid on the picture."""
    from PIL import Image, ImageDraw

    flat = points.reshape(-1, 2)
    corners = nan_to_zero(np.array([np.fmin.reduce(flat) - margin, np.fmax.reduce(flat) + margin]))
    corners = corners.clip(0, picture.size).astype(int)
    layer = Image.new("RGBa", tuple(np.maximum(corners[1] - corners[0], 1) * OVERSAMPLING))
    yield ImageDraw.Draw(layer), (points - corners[0]) * OVERSAMPLING
    small = layer.reduce(OVERSAMPLING)
    picture.paste(small, tuple(corners[0].tolist()), small)


def draw_skeleton(
    picture: "Image", points: np.ndarray, colours: np.ndarray, weights: np.ndarray, height: float
) -> None:
    """Draw a line for each segment, in its colour from 0 to 1, and `weights` times as thick as usual."""
    radius = max(LINE_RADIUS * float(height), 1.2) * OVERSAMPLING
    with _layer(picture, skeleton_lines(points), 3 * radius) as (draw, lines):
        for ends, weight in zip(lines, weights.tolist(), strict=True):
            stroke(draw, ends, radius * (weight + 0.45), _SHADOW)
        inks = (255 * colours).astype(int).tolist()
        for index in np.argsort(weights, kind="stable").tolist():
            stroke(draw, lines[index], radius * float(weights[index]), (*inks[index], 255))
        for joint in dict.fromkeys(map(tuple, lines[SEGMENT["shoulders"] :].reshape(-1, 2).tolist())):
            stroke(draw, np.array([joint, joint]), 0.75 * radius, _WHITE)


def draw_lines(picture: "Image", lines: np.ndarray, height: float) -> None:
    """Draw (lines, 2, 2) in a colour that no scale has."""
    radius = max(0.007 * height, 1.5) * OVERSAMPLING
    with _layer(picture, lines, 3 * radius) as (draw, placed):
        for colour, more in ((_SHADOW, 1.6), (PEN, 1.0)):
            for ends in placed:
                stroke(draw, ends, radius * more, colour)


def draw_ring(picture: "Image", centre: np.ndarray, radius: float, height: float) -> None:
    """Draw a ring that shows on a light picture as well as on a dark one."""
    pixel, within = np.divmod((centre * OVERSAMPLING).astype(int), OVERSAMPLING)
    ring = _ring(round(radius * OVERSAMPLING), max(0.008 * height, 2) * OVERSAMPLING, *within.tolist())
    picture.paste(ring, tuple((pixel - ring.width // 2).tolist()), ring)


@lru_cache(maxsize=32)
def _ring(radius: int, width: float, right: int, down: int) -> "Image":
    """Draw a ring that is a little off the middle of a clear picture. Lengths are oversampled."""
    from PIL import Image, ImageDraw

    half = OVERSAMPLING * (int(radius + width) // OVERSAMPLING + 2)
    layer, middle = Image.new("RGBa", (2 * half, 2 * half)), np.add(half, (right, down))
    for colour, more in ((_OUTLINE, 0.5 * width), (HIGHLIGHT, 0.0)):
        box = [*(middle - radius - more), *(middle + radius + more)]
        ImageDraw.Draw(layer).ellipse(box, None, colour, round(width + 2 * more))
    return layer.reduce(OVERSAMPLING)
