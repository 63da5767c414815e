"""Colours a figure by whatever the one switch says."""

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


def values_of(figure: Figure, colouring: str) -> np.ndarray | None:
    """(take frames, segments) in the scale's units, NaN where the dancer is untracked."""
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


def paint(figure: Figure, staging: Staging, fps: float) -> None:
    stamp = f"{staging.colouring} {figure.pose_stamp} {figure.revision}"
    if figure.colour_stamp == stamp:
        return
    colours = values = values_of(figure, staging.colouring)
    if values is not None:
        frames = clock_of(figure, staging, fps).times * figure.summary("take")["fps"]
        colours = SCALES[staging.colouring].colours(interpolate_at(values, frames))
    fill_table(figure.table, colours)
    figure.colour_stamp = stamp
