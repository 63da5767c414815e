"""Training the network, and scoring with it."""

import bpy
from bpy.props import EnumProperty, FloatProperty

from ...engine.compare.result import WELL_SEEN
from ...engine.compare.words.wording import body_words
from ...engine.jobs.network import score_against, score_takes, train_network
from ...engine.messages import Message
from ...engine.network.abstaining import doubt_about
from ...engine.network.opinion import second_opinion
from ..language import translated
from ..scene import stage
from ..scene.figure import dancers
from ..scene.reviews import staged_marking
from .framework import listing, refreshing
from .framework.preferences import worker_has_torch
from .framework.sidebar import Panel, as_sentence, button, open_button, paragraph
from .framework.steps import figure_results
from .framework.task import ONCE, Steps, Task, in_worker
from .review.result import draw_score
from .takes.revising import draw_others_seen

_NO_TORCH = (
    "This light edition has no PyTorch. Install the full edition, or choose a Python that has it in Edit > "
    "Preferences > Add-ons > Choreoscope"
)


def _score_stage(scene: bpy.types.Scene) -> Steps:
    takes = {figure.uid: figure.packed("take") for figure in dancers(scene)}
    if scene.choreoscope.has_network:
        outcomes = yield from in_worker(score_takes, list(takes.values()), listing.studio_of(scene).network)
    else:
        outcomes = yield from in_worker(score_against, list(takes.values()), listing.chosen_template(scene))
    for figure, (assessment, _) in figure_results(scene, takes, outcomes):
        stage.keep_assessment(figure, assessment)


class CHOREOSCOPE_OT_train(Task, bpy.types.Operator):
    """Teach the network from the starred takes, your grades and the library"""

    bl_idname, bl_label = "choreoscope.train", "Train"
    bl_options: set[str] = set()

    preset: EnumProperty(
        name="Size",
        description="How large a network to train",
        items=[
            ("default", "Default", "Fine-tunes the ready-trained network, usually in under a minute"),
            ("paper", "Paper", "The published size. It wants a GPU"),
        ],
        options=ONCE,
    )
    effort: FloatProperty(
        name="Effort", description="How much to train, against the usual", default=1, min=0.01, options=ONCE
    )

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        lists = scene.choreoscope
        taught = lists.standards or any(entry.key and (entry.standard or entry.grade) for entry in lists.takes)
        return _NO_TORCH if not worker_has_torch() else "" if taught else "Make a standard, or star takes in the studio"

    def steps(self, scene: bpy.types.Scene) -> Steps:
        studio = listing.studio_of(scene)
        yield from in_worker(train_network, studio.sheet, studio.network, self.preset, self.effort, overwrite=True)
        refreshing.refresh(scene)
        # What the last network said would pass for the new one's opinion.
        if any(figure.summary("assessment") for figure in dancers(scene)):
            yield from _score_stage(scene)
            stage.arrange(scene)


class CHOREOSCOPE_OT_score(Task, bpy.types.Operator):
    """Score everyone on stage with the studio's network, or until one is trained, against the selected standard"""

    bl_idname, bl_label = "choreoscope.score", "Score"

    @staticmethod
    def disabled_reason(scene: bpy.types.Scene) -> str:
        if not worker_has_torch():
            return "Scoring needs PyTorch too"
        return listing.needs_dancers(scene) or ("" if scene.choreoscope.has_network else listing.needs_standard(scene))

    def steps(self, scene: bpy.types.Scene) -> Steps:
        yield from _score_stage(scene)
        stage.arrange(scene, colouring="ATTENTION")


class CHOREOSCOPE_PT_network(Panel, bpy.types.Panel):
    bl_label, step = "Network", "NETWORK"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        trained, standard = context.scene.choreoscope.has_network, listing.active_standard(context.scene)
        words = Message("Score against {name}", name=standard.name) if standard and not trained else ""
        button(layout, CHOREOSCOPE_OT_score, words, "LIGHT")
        button(layout, CHOREOSCOPE_OT_train, "Train Again" if trained else "", "NODETREE")
        if trained:
            row, page = layout.row(), listing.studio_of(context.scene).training_page
            row.prop(context.scene.choreoscope, "charts")
            open_button(row, page, "See how training went, in your browser", "What It Learnt")
        figure = listing.active_figure(context.scene)
        if not figure or not (found := figure.summary("assessment")):
            return
        if comparison := figure.summary("comparison"):
            draw_score(layout, figure, standard.name if standard else "")
        else:
            paragraph(layout, figure.shown_name, "USER", translate=False)
        draw_others_seen(layout, context.scene)
        hidden = staged_marking(context.scene).hide_numbers
        opinion = second_opinion(found | {"graded": False} if hidden else found, comparison)
        paragraph(layout, opinion, "ERROR" if doubt_about(found) else "LIGHT")
        if doubt_about(found):
            return
        if found.get("seen", 1) < WELL_SEEN:
            paragraph(layout, Message("only {share:.0%} tracked", share=found["seen"]), "ERROR")
        if trained:
            paragraph(layout, Message("It names the action {name}.", name=found["action"]), faint=True)
        if found["next_action"]:
            paragraph(layout, Message("Likely next: {name}", name=found["next_action"]), faint=True)
        if not found.get("graded") and not hidden:
            words = "Its own score, {score:.0f} ± {uncertainty:.0f}, is a second opinion, and is not sent to anybody."
            paragraph(layout, Message(words, score=found["score"], uncertainty=found["uncertainty"]), faint=True)


class CHOREOSCOPE_PT_hyperedges(Panel, bpy.types.Panel):
    bl_label, bl_options, step = "Hyperedge Weights", {"DEFAULT_CLOSED"}, "NETWORK"

    def draw(self, context: bpy.types.Context) -> None:
        figure = listing.active_figure(context.scene)
        if not figure or not (found := figure.summary("assessment")) or doubt_about(found):
            paragraph(self.layout, as_sentence("Select a take that the network has scored"), faint=True)
            return
        paragraph(
            self.layout, "The share of the network's attention on each set of bones that work together.", faint=True
        )
        # The first release stored only the parts.
        for weights in found.get("hyperedges", {"parts": found["parts"]}).values():
            column = self.layout.column(align=True)
            for name, share in weights.items():
                split = column.split(factor=0.62)
                split.label(text=translated(body_words(name, capital=True)), translate=False)
                split.progress(factor=share, text=f"{share:.0%}")
