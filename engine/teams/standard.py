"""Makes a team's standard: a role for each person, all on one floor and one clock."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..compare.average import average_take
from ..compare.learning import danced_span, require_limbs, template_of_one
from ..compare.music import with_music_of
from ..compare.poses import RATE, Poses, poses_of
from ..compare.template import SourceTake, Template
from ..errors import Refusal
from ..motion.group import Group
from ..motion.take import Take
from ..props import require_holders
from ..video.lifting.flat import with_depth
from .peers import accidental_lags
from .places import floor_places, line_order, nan_mean


def make_team_template(group: Group, name: str, sources: Sequence[SourceTake] = (), prop: str = "") -> Template:
    """Make a standard from one good take of a team. The time in which everybody waits is cut from either end.

    Roles that have names keep the members' order. Otherwise they are numbered along the line in which people stand.
    """
    if prop:
        require_holders(prop, len(group))
    members = [with_depth(each) for each in group.members]
    for member in members:
        member.require_analysable()
    poses = list(map(poses_of, members))
    order = range(len(group)) if any(group.roles) else _along_the_line(poses)
    # Or a team that is perfectly together would be told that it is not.
    members = [
        _shift_take(each, round(lag * each.fps / RATE))
        for each, lag in zip(members, accidental_lags(poses), strict=True)
    ]
    group = replace(group, members=tuple(members[index] for index in order))
    roles = tuple(group.roles[index].strip() or str(number) for number, index in enumerate(order, 1))
    if len({role.casefold() for role in roles}) < len(roles):
        raise Refusal("{standard}: two roles have the same name. Give each its own.", standard=name)
    starts, ends = zip(*map(danced_span, group.members), strict=True)
    first, *others = group.trimmed(min(starts), max(ends)).members
    template = replace(
        template_of_one(first, name),
        roles=roles,
        # Only the first role's footage is shown, and a standard keeps no more of anybody than it needs.
        partners=tuple(replace(average_take([each], name), footage=None) for each in others),
        prop=prop,
        sources=tuple(sources[index] if sources else SourceTake(members[index].name) for index in order),
        origin=min(starts),
    )
    for role in template.role_templates:
        require_limbs(role)
    return with_music_of(template, first)


def _shift_take(take: Take, frames: int) -> Take:
    """Bring a take forward by some frames, holding its pose at the end that this leaves empty."""
    kept = np.clip(np.arange(len(take)) + frames, 0, len(take) - 1)
    return replace(take, positions=take.positions[kept], confidence=take.confidence[kept])


def in_line(takes: Sequence[Take]) -> list[int]:
    """Order a team along its line. Refuses too few dancers, and too many."""
    return _along_the_line(list(map(poses_of, Group.of(takes).members)))


def _along_the_line(poses: Sequence[Poses]) -> list[int]:
    """Order people from the front of a file, or from the left of a row as the audience sees it."""
    order = line_order(places := floor_places(poses))
    steps = np.diff(places[:, order], axis=1) * np.exp(-1j * np.array([poses[each].heading for each in order[1:]]).T)
    along = complex(nan_mean(steps.ravel()))  # Real toward the dancers' left, and imaginary toward their back.
    return order[::-1] if (along.real if abs(along.real) > abs(along.imag) else along.imag) < 0 else order
