"""The ready-trained HGCN-Attention, which scores any take against any standard. tools/network/fit.py fits it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from ..compare.comparison import align_and_judge, compare, is_same_movement
from ..compare.poses import RATE, poses_of
from ..compare.template import STRICTNESS, Template
from ..compare.upright import lies_down, oriented_for
from ..motion.damage import damage_notes
from ..motion.segments import MIRRORED_SEGMENTS, SEGMENTS, segment_confidence
from ..motion.series import interpolate_at
from ..motion.take import Take
from ..motion.visibility import GUESSED
from ..storage import Archive, Arrays, Facts
from ..video.lifting.flat import with_depth
from .abstaining import OTHER_MOVEMENT, STILL, UNTRACKED, has_lost_a_limb, is_still, share_seen
from .assessment import Assessment
from .data.pairs import STEP, Pair, pair_up
from .nn.paired import WINDOW, PairedHGCN, losses_from, mirrored_channels

SHIPPED = Path(__file__).parents[2] / "assets" / "models" / "network.npz"
_ARCHIVE = Archive("ready-trained network", 1)
_WINDOWS_AT_ONCE = 32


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
        take = with_depth(take)
        take.require_analysable()
        if lies_down(take):
            take = oriented_for(take, compare(take, template))
        poses = poses_of(take)
        alignment, judgement = align_and_judge(poses, template)
        mirrored = alignment.mirrored and template.sides == "either"
        standard = template.mirror_image if mirrored else template
        pair = pair_up(poses, standard, alignment)
        wanted = np.average(pair.wanted, axis=0, weights=pair.weights)
        seen = share_seen(np.average(pair.seen, axis=0, weights=pair.weights), wanted)

        danced = interpolate_at(alignment.frame_weights(), take.times * RATE)
        tracked = np.average(segment_confidence(take) > GUESSED, axis=0, weights=danced + 1e-9)
        # What a damaged file lacks was not left out by the dancer.
        cut_short = damage_notes(take.notes) and judgement.left_out.any()
        if cut_short or has_lost_a_limb(tracked, wanted) or not judgement.can_be_scored():
            return Assessment.without_score(template.name, len(take), seen, UNTRACKED)
        if not is_same_movement(judgement):
            reason = STILL if is_still(poses.directions[::4], standard.poses.directions[None, ::4]) else OTHER_MOVEMENT
            return Assessment.without_score(template.name, len(take), seen, reason)

        by_step = np.zeros((-(-len(poses) // STEP), len(SEGMENTS)))
        by_step[pair.steps] = self.losses(pair) / STRICTNESS[template.strictness]
        # Interpolating moves a little of the total, which is then put back.
        losses = interpolate_at(by_step, (take.times * RATE + 0.5) / STEP - 0.5) + 1e-12 * (wanted > 0)
        losses *= (by_step.sum() + 1e-12) / losses.sum()
        losses += _left_out_losses(judgement.left_out, standard, wanted > 0) / len(take)
        grade, attention = float(np.exp(-losses.sum())), losses / losses.mean()
        return Assessment(
            action=template.name,
            score=100 * grade,
            uncertainty=100 * float(np.interp(grade, (0, 1), self.errors)),
            familiar=True,
            next_action=None,
            scores_over_time=100 * grade ** attention.mean(axis=1),
            attention=attention,
            mirrored=mirrored,
            seen=seen,
        )

    @torch.inference_mode()
    def losses(self, pair: Pair) -> np.ndarray:
        """Return what each of a pair's (steps, segments) costs. The grade is e to the minus their sum."""
        count = len(pair.steps)
        starts = np.unique(np.minimum(np.arange(0, count, WINDOW // 2), max(count - WINDOW, 0)))
        # A short take is repeated to fill its window.
        windows = (starts[:, None] + np.arange(WINDOW)) % count
        logits = np.zeros(pair.seen.shape, np.float32)
        for first in range(0, len(windows), _WINDOWS_AT_ONCE):
            steps = windows[first : first + _WINDOWS_AT_ONCE]
            channels = torch.from_numpy(pair.channels[steps]).float()
            # Reading the mirror image too makes it exactly as fair to one side as to the other.
            both = self.layers(channels) + self.layers(mirrored_channels(channels))[..., MIRRORED_SEGMENTS]
            np.add.at(logits, steps, both.numpy() / 2)
        logits /= np.bincount(windows.ravel())[:, None]
        losses = losses_from(torch.from_numpy(logits), torch.from_numpy(pair.degrees)).numpy()
        return losses * pair.shares()

    def save(self, path: Path, credit: str) -> None:
        """Write the weights to a file of plain arrays."""
        arrays = {name: value.numpy() for name, value in self.layers.state_dict().items()}
        _ARCHIVE.save(path, {"credit": credit, "errors": self.errors}, arrays)

    @staticmethod
    def load(path: Path = SHIPPED) -> "ReadyNetwork":
        """Read the weights that ship, or others that `save` wrote."""
        return _ARCHIVE.load(path, _build)


def _build(facts: Facts, arrays: Arrays, version: int) -> ReadyNetwork:
    layers, (worst_error, best_error) = PairedHGCN().eval(), facts["errors"]
    try:
        layers.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
    except RuntimeError as error:
        raise ValueError("The weights do not fit the layers.") from error
    return ReadyNetwork(layers, (worst_error, best_error))


def _left_out_losses(left_out: np.ndarray, standard: Template, judged: np.ndarray) -> np.ndarray:
    """Return what the standard's frames that were not danced cost each segment. Those that move there pay."""
    if not left_out.any():
        return np.zeros(len(SEGMENTS))
    ranges = (standard.poses.directions[left_out].var(axis=0).sum(axis=1) + 1e-6) * judged
    return -np.log(max(1 - left_out.mean(), 0.01)) * ranges / ranges.sum()
