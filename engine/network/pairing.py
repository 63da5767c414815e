"""A take aligned with a standard, ready for the ready-trained layers; or the reason why it cannot be scored."""

from dataclasses import dataclass

import numpy as np

from ..compare.aligning.alignment import Alignment
from ..compare.comparison import align_and_judge, compare, is_same_movement
from ..compare.poses import RATE, Poses, poses_of
from ..compare.template import Template
from ..compare.upright import lies_down, oriented_for
from ..motion.damage import damage_notes
from ..motion.segments import segment_confidence
from ..motion.series import interpolate_at
from ..motion.take import Take
from ..motion.visibility import GUESSED
from ..video.lifting.flat import with_depth
from .abstaining import OTHER_MOVEMENT, STILL, UNTRACKED, has_lost_a_limb, is_still, share_seen
from .data.pairs import Pair, pair_up

WELL_TRACKED = 0.9
"""A segment that is tracked for this share of a take has only brief gaps."""


@dataclass(frozen=True, eq=False)
class Pairing:
    """A take beside a standard."""

    take: Take
    poses: Poses
    standard: Template
    """Its mirror image, if the take is `mirrored`."""
    mirrored: bool
    alignment: Alignment
    left_out: np.ndarray
    """(frames of the standard,): true where it was not danced."""
    pair: Pair
    wanted: np.ndarray
    """(segments,): the share of the dance for which each is judged."""
    seen: float
    withheld: str
    """Why any score would be a guess, as one of `abstaining.REASONS`; or empty."""
    deviations: np.ndarray
    """(parts,): each one's worst deviation in `compare`, in tolerances."""
    is_only_doubted: bool
    """It is `withheld` only because the tracker's joints are not believed. They are there, and dance this movement."""
    is_doubted_whole: bool
    """Long gaps made the rest of some limb be doubted. Only a network with grades still reads that limb."""

    @property
    def withheld_without_grades(self) -> str:
        """Why a score from the differences alone would be a guess, or empty."""
        return self.withheld or (UNTRACKED if self.is_doubted_whole else "")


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
    lost = has_lost_a_limb(np.where(present < WELL_TRACKED, believed, 1), wanted)
    # What a damaged file lacks was not left out by the dancer.
    lacks_some = bool(damage_notes(take.notes) and judgement.left_out.any()) or has_lost_a_limb(tracked, wanted)
    withheld, is_same = "", is_same_movement(judgement)
    if lacks_some or not judgement.can_be_scored():
        withheld = UNTRACKED
    elif not is_same:
        withheld = STILL if is_still(poses.directions[::4], standard.poses.directions[None, ::4]) else OTHER_MOVEMENT
    doubted = bool(withheld) and is_same and not lacks_some
    left_out, deviations = judgement.left_out, judgement.shape.peaks
    return Pairing(
        take, poses, standard, mirrored, alignment, left_out, pair, wanted, seen, withheld, deviations, doubted, lost
    )
