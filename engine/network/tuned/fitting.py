"""Fine-tuning: a standard for each action, the heads in closed form, and without grades a little descent."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...compare.average import most_typical
from ...compare.learning import make_template, plain_template
from ...compare.template import Template
from ...messages import Message
from ...motion.take import Take
from ...progress import Progress, subprogress, with_progress
from ..data.dataset import TrainingSet
from ..data.novelty import NoveltyDetector
from ..examples import Example
from ..pairing import pair_with
from ..ready import ReadyNetwork
from ..rocket.ridge import balanced_sample
from ..scorer import ModelInfo
from .action_head import ActionHead
from .adapting import adapt
from .grade_head import GradeHead
from .open_set import OpenSetHead
from .qualities import qualities_of
from .scorer import TunedScorer, without_waiting

_LEAST_ERROR = 0.02


def fine_tune(examples: Sequence[Example], seed: int, effort: float, progress: Progress) -> TunedScorer:
    """Fine-tune the ready-trained network on the examples that are standards or have a score."""
    dataset = TrainingSet.from_examples([replace(each, take=without_waiting(each.take)) for each in examples])
    ready, rng = ReadyNetwork.load(), np.random.default_rng(seed)
    share = 0.2 if dataset.graded else 0.6
    given = {example.action: example.template for example in examples if example.template}
    standards, lessons = [], []
    for action, name in enumerate(with_progress(dataset.action_names, subprogress(progress, 0, share / 2), "Standard")):
        takes = [dataset.takes[index] for index in dataset.standards[action]]
        standards.append(_poses_only(given.get(name) or _standard_of(takes, name, dataset.graded), name))
        if name not in given and len(takes) > 1:
            lessons += [(take, standards[-1]) for take in takes]

    progress(share / 2, Message("Learning the actions"))
    action_head, grade_head, open_set, errors, curves = ActionHead(len(standards)), None, None, ready.errors, []
    if len(standards) > 1 or dataset.graded:
        action_head.fit(dataset, effort, rng)
    if dataset.graded:
        grade_head, open_set = GradeHead(dataset.frames, len(standards)), OpenSetHead(len(standards))
        progress(0.75 * share, Message("Learning the actions"))
        open_set.fit(action_head.streams, dataset, rng)
        error = _fit_grades(grade_head, dataset, standards, ready, rng, subprogress(progress, share, 1))
        errors = (max(error, _LEAST_ERROR),) * 2
    elif lessons:
        curves = adapt(ready.layers, lessons, effort, rng, subprogress(progress, share, 1))
    novelty = NoveltyDetector.fit(dataset.clips, dataset.actions, dataset.dancers)
    info = replace(ModelInfo.of(dataset, errors), curves=curves)
    return TunedScorer(info, novelty, ready, standards, action_head, grade_head, open_set)


def _standard_of(takes: list[Take], name: str, graded: bool) -> Template:
    """Average some takes. Among grades an odd one is left out. Without, all are starred, and show what may vary."""
    if graded:
        return make_template(takes, name)
    lead = takes[most_typical(takes)]
    return plain_template([lead, *(take for take in takes if take is not lead)], name)


def _poses_only(template: Template, name: str) -> Template:
    """Keep one dancer's movement, and nothing that could name a person: no take's name, video or sound."""
    take = replace(template.take, name=name, notes=(), footage=None)
    return replace(template, name=name, take=take, sources=(), roles=(), partners=(), prop="", music=None, heard=None)


def _fit_grades(
    head: GradeHead,
    dataset: TrainingSet,
    standards: Sequence[Template],
    ready: ReadyNetwork,
    rng: np.random.Generator,
    progress: Progress,
) -> float:
    indices, qualities = balanced_sample(dataset.actions, rng), []
    for index in with_progress(indices.tolist(), progress, "Scoring take"):
        pairing = pair_with(dataset.takes[index], standards[dataset.actions[index]])
        qualities.append(qualities_of(pairing, ready.losses_by_frame(pairing), ready.layers, dataset.frames))
    return head.fit(qualities, dataset, indices, rng)
