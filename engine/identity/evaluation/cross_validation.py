"""Cross-validation of each method and its baselines. A take is never tested by a model that has seen it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from ...errors import Refusal
from ...motion.take import Take
from ...progress import Progress, silent, subprogress, with_progress
from .. import protocol
from ..features import describe
from ..forest import Forest, fit_forest
from ..linear import Linear, fit_linear
from ..normalisation import normalise
from ..paper import FEATURE_JOINTS, paper_features, usual_seconds
from ..roster import METHODS
from . import baselines
from .metrics import Answers, Result, summarise

Model = Linear | Forest | baselines.Glance
_STRANGERS_ONE_IN = 4


class Entry(NamedTuple):
    dancer: str
    take: Take
    action: str = ""
    in_the_room: Take | None = None
    """The same take before it was moved to the origin, for the baseline of position."""


@dataclass(frozen=True, eq=False)
class _Contender:
    name: str
    features: list[np.ndarray]
    fit: Callable[[Sequence[np.ndarray], np.ndarray], Model]
    is_baseline: bool = False


def evaluate_identity(
    entries: Sequence[Entry],
    groups: Mapping[str, Sequence[str]],
    *,
    methods: Sequence[str] = METHODS,
    unseen_actions: bool = False,
    seed: int = 0,
    progress: Progress = silent,
) -> list[Result]:
    """A result for each group of dancers and each method or baseline. No two entries may be the same recording."""
    results = []
    for index, (group, dancers) in enumerate(groups.items()):
        share = subprogress(progress, index / len(groups), (index + 1) / len(groups))
        members = [entry for entry in entries if entry.dancer in dancers]
        names = [entry.dancer for entry in members]
        splits = protocol.splits(names, [entry.action for entry in members] if unseen_actions else None)
        roll, numbers = np.unique(names, return_inverse=True)
        contenders = list(_contenders(members, methods, seed, subprogress(share, 0, 0.4)))
        for contender in with_progress(contenders, subprogress(share, 0.4, 1), "Testing method"):
            trials = [trial for tested in splits if (trial := _trial(contender, numbers, ~tested, tested))]
            if not any(answers.enrolled.any() for answers in trials):
                raise Refusal("No dancer has takes both to enrol and to test. Add takes of at least two dancers.")
            visits = [] if contender.is_baseline else list(_with_strangers(contender, numbers, splits, seed))
            results.append(summarise(group, contender.name, contender.is_baseline, roll.tolist(), trials, visits))
    return results


def _contenders(
    entries: Sequence[Entry], methods: Sequence[str], seed: int, progress: Progress
) -> Iterator[_Contender]:
    takes = [entry.take for entry in entries]
    bodies = [normalise(take) for take in takes]
    if "default" in methods:
        described = [describe(body) for body in with_progress(bodies, subprogress(progress, 0, 0.5), "Describing take")]
        yield _Contender("default", described, fit_linear)
    if "paper" in methods:
        seconds = usual_seconds(takes)
        for kind in FEATURE_JOINTS:
            features = [paper_features(take, kind, seconds) for take in takes]
            yield _Contender(f"paper, {kind}", features, partial(fit_forest, seed=seed))
    yield _Contender("build alone", [baselines.build(take) for take in takes], baselines.fit_glance, True)
    placed = [baselines.position(entry.in_the_room) for entry in entries if entry.in_the_room]
    if len(placed) == len(entries):
        yield _Contender("position alone", placed, baselines.fit_glance, True)
    yield _Contender("one still frame", [baselines.still_frames(body) for body in bodies], baselines.fit_glance, True)
    moving = with_progress(
        baselines.without_posture(bodies), subprogress(progress, 0.5, 1), "Taking the posture out of take"
    )
    yield _Contender("movement without posture", [describe(body) for body in moving], fit_linear, True)


def _with_strangers(
    contender: _Contender, dancers: np.ndarray, splits: Sequence[np.ndarray], seed: int
) -> Iterator[Answers]:
    """The splits again, with a quarter of the people in turn tested but never enrolled."""
    turns = np.random.default_rng(seed).permutation(dancers.max() + 1) % _STRANGERS_ONE_IN
    for index in range(max(len(splits), _STRANGERS_ONE_IN)):
        tested, strangers = splits[index % len(splits)], turns[dancers] == index % _STRANGERS_ONE_IN
        if strangers.any() and (answers := _trial(contender, dancers, ~tested & ~strangers, tested)):
            yield answers


def _trial(contender: _Contender, dancers: np.ndarray, learnt: np.ndarray, tested: np.ndarray) -> Answers | None:
    enrolled, numbers = np.unique(dancers[learnt], return_inverse=True)
    if len(enrolled) < 2 or not tested.any():
        return None
    model = contender.fit([contender.features[index] for index in np.flatnonzero(learnt)], numbers)
    shares = np.zeros((tested.sum(), dancers.max() + 1))
    shares[:, enrolled], leads = model.weigh(np.array([contender.features[index] for index in np.flatnonzero(tested)]))
    margins = leads if isinstance(model, baselines.Glance) else leads - model.least_lead
    importance = model.importance if isinstance(model, Forest) else None
    return Answers(
        np.flatnonzero(tested), dancers[tested], np.isin(dancers[tested], enrolled), shares, margins, importance
    )
