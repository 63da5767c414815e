"""Changes to a right take: faults of many kinds, and the ordinary differences that must not be taken for faults."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from choreoscope.engine.motion import quaternions
from choreoscope.engine.motion.segments import heading, segment_directions
from choreoscope.engine.motion.series import cross, degrees_between, interpolate_at, length, rotate_z, unit
from choreoscope.engine.motion.skeleton import BONE, BONES, PARTS, bone_vectors, join_bones, other_side
from choreoscope.engine.motion.take import Take

Random = np.random.Generator
LIMBS = PARTS[2:]
_BONES_OF = {part: [index for index, bone in enumerate(BONES) if bone.part == part] for part in PARTS}
_BONES_OF["trunk"] = [BONE[name] for name in ("hips", "spine", "shoulder.L", "shoulder.R")]
_ABOVE_WAIST = [bone for part in ("trunk", "head", "left_arm", "right_arm") for bone in _BONES_OF[part]]


class Body:
    """A take's bones in the dancer's own frame, to be changed in place."""

    def __init__(self, take: Take) -> None:
        self.take, self.turn = take, heading(segment_directions(take.positions))[:, None]
        steps = bone_vectors(take.positions)
        self.steps = rotate_z(np.nan_to_num(steps), -self.turn)

    def rotate(self, bones: list[int], axes: np.ndarray, degrees: np.ndarray) -> None:
        turns = quaternions.from_axis_angle(unit(axes + np.zeros((len(degrees), 3))), np.radians(degrees))
        self.steps[:, bones] = quaternions.rotate(turns[:, None], self.steps[:, bones])

    def blend(self, bones: list[int], toward: np.ndarray, share: np.ndarray) -> None:
        """Move some bones a share of the way to other directions. A negative share moves them away."""
        own = unit(self.steps[:, bones])
        mixed = unit(own + (unit(toward) - own) * share[:, None, None])
        self.steps[:, bones] = mixed * length(self.steps[:, bones])[..., None]

    def as_take(self) -> Take:
        positions = join_bones(np.nan_to_num(self.take.positions[:, 0]), rotate_z(self.steps, self.turn))
        return replace(self.take, positions=np.where(self.take.confidence[..., None] > 0, positions, np.nan))


def _course(body: Body, part: str, random: Random) -> np.ndarray:
    """Say how strongly a fault shows at each frame, from 0 to 1."""
    share, kind = np.linspace(0, 1, len(body.steps)), random.choice(6, p=[0.34, 0.32, 0.1, 0.08, 0.1, 0.06])
    if kind == 0:  # Held.
        return np.ones(len(share))
    if kind == 1:  # Passing.
        span = random.uniform(0.12, 0.7) if random.random() < 0.6 else min(random.uniform(25, 120) / len(share), 0.7)
        span = max(span, 22 / len(share))
        start, ramp = random.uniform(-0.1, 1.1 - span), min(random.uniform(3, 14) / len(share), span / 3)
        return np.interp(share, [start - ramp, start, start + span, start + span + ramp], [0, 1, 1, 0])
    if kind == 2:  # Growing, as with tiredness, or fading.
        return share[:: random.choice([1, 1, -1])] ** random.uniform(0.5, 2)
    if kind == 3:  # Again and again.
        wave = np.sin(2 * np.pi * (np.arange(len(share)) / random.uniform(45, 150) + random.random()))
        return np.clip(0.5 + 1.5 * wave, 0, 1)
    # Where the part itself, or the whole body, is furthest from its opening pose.
    directions = unit(body.steps[:, _BONES_OF[part] if kind == 4 else slice(None)])
    reach = gaussian_filter1d(length(directions - directions[0]).mean(axis=1), 2)
    return np.clip(reach / (np.percentile(reach, 85) + 1e-6), 0, 1)


def _swing(body: Body, part: str, course: np.ndarray, random: Random) -> None:
    """Swing a whole limb or one of its bones, toward a direction or about an axis."""
    bones = _BONES_OF[part]
    bones = [bones, bones, bones, bones[1:], bones[:1]][random.integers(5)]
    way = random.normal(size=3) if random.random() < 0.7 else np.eye(3)[random.integers(3)] * random.choice([-1, 1])
    way = way * (-1, 1, 1) if part.startswith("right") else way
    axes = cross(body.steps[:, bones[0]], way) if random.random() < 0.7 else way
    body.rotate(bones, axes, course * _size(random) * (1 if len(bones) > 2 and bones == _BONES_OF[part] else 1.3))


def _bend(body: Body, part: str, course: np.ndarray, random: Random) -> None:
    """Bend or straighten an elbow or a knee."""
    upper, *lower = _BONES_OF[part]
    if random.random() < 0.4:
        body.blend(lower, body.steps[:, [upper]], course * random.uniform(0.5, 1))
        return
    natural = cross(unit(body.steps[:, upper]), np.array([0, 1 if "leg" in part else -1, 0.3]))
    axes, degrees = cross(*unit(body.steps[:, [upper, lower[0]]]).swapaxes(0, 1)) + 0.3 * natural, 1.4 * _size(random)
    shared = random.choice([0, 0.5])
    body.rotate([upper], axes, -course * degrees * shared)
    body.rotate(lower, axes, course * degrees * (1 - shared))


def _rescale(body: Body, part: str, course: np.ndarray, random: Random) -> None:
    """Make a part's movement smaller, about its mean or its opening pose; or stop it; or overdo it."""
    bones = _BONES_OF[part]
    centre = unit(body.steps[:, bones]).mean(axis=0) if random.random() < 0.5 else body.steps[0, bones]
    share = random.uniform(0.3, 1) if random.random() < 0.85 else -random.uniform(0.4, 0.9)
    body.blend(bones, centre, share * (course if random.random() < 0.4 else np.ones(len(course))))


