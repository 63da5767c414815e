"""A golden dragon. Its head looks along -Y from the top of the first pole, and its body lies along +Y."""

import numpy as np

from ...motion.series import unit
from ...props.paths import DRAGON_RADIUS
from ...reports.palette import rgb
from .paints import (
    BLACK,
    BRONZE,
    DEEP_GREEN,
    DEEP_RED,
    FLAME,
    GOLD,
    GREEN,
    HAIR,
    IVORY,
    JADE,
    ORANGE,
    PALE_GOLD,
    PINK,
    RED,
    WHITE,
)
from .shapes import Points, Shape, X, Y, Z, ball, banded_ball, circle, gradient, grid, join, locks, smooth, sweep, tube

_TAIL = 0.75
_SCALE_PITCH, _SCALES_ROUND = 0.14, 6
_BELLY = np.radians(48)
"""Half of the angle that has plates instead of scales."""
_HEAD_SIZE = 1.2
_SKULL = (
    (0.24, 0.0, 0.13, 0.14), (0.12, 0.04, 0.23, 0.22), (-0.06, 0.1, 0.27, 0.23), (-0.24, 0.15, 0.23, 0.16),
    (-0.4, 0.14, 0.165, 0.09), (-0.55, 0.15, 0.165, 0.08), (-0.69, 0.19, 0.18, 0.085), (-0.77, 0.22, 0.13, 0.06),
    (-0.8, 0.23, 0, 0),
)  # fmt: skip
_JAW = (
    (0.12, -0.06, 0.15, 0.1), (-0.05, -0.11, 0.22, 0.1), (-0.25, -0.15, 0.17, 0.06), (-0.45, -0.21, 0.14, 0.05),
    (-0.6, -0.23, 0.135, 0.05), (-0.67, -0.22, 0.09, 0.035), (-0.69, -0.215, 0, 0),
)  # fmt: skip
"""Cross-sections: how far back, how high, half the width and half the height."""
_UPPER_LIP = (
    (0, -0.805, 0.2),
    (0.13, -0.77, 0.175),
    (0.185, -0.67, 0.135),
    (0.17, -0.54, 0.1),
    (0.18, -0.39, 0.085),
    (0.235, -0.24, 0.06),
)
_LOWER_LIP = (
    (0.215, -0.17, -0.09),
    (0.17, -0.3, -0.135),
    (0.145, -0.45, -0.18),
    (0.135, -0.6, -0.2),
    (0.08, -0.675, -0.195),
    (0, -0.695, -0.19),
)


def head() -> Shape:
    """Model the head, with its open jaws, antlers, whiskers, mane and beard."""
    sides = join(_mouth(), _eye(), _nose(), _antler(), _cheek()).paired()
    return join(_loft(_SKULL, -1), _loft(_JAW, 1), _tongue(), _brow(), _mane(), _beard(), sides).scaled(_HEAD_SIZE)


def _loft(sections: Points, mouth: int) -> Shape:
    """Skin some cross-sections in gold, with the inside of the mouth above or below."""
    y, z, wide, high = smooth(sections, 4).T[:, :, None, None]
    cos, sin = circle(28)
    points = wide * np.sign(cos) * np.abs(cos) ** 0.8 * X + y * Y + (z + high * np.sign(sin) * np.abs(sin) ** 0.8) * Z
    skin = gradient((ORANGE, ORANGE, GOLD, GOLD, PALE_GOLD), (sin[:, 0] + 1) / 2)
    return grid(points, np.where((sin * mouth > 0.5) & (y < 0), rgb(DEEP_RED), skin))


def _mouth() -> Shape:
    lips = (*_UPPER_LIP, (0.265, -0.12, 0), *_LOWER_LIP)
    upper, lower = smooth(_UPPER_LIP, 2)[1:-1] * (0.9, 0.985, 1), smooth(_LOWER_LIP, 2)[2:-1] * (0.88, 0.98, 1)
    tooth = (IVORY, WHITE)
    return join(
        tube(lips, [0.024, 0.024, 0.034, 0.022, 0.022], [RED]),
        locks(upper, -0.08 * Z, 0.01 * Y, 0.022, tooth),
        locks(lower, 0.07 * Z, 0.01 * Y, 0.019, tooth),
        locks([(0.16, -0.69, 0.14), (0.2, -0.3, 0.08)], (0.01, -0.02, -0.19), 0.035 * Y, 0.03, tooth),
        locks((0.12, -0.6, -0.2), (0.02, -0.02, 0.16), 0.03 * Y, 0.026, tooth),
    )


def _tongue() -> Shape:
    path = [
        (0, -0.05, -0.05),
        (0, -0.3, -0.05),
        (0, -0.5, -0.12),
        (0, -0.68, -0.09),
        (0, -0.8, -0.01),
        (0, -0.9, -0.02),
    ]
    return tube(path, [0.09, 0.075, 0.06, 0.045, 0], (DEEP_RED, RED, PINK), 0.35, Z)


