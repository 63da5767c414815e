"""Learning to tell dancers apart from their named takes."""

from collections.abc import Sequence

import numpy as np

from ..errors import Refusal
from ..motion.take import Take
from ..progress import Progress, counted, silent
from .roster import Roster, describe


def enrol(takes: Sequence[tuple[str, Take]], *, method: str = "default", progress: Progress = silent) -> Roster:
    dancers = tuple(sorted({dancer for dancer, _ in takes}))
    if len(dancers) < 2:
        raise Refusal("Telling dancers apart needs takes of at least two. Name another dancer's takes.")
    features = np.array([describe(take) for _, take in counted(takes, progress, "Describing take")])
    targets = np.array([[dancer == name for name in dancers] for dancer, _ in takes], dtype=float)
    centre, spread = features.mean(axis=0), features.std(axis=0) + 1e-3
    scaled = (features - centre) / spread
    weights = np.linalg.solve(scaled.T @ scaled + 10 * np.eye(len(centre)), scaled.T @ targets) / spread[:, None]
    return Roster(dancers, weights, targets.mean(axis=0) - centre @ weights)
