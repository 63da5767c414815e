"""A fine-tuned network: naming a take's action, and scoring it against that action's standard."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from ...compare.learning import danced_span
from ...compare.settings import PASS_MARK
from ...compare.template import Template
from ...motion.segments import PART_OF_SEGMENT
from ...motion.skeleton import MIRRORED_PARTS, PARTS
from ...motion.take import Take
from ...storage import Arrays, Facts
from ...video.lifting.flat import with_depth
from ..abstaining import OTHER_MOVEMENT, STILL, UNFAMILIAR, hardly_moves
from ..assessment import Assessment
from ..clip_checks import check_clip
from ..data.novelty import NoveltyDetector
from ..nn.paired import PairedHGCN
from ..nn.weights import load_weights, weights_of
from ..pairing import Pairing, pair_with
from ..ready import ReadyNetwork
from ..repairs import repaired_takes
from ..scorer import ModelInfo, Scorer
from .action_head import ActionHead
from .grade_head import GradeHead
from .open_set import OpenSetHead
from .qualities import qualities_of

_FAR_FROM_THAT, _PLAINLY_THAT = 0.5, 0.65
"""The ready-trained grades under which a take may well not be of a standard's movement, and over which it surely is."""
_LEAST_MEMBER, _SURE_MEMBER = 0.5, 0.6
"""The membership of its action under which a take gets no grade, and under which it is not familiar."""
_CLEAR_LEAD = 1.5
"""A part that is beyond tolerance in `compare`, and this many times as far out as any other, is a clear fault."""
_CLOSE_CALL = 0.05
"""Parts whose estimated gain is within this share of the scale of the best are really repaired, and scored again."""
_FAINT = 1e-3
"""Where the grades find nothing to mend, attention falls back on this share of the ready-trained network's."""


