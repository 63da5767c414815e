"""Picks the few things that a dancer should work on first."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..motion.series import moving_mean, true_spans
from ..motion.skeleton import PARTS, other_side
from .differences import trusted_mean
from .judging import WINDOW, Judgement
from .poses import RATE
from .result import Correction
from .wording import duration, misplacement

MOST = 3
THRESHOLD = 1.5
"""Tolerances that a deviation must last beyond to be worth a correction."""
_TIMING_THRESHOLD = 1.8
_SHORTEST_GAP = 0.5 * RATE
Ranked = tuple[float, Correction]


def corrections(judgement: Judgement, headings: np.ndarray) -> tuple[Correction, ...]:
    """Most important first. `headings` is the take's own, for choosing a view."""
    found = [*_not_in_its_place(judgement), *_shape(judgement, headings), *_timing(judgement)]
    chosen: list[Correction] = []
    for _, correction in sorted(found, key=lambda ranked: -ranked[0]):
        twins = [index for index, earlier in enumerate(chosen) if _is_other_side(earlier, correction)]
        if twins:
            chosen[twins[0]] = _both_sides(chosen[twins[0]], correction)
        elif not any(_repeats(earlier, correction) for earlier in chosen):
            chosen.append(correction)
    return tuple(chosen[:MOST])


def _repeats(earlier: Correction, later: Correction) -> bool:
    both = re.sub(r"^(left|right) (.*) too", r"both \2s too", later.fault)
    return earlier.fault in (later.fault, both) and (earlier.phrase == later.phrase or earlier.kind != "left_out")


def _is_other_side(a: Correction, b: Correction) -> bool:
    overlap = min(a.end, b.end) - max(a.start, b.start)
    same_fault = a.fault.split()[1:] == b.fault.split()[1:] and a.part != b.part == other_side(a.part)
    return same_fault and overlap > 0.5 * (b.end - b.start) and b.size > 0.6 * a.size


def _both_sides(first: Correction, second: Correction) -> Correction:
    subject, way = first.fault.split(" too ")
    subject, size = f"both {subject.split(maxsplit=1)[1]}s", round((first.size + second.size) / 2, 1)
    text = f"{subject} {size:.0f}° too {way}{_where(first.phrase, first.start, first.end)}"
    return replace(first, fault=f"{subject} too {way}", size=size, text=text)


def _where(phrase: str, start: float, end: float) -> str:
    return f"{f' in {phrase}' if phrase else ''}, {start:.1f} to {end:.1f} s"


def _stretches(values: np.ndarray, threshold: float) -> Iterator[tuple[float, int, int]]:
    """Each stretch that passes the threshold, out to where it has half died away: its peak, start and end."""
    values = values.copy()
    for _ in range(4 * MOST):
        peak = int(values.argmax())
        if (height := float(values[peak])) <= threshold:
            return
        start, end = next(span for span in true_spans(values > max(0.55 * height, 1)) if span[0] <= peak < span[1])
        if end - start >= min(WINDOW, len(values) / 2):
            yield height, start, end
        values[max(start - WINDOW, 0) : end + WINDOW] = 0


def _placed(judgement: Judgement, start: int, end: int) -> tuple[str, float, float]:
    phrase = judgement.template.phrase_at(float(np.median(judgement.apart.moments[start:end])) / RATE)
    return phrase, round(start / RATE, 2), round((end - 1) / RATE, 2)


def _weight(height: float, start: int, end: int) -> float:
    return float(height * (min(end - start, 4 * RATE) / RATE) ** 0.15)


