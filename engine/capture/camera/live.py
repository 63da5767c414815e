"""Finds the bodies in a camera's newest picture, with the code that tracks and lifts a video."""

from dataclasses import replace
from itertools import count

import numpy as np

from ...motion.series import nan_to_zero, unit
from ...motion.take import DEFAULT_FPS
from ...video.blazepose import Detector
from ...video.lifting import whole_skeleton
from ...video.lifting.points import finite_quantile
from ...video.lifting.pose import estimate_pose
from ...video.lifting.sighting import sight
from ...video.tracking import follower
from ...video.tracking.resampling import resample_person
from ...video.tracking.sightings import SAME_CLOTHES, Tracklet, clothes_distance
from ..frames import TICKS_PER_SECOND, Body, Edge, Frame, Sensor
from .pictures import image_of

_TO_SENSOR_AXES = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])
"""From the picture's right, down and ahead, for row vectors."""
_WINDOW = np.arange(-24, 1) / DEFAULT_FPS
"""The seconds before the newest picture that are lifted with it."""
_SLOWEST_FPS = 2.0
"""A computer that looks at this few pictures a second still shows an unbroken dancer."""
_MOST_LIFTED = 3
_HELD_SECONDS, _FORGOTTEN_SECONDS, _LEVELLING_SECONDS = 0.4, 4.0, 10.0
_STEADY_FRAMES = 8
_NOSE_AND_WRISTS, _TRUNK, _ANKLES = [0, 15, 16], [11, 12, 23, 24], [27, 28]


class LiveTracker:
    """Follows people through whichever pictures it is given."""

    def __init__(self) -> None:
        from av.video.reformatter import VideoReformatter

        # Loaded now, so that what is missing is refused before the camera is on, and no picture waits for it.
        import scipy.ndimage  # noqa: F401  # isort: skip

        Detector()
        self._converter = VideoReformatter()
        self._follower: follower.Follower | None = None
        self._ids, self._new_ids = dict[Tracklet, int](), count(1)
        self._up, self._time = np.zeros(3), -np.inf
        self._held: tuple[float, tuple[Body, ...]] = (-np.inf, ())

    def with_bodies(self, frames: list[Frame]) -> list[Frame]:
        """Look only at the last frame's picture, so as never to fall behind, and fill in the poses of the rest."""
        assert frames[-1].picture
        image, now = image_of(frames[-1].picture, self._converter), frames[-1].ticks / TICKS_PER_SECOND
        self._follower = self._follower or follower.Follower(image.size)
        self._follower.step(follower.Frame(now, lambda: image))
        self._number_people(self._follower, now)
        self._up, self._time = self._up * np.exp((self._time - now) / _LEVELLING_SECONDS), now
        nearest = sorted(self._follower.live, key=lambda each: -each.sightings[-1].region.side)[:_MOST_LIFTED]
        people = [self._lift(tracklet, now, image.size) for tracklet in nearest]
        filled = []
        for frame in frames:
            time = frame.ticks / TICKS_PER_SECOND
            index = int(np.abs(now + _WINDOW - time).argmin())
            seen = (each for each in people if each[index].confidence.any())
            bodies = tuple(replace(each[index], hindsight=tuple(each[:index])) for each in seen)
            # The follower lets go at any doubt, and finds the dancer again a moment later.
            if bodies or time - self._held[0] > _HELD_SECONDS:
                self._held = time, bodies
            filled.append(replace(frame, bodies=self._held[1], up=unit(self._up)))
        return filled

    def _number_people(self, following: follower.Follower, now: float) -> None:
        """Give each new tracklet the number of whoever was just lost there, or a new one; and forget what is old."""
        self._ids = {each: number for each, number in self._ids.items() if now - each.end < _FORGOTTEN_SECONDS}
        for new in (each for each in following.live if each not in self._ids):
            lost = (each for each in self._ids if each not in following.live)
            same = next((each for each in lost if _is_same_person(each, new)), None)
            self._ids[new] = self._ids.pop(same) if same else next(self._new_ids)
        following.tracklets, following.glimpses = list(self._ids), []
        for tracklet in following.live:
            del tracklet.sightings[: -round(_FORGOTTEN_SECONDS * DEFAULT_FPS)]

    def _lift(self, tracklet: Tracklet, now: float, size: tuple[int, int]) -> list[Body]:
        """Return a person at each time of the window. The camera's tilt is learnt from how they stand."""
        recent = Tracklet(tracklet.sightings[-len(_WINDOW) - 2 :])
        keypoints = resample_person([recent], now + _WINDOW, _SLOWEST_FPS, size)
        pose = estimate_pose(sighting := sight(keypoints, DEFAULT_FPS))
        distance = finite_quantile(pose.distances[-_STEADY_FRAMES:])
        points = (pose.points + distance * sighting.axes[:, None, 2]) @ _TO_SENSOR_AXES
        joints = whole_skeleton(points, sighting.confidence, sighting.wrist_bends @ _TO_SENSOR_AXES)
        clipped = _clipped(recent.sightings[-1].points / size)
        if not clipped:
            self._up += nan_to_zero(pose.up[-1]) @ _TO_SENSOR_AXES * sighting.confidence[-1].mean()
        return [Body(self._ids[tracklet], *each, clipped=clipped) for each in zip(*joints, strict=True)]


def _is_same_person(lost: Tracklet, new: Tracklet) -> bool:
    is_near = follower.is_within_reach(lost.sightings[-1], new.sightings[-1])
    return is_near and clothes_distance(lost.clothes, new.clothes) < SAME_CLOTHES


def _clipped(shares: np.ndarray) -> Edge:
    """Find the edge that matters most among those that cut off (33, 2) landmarks, in shares of the picture."""
    cuts = {
        Edge.BOTTOM: shares[_ANKLES, 1].max() > 0.99,
        Edge.LEFT: shares[_TRUNK + _ANKLES, 0].min() < 0,
        Edge.RIGHT: shares[_TRUNK + _ANKLES, 0].max() > 1,
        Edge.TOP: shares[_NOSE_AND_WRISTS, 1].min() < 0,
    }
    return next((edge for edge, is_cut in cuts.items() if is_cut), Edge.NONE)


class TrackedFeed:
    """A `Sensor` that adds the bodies to a feed's pictures."""

    def __init__(self, feed: Sensor, tracker: LiveTracker) -> None:
        self._feed, self._tracker, self.traits = feed, tracker, feed.traits

    def read(self) -> list[Frame]:
        frames = self._feed.read()
        return self._tracker.with_bodies(frames) if frames and frames[-1].picture else frames

    def cue(self, start: float) -> None:
        self._feed.cue(start)

    def close(self) -> None:
        self._feed.close()
