"""Gathers the faults of an aligned take, and turns what they cost into marks that add up."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...motion.segments import PART_OF_SEGMENT
from ...motion.series import dot, moving_mean
from ...motion.skeleton import PARTS
from ..aligning.alignment import Alignment
from ..aligning.repetitions import find_repetitions
from ..poses import IMPORTANCE, IN_PART, PART_MEANS, RATE, Poses
from ..result import Marks
from ..settings import PASS_MARK, SETTINGS
from ..template import Template
from .corrections import shape_faults
from .coverage import find_left_out, sequence_faults
from .differences import measure_differences
from .faults import Fault
from .shape import Shape, judge_shape
from .sides import find_other_side, mirror_image_fault, side_faults
from .timing import Timing, judge_timing, timing_faults
from .whole_dance import height_faults, hold_faults, travel_faults

_LEGS = [PARTS.index("left_leg"), PARTS.index("right_leg")]
_MOST_UNCORRECTED_TIMING = 0.04
_INTO_UNSCORED = RATE // 3
"""Frames beside an unscored phrase that are let off too. Alignment lingers there while a dancer does something else."""
_WHOLE_BODY_COLOUR = 12.0
"""Degrees of colour for a fault that is not an angle."""


@dataclass(frozen=True, eq=False)
class Judgement:
    """A take laid against a standard, frame by frame at `RATE`."""

    template: Template
    shape: Shape
    timing: Timing
    left_out: np.ndarray
    """(standard frames,)."""
    faults: list[Fault]

    @cached_property
    def _weights(self) -> np.ndarray:
        weights = self.shape.differences.frame_weights
        return weights / weights.sum()

    @cached_property
    def _losses(self) -> dict[str, np.ndarray]:
        """What each part, and each other kind of fault, costs at each of the take's frames."""
        losses = dict(zip(PARTS, self.shape.losses.T, strict=True))
        has_agreed_clock = self.template.beat or self.timing.behind is not None
        share = SETTINGS.timing_share_with_beat if has_agreed_clock else SETTINGS.timing_share
        total = -np.log(1 - share * (1 - self.timing.mark(self._weights)))
        if not any(fault.correction.kind in ("timing", "tempo") for fault in self.faults):
            total = min(total, _MOST_UNCORRECTED_TIMING)
        lateness = (1 - self.timing.nearness + 1e-6) * self._weights
        losses["timing"] = total * lateness / lateness.sum()
        for fault in self.faults:
            if (kind := fault.correction.kind) not in ("shape", "timing", "tempo"):
                frames = self._frames_of(fault)
                losses[kind] = losses.get(kind, 0) + fault.loss * frames / frames.sum()
        return losses

    def _frames_of(self, fault: Fault) -> np.ndarray:
        frames = np.zeros(len(self._weights), bool)
        frames[fault.frames] = True
        return frames

    @cached_property
    def loss(self) -> float:
        """The total. The score is 100 times e to the minus this."""
        return float(sum(each.sum() for each in self._losses.values()))

    @property
    def score(self) -> float:
        """From 0 to 100."""
        return float(100 * np.exp(-self.loss))

    @cached_property
    def points_per_loss(self) -> float:
        """What turns a loss into its share of the points that were lost."""
        return float(-100 * np.expm1(-self.loss) / max(self.loss, 1e-9))

    def points_lost(self) -> dict[str, float]:
        """Share the points lost among the parts and the other kinds of fault."""
        return {name: round(float(each.sum()) * self.points_per_loss, 2) for name, each in self._losses.items()}

    def seen(self) -> float:
        """Return the share of the dance that was tracked. Limbs count most, and above all those that carry it."""
        importance = self.shape.matters * IMPORTANCE * self.shape.closeness.emphasis
        return float(self._weights @ self.shape.seen @ importance / importance.sum())

    @cached_property
    def tracked(self) -> np.ndarray:
        """(frames, parts): the share of each that is tracked in both, however brief a gap is."""
        return (self.shape.differences.confidence > 0) @ PART_MEANS

    def can_be_scored(self) -> bool:
        """Say whether enough was seen. A squat that was tracked only at its top has no score."""
        if self.seen() < SETTINGS.least_seen:
            return False
        standard, least = self.shape.differences.standard, SETTINGS.least_movement_seen
        # From the nearer of the first and last poses, so that arms which only drop at the end hardly count as moving.
        away = standard.directions - standard.directions[np.flatnonzero(self._weights)[[0, -1]], None]
        movement = (dot(away, away).min(axis=0) * (standard.confidence > 0) + 1e-6) @ IN_PART * self.shape.matters
        wanted, shown = self._weights @ movement, self._weights @ (movement * self.shape.seen)
        fails_anyway = 100 * np.exp(-self.shape.losses[:, shown >= least * wanted].sum()) < PASS_MARK
        # A tracker that loses the legs at the bottom of each squat has seen much of the movement, but not its depth.
        peaks, (to_fail, to_pass) = self._weights[:, None] * movement**3, SETTINGS.least_peaks_seen
        at_peaks, leading = (peaks * self.tracked).sum(axis=0) / (peaks.sum(axis=0) + 1e-30), wanted >= wanted.max() / 2
        if fails_anyway:
            # A limb that was never seen is simply not judged. One that was seen only at rest misleads.
            return bool((at_peaks >= to_fail * self._weights @ self.tracked)[leading].any())
        return bool((at_peaks >= to_pass)[leading].any() and shown.sum() >= least * wanted.sum())

    def priced_faults(self) -> list[Fault]:
        """Return the faults, with what timing costs shared among those of timing, which have no price of their own."""
        of_time = [each for each in self.faults if each.correction.kind in ("timing", "tempo")]
        price = float(self._losses["timing"].sum()) / max(sum(each.priority for each in of_time), 1e-9)
        return [replace(each, loss=price * each.priority) if each in of_time else each for each in self.faults]

    def marks(self, name: str, frames: np.ndarray | None = None) -> Marks:
        """Mark the whole take, or those of its frames that are true in a mask, as if they were the whole."""
        frames = np.ones(len(self._weights), bool) if frames is None else frames
        return self._marks(name, frames, sum(each[frames].sum() for each in self._losses.values()), 1)

    def phrase_marks(self) -> tuple[Marks, ...]:
        """Mark each of the standard's phrases. What was left out is charged to its own phrase."""
        phrases, marks = self.template.phrases, []
        starts = np.array([round(phrase.start * RATE) for phrase in phrases[1:]])
        of_frame, of_moment = (
            np.searchsorted(starts, each, side="right")
            for each in (self.shape.differences.moments, np.arange(len(self.left_out)))
        )
        skipped = self._losses["left_out"].sum() / self.left_out.sum() if "left_out" in self._losses else 0
        for index, phrase in enumerate(phrases):
            frames, missing = of_frame == index, self.left_out[of_moment == index]
            loss = sum(each[frames].sum() for kind, each in self._losses.items() if kind != "left_out")
            found = self._marks(phrase.name, frames, loss, 1 - missing.sum() / max(len(missing), 1))
            found = found if phrase.scored else Marks(phrase.name, None, None, None)
            marks.append(replace(found, lost=round(float(loss + skipped * missing.sum()) * self.points_per_loss, 2)))
        return tuple(marks)

    def _marks(self, name: str, frames: np.ndarray, loss: float, danced: float) -> Marks:
        weights, lost = self._weights * frames, round(float(loss) * self.points_per_loss, 2)
        if danced < 0.1:
            return Marks(name, 0.0, None, None, lost)
        if not weights @ (self.shape.seen & self.shape.matters).any(axis=1) > 0.2 * weights.sum():
            return Marks(name, None, None, None, lost)
        score, shape = (np.exp(-each / weights.sum()) for each in (loss, self.shape.losses[frames].sum()))
        score, shape, timing = (round(100 * float(v), 2) for v in (score * danced, shape, self.timing.mark(weights)))
        return Marks(name, score, shape, timing, lost)

    def part_marks(self) -> tuple[Marks, ...]:
        """Mark each part that matters and was tracked, as if nothing else had been wrong."""
        marks = []
        for index in np.flatnonzero(self.shape.matters & self.shape.seen.any(axis=0)):
            loss = float(self.shape.losses[:, index].sum())
            score, timing = (
                100 * np.exp(-loss),
                100 * self.timing.of_part(self.shape.differences, index).mark(self._weights),
            )
            values = (score, score, timing, loss * self.points_per_loss)
            marks.append(Marks(PARTS[index], *(round(float(value), 2) for value in values)))
        return tuple(marks)

    def excess(self) -> np.ndarray:
        """Return the (frames, segments) degrees that colour the body. Every fault but timing's shows somewhere."""
        excess = self.shape.excess()
        for fault in self.faults:
            cells = np.ix_(self._frames_of(fault), np.isin(PARTS, fault.colours)[PART_OF_SEGMENT])
            excess[cells] = np.maximum(excess[cells], _WHOLE_BODY_COLOUR)
        return excess


