"""Choreographies, as key poses in assets/choreographies/. docs/reference/sample-class.md gives the format."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

FOLDER = Path(__file__).parents[2] / "assets" / "choreographies"
STANDING: dict[str, object] = {
    "hips": (0, 0, -0.02),
    "left_foot": (0.13, 0, 0),
    "right_foot": (-0.13, 0, 0),
    "left_hand": (0.06, 0.04, -0.51),
    "right_hand": (0.06, 0.04, -0.51),
    "toes": 8,
} | dict.fromkeys(("turn", "lean", "tilt", "twist", "chest", "nod", "look"), 0.0)


@dataclass(frozen=True, eq=False)
class Choreography:
    """A dance as key poses in time, with its named phrases."""

    name: str
    tempo: float
    """Beats a minute."""
    bounce: float
    """Metres that the hips dip on each beat."""
    phrases: dict[str, tuple[float, float]]
    """Each phrase's start and end, in seconds."""
    times: np.ndarray
    controls: dict[str, np.ndarray]
    """Each control of `STANDING` at each of `times`."""

    @property
    def seconds(self) -> float:
        """The time of the last key pose."""
        return float(self.times[-1])


@cache
def choreographies() -> tuple[Choreography, ...]:
    """Return every choreography that ships."""
    return tuple(map(from_document, read_documents(FOLDER)))


def choreography(name: str) -> Choreography:
    """Return one of: Hip-hop phrase, Horse stance, Bow stance, Crane stance, Lion-head raise, Pole figure-of-eight."""
    return {each.name: each for each in choreographies()}[name]


def read_documents(folder: Path) -> list[dict[str, Any]]:
    """Parse each choreography's file in a folder."""
    return [tomllib.loads(path.read_text(encoding="utf-8")) for path in sorted(folder.glob("*.toml"))]


def from_document(document: dict[str, Any]) -> Choreography:
    """Make a choreography from what its file holds."""
    poses = [STANDING]
    for key in document["keys"]:
        both = dict.fromkeys(("left_hand", "right_hand"), key["hands"]) if "hands" in key else {}
        poses.append(poses[-1] | both | key)
    beat = 60 / document["tempo"]
    times = np.array([key["beat"] for key in document["keys"]]) * beat
    starts = [count * beat for count in document["phrases"].values()]
    phrases = dict(zip(document["phrases"], zip(starts, [*starts[1:], float(times[-1])], strict=True), strict=True))
    controls = {name: np.array([pose[name] for pose in poses[1:]], float) for name in STANDING}
    return Choreography(document["name"], document["tempo"], document["bounce"], phrases, times, controls)
