"""Choreoscope: the Blender extension and the Python package. docs/python.md describes the names below.

Each is imported when it is first used, so importing the package loads neither Blender nor numpy.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .engine.compare.comparison import compare
    from .engine.compare.learning import make_template
    from .engine.compare.result import Comparison
    from .engine.compare.template import Template
    from .engine.errors import Refusal
    from .engine.formats import ReadOptions, from_arrays, load_take, load_takes
    from .engine.formats.sheet import read_sheet
    from .engine.formats.writing import write_take
    from .engine.jobs.classroom import class_report
    from .engine.motion.take import Take
    from .engine.studio.studio import Studio

_HOMES = {
    "compare.comparison": ["compare"],
    "compare.learning": ["make_template"],
    "compare.result": ["Comparison"],
    "compare.template": ["Template"],
    "errors": ["Refusal"],
    "formats": ["ReadOptions", "from_arrays", "load_take", "load_takes"],
    "formats.sheet": ["read_sheet"],
    "formats.writing": ["write_take"],
    "jobs.classroom": ["class_report"],
    "motion.take": ["Take"],
    "studio.studio": ["Studio"],
}
__all__ = [
    "Comparison",
    "ReadOptions",
    "Refusal",
    "Studio",
    "Take",
    "Template",
    "class_report",
    "compare",
    "from_arrays",
    "load_take",
    "load_takes",
    "make_template",
    "read_sheet",
    "write_take",
]


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f".engine.{home}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *__all__]


def register() -> None:
    """Enable the add-on in Blender."""
    from . import addon

    addon.register()


def unregister() -> None:
    """Disable the add-on."""
    from . import addon

    addon.unregister()
