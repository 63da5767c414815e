"""Sets differences against a standard's tolerances, and turns them into marks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..motion.segments import PART_OF_SEGMENT
from ..motion.series import degrees_between, dot, interpolate_at, moving_mean
from ..motion.skeleton import PARTS
from .alignment import Alignment, left_out, out_of_order
from .angles import HINGES
from .differences import Differences, differences, trusted_mean
from .poses import IN_PART, RATE, SEGMENT_WEIGHTS, SEGMENTS_OF_PART, Poses
from .result import Marks
from .template import STRICTNESS, Template
from .timing import timing

WINDOW = 9
"""Frames on either side over which a deviation must last to count as a fault."""
_TIMING_SHARE, _TIMING_SHARE_WITH_BEAT = 0.05, 0.25
"""Without a beat there is no agreed clock, so timing has little say in the score."""
_TEMPO_WITH_BEAT = 0.04
_AGREEMENT_POWER = 1.5
_CLOSE, _FAR = 6.0, 35.0
_WORST_SHARE = 0.2
_STILL = np.radians(4) ** 2


@dataclass(frozen=True, eq=False)
class Judgement:
    """A take laid against a standard, frame by frame at `RATE`."""

    template: Template
    apart: Differences
    tolerance: np.ndarray
    """(frames, segments) degrees."""
    deviation: np.ndarray
    """(frames, parts) in tolerances."""
    part_trust: np.ndarray
    """(frames, parts)."""
    importance: np.ndarray
    """(parts,): 0 for one that does not matter, and more for one that the standard moves more."""
    lags: np.ndarray
    """(frames,) seconds late."""
    lag_tolerance: np.ndarray
    clarity: np.ndarray
    pace: float
    tempo_tolerance: float
    missing: np.ndarray
    """(standard frames,)."""
    misplaced: np.ndarray
    """(standard frames,): danced after what should have followed it."""

    def lasting(self) -> np.ndarray:
        """(frames, parts): deviation over `WINDOW`. A glimpse of a part that is mostly hidden counts for less."""
        seen = moving_mean(self.part_trust, WINDOW)
        return trusted_mean(self.deviation, self.part_trust, WINDOW) * np.minimum(seen / 0.5, 1)

    def excess(self) -> np.ndarray:
        """(frames, segments): degrees beyond tolerance, of the segment or of the elbow or knee that it meets."""
        excess = self.apart.beyond_habit - self.tolerance
        for hinge in HINGES.values():
            bend, allowed = _bend_error(self.apart, self.tolerance, hinge)
            share = self.apart.beyond_habit[:, hinge]
            share = share / np.maximum(share.max(axis=1, keepdims=True), 1e-9)
            excess[:, hinge] = np.maximum(excess[:, hinge], (bend - allowed)[:, None] * share)
        return np.maximum(excess, 0)

    def seen(self) -> float:
        return float(
            np.average((self.part_trust > 0) @ self.importance, weights=self.apart.effort) / self.importance.sum()
        )

    def agreement(self) -> float:
        """How far the take moves as the standard does, whatever its pose: 1 exactly, 0 not at all."""
        return self._agreement(self.apart.effort, self.importance > 0)

    def marks(self, name: str, span: tuple[float, float] = (0, np.inf), part: int | None = None) -> Marks:
        """For the whole take, for a span of the standard in seconds, or for one part."""
        seconds = self.apart.moments / RATE
        effort = self.apart.effort * (seconds >= span[0]) * (seconds <= span[1])
        importance = self.importance if part is None else np.eye(len(PARTS))[part]
        frames = slice(int(span[0] * RATE), None if span[1] == np.inf else int(span[1] * RATE) + 1)
        danced, in_order = (
            1 - each[frames].sum() / max(len(each[frames]), 1) for each in (self.missing, self.misplaced)
        )
        trust = self.part_trust * importance
        if danced < 0.1:
            return Marks(name, 0.0, None, None)
        if not effort @ trust.sum(axis=1) > (0.1 * effort.sum() * importance.sum() if span[1] < np.inf else 0):
            return Marks(name, None, None, None)
        near = self._near
        usual = (near * trust).sum(axis=1) / np.maximum(trust.sum(axis=1), 1e-9)
        # A teacher sees the one wrong limb, however right the rest is.
        worst = 1 - ((1 - near) * np.minimum(2 * self.part_trust, 1) * (importance > 0)).max(axis=1)
        pose = np.average(usual + _WORST_SHARE * (worst - usual), weights=effort * trust.sum(axis=1))
        # What tolerance and habit forgive still counts for a little, so that a closer take always scores higher.
        weights = effort[:, None] * self.apart.trust * (IN_PART / IN_PART.sum(axis=0) @ importance)
        closeness = np.exp(-max(np.average(self.apart.degrees, weights=weights) - _CLOSE, 0) / _FAR)
        shape = float(pose * closeness * self._agreement(effort, importance > 0) ** _AGREEMENT_POWER)
        lags = self.lags if part is None else self.lags + self._own_lag(part)
        on_time = np.average(_nearness(np.abs(lags) / self.lag_tolerance), weights=effort * self.clarity)
        in_time = float(on_time * _nearness(abs(np.log(self.pace)) / self.tempo_tolerance) * in_order)
        timing_share = _TIMING_SHARE_WITH_BEAT if self.template.beat else _TIMING_SHARE
        score = shape * (1 - timing_share * (1 - in_time)) * danced * (1 + in_order) / 2
        return Marks(name, *(round(100 * float(value), 2) for value in (score, shape, in_time)))

    @cached_property
    def _near(self) -> np.ndarray:
        return _nearness(self.deviation)

    @cached_property
    def _sums(self) -> np.ndarray:
        """(frames, segments, 8): trust, and by it both directions and their product. Every mark sums these."""
        mine, theirs, trust = self.apart.mine, self.apart.theirs, self.apart.trust * SEGMENT_WEIGHTS
        return np.dstack([np.ones(trust.shape), mine, theirs, dot(mine, theirs)]) * trust[..., None]

    def _agreement(self, effort: np.ndarray, parts: np.ndarray) -> float:
        """Lin's concordance between the two movements, each about its own mean pose."""
        sums = np.tensordot(effort, self._sums, 1)[parts[PART_OF_SEGMENT]]
        weights, mine, theirs = np.maximum(sums[:, 0], 1e-9), sums[:, 1:4], sums[:, 4:7]
        together = (sums[:, 7] - dot(mine, theirs) / weights + _STILL * weights).sum()
        # The directions are unit vectors, so their squares sum to their weights.
        each = (2 * weights * (1 + _STILL) - (dot(mine, mine) + dot(theirs, theirs)) / weights).sum()
        return float(np.clip(2 * together / each, 0, 1))

    def _own_lag(self, part: int) -> np.ndarray:
        """Seconds by which one part trails the rest: the shift in time that best explains its error."""
        within = SEGMENTS_OF_PART[part]
        mine, theirs = self.apart.mine[:, within], self.apart.theirs[:, within]
        velocity, weights = np.gradient(theirs, axis=0) * RATE, self.apart.trust[:, within] * SEGMENT_WEIGHTS[within]
        along = moving_mean((dot(theirs - mine, velocity) * weights).sum(axis=1), 2 * WINDOW)
        return along / (moving_mean((dot(velocity, velocity) * weights).sum(axis=1), 2 * WINDOW) + 0.3)


