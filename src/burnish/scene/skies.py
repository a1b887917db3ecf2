"""The procedural environments, which need no download."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from burnish.images.sphere import centres, panorama_directions, panorama_solid_angles
from burnish.scene.arrays import frozen

_HEIGHT = 256
_FLOOR_EDGE = -4  # the altitude at which the studio's cards stand, in degrees
# The azimuths of a card's bright and dim edges, the altitude of its top, and its radiance.
_CARDS = (
    (-34, 12, 19, 1.0),
    (44, 24, 46, 1.0),
    (-66, -118, 44, 1.0),
    (158, 196, 40, 0.7),
    (106, 140, 46, 1.0),
    (94, 88, 50, 0.9),
)


@cache
def _directions() -> np.ndarray:
    return panorama_directions(_HEIGHT, 2 * _HEIGHT)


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


def _add_panel(
    pixels: np.ndarray, toward: np.ndarray, half_size: tuple[float, float], glow: float, radiance: tuple[float, ...]
) -> None:
    """A flat, rounded panel at unit distance, brightest in its middle, as a diffuser is.

    Its edge fades as a Gaussian of width `glow`. A bright panel with a harder edge would show its texels in a mirror.
    """
    right = np.cross(toward, np.array([0, 1, 0], np.float32))
    right /= np.linalg.norm(right)
    directions = _directions().reshape(-1, 3)
    near = np.flatnonzero(directions @ toward > math.cos(math.atan(math.hypot(*half_size) + 3.5 * glow)))
    *across, depth = np.stack([right, np.cross(right, toward), toward]) @ directions.take(near, 0).T
    places, half = np.abs(across) / depth, np.array(half_size, np.float32)[:, None]
    outside = (np.maximum(places - half, 0) ** 2).sum(0) / glow**2
    brightness = np.exp(-outside - 0.15 * ((places / half) ** 2).sum(0))
    for channel, most in zip(pixels.reshape(-1, 3).T, radiance, strict=True):
        channel[near] += most * brightness


def _add_card(pixels: np.ndarray, bright_edge: float, dim_edge: float, top: float, radiance: float) -> None:
    """A white card that stands on the floor between two azimuths, graded from one to the other, and its reflection."""
    middle, half_width = (bright_edge + dim_edge) / 2, abs(dim_edge - bright_edge) / 2
    turn = (270 - 360 * centres(2 * _HEIGHT) - middle + 180) % 360 - 180
    columns = np.flatnonzero(np.abs(turn) < half_width + 15)
    turn, altitude = turn[columns], 90 - 180 * centres(_HEIGHT)[:, None]
    depth = np.maximum(_FLOOR_EDGE - altitude, 0)  # the farther down the floor, the more blurred the reflection
    blur = 1.5 + 0.13 * depth.clip(max=50)
    shape = _step(1, -1, (np.abs(turn) - half_width) / blur) * _step(top + 4, top - 4, altitude)
    standing = _step(_FLOOR_EDGE - 1.5, _FLOOR_EDGE + 1.5, altitude)
    shape *= standing + 0.42 * (1 - standing) * _step(65, 0, depth)
    grade = 1 - 0.75 * _step(-1.2, 1.2, turn / (dim_edge - middle))
    pixels[:, columns] += (radiance * shape * grade)[..., None]


def _studio() -> np.ndarray:
    """Metal looks like metal where it reflects light beside dark, so the walls are dark and hold white cards.

    Only the three lamps are bright enough to become disc lights (ibl/sources.py), each of which costs shading time.
    """
    pixels = _gradient(
        {-1: (0.33, 0.325, 0.32), -0.6: (0.25, 0.248, 0.246), -0.3: (0.145, 0.145, 0.146), -0.08: (0.06, 0.06, 0.061),
         0.05: (0.035, 0.035, 0.036), 0.5: (0.06, 0.061, 0.063), 1: (0.1, 0.102, 0.106)}
    )  # fmt: skip
    for card in _CARDS:
        _add_card(pixels, *card)
    _add_panel(pixels, _toward(150, 82), (0.42, 0.36), 0.05, (0.75, 0.76, 0.78))  # a scrim overhead
    _add_panel(pixels, _toward(-30, 42), (0.24, 0.18), 0.04, (9.4, 9.05, 8.5))  # the key light
    _add_panel(pixels, _toward(72, 18), (0.17, 0.3), 0.035, (2.7, 2.85, 3.1))  # the fill
    _add_panel(pixels, _toward(-150, 32), (0.08, 0.38), 0.035, (4.6, 4.7, 4.95))  # a strip behind, for the rim
    return pixels


def _sky() -> np.ndarray:
    pixels = _gradient(
        {-1: (0.15, 0.135, 0.11), -0.06: (0.2, 0.185, 0.16), 0: (0.5, 0.56, 0.62), 0.12: (0.3, 0.43, 0.62),
         0.45: (0.13, 0.25, 0.52), 1: (0.08, 0.17, 0.42)}
    )  # fmt: skip
    angle = np.linalg.norm(_directions() - _toward(-35, 42), axis=-1)
    pixels += (0.25 * np.exp(-3 * angle) + 1.5 * np.exp(-16 * angle))[..., None] * np.array([1, 0.9, 0.75], np.float32)
    disc = _step(0.02, 0.008, angle)
    irradiance = np.array([2.6, 2.4, 2.05])
    return pixels + disc[..., None] * irradiance / (disc.sum(1) @ panorama_solid_angles(*disc.shape))


SKIES: dict[str, Callable[[], np.ndarray]] = {"studio": _studio, "sky": _sky, "white": lambda: np.ones((8, 16, 3))}


@cache
def sky_pixels(name: str) -> np.ndarray:
    return frozen(SKIES[name]().astype(np.float32, copy=False))
