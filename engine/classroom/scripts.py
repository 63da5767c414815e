"""The kinds of teaching video, each as a list of shots."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..compare.poses import RATE
from ..compare.template import Template
from ..errors import Refusal
from ..film.shots import Pane, Shot, Sound
from ..film.source import without_footage
from ..messages import Message, comma_list
from .feedback_script import FeedbackScript
from .pacing import seconds_at, steady_seconds
from .performers import Performer, is_mirrored, phrase_names, standard_pane

SLOW = 0.5


def script(kind: str, dancers: Sequence[Performer], template: Template | None, fps: float) -> list[Shot]:
    """List the shots of one of `KINDS`."""
    if kind == "demonstration" and template:
        return _demonstration(template, fps)
    if kind.startswith("feedback"):
        if len(dancers) != 1 or not dancers[0].comparison or not template:
            raise Refusal("A feedback video is of one take and its standard. Choose one take, and compare it.")
        return FeedbackScript(
            dancers[0], dancers[0].comparison, template, fps, overlaid=kind == "feedback-over"
        ).shots()
    if kind == "progress" and len(dancers) != 2:
        raise Refusal("A progress video is of two takes, the first and the latest. Choose a dancer who has both.")
    shot = _side_by_side(dancers, template, fps)
    return [replace(shot, caption=Message("First take and latest take")) if kind == "progress" else shot]


def _demonstration(template: Template, fps: float) -> list[Shot]:
    figure = without_footage(template)
    views = [
        (Message("As it was filmed" if template.take.footage else "From the front"), template, 0, 1.0),
        (Message("From the side"), figure, 90, 1.0),
        (Message("From behind"), figure, 180, 1.0),
        (Message("At half speed"), template, 0, SLOW),
    ]
    shots = []
    for title, shown, view, speed in views:
        moments = steady_seconds(0, template.take.seconds, speed / fps)
        panes, sounds = [standard_pane(shown, moments, False, view)], [Sound(0, len(moments) / fps, 0)]
        running = phrase_names(template, moments, counts=True)
        shots.append(Shot(panes, caption=title, running=running, sounds=sounds if speed == 1 else []))
    return shots


def _side_by_side(dancers: Sequence[Performer], template: Template | None, fps: float) -> Shot:
    """Show everyone on the standard's time. Partners keep their places to each other."""
    own_time = [each.take.seconds for each in dancers if not (template and each.comparison)]
    moments = steady_seconds(0, max([*own_time, template.take.seconds if template else 0]), 1 / fps)
    groups: dict[str, list[Pane]] = {}
    for index, dancer in enumerate(dancers):
        times, view = np.minimum(moments, dancer.take.seconds), 0.0
        if template and (comparison := dancer.comparison):
            times = seconds_at(comparison.aligned_times, RATE, moments)
            view = np.degrees(comparison.facing) if comparison.same_movement else 0.0
        groups.setdefault(dancer.group or f"#{index}", []).append(dancer.pane(times, view))
    panes = [group[0] if len(group) == 1 else _together(group) for group in groups.values()]
    scale = next(filter(None, (each.scale for each in dancers)), None)
    if not template:
        return Shot(panes, scale=scale)
    mirrored = all(each.comparison and is_mirrored(each.comparison, template) for each in dancers)
    panes.insert(0, standard_pane(template, moments, mirrored))
    running, sounds = phrase_names(template, moments), [Sound(0, len(moments) / fps, 0)]
    return Shot(panes, Message("In step with the standard"), scale=scale, running=running, sounds=sounds)


def _together(panes: Sequence[Pane]) -> Pane:
    results = [each.result for each in panes if each.result]
    return Pane([each.roles[0] for each in panes], comma_list(each.name for each in panes), comma_list(results))
