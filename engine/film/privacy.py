"""Blurs everything but the dancer, so that nobody else can be recognised, even somebody whom the tracker missed.

Lengths are shares of the dancer's height in the picture.
"""

from typing import TYPE_CHECKING

import numpy as np

from ..motion.footage import Footage
from ..motion.segments import SEGMENTS, segment_ends
from ..motion.series import moving_mean, nan_to_zero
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
_CLOTHES = 0.04
"""How far it reaches within the box of somebody whose head and trunk are known, and are kept out of it."""
_FACE, _TRUNK = 0.085, 0.075
"""The radii of those, as shares of the longer side of their box."""
_GIRTHS = {"head": 0.062, "torso": 0.08, "shoulders": 0.04, "hips": 0.06, "thigh": 0.05, "shin": 0.038}
_RADII = [_GIRTHS.get(each.name.rpartition("_")[2], 0.032) for each in SEGMENTS]
_HANDS = [[JOINT[f"{side}_wrist"], JOINT[f"{side}_hand_tip"]] for side in SIDES]
_BOX_MARGIN = 0.04
_FOLLOWED_SECONDS, _FOLLOWED_MOVES = 2.0, 2.0
"""A box is following somebody if, this long before and after, it moves this many times a second."""
_NEARER = 0.16
"""Somebody whose box, with its own margin, ends this far below the dancer's feet is standing in front."""


class Veil:
    """Hides everybody but the dancer in one take's footage."""

    def __init__(self, footage: Footage) -> None:
        self._footage = footage
        feet, heights = np.fmax.reduce(footage.points[..., 1], axis=1), body_heights(footage.points)
        lower = nan_to_zero((footage.others[..., 3] - feet[:, None]) / np.maximum(heights, 1)[:, None])
        # Steadied, or a neighbour who is about level would make the dancer flicker.
        nearer = (moving_mean(lower, round(footage.fps / 2)) > _NEARER) | (lower > 1.5 * _NEARER)
        followed = _is_followed(footage)
        self._in_front = nearer & followed
        self._spines = np.full((*followed.shape, 2, 2), np.nan, np.float32)
        if footage.spines is not None:
            self._spines[:, : footage.spines.shape[1]] = footage.spines
        self._tallest = float(
            np.percentile(np.r_[0, nan_to_zero(np.diff(footage.others[followed][:, 1::2])[:, 0])], 90)
        )

    def hide_others(self, picture: "Image", sample: int, crop: np.ndarray, height: float) -> "Image":
        """Blur a crop of one sample's picture, except for the dancer, who usually stands `height` pixels tall."""
        from PIL import Image, ImageFilter

        scale = picture.width / (crop[2] - crop[0])
        # Somebody who is nearer the camera has a larger face to hide.
        coarse = picture.reduce(max(round(np.clip(self._tallest, height, 4 * height) * scale * _GRAIN), 2))
        coarse = coarse.resize((coarse.width * 4, coarse.height * 4), Image.Resampling.BILINEAR)
        blurred = coarse.filter(ImageFilter.GaussianBlur(3)).resize(picture.size, Image.Resampling.BILINEAR)
        blurred.paste(picture, mask=self._mask(sample, crop, height).resize(picture.size, Image.Resampling.BILINEAR))
        return blurred

    def _mask(self, sample: int, crop: np.ndarray, usual_height: float) -> "Image":
        """Draw, small, how sharp each part of the crop may be."""
        from PIL import Image, ImageChops, ImageDraw, ImageFilter

        size = np.maximum((crop[2:] - crop[:2]) / (usual_height * _MASK_GRAIN), 1).round().astype(int).tolist()
        points = into_crop(self._footage.points[sample], crop, size[0])
        body, clothes, surroundings, unboxed, unclaimed = (Image.new("L", size, fill) for fill in (0, 0, 0, 255, 255))
        if not (height := float(body_heights(points[None])[0])) > 0:
            return body
        height = min(height, 2 / _MASK_GRAIN)
        for mask, more in ((body, 0.0), (clothes, _CLOTHES), (surroundings, _SURROUNDINGS)):
            draw = ImageDraw.Draw(mask)
            for ends, radius in zip([*segment_ends(points), *points[_HANDS]], [*_RADII, 0.032, 0.032], strict=True):
                stroke(draw, ends, (radius + more) * height, 255)
        boxes = into_crop(self._footage.others[sample].reshape(-1, 2, 2), crop, size[0]).reshape(-1, 4)
        for index in np.flatnonzero((boxes[:, 2:] >= boxes[:, :2]).all(axis=1)):
            corners = (boxes[index] + _BOX_MARGIN * height * np.array([-1, -1, 1, 1])).tolist()
            ImageDraw.Draw(unboxed).rectangle(corners, 0)
            spine, side = (
                into_crop(self._spines[sample, index], crop, size[0]),
                max(boxes[index, 2:] - boxes[index, :2]),
            )
            for draw in map(ImageDraw.Draw, (unclaimed, body) if self._in_front[sample, index] else (unclaimed,)):
                if np.isfinite(spine).all():
                    stroke(draw, spine[[0, 0]], _FACE * side, 0)
                    stroke(draw, spine, _TRUNK * side, 0)
                else:
                    draw.rectangle(corners, 0)
        wide = ImageChops.multiply(surroundings.filter(ImageFilter.BoxBlur(4)), unboxed.filter(ImageFilter.BoxBlur(3)))
        close = ImageChops.multiply(clothes, unclaimed).filter(ImageFilter.BoxBlur(1))
        sharp = ImageChops.lighter(ImageChops.lighter(wide, close), body.filter(ImageFilter.GaussianBlur(0.7)))
        filmed = Image.new("L", size)
        ImageDraw.Draw(filmed).rectangle(
            into_crop(np.array([(0, 0), self._footage.size]), crop, size[0]).ravel().tolist(), 255
        )
        return ImageChops.multiply(sharp, filmed)


def _is_followed(footage: Footage) -> np.ndarray:
    """Mark the (samples, people) boxes that move with somebody.

    One that stands still marks where a detector once fired, often at the dancer. It says nothing of who is in front.
    """
    moves = np.abs(np.diff(footage.others, axis=0, prepend=footage.others[:1])).sum(axis=2) > 0
    return moving_mean(moves, round(_FOLLOWED_SECONDS * footage.fps)) * footage.fps >= _FOLLOWED_MOVES
