"""A camera as a sensor, and a video played in its place. Either gives pictures, to which `live` adds the bodies."""

from pathlib import Path

from ..frames import Sensor
from .devices import find_camera
from .feeds import CameraFeed, VideoFeed
from .live import LiveTracker, TrackedFeed


def camera_sensor(name: str = "") -> Sensor:
    """Turn on the camera of this name, or the first. It stays off if the pose models cannot be loaded."""
    device, tracker = find_camera(name), LiveTracker()
    return TrackedFeed(CameraFeed(device), tracker)


def video_sensor(path: Path, start: float, end: float) -> Sensor:
    """Play a video from `start` to `end` seconds, as if a camera saw it."""
    tracker = LiveTracker()
    return TrackedFeed(VideoFeed(path, start, end), tracker)
