"""Picks the few things that a dancer should work on first."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..motion.series import moving_mean, true_spans
from ..motion.skeleton import PARTS
from .differences import weighted_moving_mean
from .judging import WINDOW, Judgement
from .misplacement import find_misplacement
from .poses import RATE
from .result import Correction

MOST = 3
THRESHOLD = 1.5
"""Tolerances that a deviation must last beyond to be worth a correction."""
_TIMING_THRESHOLD = 1.8
_SHORTEST_GAP = 0.5 * RATE
Ranked = tuple[float, Correction]


def choose_corrections(judgement: Judgement, headings: np.ndarray) -> tuple[Correction, ...]:
    """Return up to `MOST` corrections, most important first. `headings` is the take's own, for choosing a view."""
    found = [*_sequence_faults(judgement), *_shape_faults(judgement, headings), *_timing_faults(judgement)]
    chosen: list[Correction] = []
    for _, correction in sorted(found, key=lambda ranked: -ranked[0]):
        others = [index for index, earlier in enumerate(chosen) if _is_other_side(earlier, correction)]
        if others:
            chosen[others[0]] = _merge_sides(chosen[others[0]], correction)
        elif not any(_repeats(earlier, correction) for earlier in chosen):
            chosen.append(correction)
    return tuple(chosen[:MOST])


def _is_same_error(first: Correction, second: Correction) -> bool:
    """Say whether two corrections find the same thing wrong, on whichever side."""
    return (first.kind, first.subject, first.direction) == (second.kind, second.subject, second.direction)


def _repeats(earlier: Correction, later: Correction) -> bool:
    same_fault = _is_same_error(earlier, later) and earlier.side in (later.side, "both")
    return same_fault and (earlier.phrase == later.phrase or earlier.kind != "left_out")


def _is_other_side(earlier: Correction, later: Correction) -> bool:
    overlap = min(earlier.end, later.end) - max(earlier.start, later.start)
    opposite = _is_same_error(earlier, later) and {earlier.side, later.side} == {"left", "right"}
    return opposite and overlap > 0.5 * (later.end - later.start) and later.size > 0.6 * earlier.size


def _merge_sides(first: Correction, second: Correction) -> Correction:
    size = round((first.size + second.size) / 2, 1)
    return replace(first, side="both", size=size, stated_size=size)


def _peaks(values: np.ndarray, threshold: float) -> Iterator[tuple[float, int, int]]:
    """Yield the height, start and end of each peak over the threshold, out to where it has half died away."""
    values = values.copy()
    for _ in range(4 * MOST):
        peak = int(values.argmax())
        if (height := float(values[peak])) <= threshold:
            return
        start, end = next(span for span in true_spans(values > max(0.55 * height, 1)) if span[0] <= peak < span[1])
        if end - start >= min(WINDOW, len(values) / 2):
            yield height, start, end
        values[max(start - WINDOW, 0) : end + WINDOW] = 0


def _whole_body(judgement: Judgement, start: int, end: int, kind: str, direction: str) -> Correction:
    """Begin a correction of the whole body over some frames of the take, in the phrase that they dance."""
    phrase = judgement.template.phrase_at(float(np.median(judgement.differences.moments[start:end])) / RATE)
    return Correction("trunk", round(start / RATE, 2), round((end - 1) / RATE, 2), kind, direction, phrase=phrase)


def _priority(height: float, start: int, end: int) -> float:
    return float(height * (min(end - start, 4 * RATE) / RATE) ** 0.15)


