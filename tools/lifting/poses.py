"""Draws short windows of movement from recordings, and varies them far beyond the few styles that those hold.

A window is (WINDOW, segments, 3) unit vectors, with Z up, and its dancer faces -Y at the moment that it is about.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from choreoscope.engine.motion.segments import SEGMENT, heading, mirrored_directions, segment_directions
from choreoscope.engine.motion.series import cross, dot, rotate_z, unit
from choreoscope.engine.motion.skeleton import BONE, JOINT, REST_DIRECTIONS
from choreoscope.engine.motion.take import Take
from choreoscope.engine.video.lifting.network import WINDOW

HEAD, TORSO, SHOULDERS, HIPS = (SEGMENT[name] for name in ("head", "torso", "shoulders", "hips"))
UPPER_ARMS, FOREARMS, THIGHS, SHINS, FEET = (
    [SEGMENT[f"left_{name}"], SEGMENT[f"right_{name}"]] for name in ("upper_arm", "forearm", "thigh", "shin", "foot")
)
ARMS, LEGS = UPPER_ARMS + FOREARMS, THIGHS + SHINS + FEET
OUTWARD = np.array([1, -1], np.float32)
_FLAT_FOOT = REST_DIRECTIONS[BONE["foot.L"]]
_HEAD_AHEAD = np.radians(4)


def chest_axes(directions: np.ndarray) -> np.ndarray:
    """Return (..., 3, 3) rows that point to the chest's left, its back and its top."""
    up = directions[..., TORSO, :]
    back = unit(cross(up, directions[..., SHOULDERS, :]))
    return np.stack([cross(back, up), back, up], axis=-2)


