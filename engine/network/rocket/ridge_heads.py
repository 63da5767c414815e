"""Ridge regression on the ROCKET features, solved in closed form: one head names the action, and one grades."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..data.augment import augment
from ..data.clips import Clip
from ..data.dataset import TrainingSet
from ..nn.hgcn import Batch
from .coordination import PAIRS, log_covariance
from .filters import CHANGE_FILTERS, LEVEL_FILTERS, RESPONSES, SUMMARIES, SUMMARY_WEIGHTS, FilterBank

MAX_ROWS = 2400
"""Solving costs the cube of the rows, so a larger sheet is sampled."""
_MAX_COPIES, _BANK_FIT_CLIPS, _CHUNK = 6, 64, 8
_ACTION_RIDGE, _GRADE_RIDGE = 0.4, 0.3
_COORDINATION = 0.6
"""The length of a row's pairs, beside its summaries' 1."""
_POSTURE_FOR_ACTION = 0.3
"""Posture says more about who is dancing than about what they dance."""
_SHARED_ACROSS_ACTIONS = 0.5
"""How much of a teacher's judgement is assumed to be the same in every action."""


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
        indices = _balanced_sample(dataset.actions, rng)
        clips = [dataset.clips[index] for index in indices]
        self.bank.fit(clips[:_BANK_FIT_CLIPS], rng)
        summaries = torch.cat(_in_chunks(self.bank, clips))
        if len(dataset.action_names) > 1:
            copied = np.resize(np.arange(len(clips)), min(MAX_ROWS - len(clips), _MAX_COPIES * len(clips)))
            copies = [augment(dataset.randomly_mirrored(index, rng), rng) for index in indices[copied]]
            self._fit_actions(
                torch.cat([summaries, *_in_chunks(self.bank, copies)]),
                torch.cat(_in_chunks(log_covariance, clips + copies)),
                dataset.actions[np.r_[indices, indices[copied]]],
            )
        return self._fit_grades(summaries, dataset, indices) if dataset.graded else None

    def _fit_actions(self, summaries: Tensor, pairs: Tensor, actions: np.ndarray) -> None:
        self.centre[:], self.pair_centre[:] = _nan_mean(summaries), pairs.mean(dim=0)
        rows, scale = _standardise(summaries.sub_(self.centre), posture=_POSTURE_FOR_ACTION)
        pair_scale = _COORDINATION / (pairs.sub_(self.pair_centre).norm() / len(pairs) ** 0.5 + 1e-3)
        pairs *= pair_scale
        kernel = (rows @ rows.T + pairs @ pairs.T).double() + _ACTION_RIDGE * torch.eye(len(rows))
        targets = functional.one_hot(torch.from_numpy(actions).long(), len(self.action_weights)).double()
        duals = torch.cholesky_solve(targets - targets.mean(dim=0), torch.linalg.cholesky(kernel)).float().T
        self.action_weights[:], self.pair_weights[:] = duals @ rows * scale, duals @ pairs * pair_scale

    def _fit_grades(self, summaries: Tensor, dataset: TrainingSet, indices: np.ndarray) -> float:
        actions, grades = torch.from_numpy(dataset.actions[indices]), torch.from_numpy(dataset.grades[indices])
        good = torch.from_numpy(dataset.good[indices])
        members = functional.one_hot(actions.long(), len(self.best)).T.bool()
        centres = torch.stack([_nan_mean(summaries[takes]) for takes in members])
        self.best[:] = torch.stack([_nan_mean(summaries[takes & good]) for takes in members])
        rows, scale = _standardise(summaries.sub_(centres[actions]))

        task_kernel = _SHARED_ACROSS_ACTIONS + (1 - _SHARED_ACROSS_ACTIONS) * members.double()
        # The second term gives each action a mean grade of its own.
        kernel = (rows @ rows.T) * task_kernel[actions] + members[actions] + _GRADE_RIDGE * torch.eye(len(rows))
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(kernel))
        duals = inverse @ (grades - grades.mean())
        self.grade_weights[:] = ((task_kernel * duals).float() @ rows * scale).view_as(self.best)
        above_centre = ((self.best - centres) * self.grade_weights).sum(dim=(1, 2))
        self.best_grades[:] = grades.mean() + members.double() @ duals + above_centre

        # What each dancer's errors would have been without their takes follows from the inverse, with no refitting.
        dancers = dataset.dancers[indices]
        groups = (np.flatnonzero(dancers == dancer) for dancer in np.unique(dancers))
        errors = torch.cat([torch.linalg.solve(inverse[group][:, group], duals[group]) for group in groups])
        return float(errors.square().mean().sqrt())


def _in_chunks(transform: Callable[[Batch], Tensor], clips: Sequence[Clip]) -> list[Tensor]:
    return [transform(Batch.from_clips(clips[start : start + _CHUNK])) for start in range(0, len(clips), _CHUNK)]


def _balanced_sample(actions: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Return the takes' indices in a random order. If there are too many, the commonest actions give some up."""
    order = rng.permutation(len(actions))
    ranks = np.empty(len(order), int)
    for action in np.unique(actions):
        members = actions[order] == action
        ranks[members] = np.arange(members.sum())
    return order[np.sort(np.argsort(ranks, kind="stable")[:MAX_ROWS])]


def _nan_mean(summaries: Tensor) -> Tensor:
    return summaries.nanmean(dim=0).nan_to_num_()


def _standardise(centred: Tensor, posture: float = 1.0) -> tuple[Tensor, Tensor]:
    """Scale the summaries in place to rows of about unit length, and return those with each column's scale."""
    spread = centred.nan_to_num_().norm(dim=0) / len(centred) ** 0.5
    scale = SUMMARY_WEIGHTS / (spread + 0.1 * spread.mean(dim=0) + 1e-3)
    scale[RESPONSES * CHANGE_FILTERS // (CHANGE_FILTERS + LEVEL_FILTERS) :] *= posture * 2**0.5
    scale /= (spread * scale).norm().clamp(min=1)
    return centred.mul_(scale).flatten(1), scale.flatten()
