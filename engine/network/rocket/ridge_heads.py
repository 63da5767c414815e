"""Linear heads on the fixed features, solved in closed form: one names the action, and one grades."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ..data.augment import varied
from ..data.clips import Clip
from ..data.dataset import Syllabus
from ..nn.hgcn import Batch
from .coordination import PAIRS, coordination
from .filters import CHANGE_FILTERS, LEVEL_FILTERS, RESPONSES, SUMMARIES, SUMMARY_WEIGHTS, FilterBank

MOST_ROWS = 2400
"""Solving costs the cube of the rows, so a larger sheet is sampled."""
_MOST_COPIES, _DRAWING_CLIPS, _CHUNK = 6, 64, 8
_ACTION_RIDGE, _GRADE_RIDGE = 0.4, 0.3
_COORDINATION = 0.6
"""The length of a row's pairs, beside its summaries' 1."""
_POSTURE_FOR_ACTION = 0.3
"""Posture says more about who is dancing than about what they dance."""
_SHARED_TASTE = 0.5
"""How much of a teacher's judgement is held to be the same in every action."""


class Readout(nn.Module):
    centre: Tensor
    action_weights: Tensor
    pair_centre: Tensor
    pair_weights: Tensor
    best: Tensor
    best_grades: Tensor
    grade_weights: Tensor

    def __init__(self, frames: int, actions: int, graded: bool) -> None:
        super().__init__()
        self.bank = FilterBank(frames)
        self.register_buffer("centre", torch.zeros(RESPONSES, SUMMARIES))
        self.register_buffer("action_weights", torch.zeros(actions, RESPONSES * SUMMARIES))
        self.register_buffer("pair_centre", torch.zeros(PAIRS))
        self.register_buffer("pair_weights", torch.zeros(actions, PAIRS))
        self.register_buffer("best", torch.zeros(actions * graded, RESPONSES, SUMMARIES))
        self.register_buffer("best_grades", torch.zeros(actions * graded))
        self.register_buffer("grade_weights", torch.zeros(actions * graded, RESPONSES, SUMMARIES))

    def actions(self, batch: Batch, summaries: Tensor) -> Tensor:
        """Evidence for each action in a batch of one clip, about 1 higher for the right one."""
        from_filters = self.action_weights @ (summaries - self.centre).nan_to_num_().flatten()
        return from_filters + self.pair_weights @ (coordination(batch)[0] - self.pair_centre)

    def grade(self, summaries: Tensor, action: int) -> tuple[float, Tensor]:
        """The grade, and exactly what each segment gains or loses against the action's best takes."""
        gains = ((summaries - self.best[action]).nan_to_num_() * self.grade_weights[action]).sum(dim=1)
        return float(self.best_grades[action] + gains.sum()), gains @ self.bank.owners

    def fit(self, syllabus: Syllabus, random: np.random.Generator) -> float | None:
        """Returns the grade's root-mean-square error on dancers held out, where there are grades."""
        chosen = _sample(syllabus.actions, random)
        clips = [syllabus.clips[index] for index in chosen]
        self.bank.draw(clips[:_DRAWING_CLIPS], random)
        summaries = torch.cat(_in_chunks(self.bank, clips))
        if len(syllabus.action_names) > 1:
            copied = np.resize(np.arange(len(clips)), min(MOST_ROWS - len(clips), _MOST_COPIES * len(clips)))
            copies = [varied(syllabus.on_either_side(index, random), random) for index in chosen[copied]]
            self._fit_actions(
                torch.cat([summaries, *_in_chunks(self.bank, copies)]),
                torch.cat(_in_chunks(coordination, clips + copies)),
                syllabus.actions[np.r_[chosen, chosen[copied]]],
            )
        return self._fit_grades(summaries, syllabus, chosen) if syllabus.graded else None

    def _fit_actions(self, summaries: Tensor, pairs: Tensor, actions: np.ndarray) -> None:
        self.centre[:], self.pair_centre[:] = _mean(summaries), pairs.mean(dim=0)
        rows, scale = _standardised(summaries.sub_(self.centre), posture=_POSTURE_FOR_ACTION)
        pair_scale = _COORDINATION / (pairs.sub_(self.pair_centre).norm() / len(pairs) ** 0.5 + 1e-3)
        pairs *= pair_scale
        kernel = (rows @ rows.T + pairs @ pairs.T).double() + _ACTION_RIDGE * torch.eye(len(rows))
        targets = functional.one_hot(torch.from_numpy(actions).long(), len(self.action_weights)).double()
        duals = torch.cholesky_solve(targets - targets.mean(dim=0), torch.linalg.cholesky(kernel)).float().T
        self.action_weights[:], self.pair_weights[:] = duals @ rows * scale, duals @ pairs * pair_scale

    def _fit_grades(self, summaries: Tensor, syllabus: Syllabus, chosen: np.ndarray) -> float:
        actions, grades = torch.from_numpy(syllabus.actions[chosen]), torch.from_numpy(syllabus.grades[chosen])
        sound = torch.from_numpy(syllabus.sound[chosen])
        own = functional.one_hot(actions.long(), len(self.best)).T.bool()
        centres = torch.stack([_mean(summaries[takes]) for takes in own])
        self.best[:] = torch.stack([_mean(summaries[takes & sound]) for takes in own])
        rows, scale = _standardised(summaries.sub_(centres[actions]))

        likeness = _SHARED_TASTE + (1 - _SHARED_TASTE) * own.double()
        # The second term gives each action a mean grade of its own.
        kernel = (rows @ rows.T) * likeness[actions] + own[actions] + _GRADE_RIDGE * torch.eye(len(rows))
        inverse = torch.cholesky_inverse(torch.linalg.cholesky(kernel))
        duals = inverse @ (grades - grades.mean())
        self.grade_weights[:] = ((likeness * duals).float() @ rows * scale).view_as(self.best)
        above_centre = ((self.best - centres) * self.grade_weights).sum(dim=(1, 2))
        self.best_grades[:] = grades.mean() + own.double() @ duals + above_centre

        # What each dancer's errors would have been without their takes follows from the inverse, with no refitting.
        dancers = syllabus.dancers[chosen]
        groups = (np.flatnonzero(dancers == dancer) for dancer in np.unique(dancers))
        errors = torch.cat([torch.linalg.solve(inverse[group][:, group], duals[group]) for group in groups])
        return float(errors.square().mean().sqrt())


