"""The fitted model of how right takes differ, which tells a fault from ordinary variation.

It is a small multilayer perceptron that all parts share. Each part is read by itself, and then beside its opposite
limb, the trunk and the body as a whole. tools/variation/fit.py fits it, once for measured depth and once for a
single camera.
"""

import os
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...motion.skeleton import MIRRORED_PARTS, PARTS
from ...storage import Archive

ARCHIVE = Archive("variation model", 1)
SHIPPED = Path(__file__).parents[3] / "assets" / "models" / "variation.npz"
SHIPPED_FOR_CAMERA = SHIPPED.with_stem("variation-camera")
_TRUNK = PARTS.index("trunk")


class Evidence(NamedTuple):
    """What the model makes of each (row, part)."""

    fault: np.ndarray
    """The log odds that the part is wrong there."""
    size: np.ndarray
    """The logarithm of how far out it is if so, in units of 30°."""
    stranger: np.ndarray
    """The log odds that the take is of some other movement."""


def forward(weights: dict[str, Any], features: Any, present: Any) -> Any:
    """Map (..., parts, features) to (..., parts, 3). A part that is not `present` (1 or 0) tells the others nothing.

    It is written for NumPy arrays and PyTorch tensors alike, so that what is fitted is what runs.
    """

    def layer(values: Any, name: str) -> Any:
        # One large product, where NumPy would make a small one for each row.
        return (values.reshape(-1, values.shape[-1]) @ weights[name]).reshape(*values.shape[:-1], -1)

    own = (layer((features - weights["mean"]) * weights["scale"], "input") + weights["input_bias"]).clip(min=0)
    own = (layer(own, "own") + weights["own_bias"]).clip(min=0)
    shown = own * present[..., None]
    body = shown.sum(-2) / present.sum(-1).clip(min=1)[..., None]
    context = layer(body, "body") + layer(shown[..., _TRUNK, :], "trunk") + weights["mixed_bias"]
    mixed = layer(own, "self") + layer(shown[..., MIRRORED_PARTS, :], "opposite") + context[..., None, :]
    hidden = (layer(mixed.clip(min=0), "hidden") + weights["hidden_bias"]).clip(min=0)
    return layer(hidden, "output") + weights["output_bias"]


@cache
def _weights(one_camera: bool) -> dict[str, np.ndarray]:
    """Load the shipped model, or the one that an environment variable names, as when testing on held-out dancers."""
    name, shipped = ("CAMERA_VARIATION", SHIPPED_FOR_CAMERA) if one_camera else ("VARIATION", SHIPPED)
    return ARCHIVE.load(Path(os.environ.get(f"CHOREOSCOPE_{name}", shipped)), lambda facts, arrays, version: arrays)


def weigh_evidence(features: np.ndarray, present: np.ndarray, one_camera: bool) -> Evidence:
    """Run the model on `part_features`."""
    outputs = forward(_weights(one_camera), features, present.astype(np.float32))
    return Evidence(*np.moveaxis(outputs.astype(float), -1, 0))
