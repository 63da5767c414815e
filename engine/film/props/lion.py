"""A southern lion. Its head looks along -Y, with the hands at the origin; its cloth hangs from a ridge along +Y."""

import numpy as np

from ...motion.series import unit
from ...reports.palette import rgb
from .paints import (
    BLACK,
    BLUE,
    BRONZE,
    DEEP_GREEN,
    DEEP_RED,
    FLAME,
    GOLD,
    GREEN,
    HAIR,
    ORANGE,
    PALE_GOLD,
    PALE_GREEN,
    PINK,
    RED,
    SILVER,
    WHITE,
)
from .shapes import (
    Points,
    Shape,
    X,
    Y,
    Z,
    ball,
    banded_ball,
    fur,
    gradient,
    grid,
    join,
    lathe,
    locks,
    pom_pom,
    smooth,
    sweep,
    tube,
)

_CENTRE, _RADII = np.array([0, 0.13, 0.17]), np.array([0.36, 0.39, 0.41])
_RIM = -24
"""Degrees of latitude at which the shell ends."""
_TIERS = 6


def _on_shell(round_from_front: Points, up: Points, lift: float = 0) -> np.ndarray:
    """Return points on the papier-mâché shell by their degrees of longitude and latitude, or `lift` metres off it."""
    a, b = np.broadcast_arrays(np.radians(round_from_front), np.radians(up))
    level = np.abs(np.cos(b)) ** 0.75
    return _CENTRE + np.stack([level * np.sin(a), -level * np.cos(a), np.sin(b)], axis=-1) * (_RADII + lift)


def _normal(point: np.ndarray) -> np.ndarray:
    return unit(point - _CENTRE)


def head() -> Shape:
    """Model the head, with its horn, mirror, eyes, ears, pom-poms, fur and beard."""
    sides = join(_eye(), _ear(), _paintwork(), _pom_poms()).paired()
    return join(_shell(), _horn(), _mirror(), _muzzle(), _jaw(), sides)


def _shell() -> Shape:
    round_from_front, up = np.arange(0, 360, 7.5), np.linspace(_RIM, 90, 24)[:, None]
    shell = grid(
        _on_shell(round_from_front, up), gradient((DEEP_RED, RED, RED, RED, ORANGE), (up - _RIM) / (90 - _RIM))
    )
    rim = np.linspace(50, 310, 14)
    crest = _on_shell([-100, -112, -130, 180, 130, 112, 100], [-20, 15, 45, 62, 45, 15, -20], 0.01)
    return join(shell, fur(_on_shell(rim, _RIM, 0.01), 0.034, 0.7), fur(crest, 0.036, 0.7))


def _paintwork() -> Shape:
    """Scrolls on the cheek, stripes over the crown, and sequins."""
    turns, strokes = np.linspace(0, 1, 40), []
    for longitude, latitude, reach, colour in (
        (80, 2, 17, GOLD),
        (88, 36, 12, PALE_GREEN),
        (130, 0, 14, GOLD),
        (162, 14, 14, GOLD),
    ):
        radii, angles = reach * (1 - 0.9 * turns), 4.2 * np.pi * turns
        for lift, width, paint in ((0, 0.021, BLACK), (0.005, 0.013, colour)):
            path = _on_shell(longitude + radii * np.cos(angles), latitude + radii * np.sin(angles), lift)
            strokes.append(sweep(path, width * (1 - 0.5 * turns), rgb(paint)[None], 6, 0.3, _normal(path)))
    for longitude, colour in ((22, GREEN), (42, GOLD), (62, BLUE), (84, GOLD)):
        path = _on_shell(longitude + 14 * turns**2, 46 + 34 * turns, 0.003)
        strokes.append(sweep(path, 0.026 * np.sin(np.pi * turns), rgb(colour)[None], 6, 0.3, _normal(path)))
    sequin = lathe([(0.02, 0, BRONZE), (0.017, 0.008, GOLD), (0.013, 0.008, SILVER), (0, 0.012, WHITE)], 10)
    return join(*strokes, *(sequin.placed(at, _normal(at)) for at in _on_shell(np.arange(62, 180, 11), -16)))


