"""Where each part of a prop is in each frame. At rest every part faces -Y, with Z up."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..motion import quaternions as q
from ..motion.series import cross, length, moving_mean, nan_quantile, unit
from ..motion.skeleton import JOINT, SIDES
from .curves import FORWARD, aimed, looking, spline_weights
from .holders import UP, across, facing, palms, pole_directions, size_of, without_gaps

POLE_REACH = 1.1
"""Metres from the hands to the middle of the dragon."""
LINKS_PER_SPAN = 4
"""The dragon's links from each pole to the next."""
"""The ways to hold any other object."""
_CLOTH_LENGTH = 1.35
_DEEPEST_SAG = 0.35
_UNSEEN_SLACK = 0.88
"""A dragon's hoops take up any slack until its poles are this share of their usual distance apart."""
DRAGON_RADIUS = 0.2
_LION_NAPE = np.array([0, 0.3, 0.4])
"""Where the cloth is tied, from the hands that hold the head."""


class Track(NamedTuple):
    """The places (frames, count, 3) and rotations (frames, count, 4) of some like parts."""

    places: np.ndarray
    rotations: np.ndarray


@dataclass(frozen=True, eq=False)
class PropPath:
    """A prop's movement, in a space that is scaled so that its holders are adults."""

    tracks: dict[str, Track]
    """Any of: grip, for what the hands hold; head; and body, a chain of links."""
    size: float
    """What takes that space back to the dancers' own."""
    link: float = 0.0
    """The length of each link of the body when it lies straight."""


def prop_path(prop: str, dancers: np.ndarray, fps: float) -> PropPath:
    """Work out the movement of one of `PROPS`, or of an object in "both_hands", "left_hand" or "right_hand"."""
    dancers = without_gaps(dancers)
    dancers = dancers / (size := size_of(dancers))
    if prop == "dragon":
        return _dragon(dancers, fps, size)
    if prop == "lion":
        head = _lion_head(dancers[:, :1], fps)
        cloth = _cloth(dancers, head, fps)
        return PropPath({"head": head, "body": cloth}, size, _CLOTH_LENGTH / (cloth.places.shape[1] - 1))
    if (side := prop.removesuffix("_hand")) in SIDES:
        return PropPath({"grip": _one_hand(dancers, side, fps)}, size)
    return PropPath({"grip": _poles(dancers, fps, aloft=False)}, size)


def carried_heights(prop: str, positions: np.ndarray, fps: float) -> tuple[np.ndarray, float]:
    """Return how high one dancer holds their part of a prop in each frame, as an adult would, and their size."""
    dancer = without_gaps(positions[:, None])
    dancer = dancer / (size := size_of(dancer))
    heights = palms(dancer).mean(axis=2)[:, 0, 2]
    if prop == "dragon":
        heights = heights + POLE_REACH * pole_directions(dancer, fps, aloft=True)[:, 0, 2]
    return heights, size


def _poles(dancers: np.ndarray, fps: float, aloft: bool) -> Track:
    grips, directions = palms(dancers).mean(axis=2), pole_directions(dancers, fps, aloft)
    # A swing from upright cannot spin a pole that is laid along the way its holder faces.
    heading = looking(moving_mean(facing(dancers), round(0.1 * fps)))
    return Track(grips, q.continuous(q.product(q.swing(UP, directions), heading)))


def _one_hand(dancers: np.ndarray, side: str, fps: float) -> Track:
    """Point Z along the forearm, as a sword or a fan extends it."""
    forearm = dancers[:, :, JOINT[f"{side}_wrist"]] - dancers[:, :, JOINT[f"{side}_elbow"]]
    heading = looking(moving_mean(facing(dancers), round(0.1 * fps)))
    # By way of an arm held forward, which leaves the one direction where a swing spins behind the back.
    forward = aimed(UP, FORWARD[None], FORWARD, -UP)
    swing = q.swing(q.rotate(heading, FORWARD), unit(forearm))
    return Track(palms(dancers)[:, :, SIDES.index(side)], q.continuous(q.product(swing, q.product(heading, forward))))


