"""Puts a take on somebody else's rig, whatever its rest pose, size, axes and bone rolls."""

from dataclasses import dataclass

import numpy as np

from . import quaternions as q
from .kinematics import animate, leg_length, rest_pose
from .planting import animate_planted
from .series import cross, dot, length, unit
from .skeleton import ANKLE_HEIGHT, BONE, JOINT, REST_DIRECTIONS, REST_VECTORS
from .take import Take

_X, _, _Z = np.eye(3)
_UPRIGHT = np.cos(np.radians(30))
SUFFIXES = (".L", ".R")
LIMBS = (("upper_arm", "forearm", "hand"), ("thigh", "shin", "foot"))


@dataclass(frozen=True, eq=False)
class Humanoid:
    """The bones of a rig that a take moves. Places are at rest, in the rig's own space."""

    heads: dict[str, np.ndarray]
    limbs: dict[str, str]
    """Its bone for each of ours in `LIMBS`, and for those of `shoulder`, `neck` and `head` that it has."""
    spine: tuple[str, ...]
    """From the bone that carries the whole body up to the one that carries the arms."""

    def head_of(self, ours: str) -> np.ndarray:
        """Return where the bone that stands for one of ours begins."""
        return self.heads[self.limbs[ours]]

    def middle(self, ours: str) -> np.ndarray:
        """Return the point between the left and right bones of one name."""
        return np.mean([self.head_of(ours + suffix) for suffix in SUFFIXES], axis=0)

    def bone_length(self, upper: str, lower: str) -> float:
        """Return the mean distance from one joint of a limb to the next."""
        return float(np.mean([length(self.head_of(lower + each) - self.head_of(upper + each)) for each in SUFFIXES]))

    @property
    def axes(self) -> np.ndarray:
        """Rows for its left, back and up. Up is whichever of the rig's own axes it stands along."""
        standing = self.middle("upper_arm") - self.middle("foot")
        up = np.sign(standing) * (np.abs(standing) == np.abs(standing).max())
        back = unit(cross(up, self.head_of("thigh.L") - self.head_of("thigh.R")))
        return np.array([cross(back, up), back, up])

    @property
    def stands_at_rest(self) -> bool:
        """Whether it rests upright on its legs. Some BVH files' rest is a heap, which says nothing of a bone's roll."""
        shoulders, hips, feet = map(self.middle, ("upper_arm", "thigh", "foot"))
        return all(dot(unit(part), self.axes[2]) > _UPRIGHT for part in (shoulders - hips, hips - feet))


@dataclass(frozen=True, eq=False)
class Retargeted:
    """A take as a rig dances it, in the rig's own space."""

    turns: dict[str, np.ndarray]
    """(frames, 4): each bone's whole rotation from its rest, and not relative to its parent's."""
    travel: np.ndarray
    """(frames, 3): how far the first bone of the spine moves."""
    to_stage: np.ndarray
    """(4, 4): what would put the rig where the dancer is, at the dancer's size."""


def retarget(take: Take, rig: Humanoid, seconds: np.ndarray) -> Retargeted:
    """Pose a rig for these moments of a take. Its feet are planted for its own legs, on the floor that it stands on."""
    legs, axes = rig.bone_length("thigh", "shin") + rig.bone_length("shin", "foot"), rig.axes
    scale = leg_length(animate(take).rest) / legs
    animation = animate_planted(take, _build_of(rig, scale)).at(seconds * take.fps)
    joints, totals = animation.forward_kinematics()
    left, right = joints[:, JOINT["left_hip"]], joints[:, JOINT["right_hip"]]
    hips = totals[:, BONE["hips"]]
    hips = q.product(q.swing(q.rotate(hips, _X), unit(left - right)), hips)
    turns = _spine_turns(rig, hips, totals[:, BONE["spine"]])
    turns |= {target: totals[:, BONE[source]] for source, target in rig.limbs.items()}
    for ours, straightening in _to_t_pose(rig).items():
        turns[rig.limbs[ours]] = q.product(turns[rig.limbs[ours]], straightening)

    between_hips = axes @ rig.middle("thigh")
    origin = np.r_[between_hips[:2], (axes @ rig.middle("foot"))[2] - ANKLE_HEIGHT / scale]
    root = axes @ rig.heads[rig.spine[0]]
    travel = origin + (left + right) / (2 * scale) + q.rotate(hips, root - between_hips) - root
    to_stage = np.r_[scale * np.c_[axes, -np.r_[origin[:2], _floor(origin[2], legs)]], [(0, 0, 0, 1)]]
    turns = {bone: q.continuous(np.c_[turn[:, 0], turn[:, 1:] @ axes]) for bone, turn in turns.items()}
    return Retargeted(turns, travel @ axes, to_stage)


def _floor(under_ankles: float, legs: float) -> float:
    """Most rigs stand on their own origin, which then says better than a rule where their soles are."""
    return 0.0 if abs(under_ankles) < 0.12 * legs else under_ankles


def _build_of(rig: Humanoid, scale: float) -> np.ndarray:
    """Return one of our T-poses that has the rig's hips and legs, which are all that planting depends on."""
    vectors = REST_VECTORS.copy()
    for suffix, outward in zip(SUFFIXES, (1, -1), strict=True):
        vectors[BONE["pelvis" + suffix]] = _X * outward * scale * length(rig.head_of("thigh.L") - rig.middle("thigh"))
        for upper, lower in (("thigh", "shin"), ("shin", "foot")):
            vectors[BONE[upper + suffix]] = -_Z * scale * rig.bone_length(upper, lower)
    return rest_pose(vectors)


def _spine_turns(rig: Humanoid, hips: np.ndarray, chest: np.ndarray) -> dict[str, np.ndarray]:
    """Share the bend between hips and chest out over however many links the spine has."""
    shares = np.linspace(0, 1, len(rig.spine)) ** 0.7
    return {
        bone: q.blend(hips, chest, np.full(len(hips), share)) for bone, share in zip(rig.spine, shares, strict=True)
    }


def _to_t_pose(rig: Humanoid) -> dict[str, np.ndarray]:
    """Find the rotation that straightens each bone of a limb. A hand goes with its forearm, and a foot stays flat."""
    found = {}
    for upper, middle, end in ([name + suffix for name in limb] for limb in LIMBS for suffix in SUFFIXES):
        turn = q.IDENTITY
        for bone, child in ((upper, middle), (middle, end)):
            direction = q.rotate(turn, unit(rig.axes @ (rig.head_of(child) - rig.head_of(bone))))
            found[bone] = turn = q.product(q.swing(direction, REST_DIRECTIONS[BONE[bone]]), turn)
        if end.startswith("hand"):
            found[end] = turn
    return found
