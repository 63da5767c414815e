"""Blurs everything but the dancer, so that nobody else can be recognised, even somebody whom the tracker missed.

Lengths are shares of the dancer's height in the picture.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..motion.footage import Footage
from ..motion.segments import SEGMENTS, segment_ends
from ..motion.series import interpolate_gaps, moving_mean, nan_to_zero
from ..motion.skeleton import JOINT, SIDES
from .framing import body_height, body_heights, into_crop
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
_REACH = 0.21
"""Nothing further than this from a joint is sharp."""
_UNNOTICED_GROWTH = 1.25
"""The blur stays the same until the dancer comes this much nearer than usual."""
_FOLLOWED_SECONDS, _FOLLOWED_MOVES = 2.0, 2.0
"""A box is following somebody if, this long before and after, it moves this many times a second."""
_NEARER = 0.16
"""Somebody whose box, with its own margin, ends this far below the dancer's feet is standing in front."""


class Layers(NamedTuple):
    """One sample's picture, taken apart. Boxes are in pixels of the footage."""

    coarse: "Image"
    """All of it, with a pixel for each `grain` of the footage's."""
    grain: float
    sharp: "Image"
    """What is in `box`, round the dancer."""
    mask: "Image"
    """How sharp each part of that may be."""
    box: np.ndarray

    def compose(self, crop: np.ndarray, size: tuple[int, int]) -> "Image":
        """Return a crop at `size`. Whatever lies beyond the footage takes the colours of its edges."""
        from PIL import Image, ImageFilter

        cells = crop.reshape(2, 2) / self.grain
        first, last = np.floor(cells[0]).astype(int) - 2, np.ceil(cells[1]).astype(int) + 2
        columns, rows = map(np.arange, first, last)
        coarse = Image.fromarray(np.asarray(self.coarse).take(rows, 0, mode="clip").take(columns, 1, mode="clip"))
        coarse = coarse.resize((coarse.width * 4, coarse.height * 4), Image.Resampling.BILINEAR)
        within = tuple(4 * (cells - first).ravel())
        picture = coarse.filter(ImageFilter.GaussianBlur(3)).resize(size, Image.Resampling.BILINEAR, within)

        scale, box = size / (crop[2:] - crop[:2]), self.box.reshape(2, 2)
        low, high = ((box - crop[:2]) * scale).clip(0, size)
        low, high = np.ceil(low - 1e-6).astype(int), np.floor(high + 1e-6).astype(int)
        if (high > low).all():
            shares = (([low, high] / scale + crop[:2] - box[0]) / (box[1] - box[0])).clip(0, 1)
            sharp, mask = (
                layer.resize(tuple((high - low).tolist()), method, tuple((shares * layer.size).ravel()))
                for layer, method in ((self.sharp, Image.Resampling.BICUBIC), (self.mask, Image.Resampling.BILINEAR))
            )
            picture.paste(sharp, tuple(low.tolist()), mask)
        return picture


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
        self.usual_height = usual = body_height(footage.points, min(footage.size))
        """The dancer's, in pixels."""
        self._heights = np.where(heights > 0, heights, usual).clip(usual / 3, 2 * usual)
        steady = np.maximum(moving_mean(interpolate_gaps(heights), round(footage.fps / 2)) / _UNNOTICED_GROWTH, usual)
        tallest = np.percentile(np.r_[0, nan_to_zero(np.diff(footage.others[followed][:, 1::2])[:, 0])], 90)
        # Somebody who is nearer the camera has a larger face to hide.
        self._grains = _GRAIN * np.clip(tallest, steady, 4 * steady)

    def separate(self, whole: "Image", sample: int) -> Layers:
        """Take a sample's whole picture, of any size, apart into the dancer and a blur."""
        points, height = self._footage.points[sample], float(self._heights[sample])
        scale = whole.width / self._footage.size[0]
        step = max(round(self._grains[sample] * scale), 2)
        corners = np.array([np.fmin.reduce(points) - _REACH * height, np.fmax.reduce(points) + _REACH * height])
        pixels = (nan_to_zero(corners) * scale).round().clip(0, whole.size)
        pixels[1] = np.maximum(pixels[1], pixels[0] + 1)
        box = pixels.ravel() / scale
        return Layers(whole.reduce(step), step / scale, whole.crop(tuple(pixels.flat)), self._mask(sample, box), box)

    def _mask(self, sample: int, crop: np.ndarray) -> "Image":
        """Draw, small, how sharp each part of a crop may be."""
        from PIL import Image, ImageChops, ImageDraw, ImageFilter

        cell = self._heights[sample] * _MASK_GRAIN
        size = np.maximum((crop[2:] - crop[:2]) / cell, 1).round().astype(int).tolist()
        points = into_crop(self._footage.points[sample], crop, size[0])
        body, clothes, surroundings, unboxed, unclaimed = (Image.new("L", size, fill) for fill in (0, 0, 0, 255, 255))
        if not (height := float(body_heights(points[None])[0])) > 0:
            return body
        height = min(height, 2 / _MASK_GRAIN)
        limbs = [*segment_ends(points), *points[_HANDS]]
        for mask, more in ((body, 0.0), (clothes, _CLOTHES), (surroundings, _SURROUNDINGS)):
            draw = ImageDraw.Draw(mask)
            for ends, radius in zip(limbs, [*_RADII, 0.032, 0.032], strict=True):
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
        return ImageChops.lighter(ImageChops.lighter(wide, close), body.filter(ImageFilter.GaussianBlur(0.7)))


def _is_followed(footage: Footage) -> np.ndarray:
    """Mark the (samples, people) boxes that move with somebody.

    One that stands still marks where a detector once fired, often at the dancer. It says nothing of who is in front.
    """
    moves = np.abs(np.diff(footage.others, axis=0, prepend=footage.others[:1])).sum(axis=2) > 0
    return moving_mean(moves, round(_FOLLOWED_SECONDS * footage.fps)) * footage.fps >= _FOLLOWED_MOVES
