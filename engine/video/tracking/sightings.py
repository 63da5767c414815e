"""A sighting is one person in one picture, and a tracklet is an unbroken run of them."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ...motion.series import length
from ..blazepose import LANDMARKS, Landmarks, Region

if TYPE_CHECKING:
    from PIL.Image import Image

SHOULDERS, HIPS = [11, 12], [23, 24]
BODY = [0, *range(11, 17), *range(23, 29)]
"""The nose, and the ends of the limbs' long bones."""
POINTS, WORLD, VISIBILITY = slice(0, 2), slice(2, 5), 5
"""The columns of a sighting's values."""
SAME_CLOTHES = 0.14
"""The `clothes_distance` within which two people look the same."""
_CLOTHES = (((11, 24), (12, 23)), ((11, 13), (12, 14)), ((23, 25), (24, 26)), ((25, 27), (26, 28)))
"""The lines along which colour is sampled: across the trunk, and down the upper arms, thighs and shins."""
_CLOTHES_WEIGHTS = np.array([3, 1, 2, 1])
_ALONG = np.linspace(0.25, 0.75, 4)[:, None]


@dataclass(frozen=True, eq=False, slots=True)
class Sighting:
    """One person in one picture. It is kept small, since an hour has a hundred thousand."""

    time: float
    mirrored: bool
    """The model was shown the mirror image."""
    values: np.ndarray
    """(33, 6): see `POINTS`, `WORLD` and `VISIBILITY`."""
    clothes: np.ndarray
    """(4, 4): for each part of the body its red, green and blue, and how well it was seen."""
    region: Region
    score: float

    @staticmethod
    def of(found: Landmarks, picture: "Image", time: float, mirrored: bool) -> "Sighting":
        """Keep what the model found, with the colours that the person wears."""
        values = np.empty((LANDMARKS, 6), np.float32)
        values[:, POINTS], values[:, WORLD], values[:, VISIBILITY] = found.points, found.world, found.visibility
        ends = values[np.array(_CLOTHES)][..., None, :]
        spots = ends[:, :, 0, :, POINTS] * (1 - _ALONG) + ends[:, :, 1, :, POINTS] * _ALONG
        inside = np.clip(spots, 0, np.subtract(picture.size, 1))
        pixels: Any = picture.load()
        colours = np.array([pixels[x, y] for x, y in inside.reshape(-1, 2).astype(int).tolist()])
        middle = np.sort(colours.reshape(len(_CLOTHES), -1, 3), axis=1)[:, 2:-2].mean(axis=1)
        seen = (inside == spots).all(axis=3).mean(axis=(1, 2)) * ends[..., VISIBILITY].mean(axis=(1, 2, 3))
        clothes = np.column_stack([np.sqrt(middle / 255), seen]).astype(np.float32)
        return Sighting(time, mirrored, values, clothes, found.region, found.score)

    @property
    def points(self) -> np.ndarray:
        """(33, 2) pixels."""
        return self.values[:, POINTS]

    def distance(self, other: "Sighting") -> float:
        """Measure how far apart two trunks are, in sides of the smaller region."""
        mine, theirs = (each.points[[SHOULDERS, HIPS, [7, 8]]].mean(axis=1) for each in (self, other))
        return float(length(mine - theirs).mean()) / min(self.region.side, other.region.side)


@dataclass(eq=False)
class Tracklet:
    """Sightings that are surely of one person, in order of time."""

    sightings: list[Sighting]
    shot: int = 0
    """How many cuts come before it."""
    clothes: np.ndarray = field(init=False)
    """What they have worn lately."""

    def __post_init__(self) -> None:
        self.clothes = mean_clothes(self.sightings)

    @property
    def start(self) -> float:
        """The time of its first sighting."""
        return self.sightings[0].time

    @property
    def end(self) -> float:
        """The time of its last sighting."""
        return self.sightings[-1].time

    def add(self, sighting: Sighting) -> None:
        """Go on by one sighting."""
        share = max(1 / (len(self.sightings) + 1), min(abs(sighting.time - self.end), 1) / 2)
        self.clothes = self.clothes + share * (sighting.clothes - self.clothes)
        self.sightings.append(sighting)


def mean_clothes(sightings: list[Sighting]) -> np.ndarray:
    """Average what was worn in some sightings."""
    clothes = np.array([each.clothes for each in sightings[:: len(sightings) // 200 + 1]])
    seen = clothes[..., 3:] + 1e-6
    return np.column_stack([(clothes[..., :3] * seen).sum(axis=0) / seen.sum(axis=0), seen.mean(axis=0)])


def clothes_distance(first: np.ndarray, second: np.ndarray) -> float:
    """Measure how unlike two people look. Brightness counts for less than hue, since it changes with the light."""
    difference, weights = first[:, :3] - second[:, :3], _CLOTHES_WEIGHTS * first[:, 3] * second[:, 3] + 1e-6
    brightness = difference.mean(axis=1)
    distances = np.hypot(0.6 * brightness, 1.5 * length(difference - brightness[:, None]))
    return float(distances @ weights / weights.sum())


def course(sightings: list[Sighting], time: float) -> tuple[np.ndarray, float]:
    """Return where somebody would be at a time if they went on as in these sightings, and their region's side."""
    times = np.array([each.time for each in sightings])
    regions = np.array([each.region[:3] for each in sightings])
    offsets, middle = times - times.mean(), regions.mean(axis=0)
    # The constant damps the speed from a run too short to show one.
    velocity = offsets @ regions[:, :2] / (offsets @ offsets + 0.01)
    ahead = time - times.mean()
    return middle[:2] + velocity * math.copysign(min(abs(ahead), 2.0), ahead), float(middle[2])
