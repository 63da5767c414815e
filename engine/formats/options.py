"""What a user can say about a recording, and presets that keep it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..messages import comma_list
from ..storage import Facts, JsonFormat
from .candidate import Unreadable, naming_file
from .joints.orders import JOINT_ORDERS, parse_joint_order

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
"""Metres in each."""
UP_AXES = ("+y", "-y", "+z", "-z", "+x", "-x")
_NO_SUCH_UNIT = "There is no unit called '{name}'. Choose from: {choices}."
_NO_SUCH_AXIS = "There is no up axis called '{name}'. Choose from: {choices}."
_PRESET = JsonFormat("preset", 1, "Save it again.", key="choreoscope_preset")
_PRESET_TYPES: dict[str, Any] = dict.fromkeys(("joint_order", "units", "up", "encoding"), str | None)
_PRESET_TYPES |= {"fps": float | int | None, "mirror": bool, "clean": bool, "level": bool}
"""The keys that a preset stores, and what each may hold."""


@dataclass(frozen=True)
class ReadOptions:
    """Settings for reading a recording. Those that are None are worked out from the file."""

    joint_order: str | None = None
    """A key of `JOINT_ORDERS`, or joint names with commas between them."""
    units: str | None = None
    up: str | None = None
    fps: float | int | None = None
    """Replaces the file's own clock."""
    mirror: bool = False
    """Gives the mirror image of what was read."""
    clean: bool = True
    encoding: str | None = None
    body: int | None = None
    """1 is the main performer."""
    start: float | None = None
    end: float | None = None
    """The trim, in seconds of the whole take."""
    level: bool = True
    """Removes a sensor's tilt, where the recording shows one."""

    def __post_init__(self) -> None:
        if self.joint_order is not None and self.joint_order not in JOINT_ORDERS and "," not in self.joint_order:
            raise Unreadable(
                "There is no joint order called '{name}'. "
                "List the joints' names with commas between them, or choose from: {choices}.",
                name=self.joint_order,
                choices=comma_list(JOINT_ORDERS),
            )
        for value, choices, problem in ((self.units, UNITS, _NO_SUCH_UNIT), (self.up, UP_AXES, _NO_SUCH_AXIS)):
            if value is not None and value not in choices:
                raise Unreadable(problem, name=value, choices=comma_list(choices))
        if self.fps is not None and not 1 <= self.fps <= 1000:
            raise Unreadable("The frame rate cannot be {fps:g}. Choose one from 1 to 1000.", fps=self.fps)
        if self.body is not None and self.body < 1:
            raise Unreadable("There is no body {body}. Bodies are counted from 1, the main performer.", body=self.body)

    @property
    def joint_names(self) -> tuple[str, ...] | None:
        """The names that `joint_order` stands for."""
        return None if self.joint_order is None else parse_joint_order(self.joint_order)


def save_preset(options: ReadOptions, path: Path) -> None:
    """Save the options that hold for every file from one recorder, so neither the trim nor the choice of body."""
    _PRESET.save(path, {key: getattr(options, key) for key in _PRESET_TYPES})


def load_preset(path: Path) -> ReadOptions:
    """Read what `save_preset` wrote. An option that it lacks has its default."""
    with naming_file(path.name):
        return _PRESET.load(path, _build_preset)


def _build_preset(stored: Facts, version: int) -> ReadOptions:
    if not all(isinstance(value, _PRESET_TYPES[key]) for key, value in stored.items()):
        raise TypeError("An option has the wrong type.")
    return ReadOptions(**{key: stored[key] for key in _PRESET_TYPES if key in stored})
