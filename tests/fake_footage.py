"""Takes with made-up footage that needs no tracking, and reading videos back.

The picture's green counts its frames, which survives any blur. Detail is a chequer, which does not.
"""

from dataclasses import replace

import av
import numpy as np
from filming import write_video
from PIL import Image

from choreoscope.engine.motion.footage import Footage
from choreoscope.engine.motion.skeleton import JOINT
from choreoscope.engine.video.decoding import video_digest

SIZE, PIXELS_A_METRE = (320, 240), 100
_GREEN_STEP = 5
_CHEQUER = (np.indices(SIZE[::-1]) // 3).sum(axis=0) % 2 * 160 + 40


def filmed(take, path, others=None, chequered=False, **writing):
    """Give a take a video. The dancer's left wrist carries a blue mark."""
    points = take.positions[..., ::2] * (PIXELS_A_METRE, -PIXELS_A_METRE) + (160, 220)
    pictures = []
    for frame, joints in enumerate(points):
        pixels = np.zeros((*SIZE[::-1], 3), np.uint8) + np.uint8([120, 20 + frame * _GREEN_STEP % 220, 40])
        if chequered:
            pixels[:] = _CHEQUER[..., None]
        x, y = np.nan_to_num(joints[JOINT["left_wrist"]]).astype(int).clip(9)
        pixels[y - 9 : y + 9, x - 9 : x + 9, 2] = 250
        pictures.append(Image.fromarray(pixels))
    write_video(path, pictures, **writing)
    others = np.zeros((len(take), 0, 4)) if others is None else others
    return replace(take, footage=Footage(str(path), video_digest(path), SIZE, take.times, points, others))


def frame_shown(pixels):
    """The number of the frame, up to 43, from which these RGB pixels come."""
    return round((np.median(np.asarray(pixels)[..., 1]) - 20) / _GREEN_STEP)


def mark_at(pixels):
    """How far across these pixels the blue mark is, from 0 to 1."""
    pixels = np.asarray(pixels, float)
    return np.nonzero((pixels[..., 2] > 200) & (np.abs(pixels[..., 0] - 120) < 25))[1].mean() / pixels.shape[1]


def frames_in(path):
    with av.open(path) as video:
        return np.array(
            [frame.reformat(format="yuv444p").to_ndarray(format="rgb24") for frame in video.decode(video=0)]
        )


def heard_at(path):
    """The seconds of a video at which there is sound."""
    with av.open(path) as video:
        samples = np.concatenate([frame.to_ndarray()[0] for frame in video.decode(audio=0)])
        return np.flatnonzero(np.abs(samples) > 0.05) / video.streams.audio[0].rate