def _replace_movement(body: Body, part: str, course: np.ndarray, random: Random) -> None:
    """Have a limb run late or early, or do what the opposite one does."""
    bones = _BONES_OF[part]
    if random.random() < 0.7:
        frames = np.arange(len(course)) - course * random.uniform(6, 20) * random.choice([1, 1, -1])
        body.steps[:, bones] = interpolate_at(body.steps[:, bones], frames)
    else:
        body.blend(bones, body.steps[:, _BONES_OF[other_side(part)]] * (-1, 1, 1), course)


def _lean(body: Body, part: str, course: np.ndarray, random: Random) -> None:
    """Lean or twist the trunk, with or without the arms; or tilt the shoulders or the hips."""
    angle, kind = random.uniform(0, 2 * np.pi), random.choice(4, p=[0.7, 0.12, 0.1, 0.08])
    degrees = course * _size(random) * random.choice([-1, 1])
    carried = _ABOVE_WAIST if random.random() < 0.7 else _BONES_OF["trunk"] + _BONES_OF["head"]
    if kind == 0:
        body.rotate(carried, np.array([np.cos(angle), np.sin(angle), 0]), 0.68 * degrees)
    elif kind == 1:
        body.rotate(carried, body.steps[:, BONE["spine"]], 1.1 * degrees)
    else:
        pair = [BONE[f"{'shoulder' if kind == 2 else 'pelvis'}.{side}"] for side in "LR"]
        body.rotate(pair, np.array([0.0, 1, 0]), 0.7 * degrees)


def _tip_head(body: Body, part: str, course: np.ndarray, random: Random) -> None:
    body.rotate(_BONES_OF["head"], random.normal(size=3) * (1.5, 1, 0), course * _size(random) * 1.1)


def _size(random: Random) -> float:
    return float(np.clip(34 * np.exp(0.4 * random.normal()), 6, 110))


_Fault = Callable[[Body, str, np.ndarray, Random], None]
_OF_LIMBS: list[_Fault] = [
    _swing,
    _swing,
    _swing,
    _swing,
    _bend,
    _bend,
    _rescale,
    _rescale,
    _rescale,
    _replace_movement,
]


def inject_faults(take: Take, count: int, random: Random) -> tuple[Take, np.ndarray]:
    """Spoil a take. Also returns the (frames, parts) degrees by which each part that is at fault was moved."""
    body, spoilt = Body(take), np.zeros(len(PARTS), bool)
    for _ in range(count):
        part = str(random.choice(PARTS, p=[0.05, 0.19, 0.19, 0.19, 0.19, 0.19]))
        of_trunk = _lean if random.random() < 0.85 else _rescale
        fault: _Fault = (
            _OF_LIMBS[random.integers(len(_OF_LIMBS))] if part in LIMBS else of_trunk if part == "trunk" else _tip_head
        )
        parts = [part]
        if part in LIMBS and random.random() < 0.2:
            parts.append(other_side(part))
        if fault is _rescale and random.random() < 0.3:
            parts = list(LIMBS if random.random() < 0.4 else PARTS)
        course, seed = _course(body, part, random), random.integers(2**32)
        for each in parts:
            fault(body, each, course, np.random.default_rng(seed))
            spoilt[PARTS.index(each)] = True
    changed = body.as_take()
    degrees = np.nan_to_num(degrees_between(*(segment_directions(each.positions) for each in (take, changed))))
    limbs = [
        np.maximum(degrees[:, first : first + 2].mean(axis=1), 0.75 * degrees[:, first : first + 2].max(axis=1))
        for first in (4, 9, 6, 11)
    ]
    trunk = np.maximum(degrees[:, 1], 0.7 * degrees[:, 2:4].max(axis=1))
    return changed, np.stack([degrees[:, 0], trunk, *limbs], axis=1) * spoilt


