"""Directions in the local frame: tangent +X, normal +Z."""

from typing import Any

import numpy as np

from burnish.errors import BurnishError

NORMAL = np.array([0.0, 0.0, 1.0])


def direction(theta: Any, phi: Any = 0.0) -> np.ndarray:
    """The unit vectors `theta` degrees from the normal, and `phi` degrees round it from the tangent."""
    theta, phi = np.broadcast_arrays(np.radians(theta), np.radians(phi))
    return np.stack([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)], axis=-1)


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", a, b)


def reflected(w: np.ndarray, h: np.ndarray) -> np.ndarray:
    return 2 * dot(w, h)[..., None] * h - w


def from_half_angles(theta_h: Any, theta_d: Any, phi_d: Any, phi_h: Any = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """The light and view directions for Rusinkiewicz's half and difference angles, in degrees."""
    h, downhill = direction(theta_h, phi_h), direction(np.add(theta_h, 90), phi_h)
    d = direction(theta_d, phi_d)
    across = d[..., :1] * downhill + d[..., 1:2] * np.cross(h, downhill)
    return d[..., 2:] * h + across, d[..., 2:] * h - across


def checked_directions(name: str, given: Any) -> np.ndarray:
    """A user's …×3 vectors, made unit length."""
    try:
        vectors = np.asarray(given, np.float64)
    except (TypeError, ValueError):
        vectors = np.empty(0)
    if vectors.shape[-1:] != (3,):
        raise BurnishError(f"{name} must be three numbers (x, y, z) or an array of such triples, not {given!r:.60}")
    lengths = np.sqrt(dot(vectors, vectors))[..., None]
    usable = (lengths > 0) & np.isfinite(lengths)
    if not usable.all():
        first = tuple(vectors[~usable[..., 0]][0].tolist())
        raise BurnishError(f"{name} must be a finite, non-zero direction such as (0, 0, 1), the normal; not {first}")
    return vectors / lengths
