"""Everything that tracking found in a video, and the file beside the video in which it is kept."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import Refusal
from ..storage import Archive, Arrays, Facts
from .keypoints import Keypoints

TRACKER_VERSION = 0
"""Raise it when tracking gives other results, and every video is tracked again."""
KEPT_SUFFIX = ".tracked"
_ARCHIVE = Archive("tracked video", 1)


@dataclass(frozen=True, eq=False)
class Tracked:
    """Everybody in one video."""

    times: np.ndarray
    """(frames,) evenly spaced seconds from the video's first picture."""
    size: tuple[int, int]
    """The upright picture's width and height."""
    people: list[Keypoints]
    """The main performer first."""
    boxes: np.ndarray
    """(frames, boxes, 4): left, top, right and bottom. First each of `people`, then whatever else might be somebody."""


def kept_file(video: Path) -> Path:
    """Name the file in which a video's tracking is kept. It identifies people, so copy and erase it with the video."""
    return video.with_name(video.name + KEPT_SUFFIX)


def keep(tracked: Tracked, video: Path, digest: str) -> None:
    """Save a result beside its video, unless that folder cannot be written."""
    arrays = {"times": tracked.times, "boxes": tracked.boxes}
    arrays |= {key: np.array([getattr(p, key) for p in tracked.people]) for key in ("points", "world", "visibility")}
    with suppress(OSError):
        _ARCHIVE.save(kept_file(video), {"digest": digest, "tracker": TRACKER_VERSION, "size": tracked.size}, arrays)


def load_kept(video: Path, digest: str) -> Tracked | None:
    """Return what was kept, if this tracker made it from these contents."""

    def build(facts: Facts, arrays: Arrays, version: int) -> Tracked | None:
        if (facts["digest"], facts["tracker"]) != (digest, TRACKER_VERSION):
            return None
        times, size = arrays["times"], (int(facts["size"][0]), int(facts["size"][1]))
        each = zip(arrays["points"], arrays["world"], arrays["visibility"], strict=True)
        return Tracked(times, size, [Keypoints(times, p, w, v, size) for p, w, v in each], arrays["boxes"])

    with suppress(Refusal, OSError):
        return _ARCHIVE.load(kept_file(video), build)
    return None
