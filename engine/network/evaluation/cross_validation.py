"""The paper's comparison by cross-validation: each design has one budget, and is tested on dancers it never saw."""

import math
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from ...errors import Refusal
from ...messages import Message
from ...motion.overlap import overlap_groups
from ...motion.take import Take
from ...progress import Progress, silent, subprogress
from ..data.dataset import TrainingSet
from ..data.novelty import describe_clip
from ..examples import Example
from ..model import Network
from ..presets import FINE_TUNED, HGCN_ATTENTION, NETWORKS
from ..repairs import repaired_takes
from ..scratch import ScratchScorer
from ..training import train
from . import faithfulness
from .curves import Watcher
from .metrics import Predictions

WHOLE_MODEL, BANK_ALONE = "HGCN-Attention with filter bank", "Filter bank alone"
_PROBED_TAKES = 60
"""In each fold, attention is tested on about this many, which the seeds share among them."""
_MAX_STANDARDS = 8


def evaluate_network(
    examples: Sequence[Example],
    *,
    designs: Sequence[str] = NETWORKS,
    folds: int = 3,
    preset: str = "default",
    effort: float = 1.0,
    seeds: Sequence[int] = (0,),
    progress: Progress = silent,
) -> tuple[TrainingSet, dict[str, list[Predictions]]]:
    """Cross-validate each design. Return the dataset, and each method's predictions for its takes from each seed."""
    truth = TrainingSet.from_examples(examples)
    people = joined_by_overlap(truth.dancers, [example.take for example in examples])
    if (folds := min(folds, people.max() + 1)) < 2:
        raise Refusal("Holding dancers out needs at least two folds and two takes. Add takes, or raise --folds.")
    fold_of = {seed: deal_folds(people, truth.actions, folds, seed) for seed in seeds}
    found: dict[str, dict[int, Predictions]] = defaultdict(lambda: {seed: Predictions(len(examples)) for seed in seeds})
    runs = list(product(seeds, range(folds), designs))
    for run, (seed, fold, design) in enumerate(runs):
        held_out = fold_of[seed] == fold
        training = [examples[index] for index in np.flatnonzero(~held_out)]
        report = _run_progress(subprogress(progress, run / len(runs), (run + 1) / len(runs)), seed, fold + 1, design)
        watcher = Watcher([truth.takes[index] for index in np.flatnonzero(held_out)])
        if design == FINE_TUNED:
            network = train(training, seed=seed, progress=report)
        else:
            network = train(
                training, preset=preset, seed=seed, effort=effort, design=design, watch=watcher, progress=report
            )
        for method, variant in _variants(network, design).items():
            predictions = found[method][seed]
            predictions.folds[held_out] = fold + 1
            predictions.losses.append([epoch["loss"] for epoch in network.info.curves])
            _predict(variant, truth, held_out, predictions)
            if method != BANK_ALONE:
                rng = np.random.default_rng([seed, fold])
                _probe(variant, truth, held_out, predictions, math.ceil(_PROBED_TAKES / len(seeds)), rng)
        _keep_epochs(watcher, network, truth, held_out, found[design][seed])
    return truth, {method: list(by_seed.values()) for method, by_seed in found.items()}


def joined_by_overlap(dancers: np.ndarray, takes: Sequence[Take]) -> np.ndarray:
    """Number the dancers again from 0, counting as one any who share a stretch of one recording."""
    people = dancers.copy()
    for take, first in enumerate(overlap_groups(takes)):
        people[people == people[take]] = people[first]
    return np.unique(people, return_inverse=True)[1]


def deal_folds(dancers: np.ndarray, actions: np.ndarray, folds: int, seed: int) -> np.ndarray:
    """Return each take's fold. A dancer's takes stay together, and each action is spread over the folds.

    Dealt purely at random, all the dancers of an action could be held out at once, and nobody would have taught it.
    """
    counts = np.zeros((dancers.max() + 1, actions.max() + 1))
    np.add.at(counts, (dancers, actions), 1)
    dealt, fold_of = np.zeros((folds, counts.shape[1])), np.zeros(len(counts), int)
    for dancer in np.random.default_rng(seed).permutation(len(counts)):
        fold_of[dancer] = np.lexsort((dealt.sum(axis=1), dealt @ counts[dancer]))[0]
        dealt[fold_of[dancer]] += counts[dancer]
    return fold_of[dancers]


def _run_progress(progress: Progress, seed: int, fold: int, design: str) -> Progress:
    def report(share: float, step: str) -> None:
        words = "Seed {seed}, fold {fold}, {design}: {step}"
        progress(share, Message(words, seed=seed, fold=fold, design=design, step=step))

    return report


def _keep_epochs(
    watcher: Watcher, network: Network, truth: TrainingSet, held_out: np.ndarray, predictions: Predictions
) -> None:
    (offset, factor), (low, high) = _to_sheets_scale(network, truth), network.info.scale
    predictions.epochs = predictions.epochs or [Predictions(len(held_out)) for _ in watcher.actions]
    for number, epoch in enumerate(predictions.epochs):
        epoch.actions[held_out] = list(map(truth.action_names.index, watcher.actions[number]))
        epoch.scores[held_out] = offset + factor * (low + (high - low) * watcher.grades[number])
        epoch.seconds[held_out] = watcher.seconds[number]


def _variants(network: Network, design: str) -> dict[str, Network]:
    if design != HGCN_ATTENTION or not isinstance(scorer := network.scorer, ScratchScorer):
        return {design: network}
    bank, layers = (replace(network, scorer=scorer.with_bank_share(share)) for share in (1, 0))
    return {WHOLE_MODEL: network, BANK_ALONE: bank, HGCN_ATTENTION: layers}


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
        predictions.familiar[index], predictions.withheld[index] = assessment.familiar, assessment.withheld
        predictions.scores[index] = offset + factor * assessment.score
        if assessment.withheld:  # Or a method would gain by refusing the hard takes.
            predictions.scores[index] = truth.scale[0]
        if network.info.bank_share or not network.info.curves:  # Only ridge heads measure their error on a teacher.
            predictions.uncertainties[index] = factor * assessment.uncertainty


def _probe(
    network: Network,
    truth: TrainingSet,
    held_out: np.ndarray,
    predictions: Predictions,
    count: int,
    rng: np.random.Generator,
) -> None:
    """Put the attention to the tests in `faithfulness`, on a sample of the held-out takes."""
    shuffled = faithfulness.shuffle_weights(network, np.random.default_rng(0))
    for index in rng.permutation(np.flatnonzero(held_out))[:count]:
        take = truth.takes[index]
        clip = network.scorer.preprocess(take)[0]
        predictions.shuffled_correlation[index] = faithfulness.attention_correlation(network, shuffled, take)
        if truth.good[index]:
            predictions.found_fault[index] = faithfulness.finds_fault(network, take, rng)
        if len(standards := np.flatnonzero(~held_out & truth.good & (truth.actions == truth.actions[index]))):
            descriptors = np.array([describe_clip(truth.clips[each]) for each in standards[:_MAX_STANDARDS]])
            nearest = standards[np.square(descriptors - describe_clip(clip)).sum(axis=(1, 2)).argmin()]
            repaired = repaired_takes(take, truth.takes[nearest])
            predictions.repair_gains[index] = faithfulness.repair_gains(network.assess, take, repaired)
            predictions.repair_gains[index, :2] *= _to_sheets_scale(network, truth)[1]
