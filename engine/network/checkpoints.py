"""Checkpoints: the state of training after an epoch, so that it can go on after Cancel or a crash."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import torch

from ..errors import Refusal
from ..storage import Archive, Arrays, Facts
from .trainer import Curves, Trainer

_ARCHIVE = Archive("training checkpoint", 1)


class Checkpoint:
    """A file of a trainer's weights and optimiser states. It is resumed only with the same examples and settings."""

    def __init__(self, path: Path, trainer: Trainer) -> None:
        self.path, self.hgcn, self.optimisers = path, trainer.hgcn, trainer.optimisers
        # Compared whole and never read back, so a setting that is added or renamed only makes training start afresh.
        settings = trainer.preset, trainer.hgcn, trainer.hgcn.architecture, trainer.seed, trainer.epochs
        self.fingerprint = f"{trainer.dataset.fingerprint()} {settings}"

    def save(self, curves: Curves) -> None:
        """Write the present state, with the curves of the epochs done."""
        tensors = {f"layers/{name}": value for name, value in self.hgcn.state_dict().items()}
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
        states: dict[str, dict[str, torch.Tensor]] = defaultdict(dict)
        for key, array in arrays.items():
            group, name = key.split("/")
            states[group][name] = torch.tensor(array)
        self.hgcn.load_state_dict(states.pop("layers"))
        for number, optimiser in enumerate(self.optimisers):
            stored = optimiser.state_dict()
            stored["state"] = {index: states[f"{number}.{index}"] for index in stored["param_groups"][0]["params"]}
            optimiser.load_state_dict(stored)
        return facts["curves"]
