"""The Kinect v2, through the pykinect2024 package."""

import importlib
import queue
import sys
import time
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from ..errors import Refusal
from ..formats.joints.orders import JOINT_ORDERS
from ..motion.skeleton import JOINTS
from .frames import Body, Frame

WAKING_SECONDS, SILENT_SECONDS = 6.0, 2.0
"""How long to wait for the first frame, and for each later one. The package never says that no sensor is there."""
_SDK_INDICES = [JOINT_ORDERS["kinect-v2"].index("spine_shoulder" if joint == "chest" else joint) for joint in JOINTS]


def is_windows() -> bool:
    """Whether this is Windows, the only system that has the Kinect's runtime."""
    return sys.platform == "win32"


def _runtime_module() -> ModuleType:
    if not is_windows():
        raise Refusal(
            "A Kinect works only on Windows. Record on a Windows computer, or replay a recording in the sensor's place."
        )
    try:
        module: Any = importlib.import_module("pykinect2024.PyKinectRuntime")
    except ImportError as error:
        raise Refusal(
            "This Python cannot load the Kinect's libraries ({cause}). "
            "Install Choreoscope's Windows zip, or run: pip install pykinect2024 comtypes",
            cause=str(error),
        ) from error
    except OSError as error:
        raise Refusal(
            "The Kinect runtime (Kinect20.dll) is not installed. "
            "Install Microsoft's Kinect for Windows Runtime 2.0, and plug the sensor in again."
        ) from error
    # It asks for numpy.object, which numpy no longer has, inside a bare `except`: no body would ever arrive.
    module.numpy = SimpleNamespace(**vars(np) | {"object": object})
    return module


class Kinect:
    """A `Sensor` that reads a Kinect v2. Opening one is refused with the cause if its software is missing."""

    replayed = False

    def __init__(self) -> None:
        module = _runtime_module()
        arrivals = self._arrivals = queue.SimpleQueue[tuple[float, Any]]()
        self._last_ticks: int | None = None

        class QueueingRuntime(module.PyKinectRuntime):  # type: ignore[name-defined]
            """Queues each frame as it comes, on the package's thread, because the package keeps only the newest."""

            def handle_body_arrived(self, handle_index: int) -> None:
                super().handle_body_arrived(handle_index)
                arrivals.put((time.time(), self.get_last_body_frame()))

        try:
            self._runtime = QueueingRuntime(module.FrameSourceTypes_Body)
        except (module.COMError, OSError, ValueError) as error:
            raise Refusal(
                "The Kinect runtime could not open the sensor ({cause}). Plug it in again, or restart the computer.",
                cause=str(error),
            ) from error

    def read(self) -> list[Frame]:
        deadline = time.monotonic() + (WAKING_SECONDS if self._last_ticks is None else SILENT_SECONDS)
        frames: list[Frame] = []
        unreadable = False
        while (not frames and time.monotonic() < deadline) or not self._arrivals.empty():
            try:
                arrived, data = self._arrivals.get(timeout=0.1)
            except queue.Empty:
                continue
            # When the package fails to read a frame it says nothing, and offers the one before.
            unreadable = data is None or data.relative_time == self._last_ticks
            if not unreadable:
                self._last_ticks = data.relative_time
                frames.append(_frame(data, arrived))
        if frames:
            return frames
        if self._last_ticks is not None:
            raise Refusal("The Kinect stopped sending. Check its USB cable and its power.")
        if unreadable:
            raise Refusal("The Kinect is sending, but pykinect2024 cannot read its frames. Please report this.")
        raise Refusal("No Kinect answered. Check that it has power, and that it is in a USB 3 port.")

    def cue(self, start: float) -> None:
        """Do nothing, since a real dancer follows the countdown."""

    def close(self) -> None:
        self._runtime.close()


def _frame(data: Any, arrived: float) -> Frame:
    plane = data.floor_clip_plane
    bodies = tuple(_body(body) for body in data.bodies if body.is_tracked)
    return Frame(data.relative_time, arrived, bodies, (plane.x, plane.y, plane.z, plane.w))


def _body(body: Any) -> Body:
    joints = [body.joints[index] for index in _SDK_INDICES]
    return Body(
        tracking_id=body.tracking_id,
        positions=np.array([(joint.Position.x, joint.Position.y, joint.Position.z) for joint in joints]),
        states=np.array([joint.TrackingState for joint in joints]),
        hands=(body.hand_left_state, body.hand_right_state),
        clipped=body.clipped_edges,
    )
