"""Writes pictures and music as an H.264 MP4 that phones and browsers play, holding only a frame at a time."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..compare.template import Music
from ..errors import Refusal
from ..storage import replacing
from ..video.sound import music_samples
from .shots import Sound

if TYPE_CHECKING:
    from av import AudioFrame, VideoFrame
    from PIL.Image import Image

FOR_SENDING = {
    "preset": "ultrafast",
    "qp": "28",
    "x264-params": "cabac=1:deblock=0,0:subme=1:8x8dct=1:bframes=2:ipratio=2",
}
"""Options for a teaching video: the cheap tools that shrink it most, and fine key frames, which carry its words."""
AMONG_OTHERS = {"threads": "1"}
"""For a video that is made while others keep the cores busy. A second thread costs a third more work."""
_SAMPLES = 44100
_FADE_SECONDS = 0.04
_BT709, _LIMITED_RANGE = 1, 1


class Patch(NamedTuple):
    """A picture to lay over the last frame. In a video its place and size are even, as colour is stored by pairs."""

    picture: "Image"
    left: int = 0
    top: int = 0


class _Frame:
    """The picture as the encoder takes it. Only what changes is converted."""

    def __init__(self, width: int, height: int) -> None:
        import av

        content = np.zeros((height * 3 // 2, width), np.uint8)
        self.frame = av.VideoFrame.from_numpy_buffer(content, "yuv420p")
        self._planes = content[:height], *content[height:].reshape(2, height // 2, width // 2)
        self._converters = defaultdict[tuple[int, int], Any](av.video.reformatter.VideoReformatter)

    def paste(self, picture: "Image", left: int, top: int) -> None:
        import av

        pixels = np.frombuffer(picture.tobytes("raw", "RGBX"), np.uint8).reshape(picture.height, picture.width, 4)
        converted: VideoFrame = self._converters[picture.size].reformat(
            av.VideoFrame.from_numpy_buffer(pixels, "rgba"),
            format="yuv420p",
            dst_colorspace=_BT709,
            dst_color_range=_LIMITED_RANGE,
            threads=1,
        )
        for whole, plane, step in zip(self._planes, converted.planes, (1, 2, 2), strict=True):
            rows = np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)
            part = whole[top // step :, left // step :][: plane.height, : plane.width]
            part[:] = rows[: len(part), : part.shape[1]]


def write_video(
    path: Path,
    frames: Iterable["Image | list[Patch] | None"],
    size: tuple[int, int],
    fps: float,
    soundtrack: Iterator[np.ndarray] | None = None,
    /,
    **options: str,
) -> None:
    """Encode frames, each a picture, patches on the last frame, or None to repeat that. The file appears once whole.

    A patch that covers everything starts a new scene, with a key frame. `options` are x264's.
    """
    import av
    from av.video.frame import PictureType

    with replacing(path) as scratch, av.open(f"file:{scratch}", "w", "mp4", {"movflags": "+faststart"}) as container:
        rate = Fraction(fps).limit_denominator(1001)
        video: Any = container.add_stream("libx264", rate, {"preset": "superfast", "threads": "2"} | options)
        video.width, video.height, video.pix_fmt = *size, "yuv420p"
        context = video.codec_context
        context.colorspace = context.color_primaries = context.color_trc = _BT709
        context.color_range = _LIMITED_RANGE
        context.thread_type = "FRAME"  # It encodes while the next frame is drawn.
        audio: Any = soundtrack and container.add_stream("aac", _SAMPLES, {"aac_coder": "fast"}, layout="stereo")
        heard, frame = 0, (shown := _Frame(*size)).frame
        for number, change in enumerate(frames):
            for patch in change if isinstance(change, list) else [Patch(change)] if change else []:
                shown.paste(*patch)
            is_cut = isinstance(change, list) and any(each.picture.size == size for each in change)
            frame.pts, frame.time_base = number, 1 / rate
            frame.pict_type = PictureType.I if is_cut else PictureType.NONE
            container.mux(video.encode(frame))
            while (
                soundtrack and heard < (number + 1) / fps * _SAMPLES and (samples := next(soundtrack, None)) is not None
            ):
                container.mux(audio.encode(_audio_frame(samples, heard)))
                heard += samples.shape[1]
        for stream in filter(None, (video, audio)):
            container.mux(stream.encode())


def first_frame(path: Path) -> bytes:
    """Return a video's first frame as a JPEG file, for a page to show before it is played."""
    import av

    with av.open(f"file:{path}") as container:
        next(container.decode(video=0)).to_image().save(jpeg := io.BytesIO(), "JPEG", quality=70)
    return jpeg.getvalue()


def soundtrack(music: Music, sounds: Sequence[Sound], seconds: float) -> Iterator[np.ndarray]:
    """Yield (2, n) blocks of samples: the music during each of `sounds`, which are in order, and silence between."""
    done = 0
    for start, end, moment, tempo in sounds:
        offset = music.start + moment
        first, last = max(round((start + max(-offset, 0) / tempo) * _SAMPLES), done), round(end * _SAMPLES)
        yield from _silence(min(first, last) - done)
        done = max(min(first, last), done)
        for block in _decode(music, max(offset, 0), max(offset, 0) + (end - start) * tempo + 1, tempo):
            if done >= last:
                break
            at = np.arange(done, min(done + block.shape[1], last))
            yield block[:, : len(at)] * np.minimum(np.minimum(at - first, last - at) / (_FADE_SECONDS * _SAMPLES), 1)
            done += len(at)
    yield from _silence(round(seconds * _SAMPLES) - done)


def _silence(samples: int) -> Iterator[np.ndarray]:
    return (np.zeros((2, min(samples - at, 4096))) for at in range(0, samples, 4096))


def _decode(music: Music, start: float, end: float, tempo: float) -> Iterator[np.ndarray]:
    """Yield the samples between two times of the music, at another tempo but its own pitch."""
    import av

    graph = av.filter.Graph()
    source = graph.add_abuffer(None, _SAMPLES, "fltp", "stereo")
    steps = ("anull",) if tempo == 1 else ("atempo", f"{tempo:.5f}"), ("aformat", "fltp"), ("abuffersink",)
    graph.link_nodes(source, *(graph.add(*step) for step in steps)).configure()
    try:
        for frame in chain(map(_audio_frame, music_samples(music.content, start, end, _SAMPLES, "stereo")), [None]):
            graph.push(frame)
            yield from _drain(graph)
    except av.FFmpegError as error:
        raise Refusal("this music cannot be read. Choose another file for it.").about(music.file_name) from error


def _audio_frame(samples: np.ndarray, first: int | None = None) -> "AudioFrame":
    import av

    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples, np.float32), "fltp", "stereo")
    frame.sample_rate, frame.pts = _SAMPLES, first
    return frame


def _drain(graph: Any) -> Iterator[np.ndarray]:
    while True:
        try:
            yield graph.pull().to_ndarray()
        except (BlockingIOError, EOFError):
            return
