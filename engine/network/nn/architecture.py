"""The settings that decide what a network's weights compute, and how a network file stores them."""

from dataclasses import dataclass

from ...storage import Facts
from ..presets import Design

_MAX_LAYERS, _MAX_WIDTH, _MAX_SPAN = 16, 512, 16
_WIDTH_STEP, _MAX_STAGES = 4, 3
"""A layer's four heads share its channels, and a step's four frames can be halved only twice."""
_SIZE_KEYS = ("widths", "dilations", "temporal_kernel", "decoder_heads", "decoder_dilation")
_DESIGN_KEYS = ("relations", "temporal", "augments", "stores_standards")

# What the names in a version 1 file meant when it was written. Never change these.
_VERSION_1_PRESETS: dict[str, Facts] = {
    "default": {"widths": [48] * 3, "dilations": [1, 2, 4], "temporal_kernel": 3},
    "paper": {"widths": [64] * 4 + [128] * 3 + [256] * 3, "dilations": [1] * 10, "temporal_kernel": 9},
}
_VERSION_1_DESIGNS: dict[str, Facts] = {
    "HGCN-Attention": {"relations": "attention"},
    "HGCN-Attention, no generated takes": {"relations": "attention", "augments": False},
    "HGCN-Attention, no stored standards": {"relations": "attention", "stores_standards": False},
    "HGCN": {"relations": "hypergraph"},
    "GCN": {"relations": "bones", "temporal": False},
    "ST-GCN": {"relations": "partitions"},
    "Dynamic GCN": {"relations": "dynamic"},
}
_VERSION_1_DEFAULTS: Facts = {"temporal": True, "augments": True, "stores_standards": True}


@dataclass(frozen=True)
class Architecture:
    """The sizes and design of the learnt layers. Raises ValueError at sizes that are absurd or cannot work."""

    widths: tuple[int, ...]
    dilations: tuple[int, ...]
    temporal_kernel: int
    design: Design
    decoder_heads: int = 4
    decoder_dilation: int = 2

    def __post_init__(self) -> None:
        spans = (*self.dilations, self.temporal_kernel, self.decoder_dilation)
        valid = (
            0 < len(self.widths) == len(self.dilations) <= _MAX_LAYERS,
            all(type(size) is int and size > 0 for size in (*self.widths, *spans, self.decoder_heads)),
            all(width <= _MAX_WIDTH and width % _WIDTH_STEP == 0 for width in self.widths),
            list(self.widths) == sorted(self.widths) and len(set(self.widths)) <= _MAX_STAGES,
            max(spans) <= _MAX_SPAN and self.temporal_kernel % 2 == 1 and self.decoder_heads in (1, 2, 4, 8),
        )
        if not all(valid):
            raise ValueError("No network has these sizes.")

    def to_json(self) -> Facts:
        """Return what a network file stores."""
        sizes = {key: getattr(self, key) for key in _SIZE_KEYS}
        return sizes | {key: getattr(self.design, key) for key in _DESIGN_KEYS}

    @staticmethod
    def from_json(stored: Facts) -> "Architecture":
        """Read what `to_json` returned."""
        stored = stored | {"widths": tuple(stored["widths"]), "dilations": tuple(stored["dilations"])}
        design = Design(**{key: stored[key] for key in _DESIGN_KEYS})
        return Architecture(design=design, **{key: stored[key] for key in _SIZE_KEYS})


def version_1_architecture(preset: str, design: str) -> Facts:
    """Spell out the two names that a version 1 file holds, as `Architecture.to_json` would."""
    decoder = {"decoder_heads": 4, "decoder_dilation": 2}
    return _VERSION_1_DEFAULTS | _VERSION_1_PRESETS[preset] | _VERSION_1_DESIGNS[design] | decoder
