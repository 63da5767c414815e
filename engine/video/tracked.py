"""Everything that tracking found in a video, and the file beside the video in which it is kept."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..errors import Refusal
from ..storage import Archive, Arrays, Facts
from .blazepose import LANDMARKS
from .keypoints import Keypoints

TRACKER_VERSION = 1
"""Raise it when tracking gives other results, and every video is tracked again."""
KEPT_SUFFIX = ".tracked"
MOST_PERSON_FRAMES = 330_000
"""Three people for an hour, or 36 for five minutes. Those who rank after that get a box and no take."""
_ARCHIVE = Archive("tracked video", 1)
_COUNTS = ("cuts", "reflections", "left_out")


@dataclass(frozen=True, eq=False)
class Tracked:
    """Everybody in one part of a video."""

    span: tuple[float, float]
    """The seconds that were asked for. The whole video is from 0 to infinity."""
    times: np.ndarray
    """(frames,) evenly spaced seconds from the video's first picture."""
    size: tuple[int, int]
    """The upright picture's width and height."""
    people: list[Keypoints]
    """The main performer first."""
    boxes: np.ndarray
    """(frames, boxes, 4): left, top, right and bottom. First each of `people`, then whatever else might be somebody."""
    damaged: bool = False
    cuts: int = 0
    reflections: int = 0
    left_out: int = 0
    """How many more people there were than `MOST_PERSON_FRAMES` allows."""

    def between(self, start: float, end: float) -> "Tracked":
        """Return the frames from `start` to `end` seconds. People keep their numbers, even if they are absent."""
        kept = slice(*np.searchsorted(self.times, [start, end]))
        times = self.times[kept]
        people = [Keypoints(times, p.points[kept], p.world[kept], p.visibility[kept], p.size) for p in self.people]
        return replace(self, times=times, people=people, boxes=self.boxes[kept])


def kept_file(video: Path) -> Path:
    """Name the file in which a video's tracking is kept. It identifies people, so copy and erase it with the video."""
    return video.with_name(video.name + KEPT_SUFFIX)


def keep(parts: list[Tracked], video: Path, digest: str) -> None:
    """Save the parts of a video that have been tracked beside it, unless that folder cannot be written."""
    described, arrays = [], Arrays()
    for number, part in enumerate(parts):
        start, end = part.span
        facts = {"start": start, "end": None if end == math.inf else end, "size": part.size, "damaged": part.damaged}
        described.append(facts | {key: getattr(part, key) for key in _COUNTS})
        seen = np.array([np.isfinite(each.points[:, 0, 0]) for each in part.people], bool)
        arrays |= {f"{number}_times": part.times, f"{number}_boxes": part.boxes, f"{number}_seen": seen}
        for index, (each, frames) in enumerate(zip(part.people, seen, strict=True)):
            arrays[f"{number}_person_{index}"] = np.dstack([each.points, each.world, each.visibility])[frames]
    with suppress(OSError):
        _ARCHIVE.save(kept_file(video), {"digest": digest, "tracker": TRACKER_VERSION, "parts": described}, arrays)


def load_kept(video: Path, digest: str) -> list[Tracked]:
    """Return the parts that this tracker kept for these contents, the oldest first. A damaged file holds none."""
    with suppress(Refusal, OSError):
        made_from, tracker, parts = read_kept(kept_file(video))
        return parts if (made_from, tracker) == (digest, TRACKER_VERSION) else []
    return []


def read_kept(path: Path) -> tuple[str, int, list[Tracked]]:
    """Open a kept file, and return its video's digest, its tracker's version, and its parts."""

    def build(facts: Facts, arrays: Arrays, version: int) -> tuple[str, int, list[Tracked]]:
        parts = [_build_part(part, arrays, number) for number, part in enumerate(facts["parts"])]
        return facts["digest"], facts["tracker"], parts

    return _ARCHIVE.load(path, build)


def _build_part(facts: Facts, arrays: Arrays, number: int) -> Tracked:
    times, boxes, seen = (arrays[f"{number}_{name}"] for name in ("times", "boxes", "seen"))
    if times.dtype != float or times.ndim != 1 or not (np.diff(times, prepend=-1) > 1e-3).all():
        raise ValueError("The times do not go forward.")
    fitting = boxes.shape == (len(times), boxes.shape[1], 4) and boxes.shape[1] >= len(seen)
    if not (fitting and boxes.dtype.kind == "f" and seen.dtype == bool and seen.size <= MOST_PERSON_FRAMES):
        raise ValueError("The arrays do not fit each other.")
    (width, height), people = map(int, facts["size"]), []
    for index, frames in enumerate(seen):
        values = np.full((len(times), LANDMARKS, 6), np.nan, np.float32)
        values[frames] = arrays[f"{number}_person_{index}"]
        visibility = np.nan_to_num(values[..., 5])
        people.append(Keypoints(times, values[..., :2], values[..., 2:5], visibility, (width, height)))
    if f"{number}_person_{len(people)}" in arrays or (people and not len(times)):
        raise ValueError("Somebody is missing.")
    span = float(facts["start"]), math.inf if facts["end"] is None else float(facts["end"])
    counts = {key: int(facts[key]) for key in _COUNTS}
    return Tracked(span, times, (width, height), people, boxes, bool(facts["damaged"]), **counts)
