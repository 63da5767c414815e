"""Joins tracklets into people, by where they were going and by what they wear."""

import math
from bisect import bisect_left, insort
from collections.abc import Iterator

import numpy as np

from ...motion.series import length
from .follower import LONGEST_STEP
from .sightings import BODY, SAME_CLOTHES, Sighting, Tracklet, clothes_distance, course, mean_clothes

Person = list[Tracklet]
"""In order of time, and never overlapping."""
_FEWEST_SIGHTINGS = 3
_LONGEST_BRIDGE = 3.0
"""Seconds for which where somebody was going says where they will be."""
_Wardrobe = dict[Tracklet, np.ndarray]
_WORST_LINK = 7.0
_PLACE_WEIGHT = 0.03
"""After a cut or an exit, place only settles between look-alikes."""


def link_tracklets(tracklets: list[Tracklet]) -> list[Person]:
    """Group tracklets by person. Those too short to tell whose they are are left out."""
    tracklets = sorted((each for each in tracklets if len(each.sightings) >= _FEWEST_SIGHTINGS), key=lambda t: t.start)
    clothes = {each: mean_clothes(each.sightings) for each in tracklets}
    following: dict[Tracklet, Tracklet] = {}
    followers: set[Tracklet] = set()
    for cost, first, second in sorted(_bridges(tracklets, clothes), key=lambda bridge: bridge[0]):
        if cost < _WORST_LINK and first not in following and second not in followers:
            following[first] = second
            followers.add(second)
    chains = [[each] for each in tracklets if each not in followers]
    for chain in chains:
        while chain[-1] in following:
            chain.append(following[chain[-1]])
    return _join_by_clothes(chains, clothes)


def is_unbroken(first: Tracklet, second: Tracklet) -> bool:
    """Tell whether one tracklet follows straight on from another, with the same pose in the same place."""
    before, after = first.sightings[-1], second.sightings[0]
    if first.shot != second.shot and clothes_distance(before.clothes, after.clothes) > SAME_CLOTHES:
        return False
    steps = length(after.points[BODY] - before.points[BODY]) / before.region.side
    return after.time - before.time < LONGEST_STEP and float(np.median(steps)) < 0.04


def sightings_of(person: Person) -> list[Sighting]:
    """List all of a person's sightings, in order of time."""
    return [sighting for tracklet in person for sighting in tracklet.sightings]


def _bridges(tracklets: list[Tracklet], clothes: _Wardrobe) -> Iterator[tuple[float, Tracklet, Tracklet]]:
    """Price each way in which a tracklet could go on from one that has just ended."""
    starts = [each.start for each in tracklets]
    for first in tracklets:
        for second in tracklets[
            bisect_left(starts, first.end + 1e-3) : bisect_left(starts, first.end + _LONGEST_BRIDGE)
        ]:
            if is_unbroken(first, second):
                yield 0.0, first, second
                continue
            if first.shot != second.shot:
                continue
            gap, tail, head = second.start - first.end, first.sightings[-20:], second.sightings[:20]
            (ahead, side), (behind, next_side) = course(tail, second.start), course(head, first.end)
            misses = math.dist(ahead, head[0].region[:2]), math.dist(behind, tail[-1].region[:2])
            place = sum(misses) / (side + next_side) / (0.15 + 0.25 * gap)
            size = math.log(next_side / side) / (0.2 + 0.1 * gap)
            look = 2 * clothes_distance(clothes[first], clothes[second]) / SAME_CLOTHES
            yield place**2 + size**2 + look**2 + gap, first, second


def _join_by_clothes(chains: list[Person], clothes: _Wardrobe) -> list[Person]:
    """Give each chain to whoever looks the same and was not seen at the time, as after a cut or an exit."""
    people: list[tuple[Person, np.ndarray]] = []
    for chain in sorted(chains, key=lambda chain: sum(each.start - each.end for each in chain)):
        worn, options = mean_clothes(sightings_of(chain)), []
        for person, usual in people:
            first, second = min(_neighbours(person, chain), key=lambda pair: pair[1].start - pair[0].end)
            # The light may have changed since, so what they wore nearest to the time counts too.
            distance = min(clothes_distance(usual, worn), clothes_distance(clothes[first], clothes[second]))
            if second.start > first.end and distance < SAME_CLOTHES:
                moved = first.sightings[-1].distance(second.sightings[0])
                options.append((distance + _PLACE_WEIGHT * min(moved, 2), person))
        if not options:
            people.append((chain, worn))
            continue
        person = min(options, key=lambda each: each[0])[1]
        for tracklet in chain:
            insort(person, tracklet, key=lambda each: each.start)
    return [person for person, _ in people]


def _neighbours(person: Person, chain: Person) -> Iterator[tuple[Tracklet, Tracklet]]:
    """Pair each tracklet of a chain with those of a person that start just before and just after it, earlier first."""
    for tracklet in chain:
        at = bisect_left(person, tracklet.start, key=lambda each: each.start)
        yield from ((each, tracklet) for each in person[max(at - 1, 0) : at])
        yield from ((tracklet, each) for each in person[at : at + 1])
