"""A member's number on a dot of their colour, which ties the floor, the view from above and the strip together."""

from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ..lettering import Lettering
from ..look import BACKDROP, member_colour

if TYPE_CHECKING:
    from PIL.Image import Image

_DRAWN = 96


@lru_cache(maxsize=128)
def _badge(lettering: Lettering, place: int, side: int) -> "Image":
    from PIL import Image, ImageDraw

    picture, mask = Image.new("RGB", (_DRAWN, _DRAWN), member_colour(place)), Image.new("L", (_DRAWN, _DRAWN))
    lettering.write(picture, str(place + 1), _DRAWN / 2, _DRAWN / 2, 0.66 * _DRAWN, BACKDROP, 0.85 * _DRAWN, True)
    ImageDraw.Draw(mask).ellipse([0, 0, _DRAWN - 1, _DRAWN - 1], 255)
    picture.putalpha(mask)
    return picture.resize((side, side), Image.Resampling.LANCZOS)


def paste_number(picture: "Image", lettering: Lettering, place: int, middle: np.ndarray, side: int) -> None:
    """Put on a picture the badge of the member who is at this `place` in the order of roles."""
    badge = _badge(lettering, place, side)
    picture.paste(badge, (round(middle[0] - side / 2), round(middle[1] - side / 2)), badge)
