"""Compares a take with a standard."""

import numpy as np

from ..errors import Refusal
from ..messages import Message, comma_list
from ..motion.series import interpolate_at
from ..motion.skeleton import PARTS
from ..motion.take import Take
from .alignment import align
from .corrections import choose_corrections
from .judging import Judgement, judge
from .poses import RATE, poses_of
from .result import Comparison, Correction
from .template import Template
from .wording import body_words

_LEAST_CONCORDANCE, _LEAST_SCORE, _LEAST_SHARED = 0.3, 3, 0.3


def compare(take: Take, template: Template, music_start: float | None = None) -> Comparison:
    """Align a take to a standard, mark it, and choose its corrections.

    `music_start` is how many seconds into the standard's music the take began, where that is known.
    """
    take.require_analysable()
    poses = poses_of(take)
    alignment = align(poses, template.poses)
    start = music_start - template.music.start if template.music and music_start is not None else None
    judgement = judge(poses, template, alignment, start)
    differences, overall = judgement.differences, judgement.marks(template.name)
    tracked = judgement.part_confidence.any(axis=0)
    if not (judgement.importance * tracked).any():
        problem = "{take}: no part that matters in {standard} is tracked in both. Record it again."
        raise Refusal(problem, take=take.name, standard=template.name)

    danced = float(1 - judgement.left_out.mean())
    # A scrap in common, such as raising the arms to begin, does not make it the same movement.
    in_common = danced * max(1, len(template.poses) / len(poses))
    score = overall.score or 0.0
    same_movement = judgement.concordance() > _LEAST_CONCORDANCE and score > _LEAST_SCORE and in_common > _LEAST_SHARED
    other = Correction("trunk", 0.0, round(take.seconds, 2), "other_movement", names=(template.name,))
    own_frames = take.times * RATE
    seen, dancing = differences.confidence > 0, differences.frame_weights > 0
    return Comparison(
        standard=template.name,
        score=score,
        shape=overall.shape or 0.0,
        timing=overall.timing or 0.0,
        danced=round(danced, 3),
        seen=round(judgement.seen(), 3),
        pace=round(judgement.pace, 3),
        mirrored=alignment.mirrored,
        same_movement=same_movement,
        facing=differences.facing,
        parts=dict(zip(PARTS, judgement.sustained_deviation().max(axis=0).round(3).tolist(), strict=True)),
        part_marks=tuple(judgement.marks(PARTS[i], part=i) for i in np.flatnonzero(judgement.importance * tracked)),
        phrase_marks=tuple(judgement.marks(name, (first, last)) for name, first, last in template.phrases),
        corrections=choose_corrections(judgement, poses.heading) if same_movement else (other,),
        notes=_notes(judgement, alignment.mirrored, start is not None),
        moments=interpolate_at(np.where(dancing, differences.moments, np.nan), own_frames) / RATE,
        lags=interpolate_at(judgement.lags, own_frames),
        aligned_times=alignment.take_frames(len(template.poses)) / RATE,
        degrees=interpolate_at(np.where(seen, differences.degrees, np.nan), own_frames).astype(np.float32),
        excess=interpolate_at(np.where(seen, judgement.excess(), np.nan), own_frames).astype(np.float32),
    )


def _notes(judgement: Judgement, mirrored: bool, on_music: bool) -> tuple[str, ...]:
    notes = [Message("Danced with the other side, and scored as its mirror image.")] if mirrored else []
    notes.append(Message("Timing counts from the music." if on_music else "Timing counts from the take's own start."))
    seen = (judgement.part_confidence > 0)[judgement.differences.frame_weights > 0].mean(axis=0)
    if hidden := [body_words(part) for part, share in zip(PARTS, seen, strict=True) if share < 0.7]:
        notes.append(Message("Often untracked, and not judged then: {parts}.", parts=comma_list(hidden)))
    return tuple(notes)
