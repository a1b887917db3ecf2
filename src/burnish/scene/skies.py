"""The procedural environments, which need no download."""

from collections.abc import Callable
from functools import cache

import numpy as np

from burnish.images.sphere import panorama_directions, panorama_solid_angles
from burnish.scene.arrays import frozen

_HEIGHT = 256


def _toward(azimuth: float, altitude: float) -> np.ndarray:
    """Degrees from +Z (where the default camera stands) toward +X, and above the horizon."""
    turn, rise = np.radians([azimuth, altitude])
    return np.array([np.sin(turn) * np.cos(rise), np.sin(rise), np.cos(turn) * np.cos(rise)], np.float32)


def _step(low: float, high: float, x: np.ndarray) -> np.ndarray:
    t = np.clip((x - low) / (high - low), 0, 1)
    return t * t * (3 - 2 * t)


def _gradient(stops: dict[float, tuple[float, float, float]]) -> np.ndarray:
    """A panorama whose colour depends only on y."""
    y = panorama_directions(_HEIGHT, 1)[:, 0, 1]
    column = np.stack([np.interp(y, list(stops), channel) for channel in zip(*stops.values(), strict=True)], -1)
    return np.repeat(column[:, None].astype(np.float32), 2 * _HEIGHT, axis=1)


def _soft_box(directions: np.ndarray, toward: np.ndarray, half_width: float, half_height: float) -> np.ndarray:
    """A rounded panel at unit distance, brightest in its middle, as a diffuser is."""
    right = np.cross(toward, np.array([0, 1, 0], np.float32))
    right /= np.linalg.norm(right)
    depth = np.maximum(directions @ toward, 1e-3)
    x = np.minimum(np.abs(directions @ right) / depth / half_width, 2) ** 2
    y = np.minimum(np.abs(directions @ np.cross(right, toward)) / depth / half_height, 2) ** 2
    return _step(1.3, 0.7, (x * x) ** 2 + (y * y) ** 2) * (1 - 0.2 * (x + y))


def _studio() -> np.ndarray:
    directions = panorama_directions(_HEIGHT, 2 * _HEIGHT)
    pixels = _gradient(
        {-1: (0.3, 0.29, 0.28), -0.25: (0.27, 0.265, 0.26), 0: (0.14, 0.145, 0.155), 0.3: (0.23, 0.24, 0.255),
         1: (0.4, 0.41, 0.43)}
    )  # fmt: skip
    for toward, half_width, half_height, radiance in (
        (_toward(-30, 42), 0.27, 0.21, (10.5, 10.1, 9.5)),  # the key light
        (_toward(72, 14), 0.24, 0.36, (2.2, 2.35, 2.6)),  # the fill
        (_toward(-150, 32), 0.1, 0.42, (5.2, 5.3, 5.6)),  # a strip behind, for the rim
    ):
        pixels += _soft_box(directions, toward, half_width, half_height)[..., None] * np.array(radiance, np.float32)
    return pixels


def _sky() -> np.ndarray:
    pixels = _gradient(
        {-1: (0.15, 0.135, 0.11), -0.06: (0.2, 0.185, 0.16), 0: (0.5, 0.56, 0.62), 0.12: (0.3, 0.43, 0.62),
         0.45: (0.13, 0.25, 0.52), 1: (0.08, 0.17, 0.42)}
    )  # fmt: skip
    angle = np.linalg.norm(panorama_directions(_HEIGHT, 2 * _HEIGHT) - _toward(-35, 42), axis=-1)
    pixels += (0.25 * np.exp(-3 * angle) + 1.5 * np.exp(-16 * angle))[..., None] * np.array([1, 0.9, 0.75], np.float32)
    disc = _step(0.02, 0.008, angle)
    irradiance = np.array([2.6, 2.4, 2.05])
    return pixels + disc[..., None] * irradiance / (disc.sum(1) @ panorama_solid_angles(*disc.shape))


SKIES: dict[str, Callable[[], np.ndarray]] = {"studio": _studio, "sky": _sky, "white": lambda: np.ones((8, 16, 3))}


@cache
def sky_pixels(name: str) -> np.ndarray:
    return frozen(SKIES[name]().astype(np.float32, copy=False))
