"""Makes a team's standard: a role for each person, all on one floor and one clock."""

from collections.abc import Sequence
from dataclasses import replace

from ..compare.average import average_take
from ..compare.learning import danced_span, require_limbs, template_of_one
from ..compare.music import with_music_of
from ..compare.template import SourceTake, Template
from ..errors import Refusal
from ..motion.group import Group
from ..video.lifting.flat import with_depth


def make_team_template(group: Group, name: str, sources: Sequence[SourceTake] = (), prop: str = "") -> Template:
    """Make a standard from one good take of a team. Its roles are in the order of the members.

    A member with no role gives one named by its number. The time in which everybody waits is cut from either end.
    """
    roles = tuple(role.strip() or str(number) for number, role in enumerate(group.roles, 1))
    if len({role.casefold() for role in roles}) < len(roles):
        raise Refusal("{standard}: two roles have the same name. Give each its own.", standard=name)
    group = replace(group, members=tuple(map(with_depth, group.members)))
    for member in group.members:
        member.require_analysable()
    starts, ends = zip(*map(danced_span, group.members), strict=True)
    first, *others = group.trimmed(min(starts), max(ends)).members
    template = replace(
        template_of_one(first, name),
        roles=roles,
        # Only the first role's footage is shown, and a standard keeps no more of anybody than it needs.
        partners=tuple(replace(average_take([each], name), footage=None) for each in others),
        prop=prop,
        sources=tuple(sources or (SourceTake(each.name) for each in group.members)),
        origin=min(starts),
    )
    for role in template.role_templates:
        require_limbs(role)
    return with_music_of(template, first)
