"""How much room a prop needs, and from which side it is best seen."""

from itertools import product

import numpy as np

from ..motion import quaternions as q
from .holders import facing
from .paths import POLE_REACH, PropPath

_BOXES: dict[str, dict[str, list[tuple[float, ...]]]] = {
    "pole": {"grip": [(0,), (0,), (-0.5, POLE_REACH)]},
    "lion": {"head": [(-0.4, 0.4), (-0.4, 0.3), (0, 0.65)], "body": [(-0.3, 0.3), (0.25,), (0,)]},
    "dragon": {"head": [(-0.4, 0.4), (-0.95, 0.5), (0, 0.8)], "body": [(0,), (0, 1.3), (0.2,)]},
}
"""The x, y and z of the corners of a box that about holds each part."""
_HEADINGS = {"lion": np.radians(-52), "dragon": np.radians(-72)}
"""Toward the audience's left, so that both the face and the whole length show."""


def reach_of(prop: str, path: PropPath) -> np.ndarray:
    """Return (frames, points, 3) that bound a prop. Of a body, only the end reaches beyond its holders."""
    points = []
    for track, box in _BOXES[prop].items():
        places, rotations = (each[:, -1 if track == "body" else 0 :, None] for each in path.tracks[track])
        points.append((places + q.rotate(rotations, np.array([*product(*box)]))).reshape(len(places), -1, 3))
    return np.concatenate(points, axis=1) * path.size


def best_turn(prop: str, dancers: np.ndarray) -> float:
    """Return the radians to turn a file by, about Z. Seen head on, as a soloist is, its dancers hide each other."""
    if prop not in _HEADINGS or dancers.shape[1] == 1:
        return 0.0
    return _turn_to(_HEADINGS[prop], (dancers[:, 0, 0] - dancers[:, -1, 0] + 0.1 * facing(dancers[:, 0])).mean(axis=0))


def file_turn(places: np.ndarray) -> float:
    """Return the like for people with no prop, from their usual (people, 3) places. It is 0 unless they are in file."""
    width, depth, _ = np.ptp(places, axis=0)
    front, back = places[places[:, 1].argmin()], places[places[:, 1].argmax()]
    return _turn_to(_HEADINGS["dragon"], front - back) if len(places) > 2 and depth > 2 * max(width, 1) else 0.0


def _turn_to(heading: float, direction: np.ndarray) -> float:
    return float(heading - np.arctan2(direction[0], -direction[1]))
