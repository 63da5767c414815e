"""Pins the feet. What both get wrong together is mended by moving the whole body, which changes no angle."""

from dataclasses import replace

import numpy as np

from .. import quaternions as q
from ..kinematics import ANKLES, Animation, animate, body_scale
from ..series import length, moving_mean
from ..skeleton import ANKLE_HEIGHT, bone_vectors
from ..take import Take
from .contacts import Contacts, find_contacts, find_flights, upright_legs
from .feet import TOE, Feet, measured_feet, on_floor, sole_depth, steadied_feet
from .legs import FEET, even_legs, reach_for
from .signals import blend_out, fade, mean_of_feet, stance_means, within
from .tracking import BALLS, Tracking, invented_feet, measure_tracking

_Z = np.array([0.0, 0.0, 1.0])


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
    upright = upright_legs(adult, fps)
    tracking = measure_tracking(adult, upright.any(axis=1) & ~find_flights(adult, fps, sunken=True), fps)
    followed = has_feet and not tracking.noisy
    feet = measured_feet(adult, world, upright) if followed else steadied_feet(world, animation.rotations, fps)
    soles = (ankles[..., 2] - sole_depth(on_floor(feet.heading, feet.pitch), size)) / size
    pivots = adult[:, BALLS if followed else ANKLES, :2]
    if tracking.noisy:
        invented, places = invented_feet(take, adult)
        upright, soles, pivots = upright | invented, soles * ~invented, np.where(invented[..., None], places, pivots)
    contacts = find_contacts(adult, pivots, soles, upright, tracking, fps)

    standing = moving_mean(upright, round(0.1 * fps))
    rotations = _turn_feet(feet, contacts, standing, followed, fps)
    pivots = ankles + q.rotate(rotations, bone_vectors(animation.rest)[FEET]) if followed else ankles
    slips = _slips(pivots[..., :2] / size, contacts, tracking) * size
    travel = blend_out(mean_of_feet(slips, contacts.still), contacts.still.any(axis=1), fps)
    radius = round((0.07 + tracking.error / 2) * fps)
    shift = moving_mean(moving_mean(np.c_[travel, -contacts.ground * size], radius), radius)

    targets, depths = ankles + shift[:, None], sole_depth(rotations, size)
    targets[..., :2] += blend_out(slips - shift[:, None, :2], contacts.still, fps)
    targets[..., 2] += standing * (contacts.lifts * size + (depths if followed else ANKLE_HEIGHT) - targets[..., 2])
    # Corrections are smoothed, and the movement keeps its sharp edges, except for noise under the dancer's weight.
    radius, bearing = round(0.04 * fps), standing * fade(contacts.lifts, 0.02)
    edges = (ankles - moving_mean(ankles, radius)) * (1 - tracking.noisy * bearing)[..., None]
    targets = moving_mean(targets, radius) + edges
    targets[..., 2] = np.maximum(targets[..., 2], depths)
    return reach_for(replace(animation, pelvis=animation.pelvis + shift), world, targets, rotations, bearing, fps)


def _turn_feet(feet: Feet, contacts: Contacts, standing: np.ndarray, followed: bool, fps: float) -> np.ndarray:
    """Return the feet's rotations: level and steady on the floor, and as they were well above it."""
    heading, lifts = np.unwrap(feet.heading, axis=0)[..., None], contacts.lifts
    turns = within(stance_means(heading, contacts.still) - heading, np.radians(5 if followed else 40))
    if followed:
        pitch = feet.pitch * (1 - fade(np.abs(feet.pitch), np.radians(6)) * fade(lifts, 0.03))
    else:  # An ankle that is a little off the floor is on its toes.
        pitch = np.minimum(lifts / TOE, 0.6)
    level = on_floor((heading + blend_out(turns, contacts.still, fps))[..., 0], pitch)
    return q.blend(feet.rotations, level, standing * fade(lifts, 0.08))


def _slips(pivots: np.ndarray, contacts: Contacts, tracking: Tracking) -> np.ndarray:
    """Return what takes each still foot back to its place. One that creeps far is sliding slowly, and is let go."""
    believed, still, error = contacts.pivots if tracking.noisy else pivots, contacts.still, tracking.error
    creep = stance_means(believed, still) - believed
    together = mean_of_feet(creep, still)[:, None]
    hold = fade(length(together), 0.02 + 3 * error) * fade(length(creep - together), 0.015 + 1.5 * error)
    hold = hold[..., None] * fade(stance_means(length(creep)[..., None], still), 0.015 + 2 * error)
    return believed + creep * hold - pivots
