"""A trained network: assessing a take, and the file that it is kept in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..motion.take import Take
from ..storage import Archive, Arrays, Facts
from .assessment import Assessment
from .data.clips import CLIP_FRAMES, Clip
from .data.dataset import MAX_ACTIONS
from .data.novelty import NoveltyDetector
from .nn.architecture import version_1_architecture
from .routines import RoutineGraph
from .scorer import ModelInfo, Scorer
from .scratch import ScratchScorer
from .tuned.scorer import TunedScorer

_ARCHIVE = Archive("network", 3)
_INFO_FIELDS = {
    "frames": "frames",
    "seen": "tracked",
    "actions": "actions",
    "marks": "score_counts",
    "scale": "scale",
    "errors": "errors",
    "curves": "curves",
    "bank_share": "bank_share",
}
"""The field of `ModelInfo` that each stored key holds."""


@dataclass(frozen=True, eq=False)
class Network:
    """A trained network, with its graph of routines."""

    scorer: Scorer
    routines: RoutineGraph

    @property
    def info(self) -> ModelInfo:
        """What it was trained on, and how well it learnt."""
        return self.scorer.info

    def assess(self, take: Take, after: Sequence[str] = ()) -> Assessment:
        """Name a take's action, score it, and find where the points were lost.

        `after` names the actions danced before this take, which sharpens `next_action`. A take that has lost a limb,
        hardly moves or is of another dance gets no score.
        """
        found = replace(self.scorer.assess(take), graded=self.info.graded, scale=self.info.scale)
        return (
            found if found.withheld else replace(found, next_action=self.routines.next_action([*after, found.action]))
        )

    def save(self, path: Path) -> None:
        """Write the network to a file of plain arrays."""
        facts, arrays = self.scorer.contents()
        facts |= {key: getattr(self.info, name) for key, name in _INFO_FIELDS.items()}
        facts |= {
            "routines": self.routines.routines,
            "history": self.routines.depth,
            "limit": self.scorer.novelty.threshold,
        }
        _ARCHIVE.save(path, facts, arrays | {"outlines": self.scorer.novelty.descriptors})

    @staticmethod
    def load(path: Path) -> "Network":
        """Read a network that this or an earlier release saved."""
        return _ARCHIVE.load(path, _build_network)


def _build_network(facts: Facts, arrays: Arrays, version: int) -> Network:
    if version == 1:
        facts |= facts["schooling"]
        facts["architecture"] = version_1_architecture(facts["preset"], facts["design"])
    if version < 3:
        facts["history"] = 4
    (low, high), (worst_error, best_error) = facts["scale"], facts["errors"]
    facts |= {"scale": (low, high), "errors": (worst_error, best_error)}
    info = ModelInfo(**{name: facts[key] for key, name in _INFO_FIELDS.items()})
    if info.frames not in CLIP_FRAMES or not 0 < len(info.actions) == len(info.score_counts) <= MAX_ACTIONS:
        raise ValueError("No network has these sizes.")
    numbers = [*info.scale, *info.errors, info.bank_share, facts["limit"], *info.score_counts]
    if not all(np.isfinite(array).all() for array in (numbers, *arrays.values())):
        raise ValueError("A number is missing.")
    novelty = NoveltyDetector(arrays.pop("outlines"), facts["limit"])
    # This raises ValueError if the descriptors have the wrong shape.
    novelty.detect(Clip.standing(info.frames).masked(~np.array(info.tracked)))
    build = ScratchScorer.from_contents if "architecture" in facts else TunedScorer.from_contents
    return Network(build(info, novelty, facts, arrays), RoutineGraph(facts["routines"], facts["history"]))
