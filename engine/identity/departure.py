"""How far one dancer's takes lie from a group's, over stretches of any length."""

import warnings
from dataclasses import dataclass

import numpy as np

from ..motion.series import length, moving_mean

_BORROWED_TAKES = 3
"""A small group says little about its spread at one moment, so its usual spread counts as this many more takes."""


@dataclass(frozen=True, eq=False)
class Departure:
    own: np.ndarray
    group: np.ndarray
    """Both (takes, frames, measures, axes), in time with each other, and NaN where unknown."""
    noise: np.ndarray
    """(measures,): the least spread that the group is believed to have."""

    def around(self, radius: int) -> tuple[np.ndarray, np.ndarray]:
        """For the stretch within `radius` of each frame: the dancer's mean difference from the group
        (frames, measures, axes), and its size in standard deviations of the group's takes (frames, measures)."""
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # What nobody shows stays NaN.
            # The median keeps one take's slip or tracking fault from passing for a habit.
            usual, habit = np.nanmean(self.group, axis=0), np.nanmedian(self.own, axis=0)
        difference = _smoothed(habit - usual, radius)
        squares = np.array([length(_smoothed(take - usual, radius)) ** 2 for take in self.group])
        freedom = np.maximum(np.isfinite(squares).sum(axis=0) - 1, 0)
        total = np.nansum(squares, axis=0)
        throughout = total.sum(axis=0) / np.maximum(freedom.sum(axis=0), 1)
        variance = (total + _BORROWED_TAKES * throughout) / (freedom + _BORROWED_TAKES)
        return difference, length(difference) / np.maximum(np.sqrt(variance), self.noise)


def _smoothed(values: np.ndarray, radius: int) -> np.ndarray:
    """NaN where less than half of the stretch is known."""
    known = moving_mean(np.isfinite(values), radius)
    return moving_mean(np.nan_to_num(values), radius) / np.where(known >= 0.5, known, np.nan)
