"""Lists the computer's cameras, and opens one. Only an address that the system itself gave ever reaches FFmpeg."""

import errno
import re
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...errors import Refusal
from ...messages import comma_list

if TYPE_CHECKING:
    from av.container import InputContainer

_LINUX_DEVICES = Path("/sys/class/video4linux")
_HD, _VGA = ({"video_size": size, "framerate": "30"} for size in ("1280x720", "640x480"))
_MODES = {
    # The default buffer holds two pictures.
    "dshow": [mode | {"rtbufsize": "128M"} for mode in (_HD, _VGA, {})],
    # Uncompressed, USB 2 carries only ten such pictures a second, and this driver would accept that in silence.
    "v4l2": [_HD | {"input_format": "mjpeg"}, _VGA, {}],
    # Its defaults, 29.97 a second and planar pixels, suit hardly any camera.
    "avfoundation": [mode | {"pixel_format": "nv12"} for mode in (_HD, _VGA, {"framerate": "30"}, {})],
}
"""For each of FFmpeg's drivers, the options to try in turn."""


class Device(NamedTuple):
    """A camera, as FFmpeg knows it."""

    name: str
    driver: str
    address: str


def cameras() -> dict[str, Device]:
    """Return the cameras by name, the likeliest first. None is turned on."""
    found = {"win32": _on_windows, "darwin": _on_macos}.get(sys.platform, _on_linux)()
    named, counts = {}, Counter[str]()
    for device in found:
        counts[device.name] += 1
        name = f"{device.name} ({counts[device.name]})" if counts[device.name] > 1 else device.name
        named[name] = device._replace(name=name)
    if not named:
        raise Refusal("No camera was found. Plug one in, or switch it on, and try again.")
    return named


def find_camera(name: str) -> Device:
    """Return the camera of this name, or with no name the first."""
    named = cameras()
    if name and name not in named:
        problem = "There is no camera called {name}. Plug it in, or choose one of these: {names}."
        raise Refusal(problem, name=name, names=comma_list(list(named)))
    return named[name or next(iter(named))]


def _driver_listing(driver: str) -> str:
    """Return what a driver logs when it is asked for its devices.

    PyAV's own list fails on a Windows computer that has a camera and no microphone.
    """
    import av.logging

    level = av.logging.get_level()
    av.logging.set_level(av.logging.INFO)
    av.logging.set_skip_repeated(False)
    try:
        with av.logging.Capture() as logs, suppress(av.FFmpegError):
            av.open("", "r", driver, {"list_devices": "true"})
    finally:
        av.logging.set_level(level)
    return "".join(message for _, _, message in logs)


def _on_windows() -> list[Device]:
    entries = re.findall(r'"(.*)" \((.*)\)\s+Alternative name "(@device_[^:"]*)"', _driver_listing("dshow"))
    # One that Windows forbids has no kinds. Those that are only programs come after those that are plugged in.
    found = [(name, at) for name, kinds, at in entries if "video" in kinds or (kinds == "none" and "_pnp_" in at)]
    return [Device(name, "dshow", f"video={at}") for name, at in sorted(found, key=lambda each: "_pnp_" not in each[1])]


def _on_macos() -> list[Device]:
    listing = _driver_listing("avfoundation").partition("AVFoundation audio devices")[0]
    # Some versions add the device's ids in brackets.
    entries = re.findall(r"^\[(\d+)\] (?!Capture screen)(.+?)(?: +\[\w+:.*\])?$", listing, re.MULTILINE)
    return [Device(name, "avfoundation", f"{index}:none") for index, name in entries]


def _on_linux() -> list[Device]:
    found = []
    for node in sorted(_LINUX_DEVICES.glob("video*"), key=lambda each: (len(each.name), each.name)):
        with suppress(OSError):
            if (node / "index").read_text().strip() == "0":  # A camera's further nodes carry no pictures.
                found.append(Device((node / "name").read_text("utf-8", "replace").strip(), "v4l2", f"/dev/{node.name}"))
    return found


def open_device(device: Device) -> "InputContainer":
    """Open a camera in the best mode that it has. Close it on the same thread, as Windows requires."""
    import av

    code: int | None = None
    for options in _MODES.get(device.driver, [{}]):
        try:
            return av.open(device.address, "r", device.driver, options)
        except av.FFmpegError as error:
            code = error.errno
    raise _why_closed(code).about(device.name)


def _why_closed(code: int | None) -> Refusal:
    if code == errno.EBUSY:
        return Refusal("another program is using this camera. Close that program, and try again.")
    if code in (errno.EACCES, errno.EPERM):
        return Refusal("you are not allowed to use this camera. Ask whoever manages the computer to allow it.")
    if code in (errno.ENOENT, errno.ENODEV, errno.ENXIO):
        return Refusal("this camera is no longer there. Plug it in, and try again.")
    return unanswered()  # Windows and macOS give one error for every cause.


def unanswered() -> Refusal:
    """Word the causes for which a camera gives no picture."""
    return Refusal(
        "this camera gives no picture. Close any other program that uses it, "
        "and allow Blender to use the camera in the computer's privacy settings."
    )
