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
from ..rocket.ridge import Observations, in_chunks, solve_grades
from ..rocket.ridge_heads import standardise
from .qualities import WIDTHS, Qualities
from .streams import COVARIANCE_WIDTHS, covariances

_BANK_WEIGHT, _STREAM_WEIGHT, _WEIGHTS = 0.45, 0.12, (0.17, 0.08, 0.08, 0.03)
"""The say of the filter bank, of each covariance stream, and of each kind of value in `WIDTHS`."""
_GRADE_RIDGE, _REPAIR_RIDGE, _SHARED_ACROSS_ACTIONS = 0.15, 0.5, 0.8
_REPAIRABLE = 0.4
"""The share of a take's lost points that repairs of single parts are expected to win back, between them."""
_MOST_REPAIRED = 300
"""Each of these takes adds six rows to the regression."""
_HALF_TAUGHT = 7
"""With this many grades for an action, the ready-trained score counts for half of what it does with none."""
_FREEDOM = 5.0
"""How readily the grades change what the ready-trained network charges, against its own say."""
_FIT_CLIPS = 64
_IN_PART = torch.eye(len(PARTS))[PART_OF_SEGMENT]
_READY_COLUMNS = torch.cat([torch.ones(len(SEGMENTS), 1), _IN_PART * 0.5**0.5], dim=1)
"""A teacher may be stricter with the whole body, or with one part."""
_COLUMNS = (RESPONSES * SUMMARIES, *COVARIANCE_WIDTHS, len(SEGMENTS) * sum(WIDTHS), len(SEGMENTS))
"""A row holds the bank's summaries, three covariances, the values, and the ready-trained points lost."""


class GradeHead(nn.Module):
    """Each action's weights on a performance's `Qualities`, and the clips of its best takes."""

    def __init__(self, frames: int, actions: int) -> None:
        super().__init__()
        self.bank = FilterBank(frames)
        self.reference = StoredStandards(actions, frames)
        self.weights = nn.Buffer(torch.zeros(actions, sum(_COLUMNS)))
        self.biases = nn.Buffer(torch.zeros(actions))
        self.limits = nn.Buffer(torch.zeros(actions, len(PARTS)))
        self.shortest = nn.Buffer(torch.zeros(actions))
        self.taught = nn.Buffer(torch.zeros(actions))

    def forward(self, take: Qualities, standard: Qualities, action: int) -> tuple[float, np.ndarray]:
        """Return a grade from 0 to 1, and how much of it each part loses by not moving as the standard does."""
        versions = [take, *_repairs(take, standard)]
        grades = self._rows(versions) @ self.weights[action] + self.biases[action]
        # The grades say nothing of a fault that is worse than any they were given for, so the excess is charged too.
        excess = (torch.stack([each.losses for each in versions]) @ _IN_PART - self.limits[action]).relu().sum(dim=1)
        kept, clamped = torch.exp(-self.taught[action] * excess), grades[0].clamp(0, 1)
        # The parts are told apart even where the grade is at an end of the scale.
        grades = (grades - grades[0] + clamped) * kept
        return float(grades[0]), (grades[1:] - grades[0]).numpy()

    def fit(
        self,
        pairs: Sequence[tuple[Qualities, Qualities]],
        dataset: TrainingSet,
        indices: np.ndarray,
        rng: np.random.Generator,
    ) -> float:
        """Fit it to some of a dataset's takes, each with its standard. Return its RMSE on dancers held out in turn."""
        takes = [take for take, _ in pairs]
        actions, count = dataset.actions[indices], len(self.biases)
        counts = torch.from_numpy(np.bincount(actions, dataset.scored[indices], count)).float()
        by_part = torch.stack([each.losses for each in takes]) @ _IN_PART
        self.taught[:] = counts**2 / (counts**2 + _HALF_TAUGHT**2)
        self.limits[:] = torch.stack([by_part[actions == action].amax(dim=0) for action in range(count)])
        for action, standards in enumerate(dataset.standards):
            self.shortest[action] = min(dataset.clips[at].seconds for at in np.flatnonzero(dataset.actions == action))
            self.reference.store(action, [dataset.clips[index].directions for index in standards])
        self.bank.fit([each.clip for each in takes[:_FIT_CLIPS]], rng, list(PART_SEGMENTS.values()))
        return self._solve(pairs, torch.from_numpy(dataset.grades[indices]), actions, dataset.dancers[indices])

    def _solve(
        self, pairs: Sequence[tuple[Qualities, Qualities]], grades: Tensor, actions: np.ndarray, dancers: np.ndarray
    ) -> float:
        takes, count = [take for take, _ in pairs], len(self.biases)
        rows, by_part = self._rows(takes), torch.stack([each.losses for each in takes]) @ _IN_PART
        repaired = [each for pair in pairs[:_MOST_REPAIRED] for each in _repairs(*pair)]
        sources = np.arange(len(repaired)) // len(PARTS)
        changes = self._rows(repaired).sub_(rows[sources])
        centres = torch.stack([rows[actions == action].mean(dim=0) for action in range(count)])
        scale = _scale_of(rows.sub_(centres[actions]))
        columns, untaught = _READY_COLUMNS * (_FREEDOM * (1 - self.taught[actions].mean())).sqrt(), 1 - self.taught

        def scaled(values: Tensor) -> Tensor:
            return torch.cat([values[:, : len(scale)] * scale, values[:, len(scale) :] @ columns], dim=1)

        # Ridge regression shrinks towards zero, so it is given only what the ready-trained score leaves unexplained.
        unexplained = grades + untaught[actions] * _points_lost(by_part).sum(dim=1)
        # A grade does not say which part lost the points. The ready-trained network does.
        gains = (_REPAIRABLE * self.taught[actions] * (1 - grades))[:, None] * nn.functional.normalize(by_part, p=1)
        fitted = solve_grades(
            Observations(scaled(rows), unexplained, actions, dancers, _GRADE_RIDGE),
            count,
            _SHARED_ACROSS_ACTIONS,
            Observations(
                scaled(changes), gains[:_MOST_REPAIRED].flatten(), actions[sources], dancers[sources], _REPAIR_RIDGE
            ),
        )
        self.weights[:, : len(scale)] = fitted.weights[:, : len(scale)] * scale
        self.weights[:, len(scale) :] = fitted.weights[:, len(scale) :] @ columns.T - untaught[:, None]
        self.biases[:] = fitted.means - (self.weights * centres).sum(dim=1)
        return fitted.error

    def _rows(self, takes: Sequence[Qualities]) -> Tensor:
        clips, values, losses = zip(*takes, strict=True)
        of_clips = (torch.cat(in_chunks(each, clips)).flatten(1) for each in (self.bank, covariances))
        return torch.cat([*of_clips, torch.stack(values).flatten(1), _points_lost(torch.stack(losses))], dim=1)


