"""Reads the sound of a video or a music file as a spectrogram, and copies a video's sound out of it."""

import io
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from .decoding import MAX_VIDEO_SECONDS, open_container, open_video

if TYPE_CHECKING:
    from av import AudioStream
    from av.container import InputContainer

_RATE, _WINDOW, _HOP = 16000, 1024, 256
FRAME_RATE = _RATE / _HOP
"""Frames a second of a spectrogram. Each frame is centred on its time."""
BANDS = 80
COPY_SUFFIX = ".opus"
_COPY_RATE, _COPY_BITS = 48000, 96000
_MUSIC_FILES = {"protocol_whitelist": "none", "format_whitelist": "mp3,mov,aac,wav,ogg,flac"}
"""So that a playlist that is named like a sound file opens nothing else."""
_LONGEST_SLIP = 0.03
"""Seconds by which the samples may stray from the file's clock before they are padded or cut."""
_BATCH = 512 * _HOP


def video_spectrogram(path: Path, start: float, end: float) -> np.ndarray:
    """Return the (frames, `BANDS`) magnitudes between two times of a video. With no sound, it has no frames."""
    first = _first_picture(path)
    with open_container(path) as container:
        return spectrogram(block[0] for block in _samples(container, first + start, first + end, _RATE, "mono"))


def music_spectrogram(content: bytes, start: float, end: float) -> np.ndarray:
    """Do the same for the bytes of a sound file. One that cannot be read has no frames."""
    import av

    with suppress(av.FFmpegError):
        return spectrogram(block[0] for block in music_samples(content, start, end, _RATE, "mono"))
    return spectrogram([])


def music_samples(content: bytes, start: float, end: float, rate: int, layout: str) -> Iterator[np.ndarray]:
    """Yield (channels, n) blocks between two times of a sound file's bytes. Raises FFmpeg's error at a bad one."""
    import av

    with av.open(io.BytesIO(content), "r", None, _MUSIC_FILES, metadata_errors="ignore") as file:
        first = (file.start_time or 0) / av.time_base
        yield from _samples(file, first + start, first + end, rate, layout)


def copy_sound(path: Path, start: float, end: float) -> bytes:
    """Return the sound between two times of a video as a `COPY_SUFFIX` file, with none of the video's tags."""
    import av

    content, first = io.BytesIO(), _first_picture(path)
    with open_container(path) as container, av.open(content, "w", "opus", {"fflags": "bitexact"}) as copy:
        stream = copy.add_stream("libopus", _COPY_RATE, {"compression_level": "3"})
        assert isinstance(stream, av.AudioStream)
        stream.bit_rate, done = _COPY_BITS, 0
        for block in _samples(container, first + start, first + end, _COPY_RATE, "stereo"):
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(block), "fltp", "stereo")
            frame.sample_rate, frame.pts, done = _COPY_RATE, done, done + frame.samples
            copy.mux(stream.encode(frame))
        copy.mux(stream.encode(None))
    return content.getvalue()


def spectrogram(blocks: Iterable[np.ndarray]) -> np.ndarray:
    """Return the (frames, `BANDS`) magnitudes, on the mel scale, of consecutive blocks of samples at 16 kHz."""
    mels = np.log1p(np.fft.rfftfreq(_WINDOW, 1 / _RATE) / 700)
    centres, step = np.linspace(np.log1p(60 / 700), np.log1p(6000 / 700), BANDS, retstep=True)
    filters, window = np.maximum(1 - np.abs(mels[:, None] - centres) / step, 0), np.hanning(_WINDOW) * 4 / _WINDOW
    rows, waiting = [np.zeros((0, BANDS), np.float32)], np.zeros(_WINDOW // 2)

    def transform(samples: np.ndarray) -> np.ndarray:
        """Add every whole frame to the rows, and return the samples that later frames need."""
        if len(samples) < _WINDOW:
            return samples
        frames = np.lib.stride_tricks.sliding_window_view(samples, _WINDOW)[::_HOP]
        rows.append(np.sqrt(np.abs(np.fft.rfft(frames * window)) ** 2 @ filters).astype(np.float32))
        return samples[len(frames) * _HOP :]

    batch, count = [waiting], 0
    for block in blocks:
        batch.append(block)
        if (count := count + len(block)) > _BATCH:
            batch, count = [transform(np.concatenate(batch))], 0
    transform(np.concatenate(batch))
    return np.concatenate(rows)


def log_levels(magnitudes: np.ndarray) -> np.ndarray:
    """Return the logarithm of each band against its own mean, so that volume, speakers and microphone drop out."""
    means = magnitudes.mean(axis=0)
    return np.log(magnitudes / (means + 0.01 * means.mean() + 1e-9) + 0.3)


def _first_picture(path: Path) -> float:
    with open_video(path) as video:
        return video.origin


def _samples(container: "InputContainer", start: float, end: float, rate: int, layout: str) -> Iterator[np.ndarray]:
    """Yield (channels, samples) blocks from `start` seconds on the file's clock, with silence in any gap."""
    # A phone may put first a track that only its maker can decode.
    stream = next((each for each in container.streams.audio if each.codec_context), None)
    done, total = 0, round(min(end - start, MAX_VIDEO_SECONDS) * rate)
    for time, block in _decode(container, stream, start, rate, layout) if stream else ():
        slip = 0 if time is None else round((time - start) * rate) - done
        slip = slip if not done or abs(slip) > _LONGEST_SLIP * rate else 0
        if done + max(slip, 0) >= total:
            return
        for padded in range(0, slip, rate):
            yield np.zeros((len(block), min(rate, slip - padded)), np.float32)
        done += max(slip, 0)
        if (block := block[:, max(-slip, 0) :][:, : total - done]).size:
            done += block.shape[1]
            yield np.clip(np.nan_to_num(block), -2, 2)


def _decode(
    container: "InputContainer", stream: "AudioStream", start: float, rate: int, layout: str
) -> Iterator[tuple[float | None, np.ndarray]]:
    """Yield the time and samples of each frame, from a second before `start`. Damage leaves a gap, or ends it."""
    import av

    resamplers: dict[tuple[str, str, int], av.AudioResampler] = {}
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            if packet.pts is not None and packet.pts * packet.time_base < start - 1:
                continue
            with suppress(av.FFmpegError):
                for frame in packet.decode():
                    if (kind := (frame.format.name, frame.layout.name, frame.sample_rate)) not in resamplers:
                        resamplers = {kind: av.AudioResampler("fltp", layout, rate)}
                    yield from ((each.time, each.to_ndarray()) for each in resamplers[kind].resample(frame))
