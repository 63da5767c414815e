"""Follows people from one picture to the next. At any doubt it ends a tracklet, and leaves the rest to `linking`."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ...motion.series import length
from ..blazepose import OTHER_SIDE, Detector, Landmarker, Region
from .hiding import on_body
from .search import Search
from .sightings import BODY, VISIBILITY, Sighting, Tracklet, clothes_distance, course

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_STEP = 0.15
"""Seconds between two sightings of one tracklet, unless the video's own pictures are further apart."""
_SEEN, _SURELY_SEEN, _LIKELY_FACE, _SURE_FACE = 0.5, 0.9, 0.7, 0.9
_AGREEMENT = 0.02
"""Sides within which a plain and a mirrored look agree on a person. On a tripod or a chair they do not."""
_SAME_BODY, _NEAR = 0.05, 0.12
"""Distances between trunks, in sides of a region, which is about 1.4 times a person's height."""
_CORE = [0, 11, 12, *range(23, 29)]
_FASTEST, _OTHER_CLOTHES, _OTHER_SIZE = 2.0, 0.22, 1.5
_UNNOTICED_STEP, _LONGEST_REST = 0.012, 0.11
"""A person is looked at again once a limb may have gone this many sides, or after these seconds."""
_LOST_SECONDS, _LOST_STEP = 2.0, 0.2
_REMEMBERED_SECONDS, _REMEMBERED_PIXELS = 3.0, 120e6
_THUMBNAIL, _MOVED, _CUT_CORRELATION = 64, 10, 0.5


class Frame(NamedTuple):
    """One picture, which is only converted if it is needed."""

    time: float
    picture: Callable[[], "Image"]


@dataclass(eq=False)
class _Lost:
    tracklet: Tracklet
    tried: float


