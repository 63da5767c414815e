"""What a user can say about a recording, and presets that keep it."""

import json
import math
from dataclasses import asdict, dataclass, fields
from pathlib import Path

from ..errors import Refusal
from ..storage import write_atomically
from .orders import JOINT_ORDERS
from .text import read_text

__all__ = ["JOINT_ORDERS", "UNITS", "UP_AXES", "ReadOptions", "load_preset", "save_preset"]

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
"""Metres in each."""
UP_AXES = ("+y", "-y", "+z", "-z", "+x", "-x")
SLOWEST_FPS, FASTEST_FPS = 1, 1000
_PRESET_KEY, _PRESET_VERSION = "choreoscope_preset", 1
_OF_ONE_RECORDING = ("body", "start", "end")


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
    def trim(self) -> tuple[float, float]:
        return self.start or 0.0, math.inf if self.end is None else self.end


def save_preset(options: ReadOptions, path: Path) -> None:
    """Keep what holds for every file from one recorder, so neither the trim nor the choice of body."""
    kept = {name: value for name, value in asdict(options).items() if name not in _OF_ONE_RECORDING}
    write_atomically(path, json.dumps({_PRESET_KEY: _PRESET_VERSION} | kept, indent=1).encode())


def load_preset(path: Path) -> ReadOptions:
    text = read_text(path)
    try:
        stored = json.loads(text)
        if stored.pop(_PRESET_KEY) > _PRESET_VERSION:
            raise Refusal("A newer Choreoscope made this preset. Update Choreoscope to open it.")
        if not all(isinstance(stored[field.name], field.type) for field in fields(ReadOptions) if field.name in stored):  # type: ignore[arg-type]
            raise TypeError
        return ReadOptions(**stored)
    except Refusal as refusal:
        raise Refusal(f"{path.name}: {refusal}") from refusal
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise Refusal(f"{path.name}: this is not a Choreoscope preset, or it is damaged. Save it again.") from error
