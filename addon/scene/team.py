"""Puts a judged team on stage. Its members are figures with the same `group`."""

from collections.abc import Sequence

import bpy

from ...engine.compare.template import Template
from ...engine.teams.result import TeamComparison
from .figure import Figure, standard_figure
from .props.holding import give_prop, props_of
from .stage import keep_comparison, set_standard


def show_team(
    scene: bpy.types.Scene, members: Sequence[Figure], result: TeamComparison, standard: Template | None
) -> None:
    """Keep a team's result on its figures, which are in the result's order, for `arrange` to show.

    The standard replaces the one on stage, and the team takes up its prop.
    """
    staged = standard_figure(scene)
    if (staged and staged.packed("template")) != (standard and standard.pack()):
        set_standard(scene, standard)
    for figure, member in zip(members, result.members, strict=True):
        figure.role = member.role
        figure.store("comparison", None)
        figure.store("team", None)
        if member.comparison:
            keep_comparison(figure, member.comparison)
    members[0].store("team", result, {"members": [figure.uid for figure in members]})
    if holders := [members[index] for index in result.carriers]:
        wanted = result.prop, [figure.uid for figure in holders]
        if wanted not in [(prop.kind, prop.holders) for prop in props_of(holders)]:
            give_prop(holders, result.prop)
