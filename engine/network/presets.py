"""Sizes of network, and how each is trained."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    widths: tuple[int, ...]
    """Channels in each layer. Time is halved wherever they widen."""
    temporal_kernel: int
    optimiser: str
    rate: float
    batch: int
    epochs: int
    warm_up: int
    decays: tuple[int, ...]
    """Epochs at which the rate falls to a tenth. With none, it falls steadily to nothing."""
    clips_per_epoch: int | None
    """Counted in clips of 64 frames. With None, an epoch is one pass over the takes."""


PRESETS = {
    "default": Preset(
        widths=(48, 48, 48),
        temporal_kernel=3,
        optimiser="adamw",
        rate=0.006,
        batch=32,
        epochs=40,
        warm_up=3,
        decays=(),
        clips_per_epoch=1024,
    ),
    "paper": Preset(
        widths=(64, 64, 64, 64, 128, 128, 128, 256, 256, 256),
        temporal_kernel=9,
        optimiser="sgd",
        rate=0.1,
        batch=64,
        epochs=65,
        warm_up=5,
        decays=(35, 55),
        clips_per_epoch=None,
    ),
}
