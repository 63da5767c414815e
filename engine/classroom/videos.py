"""What goes into a video, and the record of those already made. Rendering them is the add-on's work."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Any

from ..compare.result import Comparison
from ..motion.take import Take
from ..network.assessment import Assessment
from ..storage import InFolder, JsonFormat

KINDS = ("demonstration", "feedback", "feedback-over", "side-by-side", "progress")
SHAPES = ("landscape", "portrait", "square")
QUALITIES = {"draft": (854, 480), "final": (1280, 720), "large": (1920, 1080)}
MAX_VIDEO_SECONDS = 20 * 60
_FORMAT = JsonFormat("list of videos", 1, "Delete it, or choose another folder.")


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

    @staticmethod
    def of(
        label: str, take: Take, comparison: Comparison | None, assessment: Assessment | None = None, group: str = ""
    ) -> "CastMember":
        """Pack a take and its results."""
        packed = [each.pack() if each else None for each in (comparison, assessment)]
        return CastMember(label, take.pack(), packed[0], packed[1], group)


@dataclass(frozen=True)
class Cast:
    """All that a second Blender puts on stage: a packed standard, the dancers, and changes to the default `Staging`."""

    standard: bytes | None
    dancers: list[CastMember]
    staging: dict[str, str | float | bool] = field(default_factory=dict)


@dataclass(frozen=True)
class Video:
    """A video to render, with its file's name and one of `KINDS`."""

    name: str
    kind: str
    cast: Cast
    shows: list[str]
    """The names of its dancers, and of their recordings' files."""

    def fingerprint(self, size: tuple[int, int], language: str) -> str:
        """Hash all that decides how it looks."""
        contents = astuple(self.cast), self.kind, size, language
        text = json.dumps(contents, default=lambda packed: hashlib.sha256(packed).hexdigest(), sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()


@dataclass(frozen=True)
class VideoLog:
    """What each video in a folder was made from and who is in it: for resuming a class, and for deleting a dancer."""

    folder: Path

    _path = InFolder("videos.json")

    def entries(self) -> dict[str, Any]:
        """Read the entries of the videos that still exist."""
        videos = _FORMAT.load(self._path, lambda facts, version: dict(facts["videos"])) if self._path.exists() else {}
        return {name: entry for name, entry in videos.items() if self.folder / name in self.folder.iterdir()}

    def is_done(self, name: str, made_from: str) -> bool:
        """Say whether the video exists, and has this fingerprint."""
        return bool(self.entries().get(name, {}).get("made_from") == made_from)

    def showing(self, names: set[str]) -> list[Path]:
        """List the videos that show any of these dancers or recordings."""
        return [self.folder / name for name, entry in self.entries().items() if names & set(entry["shows"])]

    def add(self, name: str, made_from: str, shows: Sequence[str]) -> None:
        """Record that a video was made, with its fingerprint and whom it shows."""
        self._write(self.entries() | {name: {"made_from": made_from, "shows": list(shows)}})

    def forget_deleted(self) -> None:
        """Drop the entries, and so the names, of videos that have been deleted."""
        if self._path.exists():
            self._write(self.entries())

    def _write(self, videos: dict[str, Any]) -> None:
        _FORMAT.save(self._path, {"videos": videos})