def _shape(judgement: Judgement, headings: np.ndarray) -> Iterator[Ranked]:
    apart, lasting = judgement.apart, judgement.lasting()
    for index in np.flatnonzero(judgement.importance):
        for height, start, end in _stretches(lasting[:, index], THRESHOLD):
            strength = (judgement.deviation[:, index] * (judgement.part_trust[:, index] > 0))[start:end]
            core = start + np.flatnonzero(strength >= 0.8 * np.percentile(strength, 75))
            wrong = misplacement(PARTS[index], apart.mine[core], apart.theirs[core])
            phrase, first, last = _placed(judgement, start, end)
            text = f"{wrong.subject} {wrong.degrees:.0f}° {wrong.way}{_where(phrase, first, last)}"
            fault, size = f"{wrong.subject} {wrong.way}", round(wrong.degrees, 1)
            view = _view(PARTS[index], wrong.axis, float(np.median(headings[core])))
            yield (
                _weight(height, start, end),
                Correction(PARTS[index], first, last, text, "shape", fault, size, phrase, view),
            )


def _view(part: str, axis: np.ndarray, heading: float) -> float:
    """Along the axis of the error, from the front if that shows it, and from the part's own side if not."""
    side = -1 if part.startswith("right") else 1
    angle = (np.degrees(np.arctan2(axis[0], -axis[1])) * side + 45) % 180 - 45
    return round(float(np.clip(angle, -30, 90) * side + np.degrees(heading)))


def _timing(judgement: Judgement) -> Iterator[Ranked]:
    if (off := abs(np.log(judgement.pace)) / judgement.tempo_tolerance) > _TIMING_THRESHOLD:
        dancing = np.flatnonzero(judgement.apart.effort)
        _, first, last = _placed(judgement, dancing[0], dancing[-1] + 1)
        fault = "too slow" if judgement.pace > 1 else "too fast"
        text = f"{abs(1 / judgement.pace - 1):.0%} {fault} throughout"
        yield _below_shape(off), Correction("trunk", first, last, text, "tempo", fault, round(judgement.pace - 1, 3))
    lasting = trusted_mean(judgement.lags / judgement.lag_tolerance, judgement.clarity, WINDOW)
    lasting *= np.minimum(moving_mean(judgement.clarity, WINDOW) / 0.25, 1)
    for sign, fault in ((1, "late"), (-1, "early")):
        for height, start, end in _stretches(sign * lasting, _TIMING_THRESHOLD):
            lags = sign * judgement.lags[start:end]
            size = float(np.percentile(lags, 65))
            phrase, first, last = _placed(judgement, start, end)
            text = f"{duration(size, judgement.template.beat)} {fault}{_where(phrase, first, last)}"
            correction = Correction("trunk", first, last, text, "timing", fault, round(sign * float(size), 3), phrase)
            yield _below_shape(_weight(height, start, end)), correction


def _below_shape(height: float) -> float:
    """Timing is measured through the shapes, so a clear fault of shape comes first."""
    return THRESHOLD * (height / (_TIMING_THRESHOLD * 1.3)) ** 0.5


def _not_in_its_place(judgement: Judgement) -> Iterator[Ranked]:
    template, dancing = judgement.template, np.flatnonzero(judgement.apart.effort)
    faults = (("left_out", "left out", judgement.missing), ("order", "danced out of order", judgement.misplaced))
    for kind, fault, (start, end) in (
        (kind, fault, span) for kind, fault, frames in faults for span in true_spans(frames)
    ):
        if end - start < min(_SHORTEST_GAP, 0.3 * len(judgement.missing)):
            continue
        first, last = start / RATE, end / RATE
        names = [p.name for p in template.phrases if min(p.end, last) - max(p.start, first) > 0.6 * (p.end - p.start)]
        partly = template.phrase_at((first + last) / 2)
        what = ", ".join(names) or (f"part of {partly}" if partly else f"{first:.1f} to {last:.1f} s of the standard")
        moments = judgement.apart.moments[dancing]
        at = dancing[np.minimum(np.abs(moments - start), np.abs(moments - end)).argmin()] / RATE
        span = round(max(at - 0.5, 0), 2), round(min(at + 0.5, (len(judgement.lags) - 1) / RATE), 2)
        correction = Correction("trunk", *span, f"{what} {fault}", kind, fault, round(last - first, 2))
        yield THRESHOLD * (1 + 10 * (end - start) / len(judgement.missing)), replace(correction, phrase=partly)