class Follower:
    """Give it each picture in turn with `step`. It works in the pictures' pixels, and one object serves one thread."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.tracklets: list[Tracklet] = []
        self.live: list[Tracklet] = []
        """The tracklets of whoever is in view."""
        self.glimpses: list[tuple[float, Region]] = []
        """When and where the detector saw somebody who could not be followed."""
        self.cuts: list[float] = []
        self.count = 0
        """How many sightings it holds."""
        self._detector, self._landmarker, self._search = Detector(), Landmarker(), Search(size)
        self._size, self._lost = size, list[_Lost]()
        self._recent = deque[Frame](maxlen=round(_REMEMBERED_PIXELS / math.prod(size)))
        self._thumbnail: np.ndarray | None = None

    def step(self, frame: Frame) -> None:
        """Follow everybody into the next picture, and look for newcomers."""
        from PIL.Image import Resampling

        time, picture = frame.time, frame.picture()
        small = picture.resize((4 * _THUMBNAIL,) * 2, Resampling.NEAREST).convert("L").reduce(4)
        thumbnail = np.asarray(small, np.float32)
        before, self._thumbnail = thumbnail if self._thumbnail is None else self._thumbnail, thumbnail
        if _is_cut(before, thumbnail):
            self.cuts.append(time)
            self.live, self._lost = [], []
            self._recent.clear()
            self._search.restart()
        leads = self._follow(picture, time, [each for each in self.live if _is_due(each, time)])
        tiles = self._search.due(time, np.abs(thumbnail - before) > _MOVED, [_last(each).region for each in self.live])
        self._lost = [each for each in self._lost if time - each.tracklet.end < _LOST_SECONDS]
        for lost in (each for each in self._lost if time - each.tried >= _LOST_STEP):
            (x, y), side = course(lost.tracklet.sightings[-15:], time)
            lost.tried, tiles = time, [*tiles, Region(x, y, side)]
            leads.append(Region(x, y, side))
        for region in leads:  # They were a person a moment ago, so a blurred or folded body is believed more readily.
            self._try(picture, time, region, 2 * _AGREEMENT)
        self._find(picture, time, tiles)
        self._recent.append(frame)
        while time - self._recent[0].time > _REMEMBERED_SECONDS:
            self._recent.popleft()

    def finish(self) -> None:
        """Look at whoever was too still to need it in the last picture, so that they are seen to the end."""
        if self._recent:
            time, picture = self._recent[-1]
            self._follow(picture(), time, [each for each in self.live if each.end < time])

    def _look(self, picture: "Image", time: float, region: Region, mirrored: bool) -> Sighting | None:
        if not 16 < region.side < 6 * max(self._size):
            return None
        found = self._landmarker.estimate(picture, region, mirrored)
        is_body = found.score > _SEEN and found.region.side > 16 and np.isfinite(found.points).all()
        return Sighting.of(found, picture, time, mirrored) if is_body else None

    def _look_again(self, picture: "Image", time: float, tracklet: Tracklet) -> Sighting | None:
        """Look where a person was going. Plain and mirrored looks take turns, so that their errors can cancel."""
        earlier, last = tracklet.sightings[-3:][0], _last(tracklet)
        ahead = 0.0 if earlier is last else min((time - last.time) / (last.time - earlier.time), 1)
        x, y = (now + ahead * (now - then) for now, then in zip(last.region[:2], earlier.region[:2], strict=True))
        return self._look(picture, time, last.region._replace(x=x, y=y), not last.mirrored)

    def _follow(self, picture: "Image", time: float, due: list[Tracklet]) -> list[Region]:
        """Extend these live tracklets. Return where one came upon somebody who may be another person."""
        leads, seen = [], {each: _last(each) for each in self.live}
        for tracklet in due:
            sighting = self._look_again(picture, time, tracklet)
            if sighting and _continues(tracklet, sighting):
                seen[tracklet] = sighting
                continue
            del seen[tracklet]
            if sighting or time - tracklet.end > LONGEST_STEP:
                leads += [sighting.region] if sighting else []
                self._lose(tracklet, time)
        for first, second in combinations(list(seen), 2):
            if first in seen and second in seen and _is_one_body(seen[first], seen[second]):
                winner, loser = sorted((first, second), key=lambda each: _surprise(each, seen[each]))
                _drop_converging_end(loser, winner)
                self._lose(loser, time)
                del seen[loser]
        for tracklet, sighting in seen.items():
            if sighting.time > tracklet.end:
                tracklet.add(sighting)
                self.count += 1
        return leads

    def _lose(self, tracklet: Tracklet, time: float) -> None:
        self.live.remove(tracklet)
        if len(tracklet.sightings) > 4:
            self._lost.append(_Lost(tracklet, time))

    def _find(self, picture: "Image", time: float, tiles: list[Region]) -> None:
        found = [each for tile in tiles for each in self._detector.find(picture, tile)]
        tried: list[np.ndarray] = []
        for score, region, face in sorted(found, key=lambda each: -each.score):
            known = [_last(each) for each in self.live]
            if any(math.dist(face, each.points[0]) < _SAME_BODY * each.region.side for each in known):
                continue
            if any(math.dist(face, each) < _SAME_BODY * region.side for each in tried):
                continue
            tried.append(face)
            agreement = 2 * _AGREEMENT if score > _SURE_FACE else _AGREEMENT
            is_likely = self._try(picture, time, region, agreement) or score > _LIKELY_FACE
            if is_likely and not any(_is_part_of(face, _last(each)) for each in self.live):
                self.glimpses.append((time, region))

    def _try(self, picture: "Image", time: float, region: Region, agreement: float) -> bool:
        """Start a tracklet if a region surely holds somebody new. Return whether it even seems to."""
        looks: list[Sighting] = []
        for mirrored in (False, True, False):  # The first look only frames the others.
            sighting = self._look(picture, time, looks[-1].region if looks else region, mirrored)
            if not sighting or (looks and sighting.score < _SURELY_SEEN):
                return False
            if any(_is_one_body(sighting, _last(each)) for each in self.live):
                return False
            looks.append(sighting)
        first, second = looks[1].points, looks[2].points
        apart = np.minimum(length(first - second), length(first - second[OTHER_SIDE]))[BODY].mean()
        if apart < agreement * looks[2].region.side:
            self._start(looks[2])
        return True

    def _start(self, sighting: Sighting) -> None:
        self._lost = [each for each in self._lost if not _is_found(each.tracklet, sighting)]
        tracklet = self._trace_back(sighting)
        self.live.append(tracklet)
        self.tracklets.append(tracklet)
        self.count += len(tracklet.sightings)

    def _trace_back(self, sighting: Sighting) -> Tracklet:
        """Follow a newcomer back through the last pictures, since they are seldom found the moment they appear."""
        tracklet = Tracklet([sighting])
        others = [each for each in self.tracklets if sighting.time - each.end < _REMEMBERED_SECONDS]
        for time, picture in reversed(self._recent):
            if _is_due(tracklet, time) or time == self._recent[0].time:
                earlier = self._look_again(picture(), time, tracklet)
                if not earlier or not _continues(tracklet, earlier):
                    break
                if any((then := _sighting_at(each, time)) and _is_one_body(then, earlier) for each in others):
                    break
                tracklet.add(earlier)
        tracklet.sightings.reverse()
        return tracklet


def is_within_reach(first: Sighting, second: Sighting) -> bool:
    """Tell whether a person could have moved from one sighting to the other."""
    return first.distance(second) < _SAME_BODY + _FASTEST * abs(second.time - first.time)


def _last(tracklet: Tracklet) -> Sighting:
    return tracklet.sightings[-1]


def _is_cut(before: np.ndarray, after: np.ndarray) -> bool:
    """Tell another scene from movement, and from a change of light, which keeps the pattern."""
    if (np.abs(after - before) > 2 * _MOVED).mean() < 0.3:
        return False
    first, second = before - before.mean(), after - after.mean()
    return bool((first * second).mean() < _CUT_CORRELATION * first.std() * second.std())


def _is_due(tracklet: Tracklet, time: float) -> bool:
    """Tell whether somebody may have moved enough to need another look. Most of a lesson is spent nearly still."""
    if len(tracklet.sightings) < 3:
        return True
    earlier, _, last = tracklet.sightings[-3:]
    steps = length(last.points[BODY] - earlier.points[BODY]) * last.values[BODY, VISIBILITY]
    speed = steps.max() / last.region.side / abs(last.time - earlier.time)
    at_next_picture = abs(time - last.time) + 1 / 30
    return at_next_picture > _LONGEST_REST or speed * at_next_picture > _UNNOTICED_STEP


def _continues(tracklet: Tracklet, sighting: Sighting) -> bool:
    last = _last(tracklet)
    return (
        is_within_reach(last, sighting)
        and abs(math.log(sighting.region.side / last.region.side)) < math.log(_OTHER_SIZE)
        and clothes_distance(tracklet.clothes, sighting.clothes) < _OTHER_CLOTHES
    )


def _surprise(tracklet: Tracklet, sighting: Sighting) -> float:
    """Measure how badly a sighting fits what a person did a moment ago, before they met whoever also claims it."""
    earlier = [each for each in tracklet.sightings[-30:] if sighting.time - each.time > 0.25]
    if not earlier:
        return 100 + tracklet.start
    place, side = course(earlier, sighting.time)
    return (
        math.dist(place, sighting.region[:2]) / side
        + abs(math.log(sighting.region.side / side))
        + 3 * clothes_distance(tracklet.clothes, sighting.clothes)
    )


def _is_one_body(first: Sighting, second: Sighting) -> bool:
    """Tell whether two sightings are of one body, or one is so far behind the other that it shows nothing."""
    if math.dist(first.region[:2], second.region[:2]) > 0.4 * max(first.region.side, second.region.side):
        return False
    shares = (on_body(a.points, b.points[_CORE], 1.2).mean() for a, b in ((first, second), (second, first)))
    return first.distance(second) < _SAME_BODY or max(shares) > 0.75


def _is_part_of(point: np.ndarray, sighting: Sighting) -> bool:
    near = length(sighting.points - point).min() < 0.08 * sighting.region.side
    return bool(near or on_body(sighting.points, point[None], 1.2)[0])


def _sighting_at(tracklet: Tracklet, time: float) -> Sighting | None:
    if not tracklet.start - LONGEST_STEP / 2 <= time <= tracklet.end + 1e-3:
        return None
    return min(tracklet.sightings[-100:], key=lambda each: abs(each.time - time))


def _drop_converging_end(loser: Tracklet, winner: Tracklet) -> None:
    """Drop the last sightings of somebody who went behind another, since those mix the two bodies."""
    end = loser.end
    while len(loser.sightings) > 1 and end - loser.end < 0.5:
        if not (then := _sighting_at(winner, loser.end)) or then.distance(_last(loser)) > _NEAR:
            return
        loser.sightings.pop()


def _is_found(lost: Tracklet, sighting: Sighting) -> bool:
    place, side = course(lost.sightings[-15:], sighting.time)
    return math.dist(place, sighting.region[:2]) < 0.25 * side
