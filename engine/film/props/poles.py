"""Poles, which lie along Z with the hands at the origin."""

from ...props.paths import POLE_REACH
from .paints import BRONZE, DEEP_RED, GOLD, PALE_GOLD, RED
from .shapes import Shape, join, lathe

_RADIUS, _BUTT = 0.019, -0.45


def _shaft(top: float) -> Shape:
    return join(lathe([(_RADIUS, _BUTT, DEEP_RED), (_RADIUS, top, RED)], 8), _ferrule(_BUTT))


def _ferrule(height: float) -> Shape:
    wide = 1.35 * _RADIUS
    profile = [(0, -0.04, BRONZE), (wide, -0.035, BRONZE), (wide, 0.035, PALE_GOLD), (0, 0.04, GOLD)]
    return lathe(profile, 8).moved((0, 0, height))


def staff() -> Shape:
    """A lacquered pole with brass ends."""
    return join(_shaft(POLE_REACH), _ferrule(POLE_REACH))


def dragon_pole() -> Shape:
    """A pole with a brass cup, in which the dragon's belly sits."""
    cup = lathe([(_RADIUS, -0.32, BRONZE), (0.03, -0.22, GOLD), (0.07, -0.16, PALE_GOLD), (0, -0.1, GOLD)], 8)
    return join(_shaft(POLE_REACH), cup.moved((0, 0, POLE_REACH)))