def vary(take: Take, amount: float, random: Random) -> Take:
    """Dance a take as someone else might. An `amount` of 1 is about as different as two good dancers are."""
    body, frames = Body(take), len(take)
    directions = unit(body.steps)
    moving = directions - directions.mean(axis=0)
    extent = np.sqrt((moving**2).sum(axis=2).mean(axis=0))[:, None]
    drift = gaussian_filter1d(random.normal(size=directions.shape), random.uniform(5, 25), axis=0)
    offsets = random.normal(size=directions.shape[1:])
    offsets[_BONES_OF["trunk"]] *= 0.5
    change = 0.045 * offsets + (0.02 + 0.13 * extent) * drift / drift.std() + moving * random.normal(0, 0.09)
    body.steps = unit(directions + amount * change) * length(body.steps)[..., None]
    for part in LIMBS:
        body.steps[:, _BONES_OF[part]] = interpolate_at(
            body.steps[:, _BONES_OF[part]], np.arange(frames) + random.normal(0, amount)
        )
    return body.as_take()


def retime(take: Take, pace: float, unevenness: float, random: Random) -> Take:
    """Play a take in `pace` times the time, now faster and now slower."""
    count = max(round(len(take) * pace), 20)
    speeds = gaussian_filter1d(random.normal(size=count), 12)
    frames = np.cumsum(np.exp(unevenness * speeds / speeds.std()))
    frames = (frames - frames[0]) / np.ptp(frames) * (len(take) - 1)
    positions = interpolate_at(take.positions, frames)
    confidence = np.where(np.isnan(positions[..., 0]), 0, interpolate_at(take.confidence, frames))
    return replace(
        take, times=np.arange(count) / take.fps, positions=positions, confidence=confidence, hand_states=None
    )


def simplify(take: Take, random: Random) -> Take:
    """Make a passage of street dance into a drill: smooth, with some limbs kept still, and with poses held."""
    body = Body(take)
    body.steps = gaussian_filter1d(body.steps, random.uniform(1, 6), axis=0)
    for part in np.array(PARTS)[random.random(len(PARTS)) < 0.35]:
        body.blend(_BONES_OF[part], body.steps[0, _BONES_OF[part]], np.full(len(take), random.uniform(0.8, 1)))
    take = body.as_take()
    going = gaussian_filter1d(random.normal(size=len(take)), 15)
    frames = np.cumsum(np.clip(going / going.std() + random.uniform(0, 2), 0, 1) + 1e-3)
    return replace(
        take, positions=interpolate_at(take.positions, frames), confidence=interpolate_at(take.confidence, frames)
    )


def mistrack(take: Take, random: Random) -> Take:
    """Add what trackers add: jitter, a limb that flies off for a moment, and one that is lost."""
    body, frames = Body(take), np.arange(len(take))
    for _ in range(random.poisson(len(take) / 200)):
        bones, start = _BONES_OF[random.choice(LIMBS)][random.integers(2) :], random.integers(len(take))
        body.rotate(
            bones,
            random.normal(size=3),
            ((frames >= start) & (frames < start + random.integers(2, 8))) * random.uniform(15, 70),
        )
    for limb in random.choice(LIMBS, random.choice(4, p=[0.45, 0.25, 0.2, 0.1]), replace=False):
        # A limb that points at the sensor shakes, and wanders between the tracker's guesses.
        spell = gaussian_filter1d(random.normal(size=len(take)), 25)
        spell = np.clip(spell / spell.std() + random.uniform(0, 1.5), 0, 1)[:, None] * random.uniform(0.4, 1.4)
        for bone in _BONES_OF[limb][:2]:
            guesses = random.normal(size=(len(take), 3))[np.cumsum(random.random(len(take)) < 0.07) % len(take)]
            errors = spell * (0.17 * guesses + 0.15 * random.normal(size=3) + 0.02 * random.normal(size=guesses.shape))
            body.blend([bone], (unit(body.steps[:, bone]) + errors)[:, None], np.ones(len(take)))
    take = body.as_take()
    jitter = gaussian_filter1d(random.normal(size=take.positions.shape), 1, axis=0) * random.uniform(0, 0.012)
    confidence = take.confidence.copy()
    if random.random() < 0.3:
        start, joints = random.integers(len(take)), np.add(_BONES_OF[random.choice(LIMBS)], 1)
        confidence[start * (random.random() < 0.7) : start + random.integers(len(take)), joints] = 0
    return replace(
        take, positions=np.where(confidence[..., None] > 0, take.positions + jitter, np.nan), confidence=confidence
    )


def tilt(take: Take, random: Random) -> Take:
    """Put a take before a sensor that is a metre off the floor, and now and then pitched."""
    lens = np.array([0, -2.5, 1.0]) if take.viewpoint is None else take.viewpoint
    pitch = random.normal(0, 10) * (random.random() < 0.35)
    seen = replace(take, positions=take.positions - lens, viewpoint=np.zeros(3))
    return seen.rotated(Rotation.from_euler("x", pitch, degrees=True).as_matrix())
