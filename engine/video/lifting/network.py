"""The small fitted network that gives each segment its depth. `tools/lifting/fit.py` fits it.

It looks straight at the dancer: X is to the right, Y is down and Z is along the line of sight to their trunk.
"""

from functools import cache
from pathlib import Path

import numpy as np

from ...motion.segments import MIRRORED_SEGMENTS, SEGMENT, SEGMENTS, mirrored_directions
from ...motion.series import length, unit
from ...storage import Archive, Arrays

ARCHIVE = Archive("lifting model", 1)
SHIPPED = Path(__file__).parents[3] / "assets" / "models" / "lifting.npz"
WINDOW = np.array([0, -0.5, -0.2, -1 / 15, 1 / 15, 0.2, 0.5])
"""The moments that it sees, in seconds from the one that it answers for."""
LENGTHS = np.array([0.21, 0.52, 0.35, 0.18, *[0.28, 0.25, 0.40, 0.40, 0.14] * 2])
"""Each segment's metres in an adult. One camera cannot measure size, so every answer is about this big."""
BLOCKS = 2
_CHUNK = 2048


def observations(vectors: np.ndarray, depths: np.ndarray, visibility: np.ndarray) -> np.ndarray:
    """Gather what is seen of each segment as (..., segments, 4), with zeros where its visibility is 0.

    `vectors` are (..., segments, 2) on a picture at distance 1. `depths` are the sines of the angles at which
    BlazePose's own 3D segments point away from the camera, or NaN where those are not to be believed.
    """
    depths = np.where(depths == depths, depths, 0)
    depths[..., SEGMENT["head"]] = 0  # BlazePose holds the head far forward, by a different angle in each person.
    seen = np.concatenate([vectors, depths[..., None], visibility[..., None]], axis=-1, dtype=np.float32)
    return np.where(visibility[..., None] > 0, seen, np.float32(0))


def features(windows: np.ndarray) -> np.ndarray:
    """Turn (frames, WINDOW, segments, 4) observations into the network's input, which opens with the 2D segments."""
    now = windows[:, 0]
    size = length(now[..., :2]).sum(axis=1) / np.maximum((now[..., 3] > 0) @ LENGTHS, 1e-6) + 1e-6
    vectors = windows[..., :2] / (size[:, None] * LENGTHS).astype(np.float32)[:, None, :, None]
    parts = [vectors, 2 * length(vectors) - 2, 2 * windows[..., 2], windows[..., 3] - 1]
    for part in parts:
        part[:, 1:] -= part[:, :1]
    return np.concatenate(
        [*(part.reshape(len(now), -1) for part in parts), 3 * size[:, None]], axis=1, dtype=np.float32
    )


def estimate(seen: np.ndarray, fps: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the (frames, segments, 3) vectors in metres and the (frames, 3) way up, from unbroken `observations`.

    The answer is the mean of those for the picture and for its mirror image, so that neither side is favoured.
    """
    mirrored = np.dstack([mirrored_directions(seen[..., :3]), seen[:, MIRRORED_SEGMENTS, 3:]]).astype(np.float32)
    answer, other = _answers(seen, fps), _answers(mirrored, fps)
    vectors = (answer[:, :-1] + mirrored_directions(other[:, :-1])) / 2
    return vectors * LENGTHS[:, None], unit(answer[:, -1] + other[:, -1] * (-1, 1, 1))


def _answers(seen: np.ndarray, fps: float) -> np.ndarray:
    answers = []
    for start in range(0, len(seen), _CHUNK):
        frames = np.arange(start, min(start + _CHUNK, len(seen)))
        windows = seen[np.round(frames[:, None] + WINDOW * fps).astype(int).clip(0, len(seen) - 1)]
        answers.append(_run(features(windows)))
    return np.concatenate(answers)


def _run(inputs: np.ndarray) -> np.ndarray:
    """Return (frames, segments + 1, 3): each segment as a multiple of its usual length, and then the way up."""
    weights = _weights()

    def layer(name: str, values: np.ndarray) -> np.ndarray:
        return values @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    hidden = layer("first", inputs)
    for block in range(BLOCKS):
        hidden = hidden + layer(f"outer.{block}", np.maximum(layer(f"inner.{block}", hidden), 0))
    outputs = layer("last", np.maximum(hidden, 0))
    answer = outputs[:, 1:].reshape(len(inputs), -1, 3)
    answer[:, :-1, :2] += inputs[:, : 2 * len(SEGMENTS)].reshape(len(inputs), -1, 2)
    return answer * (1 + outputs[:, :1, None])


@cache
def _weights() -> Arrays:
    return ARCHIVE.load(SHIPPED, lambda _facts, arrays, _version: {k: v.astype(np.float32) for k, v in arrays.items()})
