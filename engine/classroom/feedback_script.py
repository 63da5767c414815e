"""The shots of a feedback video: what went well, the whole dance, and then all that there is to say."""

import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..compare.result import Comparison
from ..compare.template import Template
from ..compare.words.phrase_names import phrase_words
from ..film.shots import Pane, Shot
from ..film.wrapping import wrap_text
from ..messages import Message
from ..reports.palette import DEVIATION, PLAIN_DEVIATION, Scale
from ..studio.review.feedback import Advice, Feedback, apply_review
from ..studio.review.remarks import LONGEST_WORDS, Pin
from .key_frames import ringed_parts
from .pacing import danced_span, in_step, music_under, replay_at, replay_of, steady_seconds
from .performers import Performer, camera_view, is_mirrored, phrase_names, standard_pane
from .strengths import Strength, best_passage, find_strengths
from .verdict import headline, is_marked, is_poorly_tracked, measured_words, why_set_apart

SHORTEST_POINT = 6.0
"""Seconds for which a correction stays on screen, at the least."""
_LEAD_IN, _RUN_UP, _SHORTEST_STILL, _SHORTEST_OPENING = 1.0, 1.2, 3.5, 4.5
_LETTERS_A_SECOND = 13
_MOST_RECALLED = 3
_UNSEEN = Message("The camera did not see you well enough"), Message("That says nothing about your dancing.")


def reading_seconds(*texts: str) -> float:
    """Estimate how long a student needs to read some words. A Japanese or Chinese character counts as two."""
    letters = sum(1 + (unicodedata.east_asian_width(letter) in "WF") for text in texts for letter in text)
    return 1 + letters / _LETTERS_A_SECOND


