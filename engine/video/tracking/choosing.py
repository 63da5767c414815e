"""Tells people from posters, reflections and false finds, and ranks them."""

import numpy as np

from ...motion.series import length, moving_mean, subsample
from ..blazepose import OTHER_SIDE
from .linking import Person, sightings_of
from .sightings import BODY, HIPS, SAME_CLOTHES, SHOULDERS, VISIBILITY, clothes_distance, mean_clothes

_LEAST_SECONDS, _LEAST_SCORE, _LEAST_VISIBLE = 1.0, 0.95, 0.5
_LEAST_MOVEMENT = 0.012
"""In sides of a region. A picture of a person moves less, even through a shaking camera."""
_LIVELY = 0.04
_OFF_CENTRE = 0.25
"""The share of the picture's width by which a performer commonly stands from its middle."""
_SAMPLES = 2000


class Candidate:
    """What is needed to judge one supposed person, from a sample of their sightings."""

    def __init__(self, person: Person) -> None:
        sightings = sightings_of(person)
        sample = sightings[:: len(sightings) // _SAMPLES + 1]
        self.person, self.clothes = person, mean_clothes(sightings)
        self.seconds = sum(each.end - each.start for each in person)
        self.score = float(np.mean([each.score for each in sample]))
        self.times, self.points = np.array([each.time for each in sample]), np.array([each.points for each in sample])
        self.places = self.points[:, HIPS].mean(axis=1)
        self.sides = np.array([each.region.side for each in sample])
        self.visibility = np.array([each.values[:, VISIBILITY] for each in sample])
        self.poses = (self.points - self.places[:, None]) / self.sides[:, None, None]
        self.movement = _movement(self.points[:, BODY], self.visibility[:, BODY].mean(axis=0))

    def at(self, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return which of these times it was seen at, and its sample for each of those."""
        nearest = np.round(np.interp(times, self.times, np.arange(len(self.times)))).astype(int)
        seen = np.abs(self.times[nearest] - times) <= max(0.1, self.seconds / len(self.times))
        return seen, nearest[seen]


def choose_people(people: list[Person], seconds: float, width: float) -> tuple[list[Person], int]:
    """Return the real people, the main performer first, and how many reflections were left out."""
    least = min(_LEAST_SECONDS, seconds / 2)
    found = [Candidate(each) for each in people if sum(tracklet.end - tracklet.start for tracklet in each) >= least]
    found = [each for each in found if each.score > _LEAST_SCORE and each.visibility[:, BODY].mean() > _LEAST_VISIBLE]
    real = [each for each in found if not any(_reflects(each, other) for other in found if other is not each)]
    ranked = _ranked(real, width)
    # Where nobody moves, somebody is holding a pose.
    moving = [each for each in ranked if each.movement > _LEAST_MOVEMENT] or ranked[:1]
    return [each.person for each in moving], len(found) - len(real)


def _movement(points: np.ndarray, visibility: np.ndarray) -> float:
    """Measure how far the busiest landmarks stray from the usual pose, whatever the camera does."""
    poses = (points[..., 0] + 1j * points[..., 1]).astype(complex)
    weights = visibility / visibility.sum()
    poses -= (poses @ weights)[:, None]
    usual = poses[len(poses) // 2]
    poses /= ((poses * usual.conj()) @ weights / (np.abs(usual) ** 2 @ weights))[:, None] + 1e-9
    smooth = moving_mean(np.stack([poses.real, poses.imag], axis=2), 3)
    strays = np.quantile(length(smooth - np.median(smooth, axis=0)), 0.97, axis=0) * visibility
    return float(np.sort(strays)[-2] / (5 * np.sqrt(np.abs(usual) ** 2 @ weights) + 1e-9))


def _reflects(image: Candidate, dancer: Candidate) -> bool:
    """Tell whether somebody is only a dancer's reflection, in a polished floor or a wall mirror."""
    seen, same = dancer.at(image.times)
    if seen.mean() < 0.8:
        return False
    across, down = ((image.places[seen] - dancer.places[same]) / dancer.sides[same, None]).T
    upside_down = image.poses[seen][:, SHOULDERS, 1].mean(axis=1) > 0
    if (upside_down & (np.abs(across) < 0.2) & (down > 0.3)).mean() > 0.7:
        return True
    if (
        np.median(image.sides[seen] / dancer.sides[same]) > 0.9
        or clothes_distance(image.clothes, dancer.clothes) > SAME_CLOTHES
    ):
        return False
    # A mirror keeps every height, and gives it to the other side. A classmate in the same costume uses the same side.
    mine, theirs = (_lopsidedness(poses) for poses in (image.poses[seen], dancer.poses[same]))
    return bool(theirs.std() > 0.015 and (mine * theirs).mean() < -0.9 * mine.std() * theirs.std())


def _lopsidedness(poses: np.ndarray) -> np.ndarray:
    """Return how much higher than usual each left elbow, wrist, knee and ankle is than the right one."""
    heights = (poses - poses[:, OTHER_SIDE])[:, [13, 15, 25, 27], 1]
    return heights - heights.mean(axis=0)


def _ranked(people: list[Candidate], width: float) -> list[Candidate]:
    """Order people by how long each is the one in front and central. A passer-by wins only the moment they cross."""
    if len(people) < 2:
        return people
    times = subsample(np.sort(np.concatenate([each.times for each in people])), _SAMPLES)
    times = np.linspace(times[0], times[-1], len(times))
    weights = np.zeros((len(people), len(times)))
    for row, each in zip(weights, people, strict=True):
        seen, samples = each.at(times)
        central = np.exp(-(((each.places[samples, 0] / width - 0.5) / _OFF_CENTRE) ** 2) / 2)
        whole = each.visibility[samples][:, BODY].mean(axis=1)
        row[seen] = np.median(each.sides) ** 1.5 * central * whole * min(max(each.movement / _LIVELY, 0.3), 1)
    leads = ((weights == weights.max(axis=0)) & (weights > 0)).sum(axis=1)
    return [people[index] for index in np.lexsort((-weights.sum(axis=1), -leads))]
