"""The nine real, orthonormal harmonics of degree 0 to 2 (Ramamoorthi and Hanrahan 2001)."""

from bisect import bisect_left

import numpy as np

from burnish.ibl.spectrum import Spectrum
from burnish.images.sphere import panorama_directions

POLYNOMIALS = ("1", "y", "z", "x", "xy", "yz", "3zz-1", "xz", "xx-yy")
NORMS = np.sqrt(np.array([1, 3, 3, 3, 15, 15, 5 / 4, 15, 15 / 4]) / (4 * np.pi))[:, None]
DEGREES = np.array([0, 1, 1, 1, 2, 2, 2, 2, 2])[:, None]
_COSINE_GAINS = np.array([1, 2 / 3, 1 / 4])[DEGREES]

_PROBE_ROWS = 4
_PROBES = panorama_directions(_PROBE_ROWS, 2 * _PROBE_ROWS).reshape(-1, 3).astype(np.float64)


def polynomials_at(directions: np.ndarray) -> np.ndarray:
    x, y, z = np.moveaxis(directions, -1, 0)
    return np.stack([np.ones_like(x), y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y], -1)


_FIT = np.linalg.pinv(polynomials_at(_PROBES))


def radiance_harmonics(spectrum: Spectrum) -> np.ndarray:
    """9×3 coefficients in the orthonormal basis."""
    return _FIT @ spectrum.panorama(np.array([1, 1, 1, 0]), _PROBE_ROWS).reshape(-1, 3) / NORMS


def diffuse_from_radiance(harmonics: np.ndarray) -> np.ndarray:
    """The factors of `POLYNOMIALS` that give what a white matte surface shows: its irradiance over π."""
    return harmonics * NORMS * _COSINE_GAINS


def deringed(factors: np.ndarray) -> np.ndarray:
    """Damp the higher degrees just enough that no direction is negative (the window is from Sloan 2008)."""
    polynomials = polynomials_at(panorama_directions(48, 96)).reshape(-1, 9)

    def damped(strength: float) -> np.ndarray:
        return factors / (1 + strength * (DEGREES * (DEGREES + 1)) ** 2)

    strengths = [0, *np.geomspace(1e-4, 10, 400)]
    return damped(strengths[bisect_left(strengths[:-1], True, key=lambda s: (polynomials @ damped(s)).min() >= 0)])


def transformed(factors: np.ndarray, new_from_old: np.ndarray) -> np.ndarray:
    """Factors of `POLYNOMIALS` after the environment is turned or mirrored by a 3×3 matrix."""
    return _FIT @ polynomials_at(_PROBES @ new_from_old) @ factors
