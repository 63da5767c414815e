"""Finds Blender's fonts, in which videos are lettered."""

import importlib.util
import sys
from pathlib import Path

from ...engine.errors import Refusal

NEEDS_BLENDER = "This needs Blender. Run it as `blender -c choreoscope`, or `pip install bpy` on Python 3.11 or 3.13."


def fonts_folder() -> Path:
    """Return the folder of this Blender's fonts, or of the bpy wheel's, which is not started for it."""
    if "bpy" in sys.modules:
        return Path(sys.modules["bpy"].utils.system_resource("DATAFILES", path="fonts"))
    wheel = importlib.util.find_spec("bpy")
    for folder in Path(wheel.origin).parent.glob("*/datafiles/fonts") if wheel and wheel.origin else ():
        return folder
    raise Refusal(NEEDS_BLENDER)