def judge(take: Poses, template: Template, alignment: Alignment, start: float | None = None) -> Judgement:
    """`template` is already mirrored if the take is."""
    standard, slack = template.poses, STRICTNESS[template.strictness]
    apart = differences(take, standard, alignment, template.allowance * slack)
    tolerance = interpolate_at(template.tolerance, apart.moments) * slack
    deviation, part_trust = part_deviation(apart, tolerance)
    motion = np.sqrt(standard.directions.var(axis=0).sum(axis=1) @ IN_PART / IN_PART.sum(axis=0))
    importance = (0.25 + (motion / max(motion.mean(), 1e-6)) ** 2) * np.isin(PARTS, template.parts)
    lags, clarity, pace = timing(standard, alignment, start)
    return Judgement(
        template=template,
        apart=apart,
        tolerance=tolerance,
        deviation=deviation,
        part_trust=part_trust,
        importance=importance,
        lags=lags,
        lag_tolerance=interpolate_at(template.lag_tolerance, apart.moments) * slack,
        clarity=clarity,
        pace=pace,
        tempo_tolerance=(_TEMPO_WITH_BEAT if template.beat else template.tempo_tolerance) * slack,
        missing=left_out(take, standard, alignment),
        misplaced=out_of_order(standard, alignment),
    )


def part_deviation(apart: Differences, tolerance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(frames, parts) in tolerances, and how well each part was tracked."""
    weights = apart.trust @ IN_PART
    deviation = np.sqrt(((apart.beyond_habit / tolerance) ** 2 * apart.trust) @ IN_PART / np.maximum(weights, 1e-9))
    for part, hinge in HINGES.items():
        bend, allowed = _bend_error(apart, tolerance, hinge)
        deviation[:, PARTS.index(part)] = np.maximum(deviation[:, PARTS.index(part)], bend / allowed)
    return deviation, weights / IN_PART.sum(axis=0)


def _bend_error(apart: Differences, tolerance: np.ndarray, hinge: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Degrees, and their tolerance. A knee can be well out while the thigh and the shin each stay just within."""
    upper, lower = hinge
    mine, theirs = (degrees_between(each[:, upper], each[:, lower]) for each in (apart.mine, apart.theirs))
    bend = np.minimum(np.abs(mine - theirs), apart.beyond_habit[:, hinge].sum(axis=1))
    return bend * apart.trust[:, hinge].all(axis=1), np.hypot(tolerance[:, upper], tolerance[:, lower])


def _nearness(tolerances: np.ndarray) -> np.ndarray:
    """1 well within tolerance, a half at 1.8 tolerances, and on toward 0."""
    return 1 / (1 + (np.maximum(tolerances - 0.6, 0) / 1.2) ** 2)
