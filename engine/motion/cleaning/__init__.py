"""Turns what a sensor saw into what the dancer did."""

from ..take import Take
from .quality import Verdict, verdict
from .repairs import (
    calm_jitter,
    drop_folded_legs,
    drop_impossible,
    drop_rest_pose,
    fill_gaps,
    fix_bone_lengths,
    remove_spikes,
)
from .sides import unswap_sides
from .stage import staged

__all__ = ["Verdict", "cleaned", "staged", "verdict"]


def cleaned(take: Take) -> Take:
    """Repair an evenly timed take in metres. Bones in a flat take shorten as they turn, so they are left alone."""
    take = drop_rest_pose(take)
    if not take.flat:
        take = drop_folded_legs(drop_impossible(unswap_sides(take)))
    take = calm_jitter(fill_gaps(remove_spikes(take)))
    return take if take.flat else fix_bone_lengths(take)
