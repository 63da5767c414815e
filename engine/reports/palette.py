"""Colour scales that people with any common colour blindness can read, because each also runs from dark to light."""

from dataclasses import dataclass

import numpy as np

SERIES = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#444444", "#c9bd2a")
"""After Okabe and Ito's set for telling categories apart."""

UNKNOWN = "#77777b"


def rgb(colour: str) -> np.ndarray:
    """Convert #rrggbb to sRGB from 0 to 1."""
    return np.array(list(bytes.fromhex(colour.lstrip("#")))) / 255


@dataclass(frozen=True)
class Scale:
    """A fixed mapping from values to colours, the same for every dancer."""

    title: str
    stops: tuple[tuple[float, str], ...]
    ticks: tuple[tuple[float, str], ...] = ()

    def colours(self, values: np.ndarray) -> np.ndarray:
        """Map values to sRGB (..., 3). NaN is grey."""
        places, colours = [place for place, _ in self.stops], np.array([rgb(colour) for _, colour in self.stops])
        mixed = np.stack([np.interp(values, places, channel) for channel in colours.T], axis=-1)
        return np.where(np.isnan(values)[..., None], rgb(UNKNOWN), mixed)


DEVIATION = Scale(
    "Deviation from the standard, beyond its tolerance",
    ((0, "#2f6fd0"), (5, "#8f6fd0"), (12, "#f0765a"), (20, "#ffae35"), (30, "#fff04d")),
    ((0, "within"), (10, "10°"), (20, "20°"), (30, "30°+")),
)
PLAIN_DEVIATION = Scale("", DEVIATION.stops, ((0, "like the standard"), (27, "far from it")))
"""The same colours, explained to a student."""
ATTENTION = Scale(
    "Network attention, against an even share",
    ((0, "#4a3a8c"), (1, "#35689a"), (2.5, "#22a884"), (4, "#7ad151"), (6, "#fde725")),
    ((0, "0"), (2, "2×"), (4, "4×"), (6, "6×+")),
)
CONFIDENCE = Scale(
    "Tracking confidence",
    ((0, "#b3261e"), (0.5, "#f08c2e"), (1, "#cdeefc")),
    ((0, "0%"), (0.5, "50% inferred"), (1, "100%")),
)
SIGNATURE = Scale(
    "Difference from the group, in standard deviations",
    ((0, "#1f6f78"), (1, "#3f7f9c"), (2, "#c77dd6"), (3, "#ffb0d8"), (4, "#fff1f7")),
    ((0, "0"), (1, "1"), (2, "2"), (3, "3"), (4, "4+")),
)
UNISON = Scale("Unison", ((40, "#d9b3ff"), (70, "#a060e0"), (90, "#2f6fd0")))
"""It lies beside `LATENESS`, so it has neither orange nor green."""
LATENESS = Scale(
    "Seconds late",
    ((-0.3, "#7fe0b0"), (-0.1, "#2f6fd0"), (0.1, "#2f6fd0"), (0.16, "#7faaf0"), (0.18, "#ffcb7d"), (0.3, "#ffae35")),
)
"""It turns orange by way of paler colours, since an even blend is the grey of `UNKNOWN`."""
