"""Opens a video file, and gives its pictures upright and on its own clock."""

import hashlib
import math
import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ..errors import Refusal

if TYPE_CHECKING:
    from av import VideoFrame
    from av.container import InputContainer
    from PIL.Image import Image

VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".avi", ".webm", ".mkv")
MAX_VIDEO_BYTES, MAX_VIDEO_SECONDS, MAX_PIXELS = 32 * 2**30, 4 * 3600, 8192 * 4320
_DEMUXERS = {
    rb"....(ftyp|moov|mdat|wide|free|skip)": "mov",
    rb"RIFF....AVI ": "avi",
    rb"\x1aE\xdf\xa3": "matroska",
}
_DAMAGED = "this video is damaged or cut off. Copy it from the camera again."
_FASTEST = 32
"""Pictures a second. A faster video is thinned by a whole number."""
_USUAL_RATE = 30.0
_WORTH_SEEKING = 1.0
_PQ = 16
_TURNS = (
    ((), (("hflip",),), (("vflip",),), (("hflip",), ("vflip",))),
    tuple((("transpose", way),) for way in ("cclock_flip", "clock", "cclock", "clock_flip")),
)
"""FFmpeg's filters that stand a picture upright, by its `_orientation`. They are twenty times as fast as Pillow's."""
_HASHED_END, _HASHED_BLOCK, _HASHED_BLOCKS = 2**24, 2**16, 512


def is_video(path: Path) -> bool:
    """Tell by its ending whether a file is a video."""
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir()


