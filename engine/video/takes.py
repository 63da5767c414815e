"""Makes everybody's take from a video, which is tracked only the first time."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import Refusal
from ..messages import Message
from ..motion.footage import Footage
from ..motion.take import Take
from ..progress import Progress, silent
from .decoding import video_digest
from .lifting import joints_in_picture, lift_people
from .matching import video_fingerprint
from .tracked import keep, load_kept
from .tracking import track_video


def video_takes(path: Path, start: float = 0.0, end: float = math.inf, progress: Progress = silent) -> list[Take]:
    """Return everybody from `start` to `end` seconds, the main performer first, in one space and on one clock."""
    digest = video_digest(path)
    if (tracked := load_kept(path, digest)) is None:
        keep(tracked := track_video(path, progress=progress), path, digest)
    if not tracked.people:
        raise Refusal("nobody was found in this video. Film the whole dancer, in good light.").about(path.name)
    takes, sound = [], video_fingerprint(path, tracked.times[-1])
    for index, (take, person) in enumerate(zip(lift_people(tracked.people, path.stem), tracked.people, strict=True)):
        others = np.delete(tracked.boxes, index, axis=1)
        footage = Footage(str(path.resolve()), digest, tracked.size, tracked.times, joints_in_picture(person), others)
        layout = Message("video, {width} by {height} pixels", width=tracked.size[0], height=tracked.size[1])
        takes.append(replace(take, layout=layout, bodies=len(tracked.people), footage=replace(footage, sound=sound)))
    return [take.trimmed(start, end) for take in takes]
