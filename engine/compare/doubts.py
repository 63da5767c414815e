"""Finds where it may be the standard that is wrong: where it is poorly tracked, or most of a class differs from it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..messages import Message
from ..motion.series import moving_mean, true_spans
from ..motion.skeleton import MIRRORED_PARTS, PARTS
from .poses import IMPORTANCE, IN_PART, PART_MEANS, RATE
from .result import WELL_SEEN, Comparison
from .settings import SETTINGS
from .template import Place, Template
from .words.wording import body_words

_FEWEST_TAKES, _MOST_OF_THEM, _MANY_OF_THEM, _MOST_DOUBTS = 4, 0.7, 0.45, 3


class Doubt(NamedTuple):
    """A place at which `differing` of `total` takes are coloured."""

    place: Place
    differing: int
    total: int

    @property
    def text(self) -> Message:
        """Say so to the teacher."""
        return Message(
            "{number} of {total} takes differ from the standard in the {part}, {start:.1f} to {end:.1f} s. "
            "It may be the standard that is out.",
            number=self.differing,
            total=self.total,
            part=body_words(self.place.part),
            start=self.place.start,
            end=self.place.end,
        )


def tracking_doubts(template: Template) -> list[Message]:
    """Say so if a standard is too poorly tracked to mark by. Or the teacher would film the class again, to no avail."""
    tracked = (template.poses.confidence > 0).mean(axis=0) @ PART_MEANS
    share = np.average(tracked, weights=IMPORTANCE * np.isin(PARTS, template.parts))
    words = "Only {share:.0%} of the standard itself is tracked. Record the standard again."
    return [Message(words, share=float(share))] if share < WELL_SEEN else []


def find_doubts(template: Template, comparisons: Sequence[Comparison]) -> list[Doubt]:
    """List the places at which most takes are coloured, the most marked first."""
    coloured = [_coloured(each) for each in comparisons if each.same_movement and each.score is not None]
    if len(coloured) < _FEWEST_TAKES:
        return []
    counts, found = np.sum(coloured, axis=0), []
    for part in template.parts:
        count = counts[:, PARTS.index(part)]
        for start, end in true_spans(count >= _MANY_OF_THEM * len(coloured)):
            if (most := count[start:end] >= _MOST_OF_THEM * len(coloured)).sum() >= SETTINGS.shortest_fault * RATE:
                place = Place(part, round(start / RATE, 2), round((end - 1) / RATE, 2))
                found.append(
                    (int(count[start:end][most].sum()), Doubt(place, int(count[start:end].max()), len(coloured)))
                )
    return [doubt for _, doubt in sorted(found, reverse=True)[:_MOST_DOUBTS]]


def _coloured(comparison: Comparison) -> np.ndarray:
    """Mark the standard's (frames, parts) at which a take is coloured."""
    danced, coloured = ~np.isnan(comparison.moments), np.zeros((len(comparison.aligned_times), len(PARTS)))
    moments = np.minimum(np.round(comparison.moments[danced] * RATE).astype(int), len(coloured) - 1)
    parts = np.nan_to_num(comparison.excess[danced]) @ IN_PART > 0
    # A moment that was danced several times counts if it was mostly wrong. One that was skipped is as its neighbours.
    np.add.at(coloured, moments, parts - 0.5)
    parts = moving_mean(coloured, 3) > 0
    return parts[:, MIRRORED_PARTS] if comparison.mirrored else parts
