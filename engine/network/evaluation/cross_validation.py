"""The paper's comparison by cross-validation: each design has one budget, and is tested on dancers it never saw."""

import time
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...errors import Refusal
from ...messages import Message
from ...progress import Progress, silent, subprogress
from ..data.dataset import TrainingSet
from ..data.novelty import describe_clip
from ..examples import Example
from ..model import Network
from ..presets import DESIGNS, HGCN_ATTENTION
from ..training import train
from . import faithfulness
from .metrics import Predictions

WHOLE_MODEL, BANK_ALONE = "HGCN-Attention with filter bank", "Filter bank alone"
_PROBED_TAKES = 60
"""In each fold, attention is tested on about this many."""
_MAX_STANDARDS = 8


def evaluate_network(
    examples: Sequence[Example],
    *,
    designs: Sequence[str] = tuple(DESIGNS),
    folds: int = 3,
    preset: str = "default",
    effort: float = 1.0,
    seed: int = 0,
    progress: Progress = silent,
) -> tuple[TrainingSet, dict[str, Predictions]]:
    """Cross-validate each design. Return the dataset, and each method's predictions for its takes."""
    truth = TrainingSet.from_examples(examples)
    dancers = truth.dancers.max() + 1
    if min(folds, dancers) < 2:
        raise Refusal("Holding dancers out needs at least two folds and two takes. Add takes, or raise --folds.")
    folds = min(folds, dancers)
    fold_of = np.random.default_rng(abs(seed)).permutation(dancers)[truth.dancers] % folds
    predictions: dict[str, Predictions] = defaultdict(lambda: Predictions(len(examples)))
    runs = [(fold, design) for fold in range(folds) for design in designs]
    for run, (fold, design) in enumerate(runs):
        held_out = fold_of == fold
        training = [examples[index] for index in np.flatnonzero(~held_out)]
        report = _fold_progress(subprogress(progress, run / len(runs), (run + 1) / len(runs)), fold + 1, design)
        network = train(training, preset=preset, seed=seed, effort=effort, design=design, progress=report)
        for method, variant in _variants(network, design).items():
            predictions[method].curves.append(network.info.curves)
            _predict(variant, truth, held_out, predictions[method])
            if method != BANK_ALONE:
                _probe(variant, truth, held_out, predictions[method], np.random.default_rng([seed, fold]))
    return truth, dict(predictions)


def _fold_progress(progress: Progress, fold: int, design: str) -> Progress:
    def report(share: float, step: str) -> None:
        progress(share, Message("Fold {fold}, {design}: {step}", fold=fold, design=design, step=step))

    return report


def _variants(network: Network, design: str) -> dict[str, Network]:
    if design != HGCN_ATTENTION:
        return {design: network}
    return {WHOLE_MODEL: network, BANK_ALONE: network.with_bank_share(1), HGCN_ATTENTION: network.with_bank_share(0)}


def _to_sheets_scale(network: Network, truth: TrainingSet) -> tuple[float, float]:
    """Return an offset and a factor. A fold with no grades scores from 0 to 100, whatever the sheet's scale."""
    return (0, 1) if network.info.graded else (truth.scale[0], (truth.scale[1] - truth.scale[0]) / 100)


def _predict(network: Network, truth: TrainingSet, held_out: np.ndarray, predictions: Predictions) -> None:
    offset, factor = _to_sheets_scale(network, truth)
    for index in np.flatnonzero(held_out):
        started = time.perf_counter()
        assessment = network.assess(truth.takes[index])
        predictions.seconds[index] = time.perf_counter() - started
        predictions.actions[index] = truth.action_names.index(assessment.action)
        predictions.familiar[index] = assessment.familiar
        predictions.scores[index] = offset + factor * assessment.score
        if assessment.withheld:  # Or a method would gain by refusing the hard takes.
            predictions.scores[index] = truth.scale[0]
        if network.info.bank_share:  # Only the bank measures its error against a teacher.
            predictions.uncertainties[index] = factor * assessment.uncertainty


def _probe(
    network: Network, truth: TrainingSet, held_out: np.ndarray, predictions: Predictions, rng: np.random.Generator
) -> None:
    """Put the attention to the tests in `faithfulness`, on a sample of the held-out takes."""
    shuffled = faithfulness.shuffle_weights(network, np.random.default_rng(0))
    for index in rng.permutation(np.flatnonzero(held_out))[:_PROBED_TAKES]:
        clip = network.preprocess(truth.takes[index])[0]
        predictions.shuffled_correlation[index] = faithfulness.attention_correlation(network, shuffled, clip)
        if truth.good[index]:
            predictions.found_fault[index] = faithfulness.finds_fault(network, clip, rng)
        if len(standards := np.flatnonzero(~held_out & truth.good & (truth.actions == truth.actions[index]))):
            descriptors = np.array([describe_clip(truth.clips[each]) for each in standards[:_MAX_STANDARDS]])
            nearest = standards[np.square(descriptors - describe_clip(clip)).sum(axis=(1, 2)).argmin()]
            repaired = faithfulness.repaired_takes(truth.takes[index], truth.takes[nearest])
            predictions.repair_gains[index] = faithfulness.repair_gains(network.assess, truth.takes[index], repaired)
            predictions.repair_gains[index, :2] *= _to_sheets_scale(network, truth)[1]