class Recordings:
    """One set of takes, end to end. `flat_feet` replaces the feet of a sensor that does not really see them."""

    def __init__(self, takes: Sequence[Take], flat_feet: bool = False) -> None:
        whole = [take for take in takes if np.isfinite(segment_directions(take.positions)).all()]
        positions, sizes = np.concatenate([take.positions for take in whole]), [len(take) for take in whole]
        directions = segment_directions(positions)
        self.headings = heading(directions)
        if flat_feet:
            directions[:, FEET] = rotate_z(_FLAT_FOOT, self.headings[:, None] + 0.2 * OUTWARD)
        # Each sensor has its own idea of where the head is. Give them all the same usual place.
        axes = chest_axes(directions)
        left, back, up = np.einsum("fab,fb->af", axes, directions[:, HEAD])
        nod = np.arctan2(back, up) - np.median(np.arctan2(back, up)) - _HEAD_AHEAD
        head = np.stack([0.8 * left, np.hypot(back, up) * np.sin(0.8 * nod), np.hypot(back, up) * np.cos(0.8 * nod)])
        directions[:, HEAD] = unit(np.einsum("fab,af->fb", axes, head))
        self.directions, self.places = directions.astype(np.float32), positions[:, JOINT["pelvis"]]
        self.last = np.repeat(np.cumsum(sizes) - 1, sizes)
        self.first = self.last - np.repeat(sizes, sizes) + 1
        self.fps = np.repeat([take.fps for take in whole], sizes)

    def draw(self, count: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Return windows at various tempi, and the (count, WINDOW, 3) metres that their dancers travel."""
        now = random.integers(len(self.fps), size=(count, 1))
        steps = WINDOW * self.fps[now] * random.uniform(0.3, 1.7, (count, 1)) * random.choice([-1, 1], (count, 1))
        frames = np.clip(now + np.round(steps).astype(int), self.first[now], self.last[now])
        turn = -self.headings[now].astype(np.float32)
        windows = rotate_z(self.directions[frames], turn[..., None])
        windows[::2] = mirrored_directions(windows[::2])
        return windows, rotate_z(self.places[frames] - self.places[now], turn)


def augment(windows: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Give dancers each other's arms, draw them towards held poses, lean them, nudge them and tip some over."""
    count = len(windows)

    def some(share: float) -> np.ndarray:
        return np.flatnonzero(random.random(count) < share)

    def blend(values: np.ndarray, held: np.ndarray) -> np.ndarray:
        share = np.minimum(random.uniform(0.3, 1.2, (len(held), 1, 1, 1)), 0.97).astype(np.float32)
        return unit(values * (1 - share) + held[:, None].astype(np.float32) * share)

    arms = windows[:, :, ARMS] @ chest_axes(windows).swapaxes(-1, -2)
    chosen = some(0.3)
    arms[chosen] = arms[random.permutation(chosen)]
    chosen = some(0.35)
    arms[chosen] = blend(arms[chosen], _held_arms(len(chosen), random))
    chosen = some(0.35)
    windows[chosen] = blend(windows[chosen], _stances(len(chosen), random))
    chosen = some(0.25)
    lean = random.normal(0, (0.25, 0.2, 0), (len(chosen), 1, 3))
    upper = windows[chosen, :, : SHOULDERS + 1]
    upper[:, :, :SHOULDERS] = unit(upper[:, :, :SHOULDERS] + lean[:, None])
    upper[:, :, SHOULDERS] = unit(upper[:, :, SHOULDERS] - dot(upper[:, :, SHOULDERS], lean)[..., None] * (0, 0, 1))
    windows[chosen, :, : SHOULDERS + 1] = upper
    windows[:, :, ARMS] = arms @ chest_axes(windows)
    chosen = some(0.25)
    nudges = random.normal(0, 0.2, (len(chosen), 1, len(SEGMENT), 3))
    nudges[:, :, LEGS] *= 0.5
    nudges[:, :, : HIPS + 1] *= (1, 1, 0.3)
    nudges[:, :, TORSO] = 0
    windows[chosen] = unit(windows[chosen] + nudges)
    chosen = some(0.04)  # Lying, leaning on the hands, or upside down.
    axes = unit(random.normal(0, (1, 0.7, 0), (len(chosen), 3))) * random.normal(1.5, 0.6, (len(chosen), 1))
    windows[chosen] = windows[chosen] @ Rotation.from_rotvec(axes).as_matrix()[:, None]
    return windows


def _held_arms(count: int, random: np.random.Generator) -> np.ndarray:
    """Return (count, ARMS, 3) arms anywhere within their reach, in the chest's axes. Many pairs are symmetric."""
    shape = (count, 2)
    raised = np.where(random.random(shape) < 0.25, random.uniform(0.05, 0.3, shape), random.uniform(0.1, 3.0, shape))
    ahead = np.where(random.random(shape) < 0.4, random.normal(0.2, 0.2, shape), random.uniform(-0.4, 1.9, shape))
    upper = np.stack([np.sin(raised) * np.cos(ahead), -np.sin(raised) * np.sin(ahead), -np.cos(raised)], axis=-1)
    bend = np.where(random.random(shape) < 0.45, random.uniform(0.05, 0.45, shape), random.uniform(0.3, 2.4, shape))
    towards = random.normal((-0.4, -0.7, 0.4), 0.5, (*shape, 3))
    towards = unit(towards - dot(towards, upper)[..., None] * upper)
    arms = np.stack([upper, upper * np.cos(bend)[..., None] + towards * np.sin(bend)[..., None]], axis=1)
    arms[::2, :, 1] = arms[::2, :, 0]
    arms[..., 0] *= OUTWARD
    return arms.reshape(count, 4, 3)


def _stances(count: int, random: np.random.Generator) -> np.ndarray:
    """Return (count, segments, 3) bodies that stand straight, stride, bend their knees, sit, lift a leg or bow."""
    kind = random.choice(5, (count, 1), p=(0.35, 0.15, 0.2, 0.15, 0.15))
    striding, bending, sitting, lifting = (kind == each for each in range(1, 5))

    def between(low: float, high: float) -> np.ndarray:
        return random.uniform(low, high, (count, 1))

    bend, stride = bending * between(0, 1), striding * between(-0.4, 0.4) * OUTWARD
    # Radians by which each points ahead of straight down.
    thigh = between(-0.05, 0.05) + 1.5 * bend + sitting * between(1.1, 1.6) + stride + 0.1 * striding
    shin = between(-0.12, 0) - 0.65 * bend**0.6 + sitting * between(-0.4, 0.25) + stride
    shin -= striding * random.exponential(0.22, (count, 2))
    turnout = between(0, 1) ** 3 * OUTWARD + random.normal(0.05, 0.1, (count, 2)) * OUTWARD
    apart = (between(0, 1) ** 3 * 0.4 - 0.02) * OUTWARD
    lifted = lifting * np.eye(2)[random.integers(2, size=count)]
    height = lifted * between(0.3, 1.6)
    thigh, shin = thigh + height, shin + height - lifted * np.maximum(between(-1.5, 1.8), 0)
    turnout = turnout + lifted * between(-0.3, 1.5) * OUTWARD
    stances = np.zeros((count, len(SEGMENT), 3))
    for segments, angle in ((THIGHS, thigh), (SHINS, shin)):
        stances[:, segments] = rotate_z(
            np.stack([np.zeros_like(angle), -np.sin(angle), -np.cos(angle)], axis=-1), turnout
        )
        stances[:, segments, 0] += apart
    stances[:, FEET] = rotate_z(_FLAT_FOOT, turnout) + lifted[..., None] * between(0, 2)[..., None] * stances[:, SHINS]
    lean = (between(-0.06, 0.06) + bend * between(0, 0.9) + sitting * between(-0.15, 0.2))[:, 0]
    lean += (random.random(count) < 0.06) * random.uniform(0.3, 1.7, count)
    for segment, angle in ((TORSO, lean), (HEAD, lean + _HEAD_AHEAD)):
        stances[:, segment, 1:] = np.c_[-np.sin(angle), np.cos(angle)]
    stances[:, [SHOULDERS, HIPS], 0] = 1
    return unit(stances)
