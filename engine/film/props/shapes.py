"""A small kit for modelling with numpy: coloured grids, tubes, turned profiles and locks of hair."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...motion import quaternions as q
from ...motion.series import cross, length, unit
from ...props.curves import spline_weights
from ...reports.palette import rgb
from .paints import HAIR, WHITE

X, Y, Z = np.eye(3)
Points = Any
"""Anything that numpy reads as (3,) or (count, 3)."""


@dataclass(frozen=True, eq=False)
class Shape:
    """Quads with an sRGB colour at each vertex."""

    vertices: np.ndarray
    quads: np.ndarray
    colours: np.ndarray
    is_hair: np.ndarray
    """For each quad, whether a quick painting may leave it out."""

    def moved(self, offset: Points) -> "Shape":
        return replace(self, vertices=self.vertices + offset)

    def scaled(self, factors: Points) -> "Shape":
        return replace(self, vertices=self.vertices * factors)

    def placed(self, place: Points, direction: Points) -> "Shape":
        """Move it, with its Z turned to a direction."""
        return replace(self, vertices=q.rotate(q.swing(Z, unit(np.array(direction, float))), self.vertices) + place)

    def paired(self) -> "Shape":
        """Add its mirror image on the other side."""
        return join(self, replace(self, vertices=self.vertices * (-1, 1, 1), quads=self.quads[:, ::-1]))


def join(*shapes: Shape) -> Shape:
    """Make one shape of several."""
    starts = np.cumsum([0, *(len(shape.vertices) for shape in shapes)])
    quads = np.concatenate([shape.quads + start for shape, start in zip(shapes, starts, strict=False)])
    vertices, colours, is_hair = map(
        np.concatenate, zip(*((s.vertices, s.colours, s.is_hair) for s in shapes), strict=True)
    )
    return Shape(vertices, quads, colours, is_hair)


def gradient(colours: Sequence[str], shares: np.ndarray) -> np.ndarray:
    """Return the colour at each share, from 0 to 1, of the way through evenly spaced colours."""
    stops = np.array([rgb(colour) for colour in colours])
    return np.stack([np.interp(shares, np.linspace(0, 1, len(stops)), channel) for channel in stops.T], axis=-1)


def smooth(values: Points, steps: int = 5) -> np.ndarray:
    """Return a curve through some points or numbers."""
    return spline_weights(len(values), steps) @ np.array(values, float)


def grid(points: np.ndarray, colours: np.ndarray, closed: bool = True) -> Shape:
    """Cover (..., rows, columns, 3) points with quads. If `closed`, each row is a ring."""
    index = np.arange(points.size // 3).reshape(-1, *points.shape[-3:-1])
    index = np.concatenate([index, index[..., :1]], axis=-1) if closed else index
    quads = np.stack([index[:, :-1, :-1], index[:, :-1, 1:], index[:, 1:, 1:], index[:, 1:, :-1]], axis=-1)
    colours = np.broadcast_to(colours, points.shape).reshape(-1, 3)
    return Shape(points.reshape(-1, 3), quads.reshape(-1, 4), colours, np.zeros(quads.size // 4, bool))


def circle(sides: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the cosines and sines of a whole turn, as columns."""
    angles = np.arange(sides)[:, None] * 2 * np.pi / sides
    return np.cos(angles), np.sin(angles)


def sweep(
    paths: np.ndarray, radii: np.ndarray, colours: np.ndarray, sides: int, flat: float = 1, normal: Points = None
) -> Shape:
    """Put a tube round each of (..., rows, 3) paths. It is `flat` times as thick toward `normal`."""
    along = unit(np.gradient(paths, axis=-2))
    if normal is None:  # Square to the plane that each path most nearly lies in, so that no tube twists.
        normal = np.linalg.eigh(np.swapaxes(along, -1, -2) @ along)[1][..., None, :, 0]
    wide = unit(cross(along, np.broadcast_to(normal, along.shape)))
    cos, sin = circle(sides)
    rings = wide[..., None, :] * cos + cross(along, wide)[..., None, :] * sin * flat
    return grid(paths[..., None, :] + rings * radii[..., None, None], colours[..., None, :])


