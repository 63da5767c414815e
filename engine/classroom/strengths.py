"""Finds what went well in a take. Each sentence is measured, and none contradicts a correction that stands."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..compare.poses import SEGMENT_WEIGHTS, SEGMENTS_OF_PART, poses_of
from ..compare.result import WELL_SEEN, Comparison
from ..compare.template import Template
from ..compare.words.phrase_names import phrase_words
from ..messages import Message
from ..motion.segments import segment_directions, segment_ranges
from ..motion.series import length, moving_mean, nan_to_zero
from ..motion.skeleton import PARTS
from ..motion.take import Take
from ..studio.review.feedback import Advice
from .key_frames import ringed_parts
from .verdict import is_marked

_PASSAGE_SECONDS, _SHORTEST_PASSAGE = (4.0, 3.0, 2.0, 1.0), 0.4
_VERY_CLOSE, _FAIR, _CLEARLY = 90, 60, 3
"""Scores, and a difference between two."""
_ALL_OF_IT, _SAME_PACE = 0.97, 0.08
_MOST_COLOURED = 0.05
"""The share of the dance in which a part that is praised may be coloured."""
_WELL_WITHIN = 0.5
"""In tolerances. A part that only just escapes a correction is not one to praise."""
_IDLE = 0.25
"""Limbs with under this share of the busiest segment's range take no part, like the legs of somebody seated."""
_JOINS_IN = 0.6
"""The share of the standard's range that a part must have. A small movement left out is still within tolerance."""
_GROUPS = {
    ("left_arm", "right_arm"): Message("Your arms followed the standard closely"),
    ("left_leg", "right_leg"): Message("Your legs followed the standard closely"),
    ("trunk",): Message("You carried your body as the standard does"),
}
_UNSEEN_DEGREES, _DEGREES_FOR_MOVING, _DEGREES_FOR_A_SECOND = 8.0, 2.0, 0.4
"""In choosing a passage: how much fault an untracked segment counts as, and what moving and length are worth."""


class Strength(NamedTuple):
    """Something that went well, and the phrase that it is about, if it is about one."""

    words: Message
    phrase: int | None = None


def find_strengths(take: Take, template: Template, comparison: Comparison, advice: Sequence[Advice]) -> list[Strength]:
    """List what went well, the most telling first. A poor take may have nothing."""
    if not is_marked(comparison):
        return []
    kinds = {each.correction.kind for each in advice if each.correction}
    # What the teacher added about the whole body could be about anything.
    is_open = any(not (each.correction or each.part) for each in advice)
    is_whole = comparison.danced >= _ALL_OF_IT and not kinds & {"left_out", "order"}
    parts = _good_parts(take, template, comparison, {part for each in advice for part in ringed_parts(each)})
    if not advice and (comparison.score or 0) >= _VERY_CLOSE:
        found = [Strength(Message("The whole dance was very close to the standard")), *parts]
    else:
        found = _with_best_phrase(parts, take, template, comparison, advice)
    if (comparison.timing or 0) >= _VERY_CLOSE and not (is_open or kinds & {"timing", "tempo", "hold"}):
        if template.beat and template.keeps_time:
            found.append(Strength(Message("You kept in time")))
        elif is_whole and abs(comparison.pace - 1) < _SAME_PACE:
            found.append(Strength(Message("You kept the standard's pace")))
    if is_whole and not is_open:
        found.append(Strength(Message("You danced it through from start to finish")))
    return found


def _with_best_phrase(
    others: list[Strength], take: Take, template: Template, comparison: Comparison, advice: Sequence[Advice]
) -> list[Strength]:
    """Add a phrase that needs no correction; or else the best, if it is clearly that and not poor."""
    scores = {index: marks.score for index, marks in enumerate(comparison.phrase_marks) if marks.score is not None}
    if len(ranked := sorted(scores, key=lambda index: -scores[index])) < 2:
        return others
    corrected = {index for index in ranked if _is_corrected(take, template, comparison, advice, index)}
    for index in ranked:
        if scores[index] >= _VERY_CLOSE and _in_phrase(template, comparison, index).any() and index not in corrected:
            name = phrase_words(template.phrases[index].name)
            return [Strength(Message("“{phrase}” was very close to the standard", phrase=name), index), *others]
    if scores[best := ranked[0]] < max(_FAIR, scores[ranked[1]] + _CLEARLY):
        return others
    praise = Strength(
        Message("“{phrase}” was your best phrase", phrase=phrase_words(template.phrases[best].name)), best
    )
    # The video opens on the first, and should not open on a fault.
    return [*others, praise] if best in corrected else [praise, *others]


