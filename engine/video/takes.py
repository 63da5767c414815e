"""Makes everybody's take from a video, which is tracked only the first time."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import Refusal
from ..messages import Message
from ..motion.damage import DAMAGED_VIDEO
from ..motion.footage import Footage
from ..motion.skeleton import JOINTS
from ..motion.take import Take
from ..motion.visibility import GUESSED
from ..progress import Progress, silent, subprogress
from .decoding import open_video, video_digest
from .keypoints import Keypoints
from .lifting import joints_in_picture, lift_people
from .lifting.points import from_landmarks
from .matching import video_fingerprint
from .orientation import turn_tracked, turns_to_upright
from .tracked import Tracked, keep, load_kept
from .tracking import track_video

_ALWAYS_WHOLE = 120.0
"""Seconds. A video this short is tracked whole, so that another trim of it costs nothing."""
_CONTEXT = 10.0
"""Seconds on each side of a trim that still help to find the floor."""


def video_takes(path: Path, start: float = 0.0, end: float = math.inf, progress: Progress = silent) -> list[Take]:
    """Return everybody from `start` to `end` seconds, the main performer first, in one space and on one clock.

    Somebody who is only seen outside that time has an empty take, so that people keep their numbers.
    """
    digest = video_digest(path)
    tracked = _track_once(path, digest, max(start, 0), end, subprogress(progress, 0, 0.95))
    if not tracked.people:
        raise Refusal("nobody was found in this video. Film the whole dancer, in good light.").about(path.name)
    if start > tracked.times[-1] or end < max(start, 0):
        raise _outside(path, tracked.times[-1])
    progress(0.95, Message("Standing the dancers on the floor"))
    turns = turns_to_upright(tracked.people)
    tracked = turn_tracked(tracked.between(start - _CONTEXT, end + _CONTEXT), turns)
    present = [each for each in tracked.people if each.visibility.any()]
    lifted = dict(zip(present, lift_people(present, path.stem) if present else [], strict=True))
    layout = Message("video, {width} by {height} pixels", width=tracked.size[0], height=tracked.size[1])
    takes, first, sound = [], float(tracked.times[0]), video_fingerprint(path, tracked.times[-1])
    spines, notes = np.stack(list(map(_spine, tracked.people)), axis=1), _notes(tracked, turns)
    for index, person in enumerate(tracked.people):
        points, others = joints_in_picture(person), np.delete(tracked.boxes, index, axis=1)
        footage = Footage(str(path.resolve()), digest, tracked.size, tracked.times, points, others, first, sound=sound)
        footage = replace(footage, spines=np.delete(spines, index, axis=1), turns=turns)
        take = lifted[person] if person in lifted else _empty_take(path.stem, len(tracked.times))
        take = replace(take, times=tracked.times - first, layout=layout, footage=footage)
        take = replace(take, bodies=len(tracked.people) + tracked.left_out, notes=(*notes, *take.notes))
        takes.append(take.trimmed(start - first, end - first))
    return takes


def _track_once(path: Path, digest: str, start: float, end: float, progress: Progress) -> Tracked:
    """Return the oldest kept part that holds this time, so that a choice of body goes on meaning the same person."""
    parts = load_kept(path, digest)
    if part := next((each for each in parts if each.span[0] <= start and end <= each.span[1]), None):
        return part
    with open_video(path) as video:
        seconds = video.seconds
    if not start <= min(end, seconds):
        raise _outside(path, seconds)
    if seconds <= _ALWAYS_WHOLE:
        start, end = 0.0, math.inf
    part = track_video(path, max(start - 1, 0), end + 1, progress)
    keep([*parts, part], path, digest)
    return part


def _outside(path: Path, seconds: float) -> Refusal:
    problem = "the trim leaves nothing. Choose a start and a later end within its {seconds:.1f} s."
    return Refusal(problem, seconds=float(seconds)).about(path.name)


def _empty_take(name: str, frames: int) -> Take:
    shape = frames, len(JOINTS)
    return Take(name, np.zeros(frames), np.full((*shape, 3), np.nan), np.zeros(shape), one_camera=True)


def _spine(person: Keypoints) -> np.ndarray:
    """Return the (frames, 2, 2) places of somebody's head and pelvis, while their head is plainly seen."""
    seen = from_landmarks(person.visibility, ("head",)) > GUESSED
    return np.where(seen[..., None], from_landmarks(person.points, ("head", "pelvis")), np.nan).astype(np.float32)


def _notes(tracked: Tracked, turns: int) -> list[str]:
    notes = {
        DAMAGED_VIDEO: tracked.damaged,
        Message("Turned the picture upright by {degrees}°.", degrees=90 * min(turns, 4 - turns)): turns,
        Message("The video has {count} cut(s). Nobody is tracked just beside one.", count=tracked.cuts): tracked.cuts,
        Message("Left out {count} reflection(s).", count=tracked.reflections): tracked.reflections,
        Message(
            "{count} of the people have no take, as the video is too long for so many. Choose a start and an end.",
            count=tracked.left_out,
        ): tracked.left_out,
    }
    return [note for note, applies in notes.items() if applies]
