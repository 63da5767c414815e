"""What belongs to this computer, and not to one .blend file."""

import os
from functools import cache
from pathlib import Path

import bpy
from bpy.props import StringProperty

from ....engine.network import has_torch
from ....engine.windows import documents_folder

PACKAGE = __name__.partition(".addon.")[0]
_STUDIO = "Choreoscope Studio"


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
    """Return the Python that the user chose for the worker, if any."""
    return _preference("python") or os.environ.get("CHOREOSCOPE_PYTHON", "")


_has_own_torch = cache(has_torch)


def worker_has_torch() -> bool:
    """Say whether the network can run. A Python that the user chose is trusted to have PyTorch."""
    return bool(worker_python()) or _has_own_torch()


@cache
def _studio_in_documents(home: Path) -> Path:
    """Find the studio once: panels ask as they draw, and a school's home may be on a slow network."""
    plain = home / "Documents"
    documents = documents_folder() or (plain if plain.is_dir() else home)
    # A studio that was made before Documents moved, or beside a Documents that had, stays in use.
    made = (folder / _STUDIO for folder in (plain, home, documents) if (folder / _STUDIO).is_dir())
    # Recordings identify people, so they go to the cloud only if the teacher puts them there.
    is_synced = any(part.casefold().startswith("onedrive") for part in documents.parts)
    return next(made, None) or (home if is_synced else documents) / _STUDIO


def default_studio() -> Path:
    """Return the studio of a scene that names none."""
    return Path(_preference("studio") or _studio_in_documents(Path.home()))


def own_folder() -> Path:
    """Return the folder for the sample class and presets, which is removed with the extension."""
    if PACKAGE.startswith("bl_ext."):
        return Path(bpy.utils.extension_path_user(PACKAGE))
    return Path(bpy.utils.user_resource("DATAFILES", path="choreoscope"))


def sample_studio() -> Path:
    """Return the sample class's folder."""
    return own_folder() / "Sample class (synthetic)"
