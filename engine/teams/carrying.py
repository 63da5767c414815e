"""Judges the path of the prop that a team carries: how high it is held, and whether a dragon bunches."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..compare.poses import RATE
from ..compare.result import Correction
from ..compare.template import STRICTNESS, Template
from ..compare.words.wording import with_time
from ..messages import Message
from ..motion.cleaning.repairs import REPAIRED
from ..motion.series import interpolate_at, length, moving_mean, nan_to_zero, true_spans
from ..motion.skeleton import JOINT, PARTS, SIDES
from ..motion.take import Take
from ..props import HOLDERS
from ..props.paths import carried_heights
from .result import Cue, TeamComparison
from .settings import TEAM_SETTINGS

_WRISTS = [JOINT[f"{side}_wrist"] for side in SIDES]
_ARMS = [PARTS.index(f"{side}_arm") for side in SIDES]
_HEIGHT_WORDS = {
    ("lion", False): ("Hold the lion's head higher", "the lion's head is {metres:.2f} m too low"),
    ("lion", True): ("Hold the lion's head lower", "the lion's head is {metres:.2f} m too high"),
    ("head", False): ("Hold the dragon's head higher", "the dragon's head is {metres:.2f} m too low"),
    ("head", True): ("Hold the dragon's head lower", "the dragon's head is {metres:.2f} m too high"),
    ("dragon", False): ("Lift your pole", "the dragon sags by {metres:.2f} m"),
    ("dragon", True): ("Lower your pole", "the dragon is {metres:.2f} m too high"),
    ("pole", False): ("Lift your pole", "the pole is {metres:.2f} m too low"),
    ("pole", True): ("Lower your pole", "the pole is {metres:.2f} m too high"),
}
"""The advice and what was measured, by what is held and whether it is too high."""
_GAP_WORDS = {
    (False, False): "Leave the dragon more room in front of you",
    (False, True): "Leave the dragon more room behind you",
    (True, False): "Keep up with the pole in front",
    (True, True): "Wait for the pole behind",
}
"""By whether the gap is too wide, and whether it is the doing of the dancer in front of it."""


class _Excess(NamedTuple):
    """A stretch of frames in which something is beyond its tolerance, and its mean signed size there."""

    frames: slice
    size: float
    points: float


def judge_prop(takes: Sequence[Take], template: Template, result: TeamComparison) -> list[Cue]:
    """Find each member's worst fault of height, and of spacing. `takes` are the members of the judged group."""
    if len(template.roles) not in HOLDERS.get(template.prop, ()):
        return []
    standard = template.mirror_image if result.mirrored else template
    members = {each.role: index for index, each in enumerate(result.members) if each.role is not None}
    carriers = {role: index for role, index in members.items() if template.prop != "lion" or role == 0}
    cues = [cue for role, index in carriers.items() for cue in _heights(takes[index], index, role, standard, result)]
    return cues + (_gaps(members, standard, result) if template.prop == "dragon" else [])


def _heights(take: Take, index: int, role: int, template: Template, result: TeamComparison) -> Iterator[Cue]:
    """Compare at the member's own moment and in their own size, so that being late or short is not sagging."""
    if not any(PARTS[arm] in template.parts for arm in _ARMS):
        return
    wanted = carried_heights(template.prop, template.role_templates[role].take.positions, RATE)[0]
    heights, size = carried_heights(template.prop, take.positions, take.fps)
    moments = nan_to_zero(result.moments - nan_to_zero(result.lags[:, index])) * RATE
    near = interpolate_at(wanted, moments + np.linspace(-1, 1, 5)[:, None] * TEAM_SETTINGS.prop_leeway * RATE)
    is_off = (heights < near.min(axis=0)) | (heights > near.max(axis=0))
    errors = np.where(is_off, heights - interpolate_at(wanted, moments), 0)
    errors = moving_mean(errors, round(TEAM_SETTINGS.prop_leeway * take.fps))
    judged = (take.confidence[:, _WRISTS].max(axis=1) > REPAIRED) & ~np.isnan(result.moments)
    judged &= ~template.unjudged_at(moments)[:, _ARMS].all(axis=1)
    if worst := _worst(errors * judged, TEAM_SETTINGS.prop_height, template, result):
        held = "head" if (template.prop, role) == ("dragon", 0) else template.prop
        advice, measured = _HEIGHT_WORDS[held, worst.size > 0]
        yield _cue(index, Message(advice), Message(measured, metres=abs(worst.size) * size), worst, template, result)


def _gaps(members: dict[int, int], template: Template, result: TeamComparison) -> list[Cue]:
    """Compare each gap with the gap between the two marks, which already allow for the team's usual spacing."""
    found = {}
    for role in (role for role in sorted(members) if role + 1 in members):
        pair = [members[role], members[role + 1]]
        paths, marks = result.paths[:, pair], result.marks[:, pair]
        gap, wanted = (length(each[:, 0] - each[:, 1]) for each in (paths, marks))
        shares = nan_to_zero((gap - wanted) / np.maximum(wanted, 0.5))
        if worst := _worst(shares, TEAM_SETTINGS.prop_gap, template, result):
            leader, follower = np.nansum(length(paths - marks)[worst.frames], axis=0)
            index, is_wide = pair[0] if leader > follower else pair[1], worst.size > 0
            metres = float(np.abs(gap - wanted)[worst.frames].mean())
            words = "the dragon is stretched by {metres:.2f} m" if is_wide else "the dragon bunches by {metres:.2f} m"
            advice = Message(_GAP_WORDS[is_wide, index == pair[0]])
            # One dancer out of place spoils the gaps on both sides, and the bunch is what an audience sees.
            if index not in found or not is_wide:
                found[index] = _cue(index, advice, Message(words, metres=metres), worst, template, result)
    return list(found.values())


def _worst(errors: np.ndarray, tolerance: float, template: Template, result: TeamComparison) -> _Excess | None:
    """Return the dearest stretch that is long enough to be seen."""
    tolerance *= STRICTNESS[template.strictness]
    found, danced = [], max(int((~np.isnan(result.moments)).sum()), 1)
    for start, end in (span for sign in (1, -1) for span in true_spans(sign * errors > tolerance)):
        if result.times[end - 1] - result.times[start] >= TEAM_SETTINGS.shortest_prop_fault:
            size = float(errors[start:end].mean())
            share = (end - start) / danced * min(abs(size) / tolerance, 3) / np.sqrt(len(template.roles))
            found.append(_Excess(slice(start, end), size, round(float(TEAM_SETTINGS.prop_points * share), 1)))
    return max(found, key=lambda each: each.points, default=None)


def _cue(index: int, advice: str, fault: Message, excess: _Excess, template: Template, result: TeamComparison) -> Cue:
    start, end = (round(float(each), 2) for each in result.times[excess.frames][[0, -1]])
    early, late = (template.phrase_at(float(each)) for each in np.quantile(result.moments[excess.frames], [0.25, 0.75]))
    phrase = early if early == late else ""
    measured = with_time(fault, Correction("trunk", start, end, "prop", phrase=phrase))
    return Cue((index,), "prop", advice, measured, start, end, excess.points)
