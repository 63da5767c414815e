"""Which of a file's other columns hold times, frame numbers, people and hand states."""

import re

import numpy as np

from ..candidate import Facts
from ..joints.names import squashed, words

ID_NAME = re.compile(
    r"(body|bodies|person|people|user|skeleton|track|tracking|player|dancer|subject)(id|idx|index|no)?$"
)
_TIME_NAME = re.compile(r"time|stamp|clock|tick|elapsed|seconds|millis|zeit|tiempo|temps")
_TIME_WORDS = {"t", "ts", "s", "ms", "us", "ns", "sec", "secs", "msec", "usec"}
_FRAME_NAME = re.compile(r"(frame|image)s?(id|idx|index|no|nr|num|number|count)?$")
_RATE_NAME = re.compile(r"(fps|framerate|framespersecond)$")
_FIRST_HAND_CODE = 2
"""The Kinect SDK's number for an open hand."""


def is_time(name: str) -> bool:
    return bool(_TIME_NAME.search(name.lower()) or _TIME_WORDS.intersection(words(name)[-1:]))


def is_moment(name: str) -> bool:
    return is_time(name) or bool(_FRAME_NAME.search(squashed(name)))


def _named(facts: Facts, pattern: re.Pattern[str] | str) -> list[np.ndarray]:
    return [values for name, values in facts.items() if re.search(pattern, squashed(name)) and (values == values).any()]


def frame_numbers(facts: Facts) -> np.ndarray | None:
    return next(iter(_named(facts, _FRAME_NAME)), None)


def body_ids(facts: Facts) -> np.ndarray | None:
    """Only if they tell anybody apart."""
    for ids in _named(facts, ID_NAME) + _named(facts, "^id$"):
        ids = np.nan_to_num(ids, nan=-1)
        if 1 < len(np.unique(ids)) <= max(6, len(ids) / 4):
            return ids
    return None


def stated_rate(facts: Facts) -> float | None:
    return next((float(rates[0]) for rates in _named(facts, _RATE_NAME) if 1 <= rates[0] <= 1000), None)


def untracked_rows(facts: Facts) -> np.ndarray | None:
    """Recorders leave a body's last pose in its slot after losing it."""
    return next((flags == 0 for flags in _named(facts, r"^(bodies|body)?(is)?tracked$") if (flags > 0).any()), None)


def hand_states(facts: Facts, ours: bool) -> np.ndarray | None:
    """(rows, 2) in a take's codes."""
    sides = [_named(facts, f"({side}hand|hand{side})state$") for side in ("left", "right")]
    if not all(sides):
        return None
    states = np.nan_to_num(np.stack([side[0] for side in sides], axis=1)) - (0 if ours else _FIRST_HAND_CODE - 1)
    return np.where((states > 0) & (states <= 3), states, 0).astype(np.int8)
