"""The kinds of teaching video, each as a list of shots."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..compare.poses import RATE
from ..compare.result import Comparison, Correction
from ..compare.template import Template
from ..errors import Refusal
from ..film.labels import result_words, standard_words
from ..film.shots import Pane, Role, Shot, Sound
from ..film.source import without_footage
from ..messages import Message, comma_list
from ..motion.segments import segment_confidence
from ..motion.take import Take
from ..network.assessment import Assessment
from ..reports import palette
from .key_frames import corrected_parts
from .pacing import Replay, danced_span, in_step, music_under, replay_of, seconds_at, steady_seconds

SLOW = 0.5
_SCALES = {"DEVIATION": palette.DEVIATION, "ATTENTION": palette.ATTENTION, "CONFIDENCE": palette.CONFIDENCE}


@dataclass(frozen=True, eq=False)
class Performer:
    """A dancer in a video, with their results and the colouring that they are shown in."""

    label: str
    take: Take
    comparison: Comparison | None = None
    assessment: Assessment | None = None
    group: str = ""
    colouring: str = "DEVIATION"

    @property
    def values(self) -> np.ndarray | None:
        """(frames, segments) on the colouring's scale, or None if there is no such result."""
        confidence = segment_confidence(self.take)
        found = {
            "DEVIATION": self.comparison.excess if self.comparison else None,
            "ATTENTION": self.assessment.attention if self.assessment else None,
            "CONFIDENCE": confidence,
        }
        values = found[self.colouring]
        return None if values is None else np.where(confidence > 0, values, np.nan)

    @property
    def scale(self) -> palette.Scale | None:
        """The legend of its colours, if it has any."""
        return None if self.values is None else _SCALES[self.colouring]

    def pane(self, times: np.ndarray, view: float = 0.0) -> Pane:
        """Show some seconds of the take."""
        comparison = self.comparison.summary() if self.comparison else None
        assessment = vars(self.assessment) if self.assessment else None
        text, remarks = result_words(comparison, assessment, self.colouring, self.take.bodies)
        return Pane([Role(self.take, times, self.values)], self.label, comma_list([text, *remarks]), view)


def script(kind: str, dancers: Sequence[Performer], template: Template | None, fps: float) -> list[Shot]:
    """List the shots of one of `KINDS`."""
    if kind == "demonstration" and template:
        return _demonstration(template, fps)
    if kind.startswith("feedback"):
        if len(dancers) != 1 or not dancers[0].comparison or not template:
            raise Refusal("A feedback video is of one take and its standard. Choose one take, and compare it.")
        return Feedback(dancers[0], dancers[0].comparison, template, fps, overlaid=kind == "feedback-over").shots()
    if kind == "progress" and len(dancers) != 2:
        raise Refusal("A progress video is of two takes, the first and the latest. Choose a dancer who has both.")
    shot = _side_by_side(dancers, template, fps)
    return [replace(shot, caption=Message("First take and latest take")) if kind == "progress" else shot]


def _camera_view(take: Take) -> float:
    """Return the degrees round from a take's front at which its footage was filmed."""
    if not take.footage or take.viewpoint is None:
        return 0.0
    x, y, _ = take.viewpoint - np.nanmedian(take.positions.reshape(-1, 3), axis=0)
    return float(np.degrees(np.arctan2(x, -y)))


def _standard_pane(template: Template, moments: np.ndarray, mirrored: bool, view: float = 0.0, turn: float = 0) -> Pane:
    words = [standard_words(template.is_synthetic), *([Message("mirrored")] if mirrored else [])]
    take = template.take.mirrored() if mirrored else template.take
    return Pane([Role(take, np.minimum(moments, take.seconds), turn=turn)], template.name, comma_list(words), view)


