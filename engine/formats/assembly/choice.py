"""Chooses the reading, and the joint order, that gives a plausible body."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...motion.cleaning.measures import known, middle
from ...motion.series import length
from ...motion.skeleton import JOINT, SIDES
from ..candidate import NOBODY, Reading, Unreadable
from ..joints.anatomy import NOSE, gathered
from ..joints.orders import JOINT_ORDERS
from ..joints.proportions import strangeness
from ..readers.files import Round

_GUESSED_FLAT_LIMIT, _GUESSED_LIMIT, _NAMED_LIMIT = 1.0, 1.6, 3.2
"""Strangeness. Where the file or the user names the joints, a badly tracked body is still believed."""
_TRUST_IN_NAMES = 0.6
_CLEAR_LEAD = 0.15
_SAMPLED_ROWS = 24
_HIPS = [JOINT[f"{side}_hip"] for side in SIDES]
_LIMB_ENDS = [JOINT[f"{side}_{joint}"] for side in SIDES for joint in ("wrist", "ankle")]


class Choice(NamedTuple):
    reading: Reading
    names: tuple[str, ...]
    order: str | None
    """The key of a guessed order."""
    cost: float

    def notes(self) -> list[str]:
        if self.order:
            reason = "the file's own names make no body" if self.reading.names else "that makes a body"
            return [f"Read the joints in the {self.order} order, since {reason}."]
        if self.cost - self.reading.doubt + _TRUST_IN_NAMES > _GUESSED_LIMIT:
            return ["The body's proportions are odd: it is badly tracked, or its joints are misnamed."]
        return []


def choose(rounds: Iterable[Round], given: tuple[str, ...] | None) -> Choice:
    counts: list[int] = []
    nobody = False
    for readings in rounds:
        choices: list[Choice] = []
        rows: dict[int, np.ndarray] = {}
        for reading in readings:
            if reading.ours and reading.names:
                return Choice(reading, reading.names, None, 0)
            if id(reading.values) not in rows:
                rows = {id(reading.values): _fullest_rows(reading.values)}
            points = reading.points(rows[id(reading.values)])
            points = points[np.isfinite(points[..., 0]).any(axis=1)]
            if reading.names or reading.doubt < 0.05:
                counts.append(points.shape[1])
                nobody |= bool(reading.names) and not len(points)
            if len(points) and _in_one_unit(points):
                choices += _choices(*_without_false_depth(reading, points), given)
        if choices:
            return _clear_winner(sorted(choices, key=lambda choice: choice.cost))
        if nobody:
            raise Unreadable(NOBODY)
    if given:
        raise Unreadable(f"its numbers make no body with the {len(given)} joints of the chosen order. Choose another.")
    found = f"it seems to have {counts[0]} joints, but they make no" if len(set(counts)) == 1 else "its numbers make no"
    raise Unreadable(
        f"{found} human body in any known order. If it is a skeleton recording, "
        "name its joints in a header or give their order (--joint-order)."
    )


def _fullest_rows(values: np.ndarray) -> np.ndarray:
    """Rows from all through the file that have somebody in them."""
    rows = np.arange(0, len(values), len(values) // 1000 + 1)
    filled = (np.abs(values[rows]) > 0).sum(axis=1)
    rows = rows[filled >= 0.45 * filled.max(initial=0)]
    return rows[:: len(rows) // _SAMPLED_ROWS + 1]


def _in_one_unit(points: np.ndarray) -> bool:
    """False for neighbouring columns of different kinds, such as a depth in metres and a place in pixels."""
    spreads = np.ptp(points[np.isfinite(points[..., 0])], axis=0)
    return bool(spreads[:2].min() > 0.01 * spreads.max())


def _without_false_depth(reading: Reading, points: np.ndarray) -> tuple[Reading, np.ndarray]:
    """In a picture's keypoints, the third number is a confidence, or nothing."""
    if points.shape[2] == 3:
        seen = points[np.isfinite(points[..., 0])]
        low, high = seen.min(axis=0), seen.max(axis=0)
        pixels = (high - low)[:2].max() > 20
        fractions = not reading.names and low.min() > -0.1 and high.max() <= 1.1 and seen[:, 2].mean() > 0.3
        rating = low[2] >= 0 and high[2] <= 2 and (pixels or fractions)
        if rating or high[2] - low[2] <= 0.01 * (high - low)[:2].min():
            ratings = [reading.columns[..., 2]] if rating else reading.ratings
            return replace(reading, columns=reading.columns[..., :2], ratings=ratings), points[..., :2]
    return reading, points


def _choices(reading: Reading, points: np.ndarray, given: tuple[str, ...] | None) -> Iterator[Choice]:
    names, named = given or reading.names, np.inf
    if names and len(names) == points.shape[1] and (named := _cost(points, names, named=True)) < _NAMED_LIMIT:
        yield Choice(reading, names, None, named + reading.doubt - _TRUST_IN_NAMES)
    if not given and not reading.rigged and named > _TRUST_IN_NAMES:
        limit = (_GUESSED_LIMIT if points.shape[2] == 3 else _GUESSED_FLAT_LIMIT) - max(reading.doubt, 0)
        for order, names in JOINT_ORDERS.items():
            if len(names) == points.shape[1] and (guessed := _cost(points, names, named=False)) < limit:
                yield Choice(reading, names, order, guessed + reading.doubt)


def _cost(points: np.ndarray, names: tuple[str, ...], named: bool) -> float:
    joints = gathered(points, names)
    # Where depth is stored twice, z x y is as good a body as x y z; most recorders have Y up.
    sideways = np.argmax(known(np.abs(middle(joints, "shoulder") - middle(joints, "hip"))).sum(axis=0)) != 1
    return strangeness(joints[..., :2] if is_seen_by_one_camera(joints) else joints, named) + 0.05 * float(sideways)


def is_seen_by_one_camera(joints: np.ndarray) -> bool:
    """MediaPipe's image landmarks: placed in the picture, with a depth that is counted from the hips."""
    if joints.shape[2] == 2:
        return False
    hips = (joints[:, _HIPS].sum(axis=1) / 2)[np.isfinite(joints[:, _HIPS, 0]).all(axis=1)]
    if not len(hips) or not (hips[:, :2] > 0).all():
        return False
    return bool(np.abs(hips[:, 2]).max() < 0.01 * length(hips).min() and np.isfinite(joints[:, NOSE]).any())


def _clear_winner(choices: list[Choice]) -> Choice:
    best = choices[0]
    for other in choices[1:]:
        rival = best.order and other.order not in (None, best.order) and _limbs(other) != _limbs(best)
        if rival and other.cost < best.cost + _CLEAR_LEAD:
            raise Unreadable(
                f"its joints fit both the {best.order} and the {other.order} order. Choose one (--joint-order)."
            )
    return best


def _limbs(choice: Choice) -> list[float]:
    """Orders that space the limbs alike differ only in details."""
    slots = gathered(np.arange(len(choice.names), dtype=float)[None], choice.names)
    return np.diff(slots[0, _LIMB_ENDS]).tolist()
