"""Has the identity classifier rank the same figures as a participant, without learning from their takes."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..identity.features import extract_features
from ..identity.normalisation import normalise
from ..identity.ridge import fit_ridge
from ..motion.kinematics import Animation
from .stimuli import as_take


def figure_features(figure: Animation, look: str) -> np.ndarray:
    """Describe a figure as it is shown."""
    return extract_features(normalise(as_take(figure, look)))


def dancer_probabilities(
    unseen: Mapping[str, Sequence[np.ndarray]], shown: Mapping[str, np.ndarray]
) -> dict[str, dict[str, float]]:
    """Return, for each dancer, the probability that each shown dancer's figure is theirs.

    It learns from `unseen` alone. It is empty unless every dancer has something to learn from, since a figure that
    could match nobody would be handed to the others.
    """
    if not all(unseen.values()):
        return {}
    labels = np.repeat(np.arange(len(unseen)), [len(takes) for takes in unseen.values()])
    model = fit_ridge([features for takes in unseen.values() for features in takes], labels)
    probabilities, _ = model.predict(np.array(list(shown.values())))
    return {
        dancer: dict(zip(shown, row.tolist(), strict=True)) for dancer, row in zip(unseen, probabilities.T, strict=True)
    }
