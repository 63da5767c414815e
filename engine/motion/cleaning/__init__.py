"""Repairs a sensor's errors, levels and places takes, and says whether a take is worth keeping."""

from dataclasses import replace

from ..take import Take
from . import repairs
from .placement import level_and_place
from .quality import Verdict, verdict
from .sides import unswap_sides

__all__ = ["Verdict", "clean_take", "level_and_place", "verdict"]


def clean_take(take: Take) -> Take:
    """Repair an evenly timed take in metres. Bones in a flat take shorten as they turn, so they are left alone."""
    take = repairs.drop_frozen(repairs.drop_rest_pose(take))
    if not take.flat:
        take = repairs.drop_folded_legs(repairs.drop_impossible(unswap_sides(take)))
    take = repairs.smooth_jitter(repairs.fill_gaps(repairs.remove_spikes(take)))
    return replace(take if take.flat else repairs.fix_bone_lengths(take), cleaned=True)
