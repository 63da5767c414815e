"""Sizes of network and how each is trained, and the designs that the paper compares."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Preset:
    """A size of network and its training schedule. A network file stores the sizes, so a preset is free to change."""

    widths: tuple[int, ...]
    """Channels in each layer. Time is halved wherever they widen."""
    dilations: tuple[int, ...]
    temporal_kernel: int
    optimiser: Literal["muon", "sgd"]
    learning_rate: float
    weight_decay: float
    batch_size: int
    epochs: int
    warmup_epochs: int
    decay_epochs: tuple[int, ...]
    """Epochs at which the learning rate falls to a tenth. With none, it falls steadily to nothing."""
    batches_per_epoch: tuple[int, int] | None
    """The fewest and the most, with longer clips in smaller batches. With None, an epoch is one pass over the takes."""


PRESETS = {
    "default": Preset(
        widths=(48, 48, 48),
        dilations=(1, 2, 4),
        temporal_kernel=3,
        optimiser="muon",
        learning_rate=0.008,
        weight_decay=0.1,
        batch_size=32,
        epochs=40,
        warmup_epochs=3,
        decay_epochs=(),
        batches_per_epoch=(10, 24),
    ),
    "paper": Preset(
        widths=(64, 64, 64, 64, 128, 128, 128, 256, 256, 256),
        dilations=(1,) * 10,
        temporal_kernel=9,
        optimiser="sgd",
        learning_rate=0.1,
        weight_decay=0.0004,
        batch_size=64,
        epochs=65,
        warmup_epochs=5,
        decay_epochs=(35, 55),
        batches_per_epoch=None,
    ),
}


@dataclass(frozen=True)
class Design:
    """The choices of layer and of training data that tell HGCN-Attention from its baselines and ablations."""

    relations: Literal["bones", "partitions", "dynamic", "hypergraph", "attention"]
    """How a layer relates the segments."""
    temporal: bool = True
    augments: bool = True
    """It learns from augmented copies with injected faults, not only from the takes as they were recorded."""
    stores_standards: bool = True
    """The decoder compares each take with stored standards."""

    @property
    def uses_attention(self) -> bool:
        """Whether attention guides its layers. They are then densely connected, and its decoder attends over time."""
        return self.relations == "attention"


HGCN_ATTENTION = "HGCN-Attention"
DESIGNS = {
    HGCN_ATTENTION: Design("attention"),
    "HGCN-Attention, no generated takes": Design("attention", augments=False),
    "HGCN-Attention, no stored standards": Design("attention", stores_standards=False),
    "HGCN": Design("hypergraph"),
    "GCN": Design("bones", temporal=False),
    "ST-GCN": Design("partitions"),
    "Dynamic GCN": Design("dynamic"),
}
FINE_TUNED = "Fine-tuned"
"""What `train` makes when it is given no design."""
NETWORKS = (FINE_TUNED, *DESIGNS)
