"""Inverse kinematics for the legs, which changes the knees as little and as smoothly as it can."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import quaternions as q
from ..kinematics import Animation, leg_length, rest_pose
from ..series import length, moving_mean, unit
from ..skeleton import BONE, bone_vectors
from .signals import moving_max, moving_median
from .tracking import HIPS

_PELVISES, _THIGHS, SHINS, FEET = (
    [BONE[name + suffix] for suffix in (".L", ".R")] for name in ("pelvis", "thigh", "shin", "foot")
)
_X, _Y, _Z = np.eye(3)
_SLACK = 0.014
"""How far a straight leg may miss its target, as a share of its length. Its knee would bend by 20° to make that up."""
_HIP_ROLL, _HYPEREXTENSION = np.radians(12), np.radians(8)


class _Knees(NamedTuple):
    """Knees as hinges. By the law of cosines, a leg's span squared is `squares + lever * cos(flexion)`."""

    squares: np.ndarray
    lever: np.ndarray
    flexion: np.ndarray
    span: np.ndarray
    reach: np.ndarray
    """The span when straight."""

    @staticmethod
    def measure(thigh: np.ndarray, shin: np.ndarray) -> "_Knees":
        """Measure legs whose thigh points down, as at rest. A knee that is bent backward counts as straight."""
        squares = length(thigh) ** 2 + length(shin) ** 2
        lever = np.maximum(2 * length(thigh) * length(shin[..., 1:]), 1e-9)
        flexion = np.arctan2(shin[..., 1], -shin[..., 2])
        span = np.sqrt(
            np.maximum(squares + lever * np.cos(np.where(flexion < -np.pi / 2, flexion, flexion.clip(0))), 0)
        )
        return _Knees(squares, lever, flexion, span, np.sqrt(squares + lever))

    def flexion_for(self, span: np.ndarray) -> np.ndarray:
        """Return the radians by which each knee is bent when its leg has this `span`."""
        return np.arccos(np.clip((span**2 - self.squares) / self.lever, -1, 1))

    def extra_flexion(self, wanted: np.ndarray) -> np.ndarray:
        """Return the radians to add to each knee, for its leg to span `wanted`."""
        # A straight knee's angle is infinitely sensitive to the span, so it is eased out of and into straightness.
        stretch = _past(wanted - self.span, _SLACK * self.reach * (self.span / self.reach) ** 4 + 1e-9)
        stretch /= (1 + np.maximum(stretch / np.maximum(self.reach - self.span, 1e-9), 0) ** 3) ** (1 / 3)
        return self.flexion_for(self.span + stretch) + np.clip(self.flexion, -_HYPEREXTENSION, 0) - self.flexion


def even_legs(rest: np.ndarray) -> np.ndarray:
    """Give both legs their mean length, if a tracker made them so uneven that they could not both stand straight."""
    vectors = bone_vectors(rest)
    legs = vectors[[_THIGHS, SHINS]]
    if np.ptp(length(legs).sum(axis=0)) < 2 * _SLACK * leg_length(rest):
        return rest
    vectors[[_THIGHS, SHINS]] = legs.mean(axis=1, keepdims=True)
    return rest_pose(vectors)


def balance(animation: Animation, ankles: np.ndarray, feet: np.ndarray, shares: np.ndarray) -> Animation:
    """Bring the pelvis near to where it balances over the `ankles`, by `shares` (frames,) from 0 to 1.

    It goes back as it goes down, or a squat would be shown as kneeling; and it is no higher than it stands.
    """
    leg, back = leg_length(animation.rest), unit(q.rotate(feet, _Y).sum(axis=1) * (1, 1, 0))
    depth = animation.rest[0, 2] - animation.pelvis[:, 2:]
    gap = (ankles.mean(axis=1) + back * np.clip(0.7 * depth, 0, 0.35 * leg) - animation.pelvis) * (1, 1, 0)
    move = unit(gap) * np.maximum(length(gap) - 0.15 * leg, 0)[:, None] + _Z * np.minimum(depth, 0)
    return replace(animation, pelvis=animation.pelvis + move * shares[:, None])


def plain_legs(animation: Animation, ankles: np.ndarray, feet: np.ndarray, shares: np.ndarray) -> Animation:
    """Replace legs, by `shares` from 0 to 1, with ones that bend over the `feet` just enough to reach the `ankles`."""
    positions, world = animation.forward_kinematics()
    vectors, rotations = bone_vectors(animation.rest), animation.rotations.copy()
    thigh, shin, legs = vectors[_THIGHS], vectors[SHINS], ankles - positions[:, HIPS]
    knees = _Knees.measure(thigh, shin)
    fold = q.from_axis_angle(_X, knees.flexion_for(length(legs)))
    thighs = q.product(q.swing(unit(q.rotate(feet, thigh + q.rotate(fold, shin))), unit(legs)), feet)
    rotations[:, _THIGHS] = q.blend(rotations[:, _THIGHS], q.product(q.inverse(world[:, _PELVISES]), thighs), shares)
    rotations[:, SHINS] = q.blend(rotations[:, SHINS], fold, shares)
    return replace(animation, rotations=q.continuous(rotations))


