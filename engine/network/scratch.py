"""A network that was trained from scratch, on clips of a fixed length: the paper's, and every earlier release's."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn

from ..motion.segments import MIRRORED_SEGMENTS, segment_confidence
from ..motion.series import interpolate_at
from ..motion.take import Take
from ..storage import Arrays, Facts
from .abstaining import UNTRACKED, WELL_TRACKED, has_lost_a_limb, share_seen, surcharge_for
from .assessment import Assessment
from .clip_checks import check_clip
from .data.clips import Clip
from .data.novelty import NoveltyDetector
from .nn.architecture import Architecture
from .nn.hgcn import FAULT, GRADE, Batch, HGCNAttention, grade_from_penalties
from .nn.weights import load_weights, weights_of
from .rocket.ridge_heads import RidgeHeads
from .scorer import ModelInfo, Scorer

_EVIDENCE_TO_LOGITS = 3.0
_ENOUGH_SCORES = 10
"""With fewer of the teacher's scores for an action, the filter bank counts for less in its grade."""


@dataclass(frozen=True, eq=False)
class ScratchScorer(Scorer):
    """HGCN-Attention or one of its baselines, with its ridge heads."""

    hgcn: HGCNAttention
    heads: RidgeHeads

    def with_bank_share(self, share: float) -> "ScratchScorer":
        """Return a copy with another weight for the filter bank: 0 uses only the learnt layers, and 1 only the bank."""
        return replace(self, info=replace(self.info, bank_share=share))

    def scoring_weights(self) -> list[Tensor]:
        return [*self.hgcn.parameters(), self.heads.grade_weights]

    def assess(self, take: Take) -> Assessment:
        clip, mirrored, novelty_score = self.preprocess(take)
        action, grade, penalties = self.predict(clip)
        tracked = (segment_confidence(take) > 0).mean(axis=0)[MIRRORED_SEGMENTS if mirrored else slice(None)]
        reference = self.hgcn.reference
        check = check_clip(clip, reference.directions(action) if reference else None, novelty_score)
        wanted = np.array(self.info.tracked) if check.wanted is None else check.wanted
        seen = share_seen(tracked, wanted)
        if withheld := UNTRACKED if has_lost_a_limb(tracked, wanted) else check.withheld:
            return Assessment.without_score(self.info.actions[action], len(take), seen, withheld)
        # Brief gaps are free, so that a stored network keeps its answers.
        surcharge = surcharge_for(np.where(tracked < WELL_TRACKED, tracked, 1), wanted)
        grade, familiar = min(grade, check.highest), check.familiar
        penalties = interpolate_at(penalties, (np.arange(len(take)) + 0.5) * len(penalties) / len(take) - 0.5)
        uncertainty = self._uncertainty(float(np.interp(grade, (0, 1), self.info.errors)), familiar)
        name, penalties = self.info.actions[action], penalties[:, MIRRORED_SEGMENTS] if mirrored else penalties
        return Assessment.from_losses(
            name, grade, penalties, self.info.scale, uncertainty, familiar, mirrored, seen, surcharge
        )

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

    def contents(self) -> tuple[Facts, Arrays]:
        return {"architecture": self.hgcn.architecture.to_json()}, weights_of(_modules(self.hgcn, self.heads))

    @staticmethod
    def from_contents(info: ModelInfo, novelty: NoveltyDetector, facts: Facts, arrays: Arrays) -> "ScratchScorer":
        """Build what a file holds. Raises ValueError if that does not fit together."""
        hgcn = HGCNAttention(Architecture.from_json(facts["architecture"]), len(info.actions), info.frames).eval()
        heads = RidgeHeads(info.frames, len(info.actions), info.graded)
        load_weights(_modules(hgcn, heads), arrays)
        return ScratchScorer(info, novelty, hgcn, heads)


def _modules(hgcn: HGCNAttention, heads: RidgeHeads) -> nn.Module:
    return nn.ModuleDict({"layers": hgcn, "readout": heads})
