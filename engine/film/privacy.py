"""Blurs everything but the dancer, so that nobody else can be recognised, even somebody whom the tracker missed.

Lengths are shares of the dancer's height in the picture.
"""

from typing import TYPE_CHECKING

import numpy as np

from ..motion.footage import Footage
from ..motion.segments import SEGMENTS, segment_ends
from ..motion.skeleton import JOINT, SIDES
from .framing import body_heights, into_crop
from .strokes import stroke

if TYPE_CHECKING:
    from PIL.Image import Image

_GRAIN = 1 / 22
"""The blur keeps one pixel for this length, which is three for a head."""
_MASK_GRAIN = 1 / 110
_SURROUNDINGS = 0.075
"""How far the sharp part reaches beyond the body, where nobody else is known to be."""
_GIRTHS = {"head": 0.062, "torso": 0.08, "shoulders": 0.04, "hips": 0.06, "thigh": 0.05, "shin": 0.038}
_RADII = [_GIRTHS.get(each.name.rpartition("_")[2], 0.032) for each in SEGMENTS]
_HANDS = [[JOINT[f"{side}_wrist"], JOINT[f"{side}_hand_tip"]] for side in SIDES]
_LINGERING_SECONDS, _CROSSING_SECONDS = 0.15, 1.5
"""Somebody's box covers where they were and will be for this long; and for longer if they were lost, as in crossing."""
_BOX_MARGIN, _NEARER = 0.1, 0.05


def hide_others(picture: "Image", footage: Footage, sample: int, crop: np.ndarray, height: float) -> "Image":
    """Blur a crop of one sample's picture, except for the dancer, who usually stands `height` pixels tall in it."""
    from PIL import Image, ImageFilter

    scale = picture.width / (crop[2] - crop[0])
    coarse = picture.reduce(max(round(height * scale * _GRAIN), 2))
    coarse = coarse.resize((coarse.width * 4, coarse.height * 4), Image.Resampling.BILINEAR)
    blurred = coarse.filter(ImageFilter.GaussianBlur(3)).resize(picture.size, Image.Resampling.BILINEAR)
    mask = _dancer_mask(footage, sample, crop, height).resize(picture.size, Image.Resampling.BILINEAR)
    blurred.paste(picture, mask=mask)
    return blurred


def _dancer_mask(footage: Footage, sample: int, crop: np.ndarray, usual_height: float) -> "Image":
    """Draw, small, how sharp each part of the crop may be."""
    from PIL import Image, ImageChops, ImageDraw, ImageFilter

    width, rows = np.maximum((crop[2:] - crop[:2]) / (usual_height * _MASK_GRAIN), 1).round().astype(int).tolist()
    points = into_crop(footage.points[sample], crop, width)
    body, surroundings, allowed = (Image.new("L", (width, rows), fill) for fill in (0, 0, 255))
    if not (height := float(body_heights(points[None])[0])) > 0:
        return body
    height = min(height, 2 / _MASK_GRAIN)
    for mask, more in ((body, 0.0), (surroundings, _SURROUNDINGS)):
        draw = ImageDraw.Draw(mask)
        for ends, radius in zip([*segment_ends(points), *points[_HANDS]], [*_RADII, 0.032, 0.032], strict=True):
            stroke(draw, ends, (radius + more) * height, 255)
    boxes, feet = _others_at(footage, sample), np.nanmax(footage.points[sample, :, 1])
    # Whoever stands lower in the picture is nearer, and may be covering the dancer.
    in_front = (boxes[:, 3] > feet + _NEARER * usual_height) | (boxes[:, 3] >= 0.98 * footage.size[1])
    margins = _BOX_MARGIN * (boxes[:, 2:] - boxes[:, :2]).max(axis=1)[:, None] * (-1, -1, 1, 1)
    for corners, is_in_front in zip(into_crop((boxes + margins).reshape(-1, 2, 2), crop, width), in_front, strict=True):
        for mask in (allowed, body) if is_in_front else (allowed,):
            ImageDraw.Draw(mask).rectangle(corners.ravel().tolist(), 0)
    surroundings = ImageChops.multiply(
        surroundings.filter(ImageFilter.BoxBlur(4)), allowed.filter(ImageFilter.BoxBlur(3))
    )
    return ImageChops.lighter(surroundings, body.filter(ImageFilter.GaussianBlur(0.7)))


def _others_at(footage: Footage, sample: int) -> np.ndarray:
    """Return the (people, 4) boxes in which anybody else may be."""

    def swept(seconds: float) -> np.ndarray:
        reach = round(seconds * footage.fps)
        boxes = footage.others[max(sample - reach, 0) : sample + reach + 1]
        return np.c_[np.fmin.reduce(boxes[..., :2]), np.fmax.reduce(boxes[..., 2:])]

    boxes = np.where(np.isnan(footage.others[sample]), swept(_CROSSING_SECONDS), swept(_LINGERING_SECONDS))
    return boxes[(boxes[:, 2:] >= boxes[:, :2]).all(axis=1)]
