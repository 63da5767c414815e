"""Works out a beat from the teacher's taps."""

from collections.abc import Sequence

import numpy as np

from ..errors import Refusal
from .template import Beat

FEWEST_TAPS = 4


def beat_from_taps(taps: Sequence[float]) -> Beat:
    """Fit a steady beat to taps, given in rising seconds of the standard. A beat may be missed, or tapped twice."""
    gaps = np.diff(taps)
    if len(taps) < FEWEST_TAPS or not (gaps > 0).all():
        raise Refusal("Tap at least {count} beats first.", count=FEWEST_TAPS)
    counts = np.r_[0, np.round(gaps / np.quantile(gaps, 0.5, method="lower")).cumsum()]
    period, start = np.polyfit(counts, taps, 1)
    return Beat(round(float(60 / period), 1), round(float(start % period), 3))
