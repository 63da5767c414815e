"""The enrolled dancers, and which of them a take shows."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..motion.take import Take
from ..storage import Archive, Arrays, Facts
from .forest import Forest
from .normalisation import ALL_HERTZ
from .ridge import RidgeClassifier

_ARCHIVE = Archive("roster", 2)
"""Version 1's default method was fitted to movement of every speed, and goes on reading that."""
_MODELS: dict[str, type[RidgeClassifier] | type[Forest]] = {"default": RidgeClassifier, "paper": Forest}
METHODS = tuple(_MODELS)
_STORED_KEYS = {
    "default": ("centre", "scale", "weights", "offsets", "sharpness", "least_lead", "max_hertz"),
    "paper": ("importance", "roots", "children", "feature", "threshold", "vote", "least_lead"),
}
_FIELD_OF_KEY = {"sharpness": "logit_scale", "least_lead": "min_margin"}
"""Every other key holds the model's field of the same name."""


@dataclass(frozen=True)
class Identification:
    """Which enrolled dancer a take shows, and how surely."""

    dancer: str
    """The best match, even for a stranger."""
    probability: float
    """That it is this dancer, given that it is somebody enrolled."""
    known: bool
    """False when the take probably shows nobody enrolled."""
    probabilities: dict[str, float]
    """For every dancer, the likeliest first."""
    from_video: bool = False
    """The take came from one camera, for which no accuracy has been measured."""


@dataclass(frozen=True, eq=False)
class Roster:
    """The enrolled dancers' names, with the classifier that tells them apart."""

    dancers: tuple[str, ...]
    model: RidgeClassifier | Forest

    @property
    def method(self) -> str:
        """Which of `METHODS` made it."""
        return next(name for name, kind in _MODELS.items() if isinstance(self.model, kind))

    def identify(self, take: Take) -> Identification:
        """Say which enrolled dancer a take shows, or that it is probably a stranger."""
        (probabilities,), (margin,) = self.model.predict(self.model.describe(take)[None])
        chances = dict.fromkeys(self.dancers, 0.0)  # Two who have since been merged share a name.
        for name, chance in zip(self.dancers, probabilities.tolist(), strict=True):
            chances[name] += chance
        ranked = dict(sorted(chances.items(), key=lambda pair: -pair[1]))
        dancer, probability = next(iter(ranked.items()))
        return Identification(dancer, probability, bool(margin >= self.model.min_margin), ranked, take.one_camera)

    def save(self, path: Path) -> None:
        """Write the roster to a file of plain arrays."""
        arrays = {key: getattr(self.model, _FIELD_OF_KEY.get(key, key)) for key in _STORED_KEYS[self.method]}
        _ARCHIVE.save(path, {"dancers": self.dancers, "method": self.method}, arrays)

    @staticmethod
    def load(path: Path) -> "Roster":
        """Read a roster that this or an earlier release saved."""
        return _ARCHIVE.load(path, _build_roster)


def _build_roster(facts: Facts, arrays: Arrays, version: int) -> Roster:
    method, dancers = facts["method"], tuple(map(str, facts["dancers"]))
    if version == 1:
        arrays["max_hertz"] = np.array(ALL_HERTZ)
    model = _MODELS[method](**{_FIELD_OF_KEY.get(key, key): arrays[key] for key in _STORED_KEYS[method]})
    if not 2 <= len(dancers) == model.dancer_count or not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("The model does not fit its dancers.")
    return Roster(dancers, model)
