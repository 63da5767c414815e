"""Training as it stood after an epoch, so that it can go on after Cancel or a crash."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import torch

from ..errors import Refusal
from ..storage import Archive, Arrays, Facts

Curves = list[dict[str, float]]
"""Each epoch's number and mean losses."""

_ARCHIVE = Archive("training checkpoint", 1)


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    fingerprint: str
    """Of the examples and the settings. Training resumes only from a file with the same one."""
    layers: torch.nn.Module
    optimisers: list[torch.optim.Optimizer]

    def save(self, curves: Curves) -> None:
        tensors = {f"layers/{name}": value for name, value in self.layers.state_dict().items()}
        for number, optimiser in enumerate(self.optimisers):
            for index, state in optimiser.state_dict()["state"].items():
                tensors |= {f"{number}.{index}/{name}": value for name, value in state.items()}
        arrays = {name: value.cpu().numpy() for name, value in tensors.items()}
        _ARCHIVE.save(self.path, {"fingerprint": self.fingerprint, "curves": curves}, arrays)

    def resume(self) -> Curves:
        """Restore the layers and the optimisers, and return the curves so far: none if there is nothing to resume."""
        with suppress(FileNotFoundError, Refusal):
            return _ARCHIVE.load(self.path, self._restore)
        return []

    def _restore(self, facts: Facts, arrays: Arrays, version: int) -> Curves:
        if facts["fingerprint"] != self.fingerprint:
            return []
        owners: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, array in arrays.items():
            owner, name = key.split("/")
            owners[owner][name] = torch.tensor(array)
        self.layers.load_state_dict(owners.pop("layers"))
        for number, optimiser in enumerate(self.optimisers):
            stored = optimiser.state_dict()
            stored["state"] = {index: owners[f"{number}.{index}"] for index in stored["param_groups"][0]["params"]}
            optimiser.load_state_dict(stored)
        return facts["curves"]
