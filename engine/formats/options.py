"""What a user can say about a recording, and presets that keep it."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import Refusal
from ..storage import Facts, JsonFormat
from .joints.orders import JOINT_ORDERS, given_names

__all__ = ["JOINT_ORDERS", "UNITS", "UP_AXES", "ReadOptions", "load_preset", "save_preset"]

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
"""Metres in each."""
UP_AXES = ("+y", "-y", "+z", "-z", "+x", "-x")
SLOWEST_FPS, FASTEST_FPS = 1, 1000
_PRESET = JsonFormat("preset", 1, "Save it again.", key="choreoscope_preset")
_PRESET_KEYS: dict[str, Any] = dict.fromkeys(("joint_order", "units", "up", "encoding"), str | None)
_PRESET_KEYS |= {"fps": float | int | None, "mirror": bool, "clean": bool}


@dataclass(frozen=True)
class ReadOptions:
    """None means: work it out from the file."""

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

    def __post_init__(self) -> None:
        if self.joint_order is not None and self.joint_order not in JOINT_ORDERS and "," not in self.joint_order:
            raise Refusal(
                f"There is no joint order called {self.joint_order!r}. "
                f"List the joints' names with commas between them, or choose from: {', '.join(JOINT_ORDERS)}."
            )
        for what, value, known in (("unit", self.units, UNITS), ("up axis", self.up, UP_AXES)):
            if value is not None and value not in known:
                raise Refusal(f"There is no {what} called {value!r}. Choose from: {', '.join(known)}.")
        if self.fps is not None and not SLOWEST_FPS <= self.fps <= FASTEST_FPS:
            raise Refusal(f"The frame rate cannot be {self.fps:g}. Choose one from {SLOWEST_FPS} to {FASTEST_FPS}.")
        if self.body is not None and self.body < 1:
            raise Refusal(f"There is no body {self.body}. Bodies are counted from 1, the main performer.")

    @property
    def joint_names(self) -> tuple[str, ...] | None:
        """The names that `joint_order` stands for."""
        return None if self.joint_order is None else given_names(self.joint_order)

    @property
    def trim(self) -> tuple[float, float]:
        return self.start or 0.0, math.inf if self.end is None else self.end


def save_preset(options: ReadOptions, path: Path) -> None:
    """Keep what holds for every file from one recorder, so neither the trim nor the choice of body."""
    _PRESET.save(path, {key: getattr(options, key) for key in _PRESET_KEYS})


def load_preset(path: Path) -> ReadOptions:
    def build(facts: Facts, version: int) -> ReadOptions:
        if not all(isinstance(value, _PRESET_KEYS[key]) for key, value in facts.items()):
            raise TypeError("An option has the wrong type.")
        try:
            return ReadOptions(**facts)
        except Refusal as refusal:
            raise Refusal(f"{path.name}: {refusal}") from refusal

    return _PRESET.load(path, build)
