"""Chooses the candidate, and the joint order, that gives a plausible body."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...messages import Message
from ...motion.cleaning.measures import midpoint
from ...motion.series import length, nan_to_zero, subsample
from ...motion.skeleton import JOINT, SIDES
from ..candidate import NOBODY_TRACKED, Candidate, Unreadable
from ..joints.anatomy import NOSE, filled_names, gather_joints
from ..joints.orders import JOINT_ORDERS
from ..joints.proportions import implausibility
from ..readers.files import Tier

_GUESSED_FLAT_LIMIT, _GUESSED_LIMIT, _NAMED_LIMIT = 1.0, 1.6, 3.2
"""The highest implausibility allowed. Where the joints are named, a badly tracked body is still believed."""
_NAMED_BONUS = 0.6
_CLEAR_LEAD = 0.15
_SAMPLED_ROWS = 24
_LIMB_ENDS = [JOINT[f"{side}_{joint}"] for side in SIDES for joint in ("wrist", "ankle")]
_ORDER_GUESSED = "Read the joints in the {order} order, since that makes a body."
_NAMES_OVERRULED = "Read the joints in the {order} order, since the file's own names make no body."


class Choice(NamedTuple):
    """A candidate with names for its joints, and how badly they fit a body."""

    candidate: Candidate
    names: tuple[str, ...]
    order: str | None
    """The key of a guessed order."""
    cost: float

    def notes(self) -> list[str]:
        """Say what was guessed or is odd."""
        if self.order:
            return [Message(_NAMES_OVERRULED if self.candidate.names else _ORDER_GUESSED, order=self.order)]
        if self.cost - self.candidate.penalty + _NAMED_BONUS > _GUESSED_LIMIT:
            return [Message("The body's proportions are odd: it is badly tracked, or its joints are misnamed.")]
        return []


def choose_candidate(tiers: Iterable[Tier], given: tuple[str, ...] | None) -> Choice:
    """Return the most plausible candidate of the first tier that has one, or refuse. `given` are the user's names."""
    counts: set[int] = set()
    nobody = False
    for candidates in tiers:
        choices: list[Choice] = []
        rows: dict[int, np.ndarray] = {}
        for candidate in candidates:
            if candidate.is_native and candidate.names:
                return Choice(candidate, candidate.names, None, 0)
            if id(candidate.values) not in rows:
                rows = {id(candidate.values): _fullest_rows(candidate.values)}
            points = candidate.points(rows[id(candidate.values)])
            points = points[np.isfinite(points[..., 0]).any(axis=1)]
            if candidate.names or candidate.penalty < 0.05:
                counts.add(points.shape[1])
                nobody |= bool(candidate.names) and not len(points)
            if len(points) and _in_one_unit(points):
                choices += _choices(*_without_false_depth(candidate, points), given)
        if choices:
            return _clear_winner(sorted(choices, key=lambda choice: choice.cost))
        if nobody:
            raise Unreadable(NOBODY_TRACKED)
    if given:
        raise Unreadable(
            "its numbers make no body with the {count} joints of the chosen order. Choose another.", count=len(given)
        )
    problem = Message("its numbers make no human body in any known order.")
    if len(counts) == 1:
        problem = Message(
            "it seems to have {count} joints, but they make no human body in any known order.", count=counts.pop()
        )
    raise Unreadable(
        "{problem} If it is a skeleton recording, name its joints in a header or give their order (--joint-order).",
        problem=problem,
    )


def _fullest_rows(values: np.ndarray) -> np.ndarray:
    """Sample rows that have somebody in them, from all through the file."""
    rows = subsample(np.arange(len(values)), 1000)
    filled = (np.abs(values[rows]) > 0).sum(axis=1)
    return subsample(rows[filled >= 0.45 * filled.max(initial=0)], _SAMPLED_ROWS)


