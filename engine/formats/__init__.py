"""Opens recordings in any layout as takes.

Each reader offers candidate interpretations of a file's numbers. `assembly` keeps the one that makes a plausible body.
"""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..errors import Refusal
from ..messages import Message
from ..motion.cleaning import clean_take, level_and_place
from ..motion.damage import ALREADY_CLEANED
from ..motion.take import Take
from ..progress import Progress, silent, subprogress, with_progress
from ..video.decoding import is_video
from ..video.takes import video_takes
from ..video.tracked import KEPT_SUFFIX
from .assembly.recording import Recording, assemble
from .candidate import Unreadable, naming_file
from .joints.orders import JOINT_ORDERS, parse_joint_order
from .options import UNITS, UP_AXES, ReadOptions, load_preset, save_preset
from .readers.arrays import named_array_candidate
from .readers.files import SUFFIXES, candidate_tiers, frame_files

__all__ = [
    "JOINT_ORDERS",
    "MIRRORED_NOTE",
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
MIRRORED_NOTE = Message("Mirrored, as asked.")
_DEFAULTS = ReadOptions()
_LARGEST_FRAME_BYTES = 500_000
_MOST_BODY_SLOTS = 6


def load_take(path: Path | str, options: ReadOptions = _DEFAULTS, progress: Progress = silent) -> Take:
    """Load the main performer, or the body that `options` chooses, for as long as they are in view.

    A video is tracked the first time, and the result is kept beside it.
    """
    return load_together([path], options, progress)[0]


def load_takes(path: Path | str, options: ReadOptions = _DEFAULTS, progress: Progress = silent) -> list[Take]:
    """Load everybody, the main performer first, in one space and on one clock. `options.body` narrows it to one."""
    reading = _reading_share([path := Path(path)])
    recording = _read(path, options, subprogress(progress, 0, reading))
    if options.body is not None:
        recording = _select_body(recording, path.name, options.body)
    return _finish_takes([recording], options, subprogress(progress, reading, 1))


def load_together(
    paths: Sequence[Path | str], options: ReadOptions = _DEFAULTS, progress: Progress = silent
) -> list[Take]:
    """Load partners who were recorded in separate files, a take from each, placed as they stood to each other."""
    recordings, reading = list[Recording](), _reading_share(list(map(Path, paths)))
    for index, path in enumerate(map(Path, paths)):
        share = subprogress(progress, reading * index / len(paths), reading * (index + 1) / len(paths))
        recording = _read(path, options, share, *recordings[:1])
        recordings.append(_select_body(recording, path.name, options.body, trim=len(paths) == 1))
    first = min(recording.first_frame for recording in recordings)
    recordings = [_starting_at(each, first) for each in recordings]
    return _finish_takes(recordings, options, subprogress(progress, reading, 1))


def from_arrays(
    positions: ArrayLike,
    joint_names: Sequence[str] | str,
    *,
    name: str = "take",
    times: ArrayLike | None = None,
    fps: float | None = None,
    confidence: ArrayLike | None = None,
    calibrated: bool = False,
    options: ReadOptions = _DEFAULTS,
) -> Take:
    """Make a take from one person's joints, exactly as if they had been read from a file.

    `positions` is (frames, joints, 2 or 3), in any units and axes, with NaN where a joint is untracked. `joint_names`
    names each joint, or is a key of `JOINT_ORDERS`. Give `times` in seconds or `fps`. `confidence` is (frames, joints),
    and 0 is untracked. `calibrated` says that the axes are square to the floor, as an armature's are.
    """
    names = parse_joint_order(joint_names) if isinstance(joint_names, str) else tuple(joint_names)
    with naming_file(name):
        if times is not None and fps is not None:
            raise Unreadable("it has both times and a frame rate. Give only one.")
        options = replace(options, fps=options.fps or fps)
        candidate = named_array_candidate(positions, names, times, confidence, calibrated)
        recording = assemble(name, [[candidate]], options, silent)
    return _finish_takes([_select_body(recording, name, options.body)], options, silent)[0]


def is_frame_folder(path: Path) -> bool:
    """Tell whether a folder holds one recording as a file for each frame, and not separate recordings."""
    files = frame_files(path) if path.is_dir() else []
    return len(files) > 1 and _each_is_a_frame(files) is True


def _each_is_a_frame(files: list[Path]) -> bool | None:
    """Try a few of the files. Return None if no body is found in them."""
    for file in dict.fromkeys(files[len(files) * eighths // 8] for eighths in (4, 2, 6, 0, 7)):
        if file.stat().st_size > _LARGEST_FRAME_BYTES:
            return False
        with suppress(Refusal):
            # Several people in one frame can pass for a few frames of one.
            return len(_read(file, _DEFAULTS, silent).takes[0]) <= _MOST_BODY_SLOTS
    return None


def _read(path: Path, options: ReadOptions, progress: Progress, reference: Recording | None = None) -> Recording:
    if is_video(path):
        notes = [Message("Kept the video's own frame rate.")] if options.fps else []
        takes = [take.with_notes(*notes) for take in video_takes(path, *_span(options), progress)]
        return Recording(takes, None, None, 0)
    name, files = (path.resolve().name, frame_files(path)) if path.is_dir() else (path.name, [path])
    take_name = name if len(files) > 1 else Path(name).stem
    with naming_file(name):
        if path.suffix.lower() == KEPT_SUFFIX:
            raise Unreadable("this only keeps the tracking of a video. Choose the video itself.")
        if path.is_dir() and (not files or _each_is_a_frame(files) is False):
            raise Unreadable(
                "this folder does not hold a numbered file for each frame. Choose the recordings inside it."
            )
        tiers = candidate_tiers(files, options, subprogress(progress, 0, 0.8))
        return assemble(take_name, tiers, options, progress, reference)


def _reading_share(paths: list[Path]) -> float:
    """Return how much of the time goes on reading, before cleaning."""
    return 0.99 if any(map(is_video, paths)) else 0.7


def _span(options: ReadOptions) -> tuple[float, float]:
    return options.start or 0.0, math.inf if options.end is None else options.end


def _select_body(recording: Recording, name: str, body: int | None, trim: bool = True) -> Recording:
    """Keep one person. `trim` leaves out the time before they enter and after they leave, which resets the clock.

    A video keeps that time, so that its take runs with its pictures and its sound.
    """
    count = len(recording.takes)
    if body and body > count:
        raise Refusal(
            "there is no body {body}, as it holds {count}. Choose one from 1 to {last}.",
            body=body,
            count=count,
            last=count,
        ).about(name)
    take = recording.takes[(body or 1) - 1]
    if count > 1:
        times = take.times[take.confidence.any(axis=1)]
        take = take.trimmed(times[0], times[-1]) if trim and len(times) and not take.footage else take
        who = Message("body {number}", number=body) if body else Message("the main performer")
        take = take.with_notes(Message("Followed {who} of the {count} people seen.", who=who, count=count))
    return replace(recording, takes=[take])


def _starting_at(recording: Recording, frame: int) -> Recording:
    """Put back the empty frames before a partner enters. A number too far off is from another count, and is ignored."""
    (take,), count = recording.takes, recording.first_frame - frame
    if not 0 < count < len(take):
        return recording
    positions = np.pad(take.positions, ((count, 0), (0, 0), (0, 0)), constant_values=np.nan)
    confidence = np.pad(take.confidence, ((count, 0), (0, 0)))
    hands = None if take.hand_states is None else np.pad(take.hand_states, ((count, 0), (0, 0)))
    times = np.arange(len(positions)) / take.fps
    return replace(
        recording, takes=[replace(take, times=times, positions=positions, confidence=confidence, hand_states=hands)]
    )


def _finish_takes(recordings: list[Recording], options: ReadOptions, progress: Progress) -> list[Take]:
    """Trim, clean and place the takes. What Choreoscope wrote is not cleaned or placed again."""
    takes = []
    people = [each for recording in recordings for each in enumerate(recording.takes, 1)]
    for number, take in with_progress(people, progress, "Cleaning take"):
        if (options.start is not None or options.end is not None) and not take.footage:
            take = take.trimmed(*_span(options))
        if not take.confidence.any():
            if number > 1:
                continue
            refusal = Refusal("the dancer is not tracked in this part of it. Choose another start and end.")
            raise refusal.about(take.name)
        take = take.with_notes(ALREADY_CLEANED) if take.cleaned and not options.clean else take
        take = clean_take(take) if options.clean and not take.cleaned else take
        takes.append(replace(take, name=f"{take.name} ({number})") if number > 1 else take)
    if any(recording.space or (options.clean and not recording.takes[0].cleaned) for recording in recordings):
        takes = level_and_place(takes, options.clean and options.level, recordings[0].floor)
    return [take.mirrored().with_notes(MIRRORED_NOTE) for take in takes] if options.mirror else takes
