"""Refuses a Blender or a macOS that the extension would fail on, and that its manifest has no way to rule out."""

import platform
import re
from pathlib import Path

from ..engine.errors import Refusal

_WHEELS = Path(__file__).parents[1] / "wheels"


def require_supported_blender(version: tuple[int, ...]) -> None:
    """Refuse a Blender that has neither 4.5's API nor 5.2's."""
    if version[:2] != (4, 5) and version < (5, 2):
        raise Refusal(
            "Choreoscope does not work in Blender {version}. Install Blender 4.5 or 5.2.", version=_dotted(version[:2])
        )


def require_supported_macos(wheels: Path = _WHEELS) -> None:
    """Refuse a macOS that is older than the zip's libraries, which Blender installs on any."""
    tags = [tag for wheel in wheels.glob("*.whl") for tag in re.findall(r"macosx_(\d+)_(\d+)", wheel.name)]
    if not (tags and (release := platform.mac_ver()[0])):
        return
    found = (*map(int, release.split(".")), 0)
    needed = max((int(major), int(minor)) for major, minor in tags)
    if found < needed:
        raise Refusal(
            "Choreoscope needs macOS {needed} or later, and this is {found}. Update macOS.",
            needed=_dotted(needed),
            found=release,
        )


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
