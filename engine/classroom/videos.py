"""What goes into a video, and the record of those already made."""

import hashlib
import json
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path
from typing import Any

from ..compare.result import Comparison
from ..ledger import Entry, Ledger, Origin
from ..motion.take import Take
from ..network.assessment import Assessment
from ..storage import Facts, InFolder, JsonFormat
from ..studio.review.remarks import Review

KINDS = ("demonstration", "feedback", "feedback-over", "side-by-side", "progress")
SHAPES = ("landscape", "portrait", "square")
QUALITIES = {"draft": (854, 480), "final": (1280, 720), "large": (1920, 1080)}
MAX_VIDEO_SECONDS = 20 * 60
_FORMAT = JsonFormat("list of videos", 2, "Delete it, or choose another folder.")
"""An entry from version 1 has `shows`, the names of its dancers and recordings. Later ones are in the ledger."""


def usual_frame_rate(fps: float) -> int:
    """Return the usual frame rate of video that suits a take's."""
    return next((rate for rate in (24, 25, 30, 50, 60) if abs(fps / rate - 1) < 0.02), 60 if fps > 55 else 30)


def frame_size(shape: str, quality: str) -> tuple[int, int]:
    """Return a picture's width and height in pixels."""
    long, short = QUALITIES[quality]
    return {"landscape": (long, short), "portrait": (short, long), "square": (short, short)}[shape]


@dataclass(frozen=True)
class CastMember:
    """A dancer to put on stage. The take and results are packed, because Blender only passes them on."""

    label: str
    take: bytes
    comparison: bytes | None = None
    assessment: bytes | None = None
    group: str = ""
    """Shared by partners, who keep their places to each other."""
    review: Facts | None = None
    grade: str = ""
    note: str = ""
    """These three are the teacher's."""

    @staticmethod
    def of(
        label: str, take: Take, comparison: Comparison | None, assessment: Assessment | None = None, group: str = ""
    ) -> "CastMember":
        """Pack a take and its results."""
        packed = [each.pack() if each else None for each in (comparison, assessment)]
        return CastMember(label, take.pack(), packed[0], packed[1], group)

    def with_teachers_words(self, review: Review, grade: str, note: str) -> "CastMember":
        """Add what the teacher has said about the take."""
        return replace(self, review=review.to_json(), grade=grade, note=note)


@dataclass(frozen=True)
class Cast:
    """All that a video or a scene shows: a packed standard, the dancers, and changes to the default `Staging`."""

    standard: bytes | None
    dancers: list[CastMember]
    staging: dict[str, str | float | bool] = field(default_factory=dict)
    marking: Facts | None = None
    """How scores are shown, where that is not the usual way."""
    team: bytes | None = None
    """Where the dancers are one team, its packed result."""


@dataclass(frozen=True)
class Video:
    """A video to render, with its file's name and one of `KINDS`."""

    name: str
    kind: str
    cast: Cast
    origin: Origin
    language: str = ""
    """The student's, where it is not the teacher's."""

    def fingerprint(self, size: tuple[int, int], language: str) -> str:
        """Hash all that decides how it looks."""
        contents = astuple(self.cast), self.kind, size, self.language or language
        text = json.dumps(contents, default=lambda packed: hashlib.sha256(packed).hexdigest(), sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()


@dataclass(frozen=True)
class VideoLog:
    """What each video in a folder was made from, for resuming a class."""

    folder: Path

    path = InFolder("videos.json")

    def entries(self) -> dict[str, Any]:
        """Read the entries of the videos that still exist."""
        if not self.path.exists():
            return {}
        videos = _FORMAT.load(self.path, lambda facts, version: {name: dict(e) for name, e in facts["videos"].items()})
        present = {path.name for path in self.folder.iterdir()}
        return {name: entry for name, entry in videos.items() if name in present}

    def is_done(self, name: str, made_from: str) -> bool:
        """Say whether the video exists, and has this fingerprint."""
        return bool(self.entries().get(name, {}).get("made_from") == made_from)

    def add(self, name: str, made_from: str, origin: Origin) -> None:
        """Record that a video was made, with its fingerprint and whom it shows."""
        Ledger(self.folder).add([Entry.of(name, "videos", self.folder / name, origin)])
        self._write(self.entries() | {name: {"made_from": made_from}})

    def forget_deleted(self) -> None:
        """Drop the entries, and so the names, of videos that have been deleted."""
        if self.path.exists():
            self._write(self.entries())

    def _write(self, videos: dict[str, Any]) -> None:
        _FORMAT.save(self.path, {"videos": videos})
