"""A trained network: assessing a take, and the file that it is kept in."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ..errors import Refusal
from ..motion.segments import MIRRORED_SEGMENTS, segment_confidence
from ..motion.series import interpolate_at
from ..motion.take import Take
from ..storage import Archive, Arrays, Facts
from .abstaining import STILL, UNFAMILIAR, UNTRACKED, has_lost_a_limb, is_still, likeness, share_seen
from .assessment import Assessment
from .data.clips import CLIP_FRAMES, STANDING, Clip, make_clip
from .data.dataset import MAX_ACTIONS
from .data.novelty import NoveltyDetector
from .nn.architecture import Architecture, version_1_architecture
from .nn.hgcn import FAULT, GRADE, Batch, HGCNAttention, grade_from_penalties
from .rocket.ridge_heads import RidgeHeads
from .routines import RoutineGraph
from .trainer import Curves

_ARCHIVE = Archive("network", 2)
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
_EVIDENCE_TO_LOGITS = 3.0
_ENOUGH_SCORES = 10
"""With fewer of the teacher's scores for an action, the filter bank counts for less in its grade."""
_UNFAMILIAR_ERROR = 0.3
_ANOTHER_DANCE = 1.25
"""The novelty beyond which there is no score. About one real take in a hundred lies between 1 and this."""
_LIKENESS = (0.2, 0.7)
"""Over this range of `likeness` the highest possible grade rises from 0 to 1. Its lower half is unfamiliar."""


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
    bank_share: float
    """The weight of the ROCKET filter bank in the result, from 0 to 1. The learnt layers have the rest."""

    @property
    def graded(self) -> bool:
        """Whether it learnt from a teacher's scores."""
        return any(self.score_counts)


@dataclass(frozen=True, eq=False)
class Network:
    """A trained HGCN-Attention, with its ridge heads, its novelty detector and its graph of routines."""

    info: ModelInfo
    hgcn: HGCNAttention
    heads: RidgeHeads
    novelty: NoveltyDetector
    routines: RoutineGraph

    def with_bank_share(self, share: float) -> "Network":
        """Return a copy with another weight for the filter bank: 0 uses only the learnt layers, and 1 only the bank."""
        return replace(self, info=replace(self.info, bank_share=share))

    def assess(self, take: Take, after: Sequence[str] = ()) -> Assessment:
        """Name a take's action, score it, and find where the points were lost.

        `after` names the actions danced before this take, which sharpens `next_action`. A take that has lost a limb,
        hardly moves or is of another dance gets no score.
        """
        clip, mirrored, novelty_score = self.preprocess(take)
        action, grade, penalties = self.predict(clip)
        tracked = (segment_confidence(take) > 0).mean(axis=0)[MIRRORED_SEGMENTS if mirrored else slice(None)]
        wanted, still, alike = self._beside_standards(clip, action)
        seen = share_seen(tracked, wanted)
        strange = UNFAMILIAR if novelty_score > _ANOTHER_DANCE or alike < _LIKENESS[0] else ""
        if withheld := UNTRACKED if has_lost_a_limb(tracked, wanted) else STILL if still else strange:
            return Assessment.without_score(self.info.actions[action], len(take), seen, withheld)
        # A head or a foot that was never tracked costs as much as the average segment that was.
        grade **= wanted.sum() / max((wanted & clip.tracked).sum(), 1)
        grade = min(grade, float(np.interp(alike, _LIKENESS, (0, 1))))
        familiar = bool(novelty_score <= 1 and alike >= np.mean(_LIKENESS))
        penalties = interpolate_at(penalties, (np.arange(len(take)) + 0.5) * len(penalties) / len(take) - 0.5)
        attention = (penalties[:, MIRRORED_SEGMENTS] if mirrored else penalties) / penalties.mean()
        low, high = self.info.scale
        error = float(np.interp(grade, (0, 1), self.info.errors))
        if not familiar:
            error = max(2 * error, _UNFAMILIAR_ERROR)
        return Assessment(
            action=self.info.actions[action],
            score=low + (high - low) * grade,
            uncertainty=(high - low) * error,
            familiar=familiar,
            next_action=self.routines.next_action([*after, self.info.actions[action]]),
            scores_over_time=low + (high - low) * grade ** attention.mean(axis=1),
            attention=attention,
            mirrored=mirrored,
            seen=seen,
        )

    def _beside_standards(self, clip: Clip, action: int) -> tuple[np.ndarray, bool, float]:
        """Return the segments that an action is judged by, whether the clip is still, and its `likeness`."""
        if not (reference := self.hgcn.reference):
            return np.array(self.info.tracked), False, 1.0
        standards = reference.directions(action)
        # A segment that a standard never tracked is stored as in `STANDING`.
        wanted = (np.abs(standards - STANDING) > 1e-5).any(axis=(0, 1, 3))
        own = clip.directions.reshape(standards.shape[1], -1, *STANDING.shape).mean(axis=1) * wanted[:, None]
        standards = standards * clip.tracked[:, None]
        return wanted, is_still(own, standards), likeness(own, standards)

    def preprocess(self, take: Take) -> tuple[Clip, bool, float]:
        """Return the take's clip, whether that is its mirror image, and its novelty: above 1 is unfamiliar."""
        clip = make_clip(take, self.info.frames).masked(~np.array(self.info.tracked))
        if not clip.tracked.any():
            refusal = Refusal("it tracks no part of the body that the network knows. Record the whole body.")
            raise refusal.about(take.name)
        mirrored, novelty_score = self.novelty.detect(clip)
        return clip.mirrored() if mirrored else clip, mirrored, novelty_score

    @torch.inference_mode()
    def predict(self, clip: Clip) -> tuple[int, float, np.ndarray]:
        """Return the action's index, the grade from 0 to 1, and the points lost in each of (steps, segments)."""
        batch, evidence = Batch.from_clips([clip]), torch.zeros(len(self.info.actions))
        if bank_share := self.info.bank_share:
            features = self.heads.bank(batch)[0]
            evidence = bank_share * _EVIDENCE_TO_LOGITS * self.heads.action_evidence(batch, features)

        def choose_action(logits: Tensor) -> Tensor:
            return ((1 - bank_share) * logits + evidence).argmax(dim=1)

        logits, maps = self.hgcn(batch, choose_action)
        action, maps = int(choose_action(logits)), (torch.sigmoid(maps[0]) + 1e-6) * batch.tracked[0, :, None]
        penalties = maps[..., GRADE if self.info.graded else FAULT]
        grade = float(grade_from_penalties(penalties))
        penalties = penalties / penalties.sum() * (1 - grade)
        if share := bank_share * min(self.info.score_counts[action] / _ENOUGH_SCORES, 1):
            bank_grade, gains = self.heads.grade(features, action)
            # The bank says how much each segment cost, and the decoder says when.
            timing = nn.functional.normalize(maps[..., FAULT], p=1, dim=0)
            penalties = torch.lerp(penalties, timing * torch.relu(-gains), share)
            grade = float(np.clip(grade + share * (bank_grade - grade), 0, 1))
        return action, grade, penalties.numpy().astype(float) + np.where(clip.tracked, 1e-12, 0)

    def save(self, path: Path) -> None:
        """Write the network to a file of plain arrays."""
        facts = {
            "architecture": self.hgcn.architecture.to_json(),
            **{key: getattr(self.info, name) for key, name in _INFO_FIELDS.items()},
            "routines": self.routines.routines,
            "limit": self.novelty.threshold,
        }
        arrays = {name: value.numpy() for name, value in _weights(self.hgcn, self.heads).state_dict().items()}
        _ARCHIVE.save(path, facts, arrays | {"outlines": self.novelty.descriptors})

    @staticmethod
    def load(path: Path) -> "Network":
        """Read a network that this or an earlier release saved."""
        return _ARCHIVE.load(path, _build_network)


