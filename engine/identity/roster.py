"""The enrolled dancers, and which of them a take shows."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..motion.take import Take
from ..storage import Archive, Arrays, Facts
from .forest import Forest
from .linear import Linear

_ARCHIVE = Archive("roster", 1)
_MODELS: dict[str, type[Linear] | type[Forest]] = {"default": Linear, "paper": Forest}
METHODS = tuple(_MODELS)


@dataclass(frozen=True)
class Identification:
    dancer: str
    """The best match, even for a stranger."""
    probability: float
    """That it is this dancer, given that it is somebody enrolled."""
    known: bool
    """False when the take probably shows nobody enrolled."""
    probabilities: dict[str, float]
    """For every dancer, the likeliest first."""


@dataclass(frozen=True, eq=False)
class Roster:
    dancers: tuple[str, ...]
    model: Linear | Forest

    @property
    def method(self) -> str:
        return next(name for name, kind in _MODELS.items() if isinstance(self.model, kind))

    def identify(self, take: Take) -> Identification:
        (shares,), (lead,) = self.model.weigh(self.model.describe(take)[None])
        ranked = {self.dancers[index]: float(shares[index]) for index in np.argsort(-shares, kind="stable")}
        dancer, probability = next(iter(ranked.items()))
        return Identification(dancer, probability, bool(lead >= self.model.least_lead), ranked)

    def save(self, path: Path) -> None:
        _ARCHIVE.save(path, {"dancers": self.dancers, "method": self.method}, vars(self.model))

    @staticmethod
    def load(path: Path) -> "Roster":
        return _ARCHIVE.load(path, _built)


def _built(facts: Facts, arrays: Arrays, version: int) -> Roster:
    model, dancers = _MODELS[facts["method"]](**arrays), tuple(map(str, facts["dancers"]))
    if not 2 <= len(dancers) == model.dancer_count or not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("The model does not fit its dancers.")
    return Roster(dancers, model)
