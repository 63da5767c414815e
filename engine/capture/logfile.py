"""Writes a CSV row for each body in each frame, as a Kinect gives it. docs/reference/live.md lists the columns."""

import os
from pathlib import Path

import numpy as np

from ..formats.writing import CAPTURE_FORMAT, CAPTURE_VERSION, ONE_CAMERA_COLUMN
from ..motion.skeleton import JOINTS
from .frames import Frame, SensorTraits
from .kinect import swap_axes

_HEADER = [
    *("time_ticks", "body_id", "tracking_id"),
    *(f"{joint}_{column}" for joint in JOINTS for column in ("x", "y", "z", "state")),
    *("left_hand_state", "right_hand_state", "clipped_edges", "floor_x", "floor_y", "floor_z", "floor_w"),
    *("replayed", CAPTURE_VERSION),
]
_ROW = "%d,%d,%d" + ",%.5f,%.5f,%.5f,%d" * len(JOINTS) + ",%d,%d,%d" + ",%.5f" * 4 + ",%d,%d"
_TRACKED_CONFIDENCE = 0.75


class LogFile:
    """A new recording on disk. It is unbuffered, so that every frame survives a crash, and never replaces a file."""

    def __init__(self, path: Path, traits: SensorTraits) -> None:
        self._file, self._replayed = path.open("xb", buffering=0), traits.replayed
        self._file.write(",".join([*_HEADER, ONE_CAMERA_COLUMN] if traits.one_camera else _HEADER).encode() + b"\n")
        self._row = _ROW + (",1\n" if traits.one_camera else "\n")
        # The sensor's own ids have 17 digits, and a spreadsheet or a float would round two of them to one.
        self._body_ids: dict[int, int] = {}

    def write(self, frame: Frame) -> None:
        """Append a frame's rows in one write."""
        rows, floor = "", (*swap_axes(frame.up) + 0.0, frame.height)  # Adding 0 keeps -0 out of the file.
        for body in frame.bodies:
            body_id = self._body_ids.setdefault(body.tracking_id, len(self._body_ids) + 1)
            states = np.add(body.confidence > 0, body.confidence > _TRACKED_CONFIDENCE, dtype=int)
            joints = np.c_[swap_axes(body.positions), states].ravel().tolist()
            rest = (*body.hands, body.clipped, *floor, self._replayed, CAPTURE_FORMAT.version)
            rows += self._row % (frame.ticks, body_id, body.tracking_id, *joints, *rest)
        self._file.write(rows.replace("nan", "").encode())

    def close(self) -> None:
        """Flush the file to disk, and close it."""
        with self._file:
            os.fsync(self._file.fileno())