def judge(take: Poses, template: Template, alignment: Alignment, start: float | None = None) -> Judgement:
    """Judge an aligned take. `start` is the seconds into the standard at which it began, where music says so."""
    # What concerns time is read from the standard as it is, so that its repetitions and holds are found only once.
    sided = template.mirror_image if alignment.mirrored else template
    # A step on the beat is judged as a whole, since one bar of it is too little to go by.
    cycles = [(0, len(template.take))] if template.keeps_time else template.cycles
    starts = [start for start, _ in find_repetitions(alignment, cycles)[1:]]
    whole_dance, alignment = alignment, alignment.without(moving_mean(template.unscored, _INTO_UNSCORED) > 0)
    holds = [(first, last) for first, last in template.holds if not template.unscored[first:last].any()]
    differences = measure_differences(take, sided.poses, alignment, starts)
    other_side = find_other_side(take, sided.poses, differences, np.isin(PARTS, sided.parts)[PART_OF_SEGMENT])
    if other_side.any():  # Or one wrong side would be told as a fault of every limb.
        differences = measure_differences(take, sided.poses, alignment, starts, other_side)
    shape, timing = judge_shape(differences, sided), judge_timing(template, alignment, start)
    left_out = find_left_out(take.of_parts(sided.parts), template, whole_dance, shape.closeness.follows)
    faults = [
        *shape_faults(shape, sided),
        *side_faults(differences, sided, other_side),
        *sequence_faults(differences, sided, whole_dance, left_out, repeats=len(template.cycles) > 1),
        *hold_faults(differences, sided, holds, timing.pace),
        *timing_faults(differences, template, timing),
    ]
    if shape.matters[_LEGS].any():
        of_legs = (*height_faults(differences, template), *travel_faults(differences, template))
        faults += [each for each in of_legs if shape.excused[each.frames][:, _LEGS].any(axis=1).mean() < 0.5]
    if alignment.mirrored and template.sides == "fixed":
        faults.append(mirror_image_fault(differences, sided, alignment))
    return Judgement(template, shape, timing, left_out, faults)
