"""The dialog in which a researcher plans a trial."""

import datetime
import re
import secrets
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty, StringProperty

from ....engine.batch import attempt
from ....engine.formats.sheet import SheetRow
from ....engine.jobs.trials import plan_from_sheet
from ....engine.studio.names import free_path
from ....engine.trials.folder import Trial
from ....engine.trials.lineups import lineup_sizes
from ....engine.trials.power import describe_sample, plan_sample
from ....engine.trials.protocol import CHOICES, CONDITIONS, HELP, LIMITS, PAPER, Protocol, protocol_from_form
from ....engine.trials.selection import rows_of_one_action
from ..framework import listing
from ..framework.sidebar import paragraph
from ..framework.task import ONCE, Dialog, Steps, Task, in_worker

_USUAL = Protocol()
_LARGEST_SEED = 2**31 - 1
_LABELS = {"stick": "Stick Figure", "points": "Point Lights", "average_of": "Takes Averaged", "seconds": "Longest (s)"}
_LABELS |= {"time_limit": "Time Limit (s)", "look": "Drawn As", "rounds": "Rounds of Each", "body": "Mannequin"}
_LABELS |= {
    "effect": "Expected Effect (%)",
    "posture-free": "Without Posture",
    "participants": "Participants (0 = All)",
}
_MORE_SETTINGS = (
    ("figures", "points", "average_of"),
    ("seconds", "time_limit", "plays"),
    ("leave_out", "keep_tangled", "seed"),
)


def _named_rows(scene: bpy.types.Scene) -> list[SheetRow]:
    return [SheetRow(Path(e.key), e.dancer, e.action) for e in scene.choreoscope.takes if e.key and e.dancer]


def _label(name: str) -> str:
    return _LABELS.get(name, name.title())


def _number(name: str) -> Any:
    least, most = LIMITS[name]
    return IntProperty(name=_label(name), description=HELP[name], default=getattr(_USUAL, name), min=least, max=most)


def _choice(name: str) -> Any:
    items = [(choice, _label(choice), tip) for choice, tip in CHOICES[name].items()]
    return EnumProperty(name=_label(name), description=HELP[name], items=items, default=getattr(_USUAL, name))


def _condition(name: str) -> Any:
    return BoolProperty(name=_label(name), description=CONDITIONS[name], default=name in _USUAL.conditions)


class CHOREOSCOPE_OT_plan_trial(Dialog, Task, bpy.types.Operator):
    """Plan a blind trial from the studio's named takes: the dance personality paper's, with a still control"""

    bl_idname, bl_label = "choreoscope.plan_trial", "New Trial"
    bl_options: set[str] = set()
    verb, width = "Plan", 380

    name: StringProperty(name="Name", description="Of its folder, in the studio's trials folder", options=ONCE)
    action: StringProperty(
        name="Action",
        description="Everyone is shown doing this one",
        search=lambda self, context, text: sorted({row.action for row in _named_rows(context.scene)} - {""}),
        options=ONCE,
    )
    seed: IntProperty(
        name="Seed", description="The same seed and takes give the same plan", min=0, max=_LARGEST_SEED, options=ONCE
    )
    figures: _number("figures")
    points: StringProperty(
        name="Points by Rank", description=HELP["points"], default=", ".join(map(str, _USUAL.points))
    )
    rounds: _number("rounds")
    single: _condition("single")
    average: _condition("average")
    posture_free: _condition("posture-free")
    upside_down: _condition("upside-down")
    still: _condition("still")
    order: _choice("order")
    first: EnumProperty(
        name="First",
        description="The condition that comes first. The others follow as they are listed",
        items=[(name, _label(name), tip) for name, tip in CONDITIONS.items()],
    )
    look: _choice("look")
    view: _choice("view")
    average_of: _number("average_of")
    seconds: _number("seconds")
    time_limit: _number("time_limit")
    plays: _number("plays")
    practice: BoolProperty(name="Practice Round", description=HELP["practice"])
    participants: _number("participants")
    effect: _number("effect")
    paper: BoolProperty(name="The Paper's Exact Design", description=HELP["paper"])
    leave_out: StringProperty(
        name="Leave Out", description="Takes to leave out, as the preview names them, with commas between", options=ONCE
    )
    keep_tangled: BoolProperty(name="Keep Tangled Takes", description="Show takes that seem badly tracked too")

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        pairs = {(row.action, row.dancer) for row in _named_rows(scene)}
        shared = len(pairs) > len({action for action, _ in pairs})
        return "" if shared else "Name two or more dancers' takes of one action in the studio"

    def prepare(self, scene: bpy.types.Scene) -> None:
        self.action = scene.choreoscope.action or rows_of_one_action(_named_rows(scene))[0].action
        self.name, self.seed = f"Trial {datetime.date.today()}", secrets.randbelow(_LARGEST_SEED)

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        for name in ("name", "action", "paper", "look", "view", "rounds", "practice", "participants", "effect"):
            self._setting(layout, name)
        for line in self._power(context.scene):
            paragraph(layout, line)
        # Two panels, because with all of this open the Plan button is off a laptop's screen.
        header, body = layout.panel("choreoscope_trial_conditions", default_closed=True)
        header.label(text="Conditions")
        if body:
            column = body.column(align=True)
            for name in () if self.paper else CONDITIONS:
                column.prop(self, name.replace("-", "_"))
            for name in ("order", "first") if self.order == "fixed" else ("order",):
                body.prop(self, name)
        header, body = layout.panel("choreoscope_trial_protocol", default_closed=True)
        header.label(text="More Settings")
        for names in _MORE_SETTINGS if body else ():
            column = body.column(align=True)
            for name in names:
                self._setting(column, name)

    def _setting(self, layout: bpy.types.UILayout, name: str) -> None:
        if not (self.paper and name in PAPER):
            layout.prop(self, name)

    def _power(self, scene: bpy.types.Scene) -> list[str]:
        def describe() -> list[str]:
            rows, protocol = rows_of_one_action(_named_rows(scene), self.action), self._protocol()
            dancers, lineups = len({row.dancer for row in rows}), lineup_sizes(rows, protocol.figures)
            return describe_sample(protocol, dancers, plan_sample(protocol, dancers, lineups))

        outcome = attempt(describe)
        return outcome.value or [outcome.problem]

    def _protocol(self) -> Protocol:
        chosen = [name for name in CONDITIONS if getattr(self, name.replace("-", "_"))]
        return protocol_from_form(self, sorted(chosen, key=lambda name: self.order != "fixed" or name != self.first))

    def steps(self, scene: bpy.types.Scene) -> Steps:
        studio = listing.studio_of(scene)
        folder, protocol = free_path(studio.trials, self.name or "Trial", ""), self._protocol()
        seed = self.seed if self.properties.is_property_set("seed") else secrets.randbelow(_LARGEST_SEED)
        names = [name.strip() for name in re.split("[,，、]", self.leave_out) if name.strip()]
        cuts = {"leave_out": names, "keep_tangled": self.keep_tangled}
        yield from in_worker(plan_from_sheet, studio.sheet, Trial(folder), protocol, self.action, seed, **cuts)
        bpy.context.window_manager.choreoscope_trial.name = folder.name
