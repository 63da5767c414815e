"""Decides where in the picture to look for newcomers. The detector misses anybody who is small in what it is shown."""

import math

import numpy as np

from ..blazepose import Region

_LEVELS = ((1.0, 1.0), (0.55, 2.0), (0.3, 6.0))
"""Each size of tile as a share of the picture's longer side, and the seconds between looks where nothing moves."""
_OVERLAP = 0.25
_SECONDS_BETWEEN = 0.12
"""Between looks at any two tiles, which bounds the cost however much moves."""
_EAGERNESS = 100.0
"""How much sooner a tile is due when all of it moves."""


class Search:
    """Square tiles of several sizes. All are due at first; then those in which something unexplained moves go first."""

    def __init__(self, size: tuple[int, int]) -> None:
        self._size, self._tiles, periods = size, list[Region](), []
        for share, period in _LEVELS:
            side = share * max(size)
            xs, ys = (_middles(extent, side) for extent in size)
            self._tiles += [Region(x, y, side) for y in ys for x in xs]
            periods += [period] * (len(xs) * len(ys))
        self._periods = np.array(periods)
        self._edges = np.array([[[x - s / 2, y - s / 2], [x + s / 2, y + s / 2]] for x, y, s, _ in self._tiles])
        self.restart()

    def restart(self) -> None:
        """Look everywhere at the next picture, as after a cut."""
        self._urgency, self._last = np.zeros(len(self._tiles)), -math.inf

    def due(self, time: float, moving: np.ndarray, known: list[Region]) -> list[Region]:
        """Return the tiles to look at now. `moving` is a small upright mask of what has just changed."""
        if (waited := time - self._last) < _SECONDS_BETWEEN:
            return []
        self._last = time
        if waited == math.inf:
            return self._tiles
        scale, moving = np.divide(moving.shape[::-1], self._size), moving.copy()
        for x, y, side, _ in known:
            reach = np.array([0.3, 0.45]) * side
            (left, top), (right, bottom) = np.maximum(np.add((x, y), [-reach, reach]) * scale, 0).astype(int)
            moving[top : bottom + 1, left : right + 1] = False
        cells = np.maximum(self._edges * scale, 0).astype(int).reshape(-1, 4).tolist()
        shares = np.array([moving[top : bottom + 1, left : right + 1].mean() for left, top, right, bottom in cells])
        self._urgency += waited * (1 + _EAGERNESS * shares) / self._periods
        if self._urgency[best := int(self._urgency.argmax())] < 1:
            return []
        self._urgency[best] = 0
        return [self._tiles[best]]


def _middles(extent: int, side: float) -> list[float]:
    count = math.ceil((extent - 1.1 * side) / (side * (1 - _OVERLAP))) + 1
    return np.linspace(side / 2, extent - side / 2, count).tolist() if count > 1 else [extent / 2]
