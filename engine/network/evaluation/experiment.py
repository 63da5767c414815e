"""A finished cross-validation, with everything that is worked out from its predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.dataset import TrainingSet
from ..examples import Example
from ..presets import HGCN_ATTENTION
from .metrics import Metric, Predictions, Resampled, compute_metrics, learning_curves, resample_figures
from .paired import Difference, paired_differences


@dataclass(frozen=True, eq=False)
class Experiment:
    """Each method's predictions for the `examples`, from each seed. A score under `pass_mark` counts as a fault."""

    examples: Sequence[Example]
    truth: TrainingSet
    predictions: Mapping[str, Sequence[Predictions]]
    seeds: Sequence[int]
    pass_mark: float

    @cached_property
    def _resampled(self) -> dict[str, Resampled]:
        settings = self.truth, self.pass_mark, self.seeds[0]
        return {method: resample_figures(runs, *settings) for method, runs in self.predictions.items()}

    @cached_property
    def metrics(self) -> dict[str, dict[str, Metric]]:
        """By method, and then by figure."""
        return {
            method: compute_metrics(runs, self._resampled[method], self.truth, self.pass_mark)
            for method, runs in self.predictions.items()
        }

    @property
    def reference(self) -> str:
        """The method that the others are tested against."""
        return HGCN_ATTENTION if HGCN_ATTENTION in self.predictions else next(iter(self.predictions))

    @cached_property
    def differences(self) -> list[Difference]:
        """Each other method's paired tests against the `reference`."""
        return paired_differences(self.predictions, self._resampled, self.truth, self.reference)

    @cached_property
    def curves(self) -> dict[str, list[dict[str, list[float]]]]:
        """For each method that was watched as it learnt, each seed's figures by epoch."""
        return {
            method: [learning_curves(run, self.truth, self.pass_mark) for run in runs]
            for method, runs in self.predictions.items()
            if runs[0].epochs
        }

    def mean_curves(self, figure: str) -> dict[str, list[float]]:
        """Return one figure by epoch, as a mean over the seeds, for each method that has it."""
        return {
            method: np.mean([run[figure] for run in runs], axis=0).tolist()
            for method, runs in self.curves.items()
            if all(figure in run for run in runs)
        }
