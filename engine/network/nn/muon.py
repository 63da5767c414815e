"""Muon (Jordan et al., 2024): momentum whose steps are made orthogonal. It learns more than Adam from few steps.

Torch's own arrived in 2.9, takes no convolutions, and works in a precision that most laptops can only emulate.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
_STEP_SIZE = 0.3
"""The root mean square of a step at a rate of 1, so that one rate can serve Adam too."""


class Muon(torch.optim.Optimizer):
    """The Muon optimiser, for weight matrices and convolution kernels. The caller sets its rate before each step."""

    def __init__(self, matrices: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for weights in group["params"]:
            momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights))
            momentum.lerp_(weights.grad, 1 - _MOMENTUM)
            step = _orthogonalise(weights.grad.lerp(momentum, _MOMENTUM).flatten(1))
            weights.mul_(1 - group["lr"] * group["weight_decay"])
            weights.sub_(step.reshape(weights.shape), alpha=group["lr"] * _STEP_SIZE * max(step.shape) ** 0.5)


def _orthogonalise(matrix: Tensor) -> Tensor:
    """Bring every singular value near to 1, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalise(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), matrix, beta=3.4445)
    return matrix
