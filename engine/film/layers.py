"""One picture of footage, kept small as a sharp dancer and a blur, from which any crop can be put together quickly."""

import io
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from PIL.Image import Image

_FULL_RANGE = 2


class Layers(NamedTuple):
    """Places are in pixels of the footage."""

    coarse: "Image"
    """All of the picture, with a pixel for each `grain` of the footage's."""
    grain: float
    sharp: bytes
    """What is in `box`, round the dancer, as a JPEG file."""
    mask: "Image"
    """How sharp each part of that may be."""
    box: np.ndarray


def as_jpeg(picture: "Image") -> bytes:
    """Pack a sharp layer."""
    picture.save(jpeg := io.BytesIO(), "JPEG", quality=93)
    return jpeg.getvalue()


class Compositor:
    """Puts layers together. FFmpeg resizes six times as fast as Pillow. One object serves one thread."""

    def __init__(self) -> None:
        import av

        self._decoder: Any = av.CodecContext.create("mjpeg", "r")
        self._decoder.thread_count, self._scaler = 1, av.video.reformatter.VideoReformatter()

    def compose(self, layers: Layers, crop: np.ndarray, size: tuple[int, int]) -> "Image":
        """Return a crop at `size`. Whatever lies beyond the footage takes the colours of its edges."""
        from PIL.Image import Resampling

        picture = _blur(layers.coarse, crop.reshape(2, 2) / layers.grain, size)
        low, high = (layers.box.reshape(2, 2) - crop[:2]) * size / (crop[2:] - crop[:2])
        if (high > 0).all() and (low < size).all():
            # An odd width takes three times as long.
            width, height = 2 * max(round((high - low)[0] / 2), 1), max(round((high - low)[1]), 1)
            left, top = ((low + high - (width, height)) / 2).round().astype(int).tolist()
            mask = layers.mask.resize((width, height), Resampling.BILINEAR)
            picture.paste(self._unpack(layers.sharp, width, height), (left, top), mask)
        return picture

    def _unpack(self, jpeg: bytes, width: int, height: int) -> "Image":
        import av
        from PIL.Image import frombytes

        (frame,) = self._decoder.decode(av.Packet(jpeg))
        plane: Any = self._scaler.reformat(
            frame, width, height, "rgb0", interpolation="BICUBIC", src_color_range=_FULL_RANGE, threads=1
        ).planes[0]
        return frombytes("RGB", (width, height), plane, "raw", "RGBX", plane.line_size)


def _blur(coarse: "Image", corners: np.ndarray, size: tuple[int, int]) -> "Image":
    """Enlarge part of a coarse picture until no cell shows."""
    from PIL import ImageFilter
    from PIL.Image import Resampling, fromarray

    first, last = np.floor(corners[0]).astype(int) - 2, np.ceil(corners[1]).astype(int) + 2
    columns, rows = map(np.arange, first, last)
    part = fromarray(np.asarray(coarse).take(rows, 0, mode="clip").take(columns, 1, mode="clip"))
    part = part.resize((part.width * 3, part.height * 3), Resampling.BILINEAR).filter(ImageFilter.GaussianBlur(2.25))
    # A blur this wide looks the same with each pixel doubled, which is three times as quick.
    half = part.resize((-(-size[0] // 2), -(-size[1] // 2)), Resampling.BILINEAR, tuple(3 * (corners - first).ravel()))
    return half.resize(size, Resampling.NEAREST)
