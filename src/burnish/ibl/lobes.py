"""Prefiltering lobes, and what each does to a degree of the harmonics.

A lobe is the weight of the light at the cosine `n_dot_l` from the axis, with the view along the normal
(the split sum of Karis 2013). The half vector then has (n·h)² = (1 + n·l)/2.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.polynomial.legendre import legvander

_NODES = 2048
_SMALLEST_ALPHA = 1e-3  # the nodes cannot resolve a narrower lobe, and no band limit could show one
_TAPER_FROM = 0.75  # of the band
_RINGING = 3e-3  # the largest gain that may be cut off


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


@lru_cache(256)
def lobe_gains(lobe: str, roughness: float, band: int) -> np.ndarray:
    """The gain of each degree below `band`. GGX at roughness 1 is the cosine lobe."""
    cosines, polynomials = _quadrature(band)
    gains = LOBES[lobe](cosines, max(roughness**2, _SMALLEST_ALPHA)) @ polynomials
    return _band_limited(gains / gains[0])


def blur_gains(sigma: float, band: int) -> np.ndarray:
    """A Gaussian of `sigma` radians."""
    l = np.arange(band)
    return _band_limited(np.exp(-0.5 * sigma**2 * l * (l + 1)))


def _band_limited(gains: np.ndarray) -> np.ndarray:
    """Cutting a series short rings. So blur a lobe that is too sharp for the band just enough, then taper its end."""
    place = np.arange(len(gains)) / len(gains)
    tail = place >= _TAPER_FROM
    blur = np.max(np.log(np.maximum(np.abs(gains[tail]) / _RINGING, 1)) / place[tail] ** 2)
    taper = np.cos(np.pi / 2 * np.maximum(place - _TAPER_FROM, 0) / (1 - _TAPER_FROM)) ** 2
    return gains * np.exp(-blur * place**2) * taper