def _weights(hgcn: HGCNAttention, heads: RidgeHeads) -> nn.Module:
    return nn.ModuleDict({"layers": hgcn, "readout": heads})


def _build_network(facts: Facts, arrays: Arrays, version: int) -> Network:
    if version == 1:
        facts |= facts["schooling"]
        facts["architecture"] = version_1_architecture(facts["preset"], facts["design"])
    (low, high), (worst_error, best_error) = facts["scale"], facts["errors"]
    facts |= {"scale": (low, high), "errors": (worst_error, best_error)}
    info = ModelInfo(**{name: facts[key] for key, name in _INFO_FIELDS.items()})
    actions = len(info.actions)
    if info.frames not in CLIP_FRAMES or not 0 < actions == len(info.score_counts) <= MAX_ACTIONS:
        raise ValueError("No network has these sizes.")
    numbers = [*info.scale, *info.errors, info.bank_share, facts["limit"], *info.score_counts]
    if not all(np.isfinite(array).all() for array in (numbers, *arrays.values())):
        raise ValueError("A number is missing.")
    novelty = NoveltyDetector(arrays.pop("outlines"), facts["limit"])
    # This raises ValueError if the descriptors have the wrong shape.
    novelty.detect(Clip.standing(info.frames).masked(~np.array(info.tracked)))
    hgcn = HGCNAttention(Architecture.from_json(facts["architecture"]), actions, info.frames).eval()
    heads = RidgeHeads(info.frames, actions, info.graded)
    try:
        _weights(hgcn, heads).load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
    except RuntimeError as error:
        raise ValueError("The weights do not fit the layers.") from error
    return Network(info, hgcn, heads, novelty, RoutineGraph(facts["routines"]))
