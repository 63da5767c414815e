"""Cross-validation of each method and its baselines. A take is never tested by a model that has seen it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...errors import Refusal
from ...motion.take import Take
from ...progress import Progress, silent, subprogress, with_progress
from .. import protocol
from ..features import extract_features
from ..forest import Forest, fit_forest
from ..normalisation import normalise
from ..paper import FEATURE_JOINTS, median_seconds, paper_features
from ..ridge import RidgeClassifier, fit_ridge
from ..roster import METHODS
from . import baselines
from .metrics import MethodResult, Predictions, summarise

Model = RidgeClassifier | Forest | baselines.LinearDiscriminant
_STRANGER_FOLDS = 4


class Entry(NamedTuple):
    """A take to evaluate on, with its labels."""

    dancer: str
    take: Take
    held_out: str = ""
    """Takes that share it, such as an action or a date, are never on both sides. Empty for all or none of them."""
    uncentred: Take | None = None
    """The same take before it was moved to the origin, for the baseline of position."""


class _Method(NamedTuple):
    """A way to identify dancers: its features for each take, and the function that fits its model."""

    name: str
    features: list[np.ndarray]
    fit: Callable[[Sequence[np.ndarray], np.ndarray], Model]
    is_baseline: bool = False


def evaluate_identity(
    groups: Mapping[str, Sequence[Entry]],
    *,
    methods: Sequence[str] = METHODS,
    seed: int = 0,
    progress: Progress = silent,
) -> list[MethodResult]:
    """Cross-validate each method and baseline within each group. No two of a group's takes may overlap."""
    results = []
    for index, (group, members) in enumerate(groups.items()):
        report = subprogress(progress, index / len(groups), (index + 1) / len(groups))
        names = [entry.dancer for entry in members]
        splits = protocol.splits(names, [entry.held_out for entry in members] if members[0].held_out else None)
        ordered, labels = np.unique(names, return_inverse=True)
        candidates = list(_methods_and_baselines(members, methods, seed, subprogress(report, 0, 0.4)))
        for method in with_progress(candidates, subprogress(report, 0.4, 1), "Testing method"):
            closed_set = [run for tested in splits if (run := _run_split(method, labels, ~tested, tested))]
            if not any(predictions.enrolled.any() for predictions in closed_set):
                raise Refusal("No dancer has takes both to enrol and to test. Add takes of at least two dancers.")
            open_set = [] if method.is_baseline else list(_with_strangers(method, labels, splits, seed))
            results.append(summarise(group, method.name, method.is_baseline, ordered.tolist(), closed_set, open_set))
    return results


def _methods_and_baselines(
    entries: Sequence[Entry], methods: Sequence[str], seed: int, progress: Progress
) -> Iterator[_Method]:
    takes = [entry.take for entry in entries]
    normalised = [normalise(take) for take in takes]
    if "default" in methods:
        reported = with_progress(normalised, subprogress(progress, 0, 0.35), "Describing take")
        yield _Method("default", [extract_features(take) for take in reported], fit_ridge)
    if "paper" in methods:
        seconds = median_seconds(takes)
        for kind in FEATURE_JOINTS:
            features = [paper_features(take, kind, seconds) for take in takes]
            yield _Method(f"paper, {kind}", features, partial(fit_forest, seed=seed))
    yield _Method("build alone", list(map(baselines.bone_lengths, takes)), baselines.fit_discriminant, True)
    placed = [baselines.floor_position(entry.uncentred) for entry in entries if entry.uncentred]
    if len(placed) == len(entries):
        yield _Method("position alone", placed, baselines.fit_discriminant, True)
    yield _Method("one still frame", list(map(baselines.still_frames, normalised)), baselines.fit_discriminant, True)
    noise = zip(
        with_progress(takes, subprogress(progress, 0.35, 0.7), "Describing take"),
        baselines.jitter(takes, normalised),
        strict=True,
    )
    yield _Method("jitter above 6 Hz", [extract_features(take) for _, take in noise], fit_ridge, True)
    moving = baselines.without_posture(normalised)
    reported = with_progress(moving, subprogress(progress, 0.7, 1), "Taking the posture out of take")
    yield _Method("movement without posture", [extract_features(take) for take in reported], fit_ridge, True)


def _with_strangers(
    method: _Method, dancers: np.ndarray, splits: Sequence[np.ndarray], seed: int
) -> Iterator[Predictions]:
    """Run the splits again, with a quarter of the people in turn tested but never enrolled."""
    stranger_folds = np.random.default_rng(seed).permutation(dancers.max() + 1) % _STRANGER_FOLDS
    for index in range(max(len(splits), _STRANGER_FOLDS)):
        tested, strangers = splits[index % len(splits)], stranger_folds[dancers] == index % _STRANGER_FOLDS
        if strangers.any() and (predictions := _run_split(method, dancers, ~tested & ~strangers, tested)):
            yield predictions


def _run_split(method: _Method, dancers: np.ndarray, trained: np.ndarray, tested: np.ndarray) -> Predictions | None:
    enrolled, labels = np.unique(dancers[trained], return_inverse=True)
    if len(enrolled) < 2 or not tested.any():
        return None
    model = method.fit([method.features[index] for index in np.flatnonzero(trained)], labels)
    takes, truth = np.flatnonzero(tested), dancers[tested]
    probabilities = np.zeros((len(takes), dancers.max() + 1))
    probabilities[:, enrolled], margins = model.predict(np.array([method.features[index] for index in takes]))
    threshold = 0 if isinstance(model, baselines.LinearDiscriminant) else model.min_margin
    importance = model.importance if isinstance(model, Forest) else None
    return Predictions(takes, truth, np.isin(truth, enrolled), probabilities, margins - threshold, importance)
