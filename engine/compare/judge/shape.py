"""Judges each part's shape at each moment. Colours, corrections and the score are all read from this one result."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...motion.segments import PART_OF_SEGMENT, SEGMENT
from ...motion.series import interpolate_at, moving_mean, true_spans
from ...motion.skeleton import PARTS
from ..poses import IN_PART, RATE, SEGMENT_WEIGHTS, SEGMENTS_OF_PART
from ..settings import SETTINGS
from ..template import STRICTNESS, Template
from .closeness import Closeness, measure_closeness
from .differences import Differences, weighted_moving_mean
from .features import STEP, part_features
from .variation import Evidence, weigh_evidence

_STRICTNESS_ODDS = 3.0
_RADIUS = 2
_NEARBY, _MOMENT = 9, 3
"""Frames on either side over which an error is measured: to bound a fault, and to colour it."""
_EXACT, _PLAINLY_OUT = 3.5, 1.2
"""Where a take's median error is within these degrees, a part that measures this many tolerances is wrong."""
_GROSS, _GROSS_TIMES = 85.0, 5.0
"""So is, in a set routine, a part that is this many degrees out, and this many times the median error."""
_ON_TRUNK = np.isin(PARTS, ("head", "left_arm", "right_arm"))
_WITHIN_SPREAD_ODDS = 3.0
_STRANGER_ODDS = 1.0
_UNCORRELATED = (0.1, 0.5), (4, 0)
"""Correlations, and the log odds of another movement that each adds."""
_MARKED = (0.5, 0.65), (1.5, 0)
"""Shares of the standard's range over the whole body, and the tolerances by which the moving parts are then out."""
_DIES_AWAY = 0.6
"""A fault lasts for as long as it stays above this many tolerances."""
_FAINTEST = 4.0
"""Degrees of colour for a part that is only just out."""