def _shape_faults(judgement: Judgement, headings: np.ndarray) -> Iterator[Ranked]:
    differences, deviation = judgement.differences, judgement.sustained_deviation()
    for index in np.flatnonzero(judgement.importance):
        for height, start, end in _peaks(deviation[:, index], THRESHOLD):
            strength = (judgement.deviation[:, index] * (judgement.part_confidence[:, index] > 0))[start:end]
            core = start + np.flatnonzero(strength >= 0.8 * np.percentile(strength, 75))
            part = PARTS[index]
            misplacement = find_misplacement(part, differences.take[core], differences.standard[core])
            correction = replace(
                _whole_body(judgement, start, end, "shape", misplacement.direction),
                part=part,
                side=part.rpartition("_")[0],
                subject=misplacement.subject,
                size=round(misplacement.degrees, 1),
                stated_size=misplacement.degrees,
                view=_best_view(part, misplacement.axis, float(np.median(headings[core]))),
            )
            yield _priority(height, start, end), correction


def _best_view(part: str, axis: np.ndarray, heading: float) -> float:
    """Look along the axis of the error: from the front if that shows it, and from the part's own side if not."""
    side = -1 if part.startswith("right") else 1
    angle = (np.degrees(np.arctan2(axis[0], -axis[1])) * side + 45) % 180 - 45
    return round(float(np.clip(angle, -30, 90) * side + np.degrees(heading)))


def _timing_faults(judgement: Judgement) -> Iterator[Ranked]:
    if (tempo_error := abs(np.log(judgement.pace)) / judgement.tempo_tolerance) > _TIMING_THRESHOLD:
        dancing, pace = np.flatnonzero(judgement.differences.frame_weights), judgement.pace
        whole = _whole_body(judgement, dancing[0], dancing[-1] + 1, "tempo", "slow" if pace > 1 else "fast")
        correction = replace(whole, phrase="", size=round(pace - 1, 3), stated_size=abs(1 / pace - 1))
        yield _timing_priority(tempo_error), correction
    lateness = weighted_moving_mean(judgement.lags / judgement.lag_tolerance, judgement.clarity, WINDOW)
    lateness *= np.minimum(moving_mean(judgement.clarity, WINDOW) / 0.25, 1)
    for sign, direction in ((1, "late"), (-1, "early")):
        for height, start, end in _peaks(sign * lateness, _TIMING_THRESHOLD):
            seconds, beat = float(np.percentile(sign * judgement.lags[start:end], 65)), judgement.template.beat
            correction = _whole_body(judgement, start, end, "timing", direction)
            stated = seconds * beat.tempo / 60 if beat else seconds
            correction = replace(correction, size=round(sign * seconds, 3), stated_size=stated, in_beats=bool(beat))
            yield _timing_priority(_priority(height, start, end)), correction


def _timing_priority(height: float) -> float:
    """Lower a fault of timing below a clear fault of shape, since timing is measured through the shapes."""
    return THRESHOLD * (height / (_TIMING_THRESHOLD * 1.3)) ** 0.5


def _sequence_faults(judgement: Judgement) -> Iterator[Ranked]:
    """Yield the passages of the standard that were left out or danced out of order."""
    template, dancing = judgement.template, np.flatnonzero(judgement.differences.frame_weights)
    faults = {"left_out": judgement.left_out, "order": judgement.out_of_order}
    for kind, (start, end) in ((kind, span) for kind, frames in faults.items() for span in true_spans(frames)):
        if end - start < min(_SHORTEST_GAP, 0.3 * len(judgement.left_out)):
            continue
        first, last = start / RATE, end / RATE
        names = tuple(name for name, a, b in template.phrases if min(b, last) - max(a, first) > 0.6 * (b - a))
        moments = judgement.differences.moments[dancing]
        at = dancing[np.minimum(np.abs(moments - start), np.abs(moments - end)).argmin()] / RATE
        span = round(max(at - 0.5, 0), 2), round(min(at + 0.5, (len(judgement.lags) - 1) / RATE), 2)
        phrase, size = template.phrase_at((first + last) / 2), round(last - first, 2)
        found = Correction("trunk", *span, kind, size=size, phrase=phrase, names=names, standard_span=(first, last))
        yield THRESHOLD * (1 + 10 * (end - start) / len(judgement.left_out)), found