def tube(
    points: Points, radii: Sequence[float], colours: Sequence[str], flat: float = 1, normal: Points = None
) -> Shape:
    """Run a smooth tube through points. Its radii and colours are spread evenly along it."""
    path = smooth(points)
    shares = np.linspace(0, 1, len(path))
    widths = np.interp(shares, np.linspace(0, 1, len(radii)), radii)
    return sweep(path, widths, gradient(colours, shares), 8, flat, normal)


def lathe(profile: Sequence[tuple[float, float, str]], sides: int = 20) -> Shape:
    """Turn a profile of radii, heights and colours about Z, from the bottom up."""
    cos, sin = circle(sides)
    points = [radius * (cos * X + sin * Y) + height * Z for radius, height, _ in profile]
    return grid(np.array(points), np.array([rgb(colour) for *_, colour in profile])[:, None])


def ball(radius: float, *colours: str) -> Shape:
    """Make a ball that shades through colours from the bottom to the top."""
    angles, (cos, sin) = np.linspace(0, np.pi, 11)[:, None, None], circle(14)
    points = np.sin(angles) * (cos * X + sin * Y) - np.cos(angles) * Z
    return grid(radius * points, gradient(colours, angles[..., 0] / np.pi))


def banded_ball(radius: float, bands: Sequence[tuple[float, str]]) -> Shape:
    """Make a ball with sharp rings about Z, as an eye has. Each band ends at some degrees from the top."""
    profile, start = [], 0.0
    for end, colour in bands:
        angles = np.radians(np.linspace(start, end - 0.5, 2 + int(end - start) // 14))
        profile += [(radius * np.sin(angle), radius * np.cos(angle), colour) for angle in angles]
        start = end
    return lathe(profile[::-1], 24)


def locks(
    roots: Points,
    reach: Points,
    curl: Points,
    width: float,
    colours: Sequence[str],
    flat: float = 1,
    normal: Points = X,
    rows: int = 7,
) -> Shape:
    """Grow pointed locks, flames or teeth. Each goes from its root by `reach`, and waves toward `curl` on the way."""
    roots, reach, curl = (each.reshape(-1, 1, 3) for each in np.broadcast_arrays(roots, reach, curl))
    t = np.linspace(0, 1, rows)
    paths = roots + reach * t[:, None] + curl * (t**3 - 0.45 * np.sin(2 * np.pi * t) * t)[:, None]
    radii = width * (0.75 + 1.3 * t) * (1 - t) ** 0.9
    return sweep(paths, radii, gradient(colours, t), 4, flat, np.reshape(normal, (-1, 1, 3)))


def fur(points: Points, radius: float, density: float = 1) -> Shape:
    """Run a strip of white fur through points: a soft roll, with hairs that are combed along it."""
    path, rng = smooth(points, 3), np.random.default_rng(0)
    distances = np.r_[0, np.cumsum(length(np.diff(path, axis=0)))]

    def along(per_radius: float) -> np.ndarray:
        at = np.linspace(0, distances[-1], 4 + int(per_radius * distances[-1] / radius))
        return np.stack([np.interp(at, distances, axis) for axis in path.T], axis=1)

    core, roots = along(1.4), along(14 * density)
    widths = radius * np.r_[0, rng.uniform(0.8, 1, len(core) - 2), 0]
    roll = sweep(core, widths, rgb(WHITE)[None], 8)
    roll = replace(roll, colours=gradient(HAIR, rng.uniform(0.2, 1, len(roll.vertices))))
    comb = unit(np.gradient(roots, axis=0))
    out = unit(cross(comb, rng.normal(size=roots.shape)))
    comb *= np.where(comb[:, 1:].sum(axis=1, keepdims=True) < 0, -1, 1)
    return join(
        roll, _hairs(roots + 0.72 * radius * out, radius * (0.55 * out + 0.7 * comb - 0.15 * Z), 0.2 * radius, HAIR)
    )


def pom_pom(radius: float, colours: Sequence[str]) -> Shape:
    """Make a woollen ball."""
    out = radius * unit(np.random.default_rng(0).normal(size=(160, 3)))
    return join(ball(radius, *colours), _hairs(0.92 * out, 0.24 * out, 0.13 * radius, colours))


def _hairs(roots: np.ndarray, reach: np.ndarray, width: float, colours: Sequence[str]) -> Shape:
    paths = np.stack([roots, roots + reach], axis=1)
    hairs = sweep(paths, width * np.array([1, 0.2]), gradient(colours, np.array([0.45, 1])), 3)
    return replace(hairs, is_hair=~hairs.is_hair)
