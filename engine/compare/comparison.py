"""Compares a take with a standard."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from ..messages import Message, comma_list
from ..motion.damage import ALREADY_CLEANED, damage_notes
from ..motion.series import interpolate_at
from ..motion.skeleton import MIRRORED_PARTS, PARTS, other_side
from ..motion.take import Take
from ..video.lifting.flat import with_depth
from .aligning.alignment import Alignment, align
from .aligning.repetitions import find_repetitions
from .aligning.rests import around_rests
from .aligning.waiting import align_in_place, align_other_side
from .attempts import align_attempts
from .camera_notes import camera_notes
from .doubts import tracking_doubts
from .judge.corrections import choose_corrections
from .judge.judgement import Judgement, judge
from .music import start_by_sound
from .poses import IN_PART, PART_MEANS, RATE, Poses, poses_of
from .result import WELL_SEEN, Comparison, Correction, Marks, Repetition
from .settings import PASS_MARK
from .template import Template
from .upright import lies_down, stand_up
from .words.wording import body_words

_MIRROR_GAIN, _LIKE_AN_ATTEMPT = 0.2, 0.2
_LEAST_SHARED, _MOST_LOSS_IN_PART = 0.3, 0.35
_AVOIDED, _ENOUGH_TO_ALIGN = 0.2, 0.1


def compare(take: Take, template: Template, music_start: float | None = None) -> Comparison:
    """Align a take to a standard, mark it, and choose its corrections.

    `music_start` is how many seconds into the standard's music the take began, where that is known. Otherwise a
    take from a video is placed on the music by its sound.
    """
    take = with_depth(take)
    take.require_analysable()
    comparison = _compare(take, template, music_start)
    if lies_down(take) and not lies_down(template.take):
        stood = _compare(stand_up(take), template, music_start)
        if (stood.score or 0) > max(comparison.score or 0, PASS_MARK / 2):
            note = Message("Stood upright like the standard, as the sensor seems to have been on its side.")
            return replace(stood, stood_up=True, notes=(note, *stood.notes))
    return comparison


def _compare(take: Take, template: Template, music_start: float | None) -> Comparison:
    poses = poses_of(take)
    start = music_start - template.music.start if template.music and music_start is not None else None
    alignment, judgement = align_and_judge(poses, template, start)
    by_sound, unplaced = start_by_sound(take, template, alignment) if start is None else (None, "")
    if by_sound is not None:
        start, judgement = by_sound, judge(poses, template, alignment, by_sound)
    clock = Message("Timing counts from the take's own start." if start is None else "Timing counts from the music.")
    return summarise(take, alignment, judgement, [*filter(None, [unplaced]), clock])


def summarise(
    take: Take, alignment: Alignment, judgement: Judgement, timing_notes: Sequence[str], is_attempt: bool = False
) -> Comparison:
    """Turn a judgement into marks, corrections and notes, with its arrays at the take's own frames.

    `is_attempt` says that the take is known to be of this standard, however poorly it fits.
    """
    template = judgement.template
    differences, overall, seen = judgement.shape.differences, judgement.marks(template.name), judgement.seen()
    # What a damaged file lacks was not left out by the dancer.
    damage = damage_notes(take.notes)
    cleaned = [note for note in take.notes if note == ALREADY_CLEANED]
    scored = judgement.can_be_scored() and not (damage and judgement.left_out.any())
    same_movement = is_attempt or not scored or is_same_movement(judgement)
    if not scored:
        judgement = replace(judgement, faults=[])
    corrections = choose_corrections(judgement.priced_faults(), judgement.points_per_loss)
    if not same_movement:
        corrections = (Correction("trunk", 0.0, round(take.seconds, 2), "other_movement", names=(template.name,)),)
    own_frames = take.times * RATE
    judged = (differences.confidence > 0) & scored
    return Comparison(
        standard=template.name,
        score=overall.score if scored else None,
        shape=overall.shape if scored else None,
        timing=overall.timing if scored else None,
        danced=round(float(1 - judgement.left_out.mean()), 3),
        seen=round(seen, 3),
        pace=round(judgement.timing.pace, 3),
        mirrored=alignment.mirrored,
        same_movement=same_movement,
        facing=differences.facing,
        parts=dict(zip(PARTS, judgement.shape.peaks.round(3).tolist(), strict=True)),
        part_marks=judgement.part_marks() if scored else (),
        phrase_marks=judgement.phrase_marks()
        if scored
        else tuple(Marks(each.name, None, None, None) for each in template.phrases),
        corrections=corrections,
        notes=(*damage, *cleaned, *_notes(judgement, alignment.mirrored, scored, timing_notes)),
        moments=interpolate_at(alignment.moments, own_frames) / RATE,
        lags=interpolate_at(judgement.timing.lags, own_frames),
        aligned_times=alignment.take_frames(len(template.poses)) / RATE,
        degrees=interpolate_at(np.where(judged, differences.degrees, np.nan), own_frames).astype(np.float32),
        excess=interpolate_at(np.where(judged, judgement.excess(), np.nan), own_frames).astype(np.float32),
        lost=judgement.points_lost() if scored else {},
        repetitions=_repetitions(judgement, alignment, template) if scored and same_movement else (),
    )


def align_and_judge(poses: Poses, template: Template, start: float | None = None) -> tuple[Alignment, Judgement]:
    """Align by the parts that matter alone, and judge. What matches a bow in the standard counts as waiting."""
    template.require_soloist()
    # Either side of a part may matter, until it is known which side the take is on.
    take = poses.of_parts((*template.parts, *map(other_side, template.parts)))
    resting = template.rests_in(poses)
    alignment = _align_around(take, template, resting)
    # A hidden limb fits anything, so the stretch in which it is seen to be wrong can pass for waiting or a rest.
    avoided, patchy = _avoided_and_patchy_parts(take, alignment)
    if avoided.any() and _moves_without(patchy[MIRRORED_PARTS] if alignment.mirrored else patchy, template):
        alignment = _align_around(take.of_parts(tuple(compress(PARTS, ~avoided))), template, resting)
    judgement = judge(poses, template, alignment, start)
    # Alignment goes by movement, which cannot tell the sides of a squat apart. Its poses may.
    if not alignment.mirrored and template.sides == "either" and judgement.loss > _MIRROR_GAIN:
        other = replace(alignment, mirrored=True)
        if (mirrored := judge(poses, template, other, start)).loss < judgement.loss - _MIRROR_GAIN:
            return other, mirrored
    return alignment, judgement


def _avoided_and_patchy_parts(take: Poses, alignment: Alignment) -> tuple[np.ndarray, np.ndarray]:
    """Mark the parts that were tracked far less where a take is aligned than overall; and all that have gaps there."""
    tracked = (take.confidence > 0) @ PART_MEANS
    overall, danced = tracked.mean(axis=0), np.average(tracked, axis=0, weights=alignment.frame_weights() + 1e-9)
    avoided = overall - danced > _AVOIDED
    return avoided & overall[~avoided].any(), danced < 1 - _AVOIDED


def _moves_without(parts: np.ndarray, template: Template) -> bool:
    """Say whether a standard's other parts move enough to align by. Idle legs say nothing of when the arms rise."""
    cycle = template.poses[slice(*template.cycles[len(template.cycles) // 2])]
    variances = cycle.directions.var(axis=0).sum(axis=1) @ IN_PART * np.isin(PARTS, template.parts)
    return bool(variances[~parts].sum() > _ENOUGH_TO_ALIGN * variances.sum())


def _align_around(take: Poses, template: Template, resting: np.ndarray) -> Alignment:
    alignment = around_rests(_align(take[~resting], template), resting) if resting.any() else _align(take, template)
    return alignment.within(*template.without_bows).without(template.rests)


def _align(take: Poses, template: Template) -> Alignment:
    def is_attempt(piece: Poses, alignment: Alignment) -> bool:
        # Among real repetitions, less likeness is needed than in a take that could be of anything.
        judgement = judge(piece, template, alignment)
        return is_same_movement(judgement) or judgement.shape.closeness.correlation > _LIKE_AN_ATTEMPT

    standard = template.poses.of_parts(template.parts)
    alignment = align_other_side(take, standard, align(take, standard, keeps_time=template.keeps_time))
    if not template.keeps_time:
        alignment = align_in_place(take, standard, template.cycles, alignment)
    if len(template.cycles) == 1 or not template.keeps_time:
        alignment = align_attempts(take, standard, template.cycles, alignment, is_attempt)
    return alignment


def is_same_movement(judgement: Judgement) -> bool:
    """Say whether a take dances this standard at all. A scrap in common, such as raising the arms, is not enough."""
    danced, lengths = 1 - judgement.left_out.mean(), len(judgement.left_out) / len(judgement.shape.seen)
    # Alignment finds some passage for any movement, so one that fits only a part must fit it well.
    poor_fit = danced < 0.5 and (
        judgement.shape.losses.sum() > _MOST_LOSS_IN_PART or not judgement.shape.closeness.follows
    )
    return judgement.shape.is_same_movement() and bool(danced * max(1, lengths) > _LEAST_SHARED and not poor_fit)


def _repetitions(judgement: Judgement, alignment: Alignment, template: Template) -> tuple[Repetition, ...]:
    frames = np.arange(len(alignment.moments))
    return tuple(
        Repetition(
            round(start / RATE, 2),
            round((end - 1) / RATE, 2),
            judgement.marks("", (frames >= start) & (frames < end)).score,
        )
        for start, end in find_repetitions(alignment, template.cycles)
    )


def _notes(judgement: Judgement, mirrored: bool, scored: bool, timing_notes: Sequence[str]) -> tuple[str, ...]:
    seen = judgement.tracked[judgement.shape.differences.frame_weights > 0].mean(axis=0)
    hidden = [body_words(part) for part, share in zip(PARTS, seen, strict=True) if share < WELL_SEEN]
    notes = [Message("Often untracked, and not judged then: {parts}.", parts=comma_list(hidden))] if hidden else []
    notes[:0] = tracking_doubts(judgement.template)
    if not scored:
        return Message("Too little of the movement is tracked to give a score. Record it again."), *notes
    notes[:0] = camera_notes(judgement.shape, mirrored)
    if mirrored:
        notes.insert(0, Message("Danced with the other side, and scored as its mirror image."))
    return *notes, *timing_notes
