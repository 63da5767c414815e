"""The four kinds of teaching video, each as a list of shots of the stage."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...engine.errors import Refusal
from ...engine.messages import Message
from ..scene.figure import Figure, dancers, standard_figure
from ..scene.stage import correction_staging

SLOW = 0.5
_REPLAY_MARGIN, _LONGEST_REPLAY = 0.4, 4.0


@dataclass(frozen=True)
class Shot:
    """One continuous stretch of a video."""

    staging: dict[str, Any]
    """The fields of a `Staging` that differ from the defaults."""
    span: tuple[float, float] | None = None
    """Seconds of the focused take, or else of the longest; None for everything."""


def _demonstration(scene: bpy.types.Scene) -> list[Shot]:
    views = (("From the front", 0, 1), ("From the side", 90, 1), ("From behind", 180, 1), ("At half speed", 0, SLOW))
    return [Shot({"title": title, "view": view, "speed": speed, "counts": True}) for title, view, speed in views]


def _feedback(scene: bpy.types.Scene, layout: str = "GRID") -> list[Shot]:
    figure, *others = dancers(scene)
    if others or not figure.has("comparison"):
        raise Refusal("A feedback video is of one take and its standard. Choose one take, and compare it.")
    verdict = "" if figure.corrections() else Message("Nothing to correct")
    if figure.summary("comparison")["score"] is None:
        verdict = Message("Too poorly tracked to score")
    shots = [Shot({"layout": layout, "delay": _start_delay(figure), "caption": verdict})]
    corrections = [each for each in figure.corrections() if each.kind != "other_movement"]
    for number, correction in enumerate(corrections, 1):
        middle = (correction.start + correction.end) / 2
        half = min(correction.end - middle + _REPLAY_MARGIN, _LONGEST_REPLAY / 2)
        title = Message("Correction {number} of {total}, at half speed", number=number, total=len(corrections))
        staging = correction_staging(figure, correction) | {"speed": SLOW, "title": title}
        shots.append(Shot(staging, (middle - half, middle + half)))
    return shots


def _start_delay(figure: Figure) -> float:
    """Return how many seconds after the recording's start the dancer began."""
    comparison = figure.comparison()
    if not comparison or not comparison.same_movement:
        return 0.0
    first = np.flatnonzero(~np.isnan(comparison.moments))[:30]
    return round(float(np.median(figure.take().times[first] - comparison.moments[first] - comparison.lags[first])), 2)


def _in_step(scene: bpy.types.Scene) -> list[Shot]:
    compared = standard_figure(scene) is not None
    title = Message("In step with the standard") if compared else ""
    return [Shot({"layout": "GRID", "aligned": compared, "title": title})]


def _progress(scene: bpy.types.Scene) -> list[Shot]:
    if len(dancers(scene)) != 2:
        raise Refusal("A progress video is of two takes, the first and the latest. Choose a dancer who has both.")
    return [Shot(_in_step(scene)[0].staging | {"caption": Message("First take and latest take")})]


SCRIPTS: dict[str, Callable[[bpy.types.Scene], list[Shot]]] = {
    "demonstration": _demonstration,
    "feedback": _feedback,
    "feedback-over": lambda scene: _feedback(scene, "GHOST"),
    "side-by-side": _in_step,
    "progress": _progress,
}
"""For each kind of video, the function that lists its shots."""
