"""A standard: an average performance, how far a good one may differ from it, and what the teacher says about it."""

import re
from collections.abc import Iterable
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
from ..video.matching import fingerprint
from ..video.sound import music_spectrogram
from .aligning.alignment import ONE_GESTURE
from .aligning.costs import count_swings, speeds
from .aligning.repetitions import between_bows, find_cycles, find_holds
from .aligning.rests import find_rests
from .poses import RATE, Poses, poses_of
from .words.phrase_names import phrase_name

SUFFIX = ".standard"
STRICTNESS = {"easy": 1.4, "normal": 1.0, "strict": 0.7}
"""How many times further out a dancer may be, for each setting."""
SIDES = ("either", "fixed")
_BRISK = 1.4
"""Swings a second."""
_OUT_AND_BACK, _SLOW_DEGREES, _SLOW_CYCLE = 5.5, 30.0, 1.8
"""Swings in a repetition, degrees a second for the body as a whole, and seconds in a repetition."""
MOST_SPREAD = 30.0
"""Degrees. Takes that differ by more than this are not doing one thing in several ways."""
MUSIC_SUFFIXES = (".mp3", ".m4a", ".aac", ".wav", ".ogg", ".opus", ".flac")
MAX_MUSIC_BYTES = 200 * 2**20
MUSIC_MARGIN = 30.0
"""Seconds of music before and after a standard in which a take's sound is looked for."""
_ARCHIVE = Archive("standard", 2)
_VERSION_1_FLOORS = np.array([8, 6, 8, 8, *[8, 10, 7, 7, 25] * 2])


class Phrase(NamedTuple):
    """A named stretch of a standard, in seconds."""

    name: str
    start: float
    end: float
    scored: bool = True
    """False for one in which nobody is scored or corrected, such as an improvisation."""


def is_unnamed(name: str) -> bool:
    """Say whether a phrase has no name, or only the one that Blender gives a new marker."""
    return bool(re.fullmatch(r"(F_-?\d+)?", name.strip()))


def _named(phrases: Iterable[Phrase]) -> tuple[Phrase, ...]:
    return tuple(
        each._replace(name=str(phrase_name(number))) if is_unnamed(each.name) else each
        for number, each in enumerate(phrases, 1)
    )


class Place(NamedTuple):
    """One part of the body, over some seconds of the standard."""

    part: str
    start: float
    end: float

    def is_valid(self) -> bool:
        """Say whether it names a part, and some time."""
        return self.part in PARTS and 0 <= self.start <= self.end < np.inf


class SourceTake(NamedTuple):
    """A take that went into a standard."""

    take: str
    dancer: str = ""
    key: str = ""
    """The first release named a take's dancer and its file in the studio, where later ones give its id."""
    take_id: str = ""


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
    from_video: bool = False
    """It is the sound of the standard's own video, and not a file that the teacher chose."""


