"""Sets differences against a standard's tolerances, and turns them into marks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..motion.segments import PART_OF_SEGMENT
from ..motion.series import degrees_between, dot, interpolate_at, moving_mean
from ..motion.skeleton import PARTS
from .alignment import Alignment, find_left_out, find_out_of_order
from .angles import HINGES
from .differences import Differences, measure_differences, weighted_moving_mean
from .poses import IN_PART, RATE, SEGMENT_WEIGHTS, SEGMENTS_OF_PART, Poses
from .result import Marks
from .template import STRICTNESS, Template
from .timing import measure_timing

WINDOW = 9
"""Frames on either side over which a deviation must last to count as a fault."""
_TIMING_SHARE, _TIMING_SHARE_WITH_BEAT = 0.05, 0.25
"""Without a beat there is no agreed clock, so timing has little say in the score."""
_TEMPO_WITH_BEAT = 0.04
_CONCORDANCE_POWER = 1.5
_CLOSE, _FAR = 6.0, 35.0
_WORST_SHARE = 0.2
_STILL = np.radians(4) ** 2


@dataclass(frozen=True, eq=False)
class Judgement:
    """A take laid against a standard, frame by frame at `RATE`."""

    template: Template
    """Mirrored, if the take was."""
    differences: Differences
    tolerance: np.ndarray
    """(frames, segments) degrees."""
    deviation: np.ndarray
    """(frames, parts) in tolerances."""
    part_confidence: np.ndarray
    """(frames, parts): how well each was tracked."""
    importance: np.ndarray
    """(parts,): 0 for one that does not matter, and more for one that the standard moves more."""
    lags: np.ndarray
    """(frames,) seconds late."""
    lag_tolerance: np.ndarray
    clarity: np.ndarray
    pace: float
    tempo_tolerance: float
    left_out: np.ndarray
    """(standard frames,): not danced."""
    out_of_order: np.ndarray
    """(standard frames,): danced after what should have followed it."""

    def sustained_deviation(self) -> np.ndarray:
        """Return the (frames, parts) deviation over `WINDOW`. A glimpse of a mostly hidden part counts for less."""
        seen = moving_mean(self.part_confidence, WINDOW)
        return weighted_moving_mean(self.deviation, self.part_confidence, WINDOW) * np.minimum(seen / 0.5, 1)

    def excess(self) -> np.ndarray:
        """Return (frames, segments) degrees beyond tolerance, of the segment or of the elbow or knee that it meets."""
        excess = self.differences.residual - self.tolerance
        for hinge in HINGES.values():
            bend, allowed = _bend_error(self.differences, self.tolerance, hinge)
            share = self.differences.residual[:, hinge]
            share = share / np.maximum(share.max(axis=1, keepdims=True), 1e-9)
            excess[:, hinge] = np.maximum(excess[:, hinge], (bend - allowed)[:, None] * share)
        return np.maximum(excess, 0)

    def seen(self) -> float:
        """Return the share of the dance that was tracked, by the parts' importance."""
        tracked = (self.part_confidence > 0) @ self.importance
        return float(np.average(tracked, weights=self.differences.frame_weights) / self.importance.sum())

    def concordance(self) -> float:
        """Say how far the take moves as the standard does, whatever its pose: 1 exactly, 0 not at all."""
        return self._concordance(self.differences.frame_weights, self.importance > 0)

    def marks(self, name: str, span: tuple[float, float] = (0, np.inf), part: int | None = None) -> Marks:
        """Mark the whole take, a span of the standard in seconds, or one part."""
        seconds = self.differences.moments / RATE
        frame_weights = self.differences.frame_weights * (seconds >= span[0]) * (seconds <= span[1])
        importance = self.importance if part is None else np.eye(len(PARTS))[part]
        frames = slice(int(span[0] * RATE), None if span[1] == np.inf else int(span[1] * RATE) + 1)
        faults = self.left_out[frames], self.out_of_order[frames]
        danced, in_order = (1 - marked.sum() / max(len(marked), 1) for marked in faults)
        confidence = self.part_confidence * importance
        if danced < 0.1:
            return Marks(name, 0.0, None, None)
        least_seen = 0.1 * frame_weights.sum() * importance.sum() if span[1] < np.inf else 0
        if not frame_weights @ confidence.sum(axis=1) > least_seen:
            return Marks(name, None, None, None)
        near = self._part_nearness
        mean = (near * confidence).sum(axis=1) / np.maximum(confidence.sum(axis=1), 1e-9)
        # A teacher sees the one wrong limb, however right the rest is.
        worst = 1 - ((1 - near) * np.minimum(2 * self.part_confidence, 1) * (importance > 0)).max(axis=1)
        pose = np.average(mean + _WORST_SHARE * (worst - mean), weights=frame_weights * confidence.sum(axis=1))
        # What tolerance and allowance forgive still counts a little, so that a closer take always scores higher.
        weights = frame_weights[:, None] * self.differences.confidence * (IN_PART / IN_PART.sum(axis=0) @ importance)
        closeness = np.exp(-max(np.average(self.differences.degrees, weights=weights) - _CLOSE, 0) / _FAR)
        shape = float(pose * closeness * self._concordance(frame_weights, importance > 0) ** _CONCORDANCE_POWER)
        lags = self.lags if part is None else self.lags + self._part_lag(part)
        on_time = np.average(_nearness(np.abs(lags) / self.lag_tolerance), weights=frame_weights * self.clarity)
        in_time = float(on_time * _nearness(abs(np.log(self.pace)) / self.tempo_tolerance) * in_order)
        timing_share = _TIMING_SHARE_WITH_BEAT if self.template.beat else _TIMING_SHARE
        score = shape * (1 - timing_share * (1 - in_time)) * danced * (1 + in_order) / 2
        return Marks(name, *(round(100 * float(value), 2) for value in (score, shape, in_time)))

    @cached_property
    def _part_nearness(self) -> np.ndarray:
        return _nearness(self.deviation)

    @cached_property
    def _weighted_terms(self) -> np.ndarray:
        """Return (frames, segments, 8): 1, both directions and their product, by confidence. Every mark sums these."""
        take, standard = self.differences.take, self.differences.standard
        weights = self.differences.confidence * SEGMENT_WEIGHTS
        return np.dstack([np.ones(weights.shape), take, standard, dot(take, standard)]) * weights[..., None]

    def _concordance(self, frame_weights: np.ndarray, parts: np.ndarray) -> float:
        """Return Lin's concordance between the two movements, each about its own mean pose."""
        sums = np.tensordot(frame_weights, self._weighted_terms, 1)[parts[PART_OF_SEGMENT]]
        weights, take, standard = np.maximum(sums[:, 0], 1e-9), sums[:, 1:4], sums[:, 4:7]
        covariance = (sums[:, 7] - dot(take, standard) / weights + _STILL * weights).sum()
        # The directions are unit vectors, so their squares sum to their weights.
        variances = (2 * weights * (1 + _STILL) - (dot(take, take) + dot(standard, standard)) / weights).sum()
        return float(np.clip(2 * covariance / variances, 0, 1))

    def _part_lag(self, part: int) -> np.ndarray:
        """Return the seconds by which one part trails the rest: the shift in time that best explains its error."""
        within = SEGMENTS_OF_PART[part]
        take, standard = self.differences.take[:, within], self.differences.standard[:, within]
        velocity = np.gradient(standard, axis=0) * RATE
        weights = self.differences.confidence[:, within] * SEGMENT_WEIGHTS[within]
        along = moving_mean((dot(standard - take, velocity) * weights).sum(axis=1), 2 * WINDOW)
        return along / (moving_mean((dot(velocity, velocity) * weights).sum(axis=1), 2 * WINDOW) + 0.3)


