"""Gives a take the errors of a single camera: as a tracked video, or as a flat file of keypoints."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from faults import Random
from scipy.ndimage import gaussian_filter1d

from choreoscope.engine.motion.segments import SEGMENTS
from choreoscope.engine.motion.series import rotate_z
from choreoscope.engine.motion.skeleton import JOINTS
from choreoscope.engine.motion.take import Take
from choreoscope.engine.video.lifting.flat import with_depth

_ACROSS, _DEPTH = 0.015, 0.04
"""Metres by which an elbow or a knee is usually out, across the picture and along the line of sight."""
_STRAYING = np.array([1 if name.endswith(("elbow", "wrist", "knee", "ankle", "foot")) else 0.45 for name in JOINTS])
_IN_SEGMENTS = np.isin(JOINTS, [name for each in SEGMENTS for name in (*each.start, *each.end)])


class Filming(NamedTuple):
    """How a class's takes, or their standard, were filmed."""

    flat: bool
    yaw: float
    """Radians round from the dancers' front."""


def draw_filming(random: Random) -> tuple[Filming | None, Filming | None]:
    """Return how the takes and the standard were filmed. One of the two may have come from a depth sensor."""
    yaw = random.normal(0, 0.15) if random.random() < 0.7 else random.uniform(-1.6, 1.6)
    takes = Filming(random.random() < 0.3, yaw)
    standard = Filming(takes.flat and random.random() < 0.8, yaw if random.random() < 0.85 else random.normal(0, 0.5))
    return [(takes, standard), (takes, None), (None, standard)][random.choice(3, p=[0.55, 0.35, 0.1])]


def film(take: Take, filming: Filming | None, random: Random) -> Take:
    """Return a take as one camera would have given it, with errors that last and errors that wander."""
    if not filming:
        return take
    yaw, lens = filming.yaw + random.normal(0, 0.18), np.array([0, -random.uniform(2.5, 6), random.uniform(0.6, 1.6)])
    wandering = gaussian_filter1d(random.normal(size=take.positions.shape), random.uniform(3, 12), axis=0)
    errors = 0.75 * wandering / wandering.std() + 0.65 * random.normal(size=wandering.shape[1:])
    errors *= _STRAYING[:, None] * (_ACROSS, _DEPTH, _ACROSS) * np.exp(random.normal(-0.1, 0.35))
    seen = rotate_z(take.positions - np.nanmedian(take.positions, axis=(0, 1)) * (1, 1, 0), -yaw)
    if not filming.flat:
        # Depth is also flattened, most of all in a limb that points at the camera.
        middle = np.nan_to_num(seen[:, :1, 1])
        seen[..., 1] = middle + (seen[..., 1] - middle) * random.uniform(0.75, 1.05)
        return replace(take, positions=rotate_z(seen + errors, yaw), one_camera=True, viewpoint=rotate_z(lens, yaw))
    rays = seen + errors - lens
    picture = (rays / np.maximum(rays[..., 1:2], 1) * -lens[1] + lens) * (1, 0, 1)
    confidence = take.confidence * (_IN_SEGMENTS & ((random.random() < 0.5) | ~np.char.endswith(JOINTS, "foot")))
    picture[confidence == 0] = np.nan
    return with_depth(replace(take, positions=picture, confidence=confidence, flat=True, viewpoint=None))
