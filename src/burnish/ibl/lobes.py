"""Prefiltering lobes, and what each does to a degree of the harmonics.

A lobe is the weight of the light at the cosine `n_dot_l` from the axis, with the view along the normal
(the split sum of Karis 2013). The half vector then has (n·h)² = (1 + n·l)/2.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.polynomial.legendre import legvander

_NODES = 1024
_SHARED_BAND = 256  # narrower bands use the start of this one's table
_SMALLEST_ALPHA = 1e-3  # the nodes cannot resolve a narrower lobe, and no band limit could show one
_TAPER_FROM = 0.75  # of the band
_RINGING = 3e-3  # the largest gain that may be cut off
_ALIASING = 0.015  # the largest gain at a degree that a cube's texels cannot follow


def _ggx(n_dot_l: np.ndarray, alpha: float) -> np.ndarray:
    return n_dot_l / (1 - n_dot_l + alpha**2 * (1 + n_dot_l)) ** 2


def _charlie(n_dot_l: np.ndarray, alpha: float) -> np.ndarray:
    """Estevez and Kulla 2017: D is a power of the half vector's sine."""
    return n_dot_l * (1 - n_dot_l) ** (0.5 / alpha)


def shininess_from_alpha(alpha: float) -> float:
    """The Blinn exponent whose lobe is as wide as that of `alpha` (Walter et al. 2007). Phong's is a quarter of it."""
    return 2 / max(alpha, _SMALLEST_ALPHA) ** 2 - 2


def _blinn(n_dot_l: np.ndarray, alpha: float) -> np.ndarray:
    return n_dot_l * ((1 + n_dot_l) / 2) ** (shininess_from_alpha(alpha) / 2)


def _phong(n_dot_l: np.ndarray, alpha: float) -> np.ndarray:
    return n_dot_l * n_dot_l ** (shininess_from_alpha(alpha) / 4)


LOBES: dict[str, Callable[[np.ndarray, float], np.ndarray]] = {
    "ggx": _ggx,
    "charlie": _charlie,
    "phong": _phong,
    "blinn": _blinn,
}


@lru_cache(8)
def _quadrature(band: int) -> tuple[np.ndarray, np.ndarray]:
    """Cosines over the hemisphere, crowded toward the axis, and the Legendre polynomials there times their weights."""
    t = (np.arange(_NODES) + 0.5) / _NODES
    angle = np.pi / 2 * t * t
    return np.cos(angle), legvander(np.cos(angle), band - 1) * (np.sin(angle) * t)[:, None]


def _exact_gains(lobe: str, roughness: float, band: int) -> np.ndarray:
    cosines, polynomials = _quadrature(max(band, _SHARED_BAND))
    gains = LOBES[lobe](cosines, max(roughness**2, _SMALLEST_ALPHA)) @ polynomials[:, :band]
    return gains / gains[0]


@lru_cache(256)
def lobe_gains(lobe: str, roughness: float, band: int) -> np.ndarray:
    """The gain of each degree below `band`. GGX at roughness 1 is the cosine lobe."""
    return _band_limited(_exact_gains(lobe, roughness, band))


@lru_cache(256)
def cube_gains(lobe: str, roughness: float, size: int, widest_band: int) -> np.ndarray:
    """Gains for a cube of `size` texels a side, over the narrowest band that holds the lobe.

    A lobe narrower than a texel is widened, or a sun could fall between the texels' centres.
    """
    gains = _blurred_from(_exact_gains(lobe, roughness, widest_band), max(2.8 * size, 12), _ALIASING)
    needed = np.flatnonzero(np.abs(gains) > _RINGING)[-1] / _TAPER_FROM
    return _band_limited(gains[: max(96, 32 * int(needed / 32 + 1))])


def blur_gains(sigma: float, band: int) -> np.ndarray:
    """A Gaussian of `sigma` radians."""
    l = np.arange(band)
    return _band_limited(np.exp(-0.5 * sigma**2 * l * (l + 1)))


def _band_limited(gains: np.ndarray) -> np.ndarray:
    """Cutting a series short rings. So blur a lobe that is too sharp for the band just enough, then taper its end."""
    place = np.arange(len(gains)) / len(gains)
    taper = np.cos(np.pi / 2 * np.maximum(place - _TAPER_FROM, 0) / (1 - _TAPER_FROM)) ** 2
    return _blurred_from(gains, _TAPER_FROM * len(gains), _RINGING) * taper


def _blurred_from(gains: np.ndarray, degree: float, largest: float) -> np.ndarray:
    """Apply the least Gaussian that leaves no gain over `largest` from `degree` up."""
    l = np.arange(len(gains))
    tail = l >= degree
    rate = np.max(np.log(np.maximum(np.abs(gains[tail]) / largest, 1)) / l[tail] ** 2, initial=0)
    return gains * np.exp(-rate * l * l)
