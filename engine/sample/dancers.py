"""What makes one synthetic dancer differ from the next: build, habits and timing."""

from dataclasses import dataclass, field

import numpy as np

from ..motion.skeleton import BONES, REST_VECTORS


@dataclass(frozen=True, eq=False)
class Dancer:
    """A synthetic dancer's build and habits. The defaults dance a choreography exactly as it is written."""

    name: str = "Model (synthetic)"
    build: np.ndarray = field(default_factory=REST_VECTORS.copy)
    """Each bone's vector in a T-pose, in metres."""
    habits: dict[str, np.ndarray] = field(default_factory=dict)
    """What they always add to each control."""
    depth: float = 1.0
    """How far they sink, against what is written."""
    bounce: float = 1.0
    elbows: float = 0.0
    """How much further out than usual their elbows point."""
    arm_lag: float = 0.05
    """Seconds by which the hands follow the body."""
    sway: tuple[float, float] = (0.0, 0.5)
    """Degrees, and cycles a second."""
    looseness: float = 0.0
    """How much one take differs from the next, in time and in shape; about 1 for a student."""


def sample_dancer(number: int) -> Dancer:
    """Make Sample A, Sample B and so on, counted from 0. The same number always gives the same dancer."""
    rng = np.random.default_rng([7, number])
    parts = {kind: rng.normal(1, 0.03) for kind in ("head", "trunk", "arm", "leg")}
    proportions = np.array([parts[bone.part.split("_")[-1]] for bone in BONES])
    habits = {name: rng.normal(0, 1.8, ()) for name in ("lean", "tilt", "twist", "nod", "toes")}
    habits |= {f"{side}_hand": rng.normal(0, 0.008, 3) for side in ("left", "right")}
    letters = chr(ord("A") + number % 26) * (1 + number // 26)
    return Dancer(
        name=f"Sample {letters} (synthetic)",
        build=REST_VECTORS * proportions[:, None] * rng.uniform(0.9, 1.08),
        habits=habits,
        depth=rng.uniform(0.95, 1.05),
        bounce=rng.uniform(0.5, 1.5),
        elbows=rng.uniform(-0.12, 0.12),
        arm_lag=rng.uniform(0.02, 0.08),
        sway=(rng.uniform(0.4, 1.6), rng.uniform(0.3, 1.1)),
        looseness=rng.uniform(0.7, 1.2),
    )
