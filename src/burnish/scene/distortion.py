"""OpenCV's lens models, which move a direction's image (x right, y down, before the matrix K).

The standard model (Brown and Conrady's) has k1, k2, p1, p2, k3, k4, k5, k6, of which the last may be left out.
The fisheye model (Kannala and Brandt's) has k1 to k4. rendering/lens.wgsl inverts both.
"""

import math
from functools import lru_cache
from typing import Any

import numpy as np

from burnish.errors import BurnishError
from burnish.scene.arrays import finite_array

_WIDEST = {False: math.radians(89.5), True: math.pi}  # from the axis, by whether the lens is a fisheye
_SPOKES, _RINGS = 48, 256


def checked_coefficients(given: Any, fisheye: bool) -> tuple[float, ...] | None:
    """From a list, a row or a column. None is a pinhole."""
    if given is None:
        return (0.0,) * 4 if fisheye else None
    values = finite_array("distortion", given, (None,), (1, None), (None, 1)).ravel().tolist()
    if fisheye and len(values) != 4:
        raise BurnishError(f"a fisheye's distortion must be k1, k2, k3, k4, not {len(values)} numbers")
    if len(values) in (12, 14):
        if any(values[8:]):
            raise BurnishError("distortion has thin-prism or tilt terms (past the first 8), which cannot be rendered")
        values = values[:8]
    if len(values) not in (4, 5, 8):
        raise BurnishError(f"distortion must be k1, k2, p1, p2[, k3[, k4, k5, k6]], not {len(values)} numbers")
    return tuple(values) if fisheye or any(values) else None


def distorted(directions: np.ndarray, coefficients: tuple[float, ...], fisheye: bool) -> np.ndarray:
    """The images (…×2) of directions (…×3, with z forward)."""
    x, y, z = np.moveaxis(directions, -1, 0)
    if fisheye:
        sideways = np.hypot(x, y)
        angle = np.arctan2(sideways, z)
        radius = angle * np.polyval([*coefficients[::-1], 1], angle**2)
        return directions[..., :2] * (radius / np.maximum(sideways, 1e-300))[..., None]
    k1, k2, p1, p2, k3, k4, k5, k6 = (*coefficients, 0, 0, 0, 0)[:8]
    x, y = x / z, y / z
    r2 = x * x + y * y
    gain = np.polyval([k3, k2, k1, 1], r2) / np.polyval([k6, k5, k4, 1], r2) + 2 * (p1 * y + p2 * x)
    return np.stack([x * gain + p2 * r2, y * gain + p1 * r2], -1)


def widest_angle(k: np.ndarray, size: tuple[int, int], coefficients: tuple[float, ...], fisheye: bool) -> float:
    """An angle from the axis that holds the whole picture. Raises if the lens folds over before the picture's edge."""
    return _widest_angle(tuple(k.flat), size, coefficients, fisheye)


@lru_cache(256)
def _widest_angle(k: tuple[float, ...], size: tuple[int, int], coefficients: tuple[float, ...], fisheye: bool) -> float:
    """Follows spokes of directions outward from the axis, until their images stop moving outward."""
    matrix = np.reshape(k, (3, 3))
    centre, focal = matrix[:2, 2], matrix[:2, :2]
    corners = np.linalg.solve(focal, (np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * size - centre).T)
    turns = np.concatenate([np.arctan2(corners[1], corners[0]), np.arange(_SPOKES) * 2 * math.pi / _SPOKES])
    spokes = np.stack([np.cos(turns), np.sin(turns)], 1)
    with np.errstate(all="ignore"):
        edge = _radii_at_edge(spokes @ focal.T, centre, size)
        # A narrow lens is followed in finer steps, which end well past its picture.
        last = min(_WIDEST[fisheye], 4 * edge.max())
        angles = np.linspace(0, last, _RINGS)[:, None, None]
        forward = np.broadcast_to(np.cos(angles), (_RINGS, len(spokes), 1))
        images = distorted(np.concatenate([np.sin(angles) * spokes, forward], 2), coefficients, fisheye)
        radii = (images * spokes).sum(2)
        is_unfolded = np.logical_and.accumulate(np.diff(radii, axis=0) > 0)
    is_past_edge = is_unfolded & (radii[1:] >= edge)
    if not is_past_edge.any(0).all():
        worst = np.argmin(np.where(is_past_edge.any(0), _RINGS, is_unfolded.sum(0)))
        ring = is_unfolded[:, worst].sum()
        x, y = focal @ images[ring, worst] + centre
        raise BurnishError(
            f"the lens folds over inside the {size[0]}×{size[1]} picture: no direction lands beyond pixel "
            f"({x:.0f}, {y:.0f}), {math.degrees(angles[ring, 0, 0]):.0f}° from the axis. Check the distortion's "
            "order and model, calibrate with points nearer the corners, or crop the picture"
        )
    return float(angles[is_past_edge.argmax(0).max() + 1, 0, 0])


def _radii_at_edge(pixel_steps: np.ndarray, centre: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """How many steps from the centre each spoke leaves the picture; 0 for one that never crosses it."""
    to_low, to_high = -centre / pixel_steps, (size - centre) / pixel_steps
    enters, leaves = np.fmin(to_low, to_high).max(1), np.fmax(to_low, to_high).min(1)
    return np.where(leaves >= enters - 1e-9, np.maximum(leaves, 0), 0)
