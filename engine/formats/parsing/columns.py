"""Which of a file's other columns hold times, frame numbers, people and hand states."""

import re

import numpy as np

from ..candidate import FLOOR_COLUMNS, Metadata
from ..joints.names import compact_name, split_words

ID_NAME = re.compile(
    r"(body|bodies|person|people|user|skeleton|track|tracking|player|dancer|subject)(id|idx|index|no)?$"
)
_TIME_NAME = re.compile(r"time|stamp|clock|tick|elapsed|seconds|millis|zeit|tiempo|temps")
_TIME_WORDS = {"t", "ts", "s", "ms", "us", "ns", "sec", "secs", "msec", "usec"}
_FRAME_NAME = re.compile(r"(frame|image)s?(id|idx|index|no|nr|num|number|count)?$")
_RATE_NAME = re.compile(r"(fps|framerate|framespersecond)$")
_FLOOR_NAME = r"(floor|ground)(clip|clipping)?(plane)?(normal|equation)?({})$"
_FLOOR_PARTS = ("x|a|item1", "y|b|item2", "z|c|item3", "w|d|item4|height|distance|score")
"""As a vector, an equation or Kinect v1's tuple. A list's fourth number comes headed as a score."""
_FIRST_HAND_CODE = 2
"""The Kinect SDK's number for an open hand."""


def is_time(name: str) -> bool:
    """Tell whether a heading names a time."""
    return bool(_TIME_NAME.search(name.lower()) or _TIME_WORDS.intersection(split_words(name)[-1:]))


def is_time_or_frame(name: str) -> bool:
    """Tell whether a heading names a time or a frame number."""
    return is_time(name) or bool(_FRAME_NAME.search(compact_name(name)))


def _matching_columns(metadata: Metadata, pattern: re.Pattern[str] | str) -> list[np.ndarray]:
    matches = (values for name, values in metadata.items() if re.search(pattern, compact_name(name)))
    return [values for values in matches if not np.isnan(values).all()]


def frame_numbers(metadata: Metadata) -> np.ndarray | None:
    """Return the column of frame numbers, if there is one."""
    return next(iter(_matching_columns(metadata, _FRAME_NAME)), None)


def body_ids(metadata: Metadata) -> np.ndarray | None:
    """Return the column of people's ids, if it tells anybody apart."""
    for ids in _matching_columns(metadata, ID_NAME) + _matching_columns(metadata, "^id$"):
        ids = np.nan_to_num(ids, nan=-1)
        if 1 < len(np.unique(ids)) <= max(6, len(ids) / 4):
            return ids
    return None


def group_until_repeat(values: np.ndarray, starts: np.ndarray | bool = False) -> np.ndarray:
    """Number groups of rows from 0. A new group begins at each of `starts`, and whenever a value comes again."""
    begins = np.broadcast_to(starts, len(values)).tolist()
    seen: set[float] = set()
    for row, value in enumerate(values.tolist()):
        if not row or begins[row] or value in seen:
            begins[row], seen = True, set()
        seen.add(value)
    return np.cumsum(begins) - 1


def stated_rate(metadata: Metadata) -> float | None:
    """Return the frames a second that the file states, if it does."""
    return next((float(rates[0]) for rates in _matching_columns(metadata, _RATE_NAME) if 1 <= rates[0] <= 1000), None)


def floor_plane(metadata: Metadata) -> Metadata:
    """Return a Kinect's floor plane as `FLOOR_COLUMNS`, however the file spells it. Empty if it has none."""
    parts = [_matching_columns(metadata, _FLOOR_NAME.format(part)) for part in _FLOOR_PARTS]
    return {name: found[0] for name, found in zip(FLOOR_COLUMNS, parts, strict=True)} if all(parts) else {}


def untracked_rows(metadata: Metadata) -> np.ndarray | None:
    """Find the rows flagged as untracked. Recorders leave a body's last pose in its slot after losing it."""
    columns = _matching_columns(metadata, r"^(bodies|body)?(is)?tracked$")
    return next((flags == 0 for flags in columns if (flags > 0).any()), None)


def hand_states(metadata: Metadata, is_native: bool) -> np.ndarray | None:
    """Return the hand states (rows, 2) in a take's codes, if both hands have them."""
    sides = [_matching_columns(metadata, f"({side}hand|hand{side})state$") for side in ("left", "right")]
    if not all(sides):
        return None
    states = np.nan_to_num(np.stack([side[0] for side in sides], axis=1)) - (0 if is_native else _FIRST_HAND_CODE - 1)
    return np.where((states > 0) & (states <= 3), states, 0).astype(np.int8)