def video_digest(path: Path) -> str:
    """Identify a video by its contents, as `Footage.digest` does.

    A large one is sampled, so that it opens at once: its size, both ends, which hold its index, and blocks between.
    """
    with path.open("rb") as file:
        if (size := path.stat().st_size) <= 4 * _HASHED_END:
            return hashlib.file_digest(file, "sha256").hexdigest()
        digest = hashlib.sha256(str(size).encode())
        blocks = [(size * index // _HASHED_BLOCKS, _HASHED_BLOCK) for index in range(_HASHED_BLOCKS)]
        for place, count in ((0, _HASHED_END), *blocks, (size - _HASHED_END, _HASHED_END)):
            file.seek(place)
            digest.update(file.read(count))
        return digest.hexdigest()


@contextmanager
def open_container(path: Path) -> Iterator["InputContainer"]:
    """Open a video so that FFmpeg reads this file and nothing else. FFmpeg's errors become refusals.

    It is given the open file and told the format, so neither a playlist nor a name that looks like an address counts.
    """
    import av

    with path.open("rb") as file:
        opening = file.read(12)
        demuxer = next((name for start, name in _DEMUXERS.items() if re.match(start, opening, re.DOTALL)), None)
        if demuxer is None:
            problem = "this is not an MP4, MOV, AVI, WebM or MKV video, whatever its name says. Choose the original."
            raise Refusal(problem if opening else _DAMAGED).about(path.name)
        if path.stat().st_size > MAX_VIDEO_BYTES:
            too_large = Refusal("this video is over {limit} GB. Cut it into parts.", limit=MAX_VIDEO_BYTES >> 30)
            raise too_large.about(path.name)
        file.seek(0)
        try:
            with av.open(file, "r", demuxer, {"protocol_whitelist": "none"}, metadata_errors="ignore") as container:
                yield container
        except av.FFmpegError as error:
            raise Refusal(_DAMAGED).about(path.name) from error


class Video:
    """The pictures of an open video."""

    def __init__(self, container: "InputContainer", name: str) -> None:
        from av.stream import Disposition
        from av.video.reformatter import VideoReformatter

        streams = [each for each in container.streams.video if not each.disposition & Disposition.attached_pic]
        if not streams:
            raise Refusal("it holds no moving picture. Choose a video of the dancer.").about(name)
        self._container, self._stream = container, (stream := streams[0])
        if stream.codec_context is None:
            raise Refusal("its picture is in a format that cannot be read. Save it as H.264 or HEVC.").about(name)
        if stream.width * stream.height > MAX_PIXELS:
            raise Refusal("its picture is larger than 8K. Save it at a smaller size.").about(name)
        stream.codec_context.options, stream.codec_context.thread_count = {"max_pixels": str(2 * MAX_PIXELS)}, 1
        self._reformatters = defaultdict[str, VideoReformatter](VideoReformatter)
        self._turners: dict[tuple[int, int, str], Any] = {}
        self.damaged = False
        """Some of the pictures so far could not be decoded."""
        self._rate = min(max(float(stream.average_rate or stream.guessed_rate or _USUAL_RATE), 1), 1000)
        self._unread: Iterator[tuple[float, VideoFrame]] | None = self._decode()
        if (opening := next(self._unread, None)) is None:
            raise Refusal(_DAMAGED).about(name)
        self._unread, first = chain([opening], self._unread), opening[1]
        self.origin = opening[0]
        """The file's own time stamp for the first picture, in seconds."""
        self._transposed, self._flipped = _orientation(first)
        self._is_pq = first.color_trc == _PQ
        width = max(round(first.width * min(max(float(stream.sample_aspect_ratio or 1), 0.25), 4)), 1)
        self.size = (first.height, width) if self._transposed else (width, first.height)
        """The upright picture's width and height, in square pixels."""
        steady = math.isclose(stream.average_rate or 0, stream.guessed_rate or -1, rel_tol=1e-3)
        self.fps = self._rate / math.ceil(self._rate / _FASTEST) if steady else _USUAL_RATE
        """How many pictures a second are worth looking at."""
        self.seconds = self._length()
        """The length that the file states. One that is cut off is shorter."""
        if self.seconds > MAX_VIDEO_SECONDS:
            too_long = Refusal("this video is over {limit} hours. Cut it into parts.", limit=MAX_VIDEO_SECONDS // 3600)
            raise too_long.about(name)

    def frames(self, start: float = 0.0, end: float = math.inf) -> Iterator[tuple[float, "VideoFrame"]]:
        """Yield each frame from `start` to `end`, with its seconds from the first picture."""
        unread, self._unread = self._unread, None
        for stamp, frame in unread if unread and start < _WORTH_SEEKING else self._seek(start):
            if (time := stamp - self.origin) > end:
                return
            if time >= start:
                yield time, frame

    def shrunk(self, frame: "VideoFrame", longest: float, pixels: str) -> "VideoFrame":
        """Return a frame in square pixels of one of FFmpeg's formats, no longer than `longest`. It is not turned."""
        scale = min(longest / max(self.size), 1)
        width, height = (max(round(side * scale), 1) for side in self.size[:: -1 if self._transposed else 1])
        return self._reformatters[pixels].reformat(frame, width, height, pixels, interpolation="AREA", threads=1)

    def picture(self, frame: "VideoFrame", longest: float = math.inf) -> "Image":
        """Return a frame upright in RGB, shrunk if need be until its longer side is `longest`."""
        from PIL.Image import frombytes

        if _TURNS[self._transposed][self._flipped]:
            frame = self._turned(self.shrunk(frame, longest, "yuv420p"))
            frame = self._reformatters["upright"].reformat(frame, format="rgb0", interpolation="AREA", threads=1)
        else:
            frame = self.shrunk(frame, longest, "rgb0")
        plane: Any = frame.planes[0]
        image = frombytes("RGB", (plane.width, plane.height), plane, "raw", "RGBX", plane.line_size)
        return image.point(_pq_to_ordinary() * 3) if self._is_pq else image

    def _turned(self, frame: "VideoFrame") -> "VideoFrame":
        from av.filter import Graph

        if (shape := (frame.width, frame.height, frame.format.name)) not in self._turners:
            graph: Any = Graph()
            graph.threads = 1
            colours = {"colorspace": str(int(frame.colorspace)), "range": str(int(frame.color_range))}
            source = graph.add("buffer", video_size="{}x{}".format(*shape), pix_fmt=shape[2], time_base="1", **colours)
            steps = *_TURNS[self._transposed][self._flipped], ("buffersink",)
            graph.link_nodes(source, *(graph.add(*step) for step in steps)).configure()
            self._turners[shape] = graph
        self._turners[shape].push(frame)
        return cast("VideoFrame", self._turners[shape].pull())

    def _length(self) -> float:
        stream, tick = self._stream, self._stream.time_base or 0
        if stream.duration:
            return float(stream.duration * tick)
        if self._container.duration:
            return self._container.duration / 1e6 - self.origin
        self._unread = None  # A browser's recording states no length, so it is read through.
        last = max((packet.pts for packet in self._container.demux(stream) if packet.pts), default=0)
        return max(float(last * tick) - self.origin, 0) + 1 / self._rate

    def _seek(self, start: float) -> Iterator[tuple[float, "VideoFrame"]]:
        """Decode from a key frame that is no later than `start`. A file's index can land late, so that is checked."""
        for back in (0, 2, 30, math.inf):
            seconds = max(self.origin + start - back, min(self.origin, 0))
            self._container.seek(math.floor(seconds / (self._stream.time_base or 1)), stream=self._stream)
            opening = list(islice(frames := self._decode(), 1))
            if back > start or (opening and opening[0][0] - self.origin <= start):
                break
        return chain(opening, frames)

    def _decode(self) -> Iterator[tuple[float, "VideoFrame"]]:
        """Yield frames with their time stamps, going on past any that are damaged."""
        import av

        stamp, tick = -1 / self._rate, self._stream.time_base or 1
        try:
            for packet in self._container.demux(self._stream):
                try:
                    frames = packet.decode()
                except av.FFmpegError:
                    frames, self.damaged = [], True
                for frame in cast("list[VideoFrame]", frames):
                    # AVI stores only the order of decoding.
                    ticks = frame.dts if self._container.format.name == "avi" else frame.pts
                    stamp = stamp + 1 / self._rate if ticks is None else float(ticks * tick)
                    self.damaged |= frame.is_corrupt
                    yield stamp, frame
        except av.FFmpegError:
            self.damaged = True


def _orientation(frame: "VideoFrame") -> tuple[bool, int]:
    """Read from a frame's display matrix whether rows become columns, and which of the new axes are reversed."""
    matrix: Any = frame.side_data.get("DISPLAYMATRIX")
    a, b, _, c, d = (1, 0, 0, 0, 1) if matrix is None else struct.unpack_from("5i", matrix)
    across, down = (c, b) if abs(b) > abs(a) else (a, d)
    if a * d < b * c:  # A selfie camera asks for a mirror image, in which the dancer's left and right would be swapped.
        across = -across
    return abs(b) > abs(a), (across < 0) + 2 * (down < 0)


@cache
def _pq_to_ordinary() -> list[int]:
    """Tabulate ordinary levels for HDR10's (SMPTE ST 2084), which otherwise look washed out. HLG needs none."""
    power = np.linspace(0, 1, 256) ** (1 / 78.84375)
    nits = 10000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593017578125)
    return np.round(255 * (nits / (nits + 100)) ** (1 / 2.2)).astype(int).tolist()


@contextmanager
def open_video(path: Path) -> Iterator[Video]:
    """Open a video's pictures."""
    with open_container(path) as container:
        yield Video(container, path.name)
