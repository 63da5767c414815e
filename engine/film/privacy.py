"""Blurs everything but the dancer, so that nobody else can be recognised, even somebody whom the tracker missed.

Lengths are shares of the dancer's height in the picture.
"""

from typing import TYPE_CHECKING

import numpy as np

from ..motion.footage import Footage
from ..motion.segments import SEGMENTS, segment_ends
from ..motion.series import interpolate_gaps, moving_mean, nan_to_zero
from ..motion.skeleton import JOINT, SIDES
from .framing import body_height, body_heights, into_crop
from .layers import Layers, as_jpeg
from .strokes import stroke

if TYPE_CHECKING:
    from PIL.Image import Image

_GRAIN = 1 / 22
"""The blur keeps one pixel for this length, which is three for a head."""
_MASK_GRAIN = 1 / 110
_MASK_SLACK = 0.75
"""Cells of the mask by which a limb is widened, since blurring the mask wears its edge away."""
_SURROUNDINGS = 0.075
"""How far the sharp part reaches beyond the body, where nobody else is known to be."""
_CLOTHES = 0.04
"""How far it reaches within the box of somebody whose head and trunk are known, and are kept out of it."""
_FACE, _TRUNK = 0.085, 0.075
"""The radii of those, as shares of the longer side of their box."""
_GIRTHS = {"head": 0.062, "torso": 0.08, "shoulders": 0.04, "hips": 0.06, "thigh": 0.05, "shin": 0.038}
_RADII = np.array([*(_GIRTHS.get(each.name.rpartition("_")[2], 0.032) for each in SEGMENTS), 0.032, 0.032])
"""Those of the segments, and then of the hands."""
_HANDS = [[JOINT[f"{side}_wrist"], JOINT[f"{side}_hand_tip"]] for side in SIDES]
_BOX_MARGIN = 0.04
_REACH = 0.19
"""Nothing further than this from a joint is sharp."""
_BOX_STEP = 16
"""The sharp layer's edges move by this many pixels at a time, so that a still dancer is resized alike in each frame."""
_UNNOTICED_GROWTH = 1.25
"""The blur stays the same until the dancer comes this much nearer than usual."""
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
        steps = nan_to_zero(corners) * scale / _BOX_STEP
        low = (_BOX_STEP * np.floor(steps[0])).clip(0, np.subtract(whole.size, 1))
        pixels = np.r_[low, (_BOX_STEP * np.ceil(steps[1])).clip(low + 1, whole.size)]
        sharp, box = as_jpeg(whole.crop(tuple(pixels))), pixels / scale
        return Layers(whole.reduce(step), step / scale, sharp, self._mask(sample, box), box)

    def _mask(self, sample: int, crop: np.ndarray) -> "Image":
        """Draw, small, how sharp each part of a crop may be."""
        from PIL import Image, ImageChops, ImageDraw, ImageFilter

        cell = self._heights[sample] * _MASK_GRAIN
        size = np.maximum((crop[2:] - crop[:2]) / cell, 1).round().astype(int).tolist()
        points = into_crop(self._footage.points[sample], crop, size[0])
        if not (height := float(body_heights(points[None])[0])) > 0:
            return Image.new("L", size)
        height = min(height, 2 / _MASK_GRAIN)
        gaps = _gaps(np.concatenate([segment_ends(points), points[_HANDS]]), _RADII * height + _MASK_SLACK, *size)
        body, clothes, surroundings = (
            Image.fromarray((gaps <= more * height) * np.uint8(255)) for more in (0.0, _CLOTHES, _SURROUNDINGS)
        )
        unboxed, unclaimed = Image.new("L", size, 255), Image.new("L", size, 255)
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


def _gaps(limbs: np.ndarray, radii: np.ndarray, width: int, height: int) -> np.ndarray:
    """Return how far outside the nearest of some (limbs, 2, 2) each pixel of a picture is. One with NaN is absent."""
    from PIL.Image import Resampling, fromarray

    seen = np.isfinite(limbs).all(axis=(1, 2))
    (x0, y0), (x1, y1) = limbs[seen].astype(np.float32).transpose(1, 2, 0)[..., None, None]
    # Distance changes evenly, so every other pixel is enough.
    x, y = np.arange(1, width + 1, 2, np.float32) - x0, np.arange(1, height + 1, 2, np.float32)[:, None] - y0
    dx, dy = x1 - x0, y1 - y0
    squared = dx * dx + dy * dy + np.float32(1e-6)
    along = (x * (dx / squared) + y * (dy / squared)).clip(0, 1)
    distances = np.sqrt(np.square(x - along * dx) + np.square(y - along * dy))
    gaps = (distances - radii[seen, None, None].astype(np.float32)).min(axis=0, initial=width + height)
    return np.asarray(fromarray(gaps).resize((width, height), Resampling.BILINEAR, (0, 0, width / 2, height / 2)))


def _is_followed(footage: Footage) -> np.ndarray:
    """Mark the (samples, people) boxes that move with somebody.

    One that stands still marks where a detector once fired, often at the dancer. It says nothing of who is in front.
    """
    moves = np.abs(np.diff(footage.others, axis=0, prepend=footage.others[:1])).sum(axis=2) > 0
    return moving_mean(moves, round(_FOLLOWED_SECONDS * footage.fps)) * footage.fps >= _FOLLOWED_MOVES