def reach_for(
    animation: Animation, world: np.ndarray, ankles: np.ndarray, feet: np.ndarray, bearing: np.ndarray, fps: float
) -> Animation:
    """Put the `ankles` at their targets, and give the `feet` their rotations in the world.

    `world` is every bone's present rotation in the world. `bearing`, from 0 to 1, says which feet carry weight, and so
    must reach even if the pelvis has to come down.
    """
    vectors, rotations = bone_vectors(animation.rest), animation.rotations.copy(order="K")
    thigh, shin = vectors[_THIGHS], q.rotate(rotations[:, SHINS], vectors[SHINS])
    knees = _Knees.measure(thigh, shin)
    hips, targets = q.rotate(world[:, _PELVISES], vectors[_PELVISES]), ankles - animation.pelvis[:, None]
    slack, stiffness = _SLACK * knees.reach, bearing * (knees.span / knees.reach) ** 10

    roll = _level_legs(hips, targets - hips, knees.span, stiffness, slack.mean(), fps)
    pelvises, legs = q.product(roll, world[:, _PELVISES]), targets - q.rotate(roll, hips)
    # On straight legs the pelvis rides at their length; and it comes down, gently, wherever they cannot reach.
    drop = ((length(legs) - knees.span) * stiffness).sum(axis=1) / np.maximum(stiffness.sum(axis=1), 1)
    drop = _without_hops(drop.clip(-4 * slack.mean(), 4 * slack.mean()), animation.pelvis[:, 2], fps)
    shortfall = (np.maximum(length(legs + _Z * drop[:, None, None]) - knees.reach - slack, 0) * bearing).max(axis=1)
    radius = round(0.13 * fps)
    drop += moving_mean(moving_max(shortfall, radius), radius)
    legs += _Z * drop[:, None, None]

    fold = q.from_axis_angle(_X, knees.extra_flexion(length(legs)))
    folded = q.rotate(world[:, _THIGHS], thigh + q.rotate(fold, shin))
    thighs = q.product(q.swing(unit(folded), unit(legs)), world[:, _THIGHS])
    # Where a knee cannot fold as far as it should, the body rises, for the foot must not sink.
    drop -= np.maximum((length(legs) - length(folded)) * unit(legs)[..., 2] * bearing - 1.5 * slack, 0).max(axis=1)
    rotations[:, _PELVISES] = q.product(q.inverse(world[:, :1]), pelvises)
    rotations[:, _THIGHS] = q.product(q.inverse(pelvises), thighs)
    rotations[:, SHINS] = q.product(fold, rotations[:, SHINS])
    rotations[:, FEET] = q.product(q.inverse(q.product(thighs, rotations[:, SHINS])), feet)
    rotations[:, SHINS + FEET] = q.continuous(rotations[:, SHINS + FEET])
    return Animation(animation.rest, animation.pelvis - np.outer(drop, _Z), rotations)


def _without_hops(drop: np.ndarray, pelvis: np.ndarray, fps: float) -> np.ndarray:
    """Keep a brief change in the `drop` only as far as it steadies the height of the `pelvis`."""
    radius = round(0.2 * fps)
    return np.median([drop, moving_median(drop, radius), pelvis - moving_median(pelvis - drop, radius)], axis=0)


def _past(values: np.ndarray, slack: np.ndarray | float) -> np.ndarray:
    """Return what is left of `values` when `slack` has been taken up, with no corner."""
    return values - slack * np.tanh(values / slack)


def _level_legs(
    hips: np.ndarray, legs: np.ndarray, span: np.ndarray, weights: np.ndarray, slack: float, fps: float
) -> np.ndarray:
    """Return a roll of the hips that lets two straight legs both stand, where one knee would have had to bend."""
    extra = length(legs) - span
    uneven = moving_mean(_past((extra[:, 0] - extra[:, 1]) / 2, slack / 2) * weights.min(axis=1), round(0.1 * fps))
    across = (hips[:, 0] - hips[:, 1]) / 2
    angle = np.clip(uneven / np.maximum(length(across), 1e-3), -_HIP_ROLL, _HIP_ROLL)
    return q.swing(unit(across), unit(unit(across) + unit(legs.sum(axis=1)) * angle[:, None]))[:, None]
