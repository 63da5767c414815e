"""Reads the pictures of a take's footage, cropped and with nobody else to be recognised in them."""

import math
from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from ..batch import Notify, ignore
from ..compare.template import Template
from ..errors import Refusal
from ..messages import Message
from ..motion.footage import Footage
from ..motion.take import Take
from ..video.decoding import Video, is_video, open_video, video_digest
from .layers import Compositor, Layers
from .privacy import Veil

if TYPE_CHECKING:
    from av import VideoFrame
    from PIL.Image import Image

_SHORTEST, _MOST_ENLARGED = 130, 1.1
"""A dancer is cut out this many pixels tall, or the first doubling of that which need not be enlarged by more."""
_MOST_REMEMBERED = 1500
_SMALL_STEP, _WORTH_SEEKING = 4, 60
"""In samples."""
_USUAL_GAP, _LONGEST_GAP = 0.1, 1.0
"""Seconds between two of a video's frames."""
_REMEMBERED = WeakKeyDictionary[Footage, dict[tuple[int, float], Layers]]()
"""By sample and scale. They serve every shot and every video for as long as the footage lasts."""


def is_at_hand(footage: Footage) -> bool:
    """Say whether the footage's file is still there, and is still the video that was tracked."""
    path = Path(footage.path)
    with suppress(OSError, ValueError):
        if is_video(path) and path.is_file():
            return _digest(path, path.stat().st_size, path.stat().st_mtime_ns) == footage.digest
    return False


@lru_cache(maxsize=256)
def _digest(path: Path, size: int, modified: int) -> str:
    return video_digest(path)


def with_footage_at_hand(take: Take, note: Notify = ignore) -> Take:
    """Return a take that has footage only if its video can be shown. Otherwise note why not."""
    if not take.footage or is_at_hand(take.footage):
        return take
    note(missing_words(take.footage))
    return replace(take, footage=None)


def without_footage(template: Template) -> Template:
    """Return a standard that is shown as a figure, and names no video."""
    return replace(template, take=replace(template.take, footage=None))


def missing_words(footage: Footage) -> str:
    """Make the note for footage that is not at hand."""
    name = footage.path.replace("\\", "/").rpartition("/")[2]
    return Message("{file}: this video has been moved or changed, so only its figure is shown.", file=name)


class Source:
    """Gives the picture of any sample of some footage. It is quickest when they are asked for in order."""

    def __init__(self, footage: Footage, remember: bool = False) -> None:
        """`remember` is for footage whose samples will be asked for again, by this or by another `Source`."""
        self._footage, self._sample, self._veil = footage, math.inf, Veil(footage)
        self._remembered, self._compositor = _REMEMBERED.setdefault(footage, {}) if remember else None, Compositor()
        self._decoding: Generator[tuple[Video, VideoFrame], float, None] | None = None

    def picture(self, sample: int, crop: np.ndarray, size: tuple[int, int]) -> "Image":
        """Return a crop, unmirrored and at `size`."""
        usual = self._veil.usual_height
        doublings = math.ceil(math.log2(usual * size[0] / (crop[2] - crop[0]) / _MOST_ENLARGED / _SHORTEST))
        layers = self._layers(sample, min(_SHORTEST * 2.0**doublings / usual, 1))
        return self._compositor.compose(layers, crop, size)

    def _layers(self, sample: int, scale: float) -> Layers:
        if self._remembered is None:
            return self._read(sample, scale)
        if layers := self._remembered.get((sample, scale)):
            return layers
        if len(self._remembered) >= _MOST_REMEMBERED:
            return self._read(sample, scale)
        # What is stepped over is kept too, or the next dancer's video would decode it all again for those few.
        for each in range(int(self._sample) + 1 if 0 < sample - self._sample <= _SMALL_STEP else sample, sample + 1):
            if (each, scale) not in self._remembered:
                self._remembered[each, scale] = self._read(each, scale)
        return self._remembered[sample, scale]

    def _read(self, sample: int, scale: float) -> Layers:
        time = float(self._footage.times[sample])
        if self._decoding and 0 <= sample - self._sample < _WORTH_SEEKING:
            video, frame = self._decoding.send(time)
        else:
            self.close()
            self._decoding = self._nearest_frames(time)
            video, frame = next(self._decoding)
        self._sample = sample
        # Shrinking a large video as it is converted is far quicker than doing so afterwards.
        longest = max(video.size) * scale
        whole = video.picture(video.shrunk(frame, longest, "yuv420p"), longest)
        whole = whole.rotate(-90 * self._footage.turns, expand=True) if self._footage.turns else whole
        return self._veil.separate(whole, sample)

    def close(self) -> None:
        """Let go of the file."""
        if self._decoding:
            self._decoding.close()
        self._decoding = None

    def _nearest_frames(self, time: float) -> Generator[tuple[Video, "VideoFrame"], float, None]:
        """Yield the frame nearest to `time`, and then to each later time that is sent."""
        with open_video(Path(self._footage.path)) as video:
            for gap in (_USUAL_GAP, _LONGEST_GAP):
                current = next(frames := video.frames(max(time - gap, 0)), None)
                if current and current[0] <= time + gap:  # Then no earlier frame can be nearer.
                    break
            if not current:
                raise Refusal(missing_words(self._footage))
            for following in frames:
                while time <= (current[0] + following[0]) / 2:
                    time = yield video, current[1]
                current = following
            while True:
                yield video, current[1]
