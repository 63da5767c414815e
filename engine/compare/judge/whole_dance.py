"""Finds the faults that no bone's direction shows: jumps too low, travel gone astray, and holds cut short."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...motion.series import dot, interpolate_gaps, length, moving_mean, true_spans
from ..poses import RATE, Poses
from ..settings import SETTINGS
from ..template import STRICTNESS, Template
from .differences import Differences
from .faults import Fault, correction_at

_LEGS = ("left_leg", "right_leg")
_NEARBY = 8
"""Frames by which a jump may be early or late."""
_TRAVEL_SECONDS = (2, 5)


def _lift(poses: Poses) -> np.ndarray:
    """Return how far the body is off the floor. The hips must rise too, since trackers lift the ankles in a squat."""
    hips, ankle = poses.path[:, 2], poses.path[:, 3]
    if np.isnan(ankle).mean() > 0.5 or np.isnan(hips).mean() > 0.5:
        return np.full(len(poses), np.nan)
    lift = np.minimum(ankle - np.nanpercentile(ankle, 25), hips - np.nanpercentile(hips, 50) + 0.05)
    return np.where(np.isnan(lift), np.nan, moving_mean(np.nan_to_num(lift), 1))


def height_faults(differences: Differences, template: Template) -> Iterator[Fault]:
    """Yield each of the standard's jumps and lifts that the dancer does not get up to."""
    take, standard = _lift(differences.take), _lift(differences.standard)
    if not np.nanmax(np.abs(np.diff(differences.take.path[:, 2])), initial=0) > 1e-4:
        return  # Positions that are centred on the hips show no height.
    jumps = true_spans((standard > SETTINGS.least_jump / 2) & (differences.frame_weights > 0))
    least = SETTINGS.least_jump_on_camera if differences.by_one_camera else SETTINGS.least_jump
    jumps = [span for span in jumps if standard[slice(*span)].max() > least]
    for start, end in jumps:
        span = max(start - _NEARBY, 0), min(end + _NEARBY, len(take))
        wanted, reached = standard[start:end].max(), max(take[slice(*span)].max(), 0)
        if reached < SETTINGS.jump_share / STRICTNESS[template.strictness] * wanted:
            short, clear = 1 - reached / wanted, min(wanted / (2 * SETTINGS.least_jump), 1)
            centimetres = float(100 * (wanted - reached) * differences.take.leg_length)
            found = correction_at(differences, template, span, "height", "low")
            found = replace(found, size=round(centimetres / 100, 2), stated_size=centimetres)
            yield Fault(found, 0.5 + 4 * short * clear**4, SETTINGS.height_price * short * clear**2 / len(jumps), _LEGS)


def travel_faults(differences: Differences, template: Template) -> Iterator[Fault]:
    """Yield the worst stretch in which the dancer goes the wrong way, not far enough, or far when they should stay."""
    dancing = np.flatnonzero(differences.frame_weights)
    take, standard = (interpolate_gaps(each.path[dancing, :2]) for each in (differences.take, differences.standard))
    if min(np.ptp(take, axis=0).max(), np.ptp(standard, axis=0).max()) < 0.01:
        return  # Positions that are centred on the hips show no travel.
    # Where the alignment jumps, the standard's place does too. In an unscored phrase a dancer may go anywhere.
    leaps = np.abs(np.diff(differences.moments[dancing], prepend=differences.moments[dancing[0]])) > RATE / 2
    unscored = np.diff(np.cumsum(template.unscored)[differences.moments[dancing].astype(int)], prepend=0) > 0
    take, standard = (
        np.cumsum(np.diff(path, axis=0, prepend=path[:1]) * ~skipped[:, None], axis=0)
        for path, skipped in ((take, unscored), (standard, leaps | unscored))
    )
    least, worst = SETTINGS.least_travel * STRICTNESS[template.strictness], None
    for seconds in _TRAVEL_SECONDS:
        frames = min(seconds * RATE, len(dancing) - 1)
        went, wanted = (each[frames:] - each[: len(each) - frames] for each in (take, standard))
        distance, misses = length(wanted), length(went - wanted)
        along = dot(went, wanted) / np.maximum(distance, 1e-6) ** 2
        astray = (distance > least) & (along < SETTINGS.travel_share)
        astray |= (length(went) > 2 * least) & (distance < SETTINGS.travel_share * length(went))
        at = int((misses * astray).argmax())
        if astray[at] and (worst is None or misses[at] > 1.1 * worst[0]):
            way = "far" if distance[at] <= least else "short" if length(went[at]) < 0.6 * distance[at] else "astray"
            worst = float(misses[at]), way, (int(dancing[at]), int(dancing[at + frames]) + 1)
    if worst:
        miss, way, span = worst
        metres = miss * differences.take.leg_length
        found = replace(
            correction_at(differences, template, span, "travel", way), size=round(metres, 2), stated_size=metres
        )
        yield Fault(found, 0.7 * miss / least, SETTINGS.travel_price * min(miss / (3 * least), 1), _LEGS)


def hold_faults(
    differences: Differences, template: Template, holds: list[tuple[int, int]], pace: float
) -> Iterator[Fault]:
    """Yield each of the standard's `holds` that the dancer leaves too soon, even allowing a little for their `pace`."""
    for first, last in holds:
        near = (differences.moments > first - 3) & (differences.moments < last + 3) & (differences.frame_weights > 0)
        if not (visits := true_spans(moving_mean(near, 3) > 0)):
            continue
        start, end = max(visits, key=np.ptp)
        wanted = (last - first) * min(pace, 1) ** 0.5
        if (
            end - start < SETTINGS.hold_share / STRICTNESS[template.strictness] * wanted
            and wanted - (end - start) > RATE
        ):
            seconds = (wanted - (end - start)) / RATE
            found = correction_at(differences, template, (start, end), "hold", "short")
            found = replace(
                found, size=round(seconds, 1), stated_size=seconds, standard_span=(first / RATE, last / RATE)
            )
            severity = (1 - (end - start) / wanted) * min(seconds / (2 * SETTINGS.shortest_hold), 1)
            yield Fault(found, 1 + 6 * severity, SETTINGS.hold_price * severity / len(holds), template.parts)
