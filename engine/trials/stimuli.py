"""Turns a take into a figure that differs from the others in nothing but its movement."""

from dataclasses import replace

import numpy as np

from ..motion.kinematics import ANKLES, COMMON_REST, Animation, animate
from ..motion.segments import heading, segment_directions
from ..motion.series import length, moving_mean, unit
from ..motion.skeleton import ANKLE_HEIGHT, JOINT, JOINTS, SIDES
from ..motion.take import FEWEST_ANALYSED_FRAMES, Take
from ..motion.visibility import trusted_confidence
from ..storage import Archive, Arrays, Facts

FPS = 30
CHAINS = [
    ("head", "chest", "spine"),
    *(("chest", f"{side}_shoulder", f"{side}_elbow", f"{side}_wrist") for side in SIDES),
    *(("spine", f"{side}_hip", f"{side}_knee", f"{side}_ankle") for side in SIDES),
]
STICKS = np.array([(JOINT[chain[i]], JOINT[end]) for chain in CHAINS for i, end in enumerate(chain[1:])])
POINTS = np.unique(STICKS)
"""The paper's 15 points, which `STICKS` join."""

# The pelvis and the neck only link the 15 points into bones.
_STICK_JOINTS = np.isin(np.arange(len(JOINTS)), [*POINTS, JOINT["pelvis"], JOINT["neck"]])
_ARCHIVE = Archive("stimulus", 1)
_ONSET_SHARE = 0.3
"""The share of a take's 80th-percentile speed at which its dancer counts as having begun."""
_LEAD_IN_FRAMES = FPS // 5
_MAX_SWAY = 0.25


def on_common_body(take: Take) -> Animation:
    """Retarget a take to the common body, at `FPS` and true speed, from just before the dancer first moves."""
    animation = animate(take).retargeted(COMMON_REST).at(np.arange(int(take.seconds * FPS + 1e-6) + 1) * take.fps / FPS)
    points = moving_mean(animation.positions()[:, POINTS], FPS // 10)
    speeds = length(np.diff(points, axis=0, append=points[-1:])).mean(axis=1)
    start = max(int(np.argmax(speeds >= _ONSET_SHARE * np.percentile(speeds, 80))) - _LEAD_IN_FRAMES, 0)
    return animation.at(np.arange(start, len(speeds)))


def fit_to_cell(animation: Animation, frames: int) -> Animation:
    """Trim a figure to `frames`, facing front on one floor. Travel is taken out and sway kept, so it starts centred."""
    animation = animation.at(np.arange(frames))
    positions = animation.positions()
    animation = animation.rotated_z(-float(np.angle(np.exp(1j * heading(segment_directions(positions))).mean())))
    ground = animation.pelvis[:, :2]
    path = moving_mean(np.pad(ground, ((FPS, FPS), (0, 0)), "reflect", reflect_type="odd"), FPS)[FPS:-FPS]
    sway = _MAX_SWAY * np.tanh((ground - path) / _MAX_SWAY)
    floor = np.median(positions[:, ANKLES, 2].min(axis=1)) - ANKLE_HEIGHT
    return replace(animation, pelvis=np.c_[sway, animation.pelvis[:, 2] - floor])


def as_take(figure: Animation, look: str = "stick") -> Take:
    """Return a figure as it is shown: on the common body, and with no hands or feet unless its look has them."""
    frames = np.arange(max(len(figure.pelvis), FEWEST_ANALYSED_FRAMES))
    seen = np.tile(_STICK_JOINTS | (look == "body"), (len(frames), 1))
    positions = np.where(seen[..., None], figure.at(frames).positions(), np.nan)
    return Take("figure", frames / FPS, positions, seen.astype(float))


def tangled_frames(figure: Animation) -> np.ndarray:
    """Mark the frames in which a limb or the head is bent as no body bends, or leaps or shakes as none moves."""
    return (trusted_confidence(as_take(figure))[: len(figure.pelvis), POINTS] == 0).any(axis=1)


def figure_extent(animation: Animation, look: str) -> np.ndarray:
    """Return how far a figure gets from the middle in any view, and how high, in metres."""
    positions = animation.positions()[:, slice(None) if look == "body" else POINTS]
    return np.array([length(positions[..., :2]).max(), positions[..., 2].max()])


def pack_stimulus(animation: Animation) -> bytes:
    """Pack a figure, with no name in it. Half precision is within 1 mm and 0.1°."""
    pelvis, rotations = animation.pelvis.astype(np.float16), animation.rotations.astype(np.float16)
    return _ARCHIVE.pack({}, {"pelvis": pelvis, "rotations": rotations})


def unpack_stimulus(packed: bytes) -> Animation:
    """The inverse of `pack_stimulus`."""

    def build(facts: Facts, arrays: Arrays, version: int) -> Animation:
        return Animation(COMMON_REST, arrays["pelvis"].astype(float), unit(arrays["rotations"].astype(float)))

    return _ARCHIVE.load(packed, build)
