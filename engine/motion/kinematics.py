"""From joint positions to what an armature needs: a T-pose, root motion and a rotation for each bone."""

from dataclasses import dataclass, replace

import numpy as np

from . import quaternions as q
from .segments import SEGMENT, segment_directions
from .series import cross, dot, interpolate_at, interpolate_gaps, length, moving_mean, rotate_z, unit
from .skeleton import (
    ANKLE_HEIGHT,
    BONE,
    BONE_HEADS,
    BONES,
    JOINT,
    REST_DIRECTIONS,
    REST_LENGTHS,
    REST_VECTORS,
    bone_vectors,
    join_bones,
)
from .take import Take

PARENT_BONES = np.array([-1, *np.maximum(BONE_HEADS[1:] - 1, 0)])
"""`hips` is the root, and carries the other bones that start at the pelvis."""

ANKLES = [JOINT["left_ankle"], JOINT["right_ankle"]]
_X, _Y, _Z = np.eye(3)
_ON_HIPS = [BONE[name] for name in ("hips", "pelvis.L", "pelvis.R")]
_ON_SHOULDERS = [BONE[name] for name in ("spine", "shoulder.L", "shoulder.R", "neck", "head")]
_LEGS = [BONE[name] for name in ("thigh.L", "shin.L", "thigh.R", "shin.R")]
_TRUNK = _ON_HIPS + _ON_SHOULDERS
_HINGES = [BONE[name] for name in ("upper_arm.L", "upper_arm.R", "thigh.L", "thigh.R")]
_MID_RANGES = np.array([[0.8, 0, -0.6], [-0.8, 0, -0.6], [0, -0.6, -0.8], [0, -0.6, -0.8]])
_FLEXIONS = np.array([-_Y, -_Y, _Y, _Y])
"""For each upper limb: a direction in the middle of its range, and the way that its elbow or knee folds."""


def _descendants(bones: list[int]) -> list[list[int]]:
    """List the children of these bones, then their children, and so on. Each generation is solved at once."""
    children = np.flatnonzero(np.isin(PARENT_BONES, bones)).tolist()
    return [children, *_descendants(children)] if children else []


_BELOW_ROOT, _BELOW_HINGES = _descendants([0]), _descendants(_HINGES)


