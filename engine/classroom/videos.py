"""What goes into a video, and the record of those already made. Rendering them is the add-on's work."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..storage import JsonFormat

KINDS = ("demonstration", "feedback", "feedback-over", "side-by-side", "progress")
SHAPES = ("landscape", "portrait", "square")
QUALITIES = {"draft": (854, 480), "final": (1280, 720), "large": (1920, 1080)}
LONGEST_SECONDS = 20 * 60
_FORMAT = JsonFormat("list of videos", 1, "Delete it, or choose another folder.")


def frame_size(shape: str, quality: str) -> tuple[int, int]:
    long, short = QUALITIES[quality]
    return {"landscape": (long, short), "portrait": (short, long), "square": (short, short)}[shape]


def fingerprint(*contents: Any) -> str:
    """Of JSON values and bytes."""
    text = json.dumps(contents, default=lambda content: hashlib.sha256(content).hexdigest(), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


@dataclass(frozen=True)
class VideoLog:
    """What each video in a folder was made from and who is in it: for resuming a class, and for deleting a dancer."""

    folder: Path

    @property
    def _path(self) -> Path:
        return self.folder / "videos.json"

    def entries(self) -> dict[str, Any]:
        videos = _FORMAT.load(self._path, lambda facts, version: dict(facts["videos"])) if self._path.exists() else {}
        return {name: entry for name, entry in videos.items() if self.folder / name in self.folder.iterdir()}

    def is_done(self, name: str, made_from: str) -> bool:
        return bool(self.entries().get(name, {}).get("made_from") == made_from)

    def showing(self, names: set[str]) -> list[Path]:
        return [self.folder / name for name, entry in self.entries().items() if names & set(entry["shows"])]

    def note(self, name: str, made_from: str, shows: Sequence[str]) -> None:
        """`shows` are the names of its dancers, and of their recordings' files."""
        self._write(self.entries() | {name: {"made_from": made_from, "shows": list(shows)}})

    def forget_deleted(self) -> None:
        if self._path.exists():
            self._write(self.entries())

    def _write(self, videos: dict[str, Any]) -> None:
        _FORMAT.save(self._path, {"videos": videos})