def _eye() -> Shape:
    centre, gaze = np.array([0.155, -0.27, 0.27]), (0.72, -0.68, 0.12)
    eyeball = banded_ball(0.088, [(21, BLACK), (33, ORANGE), (38, BLACK), (180, WHITE)])
    lid = [(0.07, -0.36, 0.25), (0.11, -0.34, 0.335), (0.18, -0.27, 0.36), (0.245, -0.19, 0.32), (0.28, -0.08, 0.33)]
    bag = [(0.08, -0.36, 0.23), (0.17, -0.34, 0.19), (0.24, -0.25, 0.2), (0.26, -0.17, 0.29)]
    flames = smooth(lid, 2)[2:]
    reach = np.linspace((0.0, 0.08, 0.17), (0.14, 0.24, 0.1), len(flames))
    return join(
        eyeball.placed(centre, gaze),
        ball(0.011, WHITE).moved(centre + 0.086 * unit(np.add(gaze, (0, -0.1, 0.2)))),
        tube(lid, [0.012, 0.034, 0.036, 0.028, 0], (DEEP_GREEN, GREEN, GREEN), normal=gaze),
        tube(bag, [0.008, 0.017, 0.017, 0.008], [RED], normal=gaze),
        locks(flames, reach, (0, 0.03, 0.04), 0.036, JADE, 0.45, gaze),
    )


def _nose() -> Shape:
    nostril = banded_ball(0.058, [(30, BLACK), (46, DEEP_RED), (180, RED)]).placed(
        (0.09, -0.72, 0.28), (0.5, -0.85, 0.1)
    )
    whisker = [(0.13, -0.7, 0.25), (0.27, -0.8, 0.28), (0.38, -0.9, 0.41), (0.44, -0.85, 0.57), (0.48, -0.68, 0.64)]
    whisker += [(0.52, -0.58, 0.76), (0.54, -0.64, 0.88), (0.54, -0.74, 0.86), (0.54, -0.73, 0.79)]
    bristles = smooth(_UPPER_LIP[2:], 2)
    return join(
        nostril,
        tube(whisker, [0.016, 0.012, 0.009, 0.004], (GOLD, PALE_GOLD)),
        locks(bristles, (0.07, 0.09, 0.05), 0.02 * Z, 0.026, (ORANGE, RED, RED), 0.4),
    )


def _brow() -> Shape:
    """The midline: the tip of the nose, the wrinkles behind it, and a pearl on the forehead."""
    wrinkles = [
        tube(
            [
                (-0.13, y, z - 0.05),
                (-0.07, y - 0.01, z - 0.008),
                (0, y - 0.02, z),
                (0.07, y - 0.01, z - 0.008),
                (0.13, y, z - 0.05),
            ],
            [0.006, 0.024, 0.028, 0.024, 0.006],
            (ORANGE, PALE_GOLD, ORANGE),
            normal=Y,
        )
        for y, z in ((-0.58, 0.235), (-0.51, 0.225), (-0.44, 0.228))
    ]
    fan = np.linspace(-1, 1, 5)[:, None]
    return join(
        *wrinkles,
        ball(0.075, RED, RED, ORANGE).moved((0, -0.745, 0.305)),
        ball(0.115, GOLD, GOLD, PALE_GOLD).moved((0, -0.16, 0.29)),
        ball(0.048, DEEP_RED, RED, PINK).moved((0, -0.24, 0.385)),
        locks(
            (0, -0.17, 0.37) + fan * 0.04 * X,
            (0, 0.1, 0.2) + fan * 0.08 * X - fan**2 * 0.07 * Z,
            0.04 * Y,
            0.032,
            FLAME,
            0.6,
            Y,
        ),
    )


def _antler() -> Shape:
    horn = (BRONZE, IVORY, IVORY, WHITE)
    beam = [(0.1, -0.06, 0.28), (0.14, 0.06, 0.46), (0.2, 0.26, 0.58), (0.26, 0.46, 0.68), (0.28, 0.58, 0.86)]
    tines = (
        [beam[1], (0.16, 0.03, 0.58), (0.17, -0.04, 0.68)],
        [beam[2], (0.22, 0.27, 0.71), (0.22, 0.22, 0.83)],
        [beam[3], (0.31, 0.6, 0.68), (0.35, 0.72, 0.73)],
    )
    return join(
        tube(beam, [0.048, 0.038, 0.032, 0.028, 0.022, 0.004], horn),
        *(tube(tine, [0.028, 0.024, 0.018, 0.003], horn[1:]) for tine in tines),
    )


def _cheek() -> Shape:
    """The ear, and the fan of spines behind the corner of the mouth."""
    angles = np.radians(np.linspace(-75, 40, 7))[:, None]
    rays = np.cos(angles) * Y + np.sin(angles) * Z
    ear = [(0.22, -0.02, 0.22), (0.33, 0.05, 0.28), (0.45, 0.16, 0.36)]
    return join(
        locks((0.25, -0.13, 0) + 0.05 * rays, 0.24 * rays + 0.1 * X, 0.04 * Y, 0.042, JADE, 0.4, X),
        tube(ear, [0.03, 0.07, 0.06, 0], (ORANGE, GOLD, PALE_GOLD), 0.35, (0.5, -0.8, 0)),
    )


