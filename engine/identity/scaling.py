"""Feature scaling, which gives each group of features its set share of the variance."""

from collections.abc import Sequence

import numpy as np

from .features import FeatureGroup


def scale_in_place(features: np.ndarray, groups: Sequence[FeatureGroup]) -> tuple[np.ndarray, np.ndarray]:
    """Centre and scale (takes, features), which can be too large to copy. Return the centre and the scale."""
    missing = np.isnan(features)
    features[missing] = 0
    centre = (features.sum(axis=0, dtype=float) / np.maximum(len(features) - missing.sum(axis=0), 1)).astype(np.float32)
    features -= centre
    features[missing] = 0
    variances = np.einsum("tf,tf->f", features, features) / len(features)
    scales = []
    for group, variance in zip(groups, np.split(variances, np.cumsum([each.size for each in groups])), strict=False):
        # A few takes say little about one feature's spread, so each leans on the spread of its group.
        spread = variance + (0.02 + 2 / len(features)) * variance.mean() + 1e-9 if group.standardised else 1
        scales.append(np.where(variance > 0, np.sqrt(group.weight / spread / ((variance / spread).sum() + 1e-9)), 0))
    scale = np.concatenate(scales).astype(np.float32)
    features *= scale
    return centre, scale
