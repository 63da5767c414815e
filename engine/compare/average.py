"""The time-aligned average of several takes: the heart of a standard, and a dancer's average skeleton."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..motion.kinematics import ANKLES, animate, leg_length, rest_pose
from ..motion.series import interpolate_at, interpolate_gaps, length, moving_mean, rotate_z, unit
from ..motion.skeleton import bone_vectors, join_bones
from ..motion.take import Take
from ..motion.visibility import GUESSED, LIMB_ENDS, LIMB_MIDDLES, trusted_confidence
from ..progress import Progress, silent, with_progress
from ..video.lifting.flat import with_depth
from .aligning.alignment import Alignment, align
from .aligning.costs import cost_matrix
from .poses import RATE, Poses, interpolate_confidence, poses_of

_MOST_CANDIDATES = 12
_BARELY = GUESSED / 10
_FADE = RATE // 3


class AlignedTake(NamedTuple):
    """A take aligned to a reference, and mirrored if it was danced with the other side."""

    take: Take
    poses: Poses
    alignment: Alignment


def average_take(takes: Sequence[Take], name: str, lead: int | None = None, progress: Progress = silent) -> Take:
    """Average some takes, in the timing of `takes[lead]`, which by default is the most typical of them."""
    takes = [with_depth(take) for take in takes]
    for take in takes:
        take.require_analysable()
    if len(takes) == 1 and abs(takes[0].fps - RATE) < 1e-6:
        return replace(takes[0], name=name, notes=(), layout="one take", hand_states=None)
    lead = most_typical(takes) if lead is None else lead
    reference = poses_of(takes[lead])
    members = [align_take(take, reference) for take in with_progress(takes, progress, "Aligning take")]
    return average_aligned(members, lead, name)


def align_take(take: Take, reference: Poses, keeps_time: bool = True) -> AlignedTake:
    """Align a take, and put it on the reference's side."""
    poses = poses_of(take)
    alignment = align(poses, reference, keeps_time=keeps_time)
    if alignment.mirrored:
        take, poses = take.mirrored(), poses.mirrored()
    return AlignedTake(take, poses, alignment)


def most_typical(takes: Sequence[Take]) -> int:
    """Return the index of the take that is nearest the others in shape and in length: their medoid."""
    if len(takes) < 3:
        return 0
    poses = [poses_of(take) for take in takes]
    lengths = np.log([len(each) for each in poses])
    length_error = np.abs(lengths - np.median(lengths))
    samples = [each.at(np.linspace(0, len(each) - 1, 60)) for each in poses]

    def dissimilarity(index: int) -> float:
        costs = (cost_matrix(other, samples[index]) for other in samples)
        return float(
            sum(cost.min(axis=0).mean() + cost.min(axis=1).mean() for cost in costs) * (1 + length_error[index])
        )

    return int(min(np.argsort(length_error)[:_MOST_CANDIDATES], key=dissimilarity))


def average_aligned(members: Sequence[AlignedTake], lead: int, name: str) -> Take:
    """Average takes that are already aligned to `members[lead]`. A joint that a tracker guessed has no say."""
    count = len(members[lead].poses)
    steps, weights, says, builds, headings, paths = [], [], [], [], [], []
    for index, (take, poses, alignment) in enumerate(members):
        animation = animate(take)
        frames = np.arange(count, dtype=float) if index == lead else alignment.take_frames(count)
        danced, frames = ~np.isnan(frames), interpolate_gaps(frames)
        own_frames, heading = frames * take.fps / RATE, interpolate_at(poses.heading, frames)
        positions = interpolate_at(animation.positions(), own_frames)
        steps.append(unit(rotate_z(bone_vectors(positions), -heading[:, None])))
        placed = interpolate_confidence(take.confidence, own_frames) > 0
        trusted = interpolate_confidence(trusted_confidence(take), own_frames)
        weights.append(np.maximum(trusted, placed * _BARELY) * danced[:, None])
        # Its say fades out before a gap, or the average would leap there like a tracker that has lost the limb.
        says.append(weights[-1] * np.maximum(2 * moving_mean(weights[-1] > _BARELY, _FADE) - 1, _BARELY))
        # A tracker that never finds a wrist has probably misplaced its elbow too.
        says[-1][:, LIMB_MIDDLES] *= np.maximum((trusted[:, LIMB_ENDS] > 0).mean(axis=0), GUESSED / 2)
        builds.append(bone_vectors(animation.rest))
        headings.append(np.where(danced, heading, np.nan))
        paths.append(np.c_[positions[:, 0, :2], positions[:, ANKLES, 2].min(axis=1)] / leg_length(animation.rest))

    # The lead decides where nobody is tracked, so that the joints beyond a gap still have a place.
    bone_weights = np.array(says)[..., 1:, None] + 1e-6 * (np.arange(len(members)) == lead)[:, None, None, None]
    build = np.mean(builds, axis=0)
    directions = rotate_z(unit((np.array(steps) * bone_weights).sum(axis=0)), _mean_heading(headings, lead)[:, None])
    positions = join_bones(np.zeros(3), directions * length(build)[:, None])
    # The lead's own path keeps its planted feet; an average of paths would slide.
    path = paths[lead] * leg_length(rest_pose(build))
    positions += np.c_[path[:, :2], path[:, 2] - positions[:, ANKLES, 2].min(axis=1)][:, None]
    confidence = np.max(weights, axis=0)
    positions[confidence == 0] = np.nan
    one_camera = members[lead].take.one_camera
    return Take(
        name,
        np.arange(count) / RATE,
        positions,
        confidence,
        f"average of {len(members)}",
        viewpoint=members[lead].take.viewpoint if one_camera else None,
        hip_centred=members[lead].take.hip_centred,
        footage=members[lead].take.footage,
        one_camera=one_camera,
        flat=members[lead].take.flat,
    )


def _mean_heading(headings: list[np.ndarray], lead: int) -> np.ndarray:
    turns = np.exp(1j * (np.array(headings) - headings[lead]))
    turns /= np.exp(1j * np.angle(np.nansum(turns, axis=1, keepdims=True)))
    return headings[lead] + np.angle(np.nansum(turns, axis=0))
