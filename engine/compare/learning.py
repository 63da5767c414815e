"""Makes a standard from good takes: their average, how far they differ from it, and which of them do not belong."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import Refusal
from ..messages import Message
from ..motion.segments import MIRRORED_SEGMENTS, SEGMENTS, segment_directions
from ..motion.series import degrees_between, interpolate_gaps, length, moving_mean, nan_quantile, unit
from ..motion.skeleton import PARTS
from ..motion.take import Take
from ..progress import Progress, silent, subprogress, with_progress
from ..video.lifting.flat import with_depth
from .anchoring import leniency_for_good_takes
from .average import AlignedTake, align_take, average_aligned, average_take, most_typical
from .comparison import align_and_judge, is_same_movement
from .judge.differences import measure_differences, weighted_moving_mean
from .judge.judgement import Judgement, judge
from .judge.shape import judge_shape
from .judge.timing import measure_timing
from .music import has_music, with_music_of
from .poses import IN_PART, SEGMENT_WEIGHTS, SEGMENTS_OF_PART, Poses
from .settings import SETTINGS
from .template import MOST_SPREAD, SourceTake, Template
from .words.wording import body_words

MOST_TAKES = 200
_LEAST_LAG_TOLERANCE, _LEAST_TEMPO_TOLERANCE = 0.135, 0.2
_TEMPO_WIDENING, _LAG_WIDENING = 2.2, 6.0
"""People's timing has long tails, which a few takes do not show."""
_MOVED, _MARGIN = 15.0, 1.0
"""Degrees by which some segment must leave its first direction, and the seconds kept before it does."""
_STIRRED, _OVER_JITTER, _STIR_STEPS = 7.0, 5.0, 6
"""A smaller movement turns one by these degrees, and this many times its jitter, in so many tenths of a second."""
_SPREAD_RADIUS, _MOST_HELD_OUT = 8, 10
_UNLIKE_LOSS = 1.0
_ODD_DEGREES, _ODD_TIMES = 25.0, 2.5
"""A take is odd if one part is this far from the others on average, and this many times further than they are."""


def make_template(
    takes: Sequence[Take],
    name: str,
    sources: Sequence[SourceTake] = (),
    lead: int | None = None,
    progress: Progress = silent,
) -> Template:
    """Make a standard from one or more good takes.

    `lead` picks the take whose timing the standard keeps; by default the most typical. Waiting at either end is cut.
    A take of another movement, or one unlike the rest, is left out and named in the result's `take.notes`.
    If the lead is from a video with music, the standard gets that music and its beat.
    """
    if not 0 < len(takes) <= MOST_TAKES:
        raise Refusal(
            "{standard}: a standard is made from 1 to {limit} takes, not {number}. Choose the best.",
            standard=name,
            limit=MOST_TAKES,
            number=len(takes),
        )
    takes = [with_depth(take) for take in takes]
    for take in takes:
        take.require_analysable()
    spans = [danced_span(take) for take in takes]
    takes = [take.trimmed(*span) for take, span in zip(takes, spans, strict=True)]
    lead = _choose_lead(takes) if lead is None else lead
    template, notes, kept = template_of_one(takes[lead], name), {}, [lead]
    if len(takes) > 1:
        aligning = with_progress(takes, subprogress(progress, 0, 0.8), "Aligning take")
        members = [align_take(take, template.poses, template.keeps_time) for take in aligning]
        notes = _odd_takes(members, lead, template)
        kept = [index for index in range(len(takes)) if index not in notes]
        if len(kept) > 1:
            members = [members[index] for index in kept]
            template = _anchored(template_of_several(members, kept.index(lead), name), members)
    sources = tuple(sources[index] if sources else SourceTake(takes[index].name) for index in kept)
    template = replace(template, take=template.take.with_notes(*notes.values()), sources=sources, origin=spans[lead][0])
    require_limbs(template)
    return with_music_of(template, takes[lead])


def require_limbs(template: Template) -> None:
    """Refuse a standard that shows too little to judge by."""
    limbs = ((template.poses.confidence[:, within] > 0).any(axis=1).mean() for within in SEGMENTS_OF_PART[2:])
    if max(limbs) < SETTINGS.least_seen:
        words = "{standard}: no arm or leg is tracked for long enough to judge anybody by. Record it again."
        raise Refusal(words, standard=template.name)


