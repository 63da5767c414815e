"""A take aligned with a standard, ready for the ready-trained layers; or the reason why it cannot be scored."""

from dataclasses import dataclass

import numpy as np

from ..compare.aligning.alignment import Alignment
from ..compare.comparison import align_and_judge, compare, is_same_movement
from ..compare.judge.judgement import Judgement
from ..compare.poses import RATE, Poses, poses_of
from ..compare.template import Template
from ..compare.upright import lies_down, oriented_for
from ..motion.damage import damage_notes
from ..motion.segments import segment_confidence
from ..motion.series import interpolate_at
from ..motion.take import Take
from ..motion.visibility import GUESSED
from ..video.lifting.flat import with_depth
from .abstaining import (
    OTHER_MOVEMENT,
    STILL,
    UNTRACKED,
    WELL_TRACKED,
    hardly_moves,
    has_lost_a_limb,
    is_still,
    likeness,
    share_seen,
    surcharge_for,
)
from .assessment import Assessment
from .data.pairs import Pair, pair_up

_MUCH_LOST = 1.2
"""Beyond this surcharge, a take that looks still or strange is put down to the tracker."""
_TOO_MUCH_LOST = 2.0
"""Beyond this one, even a take that is right wherever seen is unsure by a quarter of the scale."""


@dataclass(frozen=True, eq=False)
class Pairing:
    """A take beside a standard."""

    take: Take
    poses: Poses
    standard: Template
    """Its mirror image, if the take is `mirrored`."""
    mirrored: bool
    alignment: Alignment
    judgement: Judgement
    """What `compare` makes of it."""
    pair: Pair
    wanted: np.ndarray
    """(segments,): the share of the dance for which each is judged."""
    seen: float
    withheld: str
    """Why any score would be a guess, as one of `abstaining.REASONS`; or empty."""
    surcharge: float
    """The factor on its losses for what the tracker lost."""
    is_whole: bool
    """Enough of it is there to grade, whether or not the tracker's joints are believed."""

    def likeness(self) -> float:
        """Return how far the segments that are judged move together as the standard's do, from 0 to 1."""
        judged, danced = self.pair.seen.any(axis=0)[:, None], self.alignment.frame_weights() > 0
        return likeness(self.poses.directions[danced] * judged, self.standard.poses.directions[None] * judged)

    def assessment(
        self, name: str, grade: float, losses: np.ndarray, scale: tuple[float, float], error: float, familiar: bool
    ) -> Assessment:
        """Return the result, given a grade from 0 to 1 for what was seen, and its typical `error` on the scale."""
        return Assessment.from_losses(
            name, grade, losses, scale, error, familiar, self.mirrored, self.seen, self.surcharge
        )

    def without_score(self, name: str, reason: str) -> Assessment:
        """Return the result for a take whose score would be a guess."""
        reason = UNTRACKED if self.surcharge > _MUCH_LOST else reason
        return Assessment.without_score(name, len(self.take), self.seen, reason)


def pair_with(take: Take, template: Template) -> Pairing:
    """Align a take as `compare` does, and check that it has its limbs, moves, and is this movement."""
    take = with_depth(take)
    take.require_analysable()
    if lies_down(take):
        take = oriented_for(take, compare(take, template))
    poses = poses_of(take)
    alignment, judgement = align_and_judge(poses, template)
    mirrored = alignment.mirrored and template.sides == "either"
    standard = template.mirror_image if mirrored else template
    pair = pair_up(poses, standard, alignment)
    wanted = np.average(pair.wanted, axis=0, weights=pair.weights)
    believed = np.average(pair.seen, axis=0, weights=pair.weights)
    seen = share_seen(believed, wanted)

    danced = interpolate_at(alignment.frame_weights(), take.times * RATE)
    present, tracked = (np.average(segment_confidence(take) > c, axis=0, weights=danced + 1e-9) for c in (0, GUESSED))
    # What a damaged file lacks was not left out by the dancer.
    is_whole = not (has_lost_a_limb(tracked, wanted) or (damage_notes(take.notes) and judgement.left_out.any()))
    # Half of a dance can hide any fault, and long gaps can put the rest of a limb in doubt.
    around_gaps = np.where(present < WELL_TRACKED, believed, 1)
    is_doubted = has_lost_a_limb(tracked, wanted, 0.5) or has_lost_a_limb(around_gaps, wanted)
    surcharge, withheld = surcharge_for(tracked, wanted), ""
    if not is_whole or is_doubted or surcharge > _TOO_MUCH_LOST or not judgement.can_be_scored():
        withheld = UNTRACKED
    elif not is_same_movement(judgement):
        own, usual = poses.directions[::4], standard.poses.directions[::4]
        # A squat shows nothing of an arm raise, but what moves further than the standard is not stillness.
        withheld = STILL if is_still(own, usual[None]) and hardly_moves(own, usual, share=1) else OTHER_MOVEMENT
    return Pairing(
        take, poses, standard, mirrored, alignment, judgement, pair, wanted, seen, withheld, surcharge, is_whole
    )
