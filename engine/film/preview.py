"""A quick look at a video before it is made: its own shots, small, silent, and at a few frames a second."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..progress import Progress, silent, with_progress
from .lettering import Lettering
from .page import shot_frames
from .shots import Shot

_LONG_SIDE, _MOST_FRAMES, _MOST_FPS = 720, 400, 10


@dataclass(frozen=True)
class Preview:
    """A video's frames, which are held in memory and never written."""

    size: tuple[int, int]
    fps: float
    frames: list[bytes]
    """Compressed. An empty one is the same as the one before."""
    starts: list[int]
    """The first frame of each shot."""

    def pixels(self, frame: int) -> np.ndarray:
        """Return a frame as (rows, columns, 3) bytes."""
        packed = next(filter(None, self.frames[frame::-1]))
        return np.frombuffer(zlib.decompress(packed), np.uint8).reshape(self.size[1], self.size[0], 3)


def draw_preview(
    shots: Sequence[Shot], size: tuple[int, int], fps: float, lettering: Lettering, progress: Progress = silent
) -> Preview:
    """Draw a video of this size and rate. A longer one gets fewer frames a second, so that it is no slower to draw."""
    from PIL import Image

    every = int(np.ceil(max(sum(map(len, shots)) / _MOST_FRAMES, fps / _MOST_FPS)))
    width, height = (round(side * min(_LONG_SIDE / max(size), 1)) for side in size)
    frames, starts, picture = list[bytes](), [], Image.new("RGB", (width, height))
    for shot in with_progress(shots, progress, "Drawing part"):
        starts.append(len(frames))
        for patches in shot_frames(shot, (width, height), fps, lettering, every):
            for patch, left, top in patches:
                picture.paste(patch, (left, top))
            frames.append(zlib.compress(picture.tobytes(), 1) if patches else b"")
    return Preview((width, height), fps / every, frames, starts)
