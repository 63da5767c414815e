"""Pins the feet. What both get wrong together is mended by moving the whole body, which changes no angle."""

from dataclasses import replace

import numpy as np

from .. import quaternions as q
from ..kinematics import ANKLES, Animation, animate, body_scale
from ..series import moving_mean
from ..skeleton import ANKLE_HEIGHT, JOINTS, bone_vectors
from ..take import Take
from .contacts import Contacts, find_contacts, find_flights, find_slips, lower_sole, upright_legs
from .feet import TOE, Feet, limit_pitch, measured_feet, on_floor, sole_depth, steadied_feet
from .legs import FEET, balance, even_legs, plain_legs, reach_for
from .losses import find_losses
from .signals import blend_out, fade, mean_of_feet, stance_means, widen, within
from .steps import find_steps
from .tracking import BALLS, HIPS, KNEES, measure_tracking

_Z = np.array([0.0, 0.0, 1.0])
_SOLID = [
    index for index, name in enumerate(JOINTS) if not name.endswith(("wrist", "hand", "tip", "thumb", "ankle", "foot"))
]
"""The joints that hold the body up. A hand that strays into the floor must not lift a dancer off their feet."""
_CLEARANCE, _LOWEST_SQUAT = 0.03, 0.35


def animate_planted(take: Take, rest: np.ndarray | None = None) -> Animation:
    """Animate a take with its feet planted, on its own build or on `rest`. A flat or legless take is not planted."""
    animation = animate(take)
    seen = take.confidence.any(axis=0)
    if take.flat or len(take) < 2 or not seen[ANKLES].all():
        return animation if rest is None else animation.retargeted(rest)
    animation = replace(animation, rest=even_legs(animation.rest))
    return _plant(animation if rest is None else animation.retargeted(rest), take)


def _plant(animation: Animation, take: Take) -> Animation:
    fps, has_feet = take.fps, bool(take.confidence[:, BALLS].any(axis=0).all())
    positions, world = animation.forward_kinematics()
    size, ankles = body_scale(animation.rest), positions[:, ANKLES]
    adult = (positions - _Z * ANKLE_HEIGHT) / size + _Z * ANKLE_HEIGHT
    upright, flying = upright_legs(adult, fps), find_flights(adult[:, 0, 2], lower_sole(adult), fps, sunken=True)
    error, noisy = measure_tracking(adult, upright.any(axis=1) & ~flying, take.one_camera, fps)
    followed = has_feet and not noisy
    if followed:
        feet = limit_pitch(measured_feet(adult, world, upright), adult[:, ANKLES, 2], upright, error, fps)
    else:
        feet = steadied_feet(world, animation.rotations, fps)
    if noisy:
        losses = find_losses(adult, take)
        contacts, slips = find_steps(adult, upright, losses, error, fps)
        guessed, rotations = losses.lost & contacts.still, _turn_feet(feet, contacts, followed, fps)
    else:
        soles = (ankles[..., 2] - sole_depth(on_floor(feet.heading, feet.pitch), size)) / size
        contacts = find_contacts(adult, adult[:, BALLS if followed else ANKLES, :2], soles, upright, error, fps)
        guessed, rotations = np.zeros_like(upright), _turn_feet(feet, contacts, followed, fps)
        pivots = ankles + q.rotate(rotations, bone_vectors(animation.rest)[FEET]) if followed else ankles
        slips = find_slips(pivots[..., :2] / size, contacts.still, error)

    anchors, radius = contacts.still & ~guessed, round((0.07 + error / 2) * fps)
    travel = blend_out(mean_of_feet(slips, anchors), anchors.any(axis=1), fps)
    shift = moving_mean(moving_mean(np.c_[travel, -contacts.ground] * size, radius), radius)

    targets, depths, standing = ankles + shift[:, None], sole_depth(rotations, size), _standing(contacts, fps)
    targets[..., :2] += blend_out(slips * size - shift[:, None, :2], contacts.still, fps)
    targets[..., 2] += standing * (contacts.lifts * size + (depths if followed else ANKLE_HEIGHT) - targets[..., 2])
    # Corrections are smoothed, and the movement keeps its sharp edges, except for noise under the dancer's weight.
    radius, bearing = round(0.04 * fps), standing * fade(contacts.lifts, 0.02)
    edges = (ankles - moving_mean(ankles, radius)) * (1 - noisy * bearing)[..., None]
    targets = moving_mean(targets, radius) + edges
    targets[..., 2] = np.maximum(targets[..., 2], depths)

    # The body rises out of the floor before the legs are solved, so that they can keep the feet down.
    heights = positions[..., 2] + shift[:, 2:]
    heights[:, HIPS] -= guessed * _LOWEST_SQUAT * size
    heights[:, KNEES] = np.where(contacts.still, np.inf, heights[:, KNEES])
    animation = _raise_from_floor(replace(animation, pelvis=animation.pelvis + shift), heights)
    if guessed.any():
        radius = round(0.1 * fps)
        animation = balance(animation, targets, rotations, moving_mean(guessed.all(axis=1), 3 * radius))
        animation = plain_legs(animation, targets, rotations, moving_mean(widen(guessed, radius), radius) * standing)
        world = animation.forward_kinematics()[1]
    animation = reach_for(animation, world, targets, rotations, bearing, fps)
    return _raise_from_floor(animation, animation.positions()[..., 2])


def _standing(contacts: Contacts, fps: float) -> np.ndarray:
    """Return how far each leg is treated as a standing one, from 0 to 1."""
    return moving_mean(contacts.upright, round(0.1 * fps))


def _raise_from_floor(animation: Animation, heights: np.ndarray) -> Animation:
    """Raise the body wherever the `heights` of its joints put a knee, an elbow or the trunk in the floor."""
    sunk = np.maximum(_CLEARANCE - heights[:, _SOLID].min(axis=1), 0)
    return replace(animation, pelvis=animation.pelvis + np.outer(sunk, _Z))


def _turn_feet(feet: Feet, contacts: Contacts, followed: bool, fps: float) -> np.ndarray:
    """Return the feet's rotations: level and steady on the floor, and as they were well above it."""
    heading, lifts = np.unwrap(feet.heading, axis=0)[..., None], contacts.lifts
    turns = within(stance_means(heading, contacts.still) - heading, np.radians(5 if followed else 40))
    if followed:
        pitch = feet.pitch * (1 - fade(np.abs(feet.pitch), np.radians(6)) * fade(lifts, 0.03))
    else:  # An ankle that is a little off the floor is on its toes.
        pitch = np.minimum(lifts / TOE, 0.6)
    level = on_floor((heading + blend_out(turns, contacts.still, fps))[..., 0], pitch)
    return q.blend(feet.rotations, level, _standing(contacts, fps) * fade(lifts, 0.08))
