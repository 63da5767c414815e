"""Operators that make a team's standard, judge a team, correct its roles, and send it its page."""

import json
from functools import partial
from pathlib import Path

import bpy
from bpy.props import BoolProperty, CollectionProperty, EnumProperty, IntProperty, StringProperty

from ....engine.classroom.videos import QUALITIES
from ....engine.errors import Refusal
from ....engine.jobs.team_pages import send_team
from ....engine.messages import Message
from ....engine.props import PROPS
from ....engine.studio.footage import open_template
from ...language import current_language
from ...render.fonts import fonts_folder
from ...scene import stage
from ...scene.figure import staged_template
from ...scene.props.holding import props_of
from ..framework import listing, refreshing
from ..framework.background import BackgroundTask
from ..framework.sidebar import paragraph
from ..framework.steps import prepare_staged_footage, set_playing
from ..framework.task import HIDDEN, ONCE, STATUS, BaseOperator, Dialog, Steps, Task
from ..framework.teams import (
    cues_of,
    figures_of,
    judge_on_stage,
    make_standard_of_team,
    needs_team,
    result_of,
    selected_team,
    staged_group,
)


def needs_result(scene: bpy.types.Scene) -> str:
    """Give the disabled reason of whatever works on the selected team's result."""
    return needs_team(scene) or ("" if result_of(figures_of(scene, selected_team(scene))) else "Compare the team first")


class RoleEntry(bpy.types.PropertyGroup):
    """One dancer in the dialog. The list's own entries can be replaced while it is open."""

    role: StringProperty(name="Role", description="Their part in the team, such as Head")


class CHOREOSCOPE_OT_make_team_standard(Dialog, Task, bpy.types.Operator):
    """Make a standard from this team's take, with a role for each dancer"""

    bl_idname, bl_label, verb = "choreoscope.make_team_standard", "Make Team Standard", "Make"

    name: StringProperty(name="Name", description="Usually the name of the action", options=ONCE)
    prop: EnumProperty(
        name="Prop",
        description="What they carry",
        items=[("NONE", "None", ""), *((kind, kind.title(), "") for kind in PROPS)],
        options=ONCE,
    )
    members: CollectionProperty(type=RoleEntry, options=ONCE)
    overwrite: BoolProperty(
        name="Replace the One of This Name", description="It keeps all that you have set in it", options=ONCE
    )

    disabled_reason = staticmethod(needs_team)

    def prepare(self, scene: bpy.types.Scene) -> None:
        self.name, carried = selected_team(scene)[0].action, props_of(figures_of(scene, selected_team(scene)))
        self.prop = next((each.kind for each in carried if each.kind in PROPS), "NONE")
        for entry in selected_team(scene):
            member = self.members.add()
            member.name, member.role = entry.shown_name, entry.role

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.prop(self, "name")
        layout.prop(self, "prop")
        paragraph(layout, "Name each dancer's role, such as Head or Tail. One that is left empty gets a number.")
        column = layout.column(align=True)
        for member in self.members:
            row = column.split(factor=0.5, align=True)
            row.label(text=member.name, translate=False)
            row.prop(member, "role", text="")
        if (taken := context.scene.choreoscope.standards.get(self.name)) and not taken.synthetic:
            layout.prop(self, "overwrite")

    def steps(self, scene: bpy.types.Scene) -> Steps:
        refreshing.refresh(scene)
        entries, prop = selected_team(scene), "" if self.prop == "NONE" else self.prop
        name = self.name.strip() or entries[0].action
        roles = [each.role.strip() for each in self.members] or [entry.role for entry in entries]
        template = yield from make_standard_of_team(scene, entries, roles, name, prop, self.overwrite)
        for entry in selected_team(scene)[:1]:  # These two labels are the whole team's.
            entry.standard, entry.action = True, entry.action or name
        stage.set_standard(scene, None)
        refreshing.update_scene(scene, focus="")
        listing.select_standard(scene, template.name)
        STATUS.notice = Message("{name} is ready. Add or select another take of the team, and compare it.", name=name)


