"""Walks a synthetic dancer along a winding route, with feet that stay where they are put."""

from dataclasses import dataclass

import numpy as np

from ..motion.series import rotate_z

_STRIDE = 1.0
"""Metres from one footprint to the same foot's next."""
_SWING = (0.12, 0.88)
"""The part of each step in which the foot moves. For the rest, both feet are down."""


@dataclass(frozen=True, eq=False)
class Walk:
    """One dancer's way along a route that runs forward, and winds from side to side."""

    sway: float
    wavelength: float
    times: np.ndarray
    metres: np.ndarray
    """How far they have come at each of `times`."""
    start: float = 0.0
    """Where on the route they begin."""

    def carry(
        self, controls: dict[str, np.ndarray], times: np.ndarray, ahead: np.ndarray, size: float
    ) -> dict[str, np.ndarray]:
        """Return the controls that walking changes, for a dancer of this `size`.

        They get some metres `ahead` by taking longer steps, so that changes only while they walk.
        """
        from scipy.interpolate import PchipInterpolator

        walked = PchipInterpolator(self.times, self.metres)(times.clip(0, self.times[-1]))
        distances, arrivals = np.unique(walked.round(6), return_index=True)

        def gained(metres: np.ndarray) -> np.ndarray:
            return metres + np.interp(metres, distances, ahead[arrivals])

        strides, share = np.divmod(walked / _STRIDE, 1)
        carried = {"turn": controls["turn"] + np.degrees(self._heading(gained(walked)))}
        carried["hips"] = self._placed(controls["hips"], gained(walked), size)
        for foot, half in (("left_foot", 0), ("right_foot", 1)):
            swing = np.interp(2 * share - half, _SWING, (0, 1))
            footprints = _STRIDE * (strides + swing**2 * (3 - 2 * swing) + (half - 0.5) / 2)
            carried[foot] = self._placed(controls[foot], gained(footprints), size)
        return carried

    def _heading(self, walked: np.ndarray) -> np.ndarray:
        rate = 2 * np.pi / self.wavelength
        return np.arctan(self.sway * rate * np.cos(rate * (self.start + walked)))

    def _placed(self, offsets: np.ndarray, walked: np.ndarray, size: float) -> np.ndarray:
        """Move [left, forward, up] offsets to a place on the route, which is the same for dancers of every size."""
        along = self.start + walked
        place = np.c_[self.sway * np.sin(2 * np.pi * along / self.wavelength), along, np.zeros(len(along))]
        return place / size + rotate_z(offsets, -self._heading(walked))