def _eye() -> Shape:
    centre, gaze = _on_shell(29, 17, -0.025), np.array([0.36, -0.93, 0.05])
    eyeball = banded_ball(0.1, [(22, BLACK), (27, RED), (37, GOLD), (41, BLACK), (180, WHITE)])
    rings = [
        (0.15, -0.04, DEEP_GREEN),
        (0.142, 0.03, GREEN),
        (0.124, 0.042, PALE_GREEN),
        (0.123, 0.043, GOLD),
        (0.108, 0.05, PALE_GOLD),
        (0.107, 0.05, BLACK),
        (0.08, 0.05, BLACK),
    ]
    glint = ball(0.012, WHITE).moved(centre + 0.098 * unit(gaze + np.array([0.12, 0, 0.2])))
    brow = _on_shell([8, 14, 28, 44, 58, 68], [22, 35, 42, 39, 31, 33], 0.05)
    lashes = _on_shell([12, 20, 32, 46, 54], [6, -2, -4, 2, 14], 0.03)
    lid = banded_ball(0.107, [(34, GOLD), (46, RED), (52, GOLD), (58, BLACK)]).placed(centre, (-0.28, 0.02, 1))
    return join(
        lid,
        eyeball.placed(centre, gaze),
        lathe(rings, 24).placed(centre, gaze),
        glint,
        fur(brow, 0.045, density=1.6),
        fur(lashes, 0.018, 0.6),
    )


def _ear() -> Shape:
    root, facing = _on_shell(84, 46, 0.09), (0.35, -0.9, 0.1)
    leaf = lathe(
        [
            (0, -0.03, RED),
            (0.1, 0, RED),
            (0.075, 0.006, GOLD),
            (0.06, 0, GREEN),
            (0.04, -0.004, PINK),
            (0, -0.01, DEEP_RED),
        ]
    )
    angles = np.linspace(0, 2 * np.pi, 11)
    edge = fur(0.1 * np.c_[np.cos(angles), np.sin(angles), np.zeros(11)], 0.028)
    return join(leaf, edge).scaled((1, 1.15, 1)).placed(root, facing)


def _pom_poms() -> Shape:
    """Two on springs beside the nose, and more round the horn."""
    parts = []
    for root, reach, radius, colours in (
        ((0.09, -0.33, 0.16), (0.06, -0.11, 0.04), 0.045, (GREEN, PALE_GREEN)),
        (_on_shell(26, 56), (0.04, -0.07, 0.11), 0.036, (ORANGE, PALE_GOLD)),
        (_on_shell(52, 54), (0.07, -0.04, 0.11), 0.03, (RED, PINK)),
    ):
        tip = np.add(root, reach)
        parts += [tube([root, tip], [0.005, 0.005], [GOLD]), pom_pom(radius, colours).moved(tip)]
    return join(*parts)


def _horn() -> Shape:
    path = smooth([(0, 0.1, 0.53), (0, 0.12, 0.63), (0, 0.09, 0.72), (0, 0.02, 0.765), (0, -0.05, 0.75)], 8)
    shares = np.linspace(0, 1, len(path))
    ridges = np.arange(len(path)) % 6 < 2
    stripes = np.where(ridges[:, None], rgb(GREEN), gradient((GOLD, PALE_GOLD), shares))
    horn = sweep(path, (0.07 * (1 - shares) ** 1.3 + 0.014) * (1 + 0.14 * ridges), stripes, 14)
    return join(
        horn, ball(0.026, GOLD, PALE_GOLD).moved(path[-1]), fur(_on_shell(np.linspace(0, 360, 9), 80.5, 0.01), 0.028)
    )


def _mirror() -> Shape:
    """The mirror on the forehead, which frightens evil spirits off, in a ring of flames."""
    glass = lathe(
        [
            (0.08, -0.03, BRONZE),
            (0.078, 0.014, GOLD),
            (0.064, 0.02, PALE_GOLD),
            (0.06, 0.012, BLUE),
            (0.052, 0.013, SILVER),
            (0, 0.018, WHITE),
        ]
    )
    angles = np.linspace(0, 2 * np.pi, 14, endpoint=False)[:, None]
    rays = np.cos(angles) * X + np.sin(angles) * Y
    flames = locks(0.06 * rays, 0.06 * rays, 0 * rays, 0.02, (ORANGE, GOLD, PALE_GOLD), 0.4, Z)
    return join(glass, flames).placed(_on_shell(0, 47, 0.06), (0, -0.92, 0.4))


def _lip(width: float, reach: float, height: float, droop: float) -> np.ndarray:
    """Return a curve round the front, from one corner of the mouth to the other."""
    angles = np.radians(np.linspace(-90, 90, 13))
    return np.c_[width * np.sin(angles), -0.08 - reach * np.cos(angles) ** 0.6, height - droop * np.cos(angles)]


