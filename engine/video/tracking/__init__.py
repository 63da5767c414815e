"""Finds and follows everybody in a video.

`scanning` makes tracklets, `linking` joins them into people, and `choosing` keeps the real ones.
"""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...progress import Progress, silent
from ..tracked import MOST_PERSON_FRAMES, Tracked
from .choosing import choose_people
from .covering import cover, trail_of
from .hiding import hide_the_hidden
from .linking import link_tracklets, sightings_of
from .resampling import resample_person
from .scanning import scan_video


def track_video(path: Path, start: float = 0.0, end: float = math.inf, progress: Progress = silent) -> Tracked:
    """Track everybody from `start` to `end` seconds."""
    scan = scan_video(path, start, end, progress)
    times = np.arange(math.ceil(start * scan.fps - 1e-6), math.floor(scan.last * scan.fps + 0.4) + 1) / scan.fps
    ranked, reflections = choose_people(link_tracklets(scan.tracklets), scan.last - start, scan.size[0] / scan.zoom)
    chosen = ranked[: max(MOST_PERSON_FRAMES // max(len(times), 1), 1)]
    taken = {tracklet for person in chosen for tracklet in person}
    rest = [trail_of(each.sightings) for each in scan.tracklets if each not in taken]
    boxes = cover([trail_of(sightings_of(person)) for person in chosen], rest, scan.glimpses, times) * scan.zoom
    people = [resample_person(person, times, scan.fps, scan.size) for person in chosen]
    people = [replace(each, points=each.points * scan.zoom) for each in people]
    hide_the_hidden(people)
    counts = {"cuts": len(scan.cuts), "reflections": reflections, "left_out": len(ranked) - len(chosen)}
    return Tracked((start, end), times, scan.size, people, boxes, scan.damaged, **counts)
