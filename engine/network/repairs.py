"""Repairing a take: one part is given the standard's aligned motion, and the rest is left as it was danced."""

from dataclasses import replace

import numpy as np

from ..compare.aligning.alignment import align
from ..compare.poses import RATE, poses_of
from ..motion.segments import heading, segment_directions
from ..motion.series import interpolate_at, interpolate_gaps, length, rotate_z, unit
from ..motion.skeleton import BONES, PARTS, bone_vectors, join_bones
from ..motion.take import Take


def repaired_takes(take: Take, standard: Take) -> dict[str, Take]:
    """Return the take once for each part, with that part moving as the standard's does at the aligned moments."""
    poses = poses_of(take)
    alignment = align(poses, poses_of(standard))
    standard = standard.mirrored() if alignment.mirrored else standard
    moments = interpolate_at(interpolate_gaps(alignment.moments), take.times * RATE) * standard.fps / RATE
    matched = interpolate_at(standard.positions, moments)
    turns = heading(segment_directions(take.positions)) - heading(segment_directions(matched))
    wanted = rotate_z(bone_vectors(matched), turns[:, None])
    return {part: with_part_moved(take, part, wanted) for part in PARTS}


def with_part_moved(take: Take, part: str, directions: np.ndarray) -> Take:
    """Return the take with one part's bones pointing along some of (frames, bones, 3), where those are known."""
    own = np.nan_to_num(bone_vectors(take.positions))
    wanted = unit(directions) * length(own)[..., None]
    moved = np.array([bone.part == part for bone in BONES])[:, None] & np.isfinite(wanted)
    # Only the change is added, so that an untracked joint does not displace those beyond it.
    return replace(take, positions=take.positions + join_bones(np.zeros(3), np.where(moved, wanted - own, 0)))
