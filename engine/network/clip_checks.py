"""Checks on a clip before a learnt grade is believed, since no grade was ever given for stillness or another dance."""

from typing import NamedTuple

import numpy as np

from .abstaining import STILL, UNFAMILIAR, is_still, likeness
from .data.clips import STANDING, Clip

_ANOTHER_DANCE = 1.25
"""The novelty beyond which there is no score. About one real take in a hundred lies between 1 and this."""
_LIKENESS = (0.2, 0.7)
"""Over this range of `likeness` the highest possible grade rises from 0 to 1. Its lower half is unfamiliar."""


class ClipCheck(NamedTuple):
    """How far a clip's grade can be believed."""

    withheld: str
    familiar: bool
    highest: float
    """The highest grade that it may get."""
    wanted: np.ndarray | None
    """The segments that the standards track, if there are standards."""


def check_clip(clip: Clip, standards: np.ndarray | None, novelty: float) -> ClipCheck:
    """Hold a clip against its action's (standards, moments, segments, 3), where the network keeps any."""
    wanted, still, alike = None, False, 1.0
    if standards is not None:
        # A segment that a standard never tracked is stored as in `STANDING`.
        wanted = (np.abs(standards - STANDING) > 1e-5).any(axis=(0, 1, 3))
        own = clip.directions.reshape(standards.shape[1], -1, *STANDING.shape).mean(axis=1) * wanted[:, None]
        standards = standards * clip.tracked[:, None]
        still, alike = is_still(own, standards), likeness(own, standards)
    withheld = STILL if still else UNFAMILIAR if novelty > _ANOTHER_DANCE or alike < _LIKENESS[0] else ""
    familiar = bool(novelty <= 1 and alike >= np.mean(_LIKENESS))
    return ClipCheck(withheld, familiar, float(np.interp(alike, _LIKENESS, (0, 1))), wanted)
