"""Describes each fault of shape, and picks the few things that a dancer should work on first."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ...motion.series import moving_mean, true_spans
from ...motion.skeleton import MIRRORED_PARTS, PARTS, other_side
from ..poses import IN_PART, RATE
from ..result import Correction
from ..template import Template
from .differences import Differences
from .faults import Fault, correction_at
from .misplacement import Misplacement, find_misplacement, knee_errors
from .shape import Shape

MOST = 3
_DEARER, _MOMENT = 3, 3
_VIEWS = {"in": 0, "out": 0, "left": 0, "right": 0, "forward": 80, "back": 80}
_BOTH_KNEES = 12.0
"""Degrees by which each knee must be out, the same way, for a fault of one leg to be one of depth."""


def shape_faults(shape: Shape, template: Template) -> Iterator[Fault]:
    """Yield a fault for each stretch in which a part that matters is coloured."""
    differences = shape.differences
    for index in np.flatnonzero(shape.matters & shape.faults.any(axis=0)):
        part, deviation = PARTS[index], shape.deviation[:, index]
        confidence = differences.confidence * ~differences.shaking * IN_PART[:, index]
        errors = (differences.degrees * confidence).sum(axis=1) / IN_PART[:, index].sum()
        for start, end in true_spans(shape.faults[:, index]):
            strength = (errors * deviation)[start:end]
            core = start + np.flatnonzero(
                strength >= 0.8 * np.percentile(strength[strength >= 0.1 * strength.max()], 75)
            )
            pair, side = (differences.take.directions, differences.standard.directions), part.rpartition("_")[0]
            found = _misplacement(differences, index, core, slice(start, end))
            # The moment that is shown is where the fault is near its worst.
            worst = np.flatnonzero(deviation[start:end] > 0.5 * deviation[start:end].max())[[0, -1]] + start
            if found.direction == "path":  # That gives a dancer nothing to do, so say what is wrong at its worst.
                peak = start + int(moving_mean(strength, _MOMENT).argmax())
                core = np.arange(max(peak - _MOMENT, start), min(peak + _MOMENT + 1, end))
                found = _misplacement(differences, index, core, slice(core[0], core[-1] + 1))
                worst = np.clip([peak - RATE // 3, peak + RATE // 3], start, end - 1)
            if part.endswith("leg") and shape.seen[core, MIRRORED_PARTS[index]].mean() > 0.5:
                knees = knee_errors(pair[0][core], pair[1][core])
                if (knees * np.sign(knees[0])).min() > max(_BOTH_KNEES, 0.6 * np.abs(knees).max(), 0.5 * found.degrees):
                    way = "bent" if knees[0] > 0 else "straight"
                    found = found._replace(
                        subject="knee", direction=way, degrees=float(np.abs(knees).mean()), axis=np.eye(3)[0]
                    )
                    side = "both"
            heading = float(np.median(differences.take.heading[core]))
            correction = replace(
                correction_at(differences, template, (worst[0], worst[1] + 1), "shape", found.direction),
                part=part,
                side=side,
                subject=found.subject,
                size=round(found.degrees, 1),
                stated_size=found.degrees,
                view=0.0 if differences.is_flat else _best_view(part, found, heading),
            )
            lasting = min((end - start) / RATE, 4) / 2
            yield Fault(
                correction,
                float(shape.peaks[index] * deviation[start:end].max() / deviation.max() * min(lasting, 1) ** 0.1),
                float(shape.losses[start:end, index].sum()),
            )


def _misplacement(differences: Differences, index: int, worst: np.ndarray, span: slice) -> Misplacement:
    """Say how a part is out. In a flat take, only bones that are out in the picture count, and by no more than that."""
    pair = differences.take.directions, differences.standard.directions
    confidence = differences.confidence * ~differences.shaking
    if not differences.is_flat:
        return find_misplacement(PARTS[index], *pair, confidence, worst, span)
    shown = np.median((differences.degrees * (confidence > 0))[worst], axis=0) * IN_PART[:, index]
    found = find_misplacement(PARTS[index], *pair, confidence * (shown >= shown.max() / 2), worst, span)
    return found._replace(degrees=min(found.degrees, float(shown.max())))


def _best_view(part: str, found: Misplacement, heading: float) -> float:
    """Look from where the fault shows as it is worded: from the front if that does, and else from the part's side."""
    side = -1 if part.startswith("right") else 1
    angle = (np.degrees(np.arctan2(found.axis[0], -found.axis[1])) * side + 45) % 180 - 45
    angle = _VIEWS.get(found.direction, angle)
    return round(float(np.clip(angle, -30, 90) * side + np.degrees(heading)))


def choose_corrections(faults: Iterable[Fault], points_per_loss: float) -> tuple[Correction, ...]:
    """Return up to `MOST` corrections, most important first. A fault that recurs is said once, with all its points."""
    ranked = sorted(faults, key=lambda each: -each.priority)
    corrections = [replace(each.correction, points=each.loss * points_per_loss) for each in ranked]
    # Twice, since a correction that comes to cover both sides takes in others.
    corrections = _merged(_merged(corrections))
    # The plainest fault comes first, unless another costs far more. The rest follow by their cost.
    dearest = sorted(corrections, key=lambda each: -each.points * (_DEARER if each is corrections[0] else 1))
    return tuple(replace(each, points=round(each.points, 1)) for each in dearest[:MOST])


def _merged(corrections: list[Correction]) -> list[Correction]:
    chosen: list[Correction] = []
    for later in corrections:
        for index, earlier in enumerate(chosen):
            if _is_other_side(earlier, later):
                size = round((earlier.size + later.size) / 2, 1)
                earlier = replace(earlier, side="both", size=size, stated_size=size)
            elif not _repeats(earlier, later):
                continue
            chosen[index] = replace(earlier, points=earlier.points + later.points)
            break
        else:
            chosen.append(later)
    return chosen


def _is_same_error(first: Correction, second: Correction) -> bool:
    """Say whether two corrections find the same thing wrong, on whichever side."""
    return (first.kind, first.subject, first.direction) == (second.kind, second.subject, second.direction)


def _repeats(earlier: Correction, later: Correction) -> bool:
    """Say whether a correction adds nothing. A low forearm is a low arm, and one joint gets one piece of advice."""
    same_place = later.part in (earlier.part, other_side(earlier.part)) and earlier.side in (later.side, "both")
    same_fault = earlier.direction == later.direction or earlier.subject == later.subject != ""
    same_kind = earlier.kind == later.kind and (earlier.phrase == later.phrase or earlier.kind != "left_out")
    return same_place and same_fault and same_kind


def _is_other_side(earlier: Correction, later: Correction) -> bool:
    overlap = min(earlier.end, later.end) - max(earlier.start, later.start)
    opposite = _is_same_error(earlier, later) and {earlier.side, later.side} == {"left", "right"}
    return opposite and overlap > 0.5 * (later.end - later.start) and later.size > 0.6 * earlier.size