def _in_chunks(describe: Callable[[Batch], Tensor], clips: Sequence[Clip]) -> list[Tensor]:
    return [describe(Batch.of(clips[start : start + _CHUNK])) for start in range(0, len(clips), _CHUNK)]


def _sample(actions: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The takes in a random order. If there are too many, the commonest actions give some up."""
    order = random.permutation(len(actions))
    places = np.empty(len(order), int)
    for action in np.unique(actions):
        own = actions[order] == action
        places[own] = np.arange(own.sum())
    return order[np.sort(np.argsort(places, kind="stable")[:MOST_ROWS])]


def _mean(summaries: Tensor) -> Tensor:
    return summaries.nanmean(dim=0).nan_to_num_()


def _standardised(centred: Tensor, posture: float = 1.0) -> tuple[Tensor, Tensor]:
    """The summaries as rows of about unit length, scaled in place, and the scale that each column was given."""
    spread = centred.nan_to_num_().norm(dim=0) / len(centred) ** 0.5
    scale = SUMMARY_WEIGHTS / (spread + 0.1 * spread.mean(dim=0) + 1e-3)
    scale[RESPONSES * CHANGE_FILTERS // (CHANGE_FILTERS + LEVEL_FILTERS) :] *= posture * 2**0.5
    scale /= (spread * scale).norm().clamp(min=1)
    return centred.mul_(scale).flatten(1), scale.flatten()
