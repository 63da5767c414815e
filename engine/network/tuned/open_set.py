"""Open-set recognition: whether a clip is of the action that it was named as, or of something that nobody taught."""

import numpy as np
import torch
from torch import Tensor, nn

from ..data.augment import augment
from ..data.clips import Clip
from ..data.dataset import TrainingSet
from ..data.faults import inject_random_faults
from ..data.other_movements import other_movement, with_idle_parts_changed
from ..rocket.ridge import balanced_sample, held_out_errors, in_chunks, inverse_of
from .streams import WIDTHS, Streams, balance

_FEWEST, _RIDGE = 200, 0.3
"""At least this many clips of each kind are generated, however few the takes."""
_LEAST_USUAL = 0.25


class OpenSetHead(nn.Module):
    """A ridge regression on the streams for each action: 1 for its takes, however poor, and 0 for other movements."""

    def __init__(self, actions: int) -> None:
        super().__init__()
        self.weights = nn.Buffer(torch.zeros(actions, sum(WIDTHS)))
        self.biases = nn.Buffer(torch.zeros(actions))

    def forward(self, features: Tensor, action: int) -> float:
        """Return a clip's membership of an action. It is 1 for a new dancer's usual take, and about 0 for another."""
        return float(self.weights[action] @ features + self.biases[action])

    def fit(self, streams: Streams, dataset: TrainingSet, rng: np.random.Generator) -> None:
        """Fit it to the takes, to copies of them with and without faults, and to other movements made from them."""
        takes = balanced_sample(dataset.actions, rng, rows_each=4)
        sources = np.resize(takes, max(len(takes), _FEWEST))
        own = [dataset.clips[index] for index in sources]
        clips = [*own[: len(takes)], *(augment(clip, rng) for clip in own)]
        clips += [augment(_danced_poorly(clip, rng), rng) for clip in own]
        members, indices = len(clips), np.r_[takes, sources, sources, sources]
        rows = torch.cat(in_chunks(streams, clips + [other_movement(clip, rng) for clip in own]))
        centre, scale = balance(rows[:members])
        rows[members:] = (rows[members:] - centre) * scale
        targets = nn.functional.one_hot(torch.from_numpy(dataset.actions[indices]).long(), len(self.biases)).double()
        targets[members:] = 0
        inverse = inverse_of((rows @ rows.T).double() + 1 + _RIDGE * torch.eye(len(rows)))
        duals = inverse @ targets
        held_out = (targets - held_out_errors(inverse, duals, dataset.dancers[indices]))[: len(takes)]
        duals /= _usual(held_out, targets[: len(takes)] > 0)
        self.weights[:] = duals.T.float() @ rows * scale
        self.biases[:] = duals.sum(dim=0) - self.weights @ centre


def _danced_poorly(clip: Clip, rng: np.random.Generator) -> Clip:
    return inject_random_faults(clip, rng)[0] if rng.random() < 0.5 else with_idle_parts_changed(clip, rng)


def _usual(held_out: Tensor, is_own: Tensor) -> Tensor:
    """Return what each action's own takes get when their dancer is held out. Fewer takes give less, and ask less."""
    return held_out.where(is_own, torch.nan).nanmedian(dim=0).values.clamp(min=_LEAST_USUAL)
