"""The ratings in a sheet, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from ..formats.sheet import Sheet, SheetRow


@dataclass(frozen=True, eq=False)
class Panel:
    """Some raters' ratings of some takes. A rating under `pass_mark` calls the take faulty."""

    raters: list[str]
    ratings: np.ndarray
    """(takes, raters), with NaN where one gave none."""
    dancers: np.ndarray
    actions: np.ndarray
    """Both number each take's from 0. A take with no dancer counts as a person of its own."""
    pass_mark: float

    @staticmethod
    def from_rows(rows: Sequence[SheetRow], pass_mark: float | None) -> "Panel | None":
        """Gather the ratings, unless no take has two. The pass mark is by default the middle of those given."""
        if not (shared := [row.ratings for row in rows if len(row.ratings) > 1]):
            return None
        raters = list(dict.fromkeys(rater for ratings in shared for rater in ratings))
        ratings = np.array([[row.ratings.get(rater, np.nan) for rater in raters] for row in rows])
        labels = [row.dancer or f"\0{at}" for at, row in enumerate(rows)], [row.action for row in rows]
        dancers, actions = (np.unique(each, return_inverse=True)[1] for each in labels)
        middle = float(np.nanmin(ratings) + np.nanmax(ratings)) / 2
        return Panel(raters, ratings, dancers, actions, middle if pass_mark is None else pass_mark)

    @property
    def shared(self) -> np.ndarray:
        """(takes,): which have at least two ratings."""
        return np.isfinite(self.ratings).sum(axis=1) > 1

    def others_mean(self) -> np.ndarray:
        """Return (takes, raters): the mean of the other ratings, where that rater and another gave one."""
        others = np.maximum(np.isfinite(self.ratings).sum(axis=1, keepdims=True) - 1, 1)
        means = (np.nansum(self.ratings, axis=1, keepdims=True) - self.ratings) / others
        return np.where(self.shared[:, None], means, np.nan)

    def alpha(self) -> float:
        """Return Krippendorff's alpha for interval data: 1 for perfect agreement, and 0 for none beyond chance."""
        ratings = self.ratings[self.shared]
        within = np.average(np.nanvar(ratings, axis=1, ddof=1), weights=np.isfinite(ratings).sum(axis=1))
        return float(1 - within / overall) if (overall := np.nanvar(ratings, ddof=1)) else np.nan


def with_mean_ratings(sheet: Sheet) -> Sheet:
    """Give each take that has ratings, but no score, their mean as its score."""
    if not any(row.ratings for row in sheet.rows):
        return sheet
    rows = (replace(r, score=fmean(r.ratings.values())) if r.ratings and r.score is None else r for r in sheet.rows)
    return replace(sheet, rows=tuple(rows), columns=(*sheet.columns, "score"))
