"""Ridge regression on the ROCKET features, solved in closed form: one head names the action, and one grades."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..data.augment import augment
from ..data.dataset import TrainingSet
from ..nn.hgcn import Batch
from .coordination import PAIRS, log_covariance
from .filters import CHANGE_FILTERS, LEVEL_FILTERS, RESPONSES, SUMMARIES, SUMMARY_WEIGHTS, FilterBank
from .ridge import Observations, balanced_sample, copies_to_make, in_chunks, solve_actions, solve_grades

_MAX_COPIES, _BANK_FIT_CLIPS, _ACTION_RIDGE = 6, 64, 0.4
_COORDINATION = 0.6
"""The length of a row's pairs, beside its summaries' 1."""
_POSTURE_FOR_ACTION = 0.3
"""Posture says more about who is dancing than about what they dance."""
_GRADE_RIDGE, _SHARED_ACROSS_ACTIONS = 0.3, 0.5


class RidgeHeads(nn.Module):
    """The filter bank, with its ridge classifier of actions and its ridge regressor of grades."""

    def __init__(self, frames: int, actions: int, graded: bool) -> None:
        super().__init__()
        graded_actions = actions if graded else 0
        self.bank = FilterBank(frames)
        self.centre = nn.Buffer(torch.zeros(RESPONSES, SUMMARIES))
        self.action_weights = nn.Buffer(torch.zeros(actions, RESPONSES * SUMMARIES))
        self.pair_centre = nn.Buffer(torch.zeros(PAIRS))
        self.pair_weights = nn.Buffer(torch.zeros(actions, PAIRS))
        self.best = nn.Buffer(torch.zeros(graded_actions, RESPONSES, SUMMARIES))
        self.best_grades = nn.Buffer(torch.zeros(graded_actions))
        self.grade_weights = nn.Buffer(torch.zeros(graded_actions, RESPONSES, SUMMARIES))

    def action_evidence(self, batch: Batch, summaries: Tensor) -> Tensor:
        """Return the evidence for each action in a batch of one clip, which is about 1 higher for the right one."""
        from_filters = self.action_weights @ (summaries - self.centre).nan_to_num_().flatten()
        return from_filters + self.pair_weights @ (log_covariance(batch)[0] - self.pair_centre)

    def grade(self, summaries: Tensor, action: int) -> tuple[float, Tensor]:
        """Return the grade, and exactly what each segment gains or loses against the action's best takes."""
        gains = ((summaries - self.best[action]).nan_to_num_() * self.grade_weights[action]).sum(dim=1)
        return float(self.best_grades[action] + gains.sum()), gains @ self.bank.owners

    def fit(self, dataset: TrainingSet, rng: np.random.Generator) -> float | None:
        """Fit the bank and the heads. With grades, return their RMSE in leave-one-dancer-out cross-validation."""
        indices = balanced_sample(dataset.actions, rng)
        clips = [dataset.clips[index] for index in indices]
        self.bank.fit(clips[:_BANK_FIT_CLIPS], rng)
        summaries = torch.cat(in_chunks(self.bank, clips))
        if len(dataset.action_names) > 1:
            copied = copies_to_make(len(clips), _MAX_COPIES)
            copies = [augment(dataset.randomly_mirrored(index, rng), rng) for index in indices[copied]]
            self._fit_actions(
                torch.cat([summaries, *in_chunks(self.bank, copies)]),
                torch.cat(in_chunks(log_covariance, clips + copies)),
                dataset.actions[np.r_[indices, indices[copied]]],
            )
        return self._fit_grades(summaries, dataset, indices) if dataset.graded else None

    def _fit_actions(self, summaries: Tensor, pairs: Tensor, actions: np.ndarray) -> None:
        self.centre[:], self.pair_centre[:] = _nan_mean(summaries), pairs.mean(dim=0)
        rows, scale = standardise(summaries.sub_(self.centre), posture=_POSTURE_FOR_ACTION)
        pair_scale = _COORDINATION / (pairs.sub_(self.pair_centre).norm() / len(pairs) ** 0.5 + 1e-3)
        pairs *= pair_scale
        duals = solve_actions(rows @ rows.T + pairs @ pairs.T, actions, len(self.action_weights), _ACTION_RIDGE)
        self.action_weights[:], self.pair_weights[:] = duals @ rows * scale, duals @ pairs * pair_scale

    def _fit_grades(self, summaries: Tensor, dataset: TrainingSet, indices: np.ndarray) -> float:
        actions, grades = torch.from_numpy(dataset.actions[indices]), torch.from_numpy(dataset.grades[indices])
        good = torch.from_numpy(dataset.good[indices])
        members = functional.one_hot(actions.long(), len(self.best)).T.bool()
        centres = torch.stack([_nan_mean(summaries[takes]) for takes in members])
        self.best[:] = torch.stack([_nan_mean(summaries[takes & good]) for takes in members])
        rows, scale = standardise(summaries.sub_(centres[actions]))

        observed = Observations(rows, grades, dataset.actions[indices], dataset.dancers[indices], _GRADE_RIDGE)
        fitted = solve_grades(observed, len(self.best), _SHARED_ACROSS_ACTIONS)
        self.grade_weights[:] = (fitted.weights * scale).view_as(self.best)
        self.best_grades[:] = fitted.means + ((self.best - centres) * self.grade_weights).sum(dim=(1, 2))
        return fitted.error


def _nan_mean(summaries: Tensor) -> Tensor:
    return summaries.nanmean(dim=0).nan_to_num_()


def standardise(centred: Tensor, posture: float = 1.0) -> tuple[Tensor, Tensor]:
    """Scale the summaries in place to rows of about unit length, and return those with each column's scale."""
    spread = centred.nan_to_num_().norm(dim=0) / len(centred) ** 0.5
    scale = SUMMARY_WEIGHTS / (spread + 0.1 * spread.mean(dim=0) + 1e-3)
    scale[RESPONSES * CHANGE_FILTERS // (CHANGE_FILTERS + LEVEL_FILTERS) :] *= posture * 2**0.5
    scale /= (spread * scale).norm().clamp(min=1)
    return centred.mul_(scale).flatten(1), scale.flatten()
