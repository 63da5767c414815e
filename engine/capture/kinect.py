"""The Kinect v2, through the pykinect2024 package."""

import ctypes.util
import importlib
import queue
import time
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from ..errors import Refusal
from ..formats.joints.orders import JOINT_ORDERS
from ..messages import Message
from ..motion.skeleton import JOINTS
from ..windows import is_windows
from .frames import TICKS_PER_SECOND, Body, Edge, Frame, SensorTraits

WAKING_SECONDS, SILENT_SECONDS = 6.0, 10.0
"""How long to wait for the first frame, and for a sensor to reconnect. The package never says that none is there."""
_PAUSE_SECONDS = 0.5
"""How often a `waiting` frame is given meanwhile, so that the dancer is told and Stop still works."""
_FRAME_TICKS = TICKS_PER_SECOND // 30
_SDK_INDICES = [JOINT_ORDERS["kinect-v2"].index("spine_shoulder" if joint == "chest" else joint) for joint in JOINTS]
_TRACKED = 2
"""A joint's state, where 1 is inferred and 0 is lost."""


def swap_axes(points: np.ndarray) -> np.ndarray:
    """Convert points from a Kinect's axes (Y up, Z away from it) to a take's, or back."""
    return points[..., [0, 2, 1]] * (-1, 1, 1)


def has_kinect_runtime() -> bool:
    """Say whether this computer has been set up for a Kinect. Nothing is loaded or opened."""
    return is_windows() and bool(ctypes.util.find_library("Kinect20"))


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
            "Install Microsoft's Kinect for Windows Runtime 2.2.1811, and plug the sensor in again."
        ) from error
    # It asks for numpy.object, which numpy no longer has, inside a bare `except`: no body would ever arrive.
    module.numpy = SimpleNamespace(**vars(np) | {"object": object})
    return module


class _Feed:
    """Turns the package's data into a queue of frames, whose clock runs on when the sensor's starts again."""

    def __init__(self) -> None:
        self.frames = queue.SimpleQueue[Frame]()
        self.failures = 0
        """How many events have brought no frame since the last that did."""
        self._last: Frame | None = None
        self._offset = 0

    def put(self, data: Any) -> None:
        """Take in what an event brought. When the package fails to read a frame, it offers the one before."""
        arrived, last = time.time(), self._last
        if data is None or (last and data.relative_time + self._offset == last.ticks):
            self.failures += 1
            return
        if last:
            step = data.relative_time + self._offset - last.ticks
            elapsed = max(round((arrived - last.arrived) * TICKS_PER_SECOND), _FRAME_TICKS)
            if step < 0 or abs(step - elapsed) > TICKS_PER_SECOND:
                self._offset += elapsed - step
        plane, bodies = data.floor_clip_plane, tuple(_body(body) for body in data.bodies if body.is_tracked)
        up = swap_axes(np.array([plane.x, plane.y, plane.z]))
        self._last = Frame(data.relative_time + self._offset, arrived, bodies, up, plane.w)
        self.failures = 0
        self.frames.put(self._last)


class Kinect:
    """A `Sensor` that reads a Kinect v2. Opening one is refused with the cause if its software is missing."""

    traits = SensorTraits(Message("The Kinect"))

    def __init__(self) -> None:
        module = _runtime_module()
        feed = self._feed = _Feed()
        self._last: Frame | None = None

        class QueueingRuntime(module.PyKinectRuntime):  # type: ignore[name-defined]
            """Queues each frame as it comes, on the package's thread, because the package keeps only the newest."""

            def handle_body_arrived(self, handle_index: int) -> None:
                try:
                    super().handle_body_arrived(handle_index)
                    feed.put(self.get_last_body_frame())
                except Exception:  # Any that escaped would end the thread, and no frame would come again.
                    feed.put(None)
                    time.sleep(0.005)  # The event may still be set.

        try:
            self._runtime = QueueingRuntime(module.FrameSourceTypes_Body)
        except (module.COMError, OSError, ValueError) as error:
            raise Refusal(
                "The Kinect runtime could not open the sensor ({cause}). Plug it in again, or restart the computer.",
                cause=str(error),
            ) from error

    def read(self) -> list[Frame]:
        try:
            frames = [self._feed.frames.get(timeout=_PAUSE_SECONDS if self._last else WAKING_SECONDS)]
        except queue.Empty:
            if self._last and time.time() - self._last.arrived < SILENT_SECONDS:
                return [Frame(self._last.ticks, time.time(), waiting=Message("Waiting for the Kinect"))]
            raise self._why_silent() from None
        frames += [self._feed.frames.get() for _ in range(self._feed.frames.qsize())]
        self._last = frames[-1]
        return frames

    def _why_silent(self) -> Refusal:
        # The last event or two before a cable comes out may fail too.
        if self._feed.failures > 2:
            return Refusal("The Kinect is sending, but pykinect2024 cannot read its frames. Please report this.")
        if self._last:
            return Refusal("The Kinect stopped sending. Check its USB cable and its power.")
        return Refusal("No Kinect answered. Check that it has power, and that it is in a USB 3 port.")

    def cue(self, start: float) -> None:
        """Do nothing, since a real dancer follows the countdown."""

    def close(self) -> None:
        self._runtime.close()


def _body(body: Any) -> Body:
    joints = [body.joints[index] for index in _SDK_INDICES]
    return Body(
        tracking_id=body.tracking_id,
        positions=swap_axes(np.array([(joint.Position.x, joint.Position.y, joint.Position.z) for joint in joints])),
        confidence=np.array([joint.TrackingState for joint in joints]) / _TRACKED,
        hands=(body.hand_left_state, body.hand_right_state),
        clipped=Edge(body.clipped_edges),
    )
