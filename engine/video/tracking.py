"""Finds and follows everybody in a video."""

import math
from pathlib import Path

import numpy as np

from ..messages import Message
from ..progress import Progress, silent
from .blazepose import LANDMARKS, Detector, Landmarker, Landmarks, Region
from .decoding import open_video
from .keypoints import Keypoints
from .tracked import Tracked


def track_video(path: Path, start: float = 0.0, end: float = math.inf, progress: Progress = silent) -> Tracked:
    """Track everybody from `start` to `end` seconds."""
    detector, landmarker = Detector(), Landmarker()
    tracks: list[dict[int, Landmarks]] = []
    with open_video(path) as video:
        (width, height), last, count = video.size, -1, 0
        for time, frame in video.frames(start, end):
            if (index := math.floor(time * video.fps + 0.25)) <= last:
                continue
            progress(min(time / (video.seconds or 1), 1), Message("Following the dancers"))
            picture = video.picture(frame)
            live = [track for track in tracks if index - next(reversed(track)) < video.fps]
            regions = [next(reversed(track.values())).region for track in live]
            if count % 30 == 0 or not live:
                for _, found in detector.find(picture, Region(width / 2, height / 2, max(width, height))):
                    if all(math.dist(found[:2], each[:2]) > each.side / 8 for each in regions):
                        tracks.append({})
                        live.append(tracks[-1])
                        regions.append(landmarker.estimate(picture, found).region)
            for track, region in zip(live, regions, strict=True):
                if (seen := landmarker.estimate(picture, region)).score > 0.5:
                    track[index] = seen
            tracks, last, count = [track for track in tracks if track], index, count + 1
    times, people = np.arange(last + 1) / video.fps, []
    for track in sorted(tracks, key=lambda track: -sum(each.region.side for each in track.values())):
        if len(track) > len(times) / 3:
            frames, values = list(track), np.full((len(times), LANDMARKS, 6), np.nan, np.float32)
            values[frames] = [np.c_[each.points, each.world, each.visibility] for each in track.values()]
            values[..., 5] = np.nan_to_num(values[..., 5])
            people.append(Keypoints(times, values[..., :2], values[..., 2:5], values[..., 5], video.size))
    boxes = [np.c_[each.points.min(axis=1), each.points.max(axis=1)] for each in people]
    return Tracked(times, video.size, people, np.stack(boxes, 1) if boxes else np.zeros((len(times), 0, 4)))