def _is_corrected(
    take: Take, template: Template, comparison: Comparison, advice: Sequence[Advice], phrase: int
) -> bool:
    name, times = template.phrases[phrase].name, take.times[_in_phrase(template, comparison, phrase)]
    return any(
        (each.correction and name in (each.correction.phrase, *each.correction.names))
        or ((times >= each.start) & (times <= each.end)).any()
        for each in advice
    )


def _in_phrase(template: Template, comparison: Comparison, index: int) -> np.ndarray:
    phrase = template.phrases[index]
    return (comparison.moments >= phrase.start) & (comparison.moments < phrase.end)


def _good_parts(take: Take, template: Template, comparison: Comparison, corrected: set[str]) -> list[Strength]:
    """Praise the parts that were seen and stayed blue, those that moved most first. Idleness earns no praise."""
    danced, found = ~np.isnan(comparison.moments), []
    scores, speeds = {each.name: each.score or 0 for each in comparison.part_marks}, _speeds(take)
    ranges, wanted = (segment_ranges(each.directions) * SEGMENT_WEIGHTS for each in (poses_of(take), template.poses))
    for parts, words in _GROUPS.items():
        segments = np.concatenate([SEGMENTS_OF_PART[PARTS.index(part)] for part in parts])
        is_idle = "trunk" not in parts and wanted[segments].max() < _IDLE * wanted.max()
        if is_idle or ranges[segments].sum() < _JOINS_IN * wanted[segments].sum():
            continue
        excess = comparison.excess[danced][:, segments]
        is_blue = (excess > 0).any(axis=1).mean() <= _MOST_COLOURED and np.isfinite(excess).mean() >= WELL_SEEN
        is_close = all(scores.get(part, 0) >= _VERY_CLOSE and comparison.parts[part] < _WELL_WITHIN for part in parts)
        if is_blue and is_close and corrected.isdisjoint(parts):
            found.append((float(speeds[:, segments].mean()), Strength(words)))
    return [strength for _, strength in sorted(found, reverse=True)]


def _speeds(take: Take) -> np.ndarray:
    """Return how fast the (frames, segments) turn, over long enough that jitter does not count."""
    directions, frames = segment_directions(take.positions), np.arange(len(take))
    return nan_to_zero(length(directions - directions[np.maximum(frames - round(0.25 * take.fps), 0)]))


def best_passage(
    take: Take, template: Template, comparison: Comparison, advice: Sequence[Advice], phrase: int | None
) -> tuple[float, float]:
    """Find the few seconds in which the dancer moves and is closest to the standard, away from any correction."""
    within = ~np.isnan(comparison.moments) if phrase is None else _in_phrase(template, comparison, phrase)
    speeds = _speeds(take).mean(axis=1)
    cost = np.nan_to_num(comparison.excess, nan=_UNSEEN_DEGREES).mean(axis=1)
    cost -= _DEGREES_FOR_MOVING * np.minimum(speeds / (np.percentile(speeds, 75) + 1e-9), 1)
    corrections = np.zeros(len(take))
    for each in advice:
        corrections += (take.times >= each.start) & (take.times <= each.end)
    cost += corrections * _UNSEEN_DEGREES / 2
    cost, passages = np.where(within, cost, cost.max() + _UNSEEN_DEGREES), []
    for seconds in _PASSAGE_SECONDS:
        half = min(round(seconds * take.fps), len(take) - 1) // 2
        means = moving_mean(cost, half)[half : len(take) - half]
        passages.append((means.min() - _DEGREES_FOR_A_SECOND * seconds, int(means.argmin()), 2 * half))
    _, first, frames = min(passages)
    times = take.times[first : first + frames + 1]
    # Its first frame is the video's poster and its last is held, so neither should show a fault under the praise.
    if len(clear := times[corrections[first : first + frames + 1] == 0]) >= _SHORTEST_PASSAGE * take.fps:
        times = clear
    return float(times[0]), float(times[-1])