@dataclass(frozen=True, eq=False)
class TunedScorer(Scorer):
    """The ready-trained layers, with a standard for each action and the heads that were fitted to a class."""

    ready: ReadyNetwork
    """Its own copy, which may have been trained further. A later release's weights change none of its answers."""
    standards: Sequence[Template]
    action_head: ActionHead
    grade_head: GradeHead | None
    open_set: OpenSetHead | None
    """Only a network with grades has these two."""

    def rank_actions(self, features: Tensor) -> list[int]:
        """Return the actions' indices, with the likeliest for a clip's `ActionHead.features_of` first."""
        return self.action_head(features).argsort(descending=True).tolist()

    def _paired(self, take: Take, features: Tensor) -> tuple[int, Pairing]:
        """Name the action, and pair the take with its standard."""
        first, *others = self.rank_actions(features)
        pairing = pair_with(take, self.standards[first])
        # One take teaches the head little, so that a large fault can mislead it. Alignment then shows the action.
        is_sketchy = others and min(self.standards[each].take_count for each in (first, others[0])) == 1
        if is_sketchy and pairing.withheld == OTHER_MOVEMENT:
            second = pair_with(take, self.standards[others[0]])
            if not second.withheld and np.exp(-self.ready.losses_by_frame(second).sum()) > _PLAINLY_THAT:
                return others[0], second
        return first, pairing

    def scoring_weights(self) -> list[Tensor]:
        return [*self.ready.layers.parameters(), *([self.grade_head.weights] if self.grade_head else [])]

    def assess(self, take: Take) -> Assessment:
        clip, _, novelty = self.preprocess(without_waiting(take))
        action, pairing = self._paired(take, features := self.action_head.features_of(clip))
        name = self.info.actions[action]
        head = self.grade_head if self.info.score_counts[action] else None
        membership = self.open_set(features, action) if head and self.open_set else 0
        # A teacher has graded takes like this one, and the head reads the joints as they were tracked.
        is_gradable = pairing.is_whole and pairing.withheld != STILL and membership >= _SURE_MEMBER
        if pairing.withheld and not is_gradable:
            return pairing.without_score(name, pairing.withheld)
        # Comparison can take a held pose for a poor attempt, and a grade says nothing of one.
        if hardly_moves(pairing.poses.directions, pairing.standard.poses.directions):
            return pairing.without_score(name, STILL)
        if not head:
            return self.ready.assess_paired(pairing, name, self.info.scale)
        losses = self.ready.losses_by_frame(pairing)
        ready_grade = np.exp(-losses.sum())
        if ready_grade >= PASS_MARK / 100:
            # A take that passes against the standard is of its movement, however odd the dancer's manner.
            membership = max(membership, _SURE_MEMBER)
        # Alignment forgives a long stop, and can find a repetition in a kindred gesture.
        check = check_clip(clip, head.reference.directions(action), novelty)
        is_brief = clip.seconds < head.shortest[action] / 2 and ready_grade < _FAR_FROM_THAT
        # A regression would give a movement that it has never seen a middling grade.
        if reason := check.withheld or (UNFAMILIAR if is_brief or membership < _LEAST_MEMBER else ""):
            return pairing.without_score(name, reason)
        grade, losses = self._graded(head, pairing, losses, action)
        familiar = check.familiar and membership >= _SURE_MEMBER and not pairing.withheld
        error = self._uncertainty(float(np.interp(grade, (0, 1), self.info.errors)), familiar)
        return pairing.assessment(name, grade, losses, self.info.scale, error, familiar)

    def _graded(self, head: GradeHead, pairing: Pairing, losses: np.ndarray, action: int) -> tuple[float, np.ndarray]:
        """Turn the ready-trained network's (frames, segments) losses into the teacher's grade and losses."""
        grade, gains = self._grade_and_gains(head, pairing, losses, action)
        # The head only estimates what a repair gains, since alignment and the other parts change with it.
        close = np.flatnonzero(gains > max(gains.max() - _CLOSE_CALL, 0))
        second, worst = np.sort(deviations := pairing.judgement.shape.peaks)[-2:]
        if worst > max(_CLEAR_LEAD * second, 1):
            # The teacher hears one story: a clear fault comes first, however little the grades hold against it.
            part = deviations.argmax()
            gains[part] = max(gains[part], _CLEAR_LEAD * max(np.delete(gains, part).max(), _CLOSE_CALL))
        elif len(close) > 1:
            repaired = repaired_takes(pairing.take, self.standards[action].take)
            for part in close:
                if not (after := pair_with(repaired[PARTS[part]], self.standards[action])).withheld:
                    grade_after = self._grade_and_gains(head, after, self.ready.losses_by_frame(after), action)[0]
                    gains[part] = grade_after - grade
        # The head says how much each part cost, and the ready-trained layers say where in it, and when.
        by_part = np.bincount(PART_OF_SEGMENT, losses.sum(axis=0))
        return grade, losses * (np.maximum(gains, 0) / (by_part + 1e-30) + _FAINT)[PART_OF_SEGMENT]

    @torch.inference_mode()
    def _grade_and_gains(
        self, head: GradeHead, pairing: Pairing, losses: np.ndarray, action: int
    ) -> tuple[float, np.ndarray]:
        """Return the grade, and the head's estimate of what repairing each of the take's own parts gains."""
        grade, gains = head(*qualities_of(pairing, losses, self.ready.layers, self.info.frames), action)
        return grade, gains[MIRRORED_PARTS] if pairing.mirrored else gains

    def contents(self) -> tuple[Facts, Arrays]:
        arrays = {f"standard.{at}": np.frombuffer(each.pack(), np.uint8) for at, each in enumerate(self.standards)}
        weights = weights_of(_modules(self.ready.layers, self.action_head, self.grade_head, self.open_set))
        return {"ready_errors": self.ready.errors}, arrays | weights

    @staticmethod
    def from_contents(info: ModelInfo, novelty: NoveltyDetector, facts: Facts, arrays: Arrays) -> "TunedScorer":
        """Build what a file holds. Raises ValueError if that does not fit together."""
        actions, (worst_error, best_error) = len(info.actions), map(float, facts["ready_errors"])
        standards = [Template.unpack(arrays.pop(f"standard.{at}").tobytes()) for at in range(actions)]
        ready, action_head = ReadyNetwork(PairedHGCN().eval(), (worst_error, best_error)), ActionHead(actions)
        heads = (GradeHead(info.frames, actions), OpenSetHead(actions)) if info.graded else (None, None)
        load_weights(_modules(ready.layers, action_head, *heads), arrays)
        return TunedScorer(info, novelty, ready, standards, action_head, *heads)


def without_waiting(take: Take) -> Take:
    """Return what an action is named from: the take from its first movement to its last, with depth if it is flat."""
    take = with_depth(take)
    take.require_analysable()
    return take.trimmed(*danced_span(take))


def _modules(*modules: nn.Module | None) -> nn.Module:
    names = "layers", "actions", "grades", "open_set"
    return nn.ModuleDict({name: each for name, each in zip(names, modules, strict=True) if each})
