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
# For each upper limb: a direction in the middle of its range, and the way that its elbow or knee folds.
_HINGES = {
    BONE["upper_arm.L"]: (np.array([0.8, 0, -0.6]), -_Y),
    BONE["upper_arm.R"]: (np.array([-0.8, 0, -0.6]), -_Y),
    BONE["thigh.L"]: (np.array([0, -0.6, -0.8]), _Y),
    BONE["thigh.R"]: (np.array([0, -0.6, -0.8]), _Y),
}


@dataclass(frozen=True, eq=False)
class Animation:
    """A movement as an armature plays it: a rest pose, root motion and bone rotations."""

    rest: np.ndarray
    """(joints, 3): the dancer's own build in a T-pose, standing on the floor."""
    pelvis: np.ndarray
    """(frames, 3)."""
    rotations: np.ndarray
    """(frames, bones, 4): each bone's rotation from the T-pose, relative to its parent's, about the T-pose's axes."""

    def positions(self) -> np.ndarray:
        """Return the joint positions (frames, joints, 3) by forward kinematics. They have no gaps."""
        total = self.rotations.copy()
        for bone in range(1, len(BONES)):
            total[:, bone] = q.product(total[:, PARENT_BONES[bone]], self.rotations[:, bone])
        return join_bones(self.pelvis, q.rotate(total, bone_vectors(self.rest)))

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


def animate(take: Take) -> Animation:
    """Solve bone rotations that follow the joints. A bone that is never tracked moves with its parent."""
    vectors = bone_vectors(take.positions)
    lengths = length(vectors)
    tracked = lengths > 1e-4
    seen = tracked.any(axis=0)
    directions = unit(interpolate_gaps(np.where(tracked[..., None], vectors, np.nan), REST_VECTORS))
    trunk_rotations = _trunk_rotations_by_bone(take.positions)

    rest_directions = REST_DIRECTIONS.copy()
    sampled = slice(None, None, max(1, len(take) // 200))
    for bone, frame in trunk_rotations.items():
        # Sensors place the trunk's joints differently, so the T-pose takes those from the recording.
        usual = q.rotate(q.inverse(frame[sampled]), directions[sampled, bone]).mean(axis=0)
        if seen[bone] and length(usual) > 0.1:
            rest_directions[bone] = unit(usual)

    totals: list[np.ndarray] = []
    rotations = np.tile(q.IDENTITY, (len(take), len(BONES), 1))
    for bone, parent in enumerate(PARENT_BONES):
        parent_total = totals[parent] if bone else q.IDENTITY
        base = trunk_rotations.get(bone, parent_total)
        local = _aim_bone(bone, q.inverse(base), directions, rest_directions[bone], seen) if seen[bone] else q.IDENTITY
        totals.append(q.product(base, local))
        rotations[:, bone] = q.product(q.inverse(parent_total), totals[bone]) if bone in trunk_rotations else local

    rest = rest_pose(rest_directions * _rest_lengths(lengths, tracked)[:, None])
    return Animation(rest, interpolate_gaps(take.positions[:, 0], rest[0]), q.continuous(rotations))


def _rest_lengths(lengths: np.ndarray, tracked: np.ndarray) -> np.ndarray:
    seen = np.flatnonzero(tracked.any(axis=0))
    measured = np.array([np.median(lengths[tracked[:, bone], bone]) for bone in seen])
    result = REST_LENGTHS * (measured.sum() / REST_LENGTHS[seen].sum() if len(seen) else 1)
    result[seen] = measured
    return result


def _trunk_rotations_by_bone(positions: np.ndarray) -> dict[int, np.ndarray]:
    """Return, for each trunk bone, the rotation of the hips or the shoulders that carry it."""
    lines = segment_directions(positions)[:, [SEGMENT[name] for name in ("torso", "hips", "shoulders")]]
    up, hips, shoulders = np.moveaxis(unit(interpolate_gaps(lines, np.array([_Z, _X, _X]))), 1, 0)
    lean = q.swing(_Z, up)
    rotations: dict[int, np.ndarray] = {}
    for bones, line in ((_ON_HIPS, hips), (_ON_SHOULDERS, shoulders)):
        level = q.rotate(q.inverse(lean), line)
        rotations |= dict.fromkeys(bones, q.product(lean, q.from_axis_angle(_Z, np.arctan2(level[:, 1], level[:, 0]))))
    return rotations


def _aim_bone(
    bone: int, to_local: np.ndarray, directions: np.ndarray, rest: np.ndarray, seen: np.ndarray
) -> np.ndarray:
    direction = q.rotate(to_local, directions[:, bone])
    if bone not in _HINGES:
        return q.swing(rest, direction)
    # Going by way of the middle of the range puts the one direction where a swing spins out of a body's reach.
    mid_range, flexion = _HINGES[bone]
    turn = q.product(q.swing(mid_range, direction), q.swing(rest, mid_range))
    if not seen[bone + 1]:
        return turn
    # Roll the limb until its hinge lies in the plane of the bend. A nearly straight limb has no such plane and
    # keeps its roll, and a backward bend is sensor error, so neither can flip it.
    lower = q.rotate(q.inverse(turn), q.rotate(to_local, directions[:, bone + 1]))
    bend = moving_mean(np.stack([dot(lower, cross(rest, flexion)), np.maximum(dot(lower, flexion), 0)], axis=1), 2)
    return q.product(turn, q.from_axis_angle(rest, np.arctan2(bend[:, 0], bend[:, 1] + 0.25)))
