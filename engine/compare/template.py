"""A standard: an average performance, how far a good one may differ from it, and what the teacher says about it."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..errors import Refusal
from ..messages import comma_list
from ..motion.segments import MIRRORED_SEGMENTS, SEGMENTS
from ..motion.skeleton import PARTS, other_side
from ..motion.take import Take
from ..storage import Archive, Arrays, Facts
from .poses import Poses, poses_of

SUFFIX = ".standard"
STRICTNESS = {"easy": 1.4, "normal": 1.0, "strict": 0.7}
"""What each setting multiplies the tolerances by."""
MUSIC_SUFFIXES = (".mp3", ".m4a", ".aac", ".wav", ".ogg", ".opus", ".flac")
MAX_MUSIC_BYTES = 200 * 2**20
_TOLERANCES = ("tolerance", "allowance", "lag_tolerance")
_ARCHIVE = Archive("standard", 1)


class Phrase(NamedTuple):
    """A named stretch of a standard, in seconds."""

    name: str
    start: float
    end: float


class SourceTake(NamedTuple):
    """A take that went into a standard."""

    take: str
    dancer: str = ""
    key: str = ""
    """Its file in the studio, if it has one."""


@dataclass(frozen=True)
class Beat:
    """The beat that a standard is danced to."""

    tempo: float
    """Beats a minute."""
    first: float = 0.0
    """Seconds from the standard's start to its first beat."""

    def __post_init__(self) -> None:
        if not 20 <= self.tempo <= 400:
            raise Refusal("A tempo cannot be {tempo:g}. Choose one from 20 to 400 beats a minute.", tempo=self.tempo)


@dataclass(frozen=True, eq=False)
class Music:
    """The music that a standard is danced to."""

    file_name: str
    content: bytes
    """Carried inside the standard, so that one file shares everything."""
    start: float = 0.0
    """Seconds into the music at which the standard starts."""


def read_music(path: Path, start: float = 0.0) -> Music:
    """Read a sound file, in which the standard starts after `start` seconds."""
    if path.suffix.lower() not in MUSIC_SUFFIXES or path.stat().st_size > MAX_MUSIC_BYTES:
        problem = "{file}: music is a sound file ({kinds}) of up to {limit} MB. Choose one."
        raise Refusal(problem, file=path.name, kinds=comma_list(MUSIC_SUFFIXES), limit=MAX_MUSIC_BYTES >> 20)
    return Music(path.name, path.read_bytes(), start)


@dataclass(frozen=True, eq=False)
class Template:
    """A standard, ready to compare takes with. `make_template` makes one."""

    name: str
    take: Take
    """The time-aligned average, at `RATE`."""
    tolerance: np.ndarray
    """(frames, segments) degrees, at Normal."""
    allowance: np.ndarray
    """(segments,): the most degrees of a constant difference that are put down to build and sensor, at Normal."""
    lag_tolerance: np.ndarray
    """(frames,) seconds, at Normal."""
    tempo_tolerance: float
    """The logarithm of the ratio by which a good take may be faster or slower, at Normal."""
    sources: tuple[SourceTake, ...] = ()
    phrases: tuple[Phrase, ...] = ()
    parts: tuple[str, ...] = PARTS
    """The parts that matter. Others are coloured, but neither scored nor corrected."""
    strictness: str = "normal"
    beat: Beat | None = None
    music: Music | None = None
    action: str = ""
    """What the takes that it judges are called in a sheet, where that is not its name."""
    origin: float = 0.0
    """Seconds of waiting that were cut from the start of the take whose timing it keeps."""

    def __post_init__(self) -> None:
        shape = len(self.take), len(SEGMENTS)
        if not shape == self.tolerance.shape == self.lag_tolerance.shape + self.allowance.shape:
            raise ValueError("A standard needs a tolerance for each frame.")
        if not ((self.tolerance > 0).all() and (self.lag_tolerance > 0).all() and self.tempo_tolerance > 0):
            raise ValueError("Tolerances must be above zero.")
        if self.strictness not in STRICTNESS or not self.parts or not set(self.parts) <= set(PARTS):
            raise ValueError(f"Choose a strictness from {list(STRICTNESS)}, and one or more parts from {PARTS}.")

    @cached_property
    def poses(self) -> Poses:
        """Its average, as comparison sees it."""
        return poses_of(self.take)

    @cached_property
    def mirror_image(self) -> "Template":
        """The same standard, danced with the other side."""
        parts = tuple(map(other_side, self.parts))
        tolerance, allowance = self.tolerance[:, MIRRORED_SEGMENTS], self.allowance[MIRRORED_SEGMENTS]
        return replace(self, take=self.take.mirrored(), tolerance=tolerance, allowance=allowance, parts=parts)

    @property
    def is_synthetic(self) -> bool:
        """Whether it was generated rather than danced."""
        return self.take.layout == "synthetic"

    def phrase_at(self, seconds: float) -> str:
        """Return the name of the phrase at this time, or "" outside every phrase."""
        return next((phrase.name for phrase in reversed(self.phrases) if phrase.start <= seconds <= phrase.end), "")

    def with_phrases(self, starts: dict[float, str]) -> "Template":
        """Return a copy in which each named phrase runs from its start, in seconds, to the next."""
        starts = {max(time, 0.0): name for time, name in sorted(starts.items())}
        times = [time for time in starts if time < self.take.seconds]
        ends = [*times[1:], self.take.seconds]
        return replace(self, phrases=tuple(Phrase(starts[at], at, end) for at, end in zip(times, ends, strict=False)))

    def pack(self) -> bytes:
        """Return the bytes of a .standard file."""
        keys = ("name", "tempo_tolerance", "parts", "strictness", "action", "origin")
        facts = {key: getattr(self, key) for key in keys}
        facts["sources"] = [[each.take, each.dancer, each.key] for each in self.sources]
        facts["phrases"] = [[each.name, each.start, each.end] for each in self.phrases]
        facts["beat"] = self.beat and {"tempo": self.beat.tempo, "first": self.beat.first}
        arrays = {"take": np.frombuffer(self.take.pack(), np.uint8)}
        if self.music:
            facts["music"] = {"file_name": self.music.file_name, "start": self.music.start}
            arrays["music"] = np.frombuffer(self.music.content, np.uint8)
        return _ARCHIVE.pack(facts, arrays | {name: getattr(self, name) for name in _TOLERANCES})

    @staticmethod
    def unpack(source: Path | bytes) -> "Template":
        """Read a .standard file, or its bytes."""
        return _ARCHIVE.load(source, _build)


def _build(facts: Facts, arrays: Arrays, version: int) -> Template:
    music = facts.get("music")
    return Template(
        name=str(facts["name"]),
        take=Take.unpack(arrays["take"].tobytes()),
        **{name: arrays[name] for name in _TOLERANCES},
        tempo_tolerance=facts["tempo_tolerance"],
        sources=tuple(SourceTake(*([each] if isinstance(each, str) else each)) for each in facts["sources"]),
        phrases=tuple(Phrase(str(name), float(start), float(end)) for name, start, end in facts["phrases"]),
        parts=tuple(facts["parts"]),
        strictness=facts["strictness"],
        action=str(facts["action"]),
        origin=float(facts["origin"]),
        beat=facts["beat"] and Beat(facts["beat"]["tempo"], facts["beat"]["first"]),
        music=Music(music["file_name"], arrays["music"].tobytes(), music["start"]) if music else None,
    )