def judge(take: Poses, template: Template, alignment: Alignment, start: float | None = None) -> Judgement:
    """Set an aligned take against a standard. `start` is when it began on the standard's clock, if that is known."""
    template = template.mirror_image if alignment.mirrored else template
    standard, leniency = template.poses, STRICTNESS[template.strictness]
    differences = measure_differences(take, standard, alignment, template.allowance * leniency)
    tolerance = interpolate_at(template.tolerance, differences.moments) * leniency
    deviation, part_confidence = _part_deviation(differences, tolerance)
    motion = np.sqrt(standard.directions.var(axis=0).sum(axis=1) @ IN_PART / IN_PART.sum(axis=0))
    importance = (0.25 + (motion / max(motion.mean(), 1e-6)) ** 2) * np.isin(PARTS, template.parts)
    lags, clarity, pace = measure_timing(standard, alignment, start)
    return Judgement(
        template=template,
        differences=differences,
        tolerance=tolerance,
        deviation=deviation,
        part_confidence=part_confidence,
        importance=importance,
        lags=lags,
        lag_tolerance=interpolate_at(template.lag_tolerance, differences.moments) * leniency,
        clarity=clarity,
        pace=pace,
        tempo_tolerance=(_TEMPO_WITH_BEAT if template.beat else template.tempo_tolerance) * leniency,
        left_out=find_left_out(take, standard, alignment),
        out_of_order=find_out_of_order(standard, alignment),
    )


def _part_deviation(differences: Differences, tolerance: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the (frames, parts) deviation in tolerances, and how well each part was tracked."""
    weights = differences.confidence @ IN_PART
    squares = (differences.residual / tolerance) ** 2 * differences.confidence
    deviation = np.sqrt(squares @ IN_PART / np.maximum(weights, 1e-9))
    for part, hinge in HINGES.items():
        bend, allowed = _bend_error(differences, tolerance, hinge)
        deviation[:, PARTS.index(part)] = np.maximum(deviation[:, PARTS.index(part)], bend / allowed)
    return deviation, weights / IN_PART.sum(axis=0)


def _bend_error(differences: Differences, tolerance: np.ndarray, hinge: tuple[int, int]) -> tuple[np.ndarray, ...]:
    """Return degrees and their tolerance. A knee can be well out while the thigh and the shin each stay just within."""
    upper, lower = hinge
    bends = [degrees_between(each[:, upper], each[:, lower]) for each in (differences.take, differences.standard)]
    bend = np.minimum(np.abs(bends[0] - bends[1]), differences.residual[:, hinge].sum(axis=1))
    return bend * differences.confidence[:, hinge].all(axis=1), np.hypot(tolerance[:, upper], tolerance[:, lower])


def _nearness(tolerances: np.ndarray) -> np.ndarray:
    """Map a deviation to 1 well within tolerance, a half at 1.8 tolerances, and on toward 0."""
    return 1 / (1 + (np.maximum(tolerances - 0.6, 0) / 1.2) ** 2)