def _choose_lead(takes: Sequence[Take]) -> int:
    """Return the most typical of the takes that have music, or else of all. A standard has only its lead's."""
    among = [index for index, take in enumerate(takes) if len(takes) > 1 and has_music(take)] or range(len(takes))
    return among[most_typical([takes[index] for index in among])]


def danced_span(take: Take) -> tuple[float, float]:
    """Return the seconds from a little before the first movement to a little after the last. A held pose is kept."""
    step = max(1, round(take.fps / 10))
    directions = interpolate_gaps(segment_directions(take.positions[::step]))[:, SEGMENT_WEIGHTS == 1]
    steps = [length(directions - np.median(ends, axis=0)).max(axis=1) for ends in (directions[:3], directions[-3:])]
    begun, unfinished = (take.times[::step][np.degrees(distances) > _MOVED] for distances in steps)
    if not len(begun) or not len(unfinished) or unfinished[-1] < begun[0] - _MARGIN:
        return 0.0, take.seconds
    stirring = take.times[::step][_is_stirring(directions)]
    first = stirring[stirring < begun[0] - _MARGIN].min(initial=begun[0])
    end = stirring[stirring > unfinished[-1] + _MARGIN].max(initial=unfinished[-1]) + _MARGIN
    start = take.times[np.searchsorted(take.times, first - _MARGIN)]
    # A short quiet stretch may be a small movement, and cutting into that would put every take off the beat.
    return float(start) if start > _MARGIN else 0.0, float(end) if end < take.seconds - _MARGIN else take.seconds


