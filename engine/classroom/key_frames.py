"""Finds the frames of a take that show a correction."""

import numpy as np

from ..compare.angles import HINGES
from ..compare.result import Comparison, Correction
from ..compare.template import Template
from ..motion.segments import ACROSS, SEGMENTS, segment_directions
from ..motion.series import (
    degrees_between,
    interpolate_at,
    interpolate_gaps,
    length,
    moving_mean,
    nan_to_zero,
    rotate_z,
)
from ..motion.skeleton import other_side
from ..motion.take import Take
from ..studio.review.feedback import Advice

_BONES_OF_SUBJECT = {"elbow": ("upper_arm", "forearm"), "knee": ("thigh", "shin"), "body": ("torso",)}
_WAYS = {"right": (0, -1), "left": (0, 1), "in": (0, -1), "out": (0, 1)}
_WAYS |= {"forward": (1, -1), "back": (1, 1), "low": (2, -1), "high": (2, 1)}
"""The dancer's own axis and the sign that each of a correction's directions means. In and out are a left limb's."""
_OTHER_WAYS = 0.25
"""How much an error counts that is not the one which the correction names."""
_LASTING_SECONDS = 0.15


def corrected_parts(correction: Correction) -> tuple[str, ...]:
    """Name the parts that a correction is about; none if it is about the whole dance."""
    if correction.kind != "shape":
        return ()
    return (correction.part, other_side(correction.part)) if correction.side == "both" else (correction.part,)


def ringed_parts(advice: Advice) -> tuple[str, ...]:
    """Name the parts that the judge's correction or the teacher's own is about."""
    return corrected_parts(advice.correction) if advice.correction else tuple(filter(None, [advice.part]))


def _segments(correction: Correction) -> list[int]:
    """List the segments that a correction of shape names."""
    within = [index for index, each in enumerate(SEGMENTS) if each.part in corrected_parts(correction)]
    within = [index for index in within if not SEGMENTS[index].name.endswith("foot")]
    bones = _BONES_OF_SUBJECT.get(correction.subject, (correction.subject or "-",))
    return [index for index in within if SEGMENTS[index].name.endswith(bones)] or within


def seen_frames(comparison: Comparison, correction: Correction) -> np.ndarray:
    """Mark the take's frames at which a correction's part is judged; or all of them, if it never is during it."""
    seen = ~np.isnan(comparison.excess[:, _segments(correction)]).any(axis=1)
    return seen if seen.any() else ~seen


def worst_frame(take: Take, template: Template, comparison: Comparison, correction: Correction) -> int:
    """Find the coloured frame at which a correction's part is furthest out, in the way that its words say."""
    first, last = np.clip(np.round(np.array([correction.start, correction.end]) * take.fps), 0, len(take) - 1).astype(
        int
    )
    if correction.kind == "timing":
        return int(first) + _plainest_lag(template, comparison, slice(first, last + 1))
    if correction.kind != "shape":
        return int(first + last) // 2
    span, segments = slice(first, last + 1), _segments(correction)
    standard = (template.mirror_image if comparison.mirrored else template).take
    aligned = interpolate_at(standard.positions, interpolate_gaps(comparison.moments)[span] * standard.fps)
    measured, excess = (each[span, segments].mean(axis=1) for each in (comparison.degrees, comparison.excess))
    worded = _as_worded(correction, _own_directions(take.positions[span]), _own_directions(aligned))
    error = nan_to_zero(_OTHER_WAYS * measured) + nan_to_zero(worded).clip(0)
    # What lasts for only a frame is more likely to be the tracker's error.
    error = np.minimum(error, moving_mean(error, round(_LASTING_SECONDS * take.fps)))
    return int(first + np.lexsort((error, ~np.isnan(excess), excess > 0))[-1])


def _plainest_lag(template: Template, comparison: Comparison, span: slice) -> int:
    """Find where in a span the pose that is due is least like the one danced. In a pause, lateness does not show."""
    standard, danced = template.take, interpolate_gaps(comparison.moments)[span]
    due = danced + nan_to_zero(comparison.lags[span]) / comparison.pace
    poses = (segment_directions(interpolate_at(standard.positions, each * standard.fps)) for each in (danced, due))
    return int(nan_to_zero(degrees_between(*poses)).sum(axis=1).argmax())


def _own_directions(positions: np.ndarray) -> np.ndarray:
    """Return the (frames, segments, 3) directions with X to the dancer's left."""
    directions = segment_directions(positions)
    left = nan_to_zero(directions[:, ACROSS]).sum(axis=1, keepdims=True)
    return rotate_z(directions, -np.arctan2(left[..., 1], left[..., 0]))


def _as_worded(correction: Correction, take: np.ndarray, standard: np.ndarray) -> np.ndarray:
    """Return the (frames,) degrees by which a part is out in the correction's direction; 0 if that has no sign."""
    if correction.direction in ("bent", "straight"):
        upper, lower = np.array([HINGES[part] for part in corrected_parts(correction)]).T
        own, right = (degrees_between(each[:, upper], each[:, lower]).mean(axis=1) for each in (take, standard))
        return own - right if correction.direction == "bent" else right - own
    if correction.direction not in _WAYS:
        return np.zeros(len(take))
    (axis, sign), segments = _WAYS[correction.direction], _segments(correction)
    signs = [-sign if axis == 0 and SEGMENTS[index].part.startswith("right") else sign for index in segments]
    take, standard = take[:, segments], standard[:, segments]
    shares = (take - standard)[..., axis] * signs / (length(take - standard) + 1e-9)
    return (shares * degrees_between(take, standard)).mean(axis=1)
