"""Which release this is."""

import tomllib
from functools import cache
from pathlib import Path


@cache
def version() -> str:
    """Return the version in the extension's manifest, which every edition carries."""
    return str(tomllib.loads((Path(__file__).parents[1] / "blender_manifest.toml").read_text("utf-8"))["version"])