def _muzzle() -> Shape:
    bands = (
        (0.6, 0.17, RED),
        (0.82, 0.15, RED),
        (0.83, 0.15, GREEN),
        (0.92, 0.125, GREEN),
        (0.93, 0.125, GOLD),
        (1, 0.08, GOLD),
        (0.98, 0.03, RED),
        (0, 0.03, DEEP_RED),
    )
    rows = np.array([_lip(0.32 * share, 0.33 * share, height, -0.01) for share, height, _ in bands])
    snout = grid(
        smooth(rows.transpose(1, 0, 2).reshape(13, -1), 3).reshape(-1, len(bands), 3),
        np.array([rgb(c) for *_, c in bands]),
        closed=False,
    )
    nostril = banded_ball(0.04, [(30, BLACK), (48, GOLD), (180, RED)]).placed((0.062, -0.345, 0.17), (0.4, -0.9, 0))
    bridge = tube(
        [(0, -0.24, 0.38), (0, -0.28, 0.28), (0, -0.33, 0.2)], [0.02, 0.035, 0.05], (GOLD, GREEN, GOLD, GREEN, GOLD)
    )
    nose = ball(0.058, DEEP_RED, RED, ORANGE).moved((0, -0.36, 0.19))
    return join(snout, nostril.paired(), nose, bridge, fur(_lip(0.33, 0.34, 0.06, -0.02), 0.03))


def _jaw() -> Shape:
    edge = _lip(0.3, 0.3, -0.02, 0.1)
    hinge = edge * (0.9, 0, 0) + (0, 0, -0.02)
    floor = grid(
        np.stack([hinge + 0.08 * Z, hinge * 0.3 + edge * 0.7, edge])[:, ::-1],
        gradient((BLACK, RED, GOLD), np.array([[0], [0.5], [1]])),
        closed=False,
    )
    tongue = tube(
        [(0, -0.05, -0.02), (0, -0.22, -0.05), (0, -0.36, -0.08)],
        [0.08, 0.1, 0.09, 0.03],
        (DEEP_RED, RED, PINK),
        0.2,
        Z,
    )
    rng, roots = np.random.default_rng(3), smooth(edge[2:-2], 8)
    lengths = (0.3 - 0.6 * np.abs(roots[:, :1])) * rng.uniform(0.7, 1.1, (len(roots), 1))
    beard = locks(roots, -lengths * Z - roots * 0.15 * X, rng.normal(0, 0.015, roots.shape), 0.017, HAIR)
    return join(floor, tongue, beard, fur(edge, 0.028))


def body(ridge: float) -> Shape:
    """Model the cloth, in scalloped tiers that are trimmed with fur, and the tail."""

    def surface(share: np.ndarray, aside: np.ndarray, lift: np.ndarray | float = 0) -> np.ndarray:
        """Return points by their share of the way back, and their way from the ridge to a hem at -1 or 1."""
        rump = np.sqrt(1 - np.clip((share - 0.8) / 0.2, 0, 1) ** 2)
        width = np.interp(share, [0, 0.3], [0.25, 0.33]) * rump + lift
        folds = 1 + 0.07 * aside**2 * np.sin(share * 38)
        x = width * np.tanh(2.6 * aside) * folds
        y = share * ridge + (1 - rump) * 0.14 * np.tanh(3 * np.abs(aside))
        z = lift - 0.58 * (np.hypot(aside, 0.3) - 0.3) / 0.744 - 0.05 * (1 - rump) * (1 - np.abs(aside))
        return np.stack(np.broadcast_arrays(x, y, z), axis=-1)

    aside, along = np.linspace(-1, 1, 61), np.array([0, 0.3, 0.56, 0.57, 0.63, 0.64, 0.76, 0.77, 1])[:, None]
    scallops = 0.05 * np.abs(np.sin(2.5 * np.pi * (aside + 1)))
    parts = [grid(surface(1 - np.linspace(1, 0, 40)[:, None] ** 1.5, aside[::2]), rgb(RED), closed=False)]
    for tier in range(_TIERS):
        shades = [DEEP_RED, RED, RED, BLACK, BLACK, GOLD, PALE_GOLD, GREEN, GREEN]
        shades = shades if tier % 2 else [ORANGE, GOLD, PALE_GOLD, BLACK, BLACK, GREEN, PALE_GREEN, RED, RED]
        flounce = surface((0.13 + 0.155 * tier + scallops - 0.165 * (1 - along)).clip(0), aside, 0.006 + 0.02 * along)
        parts.append(grid(flounce, np.array(list(map(rgb, shades)))[:, None], closed=False))
        parts.append(fur(flounce[-1, ::2], 0.022, density=0.25))
    parts.append(fur(surface(np.linspace(0, 1, 25), np.array(1.0), 0.01), 0.03, density=0.35).paired())
    rng = np.random.default_rng(4)
    plume = unit(np.array([0, 0.6, 0.8]) + rng.normal(0, 0.28, (40, 3))) * rng.uniform(0.18, 0.3, (40, 1))
    root = np.array([0, ridge - 0.03, -0.04])
    parts += [locks(root, plume, 0.05 * Y - 0.04 * Z, 0.03, HAIR), pom_pom(0.07, FLAME[1:]).moved(root + 0.03 * Z)]
    return join(*parts)
