"""Writes a CSV row for each body in each frame, as the sensor gave it. docs/recording-live.md lists the columns."""

import os
from pathlib import Path

import numpy as np

from ..formats.writing import CAPTURE_FORMAT, CAPTURE_VERSION
from ..motion.skeleton import JOINTS
from .frames import Frame

_HEADER = [
    *("time_ticks", "body_id", "tracking_id"),
    *(f"{joint}_{column}" for joint in JOINTS for column in ("x", "y", "z", "state")),
    *("left_hand_state", "right_hand_state", "clipped_edges", "floor_x", "floor_y", "floor_z", "floor_w"),
    *("replayed", CAPTURE_VERSION),
]
_ROW = "%d,%d,%d" + ",%.5f,%.5f,%.5f,%d" * len(JOINTS) + ",%d,%d,%d" + ",%.5f" * 4 + ",%d,%d\n"


class LogFile:
    """A new recording on disk. It is unbuffered, so that every frame survives a crash, and never replaces a file."""

    def __init__(self, path: Path, replayed: bool) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file, self._replayed = path.open("xb", buffering=0), replayed
        self._file.write(",".join(_HEADER).encode() + b"\n")
        # The sensor's own ids have 17 digits, and a spreadsheet or a float would round two of them to one.
        self._body_ids: dict[int, int] = {}

    @property
    def people(self) -> int:
        """How many different bodies have been written."""
        return len(self._body_ids)

    def write(self, frame: Frame) -> None:
        """Append a frame's rows in one write."""
        rows = ""
        for body in frame.bodies:
            body_id = self._body_ids.setdefault(body.tracking_id, self.people + 1)
            joints = np.c_[body.positions, body.states].ravel().tolist()
            rest = (*body.hands, body.clipped, *frame.floor, self._replayed, CAPTURE_FORMAT.version)
            rows += _ROW % (frame.ticks, body_id, body.tracking_id, *joints, *rest)
        self._file.write(rows.replace("nan", "").encode())

    def close(self) -> None:
        """Flush the file to disk, and close it."""
        with self._file:
            os.fsync(self._file.fileno())
