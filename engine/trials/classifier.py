"""The classifier as one more participant: how like each dancer it finds figures whose takes it has never seen."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..identity.features import describe
from ..identity.linear import fit_linear
from ..identity.normalisation import normalise
from ..motion.kinematics import Animation
from ..motion.skeleton import JOINT, JOINTS
from ..motion.take import FEWEST_ANALYSED_FRAMES, Take
from .stimuli import FPS, POINTS

# The pelvis and the neck only link the 15 points into bones.
_ON_A_STICK = np.isin(np.arange(len(JOINTS)), [*POINTS, JOINT["pelvis"], JOINT["neck"]])


def features_of(figure: Animation, look: str) -> np.ndarray:
    """Of what is shown: the same body and length, and no hands or feet unless it is drawn with them."""
    frames = np.arange(max(len(figure.pelvis), FEWEST_ANALYSED_FRAMES))
    seen = np.tile(_ON_A_STICK | (look == "body"), (len(frames), 1))
    positions = np.where(seen[..., None], figure.at(frames).positions(), np.nan)
    return describe(normalise(Take("figure", frames / FPS, positions, seen.astype(float))))


def likenesses(
    unseen: Mapping[str, Sequence[np.ndarray]], shown: Mapping[str, np.ndarray]
) -> dict[str, dict[str, float]]:
    """For each dancer, the probability that each shown dancer's figure is theirs. It learns from `unseen` alone.

    It is empty unless every dancer has something to learn from, since a figure that could match nobody would be
    handed to the others."""
    if not all(unseen.values()):
        return {}
    numbers = np.repeat(np.arange(len(unseen)), [len(takes) for takes in unseen.values()])
    model = fit_linear([features for takes in unseen.values() for features in takes], numbers)
    shares, _ = model.weigh(np.array(list(shown.values())))
    return {dancer: dict(zip(shown, row.tolist(), strict=True)) for dancer, row in zip(unseen, shares.T, strict=True)}
