"""How far one dancer's takes lie from a group's, in windows of any length."""

import warnings
from dataclasses import dataclass

import numpy as np

from ..motion.series import length, moving_mean

_PRIOR_TAKES = 3
"""A small group says little about its spread at one moment, so its usual spread counts as this many more takes."""


@dataclass(frozen=True, eq=False)
class GroupDeviation:
    """Some measures of one dancer's takes and of a group's, from which to find where the dancer differs."""

    own: np.ndarray
    group: np.ndarray
    """Both (takes, frames, measures, axes), in time with each other, and NaN where unknown."""
    noise: np.ndarray
    """(measures,): the least spread that the group is believed to have."""

    def in_windows(self, radius: int) -> tuple[np.ndarray, np.ndarray]:
        """Compare the dancer with the group in the window within `radius` of each frame.

        Returns the mean difference (frames, measures, axes), and its size in the group's standard deviations
        (frames, measures).
        """
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # What nobody shows stays NaN.
            # The median keeps one take's slip or tracking fault from passing for a habit.
            group_mean, own_median = np.nanmean(self.group, axis=0), np.nanmedian(self.own, axis=0)
        difference = _window_mean(own_median - group_mean, radius)
        squares = np.array([length(_window_mean(take - group_mean, radius)) ** 2 for take in self.group])
        degrees_of_freedom = np.maximum(np.isfinite(squares).sum(axis=0) - 1, 0)
        total = np.nansum(squares, axis=0)
        pooled = total.sum(axis=0) / np.maximum(degrees_of_freedom.sum(axis=0), 1)
        variance = (total + _PRIOR_TAKES * pooled) / (degrees_of_freedom + _PRIOR_TAKES)
        return difference, length(difference) / np.maximum(np.sqrt(variance), self.noise)


def _window_mean(values: np.ndarray, radius: int) -> np.ndarray:
    """Return the moving mean, with NaN where less than half of the window is known."""
    coverage = moving_mean(np.isfinite(values), radius)
    return moving_mean(np.nan_to_num(values), radius) / np.where(coverage >= 0.5, coverage, np.nan)
