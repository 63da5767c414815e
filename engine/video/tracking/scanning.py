"""Runs a follower through each half of a video at once, on two threads. Decoding and the models release the GIL."""

import math
import time
from bisect import bisect_right
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

from ...errors import Refusal
from ...messages import Message
from ...progress import Progress, time_left
from ..blazepose import Region
from ..decoding import Video, open_video
from .follower import Follower, Frame
from .sightings import Tracklet

MAX_TRACKED_SECONDS = 90 * 60
MOST_SIGHTINGS = 330_000
_LONGEST_SIDE = 1920
_SHORTEST_HALF = 1.5
_SHORTEST_STEP = 0.8
"""Between two pictures that are looked at, as a share of the usual step. A phone's clock is uneven."""
_CUT_OFF_SECONDS = 0.5
_REPORT_SECONDS = 0.2


@dataclass(frozen=True, eq=False)
class Scan:
    """What the followers found, in pixels of a picture that is `zoom` times smaller than the video's."""

    size: tuple[int, int]
    zoom: float
    fps: float
    last: float
    """The time of the last picture."""
    damaged: bool
    tracklets: list[Tracklet]
    glimpses: list[tuple[float, Region]]
    cuts: list[float]


class _Stretch:
    """One thread's share of the video, in seconds."""

    def __init__(self, video: Video, start: float, stop: float) -> None:
        self.video, self.start, self.stop = video, start, stop
        self.zoom = max(max(video.size) / _LONGEST_SIDE, 1)
        self.follower = Follower((round(video.size[0] / self.zoom), round(video.size[1] / self.zoom)))
        self.last, self.cancelled = -math.inf, False

    def run(self) -> None:
        video = self.video
        for seconds, frame in video.frames(self.start, self.stop):
            if self.cancelled or seconds == self.stop:
                break
            if seconds - self.last > _SHORTEST_STEP / video.fps:
                small = video.shrunk(frame, _LONGEST_SIDE, "yuv420p")
                self.follower.step(Frame(seconds, partial(video.picture, small, _LONGEST_SIDE)))
                self.last = seconds
        self.follower.finish()


def scan_video(path: Path, start: float, end: float, progress: Progress) -> Scan:
    """Follow people from `start` to `end` seconds. An error from `progress` stops the work at once."""
    with ExitStack() as stack:
        video = stack.enter_context(open_video(path))
        seconds, fps = min(end, video.seconds) - start, video.fps
        if seconds > MAX_TRACKED_SECONDS:
            raise _too_long(path)
        # A stated length can be wrong, so it only shares out the work.
        edges = [start, min(end, start + MAX_TRACKED_SECONDS + 1)]
        if seconds >= 2 * _SHORTEST_HALF:
            edges.insert(1, start + seconds / 2)
        videos = [video, *(stack.enter_context(open_video(path)) for _ in edges[2:])]
        stretches = [_Stretch(each, *span) for each, span in zip(videos, pairwise(edges), strict=True)]
        _run_together(stretches, seconds, path, progress)
    last = max(each.last for each in stretches)
    if last - start > MAX_TRACKED_SECONDS:
        raise _too_long(path)
    cut_off = last < start + seconds - max(_CUT_OFF_SECONDS, 2 / fps)
    followers = [each.follower for each in stretches]
    cuts = [cut for follower in followers for cut in follower.cuts]
    tracklets = [tracklet for follower in followers for tracklet in follower.tracklets]
    for tracklet in tracklets:
        tracklet.shot = bisect_right(cuts, tracklet.start)
    glimpses = [glimpse for follower in followers for glimpse in follower.glimpses]
    damaged = cut_off or any(each.damaged for each in videos)
    return Scan(video.size, stretches[0].zoom, fps, max(last, start - 1), damaged, tracklets, glimpses, cuts)


def _run_together(stretches: list[_Stretch], seconds: float, path: Path, progress: Progress) -> None:
    began = time.monotonic()
    with ThreadPoolExecutor(len(stretches)) as pool:
        running = {pool.submit(each.run) for each in stretches}
        try:
            while running:
                share = min(sum(max(each.last - each.start, 0) for each in stretches) / max(seconds, 0.01), 1)
                timed = Message("Following the dancers, {left}", left=time_left(began, share))
                progress(share, timed if share > 0.01 else Message("Following the dancers"))
                # A video that is plainly heading past the limit is refused now, and not after the wait.
                if sum(each.follower.count for each in stretches) > MOST_SIGHTINGS * min(1.5 * share + 0.03, 1):
                    problem = "it shows too many people for too long. Choose a start and an end, or cut it into parts."
                    raise Refusal(problem).about(path.name)
                done, running = wait(running, _REPORT_SECONDS, FIRST_EXCEPTION)
                for future in done:
                    future.result()
        finally:
            for each in stretches:
                each.cancelled = True


def _too_long(path: Path) -> Refusal:
    problem = "at most {limit} minutes of a video are tracked at once. Choose a start and an end, or cut it into parts."
    return Refusal(problem, limit=MAX_TRACKED_SECONDS // 60).about(path.name)
