"""Choreoscope: the Blender extension and the Python package. docs/reference/python.md describes the names below.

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
    from .engine.jobs.teams import load_group
    from .engine.motion.group import Group
    from .engine.motion.take import Take
    from .engine.studio.studio import Studio
    from .engine.teams.comparison import compare_team
    from .engine.teams.result import TeamComparison
    from .engine.teams.standard import make_team_template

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
    "jobs.teams": ["load_group"],
    "motion.group": ["Group"],
    "motion.take": ["Take"],
    "studio.studio": ["Studio"],
    "teams.comparison": ["compare_team"],
    "teams.result": ["TeamComparison"],
    "teams.standard": ["make_team_template"],
}
__all__ = [
    "Comparison",
    "Group",
    "ReadOptions",
    "Refusal",
    "Studio",
    "Take",
    "TeamComparison",
    "Template",
    "class_report",
    "compare",
    "compare_team",
    "from_arrays",
    "load_group",
    "load_take",
    "load_takes",
    "make_team_template",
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
