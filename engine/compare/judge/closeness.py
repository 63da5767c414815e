"""Measures a whole take's plain distance from the standard. The model finds the faults, and this weighs them."""

from typing import NamedTuple

import numpy as np

from ...motion.segments import PART_OF_SEGMENT
from ...motion.series import dot
from ...motion.skeleton import PARTS
from ..aligning.costs import speeds
from ..poses import IN_PART, PART_MEANS, SEGMENT_WEIGHTS
from ..settings import SETTINGS
from ..template import Template
from .differences import Differences

_SLIGHT = 5.0
"""Degrees that are added before a geometric mean, so that neither an exact moment nor a glitch rules it."""
_BY_CHANCE = 0.3
_IS_LEG = np.char.endswith(PARTS, "leg")
_STILL = np.radians(3) ** 2
"""Added to every variance, so that two held poses agree."""


class Closeness(NamedTuple):
    """How near a take is on the whole, with the segments that carry the dance counting most."""

    severity: np.ndarray
    """(frames,): the square of each repetition's distance, in units of a right take's at this speed."""
    emphasis: np.ndarray
    """(parts,): how much of the dance each carries. It is 1 on average, and a half for a part that never moves."""
    correlation: float
    """Between the two movements, each about its own mean pose, from -1 to 1."""
    extent: np.ndarray
    """(parts,): how far each moves, against the standard; or how far the body or both legs do, if that is more."""

    @property
    def follows(self) -> bool:
        """Whether the take goes the standard's way. Alignment finds a chance likeness in any movement."""
        return self.correlation > _BY_CHANCE


def measure_closeness(differences: Differences, template: Template, excused: np.ndarray) -> Closeness:
    """Measure the parts that matter. The (frames, parts) that are `excused` count as no worse than usual."""
    matters = np.isin(PARTS, template.parts)[PART_OF_SEGMENT]
    weights = differences.frame_weights[:, None] * differences.confidence * SEGMENT_WEIGHTS * matters + 1e-12
    variances = template.poses.directions.var(axis=0).sum(axis=1) + 1e-6
    ranges = np.sqrt(variances @ PART_MEANS)
    usual = SETTINGS.usual_degrees + SETTINGS.usual_frames * speeds(template.poses).mean()
    usual *= np.sqrt(0.5 + 0.5 / template.take_count)  # An average has less variation of its own.
    degrees = np.where(excused[:, PART_OF_SEGMENT], np.minimum(differences.degrees, usual), differences.degrees)
    importance = 0.25 + variances / np.average(variances, weights=weights.sum(axis=0))
    counted = weights * importance
    sums = (
        np.bincount(differences.repetition, each.sum(axis=1)) for each in (np.log(degrees + _SLIGHT) * counted, counted)
    )
    distance = np.exp(np.divide(*sums))[differences.repetition] - _SLIGHT
    emphasis = 0.5 + 0.5 * ranges / ranges.mean()
    return Closeness((distance / usual) ** 2, emphasis, *_compare_movement(differences, weights / weights.sum()))


def _compare_movement(differences: Differences, weights: np.ndarray) -> tuple[float, np.ndarray]:
    shares = weights / weights.sum(axis=0)
    take, standard = (each - np.einsum("fs,fsv->sv", shares, each) for each in differences.as_tracked)
    pairs = (take, take), (standard, standard), (take, standard)
    products = np.array([(dot(*pair) * weights).sum(axis=0) + _STILL * weights.sum(axis=0) for pair in pairs])
    (own, wanted, shared), by_part = products.sum(axis=1), products @ (IN_PART > 0)
    # Arms may be free, but two legs that both move little are not dancing, whatever the arms do. Legs bend
    # mostly in depth, which a flat take does not show.
    of_legs = by_part[0, _IS_LEG].sum() / by_part[1, _IS_LEG].sum()
    together = np.where(_IS_LEG & (not differences.is_flat), min(of_legs, own / wanted), own / wanted)
    return float(shared / np.sqrt(own * wanted)), np.sqrt(np.maximum(together, by_part[0] / by_part[1]))
