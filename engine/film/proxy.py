"""The small copy of a dancer's footage that plays on stage: cropped, upright, and with a key frame for each sample.

Blender then scrubs every video quickly and alike, and never opens the user's own file.
"""

import hashlib
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..errors import Refusal
from ..messages import Message
from ..motion.footage import Footage
from ..motion.skeleton import MIRRORED_JOINTS
from ..progress import Progress, silent
from .encoding import AMONG_OTHERS, write_video
from .framing import Extent, footage_extent, into_crop
from .source import Source, is_at_hand, missing_words

if TYPE_CHECKING:
    from PIL.Image import Image

_SUFFIX = ".proxy"
_VERSION = b"2"
"""Change it when a proxy's pictures change, and every proxy is made again."""
_PIXELS = 64_000
_SHAPES = (0.6, 1.4)


@dataclass(frozen=True, eq=False)
class Proxy:
    """The proxy of one person's footage, whether or not it has been made."""

    footage: Footage
    spare: Path | None = None
    """A temporary folder for it, in case the video's own cannot be written."""

    @cached_property
    def places(self) -> Sequence[Path]:
        """Where it may lie. Its name comes from what it shows, so that it is never taken for another person's."""
        footage, video = self.footage, Path(self.footage.path)
        shown = _VERSION + footage.digest.encode() + footage.points.tobytes() + footage.others.tobytes()
        name = f"{video.name}.{hashlib.sha256(shown).hexdigest()[:12]}{_SUFFIX}"
        return [folder / name for folder in (video.parent, self.spare) if folder]

    @cached_property
    def _extent(self) -> Extent:
        return footage_extent(self.footage, np.arange(len(self.footage.times)))

    @cached_property
    def size(self) -> tuple[int, int]:
        """Its width and height in pixels."""
        shape = np.sqrt(np.clip(np.divide(*self._extent.size), *_SHAPES))
        width, height = (8 * round(np.sqrt(_PIXELS) * each / 8) for each in (shape, 1 / shape))
        return width, height

    @cached_property
    def _crops(self) -> np.ndarray:
        size = np.multiply(self.size, np.max(self._extent.size / self.size))
        return self._extent.crops(size, self.footage.fps, self.footage.size)

    def points(self, samples: np.ndarray) -> np.ndarray:
        """Return the take's joints at some samples, in pixels of the proxy, which is never mirrored."""
        points = into_crop(self.footage.points[samples], self._crops[samples], self.size[0])
        return points[:, MIRRORED_JOINTS] if self.footage.mirrored else points

    def find(self) -> Path | None:
        """Return its file, if that has been made, and the video is there and has not been written since."""
        for place in self.places:
            with suppress(OSError, ValueError):
                if place.stat().st_mtime_ns >= Path(self.footage.path).stat().st_mtime_ns:
                    return place
        return None

    def make(self, progress: Progress = silent) -> None:
        """Write it, unless it is up to date. Refuses if the video is missing, or is not the one that was tracked."""
        if not is_at_hand(self.footage):
            raise Refusal(missing_words(self.footage))
        for place in () if self.find() else self.places:
            try:
                with closing(Source(self.footage)) as source:
                    write_video(place, self._pictures(source, progress), self.size, 30, g="1", crf="21", **AMONG_OTHERS)
                # Never older than its video, even if a camera's clock was set to the future.
                modified = max(time.time_ns(), Path(self.footage.path).stat().st_mtime_ns)
                os.utime(place, ns=(modified, modified))
                return
            except OSError:
                if place == self.places[-1]:
                    raise

    def _pictures(self, source: Source, progress: Progress) -> Iterator["Image"]:
        words = Message("Preparing {file} for the stage", file=Path(self.footage.path).name)
        for sample, crop in enumerate(self._crops):
            progress(sample / len(self._crops), words)
            yield source.picture(sample, crop, self.size)
