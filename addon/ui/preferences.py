"""What belongs to this computer, and not to one .blend file."""

import importlib.util
import os
from functools import cache
from pathlib import Path

import bpy
from bpy.props import StringProperty

PACKAGE = __name__.rsplit(".", 3)[0]


class Preferences(bpy.types.AddonPreferences):
    bl_idname = PACKAGE

    studio: StringProperty(
        name="Studio Folder",
        description="Where your takes, standards and models are kept. Leave it empty for Documents/Choreoscope Studio",
        subtype="DIR_PATH",
    )
    python: StringProperty(
        name="Worker's Python",
        description="Another Python (3.11 or later) for the heavy work, such as one whose PyTorch can use your GPU. "
        "Leave it empty for Blender's own",
        subtype="FILE_PATH",
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.use_property_split = True
        self.layout.prop(self, "studio")
        self.layout.prop(self, "python")
        self.layout.label(text="To begin, press the Choreoscope button at the top of the 3D view.", icon="INFO")
        self.layout.label(text="The Japanese and Chinese translations were written by a language model.", icon="BLANK1")


def _preference(name: str) -> str:
    addon = bpy.context.preferences.addons.get(PACKAGE)
    return bpy.path.abspath(getattr(addon.preferences, name)) if addon and addon.preferences else ""


def worker_python() -> str:
    return _preference("python") or os.environ.get("CHOREOSCOPE_PYTHON", "")


@cache
def _has_own_torch() -> bool:
    return importlib.util.find_spec("torch") is not None


def has_torch() -> bool:
    return bool(worker_python()) or _has_own_torch()


@cache
def _documents(home: Path) -> Path:
    """Panels ask for the studio as they draw, and a school's home folder may be on a slow network."""
    return home / "Documents" if (home / "Documents").is_dir() else home


def default_studio() -> Path:
    return Path(_preference("studio") or _documents(Path.home()) / "Choreoscope Studio")


def own_folder() -> Path:
    """For the sample class and presets. Uninstalling the extension removes it."""
    if PACKAGE.startswith("bl_ext."):
        return Path(bpy.utils.extension_path_user(PACKAGE))
    return Path(bpy.utils.user_resource("DATAFILES", path="choreoscope"))


def sample_studio() -> Path:
    return own_folder() / "Sample class (synthetic)"


CLASSES = (Preferences,)
