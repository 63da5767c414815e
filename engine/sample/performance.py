"""Makes a synthetic dancer perform a choreography."""

import zlib
from collections.abc import Sequence

import numpy as np

from ..motion.take import DEFAULT_FPS, Take
from .choreography import Choreography
from .dancers import Dancer
from .faults import Fault, misplace_limb, total_amount
from .puppet import pose, size_of
from .walking import Walk

_DRIFT = {"lean": 1.0, "tilt": 0.8, "twist": 1.5, "nod": 1.5, "left_hand": 0.008, "right_hand": 0.008, "hips": 0.004}


def perform(
    dance: Choreography,
    dancer: Dancer,
    seed: int = 0,
    faults: Sequence[Fault] = (),
    fps: float = DEFAULT_FPS,
    walk: Walk | None = None,
) -> Take:
    """Make a noise-free take, placed as a loaded one would be. Each seed is another take by the same dancer."""
    from scipy.interpolate import PchipInterpolator

    rng = np.random.default_rng([seed, zlib.crc32(f"{dancer.name}{dance.name}".encode())])
    times = np.arange(round(dance.seconds * fps) + 1) / fps

    def drift(shape: tuple[int, ...] = ()) -> np.ndarray:
        rates, phases = rng.uniform(0.1, 0.45, (3, *shape)), rng.uniform(0, 1, (3, *shape))
        return np.sin(2 * np.pi * (np.multiply.outer(times, rates) + phases)).sum(axis=1) * 0.8 * dancer.looseness

    def total(kind: str, clock: np.ndarray) -> np.ndarray:
        return total_amount(faults, kind, clock, dance.phrases)

    clock = times + 0.02 * drift() - total("late", times)
    controls = {}
    for name, keys in dance.controls.items():
        # This interpolation never overshoots, so a held pose is still and a planted foot stays planted.
        lag = dancer.arm_lag if name.endswith("hand") else 0
        curve = PchipInterpolator(dance.times, keys)(np.clip(clock - lag, 0, dance.seconds))
        controls[name] = curve + dancer.habits.get(name, 0) + _DRIFT.get(name, 0) * drift(keys.shape[1:])
    controls["hips"][:, 2] *= dancer.depth * (1 - total("shallow", clock))
    controls["hips"][:, 2] -= dance.bounce * dancer.bounce * (1 + np.cos(2 * np.pi * clock * dance.tempo / 60)) / 2
    controls["tilt"] += dancer.sway[0] * np.sin(2 * np.pi * (dancer.sway[1] * times + rng.uniform()))
    controls["lean"] += total("lean", clock)
    for hand in ("left_hand", "right_hand"):
        controls[hand][:, 2] -= total("sag", clock)
    if walk:
        controls |= walk.carry(controls, times, total("close", times), size_of(dancer))
    positions = pose(controls, dancer, fps)
    for fault in faults:
        if fault.kind in ("lower", "straighten"):
            misplace_limb(positions, fault, fault.amount(clock, dance.phrases))
    return Take(f"{dancer.name}, {dance.name}", times, positions, np.ones(positions.shape[:2]), "synthetic")