def _repairs(take: Qualities, standard: Qualities) -> list[Qualities]:
    """Return the take once for each part, with that part moving as the standard's does."""
    return [take.mixed_with(standard, part) for part in _IN_PART.T.bool().numpy()]


def _points_lost(losses: Tensor) -> Tensor:
    """Share among (..., segments) or parts what a grade of e to the minus their sum is short of 1."""
    total = losses.sum(dim=-1, keepdim=True) + 1e-9
    return losses * -torch.expm1(-total) / total


def _scale_of(centred: Tensor) -> Tensor:
    """Return the scale that gives each kind of column its say, for all but the ready-trained points lost."""
    summaries, *streams, values, _ = centred.split(_COLUMNS, dim=1)
    of_bank = _BANK_WEIGHT**0.5 * standardise(summaries.clone().view(-1, RESPONSES, SUMMARIES))[1]
    of_streams = [(_STREAM_WEIGHT * len(s) / (s.square().sum() + 1e-3)).sqrt().expand(s.shape[1]) for s in streams]
    return torch.cat([of_bank, *of_streams, _scale_of_values(values.unflatten(1, (len(SEGMENTS), -1))).flatten()])


def _scale_of_values(centred: Tensor) -> Tensor:
    """Return the (segments, values) scale that standardises each column, and gives each kind of value its say."""
    scales = []
    for spread, weight in zip(centred.square().mean(dim=0).sqrt().split(WIDTHS, dim=1), _WEIGHTS, strict=True):
        scale = 1 / (spread + 0.1 * spread.mean() + 1e-3)
        scales.append(scale * weight**0.5 / (spread * scale).norm().clamp(min=1))
    return torch.cat(scales, dim=1)