@dataclass(frozen=True, eq=False)
class FeedbackScript:
    """Shows one dancer how they differ from the standard, as their teacher would have it said."""

    dancer: Performer
    comparison: Comparison
    template: Template
    fps: float
    overlaid: bool = False
    """The standard is a ghost over the dancer, instead of beside them."""

    @cached_property
    def feedback(self) -> Feedback:
        """What there is to say."""
        dancer, comparison = self.dancer, self.comparison
        return apply_review(dancer.review, comparison.corrections, dancer.take.seconds, comparison.seen)

    @cached_property
    def strengths(self) -> list[Strength]:
        """What went well, the most telling first."""
        return find_strengths(self.dancer.take, self.template, self.comparison, self.feedback.advice)

    @cached_property
    def _is_doubted(self) -> bool:
        """Whether its colours may be the tracker's, and the teacher has vouched for none of them."""
        return is_poorly_tracked(self.comparison) and not any(each.is_found for each in self.feedback.advice)

    @property
    def scale(self) -> Scale | None:
        """The legend of the dancer's colours, if they have any."""
        if self._is_doubted or self.comparison.score is None or not self.comparison.same_movement:
            return None
        return PLAIN_DEVIATION if self.dancer.scale is DEVIATION else self.dancer.scale

    def shots(self) -> list[Shot]:
        """List the whole video."""
        best, advice = self._best(), self.feedback.advice
        shots = [best] if best.caption else []
        shots.append(self._whole_dance())
        shots += [self.advice_shot(each) for each in advice if not _is_about_another_dance(each)]
        shots += map(self.pin_shot, self.feedback.pins)
        still = Shot([pane.at(np.array([best.key_frame])) for pane in best.panes], scale=self.scale)
        for words in wrap_text(self.dancer.note, LONGEST_WORDS, len):
            shots.append(self._held(replace(still, title=Message("From your teacher"), caption=words)))
        if len(advice) > 1:
            cues = enumerate(advice[:_MOST_RECALLED], 1)
            listed = [Message("{number}. {cue}", number=number, cue=each.cue) for number, each in cues]
            shots.append(self._held(replace(still, caption=Message("To practise"), listed=listed)))
        return shots

    def _best(self) -> Shot:
        """Show the best passage under the teacher's praise, or what the comparison finds. It may have no caption."""
        take, comparison, praise = self.dancer.take, self.comparison, self.feedback.praise
        phrase = self.strengths[0].phrase if self.strengths else None
        start, end = best_passage(take, self.template, comparison, self.feedback.advice, phrase)
        said = [*filter(None, [praise]), *(each.words for each in self.strengths)]
        if not said and is_marked(comparison):
            said = [Message("Here you were closest to the standard")]
        caption, detail, *_ = *said, "", ""
        times = steady_seconds(start, end, 1 / self.fps)
        shot = Shot(self._in_step(times), Message("What went well"), caption, scale=self.scale)
        sounds = music_under(take, comparison, start, end) if comparison.same_movement else []
        # Waiting for the second line to be read as well would look as if the video had stuck.
        return replace(self._held(shot, _SHORTEST_OPENING), detail=detail, sounds=sounds, key_frame=len(times) // 2)

    def _whole_dance(self) -> Shot:
        take, comparison, advice = self.dancer.take, self.comparison, self.feedback.advice
        start, end = danced_span(take, comparison)
        times = steady_seconds(start, end, 1 / self.fps)
        panes, sounds = self._in_step(times, self._mark()), music_under(take, comparison, start, end)
        if self._is_doubted:
            return Shot(panes, Message("The whole dance"), *_UNSEEN, sounds=sounds)
        if not comparison.same_movement:
            other = next(filter(_is_about_another_dance, advice), None)
            return Shot(panes, Message("The whole dance"), other.cue if other else "", other.text if other else "")
        verdict = Message("{count} things to work on", count=len(advice))
        if len(advice) < 2:
            verdict = Message("One thing to work on" if advice else "Nothing to correct")
        if comparison.score is None:
            verdict = Message("This recording could not be marked.")
        running = list(map(phrase_words, phrase_names(self.template, in_step(take, comparison, times))))
        title = Message("The standard keeps in step with you")
        return Shot(panes, title, verdict, scale=self.scale, running=running, sounds=sounds)

    def _mark(self) -> str:
        """Word the take's headline. Any other colouring than deviation has a result of its own."""
        dancer = self.dancer
        if dancer.colouring != "DEVIATION":
            return dancer.result
        if dancer.grade:
            return headline(self.comparison, dancer.grade, dancer.marking)
        reason = why_set_apart(self.comparison)
        return reason if reason and is_marked(self.comparison) else dancer.result

    def advice_shot(self, advice: Advice) -> Shot:
        """Replay a correction, with its part ringed in the dancer and in the standard."""
        take, comparison, found = self.dancer.take, self.comparison, advice.is_found and advice.correction
        if found and comparison.same_movement:
            replay = replay_of(take, self.template, comparison, found, self.fps)
        else:
            replay = replay_at(take, comparison, advice.start, advice.end, self.fps)
        is_wrong_side = bool(found and (found.kind, found.direction) == ("side", ""))
        parts, mirrored = ringed_parts(advice), comparison.mirrored and not is_wrong_side
        panes = self._panes(replay.times, replay.moments, mirrored, advice.view if parts else None)
        panes = [replace(pane, ringed=parts, ring_shown=replay.seen) for pane in panes]

        detail = measured_words(advice, self.dancer.marking)
        wanted = max(SHORTEST_POINT, reading_seconds(advice.cue, detail)) - _LEAD_IN
        # It waits while the cue is read, and is played again if it would be over too soon.
        lead, once = round(_LEAD_IN * self.fps), np.arange(len(replay.times))
        frames = np.r_[np.zeros(lead, int), np.tile(once, max(round(wanted * self.fps / len(once)), 1))]
        numbered = [each for each in self.feedback.advice if not _is_about_another_dance(each)] or [advice]
        words = "Correction {number} of {total}" if replay.speed == 1 else "Correction {number} of {total}, slowly"
        title = Message(words, number=numbered.index(advice) + 1 if advice in numbered else 1, total=len(numbered))
        shot = Shot([pane.at(frames) for pane in panes], title, advice.cue, detail, self.scale)
        return self._held(replace(shot, key_frame=lead + replay.key_frame), SHORTEST_POINT)

    def pin_shot(self, pin: Pin) -> Shot:
        """Run up to a pinned moment and stop there, with the teacher's lines on the picture that they were drawn on."""
        take = self.dancer.take
        at = float(np.clip(pin.time, 0, take.seconds))
        times = at - np.arange(round(min(_RUN_UP, at) * self.fps), -1, -1) / self.fps
        as_figure = bool(pin.lines) and not pin.on_footage
        mirrored = is_mirrored(self.comparison, self.template)
        *others, own = self._panes(times, in_step(take, self.comparison, times), mirrored, pin.view, as_figure)
        panes = [*others, replace(own, lines=pin.lines, lines_at=at)]
        caption = pin.words or Message("Look at the lines")
        shot = Shot(panes, Message("From your teacher"), caption, scale=self.scale, key_frame=len(times) - 1)
        return self._held(shot, len(times) / self.fps + _SHORTEST_STILL)

    def _held(self, shot: Shot, seconds: float = _SHORTEST_STILL) -> Shot:
        """Stay on a shot's last frame until it has lasted so long, and its words can have been read."""
        seconds = max(seconds, reading_seconds(shot.caption, shot.detail, *shot.listed))
        frames = np.minimum(np.arange(max(round(seconds * self.fps), len(shot))), len(shot) - 1)
        return replace(shot, panes=[pane.at(frames) for pane in shot.panes])

    def _in_step(self, times: np.ndarray, result: str = "") -> list[Pane]:
        moments = in_step(self.dancer.take, self.comparison, times)
        *others, own = self._panes(times, moments, is_mirrored(self.comparison, self.template))
        return [*others, replace(own, result=result)]

    def _panes(
        self, times: np.ndarray, moments: np.ndarray, mirrored: bool, view: float | None = None, as_figure: bool = False
    ) -> list[Pane]:
        """Show both from one side: that of a camera that filmed either, unless a figure has a better `view`."""
        take, template = self.dancer.take, self.template
        facing = self.comparison.facing if self.comparison.same_movement else 0.0
        if take.footage and not as_figure:
            view = camera_view(take)
        elif view is None:
            view = np.degrees(facing) + camera_view(template.take) * (-1 if mirrored else 1)
        else:
            as_figure = True
        standard = replace(standard_pane(template, moments, mirrored, view, facing), as_figure=as_figure)
        dancer = replace(self.dancer.pane(times, view), result="", as_figure=as_figure)
        return [replace(dancer, ghost=standard.roles[0])] if self.overlaid else [standard, dancer]


def _is_about_another_dance(advice: Advice) -> bool:
    return bool(advice.is_found and advice.correction and advice.correction.kind == "other_movement")
