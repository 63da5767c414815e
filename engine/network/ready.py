"""The ready-trained HGCN-Attention, which scores any take against any standard. tools/network/fit.py fits it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from ..compare.poses import RATE
from ..compare.template import STRICTNESS, Template
from ..motion.segments import MIRRORED_SEGMENTS, SEGMENTS
from ..motion.series import interpolate_at
from ..motion.take import Take
from ..storage import Archive, Arrays, Facts
from .abstaining import OTHER_MOVEMENT, STILL, hardly_moves
from .assessment import Assessment
from .data.pairs import STEP, Pair
from .nn.paired import WINDOW, PairedHGCN, losses_from, mirrored_channels
from .nn.weights import load_weights, weights_of
from .pairing import Pairing, pair_with

SHIPPED = Path(__file__).parents[2] / "assets" / "models" / "network.npz"
_ARCHIVE = Archive("ready-trained network", 1)
_WINDOWS_AT_ONCE = 16
_UNLIKE, _CLEAR_FAIL = 0.2, 50
"""With a grade times likeness under the first, and a `compare` score under the second, most takes are no attempt."""
_MEASURED_SHARE = 0.4
"""A take loses at least this share of its loss in `compare`, so that none passes which scores under 57 there."""
_FROZEN = 1 / 8
"""With less of the standard's range than this, a take is a held pose, and not a movement that is too small."""


@dataclass(frozen=True, eq=False)
class ReadyNetwork:
    """Layers that have learnt from generated faults what a difference from a standard should cost."""

    layers: PairedHGCN
    errors: tuple[float, float]
    """The typical error of a grade of 0 and of a grade of 1, on generated faults."""

    def assess(self, take: Take, template: Template) -> Assessment:
        """Score a take against a standard from 0 to 100, and find where the points were lost.

        A take that has lost a limb, hardly moves or is of another dance gets no score.
        """
        return self.assess_paired(pair_with(take, template), template.name, (0, 100))

    def assess_paired(self, pairing: Pairing, name: str, scale: tuple[float, float]) -> Assessment:
        """Do the same for a take that is already beside its standard, on any scale."""
        if pairing.withheld:
            return pairing.without_score(name, pairing.withheld)
        if hardly_moves(pairing.poses.directions, pairing.standard.poses.directions, _FROZEN):
            return pairing.without_score(name, STILL)
        losses = self.losses_by_frame(pairing)
        # The layers have learnt to forgive free limbs, and can forgive the one that makes it another movement.
        grade = float(np.exp(-max(losses.sum(), _MEASURED_SHARE * pairing.judgement.loss)))
        # Two exercises on the spot share their stance, which would earn half of the points.
        if pairing.judgement.score < _CLEAR_FAIL and grade * pairing.likeness() < _UNLIKE:
            return pairing.without_score(name, OTHER_MOVEMENT)
        error = float(np.ptp(scale) * np.interp(grade, (0, 1), self.errors))
        return pairing.assessment(name, grade, losses, scale, error, True)

    def losses_by_frame(self, pairing: Pairing) -> np.ndarray:
        """Return what each of the take's own (frames, segments) costs. The grade is e to the minus their sum."""
        take, standard, judged = pairing.take, pairing.standard, pairing.wanted > 0
        by_step = np.zeros((-(-len(pairing.poses) // STEP), len(SEGMENTS)))
        by_step[pairing.pair.steps] = self.losses(pairing.pair) / STRICTNESS[standard.strictness]
        # Interpolating moves a little of the total, which is then put back.
        losses = interpolate_at(by_step, (take.times * RATE + 0.5) / STEP - 0.5) + 1e-12 * pairing.pair.seen.any(axis=0)
        losses *= (by_step.sum() + 1e-12) / max(losses.sum(), 1e-12)
        return losses + _left_out_losses(pairing.judgement.left_out, standard, judged) / len(take)

    @torch.inference_mode()
    def losses(self, pair: Pair) -> np.ndarray:
        """Return what each of a pair's (steps, segments) costs. The grade is e to the minus their sum."""
        count = len(pair.steps)
        starts = np.unique(np.minimum(np.arange(0, count, WINDOW // 2), max(count - WINDOW, 0)))
        # A short take is repeated to fill its window.
        windows = (starts[:, None] + np.arange(WINDOW)) % count
        logits = np.zeros(pair.seen.shape, np.float32)
        filled = pair.without_gaps()
        for first in range(0, len(windows), _WINDOWS_AT_ONCE):
            steps = windows[first : first + _WINDOWS_AT_ONCE]
            channels = torch.from_numpy(filled[steps]).float()
            # Reading the mirror image too makes it exactly as fair to one side as to the other.
            plain, mirrored = self.layers(torch.cat([channels, mirrored_channels(channels)])).chunk(2)
            np.add.at(logits, steps, (plain + mirrored[..., MIRRORED_SEGMENTS]).numpy() / 2)
        logits /= np.bincount(windows.ravel())[:, None]
        losses = losses_from(torch.from_numpy(logits), torch.from_numpy(pair.degrees)).numpy()
        return losses * pair.shares()

    def save(self, path: Path, credit: str) -> None:
        """Write the weights to a file of plain arrays."""
        _ARCHIVE.save(path, {"credit": credit, "errors": self.errors}, weights_of(self.layers))

    @staticmethod
    def load(path: Path = SHIPPED) -> "ReadyNetwork":
        """Read the weights that ship, or others that `save` wrote."""
        return _ARCHIVE.load(path, _build)


def _build(facts: Facts, arrays: Arrays, version: int) -> ReadyNetwork:
    layers, (worst_error, best_error) = PairedHGCN().eval(), facts["errors"]
    load_weights(layers, arrays)
    return ReadyNetwork(layers, (worst_error, best_error))


def _left_out_losses(left_out: np.ndarray, standard: Template, judged: np.ndarray) -> np.ndarray:
    """Return what the standard's frames that were not danced cost each segment. Those that move there pay."""
    if not left_out.any():
        return np.zeros(len(SEGMENTS))
    ranges = (standard.poses.directions[left_out].var(axis=0).sum(axis=1) + 1e-6) * judged
    return -np.log(max(1 - left_out.mean(), 0.01)) * ranges / ranges.sum()