class CHOREOSCOPE_OT_compare_team(Task, bpy.types.Operator):
    """Judge each dancer, and the team's unison and formation"""

    bl_idname, bl_label = "choreoscope.compare_team", "Compare Team"

    standard: StringProperty(description="Its name; empty holds the dancers against each other", options=HIDDEN)

    disabled_reason = staticmethod(needs_team)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        refreshing.refresh(scene)
        path = listing.studio_of(scene).library.find(self.standard) if self.standard else None
        if self.standard and not path:
            raise Refusal("The library has no standard called {name}. Choose another.", name=self.standard)
        template = open_template(path) if path else None
        if template and template.roles and not (first := selected_team(scene)[0]).action:
            # Send and the report find a take's standard by its action, which is the whole team's.
            first.action = template.action or template.name
        yield from judge_on_stage(scene, figures_of(scene, selected_team(scene)), template)
        yield from prepare_staged_footage(scene)
        refreshing.update_scene(scene, colouring="DEVIATION", focus="", aligned=False)
        listing.select_standard(scene, self.standard)


class CHOREOSCOPE_OT_set_role(Task, bpy.types.Operator):
    """Give this dancer a role, and compare the team again"""

    bl_idname, bl_label = "choreoscope.set_role", "Set Role"

    take_id: StringProperty(options=HIDDEN)
    role: StringProperty(description="Empty has it matched by place and movement", options=HIDDEN)

    disabled_reason = staticmethod(needs_team)

    def steps(self, scene: bpy.types.Scene) -> Steps:
        for entry in selected_team(scene):
            if entry.take_id == self.take_id or (self.role and entry.role == self.role):
                entry.role = self.role if entry.take_id == self.take_id else ""
        refreshing.refresh(scene)
        yield from judge_on_stage(scene, figures_of(scene, selected_team(scene)), staged_template(scene))
        refreshing.update_scene(scene, focus="")


class CHOREOSCOPE_MT_roles(bpy.types.Menu):
    bl_label, bl_description = "Role", "Correct the role that this dancer was matched to"

    def draw(self, context: bpy.types.Context) -> None:
        entry, staged = context.choreoscope_member, (s for s in context.scene.choreoscope.standards if s.on_stage)
        self.layout.operator_context = "INVOKE_DEFAULT"
        for role in ("", *(role for standard in staged for role in json.loads(standard.roles))):
            icon = "RADIOBUT_ON" if role == entry.role else "RADIOBUT_OFF"
            settings = self.layout.operator(
                CHOREOSCOPE_OT_set_role.bl_idname, text=role or "Automatic", icon=icon, translate=not role
            )
            settings.take_id, settings.role = entry.take_id, role


class CHOREOSCOPE_OT_loop_cue(BaseOperator, bpy.types.Operator):
    """Loop this moment, with the whole team in view"""

    bl_idname, bl_label = "choreoscope.loop_cue", "Loop Cue"

    index: IntProperty(min=0, options=HIDDEN)

    disabled_reason = staticmethod(needs_result)

    def run(self, scene: bpy.types.Scene) -> None:
        found = result_of(figures_of(scene, selected_team(scene)))
        assert found
        result, members = found
        for cue in cues_of(result, members)[self.index : self.index + 1]:
            called = members[cue.who[0] if cue.who else 0]
            listing.select_take(scene, figure=called.uid)
            stage.arrange(scene, focus="", aligned=False)
            stage.loop(scene, called, cue.start, cue.end)
            set_playing(True)


def _ready(folder: Path, page: Path) -> None:
    words = "The team's page is ready in {folder}, with its video in it."
    STATUS.notice = Message(words, folder=page.parent.relative_to(folder))


class CHOREOSCOPE_OT_send_team(BackgroundTask, bpy.types.Operator):
    """Make one file for the whole team: a page for their phones, with their video in it"""

    bl_idname, bl_label = "choreoscope.send_team", "Make Team Page"
    bl_options: set[str] = set()

    quality: EnumProperty(items=[(name, name.title(), "") for name in QUALITIES], default="final", options=HIDDEN)

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        is_kept = all(entry.key for entry in selected_team(scene))
        return needs_result(scene) or ("" if is_kept else "Keep the imported takes in the studio first")

    def steps(self, scene: bpy.types.Scene) -> Steps:
        refreshing.refresh(scene)
        found, studio = result_of(figures_of(scene, selected_team(scene))), listing.studio_of(scene)
        assert found
        result, members = found
        team = staged_group(members), result, staged_template(scene) if result.standard else None
        ids, look = [figure.labels["take_id"] for figure in members], (current_language(), QUALITIES[self.quality])
        yield from self.leave_running(
            partial(_ready, studio.folder), send_team, studio, ids, *team, fonts_folder(), *look
        )