class Heard(NamedTuple):
    """What was found in the music of a standard's video, which tells it from what the teacher has set since."""

    beat: Beat | None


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
    spread: np.ndarray
    """(frames, segments) degrees by which its takes differ from the average; 0 for a single take."""
    take_count: int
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
    sides: str = "either"
    """One of `SIDES`: whether a take may be danced as the mirror image."""
    leniency: float = 0.0
    """Log odds taken off every fault, to anchor the scale on the standard's own takes or on a teacher's grades."""
    unjudged: tuple[Place, ...] = ()
    """Where the standard itself is in doubt, so that nobody is judged there. Takes are still aligned by it."""
    matches_grades: bool = False
    """Its `leniency` comes from a teacher's grades, and not from its own takes."""
    heard: Heard | None = None
    """None unless its video had music."""
    roles: tuple[str, ...] = ()
    """The names of a team's roles, the first of which is `take`. Empty for a soloist."""
    partners: tuple[Take, ...] = ()
    """The roles after the first, on the floor and the clock of `take`."""
    prop: str = ""
    """What the roles carry, in their order from its head."""

    def __post_init__(self) -> None:
        shape = len(self.take), len(SEGMENTS)
        if shape != self.spread.shape or self.lag_tolerance.shape != shape[:1] or self.take_count < 1:
            raise ValueError("A standard needs a spread and a tolerance for each frame.")
        if not ((self.spread >= 0).all() and (self.lag_tolerance > 0).all() and self.tempo_tolerance > 0):
            raise ValueError("Tolerances must be above zero.")
        if self.sides not in SIDES or not abs(self.leniency) < 10 or not all(each.is_valid() for each in self.unjudged):
            raise ValueError(f"Choose sides from {SIDES}, a leniency under 10, and places in the parts {PARTS}.")
        if self.strictness not in STRICTNESS or not self.parts or not set(self.parts) <= set(PARTS):
            raise ValueError(f"Choose a strictness from {list(STRICTNESS)}, and one or more parts from {PARTS}.")
        if len(self.partners) != len(self.roles[1:]) or any(len(each) != len(self.take) for each in self.partners):
            raise ValueError("A team's standard needs a take of the same length for each role.")

    def require_soloist(self) -> None:
        """Refuse a team's standard, by whose first role alone a soloist would otherwise be judged."""
        if self.roles:
            raise Refusal("{standard} is a team's standard. Compare the whole team with it.", standard=self.name)

    @cached_property
    def role_templates(self) -> tuple["Template", ...]:
        """Each of a team's roles as a soloist's standard, with the same settings."""
        return tuple(
            replace(self, take=take, sources=self.sources[role : role + 1], roles=(), partners=())
            for role, take in enumerate((self.take, *self.partners))
        )

    @cached_property
    def poses(self) -> Poses:
        """Its average, as comparison sees it."""
        return poses_of(self.take)

    def unjudged_at(self, moments: np.ndarray) -> np.ndarray:
        """Mark the (moments, parts) that are `unjudged` or `unscored`, given fractional frame numbers."""
        marked = np.zeros((len(moments), len(PARTS)), bool)
        marked[self.unscored[np.clip(np.nan_to_num(moments).round().astype(int), 0, len(self.take) - 1)]] = True
        for part, start, end in self.unjudged:
            marked[np.abs(moments - (start + end) / 2 * RATE) <= (end - start) / 2 * RATE + 1, PARTS.index(part)] = True
        return marked

    @cached_property
    def unscored(self) -> np.ndarray:
        """(frames,): true in each phrase that is not scored, and beyond it if it is the first or the last."""
        phrases = list(self.phrases)
        if phrases:
            phrases[0] = phrases[0]._replace(start=0)
            phrases[-1] = phrases[-1]._replace(end=self.take.seconds)
        return self._frames_of(phrase for phrase in phrases if not phrase.scored)

    @cached_property
    def cycles(self) -> list[tuple[int, int]]:
        """The frames of each repetition within it; only one where it does not repeat."""
        return find_cycles(self.poses.of_parts(self.parts))

    @cached_property
    def keeps_time(self) -> bool:
        """Whether a moment can be early or late. A single gesture, or a slow drill, goes at the dancer's own pace."""
        swings = count_swings(self.poses)
        # One arm's gesture has many swings for its size, and is slow all the same.
        repeats_slow_gesture = (
            swings < _OUT_AND_BACK * len(self.cycles)
            and speeds(self.poses).mean() * RATE < _SLOW_DEGREES
            and np.diff(self.cycles).mean() > _SLOW_CYCLE * RATE
        )
        is_slow_drill = len(self.cycles) > 1 and (swings < _BRISK * self.take.seconds or bool(repeats_slow_gesture))
        # Music with no beat may only have been playing in the room, unless the teacher chose it.
        is_to_music = bool(self.beat or (self.music and not self.music.from_video))
        return is_to_music or (swings > ONE_GESTURE and not is_slow_drill)

    @cached_property
    def music_fingerprint(self) -> np.ndarray:
        """The fingerprint of its music, from `MUSIC_MARGIN` before its start. Needs `music`."""
        assert self.music
        start, end = self.music.start - MUSIC_MARGIN, self.music.start + self.take.seconds + MUSIC_MARGIN
        return fingerprint(music_spectrogram(self.music.content, start, end))

    @cached_property
    def without_bows(self) -> tuple[int, int]:
        """The frames that count. A brief, unnamed gesture before or after a drill's repetitions is not part of it."""
        return self._with_named(*between_bows(self.poses, self.cycles)) if self.is_drill else (0, len(self.take))

    @property
    def is_drill(self) -> bool:
        """Whether it repeats one movement, at the dancer's own pace."""
        return len(self.cycles) > 1 and not self.keeps_time

    def rests_in(self, poses: Poses) -> np.ndarray:
        """Mark the frames of a take in which the dancer stands at ease, if this is a drill."""
        if not self.is_drill:
            return np.zeros(len(poses), bool)
        return find_rests(poses, self.poses.of_parts(self.parts), self.cycles)

    @cached_property
    def rests(self) -> np.ndarray:
        """(frames,): true in its own rests, which nobody need copy."""
        return self.rests_in(self.poses)

    @cached_property
    def required_frames(self) -> tuple[int, int]:
        """The frames that must be danced. A little that is unnamed, beside its repetitions, is only part of one."""
        (first, _), (_, last), count = self.cycles[0], self.cycles[-1], len(self.take)
        brief, (after_bow, before_bow) = np.diff(self.cycles).mean(), self.without_bows
        first, last = first if first < brief else after_bow, last if count - last < brief else before_bow
        return self._with_named(first, last)

    def _with_named(self, first: int, last: int) -> tuple[int, int]:
        """Widen some frames to either end of the standard, where a scored phrase covers most of what lies there."""
        named = self._frames_of(phrase for phrase in self.phrases if phrase.scored)
        before, after = (2 * each.sum() > len(each) for each in (named[:first], named[last + 1 :]))
        return 0 if before else first, len(self.take) if after else last

    def _frames_of(self, phrases: Iterable[Phrase]) -> np.ndarray:
        marked = np.zeros(len(self.take), bool)
        for phrase in phrases:
            marked[round(phrase.start * RATE) : round(phrase.end * RATE) + 1] = True
        return marked

    @cached_property
    def holds(self) -> list[tuple[int, int]]:
        """The frames of each pose that it holds."""
        return find_holds(self.poses.of_parts(self.parts))

    @cached_property
    def mirror_image(self) -> "Template":
        """The same standard, danced with the other side."""
        unjudged = tuple(place._replace(part=other_side(place.part)) for place in self.unjudged)
        parts, spread = tuple(map(other_side, self.parts)), self.spread[:, MIRRORED_SEGMENTS]
        take, *partners = (each.mirrored() for each in (self.take, *self.partners))
        return replace(self, take=take, partners=tuple(partners), spread=spread, parts=parts, unjudged=unjudged)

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
        return replace(self, phrases=_named(Phrase(starts[at], at, end) for at, end in zip(times, ends, strict=False)))

    def pack(self) -> bytes:
        """Return the bytes of a .standard file."""
        keys = ("name", "tempo_tolerance", "parts", "strictness", "action", "origin", "take_count", "sides", "leniency")
        facts = {key: getattr(self, key) for key in (*keys, "matches_grades", "roles", "prop")}
        facts["sources"] = [[each.take, each.dancer, each.key, each.take_id] for each in self.sources]
        facts["phrases"] = [[each.name, each.start, each.end] for each in self.phrases]
        facts["unscored"] = [index for index, each in enumerate(self.phrases) if not each.scored]
        facts["unjudged"] = [[each.part, each.start, each.end] for each in self.unjudged]
        facts["beat"] = _beat_record(self.beat)
        facts["heard"] = self.heard and {"beat": _beat_record(self.heard.beat)}
        arrays = {"take": np.frombuffer(self.take.pack(), np.uint8)}
        arrays |= {f"partner_{at}": np.frombuffer(each.pack(), np.uint8) for at, each in enumerate(self.partners)}
        if self.music:
            facts["music"] = {key: getattr(self.music, key) for key in ("file_name", "start", "from_video")}
            arrays["music"] = np.frombuffer(self.music.content, np.uint8)
        return _ARCHIVE.pack(facts, arrays | {"spread": self.spread, "lag_tolerance": self.lag_tolerance})

    @staticmethod
    def unpack(source: Path | bytes) -> "Template":
        """Read a .standard file, or its bytes."""
        template = _ARCHIVE.load(source, _build)
        if isinstance(source, Path) and (footage := template.take.footage):
            return replace(template, take=replace(template.take, footage=footage.as_named_in(source)))
        return template


