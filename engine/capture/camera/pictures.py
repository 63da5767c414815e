"""Converts a camera's pictures: to the one form in which they are recorded, and to RGB."""

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from av import VideoFrame
    from av.video.reformatter import VideoReformatter
    from PIL.Image import Image

LONGEST_SIDE = 1280
PIXELS, BT601, LIMITED_RANGE = "yuv420p", 5, 1
"""FFmpeg's name and numbers for the form that is recorded, which is what most webcams send."""
_PREVIEW_SIDE = 192


def recordable(frame: "VideoFrame", converter: "VideoReformatter") -> "VideoFrame":
    """Convert a picture to the form that is recorded, with even sides no longer than `LONGEST_SIDE`."""
    width, height = _fitted(frame, LONGEST_SIDE)
    return converter.reformat(
        frame, width, height, PIXELS, dst_colorspace=BT601, dst_color_range=LIMITED_RANGE, threads=1
    )


def image_of(frame: "VideoFrame", converter: "VideoReformatter") -> "Image":
    """Convert a picture for the pose models."""
    from PIL.Image import frombytes

    plane: Any = converter.reformat(frame, format="rgb0", threads=1).planes[0]
    return frombytes("RGB", (plane.width, plane.height), plane, "raw", "RGBX", plane.line_size)


def preview_of(frame: "VideoFrame") -> np.ndarray:
    """Return a small copy of a picture, as (rows, columns, 3) bytes."""
    return frame.reformat(*_fitted(frame, _PREVIEW_SIDE), "rgb24", interpolation="AREA", threads=1).to_ndarray()


def _fitted(frame: "VideoFrame", longest: int) -> tuple[int, int]:
    scale = min(longest / max(frame.width, frame.height), 1)
    return max(round(frame.width * scale) // 2 * 2, 2), max(round(frame.height * scale) // 2 * 2, 2)
