"""A group's take in the list and on stage, which the operators of several steps treat as one."""

from collections.abc import Generator, Sequence
from typing import Any

import bpy

from ....engine.batch import Outcome
from ....engine.compare.template import Template
from ....engine.errors import Refusal
from ....engine.jobs.groups import add_team_standard
from ....engine.jobs.teams import judge_team
from ....engine.messages import Message
from ....engine.motion.group import Group
from ....engine.studio.review.team import review_cues
from ....engine.teams.result import Cue, TeamComparison
from ...scene.figure import Figure, dancers, find_figure, judged_teams
from ...scene.props.holding import key_new_props
from ...scene.reviews import feedback_on
from ...scene.staging import staging_of
from ...scene.team import show_team
from ...scene.timeline import frame_rate
from . import listing
from .task import STATUS, Step, Steps, attempt_in_worker, in_worker


def selected_team(scene: bpy.types.Scene) -> list[Any]:
    """List the entries of the selected take's team, or none if it is a soloist's."""
    entry = listing.active_take(scene)
    return members if entry and len(members := listing.with_partners(scene, entry)) > 1 else []


def needs_team(scene: bpy.types.Scene) -> str:
    """Give the disabled reason of whatever works on the selected team's figures."""
    if not (members := selected_team(scene)):
        return "Select a dancer of a team in the list"
    return "" if all(entry.figure for entry in members) else "Open the eye of each of its dancers in the list"


def figures_of(scene: bpy.types.Scene, entries: Sequence[Any]) -> list[Figure]:
    """List the figures of those entries that are on stage."""
    by_uid = {figure.uid: figure for figure in dancers(scene)}
    return [by_uid[entry.figure] for entry in entries if entry.figure in by_uid]


def staged_group(members: Sequence[Figure]) -> Group:
    """Make the group of some figures, with the names and the roles that the list gives them."""
    names = [figure.labels.get("dancer") or figure.label for figure in members]
    roles = [figure.labels.get("role", "") for figure in members]
    return Group.of([figure.take() for figure in members], members[0].label, names, roles)


def judge_on_stage(scene: bpy.types.Scene, members: Sequence[Figure], template: Template | None) -> Steps:
    """Judge some figures as a team, and keep the result on them. A problem is noted for the user."""
    uids = [figure.uid for figure in members]
    outcome = yield from attempt_in_worker(judge_team, staged_group(members), template)
    present = [figure for uid in uids if (figure := find_figure(scene, uid))]
    if (result := outcome.value_or_note(STATUS.note)) and len(present) == len(uids):
        show_team(scene, present, result, template)
        yield from prepare_props(scene, present[0])


def prepare_props(scene: bpy.types.Scene, holder: Figure) -> Steps:
    """Key a figure's new prop in steps, since a long dance takes several seconds."""
    for share in key_new_props(holder, staging_of(scene), frame_rate(scene)):
        yield share, Message("Making the prop")


def make_standard_of_team(
    scene: bpy.types.Scene, entries: Sequence[Any], roles: Sequence[str], name: str, prop: str, overwrite: bool
) -> Generator[Step, Outcome[Template], Template]:
    """Add a standard to the library from the entries of a team on stage."""
    if not all(entry.figure for entry in entries):
        raise Refusal("Open the eye of each of its dancers in the list")
    takes = listing.labelled_takes(scene, entries)
    return (yield from in_worker(add_team_standard, listing.studio_of(scene), takes, roles, name, prop, overwrite))


def result_of(members: Sequence[Figure]) -> tuple[TeamComparison, list[Figure]] | None:
    """Return the result that some figures have as a team, and those figures in its order. A panel may call it."""
    return next((each for each in judged_teams(members) if len(each[1]) == len(members)), None)


def cues_of(result: TeamComparison, members: Sequence[Figure]) -> tuple[Cue, ...]:
    """Return a team's cues as the teacher has left them. A panel may call it."""
    return review_cues(result.cues, [feedback_on(figure) for figure in members])
