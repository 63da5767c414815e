"""Colours a figure by deviation, attention, signature or tracking confidence."""

import numpy as np

from ...engine.compare.result import Comparison
from ...engine.identity.signature import Signature
from ...engine.motion.segments import segment_confidence
from ...engine.motion.series import interpolate_at
from ...engine.network.assessment import Assessment
from ...engine.reports import palette
from .body.skin import fill_table
from .figure import Figure
from .posing import clock_of
from .staging import Staging

SCALES = {
    "DEVIATION": palette.DEVIATION,
    "ATTENTION": palette.ATTENTION,
    "SIGNATURE": palette.SIGNATURE,
    "CONFIDENCE": palette.CONFIDENCE,
}
NEEDS = {"DEVIATION": "comparison", "ATTENTION": "assessment", "SIGNATURE": "signature", "CONFIDENCE": "take"}
"""What a figure must have stored to show each colouring."""


def colouring_values(figure: Figure, colouring: str) -> np.ndarray | None:
    """Return (take frames, segments) values in the scale's units, NaN where untracked; None if it has none."""
    if not figure.has(NEEDS[colouring]):
        return None
    confidence = segment_confidence(figure.take())
    if colouring == "CONFIDENCE":
        values = confidence
    elif colouring == "ATTENTION":
        values = Assessment.unpack(figure.packed("assessment")).attention
    elif colouring == "SIGNATURE":
        values = Signature.unpack(figure.packed("signature")).strength
    else:
        values = Comparison.unpack(figure.packed("comparison")).excess
    return np.where(confidence > 0, values, np.nan)


def update_colours(figure: Figure, staging: Staging, fps: float) -> None:
    """Fill the figure's colour table for this staging, unless it is up to date."""
    stamp = f"{staging.colouring} {figure.pose_stamp} {figure.revision}"
    if figure.colour_stamp == stamp:
        return
    colours = values = colouring_values(figure, staging.colouring)
    if values is not None:
        frames = clock_of(figure, staging, fps).times * figure.summary("take")["fps"]
        colours = SCALES[staging.colouring].colours(interpolate_at(values, frames))
    fill_table(figure.table, colours)
    figure.colour_stamp = stamp
