"""Compares a team with a team's standard, or its dancers with each other."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..batch import attempt
from ..compare.aligning.costs import speeds
from ..compare.judge.differences import Differences
from ..compare.music import start_by_sound
from ..compare.poses import RATE, Poses, poses_of
from ..compare.settings import SETTINGS
from ..compare.template import STRICTNESS, Template
from ..errors import Refusal
from ..messages import Message, comma_list
from ..motion.group import Group
from ..motion.series import interpolate_at
from ..progress import Progress, silent, subprogress, with_progress
from ..video.lifting.flat import with_depth
from .aligning import align_team
from .assignments import AlignedTeam
from .carrying import judge_prop
from .cues import choose_cues
from .formation import Formation, judge_against_opening, judge_against_standard
from .members import judge_member
from .peers import align_peers
from .places import as_points, floor_places, nan_mean
from .result import Member, TeamComparison
from .roles import given_roles
from .unison import lag_tolerance, measure_unison, usual_speed

_NOTABLE_SCALE = 0.2
"""The logarithm of the ratio by which a team stands wider or closer than the standard."""
_PAIR_LAG = 0.1
"""Seconds between two dancers, from which it matters who sets the time."""


def compare_team(
    group: Group, template: Template | None = None, wave: bool | None = None, progress: Progress = silent
) -> TeamComparison:
    """Judge each member against their role, and the team's unison and formation.

    With no standard, the dancers are held against each other. `wave` then says whether each is meant to trail the one
    before; by default that is worked out.
    """
    takes = [with_depth(each) for each in group.members]
    seen = [index for index, each in enumerate(takes) if not attempt(each.require_analysable).problem]
    if len(seen) < 2:
        raise Refusal("fewer than two of its dancers are tracked. Record them again.").about(group.name)
    progress(0, Message("Aligning the team"))
    poses = {index: poses_of(takes[index]) for index in seen}
    has_roles = bool(template and template.roles)
    if template:
        given = given_roles([group.roles[index] for index in seen], template.roles, template.name) if has_roles else {}
        team = align_team(list(poses.values()), template if has_roles else _for_everybody(template, len(seen)), given)
    else:
        team = align_peers([takes[index] for index in seen], list(poses.values()), wave)
    team = _in_group(team, seen)
    dancers, slack = (
        [poses[index] for index in team.assignments],
        STRICTNESS[template.strictness if template else "normal"],
    )
    formation = _judge_formation(dancers, team, template, slack)
    speed = usual_speed(dancers)
    tolerance = lag_tolerance(speed) * slack
    start = start_by_sound(takes[seen[0]], template, team.clock)[0] if template else None

    members, differences, corrections = [Member(None, "", None, None)] * len(takes), list[Differences](), {}
    lags = np.full((len(team.clock.moments), len(takes)), np.nan)
    judging = with_progress(list(enumerate(team.assignments.items())), subprogress(progress, 0.5, 1), "Comparing take")
    for column, (index, assignment) in judging:
        judged = judge_member(takes[index], poses[index], assignment, tolerance, start, formation, column)
        lags[:, index], corrections[index] = judged.lags, judged.corrections
        if judged.differences:
            differences.append(judged.differences)
        role = assignment.role if has_roles else None
        name = template.roles[role] if template and role is not None else ""
        members[index] = Member(role, name, judged.usual_lag, judged.comparison)

    in_unison, in_formation = measure_unison(lags / tolerance, differences, speed, slack), formation.frame_scores()
    moving = np.minimum(np.mean([speeds(each) for each in dancers], axis=0) / speed, 1) + 1e-3
    scores = [each.comparison.score for each in members if each.comparison and each.comparison.score is not None]

    def at_own_frames(values: np.ndarray, columns: Sequence[int] | None = None) -> np.ndarray:
        if columns is not None:
            values, known = np.full((len(values), len(takes), *values.shape[2:]), np.nan), values
            values[:, columns] = known
        return interpolate_at(values, group.times * RATE).astype(np.float32)

    result = TeamComparison(
        standard=template.name if template else "",
        score=_mean_score(np.array(scores)),
        unison=_mean_score(in_unison, moving),
        formation=_mean_score(in_formation),
        members=tuple(members),
        cues=choose_cues(members, corrections, team.wave, tolerance * SETTINGS.timing_threshold),
        notes=tuple(_notes(members, team, template, formation)),
        wave=team.wave,
        mirrored=team.clock.mirrored,
        times=group.times,
        moments=at_own_frames(team.clock.moments / RATE),
        in_unison=at_own_frames(in_unison),
        in_formation=at_own_frames(in_formation),
        lags=at_own_frames(lags),
        paths=at_own_frames(as_points(floor_places(list(poses.values()))), seen),
        marks=at_own_frames(as_points(formation.marks), list(team.assignments)),
        off_mark=at_own_frames(formation.off_mark, list(team.assignments)),
    )
    return result.with_prop(template.prop, judge_prop(takes, template, result)) if template else result


def _for_everybody(template: Template, count: int) -> Template:
    """Give a soloist's standard to each of a team. All its roles stand on one spot, so it has no formation."""
    return replace(template, roles=("",) * count, partners=(template.take,) * (count - 1))


