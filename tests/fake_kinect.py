"""Stands in for Windows, comtypes and Kinect20.dll, under the real pykinect2024 package.

Only what lies behind a COM pointer or a DLL call is made up. The package's structures, its thread and its
frame-reading code all run as they would with a sensor.
"""

import _ctypes
import codecs
import ctypes
import itertools
import queue
import sys
import threading
from contextlib import contextmanager
from ctypes import wintypes
from types import ModuleType, SimpleNamespace
from unittest.mock import MagicMock

import pytest

from choreoscope.engine.capture import kinect

SDK_JOINTS = {
    **{"pelvis": "SpineBase", "spine": "SpineMid", "chest": "SpineShoulder", "neck": "Neck", "head": "Head"},
    **{
        f"{side}_{joint}": f"{joint.title().replace('_', '')}{side.title()}"
        for side in ("left", "right")
        for joint in ("shoulder", "elbow", "wrist", "hand", "hand_tip", "thumb", "hip", "knee", "ankle", "foot")
    },
}
_FRAME_EVENT, _CLOSE_EVENTS = 12, itertools.count(100)


class ComError(Exception):
    pass


class _Guid(ctypes.Structure):
    _fields_ = (("parts", ctypes.c_uint32 * 4),)

    def __init__(self, text=""):
        super().__init__()


class _Unknown(ctypes.Structure):
    _fields_ = (("key", ctypes.c_int),)


class FakeKinect:
    def __init__(self):
        self.has_runtime, self.opens, self.closed = True, True, False
        self._events, self._objects, self._current = queue.Queue(), [], None
        self._thread_ended = threading.Semaphore(0)
        self.close_event = next(_CLOSE_EVENTS)

    def send(self, ticks, bodies=(), floor=(0, 1, 0, 0.9), readable=True, fails=False):
        """A body is a dict of `id`, `joints` (name: x, y, z, state) and perhaps `slot`, `hands` and `clipped`.

        The package catches the error of a frame that is not `readable`, but not that of an event which `fails`.
        """
        self._events.put(SimpleNamespace(ticks=ticks, bodies=bodies, floor=floor, readable=readable, fails=fails))

    def wait_until_handled(self):
        with self._events.all_tasks_done:
            handled = self._events.all_tasks_done.wait_for(lambda: not self._events.unfinished_tasks, timeout=20)
        assert handled, "The package's thread has ended."

    @property
    def _sdk(self):
        return sys.modules["pykinect2024.PyKinect2024"]

    def _behind(self, interface, target):
        """An instance of a COM interface, whose pointer passes every call on to `target`."""
        ctypes.POINTER(interface).__getattr__ = lambda pointer, name: getattr(self._objects[pointer[0].key][0], name)
        self._objects.append((target, interface(len(self._objects))))
        return self._objects[-1][1]

    def dll(self, name):
        if name == "Kinect20" and not self.has_runtime:
            raise FileNotFoundError(f"Could not find module '{name}'")
        return MagicMock()

    def default_sensor(self, reference):
        reader = SimpleNamespace(SubscribeFrameArrived=lambda: _FRAME_EVENT, GetFrameArrivedEventData=self._event_data)
        sensor = MagicMock(BodyFrameSource=SimpleNamespace(BodyCount=6, OpenReader=lambda: reader))
        sensor.Open.side_effect = None if self.opens else ComError("Unspecified error")
        sensor.Close = lambda: setattr(self, "closed", True)
        reference._obj.contents = self._behind(self._sdk.IKinectSensor, sensor)

    def wait_for_event(self, count, handles, wait_for_all, timeout):
        if self._current:
            self._events.task_done()
        self._current = self._events.get()
        if not self._current:
            self._thread_ended.release()
        return 1 if self._current else 0

    def set_event(self, handle):
        """An earlier test's runtime may close as it is collected, and no thread may outlive its own test."""
        if handle == self.close_event and self.opens:
            self._events.put(None)
            self._thread_ended.acquire(timeout=10)

    def _event_data(self, handle):
        if self._current.fails:
            raise ComError("Unspecified error")
        return SimpleNamespace(FrameReference=SimpleNamespace(AcquireFrame=self._acquire))

    def _acquire(self):
        sent = self._current
        if not sent.readable:
            raise ComError("The data necessary to complete this operation is not yet available")

        def fill(capacity, pointers):
            slots = {body.get("slot", index): body for index, body in enumerate(sent.bodies)}
            for slot in range(capacity.value):
                pointers[slot] = ctypes.pointer(self._behind(self._sdk.IBody, self._body(slots.get(slot))))

        plane = self._sdk._Vector4(*sent.floor)
        return SimpleNamespace(GetAndRefreshBodyData=fill, FloorClipPlane=plane, RelativeTime=sent.ticks)

    def _body(self, body):
        if not body:
            return SimpleNamespace(IsTracked=False)

        def fill(capacity, joints):
            for name, (*position, state) in body["joints"].items():
                number = getattr(self._sdk, f"JointType_{SDK_JOINTS[name]}")
                joints[number] = self._sdk._Joint(number, self._sdk._CameraSpacePoint(*position), state)

        unused = "IsRestricted Engaged Lean LeanTrackingState HandLeftConfidence HandRightConfidence"
        left, right = (getattr(self._sdk, f"HandState_{state}") for state in body.get("hands", ("Unknown",) * 2))
        return SimpleNamespace(
            **dict.fromkeys(unused.split(), 0),
            IsTracked=True,
            TrackingId=body["id"],
            HandLeftState=left,
            HandRightState=right,
            ClippedEdges=getattr(self._sdk, f"FrameEdge_{body.get('clipped', 'None')}"),
            GetJoints=fill,
            GetJointOrientations=lambda capacity, orientations: None,
        )


def _windows_codec(name):
    return codecs.lookup("cp1252") if name == "mbcs" else None


@contextmanager
def plugged_in():
    fake, comtypes = FakeKinect(), ModuleType("comtypes")
    vars(comtypes).update(GUID=_Guid, IUnknown=_Unknown, hresult=ModuleType("hresult"), COMMETHOD=lambda *parts: parts)
    vars(comtypes).update(helpstring=str, dispid=int)
    kernel = SimpleNamespace(
        CreateEventW=lambda *options: fake.close_event,
        WaitForMultipleObjects=fake.wait_for_event,
        SetEvent=fake.set_event,
        CloseHandle=lambda handle: None,
    )
    windll = SimpleNamespace(kernel32=kernel, kinect20=SimpleNamespace(GetDefaultKinectSensor=fake.default_sensor))
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "comtypes", comtypes)
        # A long has 32 bits on Windows, and the package checks the sizes of its structures.
        windows = {"WinDLL": fake.dll, "windll": windll, "HRESULT": ctypes.c_int32, "c_ulong": ctypes.c_uint32}
        for name, value in windows.items():
            patch.setattr(ctypes, name, value, raising=False)
        patch.setattr(wintypes, "_FILETIME", ctypes.c_uint32 * 2)
        patch.setattr(_ctypes, "COMError", ComError, raising=False)
        patch.setattr(kinect, "is_windows", lambda: True)
        codecs.register(_windows_codec)
        try:
            yield fake
        finally:
            codecs.unregister(_windows_codec)
            for name in [name for name in sys.modules if name.startswith("pykinect2024")]:
                del sys.modules[name]