def _beat_record(beat: Beat | None) -> Facts | None:
    return {"tempo": beat.tempo, "first": beat.first} if beat else None


def _beat_from(record: Facts | None) -> Beat | None:
    return Beat(record["tempo"], record["first"]) if record else None


def _build(facts: Facts, arrays: Arrays, version: int) -> Template:
    take, music, heard = Take.unpack(arrays["take"].tobytes()), facts.get("music"), facts.get("heard")
    if music:
        music = Music(music["file_name"], arrays["music"].tobytes(), music["start"], bool(music.get("from_video")))
    if version == 1:
        facts |= {"take_count": _version_1_count(take, facts), "sides": "either", "leniency": 0, "unjudged": []}
        arrays["spread"] = _version_1_spread(arrays["tolerance"], facts["take_count"])
    roles = tuple(map(str, facts.get("roles", ())))
    return Template(
        name=str(facts["name"]),
        take=take,
        spread=arrays["spread"],
        take_count=int(facts["take_count"]),
        lag_tolerance=arrays["lag_tolerance"],
        sides=facts["sides"],
        leniency=float(facts["leniency"]),
        matches_grades=bool(facts.get("matches_grades")),
        unjudged=tuple(Place(part, float(start), float(end)) for part, start, end in facts["unjudged"]),
        tempo_tolerance=facts["tempo_tolerance"],
        sources=tuple(SourceTake(*map(str, [each] if isinstance(each, str) else each)) for each in facts["sources"]),
        phrases=_named(
            Phrase(str(name), float(start), float(end), index not in facts.get("unscored", ()))
            for index, (name, start, end) in enumerate(facts["phrases"])
        ),
        parts=tuple(facts["parts"]),
        strictness=facts["strictness"],
        action=str(facts["action"]),
        origin=float(facts["origin"]),
        beat=_beat_from(facts["beat"]),
        music=music or None,
        heard=Heard(_beat_from(heard["beat"])) if heard else None,
        roles=roles,
        partners=tuple(Take.unpack(arrays[f"partner_{at}"].tobytes()) for at in range(len(roles) - 1)),
        prop=str(facts.get("prop", "")),
    )


def _version_1_count(take: Take, facts: Facts) -> int:
    """Count the takes. A shared standard lists none, but its average is labelled with their number."""
    counts = {f"average of {count}": count for count in range(2, 201)}
    return len(facts["sources"]) or counts.get(take.layout, 1)


def _version_1_spread(tolerance: np.ndarray, count: int) -> np.ndarray:
    """Undo the floors and the widening with which version 1 made tolerances from the spread."""
    widened = np.maximum(tolerance**2 - _VERSION_1_FLOORS**2 * (1 + 0.5 / count), 0)
    return np.minimum(np.sqrt(widened / (2.2 * (count + 1) / count)), MOST_SPREAD)
