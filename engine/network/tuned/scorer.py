"""A fine-tuned network: naming a take's action, and scoring it against that action's standard."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from ...compare.learning import danced_span
from ...compare.poses import SEGMENT_WEIGHTS
from ...compare.template import Template
from ...motion.segments import PART_OF_SEGMENT, segment_confidence
from ...motion.skeleton import MIRRORED_PARTS, PARTS
from ...motion.take import Take
from ...storage import Arrays, Facts
from ...video.lifting.flat import with_depth
from ..abstaining import OTHER_MOVEMENT, STILL, UNFAMILIAR, hardly_moves
from ..assessment import Assessment
from ..clip_checks import check_clip
from ..data.clips import Clip
from ..data.novelty import NoveltyDetector
from ..nn.paired import PairedHGCN
from ..nn.weights import load_weights, weights_of
from ..pairing import WELL_TRACKED, Pairing, pair_with
from ..ready import ReadyNetwork
from ..repairs import repaired_takes
from ..scorer import ModelInfo, Scorer
from .action_head import ActionHead
from .grade_head import GradeHead
from .qualities import qualities_of

_PLAINLY_THAT, _FAR_FROM_THAT = -np.log([0.65, 0.5])
"""The ready-trained loss under which a take is surely of a standard's movement, and over which it may well not be."""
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

    @torch.inference_mode()
    def rank_actions(self, clip: Clip) -> list[int]:
        """Return the actions' indices, with the likeliest for a clip first."""
        return self.action_head(clip).argsort(descending=True).tolist()

    def _paired(self, take: Take, clip: Clip) -> tuple[int, Pairing]:
        """Name the action, and pair the take with its standard."""
        first, *others = self.rank_actions(clip)
        pairing = pair_with(take, self.standards[first])
        # One take teaches the head little, so that a large fault can mislead it. Alignment then shows the action.
        is_sketchy = others and min(self.standards[each].take_count for each in (first, others[0])) == 1
        if is_sketchy and pairing.withheld == OTHER_MOVEMENT:
            second = pair_with(take, self.standards[others[0]])
            if not second.withheld and self.ready.losses_by_frame(second).sum() < _PLAINLY_THAT:
                return others[0], second
        return first, pairing

    def scoring_weights(self) -> list[Tensor]:
        return [*self.ready.layers.parameters(), *([self.grade_head.weights] if self.grade_head else [])]

    def assess(self, take: Take) -> Assessment:
        clip, _, novelty = self.preprocess(without_waiting(take))
        action, pairing = self._paired(take, clip)
        name = self.info.actions[action]
        head = self.grade_head if self.info.score_counts[action] else None
        # A teacher has graded such takes, and the head reads the joints as they were tracked.
        reason = pairing.withheld if head else pairing.withheld_without_grades
        if reason and not (head and pairing.is_only_doubted and novelty <= 1):
            return Assessment.without_score(name, len(take), pairing.seen, reason)
        # Comparison can take a held pose for a poor attempt, and a grade says nothing of one.
        if hardly_moves(pairing.poses.directions, pairing.standard.poses.directions):
            return Assessment.without_score(name, len(take), pairing.seen, STILL)
        losses = self.ready.losses_by_frame(pairing)
        grade, errors, familiar = float(np.exp(-losses.sum())), self.ready.errors, True
        if head:
            # Alignment forgives a long stop, and can find a repetition in a kindred gesture.
            check = check_clip(clip, head.reference.directions(action), novelty)
            is_strange = clip.seconds < head.shortest[action] / 2 and losses.sum() > _FAR_FROM_THAT
            if reason := check.withheld or (UNFAMILIAR if is_strange else ""):
                return Assessment.without_score(name, len(take), pairing.seen, reason)
            (grade, losses), errors = self._graded(head, pairing, losses, action), self.info.errors
            familiar = check.familiar and not pairing.withheld
        uncertainty = self._uncertainty(float(np.interp(grade, (0, 1), errors)), familiar)
        return Assessment.from_losses(
            name, grade, losses, self.info.scale, uncertainty, familiar, pairing.mirrored, pairing.seen
        )

    def _graded(self, head: GradeHead, pairing: Pairing, losses: np.ndarray, action: int) -> tuple[float, np.ndarray]:
        """Turn the ready-trained network's (frames, segments) losses into the teacher's grade and losses."""
        grade, gains = self._grade_and_gains(head, pairing, losses, action)
        # The head only estimates what a repair gains, since alignment and the other parts change with it.
        close = np.flatnonzero(gains > max(gains.max() - _CLOSE_CALL, 0))
        second, worst = np.sort(pairing.deviations)[-2:]
        if worst > max(_CLEAR_LEAD * second, 1):
            # The teacher hears one story: a clear fault comes first, however little the grades hold against it.
            part = pairing.deviations.argmax()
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
        # Beyond brief gaps, what was not tracked costs as much as the average of what was.
        judged = (pairing.wanted > 0) * SEGMENT_WEIGHTS
        tracked = np.minimum((segment_confidence(pairing.take) > 0).mean(axis=0) / WELL_TRACKED, 1)
        return grade ** (judged.sum() / max(judged @ tracked, 1)), gains[MIRRORED_PARTS] if pairing.mirrored else gains

    def contents(self) -> tuple[Facts, Arrays]:
        arrays = {f"standard.{at}": np.frombuffer(each.pack(), np.uint8) for at, each in enumerate(self.standards)}
        weights = weights_of(_modules(self.ready.layers, self.action_head, self.grade_head))
        return {"ready_errors": self.ready.errors}, arrays | weights

    @staticmethod
    def from_contents(info: ModelInfo, novelty: NoveltyDetector, facts: Facts, arrays: Arrays) -> "TunedScorer":
        """Build what a file holds. Raises ValueError if that does not fit together."""
        actions, (worst_error, best_error) = len(info.actions), map(float, facts["ready_errors"])
        standards = [Template.unpack(arrays.pop(f"standard.{at}").tobytes()) for at in range(actions)]
        ready, action_head = ReadyNetwork(PairedHGCN().eval(), (worst_error, best_error)), ActionHead(actions)
        grade_head = GradeHead(info.frames, actions) if info.graded else None
        load_weights(_modules(ready.layers, action_head, grade_head), arrays)
        return TunedScorer(info, novelty, ready, standards, action_head, grade_head)


def without_waiting(take: Take) -> Take:
    """Return what an action is named from: the take from its first movement to its last, with depth if it is flat."""
    take = with_depth(take)
    take.require_analysable()
    return take.trimmed(*danced_span(take))


def _modules(layers: PairedHGCN, action_head: ActionHead, grade_head: GradeHead | None) -> nn.Module:
    return nn.ModuleDict({"layers": layers, "actions": action_head} | ({"grades": grade_head} if grade_head else {}))
