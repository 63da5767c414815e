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

from ...messages import Message, comma_list
from ...motion.series import subsample
from ..candidate import Candidate, Unreadable, require_cell_limit
from ..joints.rigs import points_from_names
from ..parsing.headings import FEWEST_JOINTS
from ..parsing.table import Table
from .long import long_candidates
from .wide import unheaded_candidates

ARRAY_KIND = Message("NumPy array")
_MOST_BODIES, _MOST_MEASURES, _MOST_LISTED = 10, 12, 30
_SMPL_ROTATION_SIZES = (22 * 3, 24 * 3, 52 * 3, 55 * 3)
_DAMAGED_ARRAY_ERRORS = (ValueError, EOFError, MemoryError, SyntaxError, TypeError, TokenError)
_DAMAGED_ZIP_ERRORS = (OSError, RuntimeError, zipfile.BadZipFile, zlib.error)


def load_arrays(data: bytes) -> dict[str, np.ndarray]:
    """Load the arrays of a .npy or .npz file by name. Pickles are refused."""
    try:
        loaded = np.load(io.BytesIO(data), allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return {"": loaded}
        require_cell_limit(sum(entry.file_size for entry in loaded.zip.infolist()) / 8)
        return {name: array for name, array in loaded.items() if isinstance(array, np.ndarray)}
    except _DAMAGED_ARRAY_ERRORS + _DAMAGED_ZIP_ERRORS as error:
        raise Unreadable(
            "it is damaged, or holds Python objects, which are unsafe to open. Save it again as plain numeric arrays."
        ) from error


def named_array_candidate(
    positions: ArrayLike, names: Sequence[str], times: ArrayLike | None, confidence: ArrayLike | None, calibrated: bool
) -> Candidate:
    """Lay out one person's arrays as a table with a header would be, less the joints that are not understood."""
    known = points_from_names(tuple(map(str, names)))
    kept = [slot for slot, point in enumerate(known) if point]
    if len({known[slot] for slot in kept}) < FEWEST_JOINTS:
        raise Unreadable(
            "fewer than {limit} different joints are known among {names}. Use names such as left_knee or KneeLeft.",
            limit=FEWEST_JOINTS,
            names=comma_list(map(str, names[:_MOST_LISTED])),
        )
    points = _as_floats(positions, "positions")
    if points.shape[1:] not in ((len(names), 2), (len(names), 3)) or not len(points):
        raise _wrong_shape("positions", points, f"(frames, {len(names)}, 2|3)")
    require_cell_limit(points.size)
    metadata = {} if times is None else {"seconds": _as_floats(times, "times", points.shape[:1])}
    scores = [] if confidence is None else [_as_floats(confidence, "confidence", points.shape[:2])]
    values = np.dstack([points, *scores])[:, kept]
    if scores:
        values[values[..., -1] == 0] = np.nan
    columns, frames = np.arange(values[0].size).reshape(values[:1].shape), np.arange(len(values))
    confidences, axes = [columns[..., -1] for _ in scores], columns[..., : points.shape[2]]
    candidate = Candidate(values.reshape(len(values), -1), axes, tuple(filter(None, known)), confidences, metadata)
    marks_losses = calibrated or bool(scores) or bool(np.isnan(points).any())
    return replace(candidate, frames=frames, rigged=marks_losses, calibrated=calibrated, kind=ARRAY_KIND)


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


def look_like_smpl_rotations(array: np.ndarray) -> bool:
    """Tell whether an array has a small rotation vector for each of SMPL's joints."""
    if array.dtype.kind != "f" or array.ndim < 2 or not array.size or array[0].size not in _SMPL_ROTATION_SIZES:
        return False
    angles = np.abs(subsample(array, 100))
    return bool(angles.max() < 2 * np.pi and np.median(angles) < 0.25)


def array_candidates(arrays: dict[str, np.ndarray], sizes: Sequence[int]) -> Iterator[Candidate]:
    """Yield each array's candidates. Other arrays beside it may give the times, the frame rate or the joints' names."""
    numeric = {name: array.squeeze() for name, array in arrays.items() if array.dtype.kind in "fiu" and array.size}
    listed = {len(a): tuple(map(str, a)) for a in arrays.values() if a.dtype.kind == "U" and a.ndim == 1}
    for array in numeric.values():
        require_cell_limit(array.size)
        for candidate in _candidates(array.astype(float), [*sizes, *listed]):
            rows = len(candidate.values)
            others = {n: np.broadcast_to(a, rows).astype(float) for n, a in numeric.items() if a.shape in ((), (rows,))}
            names = listed.get(candidate.columns.shape[1])
            yield replace(candidate, names=names, metadata={**candidate.metadata, **others})


def _candidates(array: np.ndarray, sizes: Sequence[int]) -> Iterator[Candidate]:
    if array.ndim == 2:
        yield from unheaded_candidates(Table((), array), sizes, fills_row=True)
        yield from (candidate for candidate, _ in long_candidates(Table((), array), sizes))
    if array.ndim not in (3, 4):
        return
    for axes in permutations(range(array.ndim)):
        transposed = array.transpose(axes)
        frames, bodies, joints, measures = (transposed if array.ndim == 4 else transposed[:, None]).shape
        if joints in sizes and measures <= _MOST_MEASURES and bodies <= min(frames, _MOST_BODIES):
            columns = np.arange(bodies * joints * measures).reshape(bodies, joints, measures)
            penalty = 0 if axes == tuple(range(array.ndim)) else 0.1
            confidences = [columns[..., -1]] if measures > 3 else []
            yield Candidate(transposed.reshape(frames, -1), columns[..., :3], None, confidences, penalty=penalty)
