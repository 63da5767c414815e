"""A fault that the judge has found, before the few that become corrections are chosen."""

from dataclasses import dataclass

import numpy as np

from ..poses import RATE
from ..result import Correction
from ..template import Template
from .differences import Differences


@dataclass(frozen=True)
class Fault:
    """A correction, with what it costs."""

    correction: Correction
    priority: float
    """About 1 for a fault that is only just worth saying."""
    loss: float
    colours: tuple[str, ...] = ()
    """The parts to colour while it lasts, where shape has not."""

    @property
    def frames(self) -> slice:
        """The take's frames that it lasts for."""
        return slice(round(self.correction.start * RATE), round(self.correction.end * RATE) + 1)


def correction_at(
    differences: Differences, template: Template, span: tuple[int, int], kind: str, direction: str = ""
) -> Correction:
    """Begin a correction of the whole body over some frames of the take, in the phrase that most of them dance."""
    moments = differences.moments[slice(*span)] / RATE
    start, end = round(span[0] / RATE, 2), round((span[1] - 1) / RATE, 2)
    phrase, danced = template.phrase_at(float(np.median(moments))), (float(moments.min()), float(moments.max()))
    if np.mean([template.phrase_at(each) == phrase for each in moments.tolist()]) < 0.5:
        phrase = ""  # It runs through several, and naming one would let the others off.
    return Correction("trunk", start, end, kind, direction, phrase=phrase, standard_span=danced)