@dataclass(frozen=True, eq=False)
class Animation:
    """A movement as an armature plays it: a rest pose, root motion and bone rotations."""

    rest: np.ndarray
    """(joints, 3): the dancer's own build in a T-pose, standing on the floor."""
    pelvis: np.ndarray
    """(frames, 3)."""
    rotations: np.ndarray
    """(frames, bones, 4): each bone's rotation from the T-pose, relative to its parent's, about the T-pose's axes."""

    def forward_kinematics(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the joint positions (frames, joints, 3), and each bone's rotation in the world (frames, bones, 4)."""
        total = self.rotations.copy(order="F")  # Each bone's frames then lie together.
        for bones in _BELOW_ROOT:
            total[:, bones] = q.product(total[:, PARENT_BONES[bones]], total[:, bones])
        return join_bones(self.pelvis, q.rotate(total, bone_vectors(self.rest))), total

    def positions(self) -> np.ndarray:
        """Return the joint positions (frames, joints, 3). They have no gaps."""
        return self.forward_kinematics()[0]

    def at(self, frames: np.ndarray) -> "Animation":
        """Resample at fractional frame numbers."""
        return Animation(self.rest, interpolate_at(self.pelvis, frames), unit(interpolate_at(self.rotations, frames)))

    def retargeted(self, rest: np.ndarray) -> "Animation":
        """Retarget the movement to another build, with the lower foot as far off the floor as it was."""
        size = leg_length(rest) / leg_length(self.rest)
        moved = Animation(rest, self.pelvis * size, self.rotations)
        old_lift, new_lift = (each.positions()[:, ANKLES, 2].min(axis=1) - ANKLE_HEIGHT for each in (self, moved))
        return replace(moved, pelvis=moved.pelvis + np.outer(old_lift * size - new_lift, _Z))

    def rotated_z(self, radians: float) -> "Animation":
        """Rotate the whole movement about Z, to the dancer's left."""
        rotations = self.rotations.copy()
        rotations[:, 0] = q.product(q.from_axis_angle(_Z, np.array(radians)), rotations[:, 0])
        return Animation(self.rest, rotate_z(self.pelvis, radians), rotations)


def rest_pose(vectors: np.ndarray) -> np.ndarray:
    """Return joint positions from each bone's vector, raised to stand on the floor."""
    rest = join_bones(np.zeros(3), vectors)
    return rest + _Z * (ANKLE_HEIGHT - rest[ANKLES, 2].min())


COMMON_REST = rest_pose(REST_VECTORS)


def leg_length(rest: np.ndarray) -> float:
    """Return the mean length of thigh plus shin, in metres."""
    return float(length(bone_vectors(rest))[_LEGS].sum() / 2)


def body_scale(rest: np.ndarray) -> float:
    """Return how large this build's feet and girth are, where an average adult's are 1."""
    return float(np.clip(leg_length(rest) / leg_length(COMMON_REST), 0.3, 2) ** 0.8)


def animate(take: Take) -> Animation:
    """Solve bone rotations that follow the joints. A bone that is never tracked moves with its parent."""
    vectors = bone_vectors(np.asfortranarray(take.positions))
    lengths = length(vectors)
    tracked = lengths > 1e-4
    seen = tracked.any(axis=0)
    directions = unit(interpolate_gaps(np.where(tracked[..., None], vectors, np.nan), REST_VECTORS))
    trunk = _trunk_rotations(take.positions)
    in_trunk = q.rotate(q.inverse(trunk), directions[:, _TRUNK])

    # Sensors place the trunk's joints differently, so the T-pose takes those from the recording.
    rest_directions, usual = REST_DIRECTIONS.copy(), in_trunk[:: max(1, len(take) // 200)].mean(axis=0)
    steady = seen[_TRUNK] & (length(usual) > 0.1)
    rest_directions[_TRUNK] = np.where(steady[:, None], unit(usual), REST_DIRECTIONS[_TRUNK])

    totals, rotations = (np.empty((len(take), len(BONES), 4), order="F") for _ in range(2))
    aims = np.where(seen[_TRUNK, None], q.swing(rest_directions[_TRUNK], in_trunk), q.IDENTITY)
    totals[:, _TRUNK] = rotations[:, _TRUNK] = q.product(trunk, aims)
    rotations[:, _TRUNK[1:]] = q.product(q.inverse(totals[:, PARENT_BONES[_TRUNK[1:]]]), totals[:, _TRUNK[1:]])
    for bones in (_HINGES, *_BELOW_HINGES):
        parents = totals[:, PARENT_BONES[bones]]
        if bones is _HINGES:
            aims = _aim_hinges(q.inverse(parents), directions, seen)
        else:
            aims = q.swing(REST_DIRECTIONS[bones], q.rotate(q.inverse(parents), directions[:, bones]))
        rotations[:, bones] = aims = np.where(seen[bones, None], aims, q.IDENTITY)
        totals[:, bones] = q.product(parents, aims)

    rest = rest_pose(rest_directions * _rest_lengths(lengths, tracked)[:, None])
    return Animation(rest, interpolate_gaps(take.positions[:, 0], rest[0]), q.continuous(rotations))


def _rest_lengths(lengths: np.ndarray, tracked: np.ndarray) -> np.ndarray:
    seen = np.flatnonzero(tracked.any(axis=0))
    ordered, counts = np.sort(np.where(tracked, lengths, np.inf).T[seen]), tracked.sum(axis=0)[seen]
    measured = np.take_along_axis(ordered, np.c_[counts - 1, counts] // 2, axis=1).mean(axis=1)  # The medians.
    result = REST_LENGTHS * (measured.sum() / REST_LENGTHS[seen].sum() if len(seen) else 1)
    result[seen] = measured
    return result


def _trunk_rotations(positions: np.ndarray) -> np.ndarray:
    """Return, for each bone of `_TRUNK`, the rotation of the hips or the shoulders that carry it."""
    lines = segment_directions(positions)[:, [SEGMENT[name] for name in ("torso", "hips", "shoulders")]]
    lines = unit(interpolate_gaps(lines, np.array([_Z, _X, _X])))
    lean = q.swing(_Z, lines[:, :1])
    level = q.rotate(q.inverse(lean), lines[:, 1:])
    girdles = q.product(lean, q.from_axis_angle(_Z, np.arctan2(level[..., 1], level[..., 0])))
    return np.repeat(girdles, [len(_ON_HIPS), len(_ON_SHOULDERS)], axis=1)


def _aim_hinges(to_local: np.ndarray, directions: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """Return the rotations of the upper arms and thighs."""
    rest, lowers = REST_DIRECTIONS[_HINGES], np.add(_HINGES, 1)
    # Going by way of the middle of the range puts the one direction where a swing spins out of a body's reach.
    turn = q.product(q.swing(_MID_RANGES, q.rotate(to_local, directions[:, _HINGES])), q.swing(rest, _MID_RANGES))
    # Roll the limb until its hinge lies in the plane of the bend. A nearly straight limb has no such plane and
    # keeps its roll, and a backward bend is sensor error, so neither can flip it.
    lower = q.rotate(q.inverse(turn), q.rotate(to_local, directions[:, lowers]))
    aside, ahead = moving_mean(dot(lower, cross(rest, _FLEXIONS)), 2), moving_mean(dot(lower, _FLEXIONS).clip(0), 2)
    return q.product(turn, q.from_axis_angle(rest, np.arctan2(aside, ahead + 0.25) * seen[lowers]))
