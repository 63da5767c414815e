"""NumPy arrays, with their axes in any order."""

import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations
from tokenize import TokenError

import numpy as np
from numpy.typing import ArrayLike

from ...messages import comma_list
from ..candidate import MAX_CELLS, Reading, Unreadable, require_room
from ..joints.names import point_named
from ..parsing.headings import FEWEST_JOINTS
from ..parsing.table import Table
from .long import long_readings
from .wide import unheaded_readings

KIND = "NumPy array"
_MOST_BODIES, _MOST_MEASURES = 10, 12


def load_arrays(data: bytes) -> dict[str, np.ndarray]:
    try:
        loaded = np.load(io.BytesIO(data), allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"": loaded}
        if sum(entry.file_size for entry in loaded.zip.infolist()) > 8 * MAX_CELLS:
            require_room(MAX_CELLS + 1)
        return {name: array for name, array in loaded.items() if isinstance(array, np.ndarray)}
    except (
        ValueError,
        EOFError,
        OSError,
        MemoryError,
        SyntaxError,
        TypeError,
        RuntimeError,
        TokenError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise Unreadable(
            "it is damaged, or holds Python objects, which are unsafe to open. Save it again as plain numeric arrays."
        ) from error


def named_array_reading(
    positions: ArrayLike, names: Sequence[str], times: ArrayLike | None, confidence: ArrayLike | None
) -> Reading:
    """Lay out one person's arrays as a table with a header would be, less the joints that are not understood."""
    kept = [slot for slot, name in enumerate(names) if point_named(str(name))]
    if len({point_named(names[slot]) for slot in kept}) < FEWEST_JOINTS:
        raise Unreadable(
            "fewer than {limit} different joints are known among {names}. Use names such as left_knee or KneeLeft.",
            limit=FEWEST_JOINTS,
            names=comma_list(map(str, names)),
        )
    points = _as_floats(positions, "positions")
    if points.shape[1:] not in ((len(names), 2), (len(names), 3)) or not len(points):
        raise _wrong_shape("positions", points, f"(frames, {len(names)}, 2|3)")
    require_room(points.size)
    facts = {} if times is None else {"seconds": _as_floats(times, "times", points.shape[:1])}
    scores = [] if confidence is None else [_as_floats(confidence, "confidence", points.shape[:2])]
    values = np.dstack([points, *scores])[:, kept]
    columns, frames = np.arange(values[0].size).reshape(values[:1].shape), np.arange(len(values))
    ratings, axes = [columns[..., -1] for _ in scores], columns[..., : points.shape[2]]
    return Reading(KIND, values.reshape(len(values), -1), axes, tuple(names[i] for i in kept), ratings, facts, frames)


def _as_floats(values: ArrayLike, argument: str, shape: tuple[int, ...] | None = None) -> np.ndarray:
    try:
        array = np.asarray(values, float)
    except (ValueError, TypeError) as error:
        raise Unreadable("'{array}' is not an array of numbers. Use NaN for gaps.", array=argument) from error
    if shape and array.shape != shape:
        raise _wrong_shape(argument, array, shape)
    return array


def _wrong_shape(argument: str, array: np.ndarray, wanted: object) -> Unreadable:
    return Unreadable(
        "'{array}' has the shape {found}, not {wanted}.", array=argument, found=array.shape, wanted=wanted
    )


def array_readings(arrays: dict[str, np.ndarray], sizes: Sequence[int]) -> Iterator[Reading]:
    """Other arrays beside the positions may give the times, the frame rate or the joints' names."""
    numeric = {name: array.squeeze() for name, array in arrays.items() if array.dtype.kind in "fiu" and array.size}
    listed = {len(a): tuple(map(str, a)) for a in arrays.values() if a.dtype.kind == "U" and a.ndim == 1}
    for array in numeric.values():
        require_room(array.size)
        for reading in _readings(array.astype(float), [*sizes, *listed]):
            rows = len(reading.values)
            facts = {
                name: np.broadcast_to(a, rows).astype(float) for name, a in numeric.items() if a.shape in ((), (rows,))
            }
            yield replace(reading, names=listed.get(reading.columns.shape[1]), facts={**reading.facts, **facts})


def _readings(array: np.ndarray, sizes: Sequence[int]) -> Iterator[Reading]:
    if array.ndim == 2:
        yield from unheaded_readings(Table((), array), KIND, sizes, snug=True)
        yield from (reading for reading, _ in long_readings(Table((), array), KIND, sizes))
    if array.ndim not in (3, 4):
        return
    for axes in permutations(range(array.ndim)):
        turned = array.transpose(axes)
        frames, bodies, joints, measures = (turned if array.ndim == 4 else turned[:, None]).shape
        if joints in sizes and measures <= _MOST_MEASURES and bodies <= min(frames, _MOST_BODIES):
            columns = np.arange(bodies * joints * measures).reshape(bodies, joints, measures)
            doubt = 0.1 * (axes != tuple(range(array.ndim)))
            yield Reading(
                KIND,
                turned.reshape(frames, -1),
                columns[..., :3],
                ratings=[columns[..., -1]][: measures > 3],
                doubt=doubt,
            )
