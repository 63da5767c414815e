"""Writes a camera's pictures to an MP4 file, each at its own time."""

import os
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

from ..frames import TICKS_PER_SECOND, Frame
from .pictures import BT601, LIMITED_RANGE, PIXELS

_TICK = Fraction(1, 90_000)
_MUXING = {"movflags": "empty_moov+default_base_moof", "frag_duration": "100000", "flush_packets": "1"}
"""Fragments of a tenth of a second, each with its own index, so that a file which is never closed still opens."""
_ENCODING = {"preset": "ultrafast", "tune": "zerolatency", "crf": "23", "g": "30", "maxrate": "6M", "bufsize": "6M"}


class VideoFile:
    """A new video on disk, with no sound. It is unbuffered, so that it survives a crash, and never replaces a file."""

    def __init__(self, path: Path) -> None:
        import av

        self._file = path.open("xb", buffering=0)
        self._container = av.open(self._file, "w", "mp4", container_options=_MUXING)
        self._stream: Any = self._container.add_stream("libx264", 30, _ENCODING)
        self._first: int | None = None

    def write(self, frame: Frame) -> None:
        """Append a frame's picture."""
        picture: Any = frame.picture
        if self._first is None:
            self._first, context = frame.ticks, self._stream.codec_context
            context.width, context.height, context.pix_fmt = picture.width, picture.height, PIXELS
            context.colorspace, context.color_range, context.thread_count = BT601, LIMITED_RANGE, 1
            context.time_base = self._stream.time_base = _TICK
        picture.pts, picture.time_base = round((frame.ticks - self._first) / TICKS_PER_SECOND / _TICK), _TICK
        picture.pict_type = 0  # A camera marks every picture as a key frame, and the encoder would obey.
        self._container.mux(self._stream.encode(picture))

    def close(self) -> None:
        """Flush the file to disk, and close it."""
        import av

        with self._file:
            with suppress(OSError, av.FFmpegError), self._container:  # On a full disk, the fragments so far are kept.
                self._container.mux(self._stream.encode())
            os.fsync(self._file.fileno())
