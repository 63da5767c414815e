"""Turns a video upright whose rotation tag is wrong or missing, where the movement leaves no doubt of it.

A headstand or floor work rests on the bottom of the picture. A dancer in a turned video rests on their feet.
"""

from dataclasses import replace

import numpy as np

from ..motion.footage import turn_boxes, turn_points, turns_to_top
from ..motion.series import length, subsample, unit
from .keypoints import Keypoints
from .tracked import Tracked
from .tracking.sightings import HIPS, SHOULDERS

_FEET = slice(27, 33)
_FEWEST_FRAMES, _MOST_FRAMES = 30, 3000
_NEARLY_ALWAYS, _UPRIGHT = 0.9, np.cos(np.radians(45))
_LEAST_MOVE, _STEADIER = 0.2, 2.5
"""What does not rest on the floor moves by this share of the trunk, and this many times as far as the feet."""


def turns_to_upright(people: list[Keypoints]) -> int:
    """Count the quarter turns clockwise that a video plainly needs. Everybody in it has to need the same."""
    bodies = [subsample(each.points[each.visibility[:, HIPS].min(axis=1) > 0.5], _MOST_FRAMES) for each in people]
    bodies = [each for each in bodies if len(each) >= _FEWEST_FRAMES]
    needs = {turns_to_top(unit(_trunks(each)).mean(axis=0)) for each in bodies}
    turns = needs.pop() if len(needs) == 1 else 0
    return turns if turns and _rests_on_feet(turn_points(bodies[0], turns), sideways=turns != 2) else 0


def _trunks(points: np.ndarray) -> np.ndarray:
    return points[:, SHOULDERS].mean(axis=1) - points[:, HIPS].mean(axis=1)


def _rests_on_feet(points: np.ndarray, sideways: bool) -> bool:
    """Say whether somebody is upright in this picture, with their feet keeping a level while their top does not.

    One who lies down can do as much with their arms, but cannot also slide their trunk to and from their feet.
    """
    trunks, levels = _trunks(points), points[..., 1]
    feet, hips = levels[:, _FEET].max(axis=1), levels[:, HIPS].mean(axis=1)
    if np.mean((-unit(trunks)[:, 1] > _UPRIGHT) & (feet > hips)) < _NEARLY_ALWAYS:
        return False
    free = [levels.min(axis=1), *([hips, levels[:, SHOULDERS].mean(axis=1)] if sideways else [])]
    of_feet, *moves = np.ptp(np.percentile([feet, *free], (5, 95), axis=1), axis=0)
    return bool(min(moves) > max(_STEADIER * of_feet, _LEAST_MOVE * np.median(length(trunks))))


def turn_tracked(tracked: Tracked, turns: int) -> Tracked:
    """Return what was tracked as it lies in the picture after some quarter turns clockwise."""
    if not turns:
        return tracked
    size, people = (tracked.size[1], tracked.size[0]) if turns % 2 else tracked.size, []
    for each in tracked.people:
        world = np.dstack([turn_points(each.world[..., :2], turns), each.world[..., 2]])
        people.append(replace(each, points=turn_points(each.points, turns, tracked.size), world=world, size=size))
    return replace(tracked, size=size, people=people, boxes=turn_boxes(tracked.boxes, turns, tracked.size))