def _phrases(template: Template, moments: np.ndarray, counts: bool = False) -> list[str]:
    """Name the phrase at each moment, with the count beside it if that is wanted."""
    names = [template.phrase_at(moment) for moment in moments.tolist()]
    if counts and template.beat:
        beats = np.floor((moments - template.beat.first) * template.beat.tempo / 60 + 1e-6).astype(int)
        names = [
            f"{name}   {beat % 8 + 1}".strip() if beat >= 0 else name for name, beat in zip(names, beats, strict=True)
        ]
    return names if any(names) else []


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
        panes, sounds = [_standard_pane(shown, moments, False, view)], [Sound(0, len(moments) / fps, 0)]
        running = _phrases(template, moments, counts=True)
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
    mirrored = all(each.comparison and _is_mirrored(each.comparison, template) for each in dancers)
    panes.insert(0, _standard_pane(template, moments, mirrored))
    running, sounds = _phrases(template, moments), [Sound(0, len(moments) / fps, 0)]
    return Shot(panes, Message("In step with the standard"), scale=scale, running=running, sounds=sounds)


def _together(panes: Sequence[Pane]) -> Pane:
    results = [each.result for each in panes if each.result]
    return Pane([each.roles[0] for each in panes], comma_list(each.name for each in panes), comma_list(results))


def _is_mirrored(comparison: Comparison, template: Template) -> bool:
    """Say whether to show the standard's mirror image. Where sides are fixed, the dancer has to see the right one."""
    return comparison.mirrored and template.sides == "either"


@dataclass(frozen=True, eq=False)
class Feedback:
    """The shots that show one dancer how they differ from the standard."""

    dancer: Performer
    comparison: Comparison
    template: Template
    fps: float
    overlaid: bool = False
    """The standard is a ghost over the dancer, instead of beside them."""

    def shots(self) -> list[Shot]:
        """List the whole dance at true speed, and then each correction."""
        take, comparison = self.dancer.take, self.comparison
        start, end = danced_span(take, comparison)
        times = steady_seconds(start, end, 1 / self.fps)
        corrections = [each for each in comparison.corrections if each.kind != "other_movement"]
        if not comparison.same_movement:
            panes, (correction,) = self._panes(times, times, False), comparison.corrections
            return [Shot(panes, caption=correction.cue, detail=correction.text)]
        moments, scale = in_step(take, comparison, times), self.dancer.scale
        verdict = (
            Message("{count} things to work on", count=len(corrections))
            if corrections
            else Message("Nothing to correct")
        )
        if len(corrections) == 1:
            verdict = Message("One thing to work on")
        if comparison.score is None:
            verdict = Message("Too poorly tracked to score")
        panes = self._panes(times, moments, _is_mirrored(comparison, self.template))
        title, sounds = Message("The standard keeps in step with you"), music_under(take, comparison, start, end)
        shots = [Shot(panes, title, verdict, scale=scale, running=_phrases(self.template, moments), sounds=sounds)]
        for number, correction in enumerate(corrections, 1):
            replay = replay_of(take, self.template, comparison, correction, self.fps)
            words = "Correction {number} of {total}" if replay.speed == 1 else "Correction {number} of {total}, slowly"
            title = Message(words, number=number, total=len(corrections))
            shots.append(Shot(self.replay_panes(correction, replay), title, correction.cue, correction.text, scale))
        return shots

    def replay_panes(self, correction: Correction, replay: Replay) -> list[Pane]:
        """Show a correction's replay, with its part ringed in the dancer and in the standard."""
        is_wrong_side = (correction.kind, correction.direction) == ("side", "")
        mirrored, parts = self.comparison.mirrored and not is_wrong_side, corrected_parts(correction)
        panes = self._panes(replay.times, replay.moments, mirrored, correction.view if parts else None)
        return [replace(pane, ringed=parts, ring_shown=replay.seen) for pane in panes]

    def _panes(self, times: np.ndarray, moments: np.ndarray, mirrored: bool, view: float | None = None) -> list[Pane]:
        """Show both from one side: that of a camera that filmed either, unless a figure has a better `view`."""
        take, template = self.dancer.take, self.template
        facing = self.comparison.facing if self.comparison.same_movement else 0.0
        if take.footage:
            view = _camera_view(take)
        elif view is None:
            view = np.degrees(facing) + _camera_view(template.take) * (-1 if mirrored else 1)
        else:
            template = without_footage(template)
        standard, dancer = _standard_pane(template, moments, mirrored, view, facing), self.dancer.pane(times, view)
        return [replace(dancer, ghost=standard.roles[0])] if self.overlaid else [standard, dancer]
