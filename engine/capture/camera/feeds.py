"""The two sources of pictures: a camera, and a video played at its own speed. Each is a `Sensor` with no bodies."""

import queue
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from ...errors import Refusal
from ...messages import Message
from ...video.decoding import Video, open_video
from ..frames import TICKS_PER_SECOND, Frame, SensorTraits
from ..replay import Playback
from .devices import Device, open_device, unanswered
from .pictures import LONGEST_SIDE, recordable

if TYPE_CHECKING:
    from av import VideoFrame
    from av.container import InputContainer

WAKING_SECONDS, SILENT_SECONDS = 30.0, 10.0
"""How long to wait for the first picture, while macOS may be asking for permission, and then for any other."""
_PAUSE_SECONDS, _POLL_SECONDS, _CLOSING_SECONDS = 1.0, 0.004, 3.0
_MOST_WAITING = 240
"""Pictures, which is 8 s and 330 MB. A computer that is further behind than that misses some."""
_REACH = 8.0
"""Metres, at which an adult fills about a quarter of the picture's height."""
_SHORTEST_STEP, _LONGEST_LEAD = 0.001, 2.0


class CameraFeed:
    """Reads a camera on a thread of its own, so that no picture waits for tracking."""

    traits = SensorTraits(Message("The camera"), _REACH, one_camera=True, needs_framing=True)

    def __init__(self, device: Device) -> None:
        self._device, self._frames = device, queue.Queue[Frame](_MOST_WAITING)
        self._closing, self._problem = threading.Event(), unanswered().about(device.name)
        self._last: Frame | None = None
        self._opened = time.time()
        # A driver that hangs must not keep the process alive.
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def _run(self) -> None:
        try:
            with open_device(self._device) as container:
                self._queue_pictures(container)
        except Refusal as refusal:
            self._problem = refusal

    def _queue_pictures(self, container: "InputContainer") -> None:
        from av.video.reformatter import VideoReformatter

        converter, clock = VideoReformatter(), CameraClock()
        for stamp, picture in self._pictures(container):
            ticks = clock.ticks(stamp, arrived := time.time())
            with suppress(queue.Full):
                self._frames.put_nowait(Frame(ticks, arrived, picture=recordable(picture, converter)))

    def _pictures(self, container: "InputContainer") -> Iterator[tuple[float | None, "VideoFrame"]]:
        """Yield each picture with the camera's own seconds, until it is closed or lost."""
        import av

        container.flags |= cast("int", av.container.Flags.non_block.value)
        stream: Any = container.streams.video[0]
        stream.codec_context.thread_count = 1
        while not self._closing.is_set():
            try:
                packet: Any = next(container.demux(stream))
            except BlockingIOError:
                self._closing.wait(_POLL_SECONDS)
                continue
            except av.FFmpegError:
                return
            if packet.pts is None and not packet.size:
                return
            # On Linux a packet is the driver's own memory, which is gone once the camera is closed.
            (copy := av.Packet(packet.size)).update(packet)
            stamp = None if packet.pts is None else float(packet.pts * stream.time_base)
            with suppress(av.FFmpegError):  # A damaged picture is skipped.
                yield from ((stamp, picture) for picture in (stream.codec_context.decode(copy) if copy.size else ()))

    def read(self) -> list[Frame]:
        is_open, last = self._thread.is_alive(), self._last
        try:
            frames = [self._frames.get(is_open, _PAUSE_SECONDS)]
        except queue.Empty:
            until = last.arrived + SILENT_SECONDS if last else self._opened + WAKING_SECONDS
            if is_open and time.time() < until:
                return [Frame(last.ticks if last else 0, time.time(), waiting=Message("Waiting for the camera"))]
            raise (Refusal("The camera stopped sending. Check its cable.") if last else self._problem) from None
        frames += [self._frames.get() for _ in range(self._frames.qsize())]
        self._last = frames[-1]
        return frames

    def cue(self, start: float) -> None:
        """Do nothing, since a real dancer follows the countdown."""

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_CLOSING_SECONDS)


class CameraClock:
    """Times pictures by the camera's own stamps, which are right even if they are read late.

    Where a stamp is missing, goes back or leaps into the future, the computer's clock bridges the gap.
    """

    def __init__(self) -> None:
        self._offset, self._last = np.inf, -np.inf

    def ticks(self, stamp: float | None, arrived: float) -> int:
        """Return the time of the next picture."""
        if stamp is not None and self._last + _SHORTEST_STEP <= stamp + self._offset < arrived + _LONGEST_LEAD:
            self._last = stamp + self._offset
        else:
            self._last = max(arrived, self._last + _SHORTEST_STEP)
            self._offset = self._offset if stamp is None else self._last - stamp
        return round(self._last * TICKS_PER_SECOND)


class VideoFeed(Playback):
    """Plays a video's pictures, upright, each at its own time."""

    def __init__(self, path: Path, start: float, end: float) -> None:
        self._open = ExitStack()
        super().__init__(_video_frames(self._open.enter_context(open_video(path)), start, end), one_camera=True)
        self.traits = replace(self.traits, reach=_REACH)

    def close(self) -> None:
        super().close()
        self._open.close()


def _video_frames(video: Video, start: float, end: float) -> Iterator[tuple[float, Frame]]:
    import av
    from av.video.reformatter import VideoReformatter

    converter, last = VideoReformatter(), -np.inf
    for seconds, frame in video.frames(start, end):
        if seconds - last > 0.8 / video.fps:  # Slow motion has far more pictures than a camera would give.
            upright = av.VideoFrame.from_numpy_buffer(np.asarray(video.picture(frame, LONGEST_SIDE)), "rgb24")
            yield (last := seconds), Frame(0, 0, picture=recordable(upright, converter))