def _dragon(dancers: np.ndarray, fps: float, size: float) -> PropPath:
    poles = _poles(dancers, fps, aloft=True)
    directions = q.rotate(poles.rotations, UP)
    tops = poles.places + POLE_REACH * directions
    spans = length(np.diff(tops, axis=1))
    taut = max(float(np.median(nan_quantile(spans))), 0.3)
    weights = spline_weights(dancers.shape[1], LINKS_PER_SPAN)
    places = weights @ tops
    # Slack cloth hangs about as a parabola of its own length would.
    sags = np.sqrt(3 / 8 * spans * (_UNSEEN_SLACK * taut - spans).clip(0) + 0.15**2) - 0.15
    hang = np.sin(np.pi * np.arange(LINKS_PER_SPAN) / LINKS_PER_SPAN) ** 2
    places[:, :-1, 2] -= (sags.clip(0, _DEEPEST_SAG)[..., None] * hang).reshape(len(places), -1)
    places[..., 2] = places[..., 2].clip(DRAGON_RADIUS)
    forward, up = -unit(np.gradient(places, axis=1)), weights @ directions
    gaze = unit(moving_mean(forward[:, :1] * (1, 1, 0.6) + 0.7 * facing(dancers[:, :1]), round(0.1 * fps)))
    forward[:, :1] = gaze
    body = Track(places, looking(forward, up))
    return PropPath(
        {"grip": poles, "head": Track(places[:, :1], body.rotations[:, :1]), "body": body}, size, taut / LINKS_PER_SPAN
    )


def _lion_head(holder: np.ndarray, fps: float) -> Track:
    """It turns with the shoulders and hands, tips with the hands, and looks up as it is raised."""
    hands = palms(holder)
    grip = hands.mean(axis=2)
    left = unit(unit(across(holder, "shoulder")) + 0.5 * unit(hands[:, :, 0] - hands[:, :, 1]))
    raised = (grip - holder[:, :, JOINT["chest"]])[..., 2:]
    forward = unit(cross(left, UP)) + UP * (0.8 * raised).clip(-0.5, 0.25)
    forward, left = (moving_mean(each, round(0.05 * fps)) for each in (forward, left))
    return Track(grip, looking(forward, cross(forward, left)))


def _cloth(dancers: np.ndarray, head: Track, fps: float) -> Track:
    """Run a ridge from the lion's nape along the last dancer's back. The cloth hangs from it, nearly straight down."""
    last = {name: dancers[:, -1, JOINT[name]] for name in ("head", "chest", "spine", "pelvis")}
    forward = moving_mean(facing(dancers), round(0.1 * fps))
    back = unit(cross(last["chest"] - last["pelvis"], cross(UP, forward[:, -1])))
    nape = head.places[:, 0] + q.rotate(head.rotations[:, 0], _LION_NAPE)
    if dancers.shape[1] == 1:
        shoulders = last["chest"] + 0.22 * back + 0.12 * UP
        ridge = [shoulders, last["spine"] + 0.34 * back + 0.1 * UP, last["pelvis"] + 0.42 * back + 0.1 * UP]
    else:
        shoulders = last["head"] + 0.22 * UP
        ridge = [shoulders, (last["chest"] + last["spine"]) / 2 + 0.22 * back, last["pelvis"] + 0.24 * back]
        ridge[-1] = ridge[-1] - 0.12 * forward[:, -1]
    ridge = [nape, (nape + shoulders) / 2 - 0.05 * forward[:, 0], *ridge]
    places = spline_weights(len(ridge), 3) @ np.stack(ridge, axis=1)
    share = np.linspace(0, 1, places.shape[1])[:, None]
    gaze = q.rotate(head.rotations, FORWARD) * (1, 1, 0)
    level = unit(gaze * (1 - share) ** 2 + forward[:, -1:] * (1 - (1 - share) ** 2))
    climb = -unit(np.gradient(places, axis=1))[..., 2:]
    return Track(places, looking(level + UP * 0.6 * climb * (1 - share)))
