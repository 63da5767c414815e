"""Opens a video file, and gives its pictures upright and on its own clock."""

import hashlib
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import Refusal

if TYPE_CHECKING:
    from av import VideoFrame
    from av.container import InputContainer
    from PIL.Image import Image

VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".avi", ".webm", ".mkv")
MAX_VIDEO_BYTES, MAX_VIDEO_SECONDS, MAX_PIXELS = 32 * 2**30, 2 * 3600, 8192 * 4320
_DEMUXERS = {
    rb"....(ftyp|moov|mdat|wide|free|skip)": "mov",
    rb"RIFF....AVI ": "avi",
    rb"\x1aE\xdf\xa3": "matroska",
}
_DAMAGED = "this video is damaged or cut off. Copy it from the camera again."
_FASTEST = 32
"""Pictures a second. A faster video is thinned by a whole number."""


def is_video(path: Path) -> bool:
    """Tell by its ending whether a file is a video."""
    return path.suffix.lower() in VIDEO_SUFFIXES and not path.is_dir()


def video_digest(path: Path) -> str:
    """Identify a video by its contents, as `Footage.digest` does."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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

        streams = [each for each in container.streams.video if not each.disposition & Disposition.attached_pic]
        if not streams:
            raise Refusal("it holds no moving picture. Choose a video of the dancer.").about(name)
        self._container, self._stream = container, streams[0]
        if self._stream.codec_context is None:
            raise Refusal("its picture is in a format that cannot be read. Save it as H.264 or HEVC.").about(name)
        if self._stream.width * self._stream.height > MAX_PIXELS:
            raise Refusal("its picture is larger than 8K. Save it at a smaller size.").about(name)
        self._stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
        self.damaged = False
        """Some of the pictures so far could not be decoded."""
        self._frames = self._decode()
        if (first := next(self._frames, None)) is None:
            raise Refusal(_DAMAGED).about(name)
        self._first, self._origin = first, first.time or 0.0
        self._quarter_turns = round(first.rotation / 90) % 4
        width = round(first.width * min(max(float(self._stream.sample_aspect_ratio or 1), 0.25), 4))
        self.size = (first.height, width) if self._quarter_turns % 2 else (width, first.height)
        """The upright picture's width and height, in square pixels."""
        self._rate = float(self._stream.average_rate or self._stream.guessed_rate or 30)
        self.fps = self._rate / math.ceil(self._rate / _FASTEST)
        """How many pictures a second are worth looking at."""
        length = (self._stream.duration or 0) * (self._stream.time_base or 0) or (container.duration or 0) / 1e6
        self.seconds = float(length)
        """The length that the file states, or 0."""

    def frames(self, start: float = 0.0, end: float = math.inf) -> Iterator[tuple[float, "VideoFrame"]]:
        """Yield each frame from `start` to `end`, with its seconds from the first picture. Call it once."""
        from itertools import chain

        frames: Iterator[VideoFrame] = chain([self._first], self._frames)
        time = -1 / self._rate
        for frame in frames:
            time = time + 1 / self._rate if frame.time is None else frame.time - self._origin
            if time > end:
                return
            if time >= start:
                yield time, frame

    def picture(self, frame: "VideoFrame", longest: float = math.inf) -> "Image":
        """Return a frame upright in RGB, shrunk if need be until its longer side is `longest`."""
        from PIL import Image

        scale = min(longest / max(self.size), 1)
        width, height = (max(round(side * scale), 1) for side in self.size[:: -1 if self._quarter_turns % 2 else 1])
        plane: Any = frame.reformat(width, height, "rgb0").planes[0]
        image = Image.frombuffer("RGBX", (width, height), plane, "raw", "RGBX", plane.line_size, 1).convert("RGB")
        return image.rotate(90 * self._quarter_turns, expand=True) if self._quarter_turns else image

    def _decode(self) -> Iterator["VideoFrame"]:
        import av

        for packet in self._container.demux(self._stream):
            try:
                yield from packet.decode()
            except av.FFmpegError:
                self.damaged = True


@contextmanager
def open_video(path: Path) -> Iterator[Video]:
    """Open a video's pictures."""
    with open_container(path) as container:
        yield Video(container, path.name)