def _in_group(team: AlignedTeam, seen: Sequence[int]) -> AlignedTeam:
    """Number the members as the group does, which also holds those who were never tracked."""
    wave = team.wave and team.wave._replace(order=tuple(seen[each] for each in team.wave.order))
    return team._replace(
        assignments={seen[index]: assignment for index, assignment in team.assignments.items()}, wave=wave
    )


def _judge_formation(dancers: Sequence[Poses], team: AlignedTeam, template: Template | None, slack: float) -> Formation:
    if not template or not template.roles or team.marks is None or team.turns is None:
        return judge_against_opening(dancers, slack)
    leg_length = float(np.median([each.poses.leg_length for each in template.role_templates]))
    return judge_against_standard(dancers, team.marks, team.turns, leg_length, slack)


def _mean_score(values: np.ndarray, weights: np.ndarray | float = 1.0) -> float | None:
    return None if np.isnan(mean := float(nan_mean(values, 0, weights))) else round(mean, 2)


def _notes(
    members: Sequence[Member], team: AlignedTeam, template: Template | None, formation: Formation
) -> Iterator[str]:
    unscored = sum(not each.comparison or each.comparison.score is None for each in members)
    if template and (missing := set(range(len(template.roles))) - {each.role for each in members}):
        yield Message(
            "Nobody dances these roles: {roles}.", roles=comma_list(template.roles[r] for r in sorted(missing))
        )
    spare = max(len(members) - len(template.roles), 0) if template and template.roles else 0
    if template and spare:
        words = "The standard has {roles} roles for these {dancers} dancers. Those with no role are not scored."
        yield Message(words, roles=len(template.roles), dancers=len(members))
    if not template and all(each.lag is None and not each.comparison for each in members):
        yield Message("These dancers do different things, so they cannot be held against each other.")
    elif not template and unscored == len(members):
        yield Message("Each dancer has a part of their own, so only their timing is compared.")
    elif unscored > spare:
        words = "Not scored, as they are hardly seen or dance something else: {count} of them."
        yield Message(words, count=unscored - spare)
    if not template and unscored == len(members):
        yield Message("To judge each part, make a team standard from a good take.")
    lags = [abs(each.lag) for each in members if each.lag is not None]
    if template and len(lags) == 2 and max(lags) > _PAIR_LAG:
        yield Message("Of two dancers, the first role sets the time, unless the other is plainly steadier.")
    if not template and len(members) - unscored == 2:
        yield Message("Two dancers are held against each other, and a difference may be either's fault.")
    if team.clock.mirrored:
        yield Message("The whole team danced the mirror image of the standard.")
    if team.wave and team.wave.meant is None:
        words = "A wave passes down the line, {seconds:.2f} s from one dancer to the next. That lag is taken as meant."
        yield Message(words, seconds=team.wave.step)
    if np.isnan(formation.off_mark).all():
        yield Message("Places on the floor are not judged. That needs a team standard, and dancers whose travel shows.")
    elif not template or not template.roles:
        yield Message("Places count from how the team stood at the start.")
    elif abs(np.log(formation.scale)) > _NOTABLE_SCALE:
        words = "The team's spacing is {share:.0%} of the standard's. That is put down to the room, and costs nothing."
        yield Message(words, share=formation.scale)
