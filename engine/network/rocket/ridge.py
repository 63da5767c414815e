"""Ridge regression in its dual form, which is quick where there are fewer takes than features."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from ..data.clips import Clip
from ..nn.hgcn import Batch

MAX_ROWS = 2400
"""Solving costs the cube of the rows, so a larger sheet is sampled."""
_CHUNK = 8


class Observations(NamedTuple):
    """What a model of the grade is fitted to. Each array has an entry for each row."""

    rows: Tensor
    targets: Tensor
    actions: np.ndarray
    dancers: np.ndarray
    ridge: float
    """The penalty that shrinks the fit to these rows: the larger, the less they count."""


class Regression(NamedTuple):
    """A linear model of the grade for each action."""

    weights: Tensor
    """(actions, features)."""
    means: Tensor
    """(actions,): the grade of a row of zeros."""
    error: float
    """The RMSE in leave-one-dancer-out cross-validation."""


def solve_actions(kernel: Tensor, actions: np.ndarray, count: int, ridge: float) -> Tensor:
    """Return the (actions, rows) dual weights of a classifier, whose evidence is about 1 higher for the right one."""
    targets = functional.one_hot(torch.from_numpy(actions).long(), count).double()
    factor = torch.linalg.cholesky(kernel.double() + ridge * torch.eye(len(kernel)))
    return torch.cholesky_solve(targets - targets.mean(dim=0), factor).float().T


def solve_grades(grades: Observations, count: int, shared: float, *changes: Observations) -> Regression:
    """Fit grades to rows that are centred within each action, and changes of grade to differences between rows.

    `shared` is how much of a teacher's judgement is assumed to be the same in all of the `count` actions.
    """
    groups, mean = (grades, *changes), grades.targets.mean()
    rows = torch.cat([each.rows for each in groups])
    actions, dancers = (np.concatenate([getattr(each, name) for each in groups]) for name in ("actions", "dancers"))
    is_grade = torch.arange(len(rows)) < len(grades.rows)
    members = functional.one_hot(torch.from_numpy(actions).long(), count).T.double()
    task_kernel, graded = shared + (1 - shared) * members, members * is_grade
    # The second term gives each action a mean grade of its own.
    kernel = (rows @ rows.T) * task_kernel[actions] + graded.T @ graded
    kernel.diagonal().add_(torch.cat([torch.full((len(each.rows),), each.ridge) for each in groups]))
    inverse = inverse_of(kernel)
    duals = inverse @ (torch.cat([each.targets for each in groups]) - mean * is_grade)
    errors = held_out_errors(inverse, duals, dancers)[is_grade]
    weights = (task_kernel * duals).float() @ rows
    return Regression(weights, mean + graded @ duals, float(errors.square().mean().sqrt()))


def inverse_of(kernel: Tensor) -> Tensor:
    """Invert a kernel matrix that has its ridge."""
    return torch.cholesky_inverse(torch.linalg.cholesky(kernel))


def held_out_errors(inverse: Tensor, duals: Tensor, dancers: np.ndarray) -> Tensor:
    """Return what each row's error would be without its dancer's rows. It follows from the inverse, with no refit."""
    errors = torch.empty_like(duals)
    for dancer in np.unique(dancers):
        own = np.flatnonzero(dancers == dancer)
        errors[own] = torch.linalg.solve(inverse[own][:, own], duals[own])
    return errors


def in_chunks(transform: Callable[[Batch], Tensor], clips: Sequence[Clip]) -> list[Tensor]:
    """Transform the clips a few at a time, to spare memory."""
    return [transform(Batch.from_clips(clips[start : start + _CHUNK])) for start in range(0, len(clips), _CHUNK)]


def balanced_sample(actions: np.ndarray, rng: np.random.Generator, rows_each: int = 1) -> np.ndarray:
    """Return the takes' indices in a random order. If there are too many, the commonest actions give some up."""
    order = rng.permutation(len(actions))
    ranks = np.empty(len(order), int)
    for action in np.unique(actions):
        members = actions[order] == action
        ranks[members] = np.arange(members.sum())
    return order[np.sort(np.argsort(ranks, kind="stable")[: MAX_ROWS // rows_each])]


def copies_to_make(count: int, each: float) -> np.ndarray:
    """Say which of `count` rows to add augmented copies of: `each` apiece, or as many as there is room for."""
    return np.resize(np.arange(count), min(MAX_ROWS - count, round(each * count)))
