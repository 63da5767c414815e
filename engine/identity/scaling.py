"""Puts the kinds of feature on one footing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .features import KINDS, Kind


class Scaling(NamedTuple):
    centre: np.ndarray
    scale: np.ndarray

    def applied(self, features: np.ndarray) -> np.ndarray:
        """What a take lacks is taken as usual."""
        return np.nan_to_num((features - self.centre) * self.scale, copy=False)


def scale_in_place(features: np.ndarray, kinds: Sequence[Kind] = KINDS) -> Scaling:
    """Centre and scale (takes, features), which can be too large to copy, and return how that was done."""
    missing = np.isnan(features)
    features[missing] = 0
    centre = (features.sum(axis=0, dtype=float) / np.maximum(len(features) - missing.sum(axis=0), 1)).astype(np.float32)
    features -= centre
    features[missing] = 0
    variances = np.einsum("tf,tf->f", features, features) / len(features)
    scales = []
    for kind, variance in zip(kinds, np.split(variances, np.cumsum([kind.size for kind in kinds])), strict=False):
        # A few takes say little about one feature's spread, so each leans on the spread of its kind.
        spread = variance + (0.02 + 2 / len(features)) * variance.mean() + 1e-9 if kind.evened else 1
        scales.append((variance > 0) * np.sqrt(kind.weight / spread / ((variance / spread).sum() + 1e-9)))
    scale = np.concatenate(scales).astype(np.float32)
    features *= scale
    return Scaling(centre, scale)
