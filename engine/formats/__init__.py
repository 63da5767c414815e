"""Opens recordings in any layout as takes.

Each reader offers readings of a file's numbers, and the one that makes a plausible body is kept (`choice`).
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from numpy.typing import ArrayLike

from ..errors import Refusal
from ..motion.cleaning import cleaned, staged
from ..motion.take import Take
from ..progress import Progress, silent, subprogress, with_progress
from .assembly.recording import Recording, assemble
from .candidate import Unreadable
from .joints.orders import given_names
from .options import JOINT_ORDERS, UNITS, UP_AXES, ReadOptions, load_preset, save_preset
from .readers.arrays import named_array_reading
from .readers.files import SUFFIXES, frame_files, rounds

__all__ = [
    "JOINT_ORDERS",
    "SUFFIXES",
    "UNITS",
    "UP_AXES",
    "ReadOptions",
    "from_arrays",
    "is_frame_folder",
    "load_preset",
    "load_take",
    "load_takes",
    "load_together",
    "save_preset",
]
_DEFAULTS = ReadOptions()
_LARGEST_FRAME_BYTES = 500_000
_MOST_BODY_SLOTS = 6


def load_take(path: Path, options: ReadOptions = _DEFAULTS, progress: Progress = silent) -> Take:
    """The main performer, or the body that `options` chooses, for as long as they are in view."""
    return load_together([path], options, progress)[0]


def load_takes(path: Path, options: ReadOptions = _DEFAULTS, progress: Progress = silent) -> list[Take]:
    """Everybody, the main performer first, in one space and on one clock. `options.body` narrows it to one."""
    recording = _read(path, options, subprogress(progress, 0, 0.7))
    if options.body is not None:
        recording = _one_body(recording, path.name, options.body)
    return _finished([recording], options, subprogress(progress, 0.7, 1))


def load_together(paths: Sequence[Path], options: ReadOptions = _DEFAULTS, progress: Progress = silent) -> list[Take]:
    """A take from each file, placed as they stood to each other: for partners who were recorded in separate files."""
    recordings: list[Recording] = []
    for index, path in enumerate(paths):
        share = subprogress(progress, 0.7 * index / len(paths), 0.7 * (index + 1) / len(paths))
        recordings.append(_one_body(_read(path, options, share, *recordings[:1]), path.name, options.body))
    return _finished(recordings, options, subprogress(progress, 0.7, 1))


def from_arrays(
    positions: ArrayLike,
    joint_names: Sequence[str] | str,
    *,
    name: str = "take",
    times: ArrayLike | None = None,
    fps: float | None = None,
    confidence: ArrayLike | None = None,
    options: ReadOptions = _DEFAULTS,
) -> Take:
    """Make a take from one person's joints, exactly as if they had been read from a file.

    `positions` is (frames, joints, 2 or 3), in any units and axes, with NaN where a joint is untracked. `joint_names`
    names each joint, or is a key of `JOINT_ORDERS`. Give `times` in seconds or `fps`. `confidence` is (frames, joints).
    """
    names = given_names(joint_names) if isinstance(joint_names, str) else tuple(joint_names)
    try:
        if times is not None and fps is not None:
            raise Refusal("it has both times and a frame rate. Give only one.")
        options = replace(options, fps=options.fps or fps)
        recording = assemble(name, [[named_array_reading(positions, names, times, confidence)]], options, silent)
    except Refusal as refusal:
        raise refusal.about(name) from refusal
    return _finished([_one_body(recording, name, options.body)], options, silent)[0]


def is_frame_folder(path: Path) -> bool:
    """Whether a folder holds one recording as a file for each frame, and not separate recordings."""
    files = frame_files(path) if path.is_dir() else []
    return len(files) > 1 and _each_is_a_frame(files) is True


def _each_is_a_frame(files: list[Path]) -> bool | None:
    """None if no body is found in the few files that are tried."""
    for file in dict.fromkeys(files[len(files) * eighths // 8] for eighths in (4, 2, 6, 0, 7)):
        if file.stat().st_size > _LARGEST_FRAME_BYTES:
            return False
        with suppress(Refusal):
            # Several people in one frame can pass for a few frames of one.
            return len(_read(file, _DEFAULTS, silent).takes[0]) <= _MOST_BODY_SLOTS
    return None


def _read(path: Path, options: ReadOptions, progress: Progress, beside: Recording | None = None) -> Recording:
    name, take_name, files = path.name, path.stem, [path]
    if path.is_dir():
        if not (files := frame_files(path)) or _each_is_a_frame(files) is False:
            raise Refusal(
                "{file}: this folder does not hold a numbered file for each frame. Choose the recordings inside it.",
                file=name,
            )
        name = path.resolve().name
        take_name = name if len(files) > 1 else Path(name).stem
    try:
        return assemble(take_name, rounds(files, options, subprogress(progress, 0, 0.8)), options, progress, beside)
    except Unreadable as refusal:
        raise refusal.about(name) from refusal


def _one_body(recording: Recording, name: str, body: int | None) -> Recording:
    count = len(recording.takes)
    if body and body > count:
        raise Refusal(f"{name}: there is no body {body}, as it holds {count}. Choose one from 1 to {count}.")
    take = recording.takes[(body or 1) - 1]
    if count > 1:
        times = take.times[take.confidence.any(axis=1)]
        take = take.trimmed(times[0], times[-1]) if len(times) else take
        take = take.noting(f"Followed {f'body {body}' if body else 'the main performer'} of the {count} people seen.")
    return replace(recording, takes=[take])


def _finished(recordings: list[Recording], options: ReadOptions, progress: Progress) -> list[Take]:
    """Trimmed, cleaned and staged; but what Choreoscope wrote has none of that done to it twice."""
    takes = []
    people = [(recording, number, take) for recording in recordings for number, take in enumerate(recording.takes, 1)]
    for recording, number, take in with_progress(people, progress, "Cleaning take"):
        if options.start is not None or options.end is not None:
            take = take.trimmed(*options.trim)
        if not take.confidence.any():
            if number > 1:
                continue
            raise Refusal(f"{take.name}: the dancer is not tracked in this part of it. Choose another start and end.")
        take = cleaned(take) if options.clean and not recording.cleaned else take
        takes.append(replace(take, name=f"{take.name} ({number})") if number > 1 else take)
    if any(recording.space or (options.clean and not recording.cleaned) for recording in recordings):
        takes = staged(takes, level=options.clean)
    return [take.mirrored().noting("Mirrored, as asked.") for take in takes] if options.mirror else takes