def _in_one_unit(points: np.ndarray) -> bool:
    """Tell coordinates from neighbouring columns of different kinds, such as metres of depth and pixels."""
    # The middle one of the detections, so that one wild number does not decide.
    spreads = np.sort(np.fmax.reduce(points, axis=1) - np.fmin.reduce(points, axis=1), axis=0)[len(points) // 2]
    return bool(spreads[:2].min() > 0.01 * spreads.max())


def _without_false_depth(candidate: Candidate, points: np.ndarray) -> tuple[Candidate, np.ndarray]:
    """Drop the third number of a picture's keypoints, which is a confidence or nothing."""
    if points.shape[2] == 3:
        seen = points[np.isfinite(points[..., 0])]
        low, high = seen.min(axis=0), seen.max(axis=0)
        pixels = (high - low)[:2].max() > 20
        fractions = not candidate.names and low.min() > -0.1 and high.max() <= 1.1 and seen[:, 2].mean() > 0.3
        is_confidence = low[2] >= 0 and high[2] <= 2 and (pixels or fractions)
        if is_confidence or high[2] - low[2] <= 0.01 * (high - low)[:2].min():
            confidences = [candidate.columns[..., 2]] if is_confidence else candidate.confidences
            return replace(candidate, columns=candidate.columns[..., :2], confidences=confidences), points[..., :2]
    return candidate, points


def _choices(candidate: Candidate, points: np.ndarray, given: tuple[str, ...] | None) -> Iterator[Choice]:
    names, named = given or candidate.names, np.inf
    if names and len(names) == points.shape[1] and (named := _cost(points, names, named=True)) < _NAMED_LIMIT:
        yield Choice(candidate, names, None, named + candidate.penalty - _NAMED_BONUS)
    if not given and not candidate.rigged and named > _NAMED_BONUS:
        limit = (_GUESSED_LIMIT if points.shape[2] == 3 else _GUESSED_FLAT_LIMIT) - max(candidate.penalty, 0)
        for order, names in JOINT_ORDERS.items():
            if len(names) == points.shape[1] and (guessed := _cost(points, names, named=False)) < limit:
                yield Choice(candidate, names, order, guessed + candidate.penalty)


def _cost(points: np.ndarray, names: tuple[str, ...], named: bool) -> float:
    joints = gather_joints(points, filled_names(points, names))
    # Where depth is stored twice, z x y is as good a body as x y z; most recorders have Y up.
    sideways = np.argmax(nan_to_zero(np.abs(midpoint(joints, "shoulder") - midpoint(joints, "hip"))).sum(axis=0)) != 1
    cost = implausibility(joints[..., :2] if has_image_depth(joints) else joints, named)
    return cost + 0.05 if sideways else cost


def has_image_depth(joints: np.ndarray) -> bool:
    """Recognise MediaPipe's image landmarks: placed in the picture, with a depth that is counted from the hips."""
    if joints.shape[2] == 2:
        return False
    hips = midpoint(joints, "hip")
    hips = hips[np.isfinite(hips[:, 0])]
    if not len(hips) or not (hips[:, :2] > 0).all():
        return False
    return bool(np.abs(hips[:, 2]).max() < 0.01 * length(hips).min() and np.isfinite(joints[:, NOSE]).any())


def _clear_winner(choices: list[Choice]) -> Choice:
    best = choices[0]
    for other in choices[1:]:
        rival = best.order and other.order not in (None, best.order) and _limb_spacing(other) != _limb_spacing(best)
        if rival and other.cost < best.cost + _CLEAR_LEAD:
            raise Unreadable(
                "its joints fit both the {first} and the {second} order. Choose one (--joint-order).",
                first=best.order,
                second=other.order,
            )
    return best


def _limb_spacing(choice: Choice) -> list[float]:
    """Return the slots between the limbs' ends. Orders that space them alike differ only in details."""
    slots = gather_joints(np.arange(len(choice.names), dtype=float)[None], choice.names)
    return np.diff(slots[0, _LIMB_ENDS]).tolist()
