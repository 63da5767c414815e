"""Writes synthetic takes as a sensor would. A Kinect's log has tilt, uneven times, noise and hidden joints."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..motion import quaternions as q
from ..motion.series import length, moving_mean
from ..motion.skeleton import JOINT, JOINTS
from ..motion.take import Take
from ..storage import write_atomically

_SPINE_NAMES = {"pelvis": "SpineBase", "spine": "SpineMid", "chest": "SpineShoulder"}


def _kinect_name(joint: str) -> str:
    first, *rest = joint.title().split("_")
    return _SPINE_NAMES.get(joint, "".join([*rest, first]))


def write_recording(take: Take, path: Path, seed: int = 0) -> None:
    """Write a take as a Kinect v2's CSV log. The seed fixes the sensor's place, tilt and noise."""
    rng = np.random.default_rng(seed)
    room = take.positions + np.array([rng.uniform(-0.3, 0.3), rng.uniform(2.6, 3.2), -0.9])
    behind = room - room[:, [JOINT["spine"]]]
    hidden = (behind[..., 1] > 0.12) & (length(behind[..., ::2] / (0.16, 0.3)) < 1)
    noise = moving_mean(rng.normal(size=room.shape), 1) * (0.003, 0.005, 0.003)
    room += noise * np.where(hidden, 3, 1)[..., None]
    tilted = q.rotate(q.from_axis_angle(np.array([1.0, 0, 0]), np.radians(rng.uniform(-4, 4, ()))), room)
    camera = tilted[..., [0, 2, 1]] * (-1, 1, 1)
    joints = np.concatenate([camera, np.where(hidden, 1, 2)[..., None]], axis=2).reshape(len(take), -1)
    milliseconds = 1000 * (take.times + 60) + rng.uniform(-1, 1, len(take))
    header = ["Timestamp", *(f"{_kinect_name(name)}_{column}" for name in JOINTS for column in (*"XYZ", "State"))]
    _write_table(path, header, np.c_[milliseconds, joints], ["%.1f", *["%.4f", "%.4f", "%.4f", "%d"] * len(JOINTS)])


def write_team_recording(takes: Sequence[Take], path: Path, seed: int = 0) -> None:
    """Write a team as one table, as motion capture would give it: no Kinect sees nine people."""
    positions = np.stack([take.positions for take in takes], axis=1)
    positions += moving_mean(np.random.default_rng(seed).normal(0, 0.002, positions.shape), 1)
    times, bodies = np.meshgrid(takes[0].times, np.arange(len(takes)) + 1, indexing="ij")
    header = ["time", "body_id", *(f"{name}_{axis}" for name in JOINTS for axis in "xyz")]
    table = np.c_[times.ravel(), bodies.ravel(), positions.reshape(times.size, -1)]
    _write_table(path, header, table, ["%.4f", "%d", *["%.3f"] * 3 * len(JOINTS)])


def _write_table(path: Path, header: list[str], table: np.ndarray, formats: list[str]) -> None:
    text = io.BytesIO()
    np.savetxt(text, table, formats, ",", header=",".join(header), comments="")
    write_atomically(path, text.getvalue())
