"""Chooses what a teacher would call out to a team, from its members' corrections."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..compare.result import Correction
from ..messages import Message
from .result import Cue, Member, Wave, in_calling_order

MOST = 6
_LIKE_SIZE = 1.7
"""The ratio within which two faults are stated as one, by their mean."""


def choose_cues(
    members: Sequence[Member], found: Mapping[int, Sequence[Correction]], wave: Wave | None, tolerance: float
) -> tuple[Cue, ...]:
    """Say each fault once, to all who have it. `tolerance` is the seconds of lag that are corrected."""
    shared = defaultdict[tuple[str, ...], dict[int, Correction]](dict)
    for index, corrections in found.items():
        for each in corrections:
            shared[each.kind, each.cue, each.fault].setdefault(index, each)
    on_wave = _on_wrong_wave(members, wave, tolerance)
    of_wave = [
        alike.pop(index)
        for alike in shared.values()
        for index in on_wave
        if index in alike and alike[index].direction in ("behind", "ahead")
    ]
    cues = [_cue(each, len(found)) for alike in shared.values() for each in _like_sets(alike)]
    if wave and of_wave:
        cues.append(_wave_cue(wave, of_wave, len(found)))
    return in_calling_order(cues)[:MOST]


def _like_sets(alike: dict[int, Correction]) -> list[dict[int, Correction]]:
    """Split like corrections into sets of much the same time and size, which a cue can then state truly of each."""
    sets: list[dict[int, Correction]] = []
    for index, each in sorted(alike.items(), key=lambda item: (item[1].start - item[1].end, item[1].start)):
        for found in sets:
            if _is_like(each, next(iter(found.values()))):
                found[index] = each
                break
        else:
            sets.append({index: each})
    return sets


def _is_like(correction: Correction, longest: Correction) -> bool:
    shared = min(correction.end, longest.end) - max(correction.start, longest.start)
    smaller, larger = sorted(abs(each.stated_size) for each in (correction, longest))
    return shared >= (longest.end - longest.start) / 2 and larger <= _LIKE_SIZE * smaller


def _cue(found: dict[int, Correction], count: int) -> Cue:
    """Word the dearest of some members' like corrections, with their mean size and their whole time."""
    dearest = max(found.values(), key=lambda each: each.points)
    typical = replace(dearest, stated_size=float(np.mean([each.stated_size for each in found.values()])))
    if len(found) > 1:
        phrases = {each.phrase for each in found.values()}
        start, end = min(each.start for each in found.values()), max(each.end for each in found.values())
        typical = replace(typical, start=start, end=end, phrase=typical.phrase if len(phrases) == 1 else "")
    who = () if len(found) == count > 1 else tuple(sorted(found))
    points = round(sum(each.points for each in found.values()) / count, 1)
    return Cue(who, typical.kind, typical.cue, typical.text, typical.start, typical.end, points)


def _on_wrong_wave(members: Sequence[Member], wave: Wave | None, tolerance: float) -> list[int]:
    """List those who are only out of time because the whole wave runs too fast or too slowly."""
    if not wave or wave.meant is None or abs(wave.step - wave.meant) * (len(wave.order) - 1) < 2 * tolerance:
        return []
    offsets = np.array([members[each].lag or 0 for each in wave.order])
    offsets -= (wave.step - wave.meant) * np.arange(len(offsets))
    return [each for each, off in zip(wave.order, offsets - np.median(offsets), strict=True) if abs(off) < tolerance]


def _wave_cue(wave: Wave, corrections: Sequence[Correction], count: int) -> Cue:
    is_slow = wave.step > (wave.meant or 0)
    advice = Message("Pass the wave on sooner" if is_slow else "Let the wave reach you first")
    words = "the wave takes {danced:.2f} s from one dancer to the next, and should take {meant:.2f} s"
    start, end = min(each.start for each in corrections), max(each.end for each in corrections)
    points = round(sum(each.points for each in corrections) / count, 1)
    return Cue((), "wave", advice, Message(words, danced=wave.step, meant=wave.meant), start, end, points)
