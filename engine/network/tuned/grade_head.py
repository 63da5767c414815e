"""The output layer that is fitted to a teacher's grades. It is linear, and starts from the ready-trained score."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ...motion.segments import PART_OF_SEGMENT, SEGMENTS
from ...motion.skeleton import PARTS
from ..data.dataset import TrainingSet
from ..hypergraph import PART_SEGMENTS
from ..nn.reference import StoredStandards
from ..rocket.filters import RESPONSES, SUMMARIES, FilterBank
from ..rocket.ridge import in_chunks, solve_grades
from ..rocket.ridge_heads import standardise
from .qualities import WIDTHS, Qualities
from .streams import WIDTHS as STREAM_WIDTHS
from .streams import joint_stream

_BANK_WEIGHT, _JOINTS_WEIGHT, _WEIGHTS = 0.32, 0.16, (0.24, 0.11, 0.11, 0.06)
"""The say of the filter bank, of the joints' covariance, and of each kind of value in `WIDTHS`."""
_HALF_TAUGHT = 7
"""With this many grades for an action, the ready-trained score counts for half of what it does with none."""
_FREEDOM = 5.0
"""How readily the grades change what the ready-trained network charges, against its own say."""
_FIT_CLIPS = 64
_IN_PART = torch.eye(len(PARTS))[PART_OF_SEGMENT]
_READY_COLUMNS = torch.cat([torch.ones(len(SEGMENTS), 1), _IN_PART * 0.5**0.5], dim=1)
"""A teacher may be stricter with the whole body, or with one part."""
_COLUMNS = (RESPONSES * SUMMARIES, STREAM_WIDTHS[0], len(SEGMENTS) * sum(WIDTHS), len(SEGMENTS))
"""A row holds the bank's summaries, the joints' covariance, the values, and the ready-trained points lost."""


class GradeHead(nn.Module):
    """Each action's weights on a performance's `Qualities`, and the clips of its best takes."""

    def __init__(self, frames: int, actions: int) -> None:
        super().__init__()
        self.bank = FilterBank(frames)
        self.reference = StoredStandards(actions, frames)
        self.weights = nn.Buffer(torch.zeros(actions, sum(_COLUMNS)))
        self.biases = nn.Buffer(torch.zeros(actions))
        self.limits = nn.Buffer(torch.zeros(actions, len(PARTS)))
        self.taught = nn.Buffer(torch.zeros(actions))

    def forward(self, take: Qualities, standard: Qualities, action: int) -> tuple[float, np.ndarray]:
        """Return a grade from 0 to 1, and how much of it each part loses by not moving as the standard does."""
        versions = [take, *(take.mixed_with(standard, part) for part in _IN_PART.T.bool().numpy())]
        grades = self._rows(versions) @ self.weights[action] + self.biases[action]
        # The grades say nothing of a fault that is worse than any they were given for, so the excess is charged too.
        excess = (torch.stack([each.losses for each in versions]) @ _IN_PART - self.limits[action]).relu().sum(dim=1)
        kept, grade = torch.exp(-self.taught[action] * excess), grades[0].clamp(0, 1)
        # The parts are told apart even where the grade is at an end of the scale.
        grades = (grades - grades[0] + grade) * kept
        return float(grades[0]), (grades[1:] - grades[0]).numpy()

    def fit(
        self, takes: Sequence[Qualities], dataset: TrainingSet, indices: np.ndarray, rng: np.random.Generator
    ) -> float:
        """Fit it to some of a dataset's takes, and return its RMSE on dancers who are held out in turn."""
        actions, count = dataset.actions[indices], len(self.biases)
        members = nn.functional.one_hot(torch.from_numpy(actions).long(), count).T.float()
        counts = torch.from_numpy(np.bincount(actions, dataset.scored[indices], count)).float()
        by_part = torch.stack([each.losses for each in takes]) @ _IN_PART
        self.taught[:] = counts**2 / (counts**2 + _HALF_TAUGHT**2)
        self.limits[:] = torch.stack([(by_part * each[:, None]).amax(dim=0) for each in members])
        for action, standards in enumerate(dataset.standards):
            self.reference.store(action, [dataset.clips[index].directions for index in standards])
        self.bank.fit([each.clip for each in takes[:_FIT_CLIPS]], rng, list(PART_SEGMENTS.values()))

        rows = self._rows(takes)
        centres = nn.functional.normalize(members, p=1, dim=1) @ rows
        summaries, joints, values, lost = rows.sub_(centres[actions]).split(_COLUMNS, dim=1)
        scale = torch.cat(
            [
                _BANK_WEIGHT**0.5 * standardise(summaries.clone().view(-1, RESPONSES, SUMMARIES))[1],
                (_JOINTS_WEIGHT * len(rows) / (joints.square().sum() + 1e-3)).sqrt().expand(joints.shape[1]),
                _scale_of(values.unflatten(1, (len(SEGMENTS), -1))).flatten(),
            ]
        )
        columns, untaught = _READY_COLUMNS * (_FREEDOM * (1 - self.taught[actions].mean())).sqrt(), 1 - self.taught
        # Ridge regression shrinks towards zero, so it is given only what the ready-trained score leaves unexplained.
        grades = torch.from_numpy(dataset.grades[indices]) + untaught[actions] * lost.sum(dim=1)
        scaled = torch.cat([rows[:, : len(scale)] * scale, lost @ columns], dim=1)
        fitted = solve_grades(scaled, grades, actions, count, dataset.dancers[indices])
        self.weights[:, : len(scale)] = fitted.weights[:, : len(scale)] * scale
        self.weights[:, len(scale) :] = fitted.weights[:, len(scale) :] @ columns.T - untaught[:, None]
        self.biases[:] = fitted.means - (self.weights * centres).sum(dim=1)
        return fitted.error

    def _rows(self, takes: Sequence[Qualities]) -> Tensor:
        clips, values, losses = zip(*takes, strict=True)
        of_clips = (torch.cat(in_chunks(each, clips)).flatten(1) for each in (self.bank, joint_stream))
        return torch.cat([*of_clips, torch.stack(values).flatten(1), _points_lost(torch.stack(losses))], dim=1)


def _points_lost(losses: Tensor) -> Tensor:
    """Share among (..., segments) what a grade of e to the minus their sum is short of 1."""
    total = losses.sum(dim=-1, keepdim=True) + 1e-9
    return losses * -torch.expm1(-total) / total


def _scale_of(centred: Tensor) -> Tensor:
    """Return the (segments, values) scale that standardises each column, and gives each kind of value its say."""
    scales = []
    for spread, weight in zip(centred.square().mean(dim=0).sqrt().split(WIDTHS, dim=1), _WEIGHTS, strict=True):
        scale = 1 / (spread + 0.1 * spread.mean() + 1e-3)
        scales.append(scale * weight**0.5 / (spread * scale).norm().clamp(min=1))
    return torch.cat(scales, dim=1)
