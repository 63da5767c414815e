"""The paper's comparison: each design trained under one budget, and tested on dancers that it never saw."""

import time
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...errors import Refusal
from ...progress import Progress, silent, subprogress
from ..data.dataset import Syllabus
from ..examples import Example
from ..model import Network
from ..presets import DESIGNS, HGCN_ATTENTION
from ..training import train
from . import faithfulness
from .metrics import Answers

WHOLE_MODEL, BANK_ALONE = "HGCN-Attention with filter bank", "Filter bank alone"
_PROBED_TAKES = 60
"""In each fold, attention is tested on about this many."""
_STANDARDS_TRIED = 8


def evaluate_network(
    examples: Sequence[Example],
    *,
    designs: Sequence[str] = tuple(DESIGNS),
    folds: int = 3,
    preset: str = "default",
    effort: float = 1.0,
    seed: int = 0,
    progress: Progress = silent,
) -> tuple[Syllabus, dict[str, Answers]]:
    """The truth, and each method's answers for the same takes. Every example must be one that `teaches`."""
    truth = Syllabus.of(examples)
    dancers = truth.dancers.max() + 1
    if min(folds, dancers) < 2:
        raise Refusal("Holding dancers out needs at least two folds and two takes. Add takes, or raise --folds.")
    folds = min(folds, dancers)
    fold_of = np.random.default_rng(abs(seed)).permutation(dancers)[truth.dancers] % folds
    answers: dict[str, Answers] = defaultdict(lambda: Answers.blank(len(examples)))
    runs = [(fold, design) for fold in range(folds) for design in designs]
    for run, (fold, design) in enumerate(runs):
        held = fold_of == fold
        network = train(
            [example for example, out in zip(examples, held, strict=True) if not out],
            preset=preset,
            seed=seed,
            effort=effort,
            design=design,
            progress=_labelled(
                subprogress(progress, run / len(runs), (run + 1) / len(runs)), f"Fold {fold + 1}, {design}"
            ),
        )
        for method, variant in _variants(network, design).items():
            answers[method].curves.append(network.curves)
            _ask(variant, examples, truth, held, answers[method])
            if method != BANK_ALONE:
                _probe(variant, examples, truth, held, answers[method], np.random.default_rng([seed, fold]))
    return truth, dict(answers)


def _labelled(progress: Progress, label: str) -> Progress:
    return lambda share, text: progress(share, f"{label}: {text}")


def _variants(network: Network, design: str) -> dict[str, Network]:
    if design != HGCN_ATTENTION:
        return {design: network}
    return {WHOLE_MODEL: network, BANK_ALONE: network.with_bank_share(1), HGCN_ATTENTION: network.with_bank_share(0)}


def _ask(network: Network, examples: Sequence[Example], truth: Syllabus, held: np.ndarray, answers: Answers) -> None:
    for index in np.flatnonzero(held):
        started = time.perf_counter()
        found = network.assess(examples[index].take)
        answers.seconds[index] = time.perf_counter() - started
        answers.actions[index] = truth.action_names.index(found.action)
        answers.familiar[index] = found.familiar
        # A fold whose training takes had no grades scores from 0 to 100, whatever the sheet's scale.
        stretch = 1 if network.schooling.graded else (truth.scale[1] - truth.scale[0]) / 100
        answers.scores[index] = found.score if network.schooling.graded else truth.scale[0] + stretch * found.score
        if network.schooling.bank_share:  # Only the bank measures its error against a teacher.
            answers.uncertainties[index] = stretch * found.uncertainty


def _probe(
    network: Network,
    examples: Sequence[Example],
    truth: Syllabus,
    held: np.ndarray,
    answers: Answers,
    random: np.random.Generator,
) -> None:
    probed = random.permutation(np.flatnonzero(held))[:_PROBED_TAKES]
    scrambled = faithfulness.scrambled(network, np.random.default_rng(0))
    for index in probed:
        clip = network.read(examples[index].take)[0]
        answers.scrambled_likeness[index] = faithfulness.map_likeness(network, scrambled, clip)
        if truth.sound[index]:
            answers.found_fault[index] = faithfulness.finds_fault(network, clip, random)
        if len(standards := np.flatnonzero(~held & truth.sound & (truth.actions == truth.actions[index]))):
            clips = [network.read(examples[standard].take)[0] for standard in standards[:_STANDARDS_TRIED]]
            answers.replacement_changes[index] = faithfulness.replacement_changes(network, clip, clips)
