"""What the two kinds of trained network have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from ..errors import Refusal
from ..motion.take import Take
from ..storage import Arrays, Facts
from .assessment import Assessment
from .data.clips import Clip, make_clip
from .data.dataset import TrainingSet
from .data.novelty import NoveltyDetector
from .trainer import Curves

_UNFAMILIAR_ERROR = 0.3


@dataclass(frozen=True)
class ModelInfo:
    """What a network was trained on, and how well it learnt."""

    frames: int
    tracked: list[bool]
    """The segments that were tracked in training."""
    actions: list[str]
    score_counts: list[int]
    """How many of the teacher's scores each action had."""
    scale: tuple[float, float]
    errors: tuple[float, float]
    """The typical error of a grade of 0 and of a grade of 1."""
    curves: Curves
    """Empty where everything was solved in closed form."""
    bank_share: float
    """In a network trained from scratch, the filter bank's weight from 0 to 1. The learnt layers have the rest."""

    @staticmethod
    def of(dataset: TrainingSet, errors: tuple[float, float]) -> "ModelInfo":
        """Describe a network that learnt from a dataset, with no epochs and no share for the bank."""
        tracked = np.any([clip.tracked for clip in dataset.clips], axis=0).tolist()
        counts = np.bincount(dataset.actions[dataset.scored], minlength=len(dataset.action_names)).tolist()
        return ModelInfo(dataset.frames, tracked, dataset.action_names, counts, dataset.scale, errors, [], 0.0)

    @property
    def graded(self) -> bool:
        """Whether it learnt from a teacher's scores."""
        return any(self.score_counts)


@dataclass(frozen=True, eq=False)
class Scorer(ABC):
    """The part of a network that names a take's action and scores it. It is fine-tuned, or trained from scratch."""

    info: ModelInfo
    novelty: NoveltyDetector

    @abstractmethod
    def scoring_weights(self) -> list[Tensor]:
        """Return the learnt arrays from which the score and the attention come."""

    @abstractmethod
    def assess(self, take: Take) -> Assessment:
        """Return the result for a take, without a next action."""

    @abstractmethod
    def contents(self) -> tuple[Facts, Arrays]:
        """Return what this kind of network adds to the file."""

    def _uncertainty(self, error: float, familiar: bool) -> float:
        """Put a grade's typical error on the teacher's scale. It is wide for a take that is not `familiar`."""
        low, high = self.info.scale
        return (high - low) * (error if familiar else max(2 * error, _UNFAMILIAR_ERROR))

    def preprocess(self, take: Take) -> tuple[Clip, bool, float]:
        """Return the take's clip, whether that is its mirror image, and its novelty: above 1 is unfamiliar."""
        return preprocess(take, self.info, self.novelty)


def preprocess(take: Take, info: ModelInfo, novelty: NoveltyDetector) -> tuple[Clip, bool, float]:
    """Make a take's clip of the segments, and on the side, that the training takes have."""
    clip = make_clip(take, info.frames).masked(~np.array(info.tracked))
    if not clip.tracked.any():
        raise Refusal("it tracks no part of the body that the network knows. Record the whole body.").about(take.name)
    mirrored, novelty_score = novelty.detect(clip)
    return clip.mirrored() if mirrored else clip, mirrored, novelty_score