@dataclass(frozen=True, eq=False)
class Shape:
    """The variation model's reading of one take. Arrays have a row for each of the take's frames at `RATE`."""

    differences: Differences
    closeness: Closeness
    evidence: Evidence
    present: np.ndarray
    """(rows of the evidence, parts): tracked well enough to judge."""
    matters: np.ndarray
    """(parts,)."""
    excused: np.ndarray
    """(frames, parts): where the standard is unjudged."""
    slack: float
    leniency: float

    def _at_frames(self, rows: np.ndarray) -> np.ndarray:
        return interpolate_at(rows, (np.arange(len(self.differences.moments)) + 0.5) / STEP - 0.5)

    def _errors(self, radius: int) -> np.ndarray:
        """Return the measured (frames, segments) degrees, averaged over `radius` frames. Feet count for less.

        A line that shakes is no proof of a fault. The model still reads it, as a sign of how good the tracking is.
        """
        degrees = self.differences.degrees * ~self.differences.shaking
        return weighted_moving_mean(degrees, self.differences.confidence, radius) * SEGMENT_WEIGHTS**0.5

    @cached_property
    def seen(self) -> np.ndarray:
        """(frames, parts): where the part is tracked in both, and the dancer is not waiting."""
        return (
            self.present[np.arange(len(self.differences.moments)) // STEP]
            & (self.differences.frame_weights > 0)[:, None]
        )

    @cached_property
    def degrees(self) -> np.ndarray:
        """(frames, parts): how far out the part is expected to be, beyond what right takes do."""
        odds = self.evidence.fault - self.leniency - _STRICTNESS_ODDS * np.log(self.slack)
        expected = 30 * np.exp(np.minimum(self.evidence.size, 1.5)) / (1 + np.exp(-np.clip(odds, -30, 30)))
        # The model reads long windows, but no part is further out than it measures at about that moment.
        expected = np.minimum(expected, _worst_in_part(self._errors(_NEARBY))[::STEP])
        # Marking a small step is within tolerance at every moment, and is still not dancing it.
        marked = np.interp(self.closeness.extent * self.slack**0.5, *_MARKED) * (self.closeness.emphasis > 1)
        expected = np.maximum(expected, marked * np.array(SETTINGS.tolerances) * self.slack) * ~self.excused[::STEP]
        # A glimpse of a part that is mostly hidden counts for less.
        lasting = moving_mean(expected * self.present, _RADIUS) / np.maximum(moving_mean(self.present, _RADIUS), 0.6)
        return self._at_frames(lasting) * (self.seen & ~self.excused)

    @cached_property
    def deviation(self) -> np.ndarray:
        """(frames, parts): the same in tolerances."""
        return self.degrees / (np.array(SETTINGS.tolerances) * self.slack)

    @cached_property
    def peaks(self) -> np.ndarray:
        """(parts,): each one's worst deviation, a little less where that does not last."""
        usual = np.average(self.deviation, axis=0, weights=self.differences.frame_weights)
        return 0.8 * self.deviation.max(axis=0) + 0.2 * usual

    @cached_property
    def faults(self) -> np.ndarray:
        """(frames, parts): true where the part is out of tolerance, and stays so for long enough to correct."""
        faults = np.zeros(self.deviation.shape, bool)
        shortest = min(SETTINGS.shortest_fault * RATE, 0.5 * self.seen.any(axis=1).sum())
        for part in np.flatnonzero(self.deviation.max(axis=0) > 1):
            deviation = self.deviation[:, part]
            for start, end in true_spans(deviation > _DIES_AWAY):
                faults[start:end, part] = end - start >= shortest and deviation[start:end].max() > 1
        return faults

    @cached_property
    def losses(self) -> np.ndarray:
        """(frames, parts): what each costs the score. Hiding a part for some of the time gains it nothing."""
        weights = self.differences.frame_weights[:, None] * self.seen * self.matters
        weights /= np.maximum(weights.sum(axis=0), 0.5 * self.differences.frame_weights.sum())
        severity = self.closeness.severity[:, None] / self.slack**2
        prices = SETTINGS.shape_prices * np.minimum(self.closeness.emphasis, SETTINGS.most_emphasis)
        losses = weights * prices * np.minimum(self.deviation, self.deviation**0.8)
        # What is not corrected still ranks one good take above another, but can never fail it.
        ordinary, most = (severity * losses)[~self.faults].sum() + 1e-12, SETTINGS.most_uncorrected
        capped = severity * most * np.tanh(ordinary / most) / ordinary
        return losses * np.where(self.faults, np.clip(severity, *SETTINGS.severities), capped)

    def excess(self) -> np.ndarray:
        """Return the (frames, segments) degrees that colour the body: 0 where there is no fault, NaN if unseen."""
        errors = self._errors(_MOMENT)
        share = np.minimum(np.maximum(self.degrees, _FAINTEST) / np.maximum(_worst_in_part(errors), 1e-6), 1)
        judged = (self.differences.confidence > 0) & (self.seen & ~self.excused)[:, PART_OF_SEGMENT]
        return np.where(judged, errors * (self.faults * share)[:, PART_OF_SEGMENT], np.nan)

    def is_same_movement(self) -> bool:
        """Say whether the parts that matter are dancing this standard at all."""
        judged = self.present & self.matters
        model = (self.evidence.stranger * judged).sum() / max(judged.sum(), 1) - _STRANGER_ODDS
        # A tracker that keeps losing a limb does not follow the movement either.
        shares = (self.differences.take.confidence > 0).mean(axis=0)
        tracked = np.interp(shares[(IN_PART @ self.matters == 1) & (shares > 0)].min(initial=1), (0.55, 0.8), (0, 1))
        return bool(model + tracked * np.interp(self.closeness.correlation, *_UNCORRELATED) < 1 - tracked)


def _worst_in_part(errors: np.ndarray) -> np.ndarray:
    return np.stack([errors[:, within].max(axis=1) for within in SEGMENTS_OF_PART], axis=1)


def judge_shape(differences: Differences, template: Template) -> Shape:
    """Weigh a take's differences from a standard, which is already mirrored if the take is."""
    features, present = part_features(differences, template.spread, template.take_count)
    matters = np.isin(PARTS, template.parts)
    evidence = weigh_evidence(features, present & matters, differences.by_one_camera)
    evidence = _with_plain_cases(evidence, differences, template)
    excused, slack = template.unjudged_at(differences.moments), STRICTNESS[template.strictness]
    closeness = measure_closeness(differences, template, excused)
    return Shape(differences, closeness, evidence, present, matters, excused, slack, template.leniency)


def _with_plain_cases(evidence: Evidence, differences: Differences, template: Template) -> Evidence:
    """Settle two cases by measurement, since the model has seen too few of them.

    In a take that is otherwise very exact, a part that is well out is a fault, and in a set routine one that is
    grossly out. Where the standard's own takes are as
    far apart as this one is, it is none.
    """
    degrees, weights = differences.degrees[::STEP], differences.confidence[::STEP] * SEGMENT_WEIGHTS
    usual = np.median(degrees[weights > 0.1]) if (weights > 0.1).any() else 0
    totals = moving_mean(weights @ (IN_PART > 0), 1) + 1e-6
    spread = interpolate_at(template.spread, differences.moments[::STEP])
    allowed, measured = (moving_mean((each * weights) @ (IN_PART > 0), 1) / totals for each in (spread, degrees))
    worst = 0.8 * _worst_in_part(weighted_moving_mean(degrees, weights, 1) * SEGMENT_WEIGHTS)
    own = np.maximum(np.maximum(measured, worst) - degrees[:, [SEGMENT["torso"]]] * _ON_TRUNK, 1)
    plain = np.minimum((own - _PLAINLY_OUT * np.array(SETTINGS.tolerances)) / 3, 2) - 4 * max(usual - _EXACT, 0)
    if template.keeps_time and len(template.cycles) == 1:  # A repeating step often leaves the arms free.
        plain = np.maximum(plain, np.minimum((measured - max(_GROSS, _GROSS_TIMES * usual)) / 3, 2))
    share = 1 / (1 + np.exp(np.clip(evidence.fault - plain, -30, 30)))
    size = evidence.size + share * np.maximum(np.log(own / 30) - evidence.size, 0)
    within = np.interp(allowed / (measured + 1e-6), (0.6, 1), (0, _WITHIN_SPREAD_ODDS))
    return Evidence(np.maximum(evidence.fault, plain) - within, size, evidence.stranger)