def _is_stirring(directions: np.ndarray) -> np.ndarray:
    """Mark the rows of (rows, segments, 3) in which a segment moves too briskly for drift, and too far for jitter."""
    rows, smooth = np.arange(len(directions)), moving_mean(directions, 1)
    before, after = (smooth[np.clip(rows + way * _STIR_STEPS // 2, 0, rows[-1])] for way in (-1, 1))
    jitter = np.median(length(directions - smooth), axis=0)
    return (length(after - before) > np.maximum(np.radians(_STIRRED), _OVER_JITTER * jitter)).any(axis=1)


def template_of_one(take: Take, name: str) -> Template:
    """Make a standard of one take, as it is."""
    average = average_take([take], name)
    spread, lag_tolerance = np.zeros((len(average), len(SEGMENTS))), np.full(len(average), _LEAST_LAG_TOLERANCE)
    return Template(name, average, spread, 1, lag_tolerance, _LEAST_TEMPO_TOLERANCE)


def _in_step(members: Sequence[AlignedTake], frames: int) -> list[Poses]:
    """Return each member's poses at the lead's frames. What a member did not dance is untracked."""
    stepped = []
    for member in members:
        own = member.alignment.take_frames(frames)
        poses = member.poses.at(interpolate_gaps(own))
        stepped.append(replace(poses, confidence=poses.confidence * ~np.isnan(own)[:, None]))
    return stepped


def _is_alike(judgement: Judgement) -> bool:
    return is_same_movement(judgement) and judgement.shape.losses.sum() <= _UNLIKE_LOSS


def _odd_takes(members: Sequence[AlignedTake], lead: int, alone: Template) -> dict[int, str]:
    """Say why each member that does not belong is left out. The lead always stays, since it gives the timing."""
    notes: dict[int, str] = {}
    for index, (take, poses, alignment) in enumerate(members):
        if index == lead or _is_alike(judge(poses, alone, replace(alignment, mirrored=False))):
            continue
        if not _is_alike(align_and_judge(poses, alone)[1]):  # This is slower, and allows for bows and rests.
            words = "{take}: this is not the movement in {lead}, so {standard} leaves it out."
            notes[index] = Message(words, take=take.name, lead=members[lead].take.name, standard=alone.name)
    rest = [index for index in range(len(members)) if index not in notes]
    if len(rest) < 3:
        return notes
    stepped = _in_step([members[index] for index in rest], len(alone.take))
    directions, confidence = np.array([each.directions for each in stepped]), [each.confidence for each in stepped]
    degrees = degrees_between(directions, unit(np.median(directions, axis=0)))
    by_part = (degrees * confidence).sum(axis=1) @ IN_PART / (np.sum(confidence, axis=1) @ IN_PART + 1)
    for row, index in enumerate(rest):
        beyond = by_part[row] / np.maximum(_ODD_TIMES * np.median(np.delete(by_part, row, 0), axis=0), _ODD_DEGREES)
        if index != lead and beyond.max() > 1:
            notes[index] = Message(
                "{take}: its {part} is {degrees:.0f}° from the other takes', so {standard} leaves it out.",
                take=members[index].take.name,
                part=body_words(PARTS[beyond.argmax()]),
                degrees=by_part[row, beyond.argmax()],
                standard=alone.name,
            )
    return notes


def plain_template(takes: Sequence[Take], name: str) -> Template:
    """Make a standard from all of some takes, timed like the first, without asking the variation model anything."""
    alone = template_of_one(takes[0].trimmed(*danced_span(takes[0])), name)
    if len(takes) == 1:
        return alone
    members = [align_take(take, alone.poses, alone.keeps_time) for take in (alone.take, *takes[1:])]
    return template_of_several(members, 0, name)


def _spread(stepped: Sequence[Poses], directions: np.ndarray) -> np.ndarray:
    """Return the (frames, segments) degrees by which takes that are in step differ from their mean `directions`."""
    confidence = np.stack([each.confidence for each in stepped], axis=1)
    degrees = np.stack([degrees_between(each.directions, directions) for each in stepped], axis=1)
    squares = weighted_moving_mean(degrees**2, confidence, _SPREAD_RADIUS)
    weights = moving_mean(confidence, _SPREAD_RADIUS)
    # A take in which the segment is hidden does not agree with the rest. It has no say.
    count = (tracked := weights > 1e-6).sum(axis=1)
    # One take's stumble must not excuse everybody else's at that moment.
    usual = nan_quantile(np.where(tracked, squares, np.nan).swapaxes(0, 1))
    squares = np.fmin(squares, _ODD_TIMES**2 * usual[:, None])
    variance = (squares * weights).sum(axis=1) / (weights.sum(axis=1) + 1e-6) * count / np.maximum(count - 1, 1)
    # A limb that only one take shows probably varies as the other side's does.
    variance = np.where(count > 1, variance, variance[:, MIRRORED_SEGMENTS])
    return np.minimum(np.sqrt(variance), MOST_SPREAD)


def _anchored(template: Template, members: Sequence[AlignedTake]) -> Template:
    """Ease the scale until the standard's own takes would pass, each against the others."""
    members = members[:: len(members) // _MOST_HELD_OUT + 1]
    if len(members) < 3:
        return template
    stepped, shapes = _in_step(members, len(template.take)), []
    for index, (_, poses, alignment) in enumerate(members):
        others = stepped[:index] + stepped[index + 1 :]
        directions = unit(np.sum([each.directions * (each.confidence[..., None] + 1e-3) for each in others], axis=0))
        rest = replace(template.poses, directions=directions, confidence=np.max([o.confidence for o in others], axis=0))
        without = replace(template, spread=_spread(others, directions), take_count=len(others))
        shapes.append(judge_shape(measure_differences(poses, rest, alignment), without))
    return replace(template, leniency=leniency_for_good_takes(shapes))


def template_of_several(members: Sequence[AlignedTake], lead: int, name: str) -> Template:
    """Make a standard of all of some takes that are aligned to `members[lead]`."""
    average, count = average_aligned(members, lead, name), len(members)
    template = template_of_one(average, name)
    spread = _spread(_in_step(members, len(average)), template.poses.directions)
    timings = [measure_timing(template.poses, member.alignment) for member in members]
    widening = (count + 1) / (count - 1)
    tempo_spread = float(np.log([each.pace for each in timings]).std() * np.sqrt(_TEMPO_WIDENING * widening))
    lag_spread = np.mean([np.average(each.lags**2, weights=each.clarity) for each in timings]) * _LAG_WIDENING
    # Takes that keep no common pace cannot be held to the moment either.
    lag_tolerance = np.sqrt(template.lag_tolerance**2 + lag_spread * widening + tempo_spread**2)
    tempo_tolerance = float(np.hypot(_LEAST_TEMPO_TOLERANCE, tempo_spread))
    return Template(name, average, spread, count, lag_tolerance, tempo_tolerance)