def _mane() -> Shape:
    rng, layers = np.random.default_rng(1), []
    for back, flare, reach, count in ((0.0, 0.22, 0.36, 20), (0.08, 0.2, 0.5, 19), (0.18, 0.1, 0.56, 16)):
        cos, sin = circle(count)
        out = cos * Z + sin * X
        roots = (0, back, 0.04) + out * (0.23 - 0.35 * back)
        lengths = rng.uniform(0.85, 1.15, (count, 1))
        layers.append(
            locks(roots, (out * flare + reach * Y) * lengths, 0.11 * out + 0.06 * Z, 0.062, FLAME, 0.5, out, 10)
        )
    return join(*layers)


def _beard() -> Shape:
    rng = np.random.default_rng(2)
    roots = np.c_[rng.uniform(-0.09, 0.09, 22), np.linspace(-0.64, -0.3, 22), np.linspace(-0.25, -0.19, 22)]
    reach = np.linspace((0, 0.04, -0.34), (0, 0.12, -0.14), 22) * rng.uniform(0.8, 1.1, (22, 1)) + roots * 0.3 * X
    return locks(roots, reach, 0.07 * Y, 0.03, HAIR, rows=9)


def body(last_pole: float) -> Shape:
    """Model the body and tail, for a last pole that is this far behind the first."""
    end = last_pole + _TAIL
    rows = np.arange(0, end - _SCALE_PITCH, _SCALE_PITCH)
    flank = np.pi - _BELLY
    under = grid(
        _surface(end, np.r_[rows[::2], end][:, None], np.linspace(-flank, flank, 9), -0.03), rgb(DEEP_RED), closed=False
    )
    fins = _surface(end, np.arange(0.5, end - 0.1, 0.2), np.array(0.0), -0.2)
    heights = np.where(np.arange(len(fins)) % 2, 0.7, 1)[:, None]
    fin = locks(fins, heights * (0, 0.13, 0.25), 0.05 * Y, 0.085, FLAME, 0.2, X, 6)
    return join(under, _scales(end, rows), _belly(end, rows), fin, _tail().moved((0, end - 0.1, 0)))


def _surface(end: float, y: np.ndarray, angle: np.ndarray, lift: np.ndarray | float) -> np.ndarray:
    """Return points by their distance from the head, and their angle round from the back."""
    radius = DRAGON_RADIUS * np.interp(y / end, [0, 0.1, 0.7, 0.9, 1], [0.92, 1, 1, 0.72, 0.25]) * (1 + lift)
    return np.stack(np.broadcast_arrays(radius * np.sin(angle), y, radius * np.cos(angle)), axis=-1)


def _scales(end: float, rows: np.ndarray) -> Shape:
    """Lay rounded scales like roof tiles, each dark at its root and bright at its rim."""
    step = 2 * (np.pi - _BELLY) / _SCALES_ROUND
    centres = [
        (y, (column - (_SCALES_ROUND - row % 2) / 2) * step)
        for row, y in enumerate(rows)
        for column in range(_SCALES_ROUND + 1 - row % 2)
    ]
    y, angle = np.array(centres).T[:, :, None, None]
    aside, along = np.array([-1, -0.65, 0, 0.65, 1]), np.array([[0.0], [1.0]])
    reach = _SCALE_PITCH * (0.1 + along * np.array([0.85, 1.55, 1.85, 1.55, 0.85]))
    points = _surface(
        end,
        y + reach - _SCALE_PITCH,
        (angle + 0.6 * step * aside).clip(_BELLY - np.pi, np.pi - _BELLY),
        0.06 * reach / _SCALE_PITCH,
    )
    return grid(
        points, gradient((DEEP_RED, GOLD, PALE_GOLD), along * np.array([0.4, 0.6, 0.75, 0.6, 0.4])), closed=False
    )


def _belly(end: float, rows: np.ndarray) -> Shape:
    """Overlapping plates, between two green seams."""
    along = np.array([[0.0], [1.1]])
    plates = _surface(
        end, rows[:, None, None] + along * _SCALE_PITCH, np.pi + np.linspace(-_BELLY, _BELLY, 5), 0.08 * along
    )
    seam = _surface(end, rows, np.array(np.pi - _BELLY), 0.08)
    piping = sweep(seam, np.full(len(seam), 0.02), rgb(GREEN)[None], 4).paired()
    return join(grid(plates, gradient((BRONZE, IVORY, WHITE), along * 0.7 + 0.15), closed=False), piping)


def _tail() -> Shape:
    layers = []
    for count, reach, aside, colours in ((9, 0.8, 0, FLAME), (6, 0.48, 0.05, JADE), (6, 0.48, -0.05, JADE)):
        angles = np.radians(np.linspace(-48, 48, count))[:, None]
        rays = np.cos(angles) ** 2 * Y + np.sin(angles) * 0.8 * Z
        layers.append(
            locks(aside * 0.5 * X - 0.1 * Y, rays * reach + aside * X, 0.1 * reach * Z, 0.08, colours, 0.3, X, 10)
        )
    return join(*layers)
