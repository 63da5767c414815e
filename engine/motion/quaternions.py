"""Rotations as (..., 4) arrays, w first as in Blender. Plain numpy, so that importing a take never waits for scipy."""

import numpy as np

from .series import cross, dot, unit

IDENTITY = np.array([1.0, 0.0, 0.0, 0.0])


def _from_parts(w: np.ndarray, vector: np.ndarray) -> np.ndarray:
    return np.concatenate([w[..., None], vector], axis=-1)


def _stacked(*components: np.ndarray) -> np.ndarray:
    """Stack along a last axis, with each component in one piece of memory, where the next sum reads it quickest."""
    return np.array([each.T for each in components]).T


def product(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Compose two rotations: `b` first, then `a`."""
    aw, ax, ay, az = (a[..., i] for i in range(4))
    bw, bx, by, bz = (b[..., i] for i in range(4))
    w, x = aw * bw - ax * bx - ay * by - az * bz, aw * bx + ax * bw + ay * bz - az * by
    y, z = aw * by - ax * bz + ay * bw + az * bx, aw * bz + ax * by - ay * bx + az * bw
    return _stacked(w, x, y, z)


def inverse(rotation: np.ndarray) -> np.ndarray:
    """Return the rotation that undoes this one."""
    return rotation * (1, -1, -1, -1)


def rotate(rotation: np.ndarray, vectors: np.ndarray) -> np.ndarray:
    """Apply rotations to vectors."""
    w, x, y, z = (rotation[..., i] for i in range(4))
    u, v, t = (vectors[..., i] for i in range(3))
    a, b, c = 2 * (y * t - z * v), 2 * (z * u - x * t), 2 * (x * v - y * u)
    return _stacked(u + w * a + y * c - z * b, v + w * b + z * a - x * c, t + w * c + x * b - y * a)


def from_axis_angle(axis: np.ndarray, radians: np.ndarray) -> np.ndarray:
    """Return the rotation by an angle about a unit axis."""
    return _from_parts(np.cos(radians / 2), np.sin(radians / 2)[..., None] * axis)


def swing(start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Return the shortest rotation from one unit vector to another."""
    # The nudge picks an axis for exact opposites, which would otherwise give no rotation at all.
    end = unit(end + np.array([1e-6, 2e-6, 3e-6]))
    return unit(_from_parts(1 + dot(start, end), cross(start, end)))


def blend(first: np.ndarray, second: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Go a `share` of the way from one rotation to another, the short way round."""
    return unit(first * (1 - share)[..., None] + second * np.copysign(share, dot(first, second))[..., None])


def continuous(rotations: np.ndarray) -> np.ndarray:
    """Choose each quaternion's sign so that interpolation along time never goes the long way round."""
    flips = np.where(dot(rotations[1:], rotations[:-1]) < 0, -1.0, 1.0)
    first = np.where(rotations[:1, ..., 0] < 0, -1.0, 1.0)
    return rotations * np.cumprod(np.concatenate([first, flips]), axis=0)[..., None]
