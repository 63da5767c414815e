"""The Team step's panel."""

import json
from collections.abc import Sequence
from typing import Any

import bpy

from ....engine.jobs.team_pages import PAGE, team_folder
from ....engine.messages import Message
from ....engine.teams.result import Member, TeamComparison
from ....engine.teams.words import scores_of
from ...language import translated
from ...scene.figure import Figure
from ...scene.reviews import staged_marking
from ..framework import listing
from ..framework.sidebar import Panel, button, open_button, paragraph
from ..framework.teams import cues_of, figures_of, needs_team, result_of, selected_team
from ..takes.who_is_who import CHOREOSCOPE_OT_who_is_who
from .gathering import (
    CHOREOSCOPE_MT_teams,
    CHOREOSCOPE_OT_add_team,
    CHOREOSCOPE_OT_join_team,
    CHOREOSCOPE_OT_split_team,
    studio_teams,
    team_name,
)
from .judging import (
    CHOREOSCOPE_MT_roles,
    CHOREOSCOPE_OT_compare_team,
    CHOREOSCOPE_OT_loop_cue,
    CHOREOSCOPE_OT_make_team_standard,
    CHOREOSCOPE_OT_send_team,
)

_MOST_OFFERED, _BUTTON_PIXELS = 2, 30


def _offered_standards(scene: bpy.types.Scene, team: Sequence[Any]) -> list[Any]:
    """List the standard of the team's action; or else those with about its number of roles, the selected one first."""
    if team[0].action and (own := listing.standard_for(scene, team[0].action)):
        return [own]
    fitting = [each for each in scene.choreoscope.standards if each.roles != "[]"]
    fitting.sort(key=lambda s: (abs(len(json.loads(s.roles)) - len(team)), s != listing.active_standard(scene)))
    return [each for each in fitting if not each.synthetic or listing.is_sample(scene)][:_MOST_OFFERED]


def _draw_comparing(layout: bpy.types.UILayout, scene: bpy.types.Scene, team: Sequence[Any], is_next: bool) -> None:
    column, standards = layout.column(align=True), _offered_standards(scene, team)
    for index, name in enumerate([*(each.name for each in standards), ""]):
        row = column.row(align=True)
        row.scale_y = 1.4 if is_next and not index else 1
        words = Message("Compare with {name}", name=name) if name else Message("Compare with Each Other")
        row.operator(CHOREOSCOPE_OT_compare_team.bl_idname, text=translated(words), translate=False).standard = name
    if reason := needs_team(scene):
        paragraph(layout, reason, faint=True)


def _draw_result(
    layout: bpy.types.UILayout, scene: bpy.types.Scene, result: TeamComparison, members: list[Figure]
) -> None:
    marking, row = staged_marking(scene), layout.split(align=True)
    for what, score in scores_of(result):
        column = row.box().column(align=True)
        column.scale_y = 0.8
        for text in (marking.mark(score).text, what):
            (line := column.row()).alignment = "CENTER"
            line.label(text=translated(text), translate=False)
    for index, cue in enumerate(cues_of(result, members)):
        row = layout.row()
        (play := row.column()).operator(CHOREOSCOPE_OT_loop_cue.bl_idname, text="", icon="PLAY").index = index
        play.scale_y, words = 1.6, row.column(align=True)
        paragraph(words, cue.called([figure.shown_name for figure in members]), margin=_BUTTON_PIXELS)
        paragraph(words, cue.measured, faint=True, margin=_BUTTON_PIXELS)
    for note in result.notes if result.score is None else ():
        paragraph(layout, note, faint=True)
    if result.is_faultless:
        paragraph(layout, "Nothing to correct.", "CHECKMARK")
    row = layout.row(align=True)
    for name in ("plan", "unison"):
        row.prop(scene.choreoscope, name, toggle=True)
    if scene.use_preview_range:
        layout.operator("choreoscope.end_loop", text=translated("Play the Whole Dance"), icon="LOOP_BACK")
    button(layout, CHOREOSCOPE_OT_send_team, icon="EXPORT", big=True)


class CHOREOSCOPE_PT_team(Panel, bpy.types.Panel):
    bl_label, step = "Team", "TEAM"

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = self.layout, context.scene
        team = selected_team(scene)
        if studio_teams(scene):
            name = team_name(team[0]) if team and team[0].key else translated("Choose a Team")
            layout.menu(CHOREOSCOPE_MT_teams.__name__, text=name, icon="COMMUNITY", translate=False)
        if not team:
            paragraph(layout, "A team is two or more dancers in one take.")
            button(layout, CHOREOSCOPE_OT_add_team, icon="ADD", big=True)
            if not CHOREOSCOPE_OT_join_team.disabled_reason(scene):
                button(layout, CHOREOSCOPE_OT_join_team, icon="COMMUNITY", big=True)
            return
        if found := result_of(figures_of(scene, team)):
            _draw_result(layout, scene, *found)
            if team[0].key and (page := team_folder(listing.studio_of(scene), team[0].together) / PAGE).exists():
                row = layout.row(align=True)
                open_button(row, page, "Read the team's page in your browser", "Open Page", "URL")
                open_button(row, page.parent, "Open the folder of the page and the video", icon="FILE_FOLDER")
        _draw_comparing(layout, scene, team, not found)
        column = layout.column(align=True)
        column.operator(CHOREOSCOPE_OT_make_team_standard.bl_idname, icon="SOLO_ON")
        column.operator(CHOREOSCOPE_OT_add_team.bl_idname, icon="ADD")


def _draw_member(layout: bpy.types.UILayout, entry: Any, number: str, member: Member | None, hide_name: bool) -> None:
    row = layout.row(align=True)
    (first := row.row()).ui_units_x = 1.1
    first.label(text=number, translate=False)
    if hide_name:
        row.label(text=entry.shown_name, translate=False)
    else:
        row.prop(entry, "dancer", text="", placeholder=entry.name, translate=False)
    if entry.role or (member and member.role_name):
        (role := row.row(align=True)).ui_units_x = 4
        role.context_pointer_set("choreoscope_member", entry)
        icon, name = "PINNED" if entry.role else "NONE", entry.role or (member.role_name if member else "")
        role.menu(CHOREOSCOPE_MT_roles.__name__, text=name, icon=icon, translate=False)


class CHOREOSCOPE_PT_team_members(Panel, bpy.types.Panel):
    bl_label, step = "Dancers and Roles", "TEAM"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) and bool(selected_team(context.scene))

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = self.layout, context.scene
        team, hide_names = selected_team(scene), staged_marking(scene).hide_names
        for entry in team[:1]:  # It is the whole team's.
            layout.prop(entry, "action")
        column = layout.column(align=True)
        if found := result_of(figures_of(scene, team)):
            (result, members), by_figure = found, {entry.figure: entry for entry in team}
            for number, index in enumerate(result.in_role_order, 1):
                _draw_member(column, by_figure[members[index].uid], str(number), result.members[index], hide_names)
            for note in () if result.score is None else result.notes:
                paragraph(layout, note, faint=True)
        for entry in () if found else team:
            _draw_member(column, entry, "", None, hide_names)
        row = layout.row(align=True)
        if not CHOREOSCOPE_OT_who_is_who.disabled_reason(scene):
            row.operator(CHOREOSCOPE_OT_who_is_who.bl_idname)
        row.operator(CHOREOSCOPE_OT_split_team.bl_idname)
