"""Layers' weights as plain arrays, which is how files store them."""

import torch
from torch import nn

from ...storage import Arrays


def weights_of(layers: nn.Module) -> Arrays:
    """Return every array of weights by its name."""
    return {name: value.numpy() for name, value in layers.state_dict().items()}


def load_weights(layers: nn.Module, arrays: Arrays) -> None:
    """Give the layers what `weights_of` returned. Raises ValueError if it does not fit them."""
    try:
        layers.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
    except RuntimeError as error:
        raise ValueError("The weights do not fit the layers.") from error
