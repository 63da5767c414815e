"""What a video shows, as plain data: shots, each of panes, each of dancers."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..motion.take import Take
from ..reports.palette import Scale
from ..studio.review.lines import Line


@dataclass(frozen=True, eq=False)
class Role:
    """One take in one shot."""

    take: Take
    times: np.ndarray
    """(frames,) the seconds of the take that each frame of the shot shows."""
    values: np.ndarray | None = None
    """(take's frames, segments) on the shot's scale; None for a plain body."""
    turn: float = 0.0
    """Radians by which its figure is turned, to its left."""

    def at(self, frames: np.ndarray) -> "Role":
        """Keep some of the shot's frames, in any order and any number of times."""
        return replace(self, times=self.times[frames])


@dataclass(frozen=True, eq=False)
class Pane:
    """One dancer's part of the picture, or that of partners. A lone take with footage is shown by it."""

    roles: Sequence[Role]
    name: str = ""
    result: str = ""
    view: float = 0.0
    """Where figures are seen from: degrees round from the front, toward their left."""
    ghost: Role | None = None
    """The standard, to lay over the dancer."""
    ringed: tuple[str, ...] = ()
    """The parts that a correction is about."""
    ring_shown: np.ndarray | None = None
    """(frames,) whether they are ringed; None for never."""
    as_figure: bool = False
    """It is shown as a figure even if it has footage."""
    lines: Sequence[Line] = ()
    lines_at: float = 0.0
    """The teacher's lines, and the second of the take at which they show."""

    def at(self, frames: np.ndarray) -> "Pane":
        """Keep some of the shot's frames, in any order and any number of times."""
        roles, ghost = [each.at(frames) for each in self.roles], self.ghost and self.ghost.at(frames)
        ring_shown = None if self.ring_shown is None else self.ring_shown[frames]
        return replace(self, roles=roles, ghost=ghost, ring_shown=ring_shown)


class Sound(NamedTuple):
    """A stretch of a shot in which the standard's music plays."""

    start: float
    end: float
    """Seconds of the shot."""
    moment: float
    """Seconds into the standard at `start`."""
    tempo: float = 1.0
    """How many times faster than its own speed it plays."""


@dataclass(frozen=True, eq=False)
class Shot:
    """One continuous stretch of a video. Any of its words may be a `Message`."""

    panes: Sequence[Pane]
    title: str = ""
    caption: str = ""
    detail: str = ""
    scale: Scale | None = None
    running: Sequence[str] = ()
    """For each frame, words that stand in for the `detail`, such as the phrase and the count."""
    sounds: Sequence[Sound] = field(default_factory=tuple)
    listed: Sequence[str] = ()
    """Lines to read under the caption."""
    key_frame: int = 0
    """The frame that says most by itself."""

    def __len__(self) -> int:
        return len(self.panes[0].roles[0].times)
